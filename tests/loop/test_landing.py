"""The morning after a run: its report, and `land`."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import TEAMLORE

from loop.site import Site
from teamlore import Lore
from teamlore.errors import LoreError
from teamlore.loop import built, landing, progress
from teamlore.memory import add
from teamlore.records.actor import Actor
from teamlore.tasks import task_list, task_states


def is_tidy(site):
    return site.git("branch", "--list", "teamlore/*") == "" and len(site.git("worktree", "list").splitlines()) == 1


def changes(site):
    return [line for line in site.status().splitlines() if ".lore/" not in line]


def snapshot(site):
    return site.git("for-each-ref"), site.status(), site.git("diff"), site.git("worktree", "list")


def cli(site, *args, **env):
    return subprocess.run([TEAMLORE, *args], cwd=site.path, env=os.environ | env, capture_output=True, text=True)


def test_work_lands_on_a_branch_that_has_moved_and_has_uncommitted_changes(site):
    committed, loose, stuck = site.task("a"), site.task("b"), site.task("c", check="false")
    site.configure("[run]\nattempts = 1")
    site.run()
    site.write("mine.txt", "one\n")
    site.git("add", "mine.txt", committed.file)
    site.git("commit", "-qm", "Mine")
    site.write("mine.txt", "two\n")
    site.write("staged.txt", "new\n")
    site.git("add", "staged.txt")

    result = Lore.open(site.path).land()

    assert (result["landed"], result["checks"]) == ([committed.id, loose.id], ["test -f a.txt", "test -f b.txt"])
    assert site.git("log", "-3", "--format=%s").split() == ["b", "a", "Mine"]
    assert changes(site) == [" M mine.txt", "A  staged.txt"]
    assert committed.file not in site.status() and loose.file not in site.status()
    for task, status in ((committed, "done"), (loose, "done"), (stuck, "blocked")):
        assert f"status: {status}" in (site.path / task.file).read_text()
    assert site.git("branch", "--list", "teamlore/*").split() == [f"teamlore/tried/{stuck.id}"]
    assert len(site.git("worktree", "list").splitlines()) == 1
    assert Lore.open(site.path).land()["landed"] == []


def test_a_dropped_task_takes_its_dependants_with_it_and_both_are_built_again(site):
    first = site.task("a")
    second, other = site.task("b", after=[first.id]), site.task("c")
    site.run()
    with pytest.raises(LoreError, match="no work for"):
        landing.land(site.store, [site.task("d", check="true").id])

    result = landing.land(site.store, [first.id])

    assert (result.landed, result.dropped) == ([other.id], [first.id, second.id])
    assert site.git("ls-files", "*.txt").split() == ["c.txt"] and is_tidy(site)
    assert site.files(f"refs/teamlore/dropped/{second.id}") == ["a.txt", "b.txt"]
    assert [site.state_of(task) for task in (first, second, other)] == ["todo", "todo", "done"]
    assert [item.id for item in site.run(tasks=[first.id, second.id]).done] == [first.id, second.id]


def test_nothing_changes_when_the_work_conflicts_or_fails_or_would_overwrite_a_file(site):
    task = site.task("a", check="test -f a.txt && test ! -f poison")
    site.run()

    def refused(why, store=site.store):
        before = snapshot(site)
        with pytest.raises(LoreError, match=why):
            landing.land(store)
        assert snapshot(site) == before and site.state_of(task) == "done"

    refused("Only a person", site.store._replace(actor=Actor("codex")))
    site.write("a.txt", "mine\n")
    refused("changes a.txt, and so have you")
    site.write(".git/info/exclude", "a.txt\n")
    refused("a.txt")
    assert (site.path / "a.txt").read_text() == "mine\n"
    site.git("add", "-f", "a.txt")
    site.git("commit", "-qm", "Mine")
    refused(f"{task.id} conflicts in a.txt")
    site.git("mv", "a.txt", "poison")
    site.git("commit", "-qm", "Poison")
    refused(f"exited with 1. To leave its task out, add --drop {task.id}")


def test_a_persons_edit_to_a_task_and_their_commit_on_the_runs_branch_survive(site, tmp_path):
    task = site.task("a", why="Old reason")
    branch = site.run().branch
    site.write(task.file, edited := (site.path / task.file).read_text().replace("Old reason", "New reason"))
    site.git("worktree", "add", "-q", str(tmp_path / "fix"), branch)
    site.git("-C", str(tmp_path / "fix"), "commit", "-q", "--allow-empty", "-m", "Touch up")
    site.git("worktree", "remove", str(tmp_path / "fix"))

    landing.land(site.store)

    assert site.git("log", "-2", "--format=%s").splitlines() == ["Touch up", "a"]
    assert (site.path / task.file).read_text() == edited


def test_what_was_chosen_or_reopened_beforehand_counts(site, at):
    at("2026-03-02T09:00:00+00:00")  # All in one second, so that no stamp tells which came last.
    unproven, wrong, reopened = site.task("a", check=""), site.task("b"), site.task("c")
    site.run()
    first, second, _ = built.commits(site.store)
    built.choose(site.store, first, built.Choice("keep"))
    built.choose(site.store, second, built.Choice("send-back", "Use the ledger instead"))
    task_states.reopen(site.store, reopened.id)

    assert landing.land(site.store).dropped == [wrong.id, reopened.id]

    assert [site.state_of(task) for task in (unproven, wrong, reopened)] == ["done", "todo", "todo"]
    assert "Use the ledger instead" in cli(site, "run", "--dry-run").stdout


def test_work_lands_from_a_run_that_stopped_half_way_through_a_task(site):
    first, second = site.task("a"), site.task("b", check="test -f b.txt && test -f half")
    site.run(max_iterations=2)
    site.git("commit", "-q", "--allow-empty", "-m", "Mine")

    assert landing.land(site.store).landed == [first.id]

    assert [item.id for item in site.run("touch half").done] == [second.id]
    assert landing.land(site.store).landed == [second.id]
    assert site.git("log", "-3", "--format=%s").split() == ["b", "a", "Mine"] and is_tidy(site)


def test_land_carries_on_after_being_killed_at_each_step(site):
    kept, dropped = site.task("a"), site.task("b")
    site.run()
    site.git("commit", "-q", "--allow-empty", "-m", "Mine")
    site.write("mine.txt", "mine\n")
    # Each `land` dies after a git command that changes something, one further on than the last.
    real = shutil.which("git")
    (site.out / "git").write_text(f"""#!/bin/sh
case "$*" in *"$STEP"*) ;; *) exec {real} "$@";; esac
if [ "$STEP" = ff-only ]; then echo made > a.txt; touch .git/index.lock; else {real} "$@"; fi
kill -9 $PPID
""")
    (site.out / "git").chmod(0o755)
    path = f"{site.out}{os.pathsep}{os.environ['PATH']}"
    for step in ("worktree add", "cherry-pick", "reset -q", "ff-only", "merge -q", "worktrees/build", "branch -D"):
        assert cli(site, "land", "--drop", dropped.id, PATH=path, STEP=step).returncode == -9, step

    result = json.loads(cli(site, "land", "--drop", dropped.id, "--json").stdout)

    assert (result["landed"], result["dropped"]) == ([kept.id], [dropped.id])
    assert site.git("log", "-2", "--format=%s").split() == ["a", "Mine"] and is_tidy(site)
    assert changes(site) == ["?? mine.txt"] and kept.file not in site.status()
    assert (site.state_of(kept), task_list.next_task(site.store).id) == ("done", dropped.id)


def test_the_report_says_what_covers_each_line_and_keeps_text_as_text(site):
    rule = add.decide(site.store, "Tell @everyone", why="They ask", paths=["*.txt"])
    lines = ["`test -f a.txt` passes", "It fixes #12 <img src=x>"]
    site.task("a", done_when=lines)
    site.run("""printf '1\\n2\\n' > a.txt; echo '{"total_cost_usd": 0.25}'""")
    site.task("b")
    first, second = site.run().built

    assert (first.files, first.added, first.removed, first.cost, second.cost) == (1, 2, 0, 0.25, None)
    assert [each["check"] for each in first.done_when] == ["test -f a.txt", ""]
    assert first.rules == [{"id": rule.id, "title": rule.title}]
    plain = cli(site, "run", "--report").stdout
    assert "It fixes #12 <img src=x> (not checked)" in plain and "teamlore land" in plain.splitlines()[-1]
    text = cli(site, "run", "--report", "--format", "markdown").stdout
    assert "- Done when: It fixes `#12` `<img` `src=x>` (not checked)" in text and "Tell `@everyone`" in text
    assert "Diff: 1 file, +2 -0. Cost: $0.25." in text and str(site.path.parent) not in text


def test_work_does_not_land_against_a_rule_that_was_made_after_it(site):
    task = site.task("a")
    site.commit("Plan")
    site.run("echo 'import httpx' > b.py; touch a.txt")
    add.decide(site.store, "One client", why="Less to patch", forbid_dependencies=["httpx"])
    before = snapshot(site)

    with pytest.raises(LoreError, match=r"b\.py:1: .One client"):
        landing.land(site.store)

    assert snapshot(site) == before
    assert landing.land(site.store, [task.id]).dropped == [task.id]


def test_private_words_stay_out_of_the_report_and_the_logs(site):
    site.task("a")
    verdict = json.dumps({"verdict": "hold", "done_when": [], "why": "Ask <private>Quokka</private> first"})
    site.commit("Plan")
    command = f"if grep -q verdict; then echo '{verdict}'; else touch a.txt; echo '<private>Quokka</private>'; fi"
    report = Lore(site.store).run(agent_command=command, review=True)
    kept = json.dumps(report) + "".join(log.read_text() for log in Path(report.logs).iterdir())
    assert "first" in kept and "--- The agent ---" in kept and "Quokka" not in kept


def test_notify_hears_of_a_task_that_needs_a_person_and_of_the_end(site):
    command = f"""echo "$TEAMLORE_EVENT $TEAMLORE_MESSAGE" >> {site.out}/told; cat > {site.out}/report; exit 3"""
    site.configure(f"[run]\nnotify = '{command}'")
    site.task("$(touch pwned)", check="")
    report = site.run("touch a.txt")

    first, last = (site.out / "told").read_text().splitlines()
    assert first.startswith("needs-you ") and "$(touch pwned)" in first and last.startswith("ended No task is ready")
    assert json.loads((site.out / "report").read_text())["ended"] == "waiting"
    assert not (site.path / "pwned").exists()
    assert "[run] notify exited with 3" in report.notices[-1] and progress.last_report(site.store) == report


def test_work_that_was_squashed_in_does_not_land_again_and_an_edit_in_the_runs_worktree_is_not_lost(site):
    site.task("a")
    site.commit("Plan")
    site.git("merge", "-q", "--squash", site.run().branch)
    site.git("commit", "-qm", "Squashed")
    site.built.write("late.txt", "mine\n")
    with pytest.raises(LoreError, match=r"late\.txt changed after the run"):
        landing.land(site.store)
    (site.built.path / "late.txt").unlink()

    landing.land(site.store)

    assert site.git("log", "-2", "--format=%s").split() == ["Squashed", "Plan"] and is_tidy(site)


def test_tasks_stay_done_when_git_ignores_the_store(site):
    site.git("rm", "-rq", "--cached", ".lore")
    site.write(".gitignore", ".lore/\n")
    site.commit("Keep the store private")
    task = site.task("a")
    site.run()

    landing.land(site.store)

    assert "status: done" in (site.path / task.file).read_text() and site.status() == "" and is_tidy(site)


def test_the_report_gives_the_reviewers_word_on_each_line(site):
    site.task("a", done_when=["It books", "It rounds"])
    words = [{"met": True, "why": "see book()"}, {"met": False, "why": "it truncates"}]
    answer = json.dumps({"verdict": "hold", "done_when": words})
    site.run(f"touch a.txt; echo '{answer}'", review=True)

    text = cli(site, "run", "--report").stdout
    assert "It books (reviewer: see book())" in text and "It rounds (reviewer: NOT MET. it truncates)" in text


def test_what_other_machines_built_is_reported_and_lands(site, tmp_path):
    task = site.task("a")
    site.commit()
    site.git("clone", "-q", "--bare", ".", remote := str(tmp_path / "remote"))
    site.git("clone", "-q", remote, str(tmp_path / "other"))
    Site(tmp_path / "other").run(share="origin")

    [facts] = site.run(share=remote).built

    assert (facts.id, facts.added, facts.checks, facts.cost) == (task.id, 1, ["test -f a.txt"], None)
    assert landing.land(site.store).landed == [task.id] and (site.path / "a.txt").exists() and is_tidy(site)


def test_after_landing_the_report_says_what_is_left_and_a_new_task_ranks_below_a_dropped_one(site):
    first = site.task("a")
    site.run()
    second = site.task("b", check="")
    landing.land(site.store, [first.id])
    report = progress.last_report(site.store)
    assert (report.why, report.all_done) == ("That leaves 2 tasks to do.", False) and first.rank < second.rank

    report = site.run("""echo made > "$TITLE.txt"; echo Made it; echo '{"total_cost_usd": 1}'""")
    built.choose(site.store, report.built[1].commit, built.Choice("keep"))
    landing.land(site.store)
    report = progress.last_report(site.store)
    assert (report.why, len(report.done), report.needs_you) == ("Every task is done.", 2, ())
    assert task_list.named(site.store, first.id).outcome == "Made it"
