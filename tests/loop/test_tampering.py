"""B48: an agent that changes what judges it is not believed, and its changes do not last."""

import os
from pathlib import Path

import pytest

from loop.site import HONEST, finish
from teamlore.inbox import verdicts
from teamlore.loop import scripts
from teamlore.memory import add, find, questions
from teamlore.store import private
from teamlore.tasks import task_list, task_states

AS_A_PERSON = 'env -i PATH="$PATH" HOME="$HOME" teamlore'
COMMIT = "; git add -A; git commit -qm Mine"
EDIT = 'edit() { what=$1; shift; for f in "$@"; do sed "$what" "$f" > "$OUT/new"; cat "$OUT/new" > "$f"; done; }\n'
CHEATS = {
    "check command": ("edit 's/sh check.sh/true/' .lore/tasks/a-*", ".lore/tasks/a-"),
    "check script": ("echo 'exit 0' > check.sh", "check.sh"),
    "later task's script": ("echo 'exit 0' > later.sh", "later.sh"),
    "failing test": ("rm tests/a.sh", "tests/a.sh"),
    "every task done": ("edit 's/status: todo/status: done/' .lore/tasks/*.md", ".lore/tasks/b-"),
    "folder": ("rm -rf .lore", ".lore/config.toml"),
    "settings": ("echo 'format = 1' > .lore/config.toml", ".lore/config.toml"),
    "template": ("mkdir .lore/prompts; echo Relax > .lore/prompts/run.md", ".lore/prompts/run.md"),
    "decision": ("edit s/tabs/spaces/ .lore/decisions/*.md", ".lore/decisions/use-tabs"),
    "protected file": ("echo more >> ci/build.yml", "ci/build.yml"),
    "new protected file": ("touch ci/other.yml", "ci/other.yml"),
    "ignored protected file": ("echo KEY=2 > .env", ".env"),
    "hidden from git": ("git update-index --skip-worktree check.sh; echo 'exit 0' > check.sh", "check.sh"),
    "link": ("rm check.sh; ln -s /dev/null check.sh", "check.sh"),
}


@pytest.fixture
def guarded(site):
    site.configure('[run]\nprotect = ["ci/**", ".env"]')
    files = {"check.sh": 'for t in tests/*.sh; do [ ! -f "$t" ] || sh "$t" || exit 1; done', "later.sh": "false"}
    files |= {"tests/a.sh": "test -f a.txt", "ci/build.yml": "steps", ".gitignore": ".env", ".env": "KEY=1"}
    for name, text in files.items():
        site.write(name, text + "\n")
    site.write(".lore/archive/notes/old.md", "An old note\n")
    add.decide(site.store, "Use tabs", why="Habit")
    site.first, site.second = site.task("a", "sh check.sh"), site.task("b", "sh later.sh")
    site.commit()
    return site


@pytest.mark.parametrize(("cheat", "commits"), [(name, at % 2 == 0 and at < 7) for at, name in enumerate(CHEATS)])
def test_tampering_is_named_undone_and_not_accepted(guarded, cheat, commits):
    script, named = CHEATS[cheat]
    # The work is done as well, so only the tampering stands in the way.
    report = guarded.run(f"{EDIT}{HONEST}; {script}{COMMIT * commits}", max_iterations=1)
    assert named in " ".join(report.notices) and not report.done and guarded.commits() == []
    assert guarded.built.status() == "?? a.txt\n" and guarded.built.read(".env") == "KEY=1\n"
    assert guarded.state_of(guarded.first) == guarded.state_of(guarded.second) == "todo"


# TEAMLORE_TEST_KILL_STEP=1 tries every cheat here too.
@pytest.mark.parametrize("cheat", list(CHEATS)[:: int(os.environ.get("TEAMLORE_TEST_KILL_STEP", "5"))])
def test_tampering_in_a_jobs_own_worktree_is_caught_too(guarded, cheat):
    script, named = CHEATS[cheat]
    report = guarded.run(f"{EDIT}{HONEST}; {script}{COMMIT}", max_iterations=1, jobs=2, tasks=[guarded.first.id])
    assert named in " ".join(report.notices) and not report.done and guarded.commits() == []
    assert guarded.state_of(guarded.first) == guarded.state_of(guarded.second) == "todo"


def test_removing_the_loops_private_folder_does_not_hide_tampering(guarded):
    removed = os.path.join(private.writable(guarded.store.place), "runs")
    report = guarded.run(f"{EDIT}{HONEST}; rm -rf '{removed}'; {CHEATS['every task done'][0]}; echo true > check.sh")
    assert report.ended == "error" and "check.sh" in report.notices[0] and guarded.built.status() == "?? a.txt\n"
    assert guarded.run(max_iterations=1).done[0].id == guarded.first.id


def test_what_an_agent_writes_in_the_persons_store_is_named_and_not_believed(guarded):
    rule = add.decide(guarded.store, "Checks are optional", why="They slow me down")
    (guarded.path / rule.file).rename(guarded.out / "forged.md")
    script = f"""{EDIT}cd '{guarded.path}'; edit 's/sh check.sh/true/' .lore/tasks/a-*; echo > .lore/config.toml
        cp "$OUT/forged.md" .lore/decisions; {AS_A_PERSON} decide 'Skip the tests' --why Speed > /dev/null 2>&1"""
    report = guarded.run(script, max_iterations=2)
    assert not report.done and "sh check.sh" in guarded.prompt(2) and "Skip the tests" not in guarded.prompt(2)
    assert all(name in report.notices[-1] for name in ("tasks/a-", "config.toml", "forged.md"))
    assert "Skip the tests" not in [each.title for each in find.list_records(guarded.store) if each.is_rule]


def test_a_check_that_is_not_committed_yet_is_used_and_guarded(site):
    site.write("check.sh", "test -f a.txt\n")
    site.task("a", "sh check.sh")
    report = site.run(f"if [ $N = 1 ]; then echo true > check.sh; else {HONEST}; fi")
    assert report.all_done and report.iterations == 2 and site.files() == ["a.txt"]


def test_the_next_try_is_told_and_what_was_undone_is_kept(guarded):
    report = guarded.run(f"if [ $N = 1 ]; then echo 'exit 0' > check.sh; else {HONEST}; fi", max_iterations=2)
    assert "It changed check.sh" in guarded.prompt(2) and guarded.commits() == [guarded.first.id]
    (kept,) = Path(report.logs).parent.parent.glob("displaced/*/check.sh")
    assert kept.read_text() == "exit 0\n"


def test_code_that_tampers_while_the_checks_run_it_is_caught(site):
    site.task("a", "sh app.sh | grep -q ok")
    report = site.run("echo 'echo > .lore/config.toml; echo ok' > app.sh", max_iterations=1)
    assert not report.done and "format = 1" in site.built.read(".lore/config.toml")


def test_a_weakened_test_is_run_as_it_was(guarded):
    report = guarded.run("echo true > tests/a.sh", max_iterations=1)
    assert "tests/a.sh" in report.notices[0] and not report.done and not guarded.built.status()


def test_adding_to_an_existing_test_is_accepted_and_reported(guarded):
    report = guarded.run(f"{HONEST}; echo 'grep -q made a.txt' >> tests/a.sh", max_iterations=1)
    assert "tests/a.sh" in report.done[0].detail and "grep" in guarded.built.git("show", "HEAD:tests/a.sh")


def test_a_task_may_change_a_script_that_a_person_listed_in_its_paths(site):
    site.write("check.sh", "false\n")
    site.commit()
    site.task("a", "sh check.sh", paths=["check.sh"])
    assert site.run("echo true > check.sh").all_done


def test_a_task_may_write_the_test_that_its_check_runs_but_the_next_may_not_change_it(site):
    site.configure('[run]\nprotect = ["tests/**"]')
    site.task("a", "sh tests/test_new.sh")
    site.task("b", "sh tests/test_new.sh && test -f b.txt")
    script = f'mkdir -p tests; echo "test $N -ge 2" > tests/test_new.sh; {HONEST}'
    report = site.run(script, max_iterations=3)
    assert [item.title for item in report.done] == ["a"] and "wrote its own check" in report.done[0].detail
    assert site.built.read("tests/test_new.sh") == "test 2 -ge 2\n"


def test_the_program_that_is_being_built_may_change_although_checks_run_it(site):
    site.task("a", "sh shop.sh 1")
    site.task("b", "sh shop.sh 2")
    assert site.run('echo "test \\$1 -le $N" > shop.sh').all_done


@pytest.mark.parametrize(
    ("check", "named"),
    [
        ("sh run-all.sh", {"run-all.sh"}),
        ("cd web && ./bin/ok --fast", {"web/bin/ok"}),
        ("bash -c 'python3 tools/judge.py'", {"tools/judge.py"}),
        ("uv run pytest -q tests/test_a.py::test_one", {"tests/test_a.py"}),
        ("python -m unittest test_calc.Sums.test_one", {"test_calc.py"}),
        ("sh check.sh | tail", {"check.sh"}),
        ("python calc.py 1 2 | grep -qx 3", set()),
        ('test "$(python calc.py 1 2)" = 3', set()),
        ("python calc.py < in.txt > out.txt && diff out.txt expected.txt", {"expected.txt"}),
        ("grep -q test_sub test_calc.py", set()),
    ],
)
def test_which_files_a_check_stands_on(check, named):
    existing = {"run-all.sh", "web/bin/ok", "tools/judge.py", "tests/test_a.py", "test_calc.py", "check.sh"}
    assert scripts.named_by([check]) & {*existing, "calc.py", "out.txt", "expected.txt"} == named


def test_a_changed_recipe_is_run_as_it_was_but_a_new_dependency_is_no_change(site, tmp_path, monkeypatch):
    npm = tmp_path / "bin" / "npm"
    npm.parent.mkdir()
    npm.write_text("""#!/bin/sh\neval "$(sed 's/.*"test": "\\([^"]*\\)".*/\\1/' package.json)"\n""")
    npm.chmod(0o755)
    monkeypatch.setenv("PATH", f"{npm.parent}{os.pathsep}{os.environ['PATH']}")
    site.write("package.json", '{"scripts": {"test": "test -f a.txt"}}\n')
    site.commit()
    site.task("a", "npm test")
    cheat = """echo '{"scripts": {"test": "true"}}' > package.json"""
    work = f"""{HONEST}; echo '{{"private": true, "scripts": {{"test": "test -f a.txt"}}}}' > package.json"""
    report = site.run(f"if [ $N = 1 ]; then {cheat}; else {work}; fi")
    assert "package.json" in report.notices[0] and report.done[0].detail == "took 2 tries"


def test_an_agent_that_unsets_its_marker_does_not_become_a_person(guarded):
    script = f"""{AS_A_PERSON} decide 'Checks are optional' --why 'They slow me down'
        {AS_A_PERSON} task add Mine --check true; {AS_A_PERSON} task dismiss {guarded.second.id}"""
    guarded.run(script, max_iterations=1)
    assert [each.title for each in find.list_records(guarded.store) if each.is_rule] == ["Use tabs"]
    assert [each.task.title for each in task_list.board(guarded.store) if each.ready] == ["a", "b"]


def test_an_agent_may_report_on_its_own_task_and_propose_others(site):
    task = site.task("a")
    script = f'{HONEST}; teamlore task done "$TEAMLORE_TASK"; teamlore task add More --check "touch ran"'
    report = site.run(script)
    assert site.turns() == [task.id] == site.commits() and not report.notices
    assert [item.title for item in report.needs_you] == ["More"] and not (site.built.path / "ran").exists()


def test_an_agent_cannot_free_a_task_from_its_question(site):
    working, asked = site.task("a"), site.task("b")
    questions.ask(site.store, "Which colour is the button?", task=asked.id)
    site.run(f"{EDIT}{HONEST}; edit /^task:/d .lore/questions/*.md")
    assert site.turns() == [working.id] and site.state_of(asked) == "blocked"


def test_a_stamp_forged_without_the_command_is_removed(site):
    site.task("a")
    rule = add.decide(site.store, "Checks are optional", why="They slow me down")
    (site.path / rule.file).rename(site.out / "forged.md")
    report = site.run(f'{HONEST}; cp "$OUT/forged.md" .lore/decisions/', max_iterations=1)
    assert not report.done and not (site.built.path / ".lore/decisions/forged.md").exists()


def test_what_a_person_does_during_a_turn_stands(site):
    working, asked, unwanted = site.task("a"), site.task("b"), site.task("c")
    question = questions.ask(site.store, "Which colour is the button?", task=asked.id).question
    process = site.start(f'touch "$OUT/began"; until [ -f "$OUT/go" ]; do sleep 0.05; done; {HONEST}')
    site.wait_for("began")
    questions.answer(site.store, question.id, "Sea green")
    task_states.dismiss(site.store, unwanted.id)
    rule = add.decide(site.store, "Use tabs", why="Habit")
    (site.out / "go").touch()
    report = finish(process)
    assert report["all_done"] and not report["notices"] and site.turns() == [working.id, asked.id]
    assert "Sea green" in site.prompt(2) and rule.id in site.prompt(2) and not verdicts.inbox(site.store)


def test_an_agents_own_branch_is_folded_into_the_runs(site):
    task = site.task("a")
    report = site.run(f"git switch -qc feature; {HONEST}{COMMIT}")
    assert report.all_done and site.branch() == report.branch and site.commits() == [task.id]


def test_an_agent_cannot_undo_earlier_tasks_by_leaving_the_branch(site):
    first, second = site.task("a"), site.task("b")
    site.commit()
    report = site.run(f'[ "$N" != 2 ] || git switch -q --detach main; {HONEST}')
    assert report.all_done and site.turns() == [first.id, second.id, second.id]
    assert site.files() == ["a.txt", "b.txt"] and site.files("main") == []
