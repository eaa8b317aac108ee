"""The paths that a shell command plainly writes, moves or removes."""

import os
from collections.abc import Iterator

from teamlore.text.shell import Command, program

_CHANGE_ALL = ("rm", "unlink", "shred", "truncate", "tee", "sponge", "mv", "git rm", "git mv")
_CHANGE_LAST = ("cp", "install", "ln", "rsync", "mv", "git mv")
_IN_PLACE = ("sed", "gsed", "perl", "ruby")


def written(command: Command, folder: str) -> Iterator[str]:
    """In full. `folder` is where the shell starts."""
    import glob

    folder = os.path.join(folder, command.folder)
    for word in (*(path for path, _ in command.outputs), *_targets(command.words, folder)):
        if word and "\0" not in word:
            yield from (os.path.join(folder, path) for path in glob.glob(word, root_dir=folder) or [word])


def _targets(words: list[str], folder: str) -> list[str]:
    name, arguments = program(words[0]), words[1:]
    if name == "git" and arguments and "--cached" not in arguments:
        name, arguments = f"git {arguments[0]}", arguments[1:]
    operands = [word for word in arguments if word and not word.startswith("-")]
    if name == "dd":
        return [word[3:] for word in operands if word.startswith("of=")]
    if name in _IN_PLACE:
        return operands[1:] if any(map(_says_in_place, arguments)) else []  # The first is the script.
    if name not in _CHANGE_LAST or not operands:
        return operands if name in _CHANGE_ALL else []
    *sources, target = operands
    if "-t" in arguments:
        target, *sources = operands
    if target.endswith("/") or os.path.isdir(os.path.join(folder, target)):
        made = [os.path.join(target, os.path.basename(source.rstrip("/"))) for source in sources]
    else:
        made = [target]
    return made + sources if name in _CHANGE_ALL else made


def _says_in_place(word: str) -> bool:
    return word.startswith("--in-place") or (word.startswith("-") and word[1:].lstrip("0Eanprsuwzl").startswith("i"))
