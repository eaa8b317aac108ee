"""How a try ends: in a commit, in a lesson for the next try, or with its work set aside."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from teamlore.errors import LoreError
from teamlore.loop import lending, screening, scripts, submodules, summary
from teamlore.loop.progress import Item
from teamlore.loop.run_context import Run, Stop, few
from teamlore.loop.state import Job, Try
from teamlore.memory import closing_message, handoffs
from teamlore.records.fields import RuledOut
from teamlore.records.record import Record
from teamlore.store import claims
from teamlore.store.index import Where
from teamlore.system import changes
from teamlore.tasks import task_states
from teamlore.tasks.task_views import TRAILER
from teamlore.text.failures import failing_part
from teamlore.text.plain import count, one_line

_KEPT_TRIES = 3
_MOMENT_SECONDS = 0.5
_HANDED_OUTPUT = 1500


def catch_up(run: Run) -> Try | None:
    """Move the work on top of the run's branch. This can be done twice. Returns the conflict, if there is one."""
    job, checkout, tip = run.job, run.checkout, run.state.tip
    job.carried = mine = job.carried or checkout.snapshot(run.work(), one_line(job.title, 200), job.base)
    run.save()
    run.guard.end()
    landed = checkout.ask("log", f"--format=%(trailers:key={TRAILER},valueonly)", f"{job.base}..{tip}").split()
    checkout.git("reset", "-q", mine)  # So that git takes its new files away too.
    checkout.git("reset", "-q", "--hard", tip)
    conflicts = checkout.apply(mine)
    job.base, job.carried, job.beside = tip, "", [*job.beside, *landed]
    run.save()
    if not conflicts:
        return None
    return Try(
        f"Its changes conflict with theirs in {few(conflicts)}, where only theirs are now. Make yours again, and keep "
        f"theirs. All of yours are in `git show {mine[:12]}`.",
        run.masked(checkout.ask("--literal-pathspecs", "show", "--format=", mine, "--", *conflicts)[:20_000]),
    )


def keep_submodules(run: Run) -> None:
    """The task's commit can only point to what is committed in a submodule."""
    job, checkout = run.job, run.checkout
    if os.path.isfile(os.path.join(checkout.top, ".gitmodules")):
        branch, is_safe = checkout.branch_name(f"built/{job.id}"), partial(screening.is_safe, run)
        job.in_submodules += submodules.keep(run.whole.persons.top, checkout.top, branch, job.title, is_safe)
        checkout.look_again()
        run.save()


def commit(run: Run) -> Try | None:
    """Mark the task only when nothing can refuse its commit any more. Returns the refusal, if there is one."""
    run.show("committing")
    if not run.side and not run.checkout.may_refuse():
        run.job.message = next(_messages(run))
        run.save("close")
    elif refusal := _offer(run):
        return refusal
    close(run)
    return None


def _offer(run: Run) -> Try | None:
    """Commit the work alone, as the person would."""
    run.save("commit")
    refusals = []
    for message in _messages(run):
        with changes.harmless():
            ran = run.checkout.commit(run.work(), message, run.settings.run_check_minutes * 60)
        if ran.seconds > _MOMENT_SECONDS:  # While the hooks ran, a person may have taken the task away.
            changes.note()
        if not ran.code or is_committed(run):
            return None
        run.checkout.return_to(run.branch, run.job.base)
        refusals.append(run.masked(ran.output[-20_000:]))
    return Try("Its checks passed, but git refused the commit.", refusals[0], refused_commit=True)


def is_committed(run: Run) -> bool:
    tip = run.checkout.tip()
    return tip != run.job.base == run.state.tip and run.checkout.task_of(tip) == run.job.id


def close(run: Run) -> None:
    """Mark the task, and have its records in one commit with its work. This can be done twice."""
    job, main = run.job, run.whole.main
    checkout, run = main.checkout, replace(run, store=run.glance)
    is_made = run.checkout.tip() != job.base
    sizes = run.checkout.sizes("HEAD") if is_made else []
    files = {name for each in sizes for name in (each.file, each.earlier)} if is_made else set(run.work())
    if run.side:
        checkout.return_to(run.state.branch, run.checkout.tip())
        checkout.revert(checkout.status().among(files))
    work = {checkout.from_root(file) for file in files if not checkout.is_record(file)}
    task = lending.adopt(run)
    doubt = _doubt(job, task, work)
    with changes.harmless():
        if task.status in ("todo", "doing", "blocked"):
            _mark(run, doubt)
        checkout.look_again()
        records = screening.without_secrets(run, main, checkout.status().among(_records_of(run, task)))
        if not is_made:
            checkout.seal([*files, *records], job.message)
        elif records:
            checkout.seal(records)
    remarks = [*job.remarks, *(f"wrote its own check, {file}" for file in job.own_checks if file in work)]
    remarks += [f"took {job.failures + 1} tries"] if job.failures else []
    item = Item(job.id, job.title, "; ".join(remarks), checkout.tip())
    summary.add_built(run, task, item, sizes or checkout.sizes("HEAD"), doubt)
    run.say("good", f"committed as {item.commit[:7]}, " + (f"and waits for your review: {doubt}" if doubt else "done"))
    run.state.tries.pop(job.id, None)
    run.state.records.pop(job.id, None)
    run.state.tip, run.whole.idle = item.commit, 0
    leave(run)


def _mark(run: Run, doubt: str) -> None:
    job = run.job
    said, _, _ = closing_message.parts(job.words)
    if dropped := _dropped(run, [*run.state.tries.get(job.id, []), Try("", words=job.words)]):
        _hand_over(run, f"Finished: {job.title}", [], dropped, done=True)
    outcome = one_line(run.masked(job.outcome) or said, 500)
    if doubt:
        task_states.to_review(run.store, job.id, doubt, outcome)
    else:
        task_states.finish(run.store, job.id, outcome)


def _doubt(job: Job, task: Record, work: set[str]) -> str:
    """Why a person must review it, if they must."""
    doubt = job.doubt if job.checks else "it has no check to prove it"
    if job.checks and not task.checks and all(map(scripts.is_log, work)):
        doubt = "nothing was changed, so the checks that every task shares prove nothing"
    inner = job.in_submodules and f"its work in {few(job.in_submodules)} is on a branch there that nobody has pushed"
    return "; ".join(filter(None, (doubt, job.objection, inner or "")))


def _records_of(run: Run, task: Record) -> set[str]:
    """The task's own records. Another's would make it hard to drop this one alone."""
    own = {task.file, *run.state.records.get(task.id, [])}
    found = run.store.read(lambda index: [*index.select(Where(tasks=(task.id,))), *index.notes_with("of", task.id)])
    return set(map(run.checkout.from_top, own | ({each.file for each in found} - set(lending.unchanged(run)))))


def remember(run: Run, failure: Try) -> None:
    """Keep what the next try should know."""
    job = run.job
    failure.why = f"{failure.why} {job.trouble}".strip()
    failure.words, failure.notes = job.words, job.notes
    run.state.tries[job.id] = [*run.state.tries.get(job.id, []), failure][-_KEPT_TRIES:]
    job.stage, job.notes, job.tampered, job.outcome = "ready", [], [], ""
    job.failures += 1
    run.whole.idle = run.whole.idle + 1 if job.idle else 0
    run.save()
    run.say("bad", failure.why)


def give_up(run: Run) -> None:
    """Block the task. Work that only a commit hook objects to is left where it is, for a person."""
    job, last = run.job, run.state.tries[run.job.id][-1]
    if last.refused_commit:
        job.failures = job.idle = job.strides = 0
        run.save("check")
        advice = " To change the message, set [run] commit_prefix." if run.checkout.has_hook("commit-msg") else ""
        raise Stop(
            "commit", f'Git refused to commit {job.id}: "{one_line(last.output[-400:])}". Its work is kept.{advice}'
        )
    stalled = ", changing nothing" if job.idle >= job.failures else ""
    job.blocked = f"Failed {count(job.failures, 'time')}{stalled}. {last.why.rstrip('.')}."
    put_aside(run)


def put_aside(run: Run, why: str = "waits for a person") -> None:
    """Move the task's work to a branch of its own, so that it is neither lost nor in the next task's commit."""
    job, store = run.job, run.store
    keep_submodules(run)
    screening.leave_out_local_files(run)
    work = run.work()
    if not job.kept and (safe := screening.without_secrets(run, run.guard, work)):
        branch = run.checkout.tried(job.id)
        run.checkout.keep(branch, job.base, safe, f"Unfinished: {one_line(job.title, 200)}")
        job.kept = branch
    tries = run.state.tries.setdefault(job.id, [])
    if job.stage == "check":
        tries.append(Try("It stopped to wait for a person.", words=job.words, notes=job.notes))
    run.save("aside")
    run.checkout.revert(work)
    kept = f" Its work is on the branch {job.kept}." if job.kept else ""
    with suppress(LoreError):  # A person may have finished, dismissed or deleted the task.
        if job.blocked and lending.adopt(run).status in ("todo", "doing"):
            output = failing_part(next((each.output for each in reversed(tries) if each.output), ""), _HANDED_OUTPUT)
            said, steps, _ = closing_message.parts(tries[-1].words if tries else "")
            quoted = "".join(f"\n    {line}" for line in output.split("\n"))
            account = f"Blocked: {job.title}\n{job.blocked}{kept}"
            account += f"\n\nThe agent said: {one_line(said, 800)}" if said else ""
            account += f"\n\nThe output:\n{quoted}" if output else ""
            _hand_over(run, account, steps, _dropped(run, tries))
            task_states.block(store, job.id, one_line(job.blocked, 300) + kept)
    release(run, job.id)
    if job.kept and not job.blocked:
        run.state.paused[job.id] = job.kept
    if any(each.status == "blocked" for each in store.read(lambda index: index.with_ids([job.id]))):
        summary.notify(run, "needs-you", f"{job.title} ({job.id}) is blocked. {job.blocked or 'It has a question.'}")
    run.say("bad", f"{'blocked' if job.blocked else why}.{kept}")
    leave(run)


def release(run: Run, *tasks: str) -> None:
    """Give back these tasks, or else whatever this run has claimed, now or before it was killed."""
    with claims.lock(run.store.place):
        for task in claims.of_run(run.store.place, run.lock):
            if task in tasks or not tasks:
                claims.save(run.store.place, task, None)


def _messages(run: Run) -> Iterator[str]:
    """No agent can mend a subject that a hook refuses, so the form that most such hooks want is tried next."""
    prefix, title = run.settings.run_commit_prefix, one_line(run.job.title, 200)
    checks = "".join(f"Passed: {one_line(check, 200)}\n" for check in run.job.checks) or "No check proves this.\n"
    body = f"\n\n{run.masked(checks)}\n{TRAILER}: {run.job.id}\n"
    yield prefix + title + body
    if not prefix and run.checkout.has_hook("commit-msg"):
        yield one_line(f"feat: {title[:1].lower()}{title[1:]}", 70).rstrip(".") + body


def _dropped(run: Run, tries: list[Try]) -> list[str | RuledOut]:
    return list(dict.fromkeys(option for each in tries for option in closing_message.parts(each.words)[2]))


def _hand_over(run: Run, account: str, steps: list[str], dropped: list[str | RuledOut], *, done: bool = False) -> None:
    where = Where(kinds=("handoff",), tasks=(run.job.id,), source="store")
    latest = run.store.read(lambda index: index.select(where, 1))
    # It is there already if the last run was killed just after writing it.
    title = one_line(account.partition("\n")[0])
    if not any(each.title == title and each.created >= run.job.began for each in latest):
        with suppress(LoreError):
            handoffs.handoff(run.store, account, next=steps, ruled_out=dropped, task=run.job.id, done=done)


def leave(run: Run) -> None:
    """Free the job for another task."""
    del run.state.jobs[run.slot]
    run.save()
    if run.side:
        run.side.end()
        tidy(run)


def tidy(run: Run) -> None:
    """Bring a job's own worktree to the branch's tip, with no record but those that are committed."""
    checkout = run.checkout
    if not checkout.is_at("", run.state.tip):
        checkout.git("reset", "-q", "--hard", run.state.tip)
    checkout.revert_records()
