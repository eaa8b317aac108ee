"""Find a check's files on disk: by whatever path it names them, and through the recipes and scripts that it runs."""

import glob
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from teamlore.errors import Unreadable
from teamlore.loop import scripts
from teamlore.store import files
from teamlore.system import git
from teamlore.text import shell
from teamlore.text.plain import decode

_TOP = re.compile(r"(?:\$\(|`)git rev-parse --show-toplevel[)`]")
_OWN_FOLDER = re.compile(r"""\$\(dirname (?:-- )?"?\$(?:0|\{0\}|\{?BASH_SOURCE(?:\[0\])?\}?)"?\)|\$\{0%/\*\}""")
_FOR = re.compile(r"\bfor +(\w+) +in +([^;\n]+)")
_SHELL = re.compile(r"#!.*\b(?:ba|z|da|k)?sh\b")
_SHELL_ENDINGS = (".sh", ".bash", ".zsh")
_LARGEST = 200_000
_MOST_READ = 100


def named(root: str, checks: Iterable[str]) -> set[str]:
    """As `scripts.named_by`, with each file named from `root`."""
    return {_from(root, file) for file in scripts.named_by(_rooted(root, check) for check in checks)}


def followed(root: str, checks: Iterable[str]) -> set[str]:
    """The check scripts and expected results that these commands use without naming them.

    Tests are left out, since they may grow. So is whatever has no judge's name, since it may be the work.
    """
    texts = [_rooted(root, check) for check in dict.fromkeys(checks)]
    found = {file for text in texts for file in _looped(root, text)}
    waiting, seen = {*found, *named(root, texts), *scripts.recipes_of(texts)}, set[str]()
    while waiting and len(seen) < _MOST_READ:
        file = min(waiting)
        waiting.remove(file)
        if not (inner := [_rooted(root, text) for text in _commands_in(root, file)]):
            continue
        seen.add(file)
        used = {each for text in inner for each in (*named(root, [text]), *_looped(root, text))}
        found |= {each for each in used if scripts.is_referee(each)}
        waiting |= {*used, *scripts.recipes_of(inner)} - seen
    return {file for file in found if not scripts.is_test(file)}


def _rooted(root: str, text: str) -> str:
    if not _TOP.search(text):
        return text
    top = (git.top_level(root) or root).replace(os.sep, "/")
    return _TOP.sub(lambda _: os.path.relpath(top, root).replace(os.sep, "/"), text)


def _from(root: str, file: str) -> str:
    if os.path.isabs(file):
        with suppress(ValueError):  # On another drive.
            real = os.path.join(os.path.realpath(os.path.dirname(file)), os.path.basename(file))
            return os.path.relpath(real, os.path.realpath(root)).replace(os.sep, "/")
    return file


def _looped(root: str, text: str) -> set[str]:
    """What `for f in scripts/*.sh; do sh $f; done` runs."""
    found: set[str] = set()
    for loop in _FOR.finditer(text):
        for pattern in (word for each in shell.commands(f": {loop[2]}")[:1] for word in each.words[1:]):
            for file in sorted(glob.glob(pattern, root_dir=root))[:_MOST_READ]:
                body = re.split(rf"\$(?:{loop[1]}\b|\{{{loop[1]}\}})", text[loop.end() :])
                found |= named(root, [file.join(body)]) & {_from(root, os.path.normpath(file).replace(os.sep, "/"))}
    return found


def _commands_in(root: str, file: str) -> Iterator[str]:
    """The shell text in a script or a recipe, once for each folder that it may run in."""
    path, (folder, _, name) = os.path.join(root, file), file.rpartition("/")
    if not os.path.isfile(path) or os.path.getsize(path) > _LARGEST:
        return
    with suppress(Unreadable, OSError, ValueError, AttributeError):
        text, enter = decode(files.read(path) or b"", "replace").text, f"cd '{folder or '.'}'\n"
        if name == "package.json":
            yield from (f"{enter}{command}" for command in json.loads(text).get("scripts", {}).values())
        elif name.lower().endswith(("makefile", "justfile")):
            lines = re.findall(r"(?m)^[ \t]+[@+-]*(.+)", text.replace("\\\n", " "))
            yield from (enter + re.sub(r"\$[({]MAKE[)}]", "make", line).replace("$$", "$") for line in lines)
        elif name.endswith(_SHELL_ENDINGS) or _SHELL.match(text):
            yield _OWN_FOLDER.sub(lambda _: folder or ".", text)
