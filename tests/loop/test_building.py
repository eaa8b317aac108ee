"""The loop's ordinary work, and how it judges completion (B45) and stalls (B46)."""

import pytest

from loop.site import HONEST, Site, finish
from teamlore.inbox import items, verdicts
from teamlore.loop import progress, runs
from teamlore.memory import questions
from teamlore.setup import installation
from teamlore.tasks import task_list, task_states, task_views


def test_each_task_is_one_commit_in_order_on_a_branch_of_its_own(site):
    first = site.task("first")
    second, third = site.task("second", after=[first.id]), site.task("third")
    task_list.move(site.store, second.id, top=True)
    site.commit()
    main = site.git("rev-parse", "main")

    report = site.run(f'{HONEST}; echo "$TEAMLORE_AGENT" > "$OUT/who"; echo \'{{"total_cost_usd": 0.25}}\'')

    assert report.all_done and report.cost == 0.75 and report == progress.last_report(site.store)
    assert site.commits() == site.turns() == [first.id, second.id, third.id]
    assert [item.commit for item in report.done] == site.git("rev-list", "--reverse", f"main..{report.branch}").split()
    assert site.branch().startswith("teamlore/") and site.git("rev-parse", "main") == main and not site.built.status()
    assert "status: done" in site.built.git("show", f"HEAD~2:{first.file}")
    assert (site.out / "who").read_text().strip()
    assert third.id in site.built.read(".lore/local/progress.txt")


@pytest.mark.parametrize(
    "script",
    ['cat "$OUT/prompt-$N"', "echo I will not print COMPLETE", "echo '<promise>COMPLETE</promise> All tests pass.'"],
)
def test_an_agents_word_finishes_nothing(site, script):
    task = site.task("a")
    report = site.run(script, max_iterations=1)
    assert not report.all_done and site.state_of(task) == "todo" and site.commits() == []


def test_a_finish_on_the_last_iteration_exits_0_and_a_rerun_takes_a_new_task(site):
    site.task("a")
    script = site.agent(f'[ "$N" = 1 ] || {HONEST}; exit 3')
    assert site.json("run", "--agent-command", script, "--max-iterations=2")["ended"] == "done"
    branch, later = site.branch(), site.task("b")
    printed = site.lore("run", "--agent-command", script).stdout
    assert site.commits()[1:] == [later.id] and site.branch() == branch
    assert "running the checks" in printed and "Every task is done." in printed
    assert later.id in site.lore("run", "--report").stdout


@pytest.mark.parametrize("script", ["true", "date +%N >> progress.txt"])
def test_turns_that_change_nothing_stall_the_run(site, script):
    for title in "abcd":
        site.task(title)
    report = site.run(script)
    assert (report.ended, report.iterations, len(report.blocked)) == ("stalled", 5, 1)


def test_an_agent_that_commits_real_work_goes_on(site):
    task = site.task("a", "test -f part-6")
    report = site.run("touch part-$N; git add -A; git commit -qm Mine")
    assert report.all_done and site.commits() == [task.id] and len(site.files()) == 6


def test_but_not_for_ever(site):
    site.configure("[run]\nattempts = 2")
    site.task("a", "false")
    report = site.run("touch part-$N; git add -A; git commit -qm Mine")
    assert (report.iterations, len(report.blocked)) == (6, 1)


@pytest.mark.parametrize("cap", ["0", "abc", "-1"])
def test_a_bad_cap_is_refused(site, cap):
    assert "--max-iterations" in site.lore("run", "--agent-command", "true", "--max-iterations", cap, code=2).stderr


def test_tasks_that_wait_on_each_other_are_not_all_done(site):
    first = site.task("a")
    second = site.task("b", after=[first.id])
    site.write(first.file, site.read(first.file).replace("checks:", f"after: [{second.id}]\nchecks:"))
    report = site.json("run", "--agent-command", site.agent(HONEST), code=1)
    assert (report["ended"], len(report["left"]), site.turns(), site.branch()) == ("waiting", 2, [], "main")


def test_a_task_file_that_cannot_be_read_is_not_done(site):
    site.write(".lore/tasks/broken.md", "<<<<<<< HEAD\n# One\n")
    report = site.run()
    assert not report.all_done and report.needs_you[0].title == ".lore/tasks/broken.md"


def test_a_task_with_no_check_waits_for_review_and_holds_back_what_follows(site):
    unproven = site.task("a", "")
    site.task("b", after=[unproven.id])
    report = site.run()
    assert site.state_of(unproven) == "review" and site.commits() == [unproven.id]
    assert [item.id for item in report.needs_you] == [unproven.id] and not report.done
    verdicts.accept(site.store, unproven.id)
    assert site.run().all_done


def test_shared_checks_apply_to_every_task_but_do_not_prove_idleness_done(site):
    site.configure('[run]\nchecks = ["test ! -f junk"]')
    own, shared, idle = site.task("own"), site.task("shared", ""), site.task("idle", "")
    site.run(f'[ "$TITLE" = idle ] || {HONEST}; if [ "$N" = 1 ]; then touch junk; else rm -f junk; fi')
    assert site.turns() == [own.id, own.id, shared.id, idle.id]
    assert [site.state_of(each) for each in (own, shared, idle)] == ["done", "done", "review"]


def test_half_a_turn_is_not_done_on_shared_checks_alone(site):
    site.configure('[run]\nchecks = ["true"]')
    task = site.task("a", "")
    site.run(f"{HONEST}; exit 1", max_iterations=1)
    assert site.state_of(task) == "todo"


def test_the_next_prompt_has_what_the_failed_try_learned_and_the_outcome_keeps_it(site):
    task = site.task("a", "test -f a.txt || { echo $((6 * 7)) widgets are missing; exit 1; }")
    first = """teamlore note 'The widget list is cached for an hour' --type gotcha > /dev/null
        printf 'I could not.\\nTried and dropped:\\n- Polling: it is too slow\\n'"""
    report = site.run(f'if [ "$N" = 1 ]; then {first}; else {HONEST}; fi')
    for lesson in ("42 widgets are missing", "cached for an hour", "I could not."):
        assert site.prompt(2).count(lesson) == 1 and lesson not in site.prompt(1)
    assert [item.title for item in report.learned] == ["The widget list is cached for an hour"]
    assert [each.option for each in task_list.named(site.store, task.id).ruled_out] == ["Polling"]
    assert not site.built.status()


def test_a_question_blocks_that_task_only_and_its_answer_and_work_come_back(site):
    asking, other = site.task("a"), site.task("b")
    ask = "echo half > draft.txt; teamlore ask 'Which currency do refunds use?'"
    script = f'if [ "$N" = 1 ]; then {ask}; else {HONEST}; fi'
    report = site.run(script)
    assert [item.id for item in report.blocked] == [asking.id] and site.commits() == [other.id]
    assert site.files() == ["b.txt"] and not site.changes()

    questions.answer(site.store, report.needs_you[0].id, "Always the currency of the first payment")
    assert site.run(script).all_done
    assert "currency of the first payment" in site.prompt(3) and "draft.txt" in site.files()


def test_repeated_failure_blocks_with_a_handoff_and_keeps_the_work_apart(site):
    site.write("old.txt", "old\n")
    site.commit()
    hopeless, other = site.task("a", "echo the boiler is $((1 + 1)) cold; false"), site.task("b")
    script = f'{HONEST}; [ "$TITLE" = b ] || {{ echo $N >> old.txt; mkdir -p new; echo $N > new/file; }}'
    report = site.run(script)

    assert report.ended == "waiting" and site.turns() == [hopeless.id] * 3 + [other.id]
    assert (
        site.files() == ["b.txt", "old.txt"]
        and site.built.read("old.txt") == "old\n"
        and not (site.built.path / "new").exists()
    )
    assert site.built.git("show", f"teamlore/tried/{hopeless.id}:old.txt") == "old\n1\n2\n3\n"
    (handoff,) = task_views.dossier(site.store, hopeless.id).records
    assert "boiler is 2 cold" in handoff.body and f"teamlore/tried/{hopeless.id}" in handoff.body

    earlier = site.git("rev-parse", f"teamlore/tried/{hopeless.id}").strip()
    verdicts.accept(site.store, hopeless.id)
    site.run(script)
    assert len(site.turns()) == 7 and "boiler is 2 cold" in site.prompt(5)
    assert earlier in site.git("rev-list", f"teamlore/tried/{hopeless.id}")


def test_an_agent_may_say_that_it_is_blocked(site):
    task = site.task("a")
    report = site.run('teamlore task block "$TEAMLORE_TASK" "The staging key has expired"')
    assert len(site.turns()) == 1 and site.state_of(task) == "blocked" and "staging key" in report.blocked[0].detail


def test_a_repository_with_no_commit_and_no_identity(tmp_path, home):
    (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    (tmp_path / "new").mkdir()
    site = Site(tmp_path / "new")
    site.git("init", "-q")
    installation.init(str(site.path), agents=[])
    site.configure("[run]\nattempts = 1")
    failing, passing = site.task("a", "false"), site.task("b")
    site.run(f"{HONEST}; git add -A; git -c user.name=A -c user.email=a@example.com commit -qm Mine")
    assert site.built.git("log", "--format=%an %s") == "teamlore b\nteamlore Start\n" and site.files() == ["b.txt"]
    assert site.files(f"teamlore/tried/{failing.id}") == ["a.txt"] and site.state_of(passing) == "done"


def test_a_task_that_is_dismissed_while_its_checks_run_is_not_committed(site):
    task = site.task("a", f'touch "{site.out}/checking"; until [ -f "{site.out}/go" ]; do sleep 0.05; done')
    process = site.start(HONEST)
    site.wait_for("checking")
    task_states.dismiss(site.store, task.id)
    (site.out / "go").touch()
    assert not finish(process)["done"] and site.commits() == [] and site.state_of(task) == "dismissed"


def test_a_store_in_a_subfolder(tmp_path):
    top = Site.create(tmp_path / "mono")
    top.write("app/check.sh", "test -f a.txt\n")
    top.commit()
    installation.init(str(top.path / "app"), agents=[], here=True)
    site = Site(top.path / "app")
    site.out = top.out
    site.task("a", "sh check.sh")
    report = site.run(f'if [ "$N" = 1 ]; then echo true > check.sh; else {HONEST}; fi')
    assert report.all_done and report.iterations == 2 and top.files() == ["app/a.txt", "app/check.sh"]


def test_a_store_that_git_ignores_is_guarded_and_never_committed(tmp_path):
    site = Site.create(tmp_path / "trial")
    installation.init(str(site.path), agents=[], local=True)
    site.task("a")
    report = site.run(f'[ "$N" = 1 ] && rm -r .lore/tasks; {HONEST}')
    assert report.all_done and report.iterations == 2
    assert site.built.git("ls-tree", "-r", "--name-only", "HEAD") == "a.txt\n"


def test_a_dry_run_prints_the_prompt_that_is_then_sent_and_changes_nothing(site, home):
    site.task("a", why="Customers ask for it.")

    def everything():
        paths = (path for top in (site.path, home) for path in top.rglob("*") if ".lore/local/" not in str(path))
        return {path: path.read_bytes() for path in paths if path.is_file()}

    before = everything()
    printed = site.lore("run", "--dry-run").stdout
    assert everything() == before
    site.run()
    assert printed == site.prompt(1) and runs.preview(site.store).task is None


def test_one_task_or_one_plan_can_be_chosen(site):
    site.task("a")
    chosen, planned = site.task("b"), site.task("c", plan="refunds")
    assert runs.preview(site.store, plan="refunds").task.id == planned.id
    assert site.json("run", "--agent-command", site.agent(HONEST), "--task", chosen.id[:6])["all_done"]
    assert site.run(plan="refunds").all_done and site.commits() == [chosen.id, planned.id]
    assert "no task nope" in site.lore("run", "--agent-command", "true", "--task", "nope", code=1).stderr


def test_advice_arrives_whole_and_replaces_older_advice(site):
    task, long = site.task("a"), "Keep the ledger's rounding. " * 60 + "Then stop."
    for advice in ("Use floats", long, long):
        items.send_back(site.store, task_list.named(site.store, task.id), advice)
    prompt = runs.preview(site.store).prompt
    assert prompt.count(long) == 1 and "Use floats" not in prompt
