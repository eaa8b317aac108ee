"""Start work of our own that nobody waits for."""

import os
import sys
from contextlib import suppress


def start(module: str, *args: str) -> None:
    """Run a module in a process that outlives this one. It holds none of our streams, which a host would wait on."""
    # Without -P, a file in the user's folder could stand in for a module.
    command = [sys.executable, "-P", "-m", module, *args]
    with suppress(OSError):
        if sys.platform == "win32":
            import subprocess

            nowhere = subprocess.DEVNULL
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
            subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, creationflags=flags)
        else:
            streams = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in range(3)]
            os.posix_spawn(sys.executable, command, os.environ, file_actions=streams, setpgroup=0)
