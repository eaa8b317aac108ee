"""The loop: take a task, let a fresh agent try it, run the checks, commit. Only the checks decide."""

from teamlore.loop import endings, limits, steps
from teamlore.loop.run_context import Run, Stop


def build(run: Run) -> None:
    """Work until no task is ready, or raise `Stop`."""
    while task := steps.next_task(run):
        if limits.is_hopeless(run):
            endings.give_up(run)
            continue

        # A run that was stopped after the agent's turn goes on with the checks.
        if run.job.stage != "check":
            limits.require_room(run)
            outcome = steps.take_turn(run, task)
            if outcome.ended == "login":
                raise Stop("login", outcome.detail)
            if outcome.ended == "rate-limit":
                limits.wait_out(run, outcome)
                continue

        if steps.must_wait(run):
            endings.put_aside(run)
            continue

        failure = steps.verify(run, task) or endings.commit(run)
        if failure:
            endings.remember(run, failure)

    if limits.has_stalled(run):
        raise limits.stall(run)
