"""When a run stops although there is work left, and how long it waits for a rate limit."""

from time import monotonic

from teamlore.hosts.headless import Outcome
from teamlore.loop.run_context import Run, Stop
from teamlore.system.processes import sleep
from teamlore.text.plain import count

IDLE_FOR_A_TASK = 3
_IDLE_FOR_A_RUN = 5
_WAITS = (10, 30, 90, 270, 810, 2430)  # Seconds, for a notice that names no time. About an hour in all.
_LONGEST_WAIT = 6 * 3600


def require_room(run: Run) -> None:
    """Stop, unless another turn is within every limit."""
    settings = run.settings
    _wait_with_the_others(run)
    if run.has_lost_folder:  # And with it the lock that keeps other runs out.
        raise Stop("error", f"The loop's folder, {run.folder}, was removed during a turn. Run the command again.")
    if run.whole.turns >= settings.run_max_iterations:
        raise Stop("iterations", f"It reached its limit of {count(settings.run_max_iterations, 'iteration')}.")
    require_time(run)
    if dollars_left(run) <= 0:
        raise Stop("cost", f"It reached its limit of ${settings.run_max_cost:.2f} ([run] max_cost).")
    require_progress(run, _IDLE_FOR_A_RUN)


def require_time(run: Run) -> None:
    if seconds_left(run) <= 0:
        raise Stop("time", f"It reached its limit of {run.settings.run_max_minutes:g} min ([run] max_minutes).")


def seconds_left(run: Run) -> float:
    return run.settings.run_max_minutes * 60 - (monotonic() - run.whole.began)


def dollars_left(run: Run) -> float:
    return run.settings.run_max_cost - (run.report.cost or 0)


def is_hopeless(run: Run) -> bool:
    """Whether the task in hand has had its tries. An agent that builds it in commits gets up to twice as many more."""
    job, attempts = run.job, run.settings.run_attempts
    allowed = attempts + min(job.strides, 2 * attempts) + job.spared
    return job.stage == "ready" and (job.failures >= allowed or job.idle >= IDLE_FOR_A_TASK)


def require_progress(run: Run, most: int) -> None:
    if run.whole.idle >= most:
        raise Stop("stalled", f"It stalled: {run.whole.idle} turns in a row changed nothing. The logs say more.")


def wait_out(run: Run, outcome: Outcome) -> None:
    """Wait for a rate limit to lift. Stop if that would take too long, or if it is the login that was refused."""
    if outcome.ended == "login":
        raise Stop("login", outcome.detail)
    if run.whole.is_limited or run.whole.end:  # Another job has met it first.
        _wait_with_the_others(run)
        return
    if run.whole.waits >= len(_WAITS):
        raise Stop("rate-limit", f"{outcome.detail} It did not lift after {len(_WAITS)} waits.")
    # A reset time that turns out wrong must not make us spin.
    seconds = (
        _WAITS[run.whole.waits]
        if outcome.retry_after is None
        else max(outcome.retry_after, 1, _WAITS[run.whole.waits] - 10)
    )
    has_turns_left = run.job.stage == "check" or run.whole.turns < run.settings.run_max_iterations  # A review is none.
    if seconds > min(_LONGEST_WAIT, seconds_left(run)) or not has_turns_left:
        raise Stop("rate-limit", f"{outcome.detail} A wait of {_spelled(seconds)} is beyond this run's limits.")
    run.whole.waits += 1
    run.say("bad", outcome.detail)
    run.show(f"waiting {_spelled(seconds)} for the limit to lift")
    run.whole.is_limited = True
    with run.waiting():
        sleep(seconds)
    run.whole.is_limited = False


def _wait_with_the_others(run: Run) -> None:
    run.wait_until(lambda: not run.whole.is_limited)
    if run.whole.end:
        raise run.whole.end


def _spelled(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
