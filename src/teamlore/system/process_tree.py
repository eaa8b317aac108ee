"""Finding and ending all that one command started, on Linux and macOS.

A process group is not enough: agents start their shells in sessions of their own. So a command also carries a mark in
its environment, which its descendants inherit wherever they go.

Run as a script, this file is the watchdog. It imports only the standard library, so it starts without site-packages.
"""

import os
import signal
import sys
import time
from contextlib import suppress
from typing import NamedTuple

_WATCHDOG_GRACE = 0.3  # Short, since a new run may be starting in the same folder.
_KILL_SECONDS = 2.0


class Process(NamedTuple):
    pid: int
    started: str  # With the id, it names one process for good.
    parent: int
    session: int
    marked: bool


Census = frozenset[tuple[str, int]]


def census() -> Census:
    """The entries of /proc, which are cheap to list. An id that is given out again gets another inode."""
    if not os.path.exists("/proc/self/stat"):
        return frozenset()
    return frozenset((entry.name, entry.inode()) for entry in os.scandir("/proc") if entry.name.isdigit())


def end(mark: str, leader: int, grace: float, older: Census = frozenset()) -> None:
    """End what bears `mark` or comes from `leader`. It gets `grace` seconds to tidy up, as git must to drop a lock."""
    found: list[Process] = []
    try:
        found = members(mark, [leader], [], older)
        _send(found, signal.SIGTERM)
        deadline = time.monotonic() + grace
        while found and time.monotonic() < deadline:
            time.sleep(0.01)
            found = members(mark, [], found, older)
    finally:  # A second Ctrl-C only cuts the grace short.
        deadline = time.monotonic() + _KILL_SECONDS
        while found and time.monotonic() < deadline:
            _send(found, signal.SIGKILL)
            time.sleep(0.005)
            found = members(mark, [], found, older)


def members(mark: str, leaders: list[int], before: list[Process], older: Census = frozenset()) -> list[Process]:
    """The living processes that bear `mark`, are among `leaders` or `before`, or come from one of those.

    An id may have been given out again since `before`, so those are matched by their start time too. Those that are
    `older` than the command cannot come from it, and are not read.
    """
    living = _from_proc(mark, older) if os.path.exists("/proc/self/stat") else _from_ps(mark)
    known = {each[:2] for each in before}
    ours = {*filter(None, leaders), *(each.pid for each in living if each.marked or each[:2] in known)}
    while more := {each.pid for each in living if each.parent in ours or each.session in ours} - ours:
        ours |= more
    return [each for each in living if each.pid in ours]


def _send(processes: list[Process], number: int) -> None:
    for each in processes:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(each.pid, number)


def _from_proc(mark: str, older: Census) -> list[Process]:
    found = []
    for name, _ in census() - older:
        fields = _read(f"/proc/{name}/stat").rpartition(b")")[2].split()
        # A process whose first thread has ended looks dead, but still has others.
        if fields and (fields[0] not in b"ZX" or int(fields[17]) > 1):
            marked = mark.encode() + b"=" in _read(f"/proc/{name}/environ")
            found.append(Process(int(name), fields[19].decode(), int(fields[1]), int(fields[3]), marked))
    return found


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""


def _from_ps(mark: str) -> list[Process]:
    import subprocess

    with_environment = "-E" if sys.platform == "darwin" else "e"
    command = ["/bin/ps", "-A", "-ww", "-o", "pid=,ppid=,stat=,lstart=,command=", with_environment]
    listing = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env={"LC_ALL": "C"}).stdout
    found = []
    for line in listing.decode(errors="replace").split("\n"):
        with suppress(ValueError, OSError):
            pid, parent, state, *started, rest = line.split(None, 8)
            if not state.startswith("Z"):
                found.append(Process(int(pid), " ".join(started), int(parent), os.getsid(int(pid)), f"{mark}=" in rest))
    return found


def _watch() -> None:
    """Each line says "MARK LEADER" of a running command, or "MARK" of one that is over. Input ends with the parent."""
    running: dict[str, int] = {}
    for line in sys.stdin:
        mark, *leader = line.split()
        if leader:
            running[mark] = int(leader[0])
        else:
            running.pop(mark, None)
    for mark, pid in running.items():
        end(mark, pid, _WATCHDOG_GRACE)


if __name__ == "__main__":
    _watch()
