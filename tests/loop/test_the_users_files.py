"""B49: the user's own changes are never committed, reset or cleaned. Also worktrees, and two loops at once."""

from pathlib import Path

import pytest

from loop.site import HONEST, Site, finish
from teamlore.errors import LoreError
from teamlore.loop import progress


@pytest.fixture
def busy(site):
    site.write("app.txt", "one\n")
    site.first = site.task("a")
    site.commit()
    return site


@pytest.mark.parametrize("staged", [False, True])
def test_uncommitted_changes_are_refused_and_left(busy, staged):
    busy.write("app.txt", "mine\n")
    busy.git("add", "app.txt") if staged else None
    before = busy.status()
    with pytest.raises(LoreError, match=r"uncommitted changes.*app\.txt.*--worktree"):
        busy.run()
    assert (busy.status(), busy.branch(), busy.turns()) == (before, "main", [])


def test_a_merge_in_progress_is_refused(busy):
    busy.git("switch", "-qc", "side")
    busy.commit()
    busy.git("switch", "-q", "main")
    busy.git("merge", "--no-ff", "--no-commit", "side")
    with pytest.raises(LoreError, match="A merge is in progress"):
        busy.run()


def test_untracked_and_ignored_files_stay_out_of_every_commit(site):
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


def test_a_refused_commit_leaves_the_task_open_and_the_work_on_disk(busy):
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


@pytest.mark.parametrize("sweep", ["git clean -qfdx", "git stash -qa", "rm -r notes .env prd.json"])
def test_untracked_files_that_the_agent_removes_come_back(busy, sweep):
    busy.write(".git/info/exclude", ".env\n")
    mine = {".env": "KEY=1\n", "notes/deep/plan.txt": "mine\n", "prd.json": "{}\n"}
    for name, text in mine.items():
        busy.write(name, text)
    report = busy.run(f"{sweep}; {HONEST}")
    assert {name: busy.read(name) for name in mine} == mine and "notes/deep/plan.txt" in " ".join(report.notices)
    assert report.all_done and busy.files() == ["a.txt", "app.txt"]


def test_an_untracked_file_that_is_moved_or_overwritten_is_neither_committed_nor_lost(busy):
    busy.write("salaries.csv", "secret\n")
    busy.write("draft.txt", "mine\n")
    report = busy.run(f"mkdir data; mv salaries.csv data; echo new > draft.txt; {HONEST}")
    assert busy.files() == ["a.txt", "app.txt"] and busy.read("salaries.csv") == "secret\n"
    (kept,) = Path(report.logs).parent.parent.glob("displaced/*/draft.txt")
    assert (kept.read_text(), busy.read("draft.txt")) == ("mine\n", "new\n")


def test_an_untracked_file_that_a_person_removes_between_runs_stays_removed(busy):
    busy.write("draft.txt", "mine\n")
    busy.run("touch half", max_iterations=1)
    (busy.path / "draft.txt").unlink()
    assert busy.run().all_done and not (busy.path / "draft.txt").exists()


def test_uncommitted_settings_and_questions_stay_uncommitted(busy):
    busy.configure("[run]\nattempts = 2")
    busy.write(".lore/prompts/run.md", "# Task $id $title\n")
    busy.lore("ask", "Which colour is the button?")
    before = busy.status()
    assert busy.run().all_done and busy.status() == before and before.count("\n") == 3


def test_a_branch_called_teamlore_is_not_in_the_way(busy):
    busy.git("switch", "-qc", "teamlore")
    stuck = busy.task("b", "false")
    report = busy.run()
    assert report.branch.startswith("teamlore-run-") and busy.commits("teamlore") == []
    assert "b.txt" in busy.files(f"teamlore-tried/{stuck.id}") and busy.commits() == [busy.first.id]


@pytest.mark.parametrize(
    ("wanted", "prefix", "subject"), [("feat: [a-z]", "", "feat: add"), ("SHOP-", "SHOP-1 ", "SHOP-1 Add")]
)
def test_a_hook_on_the_message_is_met_without_another_turn(site, wanted, prefix, subject):
    site.configure(f'[run]\ncommit_prefix = "{prefix}"')
    site.write(".git/hooks/commit-msg", f"#!/bin/sh\nhead -1 \"$1\" | grep -q '^{wanted}'\n").chmod(0o755)
    site.task("Add")
    report = site.run()
    assert report.all_done and report.iterations == 1 and site.git("log", "-1", "--format=%s") == f"{subject}\n"


def test_work_in_a_repository_of_its_own_is_not_called_done(site):
    nested, plain = site.task("a", "test -f web/page"), site.task("b")
    report = site.run(f"git init -q web; touch web/page; {HONEST}")
    assert (site.state_of(nested), site.state_of(plain)) == ("review", "done") and "web/" in report.needs_you[0].detail
