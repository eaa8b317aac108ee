"""The steps of one iteration. Each saves the state before it acts, so that a run can go on from any point."""

import os
import re
from contextlib import suppress

from teamlore.errors import LoreError
from teamlore.hosts import headless
from teamlore.hosts.headless import Outcome
from teamlore.loop import endings, lending, limits, prompt, protected, screening, scripts, workplace
from teamlore.loop.checkout import in_store
from teamlore.loop.guard import Change, content
from teamlore.loop.progress import Item
from teamlore.loop.run_context import Run, few
from teamlore.loop.state import Job, Try
from teamlore.records.record import Record
from teamlore.records.stamp import digest
from teamlore.store import modes, run_watch, usage
from teamlore.system import changes, clock, git
from teamlore.tasks import task_list, task_states, task_views
from teamlore.tasks.task_list import Standing
from teamlore.tasks.task_states import Taken
from teamlore.text import private_words
from teamlore.text.plain import one_line

_LAST_WORDS = 4000


def next_task(run: Run) -> Record | None:
    """Claim the task in hand, if it can go on, or else the best one that is ready."""
    if run.side:
        guard_the_store(run)
    if job := run.state.jobs.get(run.slot):
        try:
            task = task_states.claim(run.store, job.id, run=run.lock)
        except Taken:
            endings.put_aside(run)
        else:
            if job.stage == "check" and job.spec != digest(task):
                run.save("ready")  # A person has changed the task, so the last turn was for another spec.
            return task
    changes.note()  # The one look at the store is taken under the claims' lock.
    chosen = None
    with changes.harmless():
        with suppress(Taken):
            chosen = task_states.claim(run.store, run=run.lock, choose=lambda board: _choose(run, board))
        task_views.write_progress(run.home, task_views.status(run.store))
    return chosen


def _choose(run: Run, board: list[Standing]) -> Standing | None:
    """The top task, unless its paths meet those of one in hand and another's do not."""
    in_hand = {job.id for job in run.state.jobs.values()}
    taken = [each.task for each in board if each.task.id in in_hand or (each.claim and each.claim.run == run.lock)]
    busy = [_stem(path) for task in taken for path in task.paths]

    def overlaps(each: Standing) -> bool:
        return any(
            mine.startswith(other) or other.startswith(mine) for mine in map(_stem, each.task.paths) for other in busy
        )

    leases = run.whole.leases
    ready = (each for each in board if each.ready and run.whole.options.wants(each.task))
    free = (each for each in ready if each.task.id not in in_hand and (not leases or leases.is_free(each.task.id)))
    return min(free, key=overlaps, default=None)


def _stem(glob: str) -> str:
    return re.split(r"[*?\[{]", glob)[0]


def begin(run: Run, task: Record) -> None:
    """Start from the branch's tip. What else lies there, such as what was installed, is never committed."""
    checkout = run.checkout
    if run.side:
        endings.tidy(run)
    checkout.follow_submodules()
    workplace.equip(run)
    changed = checkout.status().changed.items()
    protected.undo(run, {file: how for file, how in changed if how != "??" and not checkout.is_record(file)})
    job = run.state.jobs[run.slot] = Job(task.id, task.title, run.state.tip, clock.stamp())
    protected.survey(run, run.localised((*task.checks, *run.settings.run_checks)))
    status = checkout.status()
    job.foreign = [file for file in (*status.untracked, *status.ignored) if not checkout.is_record(file)]
    if kept := run.state.paused.get(task.id):
        run.save()
        checkout.apply(f"refs/heads/{kept}")
        del run.state.paused[task.id]


def take_turn(run: Run, task: Record) -> Outcome:
    """Start a fresh session of the agent. Afterwards, undo whatever it had no right to do."""
    job, before = run.job, run.versions()
    task = lending.adopt(run)
    if run.side:  # The agent may report on its task, and must not do that in another's worktree.
        with changes.harmless():
            # With what its earlier tries recorded at hand, a note that it repeats is not saved twice.
            for file in {task.file, *run.state.records.get(task.id, [])}:
                lending.write(run.side.place, file, content(run.store.place.path(file)))
            run.checkout.look_again()
    job.spec, job.checks = digest(task), run.localised((*task.checks, *run.settings.run_checks))
    fixed = [*protected.off_limits(run.root, task, job.checks, job), *run.settings.run_protect]
    tries = run.state.tries.get(job.id, [])
    text, memory = prompt.write(run.store, task, job.checks, tries, has_work=bool(before), protected=fixed)
    run.learn_env_values()
    text = run.without_secrets(text)
    job.branches = screening.branches(run)
    job.given = [record.id for record in memory.records]
    usage.note(run.store.place, "given", job.given)
    protected.watch(run, task)
    run.checkout.trust_index()
    run.whole.turns += 1
    run.save("turn")
    run.save_report(run.report._replace(iterations=run.report.iterations + 1))
    turn = f"turn {run.whole.turns}/{run.settings.run_max_iterations}"
    again = f", try {job.failures + 1}" if job.failures else ""
    run.say("task", f"[{turn}] {one_line(task.title, 100)} ({task.id}{again})")
    run.show("the agent is working")
    outcome = _session(run, text)
    run.learn_env_values()
    run.whole.persons.look_again()
    run.learn_env_values(run.whole.persons)  # The agent can read those too.
    outcome = outcome._replace(detail=run.masked(outcome.detail), denied=tuple(map(run.masked, outcome.denied)))

    # Some commands echo their prompt.
    job.words = run.masked(outcome.text.replace(text.strip(), "").strip()[-2 * _LAST_WORDS :])[-_LAST_WORDS:]
    job.trouble = outcome.detail
    job.cut_short, has_committed = outcome.ended != "ok", run.checkout.tip() != job.base
    if outcome.denied:
        job.trouble += f" The host refused: {'; '.join(outcome.denied[:3])}."
    is_void = outcome.ended in ("login", "rate-limit") or (outcome.ended == "timeout" and limits.seconds_left(run) <= 0)
    run.spend(outcome.cost)
    run.save("ready" if is_void else "check")
    settle(run)
    if is_void:
        limits.require_time(run)
        return outcome
    after = run.versions()
    is_idle = all(before.get(file) == after.get(file) or scripts.is_log(file) for file in {*before, *after})
    job.idle = job.idle + 1 if is_idle else 0
    run.whole.waits = 0
    job.strides += has_committed and not is_idle and not job.tampered
    return outcome


def settle(run: Run) -> None:
    """Take back the agent's commits, its change of branch, and its changes to protected files."""
    _take_back_commits(run)
    run.checkout.uncover()
    if run.side:
        guard_the_store(run)
    heard: list[Change] = []

    def hear(change: Change) -> bool:
        heard.append(change)
        if change.ruling == "tampering" and change.file not in run.job.tampered:
            run.job.tampered.append(change.file)
            run.save()
        return change.ruling in ("allowed", "vouched") and not (in_store(change.file) and _collect(run, change))

    run.guard.enforce(lambda file: protected.may_change(run, file), hear)
    _accuse(run, [each.file for each in heard if each.ruling == "tampering"])
    for file, _, _, ruling, record in heard:
        if ruling == "ticks":
            run.notice(f"The agent's ticks in {file} were undone, since only checks finish a task.")
        elif ruling == "slip" and record:
            _hear_report(run, record)
    if written := [each.record for each in heard if each.ruling == "allowed" and each.record and not each.old]:
        _hear_notes(run, written)


def _collect(run: Run, change: Change) -> bool:
    """Note a record as the task's. From a job's own worktree it moves to the run's, where all jobs learn of it."""
    if change.ruling == "allowed":
        run.state.records.setdefault(run.job.id, []).append(change.file)
        run.save()
    # An older copy must not undo what another job or a person has changed since.
    if run.side and run.store.place.read(change.file) in (None, change.old):
        lending.write(run.store.place, change.file, change.new)
    return bool(run.side)


def guard_the_store(run: Run) -> None:
    """Any job's agent can reach the run's own worktree, so no job is blamed for what is undone there."""
    main = run.whole.main

    def hear(change: Change) -> bool:
        if change.ruling == "tampering":
            run.notice(f"Put back in the run's worktree: {change.file}. What was undone is in {main.displaced}.")
        return change.ruling in ("allowed", "vouched")

    if run.state.tip and not main.checkout.is_at(run.state.branch, run.state.tip):
        main.checkout.return_to(run.state.branch, run.state.tip)
    main.enforce(lambda file: False, hear)


def _take_back_commits(run: Run) -> None:
    job, checkout, branch = run.job, run.checkout, run.branch
    head, at = checkout.tip(), git.branch(checkout.top)
    if at and at != branch:
        run.notice(f"The agent switched to the branch {at}. Look there for commits of its own.")
    if not checkout.is_at(branch, job.base):
        checkout.return_to(branch, job.base)
    screening.take_back_leaks(run)
    if not checkout.holds(head, job.base):
        # The files are those of some other commit, so keeping them would undo earlier tasks.
        work = screening.without_secrets(run, run.guard, run.work())
        checkout.keep(checkout.tried(job.id), job.base, work, f"Left the branch: {one_line(job.title, 200)}")
        checkout.revert(run.work())
        job.tampered.append("the branch")


def _hear_report(run: Run, reported: Record) -> None:
    """The agent moved its own task. That is undone, but what it said counts."""
    job = run.job
    before = task_list.named(run.glance, job.id).outcome
    if reported.outcome != before:
        job.outcome = reported.outcome.removesuffix(before).strip()
    if reported.status == "blocked":
        why = reported.moved and reported.moved.why
        job.blocked = run.masked(why or "the agent could not go on")
    run.save()


def _hear_notes(run: Run, written: list[Record]) -> None:
    """What the agent added to memory is for the next try, and for the report."""
    learned = []
    for record in written:
        dropped = "".join(f" Dropped: {option} ({why})." for option, why in record.ruled_out)
        if record.kind == "note":
            run.job.notes.append(run.masked((record.body or record.title) + dropped))
            learned.append(Item(record.id, run.masked(record.title), record.type))
        elif record.kind != "question":
            run.job.notes.append(run.masked(record.title + dropped))
    run.save()
    run.save_report(run.report._replace(learned=(*run.report.learned, *learned)))


def must_wait(run: Run) -> bool:
    """Whether the agent has asked a question or given up, or a person has taken the task away."""
    task = task_list.named(run.glance, run.job.id)
    return bool(run.job.blocked) or task.status not in ("todo", "doing") or digest(task) != run.job.spec


def verify(run: Run, task: Record) -> Try | None:
    """Run the checks as they stood before the turn. Returns what failed, if anything did."""
    job = run.job
    if not (run.guard.watch and run.guard.watch.task == job.id):
        protected.watch(run, task)
    tests = protected.changed_tests(run, task, run.work())
    _accuse(run, protected.undo(run, {file: how for file, how in tests.items() if "D" in how}))
    failure, job.doubt = _checked(run, "running the checks"), ""
    if tests and not failure and not job.tampered:
        protected.swap_in(run, tests)
        failure = _checked(run, "running the checks with the tests as they were")
        protected.swap_back(run)
        if failure and all(protected.is_agents(run, file) for file in tests):
            # An agent's test may well be out of date by now, and only a person can say so.
            failure, job.doubt = None, f"the checks pass only with its changes to {few(list(tests))}"
        _accuse(run, protected.undo(run, tests) if failure else [])
    settle(run)  # The checks ran the agent's code.
    if run.has_lost_folder:
        job.tampered.append("the loop's folder")
    if inner := run.inner_repositories():
        job.doubt = f"git leaves out {few(inner)}, which has a .git of its own"
    if objection := screening.objection(run):
        both = failure and Try(f"{objection.why} {failure.why}", f"{objection.output}\n\n{failure.output}")
        failure = both or objection
    job.remarks = [f"changed {few(list(tests))}"] if tests else []
    if job.tampered:
        why = f"It changed {few(job.tampered)}, which this task may not change, so it is not accepted."
        return Try(f"{why} {failure.why}", failure.output) if failure else Try(why)
    if not failure and job.cut_short and not task.checks:
        return Try("The turn did not end well, and the task has no check of its own to show that it is finished.")
    return failure


def _accuse(run: Run, files: list[str]) -> None:
    if files:
        run.job.tampered += [file for file in files if file not in run.job.tampered]
        run.save()
        is_script = any(not file.startswith(".lore/") for file in files)
        advice = " To let a task change a test or a script, list the file in its paths." if is_script else ""
        run.notice(f"Put back during {run.job.id}: {few(files)}. What was undone is in {run.guard.displaced}.{advice}")


def _session(run: Run, text: str) -> Outcome:
    log = os.path.join(run.report.logs, f"{run.report.iterations:03}-{run.job.id}.log")
    modes.make_folder(run.report.logs)
    # Jobs that run side by side share what is left.
    dollars = limits.dollars_left(run) / max(len(run.whole.busy), 1)
    with open(log, "a", encoding="utf-8", errors="replace", buffering=1, opener=modes.opener) as file, run.waiting():
        file.write(f"{text}\n--- The agent ---\n")

        def hear(line: str) -> None:
            line, _ = private_words.split(run.without_secrets(line))
            file.write(line + "\n")
            run.say("agent", line)

        return headless.turn(
            run.agent,
            text,
            cwd=run.root,
            env={**run.env, "TEAMLORE_TASK": run.job.id, "TEAMLORE_AGENT": run.agent.author, run_watch.MARK: "1"},
            seconds=min(run.settings.run_turn_minutes * 60, limits.seconds_left(run)),
            on_line=hear,
            commands=run.job.checks,
            max_cost=dollars,
        )


def _checked(run: Run, doing: str) -> Try | None:
    """The task's checks, and then those of the tasks that were built beside it, which never saw its work."""
    job = run.job
    beside = run.glance.read(lambda index: index.with_ids(job.beside)) if job.beside else []
    wanted = {job.id: job.checks} | {each.id: run.localised(each.checks) for each in beside}
    if not any(wanted.values()):
        return None
    run.show(doing)
    try:
        workplace.equip(run)
    except LoreError as error:
        return Try("With its changes, the worktree could not be set up.", run.masked(str(error)))
    return workplace.check(run, wanted)
