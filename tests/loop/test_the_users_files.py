"""A run never touches the person's checkout, and nothing of theirs enters its commits."""

import pytest

from loop.site import HONEST, Site, finish
from teamlore.errors import LoreError
from teamlore.loop import progress
from teamlore.memory import add


@pytest.fixture
def busy(site):
    site.write("app.txt", "one\n")
    site.first = site.task("a")
    site.commit()
    return site


def test_a_person_edits_commits_and_switches_branches_throughout(busy):
    second = busy.task("b")
    wait = 'touch "$OUT/began-$N"; until [ -f "$OUT/go-$N" ]; do sleep 0.05; done'
    process = busy.start(f"{wait}; git clean -qfdx -e .lore; {HONEST}")
    busy.wait_for("began-1")
    busy.write("app.txt", "two\n")
    busy.commit()
    (busy.out / "go-1").touch()
    busy.wait_for("began-2")
    busy.git("switch", "-qc", "side", "HEAD~2")
    busy.write("mine.txt", "mine\n")
    busy.git("add", "mine.txt")
    (busy.out / "go-2").touch()

    assert finish(process)["all_done"] and busy.commits() == [busy.first.id, second.id]
    assert busy.files() == ["a.txt", "app.txt", "b.txt"] and busy.built.read("app.txt") == "one\n"
    assert (busy.status(), busy.git("branch", "--show-current")) == ("A  mine.txt\n", "side\n")


def test_uncommitted_tasks_rules_and_settings_are_used_and_stay_the_persons(site):
    old = add.decide(site.store, "Indent with tabs", why="Habit")
    site.commit()
    add.decide(site.store, "Indent with spaces", why="Diffs", supersedes=[old.id])
    task, other = site.task("a"), site.task("b")
    site.configure('[run]\ncommit_prefix = "SHOP "')
    site.write(".lore/prompts/run.md", "# Task $id $title\n$memory\nBe brief.")
    before = site.status(), site.read(task.file)

    assert site.run(tasks=[task.id]).all_done and (site.status(), site.read(task.file)) == before
    assert "Indent with spaces" in site.prompt(1) and "Be brief." in site.prompt(1)
    assert site.built.git("show", "--name-only", "--format=%s").split() == ["SHOP", "a", task.file, "a.txt"]
    assert site.state_of(task) == "done" and not site.built.status()
    assert site.run().all_done and site.turns() == [task.id, other.id]


def test_a_commit_holds_no_other_tasks_question(busy):
    other = busy.task("b")
    busy.run(f"""[ "$TITLE" = b ] || teamlore ask 'Which currency do refunds use?'; {HONEST}""")
    assert busy.built.git("show", "--name-only", "--format=").split() == [other.file, "b.txt"]


def test_a_later_run_follows_the_persons_commits_and_starts_afresh_if_its_branch_is_deleted(busy):
    report = busy.run()
    busy.write("app.txt", "mine\n")
    second = busy.task("b", "grep -q mine app.txt && test -f a.txt", after=[busy.first.id])
    busy.commit()
    again = busy.run()
    assert again.all_done and again.branch == report.branch and progress.last_report(busy.store) == again
    assert list(filter(None, busy.commits())) == [busy.first.id, second.id]
    busy.git("branch", "-qD", report.branch)
    assert busy.run().all_done and busy.commits() == [busy.first.id, second.id] and len(busy.turns()) == 4


def test_here_needs_a_clean_checkout_and_works_in_it(busy):
    busy.write("mine.txt", "mine\n")
    with pytest.raises(LoreError, match=r"--here needs a clean checkout.*mine\.txt"):
        busy.run(here=True)
    busy.commit()
    busy.run("touch half.txt", here=True, max_iterations=1)
    report = busy.run(here=True)
    assert report.all_done and busy.git("branch", "--show-current").strip() == report.branch and not busy.status()
    assert busy.files() == ["a.txt", "app.txt", "half.txt", "mine.txt"]


def test_ignored_files_stay_out_of_the_commit_even_if_the_agent_stops_ignoring_them(busy):
    busy.write(".gitignore", "secret/\n")
    busy.write("secret/key", "2\n")
    busy.commit()
    assert busy.run(f"{HONEST}; : > .gitignore; git add -A; git commit -qm Mine", here=True).all_done
    assert busy.files() == [".gitignore", "a.txt", "app.txt"]


def test_a_refused_commit_leaves_the_task_open_and_keeps_the_work(busy):
    hook = busy.write(".git/hooks/pre-commit", "#!/bin/sh\necho trailing space found; exit 1\n")
    hook.chmod(0o755)
    report = busy.run()
    assert report.ended == "commit" and "trailing space found" in report.why and "trailing space" in busy.prompt(2)
    assert busy.state_of(busy.first) == "todo" and busy.changes() == ["?? a.txt"] and busy.commits() == []

    hook.unlink()
    turns = busy.turns()
    assert busy.run().all_done and busy.turns() == turns and busy.commits() == [busy.first.id]


def test_two_loops_in_two_worktrees_share_one_list_and_never_take_the_same_task(site, tmp_path):
    ids = [site.task(f"t{number}").id for number in range(4)]
    site.commit()
    site.git("worktree", "add", "-q", "--detach", str(tmp_path / "other"))
    other = Site(tmp_path / "other")
    # Neither goes on until both hold a task.
    both = f'[ -s "{site.out}/turns" ] && [ -s "{other.out}/turns" ]'
    processes = [each.start(f"until {both}; do sleep 0.05; done; {HONEST}") for each in (site, other)]
    reports = [finish(process) for process in processes]

    assert sorted(site.turns() + other.turns()) == sorted(ids)
    assert [site.commits(report["branch"]) for report in reports] == [site.turns(), other.turns()]
    assert any(report["all_done"] for report in reports)


def test_a_branch_called_teamlore_is_not_in_the_way(busy):
    busy.git("switch", "-qc", "teamlore")
    stuck = busy.task("b", "false")
    report = busy.run()
    assert report.branch.startswith("teamlore-run-") and busy.commits("refs/heads/teamlore") == []
    assert "b.txt" in busy.files(f"teamlore-tried/{stuck.id}") and busy.commits() == [busy.first.id]


@pytest.mark.parametrize(
    ("wanted", "prefix", "subject"), [("feat: [a-z]", "", "feat: add"), ("SHOP-", "SHOP-1 ", "SHOP-1 Add")]
)
def test_a_hook_on_the_message_is_met_without_another_turn(site, wanted, prefix, subject):
    site.configure(f'[run]\ncommit_prefix = "{prefix}"')
    site.write(".git/hooks/commit-msg", f"#!/bin/sh\nhead -1 \"$1\" | grep -q '^{wanted}'\n").chmod(0o755)
    site.task("Add")
    report = site.run()
    assert report.all_done and report.iterations == 1 and site.built.git("log", "-1", "--format=%s") == f"{subject}\n"


def test_a_hook_that_is_installed_during_the_run_has_its_say(site):
    first, _ = site.task("a"), site.task("b")
    hook = 'mkdir -p ci; echo "exit 1" > ci/pre-commit; chmod +x ci/pre-commit; git config core.hooksPath ci'
    report = site.run(f'{HONEST}; [ "$TITLE" = a ] || {{ {hook}; }}')
    assert report.ended == "commit" and site.commits() == [first.id]


def test_work_in_a_repository_of_its_own_is_not_called_done(site):
    nested, plain = site.task("a", "test -f web/page"), site.task("b")
    report = site.run(f"git init -q web; touch web/page; {HONEST}")
    assert (site.state_of(nested), site.state_of(plain)) == ("review", "done") and "web/" in report.needs_you[0].detail
