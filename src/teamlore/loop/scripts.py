"""Which files a check stands on, as opposed to the files that it judges."""

import itertools
import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from teamlore.text import shell

_TEST = re.compile(
    r"(?:^|/)(?:[Tt]ests?|__tests__|__snapshots__|specs?|e2e|testdata|checks)/"
    r"|(?:^|/)(?:tests?[-_.][^/]*|conftest\.py|pytest\.ini|(?:jest|vitest|playwright)\.config\.\w+)$"
    r"|(?:[-_.](?:tests?|spec)|[a-z]Tests?)\.\w+$"
)
_JUDGE = re.compile(
    r"(?i)(?<![a-z])(?:test(?!imon)|check(?!out|box|list|sum|point)|verify|expect|golden|accept|smoke|gate(?!way))"
)
_PROGRAM = re.compile(
    r"(?:^|/)(?:src|lib|app)/"
    r"|(?:^|(?<!scripts)(?<!tools)(?<!ci)/)(?:app|main|cli|server|index|manage|__main__)(?:\.\w+)?$"
)
_WANTED = re.compile(r"(?i)(?<![a-z])(?:expect|golden|want|baseline|ref(?:erence)?(?![a-z])|correct|answer|approved)")
_HERE = re.compile(r"\$PWD\b|\$\{PWD\}|\$\(pwd\)|`pwd`|\$[({]CURDIR[)}]")
_INPUT = re.compile(r"(?<![<\d])<(?![<(&])")
_OUTPUT = re.compile(
    r"(?i)(?!.*(?:expect|golden|fixture|snapshot|testdata))"
    r".*(?:\.(?:log|db|sqlite3?|tmp)|(?:result|report|output|actual|junit|nohup)[^/]*\.(?:txt|xml|json|html|csv|out))"
)
_RUNNERS = frozenset(("pytest", "unittest", "jest", "vitest", "mocha", "rspec", "phpunit", "test", "--test"))
# What a formatter leaves alone: all but spaces, quotes, commas, semicolons, round brackets and Markdown's marks.
_WORDS = re.compile(rb"""[^\W_]+|[^\s'",;()*_-]""")
_INTERPRETERS = frozenset((
    "sh", "bash", "zsh", "dash", "fish", "source", ".", "pwsh", "powershell", "bats",
    "python", "py", "node", "deno", "bun", "tsx", "ts-node", "ruby", "perl", "php", "lua", "rscript",
))  # fmt: skip
_SYNTAX_ONLY = {"sh": "-n", "bash": "-n", "zsh": "-n", "dash": "-n", "node": "--check", "php": "-l"}
# These only look at a file, so the file is the work.
_LOOKERS = frozenset(("test", "[", "grep", "egrep", "rg", "wc", "ls", "stat", "echo", "printf", "touch", "rm", "tee"))
_RECIPES = {
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "just": ("justfile", "Justfile"),
    "rake": ("Rakefile",),
    "tox": ("tox.ini",),
    "nox": ("noxfile.py",),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
}


def is_test(file: str) -> bool:
    return bool(_TEST.search(file))


def is_judge(file: str) -> bool:
    """Whether its name says that it is there to judge."""
    return is_test(file) or bool(_JUDGE.search(file.rpartition("/")[2]))


def is_referee(file: str) -> bool:
    """Whether its name leaves no doubt that it is a check script or an expected result, and not the work."""
    folder, _, name = file.rpartition("/")
    is_script = name.endswith((".sh", ".bash", ".ps1")) or folder in ("scripts", "script", "ci", ".ci", "tools")
    is_check = bool(re.fullmatch(r"(?i)(?:run[-_]?)?(?:checks?|verify|smoke|accept(?:ance)?|gate)(?:[-_.].*)?", name))
    is_result = bool(_WANTED.search(name)) and not re.search(r"\.(?:py|[jt]sx?|rb|go|rs)$", name)
    return not _PROGRAM.search(file) and (is_check or is_result or (is_script and is_judge(file)))


def is_output(file: str) -> bool:
    """Whether its name says that running something writes it."""
    return bool(_OUTPUT.fullmatch(file))


def is_log(file: str) -> bool:
    """Writing in it is no progress."""
    return file.rpartition("/")[2].lower() in ("progress.txt", "progress.md", "progress.log", "prd.json")


def is_reformatted(old: bytes, new: bytes) -> bool:
    return _WORDS.findall(old) == _WORDS.findall(new)


def is_extended(old: bytes, new: bytes) -> bool:
    """Whether all the old words are still there, in order."""
    words = iter(_WORDS.findall(new))
    return all(word in words for word in _WORDS.findall(old))


def named_by(checks: Iterable[str]) -> set[str]:
    """The scripts and expected results that these commands name. They need not exist."""
    return {file for check in checks for file in _named(check)}


def suites_of(checks: Iterable[str]) -> set[str]:
    """The files of tests that these commands hand to a test runner, as opposed to running them as scripts."""
    found: set[str] = set()
    for command in (command for check in checks for command in shell.commands(check)):
        words = [shell.program(command.words[0]), *command.words[1:]]
        if words[0] not in _LOOKERS:
            given = list(itertools.dropwhile(lambda word: word not in _RUNNERS, words))
            found |= {_path(command, word) for word in _files(given) if is_test(word)}
    return found


def recipes_of(checks: Iterable[str]) -> set[str]:
    """The files that say what a command such as `make test` means."""
    commands = (command for check in checks for command in shell.commands(check))
    return {_path(each, name) for each in commands for name in _RECIPES.get(shell.program(each.words[0]), ())}


@lru_cache(maxsize=4096)
def _named(check: str) -> tuple[str, ...]:
    check = _INPUT.sub(" ", _HERE.sub(".", check))  # What a command reads counts as its argument.
    commands, found = shell.commands(check), []
    for at, command in enumerate(commands):
        if shell.program(command.words[0]) in _LOOKERS:
            continue
        found += [_path(command, word) for word in _files(command.words) if is_judge(word) and not is_output(word)]
        if shell.program(command.words[0]) in ("diff", "cmp"):
            found += [_path(command, word) for word in _files(command.words[1:]) if _WANTED.search(word)]
        # In `python app.py | grep 3`, the verdict is grep's, and app.py is what is being built.
        is_read = bool(command.outputs) or any(each.piped for each in commands[at + 1 : at + 2])
        script = _script(command.words)
        is_read = is_read or bool(re.search(rf"(?:\$\(|`)[^)`]*{re.escape(script)}", check))
        if (
            script
            and not is_read
            and not _PROGRAM.search(script.rpartition("/")[2] if os.path.isabs(script) else script)
        ):
            found.append(_path(command, script))
    return tuple(found)


def _script(words: list[str]) -> str:
    if shell.program(words[0]) not in _INTERPRETERS:
        return words[0] if "/" in words[0].replace("\\", "/") else ""
    inline = {"-c"} if shell.program(words[0]).endswith("sh") else {"-c", "-e", "-m", "-p", "--eval"}
    if {*inline, _SYNTAX_ONLY.get(shell.program(words[0]))} & set(words[1:3]):
        return ""
    return next((word for word in words[1:] if not word.startswith("-") and word not in ("run", "test")), "")


def _files(words: list[str]) -> Iterator[str]:
    for word in words:
        word = word.partition("=")[2] if word.startswith("-") else word.partition("::")[0]
        if word and not re.search(r"[*$\0]" if os.path.isabs(word) else r"[\s*$\0]", word):
            yield word
            if "unittest" in words or "-m" in words:  # A module, and perhaps a class and a method in it.
                parts = word.split(".")
                yield from ("/".join(parts[:end]) + ".py" for end in range(1, len(parts) + 1))


def _path(command: shell.Command, word: str) -> str:
    return os.path.normpath(os.path.join(command.folder, word.replace("\\", "/"))).replace(os.sep, "/")
