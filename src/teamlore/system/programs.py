"""Finding a program, and starting it with its words intact. Both need care on Windows."""

import os
import re
from collections.abc import Mapping, Sequence

from teamlore.errors import LoreError


def find(name: str, env: Mapping[str, str] | None = None) -> str | None:
    """A program on the PATH. Windows would first try the working folder, where an agent may have put one."""
    if os.name != "nt":
        import shutil

        return shutil.which(name, path=os.pathsep.join(os.get_exec_path(env)))
    # Beside each `.cmd` file npm puts a shell script without an ending, which Windows cannot start.
    endings = (".exe", ".com", ".cmd", ".bat")
    names = [name] if name.lower().endswith(endings) else [name + ending for ending in endings]
    folders = filter(os.path.isabs, (folder.strip('"') for folder in os.get_exec_path(env)))
    return next(filter(os.path.isfile, (os.path.join(folder, each) for folder in folders for each in names)), None)


def startable(words: Sequence[str], env: Mapping[str, str]) -> str | list[str]:
    """What to give `Popen`, without a shell. `FileNotFoundError` if there is no such program."""
    if os.name != "nt":
        return list(words)
    program = words[0] if os.path.dirname(words[0]) else find(words[0], env)
    if not program:
        raise FileNotFoundError(2, "it is not on the PATH")
    if not program.lower().endswith((".cmd", ".bat")):
        return [program, *words[1:]]
    return f'"{os.environ["COMSPEC"]}" /d /v:off /s /c "{_for_cmd([program, *words[1:]])}"'


def _for_cmd(words: Sequence[str]) -> str:
    """cmd.exe reads a batch file's words first, and takes no backslash for an escape. So no quote is left open."""
    doubled = (re.sub(r'(\\*)("|\Z)', r"\1\1\2\2", word) for word in words)
    line = " ".join(f'"{word}"' for word in doubled)
    if unsafe := re.search(r"[\r\n]|%[^%]*%", line):
        raise LoreError(f"{words[0]} is a batch file, and Windows would change {unsafe[0]!r} in its arguments.")
    return line
