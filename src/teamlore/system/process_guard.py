"""Starting a command so that nothing of it outlives the call, or outlives us if we are killed."""

import atexit
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

Child = subprocess.Popen[bytes]

_GRACE = 1.5

if sys.platform == "win32":
    import ctypes
    import struct

    _SUSPENDED = 0x4
    _EXTENDED_LIMITS = 9
    _KILL_ON_CLOSE = 0x2000

    @contextmanager
    def started(command: str | Sequence[str], env: Mapping[str, str], **options: Any) -> Iterator[Child]:
        """Windows ends every process in a job when the job's last handle closes, however we die."""
        kernel, handle = ctypes.WinDLL("kernel32", use_last_error=True), ctypes.c_void_p
        kernel.CreateJobObjectW.restype = handle
        job = handle(kernel.CreateJobObjectW(None, None))
        limits = struct.pack("16xI", _KILL_ON_CLOSE).ljust(144 if ctypes.sizeof(handle) == 8 else 112, b"\0")
        child = None
        try:
            if not kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, len(limits)):
                raise ctypes.WinError(ctypes.get_last_error())
            # Suspended, it can start nothing before it is in the job.
            flags = _SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP
            child = subprocess.Popen(command, env=env, creationflags=flags, **options)
            process = handle(int(vars(child)["_handle"]))
            if not kernel.AssignProcessToJobObject(job, process):
                raise ctypes.WinError(ctypes.get_last_error())
            ctypes.WinDLL("ntdll").NtResumeProcess(process)
            yield child
        finally:
            kernel.TerminateJobObject(job, 1)
            kernel.CloseHandle(job)
            if child:
                child.kill()
                child.wait()

    def wait(child: Child) -> None:
        child.wait()

else:
    from teamlore.system import process_tree

    _watchdogs: list[Child] = []  # One serves every call, so that a call does not pay for its start.
    _telling = threading.Lock()

    @contextmanager
    def started(command: str | Sequence[str], env: Mapping[str, str], **options: Any) -> Iterator[Child]:
        mark, child = f"TEAMLORE_STARTED_{os.urandom(8).hex().upper()}", None
        older = process_tree.census()
        _tell(f"{mark} 0")  # Beforehand, or a kill at the wrong moment would leave the command unwatched.
        try:
            child = subprocess.Popen(command, env={**env, mark: "1"}, start_new_session=True, **options)
            _tell(f"{mark} {child.pid}")
            yield child
        finally:
            process_tree.end(mark, child.pid if child else 0, _GRACE, older)
            _tell(mark)
            if child:
                with suppress(subprocess.TimeoutExpired, PermissionError):  # It has become another user's.
                    child.kill()
                    child.wait(_GRACE)

    def wait(child: Child) -> None:
        """Until `child` exits. Where the system allows, it is not reaped, so its id stays ours until the tree ends."""
        if waitid := getattr(os, "waitid", None):
            with suppress(ChildProcessError):
                waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        else:
            child.wait()

    def _tell(line: str) -> None:
        with _telling:
            if not _watchdogs or _watchdogs[-1].poll() is not None:
                _watchdogs.append(
                    subprocess.Popen(
                        [sys.executable, "-I", "-S", process_tree.__file__],
                        bufsize=0,
                        cwd="/",
                        stdin=subprocess.PIPE,
                        stdout=subprocess.DEVNULL,
                        stderr=subprocess.DEVNULL,
                        start_new_session=True,
                    )
                )
            if pipe := _watchdogs[-1].stdin:
                with suppress(BrokenPipeError):
                    pipe.write(f"{line}\n".encode())

    @atexit.register
    def _dismiss() -> None:
        for watchdog in _watchdogs:
            with suppress(subprocess.TimeoutExpired):
                watchdog.communicate(timeout=_GRACE)
