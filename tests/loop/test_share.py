"""Clones that build one list of tasks through a bare remote."""

import os
import signal

import pytest

from loop.site import HONEST, Site, finish


def clones(site, *titles):
    site.configure("[run]\nlease_seconds = 2")
    tasks = [site.task(title).id for title in titles]
    site.commit()
    remote = site.path.parent / "remote"
    site.git("clone", "-q", "--bare", ".", str(remote))
    site.git("remote", "add", "origin", str(remote))
    site.git("clone", "-q", str(remote), str(site.path.parent / "other"))
    return tasks, Site(site.path.parent / "other"), remote


def landed(site):
    site.git("fetch", "-q", "origin")
    return sorted(filter(None, site.commits("origin/teamlore/shared")))


def test_a_killed_clones_task_is_taken_over_while_the_remote_comes_and_goes(site):
    tasks, other, remote = clones(site, "a", "b")
    killed = other.start('touch "$OUT/began"; sleep 60', "--share", "origin")
    other.wait_for("began")
    killed.kill()
    killed.communicate()
    hide = f'[ $N = 1 ] && mv "{remote}" "{remote}-away"; {HONEST}'

    def bring_back(event):
        if "Waiting for the remote" in event.text:
            os.rename(f"{remote}-away", remote)

    site.events = type("Events", (), {"append": staticmethod(bring_back)})
    site.git("-c", "user.name=A", "tag", "-am", "mine", "v1")
    site.git("config", "push.followTags", "true")
    assert site.run(hide, share="origin").all_done and landed(site) == sorted(tasks)
    assert site.git("ls-remote", "--refs", "origin").split()[1::2] == ["refs/heads/main", "refs/heads/teamlore/shared"]
    assert other.run(share="origin").all_done and len(other.turns()) == 1 and landed(site) == sorted(tasks)


@pytest.mark.parametrize("when", ["turn", "commit"])
def test_a_holder_that_wakes_after_a_takeover_does_not_land_the_task_again(site, when):
    tasks, other, _ = clones(site, "a")
    wait = f'touch "{other.out}/began"; until [ -f "{other.out}/go" ]; do sleep 0.05; done'
    if when == "commit":
        other.write(".git/hooks/pre-commit", f"#!/bin/sh\n{wait}\n")
        (other.path / ".git/hooks/pre-commit").chmod(0o755)
    paused = other.start(f"echo late > a.txt; {wait if when == 'turn' else ''}", "--share", "origin")
    other.wait_for("began")
    paused.send_signal(signal.SIGSTOP)
    try:
        assert site.run(share="origin").all_done
    finally:
        (other.out / "go").touch()
        paused.send_signal(signal.SIGCONT)
    report = finish(paused)
    assert report["all_done"] and not report["done"] and landed(site) == tasks
    assert other.git("show", f"{report['branch']}:a.txt") == "made\n"
    assert other.git("show", f"teamlore/tried/{tasks[0]}:a.txt") == "late\n"


def test_nothing_is_pushed_unless_asked_and_a_clone_that_is_ahead_merges(site):
    tasks, other, _ = clones(site, "a", "b")
    assert other.run(share="origin", tasks=tasks[:1]).done
    site.write("mine.txt", "")
    site.commit()
    report = site.run(share="origin")
    assert landed(site) == sorted(tasks) and site.files(report.branch) == site.files("origin/teamlore/shared")
    before = site.git("ls-remote", "origin")
    site.task("c")
    assert site.run().all_done and site.git("ls-remote", "origin") == before
