"""The paths that shell commands plainly write, move or remove. No folder is searched, since a hook has no time."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from teamlore.text import globs
from teamlore.text.shell import Command, program

_CHANGE_ALL = ("rm", "unlink", "shred", "tee", "sponge", "mv", "git rm", "git mv")
_CHANGE_LAST = ("cp", "install", "ln", "rsync", "truncate", "mv", "git mv")
_IN_PLACE = ("sed", "gsed", "perl", "ruby", "awk", "gawk", "yq")
_OUTPUT_OPTIONS = {"curl": "-o", "wget": "-O", "sort": "-o"}
_POWERSHELL = {
    "remove-item": "rm", "del": "rm", "move-item": "mv", "copy-item": "cp",
    "set-content": "tee", "add-content": "tee", "clear-content": "tee", "out-file": "tee",
}  # fmt: skip
_RUNS_EACH = ("-exec", "-execdir")
_SOME_FILE = "…"


def written(run: Sequence[Command], start: str) -> Iterator[tuple[Command, str]]:
    """Each command with each full path that it changes. `start` is the shell's first folder."""
    looped: dict[str, list[str]] = {}
    listed: list[str] = []  # What the last command that is no part of an `xargs` printed.
    for command in run:
        folder, words = os.path.join(start, command.folder), command.words
        if words[:2] == ["git", "-C"] and words[2:]:
            folder, words = os.path.join(folder, words[2]), ["git", *words[3:]]
        if words[0] == "for" and words[2:3] == ["in"]:
            looped[words[1]] = words[3:]
        if command.piped and "xargs" in command.run_by:
            words = _filled(words, listed) if "{}" in words else [*words, *listed]
        elif program(words[0]) != "xargs":
            listed = _listed(words)
        for word in (*(path for path, _ in command.outputs), *_targets(words, folder)):
            yield from ((command, path) for path in _expanded(word, folder, looped | {"PWD": [folder]}))


def _expanded(word: str, folder: str, variables: dict[str, list[str]]) -> Iterator[str]:
    variable = re.search(r"\$\{?(\w+)\}?", word)
    spellings = [word]
    if variable and variable[1] in variables:
        spellings = [word.replace(variable[0], value) for value in variables[variable[1]]]
    for each in (each for spelling in spellings for each in globs.without_braces(spelling)):
        # What starts with an unknown variable, such as `$TMPDIR`, may be anywhere.
        if each and "\0" not in each and not each.startswith("$") and ("$" not in folder or os.path.isdir(folder)):
            each = os.path.expanduser(each)
            yield from (os.path.join(folder, path) for path in glob.glob(each, root_dir=folder) or [each])


def _targets(words: list[str], folder: str) -> list[str]:
    name, arguments = program(words[0]), words[1:]
    if name == "git" and arguments and "--cached" not in arguments:
        name, arguments = f"git {arguments[0]}", arguments[1:]
    name, operands = _POWERSHELL.get(name, name), _operands(arguments)
    if name == "find":
        return _changed_by_find(arguments, folder)
    if name == "dd":
        return [word[3:] for word in operands if word.startswith("of=")]
    if name in _OUTPUT_OPTIONS:
        return _values(arguments, _OUTPUT_OPTIONS[name])
    if name in _IN_PLACE:
        scripts = _values(arguments, "-e", "-f") or operands[:1]
        return [word for word in operands if word not in scripts] if any(map(_says_in_place, arguments)) else []
    changed = operands if name in _CHANGE_ALL else []
    if name not in _CHANGE_LAST or not operands:
        return changed
    target = (_values(arguments, "-t") or operands)[-1]
    sources = [word for word in operands if word != target]
    made = [target]
    if target.endswith("/") or os.path.isdir(os.path.join(folder, target)):
        made = [os.path.join(target, os.path.basename(source.rstrip("/"))) for source in sources]
    return made + sources if changed else made


def _changed_by_find(arguments: list[str], folder: str) -> list[str]:
    found = _found(arguments)
    changed = found if "-delete" in arguments else []
    for at in (at for at, word in enumerate(arguments[:-1]) if word in _RUNS_EACH):
        words = list(takewhile(lambda word: word not in (";", "+"), arguments[at + 1 :]))
        changed = changed + (_targets(_filled(words, found), folder) if words[1:] else [])
    return changed


def _found(arguments: list[str]) -> list[str]:
    """Stand-ins for what `find` would list. Where its tests are more than names, only the folder is known."""
    roots = list(takewhile(lambda word: word[:1] not in ("-", "!"), arguments))
    tests = list(takewhile(lambda word: word not in ("-delete", *_RUNS_EACH), arguments[len(roots) :]))
    if {"-type", "f", "-print0"}.issuperset(tests):
        return roots
    names = _values(tests, "-name", "-iname") if {"!", "-not", "-prune"}.isdisjoint(tests) else []
    return [os.path.join(root, name) for root in roots for name in names or [_SOME_FILE]]


def _listed(words: list[str]) -> list[str]:
    """Stand-ins for the paths that a command prints."""
    name, operands = program(words[0]), _operands(words[1:])
    if name == "find":
        return _found(words[1:])
    if name in ("grep", "rg") or words[:2] == ["git", "ls-files"]:
        return [os.path.join(path, _SOME_FILE) for path in operands[1:]]
    return [word for word in operands if name == "echo" or (name == "ls" and "*" in word)]


def _filled(words: list[str], paths: list[str]) -> list[str]:
    return [words[0], *(each for word in words[1:] for each in (paths if word == "{}" else [word]))]


def _operands(arguments: list[str]) -> list[str]:
    return [word for word in arguments if word and not word.startswith("-")]


def _values(arguments: list[str], *options: str) -> list[str]:
    return [value for option, value in pairwise(arguments) if option in options]


def _says_in_place(word: str) -> bool:
    return word.startswith("--in-place") or (word.startswith("-") and word[1:].lstrip("0Eanprsuwzl").startswith("i"))
