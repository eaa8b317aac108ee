"""A person at a pseudo-terminal."""

import os
import re
import select
import subprocess
import time

from support import TEAMLORE


def in_a_terminal(repo, *args, answers=(), env=None):
    """Give one answer to each prompt: a key, a line that ends in a newline, or a function that acts and returns one."""
    import pty
    import termios

    ours, theirs = pty.openpty()
    environment = {**os.environ, "NO_COLOR": "1", **(env or {})}
    waiting, screen, answered, deadline = list(answers), b"", 0, time.monotonic() + 60
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([TEAMLORE, *args], cwd=repo.path, env=environment, **streams) as process:
        try:
            while process.poll() is None or select.select([ours], [], [], 0)[0]:
                assert time.monotonic() < deadline, screen.decode()
                if select.select([ours], [], [], 0.01)[0]:
                    screen += os.read(ours, 65536)
                    continue
                # A key that is pressed before the terminal is raw would be thrown away.
                is_raw = not termios.tcgetattr(theirs)[3] & termios.ICANON
                if re.search(rb"\]uit $" if is_raw else rb"\(empty to [^)]*\): $", screen[answered:]):
                    assert waiting, screen.decode()
                    answer, answered = waiting.pop(0), len(screen)
                    os.write(ours, (answer() if callable(answer) else answer).encode())
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    assert (process.returncode, waiting) == (0, []), screen.decode()
    return screen.decode().replace("\r\n", "\n")
