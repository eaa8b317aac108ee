"""Run a user's regular expression with a time limit. Some take years on a line of ordinary length."""

import json
import re
import sys


class TooSlow(Exception):
    pass


def find_all(pattern: str, text: str, seconds: float) -> list[tuple[int, str]]:
    """Where each match starts, and its text."""
    import _signal as signal  # type: ignore[import-not-found]  # `signal` would first build its enums.

    def stop(*_: object) -> None:
        raise TooSlow

    if sys.platform == "win32":
        return find_all_apart(pattern, text, seconds)
    try:
        previous = signal.signal(signal.SIGVTALRM, stop)
    except ValueError:  # Only the main thread gets signals.
        return find_all_apart(pattern, text, seconds)
    # The timer counts our own CPU time, so a busy machine does not let a banned edit through.
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        return [(match.start(), match[0]) for match in re.finditer(pattern, text) if match[0]]
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def find_all_apart(pattern: str, text: str, seconds: float) -> list[tuple[int, str]]:
    """The same, in a process that can be ended."""
    import subprocess

    re.compile(pattern)
    script = (
        "import json,re,sys; print(json.dumps([(m.start(), m[0]) for m in re.finditer(*json.load(sys.stdin)) if m[0]]))"
    )
    try:
        done = subprocess.run(
            [sys.executable, "-I", "-S", "-c", script],
            input=json.dumps([pattern, text]).encode(),
            capture_output=True,
            timeout=seconds + 1,
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise TooSlow from None
    return [(start, found) for start, found in json.loads(done.stdout)]
