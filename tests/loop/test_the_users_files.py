"""B49: the user's own changes are never committed, reset or cleaned. Also worktrees, and two loops at once."""

import pytest

from loop.site import HONEST, Site, finish
from teamlore.loop import progress
from teamlore.model.errors import LoreError


@pytest.fixture
def busy(site):
    site.write("app.txt", "one\n")
    site.first = site.task("a")
    site.commit()
    return site


@pytest.mark.parametrize("staged", [False, True])
def test_b49_uncommitted_changes_are_refused_and_left(busy, staged):
    busy.write("app.txt", "mine\n")
    busy.git("add", "app.txt") if staged else None
    before = busy.status()
    with pytest.raises(LoreError, match=r"uncommitted changes.*app\.txt.*--worktree"):
        busy.run()
    assert (busy.status(), busy.branch(), busy.turns()) == (before, "main", [])


def test_b49_a_merge_in_progress_is_refused(busy):
    busy.git("switch", "-qc", "side")
    busy.commit()
    busy.git("switch", "-q", "main")
    busy.git("merge", "--no-ff", "--no-commit", "side")
    with pytest.raises(LoreError, match="A merge is in progress"):
        busy.run()


def test_b49_untracked_and_ignored_files_stay_out_of_every_commit(site):
    site.configure("[run]\nattempts = 1")
    site.write(".gitignore", "secret/\n")
    site.commit()
    mine = {".env": "KEY=1\n", "notes/plan [1].txt": "mine\n", "secret/key": "2\n"}
    for name, text in mine.items():
        site.write(name, text)
    site.task("a", "false")
    site.task("b")
    site.run(f"{HONEST}; : > .gitignore; touch notes/$TITLE; git add -A; git commit -qm Mine")
    ever = set(site.git("log", "--all", "--name-only", "--format=").splitlines())
    assert ever.isdisjoint(mine) and {"notes/a", "notes/b"} <= ever
    assert {name: site.read(name) for name in mine} == mine


def test_b49_a_refused_commit_leaves_the_task_open_and_the_work_on_disk(busy):
    hook = busy.write(".git/hooks/pre-commit", "#!/bin/sh\necho trailing space found; exit 1\n")
    hook.chmod(0o755)
    report = busy.run()
    assert report.ended == "commit" and "trailing space found" in report.why and "trailing space" in busy.prompt(2)
    assert busy.state_of(busy.first) == "todo" and busy.status() == "?? a.txt\n" and busy.commits() == []

    hook.unlink()
    turns = busy.turns()
    assert busy.run().all_done and busy.turns() == turns and busy.commits() == [busy.first.id]


def test_what_a_person_does_between_two_runs_is_theirs(busy):
    busy.run("echo half > half.txt", max_iterations=1)
    busy.write("half.txt", "my own edit\n")
    with pytest.raises(LoreError, match=r"half\.txt"):
        busy.run()
    busy.write("half.txt", "half\n")
    busy.write("app.txt", "two\n")
    busy.git("commit", "-qm", "My own", "app.txt")
    busy.write("mine.txt", "mine\n")
    assert busy.run().all_done and busy.commits() == ["", busy.first.id]
    assert busy.files() == ["a.txt", "app.txt", "half.txt"] and busy.status() == "?? mine.txt\n"


def test_a_worktree_leaves_the_checkout_alone_and_follows_its_commits(busy):
    busy.write("app.txt", "mine\n")
    busy.write(".env", "KEY=1\n")
    before = busy.status()
    report = busy.run(worktree=True)
    assert report.all_done and (busy.status(), busy.branch()) == (before, "main")

    second = busy.task("b", "grep -q mine app.txt && test -f a.txt")
    busy.git("add", "app.txt", ".lore")
    busy.git("commit", "-qm", "More")
    again = busy.run(worktree=True)
    assert again.all_done and (again.root, again.branch) == (report.root, report.branch)
    assert list(filter(None, busy.commits(report.branch))) == [busy.first.id, second.id]
    assert busy.status() == "?? .env\n" and progress.last_report(busy.store) == again
    busy.git("merge", "-q", report.branch)


def test_a_worktree_builds_a_task_that_is_not_committed_yet(site):
    task = site.task("a")
    report = site.run(worktree=True)
    assert report.all_done and site.state_of(task) == "done" and not site.changes()
    site.commit()
    site.git("merge", "-q", "--no-edit", report.branch)
    assert site.files() == ["a.txt"]


def test_two_loops_in_two_worktrees_share_one_list_and_never_take_the_same_task(site, tmp_path):
    ids = [site.task(f"t{number}").id for number in range(8)]
    site.commit()
    site.git("worktree", "add", "-q", "--detach", str(tmp_path / "other"))
    other = Site(tmp_path / "other")
    # Neither goes on until both hold a task.
    both = f'[ -s "{site.out}/turns" ] && [ -s "{other.out}/turns" ]'
    processes = [each.start(f"until {both}; do sleep 0.05; done; {HONEST}") for each in (site, other)]
    reports = [finish(process) for process in processes]

    assert sorted(site.turns() + other.turns()) == sorted(ids)
    assert (site.commits(), other.commits()) == (site.turns(), other.turns())
    assert any(report["all_done"] for report in reports) and site.branch() != other.branch()
    site.git("merge", "-q", "--no-edit", other.branch())
    assert len(site.files()) == 8 and site.run().all_done
