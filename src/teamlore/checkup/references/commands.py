"""The scripts that a shell line runs, and the files that it needs."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from teamlore.checkup.references import names
from teamlore.checkup.references.mention import Mention
from teamlore.text import shell

PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_SCRIPT_RUNNERS = (*PACKAGE_MANAGERS, "make", "just")
_OTHER_COMMANDS = ("uv", "poetry", "pipenv", "pdm", "hatch", "bundle", "turbo", "cd")
# What these go on to run is in a container or another package, or is read from their own arguments.
_NOT_FOLLOWED = frozenset(("docker", "python", *PACKAGE_MANAGERS))
_CONTAINER_TOOLS = ("docker", "kubectl", "podman", "helm")
# Programs whose arguments are read, never written.
_READERS = re.compile(
    r"python[\d.]*|node|tsx|ts-node|(?:ba|z)?sh|source|pwsh|ruby|php|perl|pytest|vitest|jest|mocha|rspec|playwright"
    r"|cat|ls|less|head|tail|chmod|mypy|ruff|eslint|pip3?|go|deno|bun|docker|kubectl|podman|helm"
)
# In a document, `<name>`, `call(x)` and `(a remark)` are text, where a shell would take them for its own signs.
_ONLY_TEXT = re.compile(r"(?<!<)<(?!<)(?:[^\s<>][^<>]*+>)?|(?<=[^\s$;&|(])\s*+\([^()]*+\)?|`")
_FILE_FLAGS = ("-f", "-r", "--file", "--requirement", "--values", "-l", "-la", "+x")
_CONFIG_FLAGS = ("-c", "--config")
_OUTPUT_FLAGS = ("-o", "--output", "--out")
_FOLDER_FLAGS = ("--prefix", "-C", "--dir", "--cwd", "--directory", "--working-directory", "-d")
_PACKAGE_FLAGS = ("--filter", "-F", "--workspace")
_SCRIPT = re.compile(r"[A-Za-z_][\w:./-]*")


class Terminal:
    """What earlier lines of the same fence have done."""

    def __init__(self) -> None:
        self.folder = ""
        self.maybe_in = ""
        self.made: list[str] = []
        self.has_project = False  # It has made a folder of its own to work in.
        self.until = ""  # The word that ends a here-document.

    def go_back(self, start: str = "") -> None:
        # Most fences list separate commands. One that has made a project of its own stays in it.
        if not self.has_project:
            self.folder, self.maybe_in = start, self.folder or self.maybe_in

    def note_what_is_made(self, words: list[str]) -> None:
        program, *rest = words
        starts_a_project = not {"clone", "init", "create", "new"}.isdisjoint(rest[:2])
        self.has_project |= starts_a_project
        if program in ("cp", "mv"):
            self.made += rest[-1:]
        elif program in ("mkdir", "touch", "tee") or starts_a_project:
            self.made += rest

    def has_made(self, path: str) -> bool:
        spelled = posixpath.normpath(path) + "/"
        return any(spelled.startswith(posixpath.normpath(each) + "/") for each in self.made)


def is_command(text: str) -> bool:
    programs = (each.words[0] for each in _commands(text))
    known = any(name in (*_SCRIPT_RUNNERS, *_OTHER_COMMANDS) or _READERS.fullmatch(name) for name in programs)
    return text.startswith(("$ ", "./")) or (known and not re.search(r"\w[.,:]$", text))


def read(text: str, line: int, terminal: Terminal) -> Iterator[Mention]:
    if terminal.until:
        if text.strip() == terminal.until:
            terminal.until = ""
        return
    terminal.until = shell.heredoc_end(text)
    start, commands = terminal.folder, _commands(text)
    for command in commands:
        for mention in _command(command, line, terminal):
            folder = posixpath.join(terminal.folder, mention.folder).rstrip("/")
            maybe_in = ""
            if terminal.maybe_in and terminal.folder == start:
                maybe_in = posixpath.join(terminal.maybe_in, mention.folder).rstrip("/")
            yield mention._replace(folder=folder, maybe_in=maybe_in)
    if len(commands) > 1 and terminal.folder != start:
        terminal.go_back(start)


def _commands(text: str) -> list[shell.Command]:
    text = _ONLY_TEXT.sub(lambda part: re.sub(r"[<>()`]", r"\\\g<0>", part[0]), text.removeprefix("$ "))
    return [each for each in shell.commands(text) if _NOT_FOLLOWED.isdisjoint(each.run_by)]


def _command(command: shell.Command, line: int, terminal: Terminal) -> Iterator[Mention]:
    words = command.words
    terminal.made += [file for file, _ in command.outputs]
    if flag := next((at for at, word in enumerate(words) if word in _OUTPUT_FLAGS), 0):
        terminal.made += words[flag + 1 : flag + 2]
        words = words[:flag]
    terminal.note_what_is_made(words)
    for word in dict.fromkeys(_needed(words)):
        if (path := names.path_in(word.removesuffix("..."))) and not terminal.has_made(path):
            yield Mention("argument", path, line)
    program, *rest = words
    if program == "cd":
        terminal.folder = posixpath.normpath(posixpath.join(terminal.folder, rest[0] if rest else "~"))
        terminal.has_project |= terminal.has_made(terminal.folder)
    elif "turbo" in words[:3] and program in ("turbo", *PACKAGE_MANAGERS):
        yield from _tasks(words, line)
    elif program in _SCRIPT_RUNNERS:
        yield from _scripts(program, rest, line)


def _needed(words: list[str]) -> Iterator[str]:
    """The words that may name a file or a folder which must be there."""
    if words[:2] == ["uv", "pip"]:
        words = words[1:]
    elif words[:2] in (["go", "run"], ["deno", "run"]) and words[2:]:
        words = words[2:]  # The arguments after the program are its own.
    program, *rest = words
    if program == "cd" and rest and "/" in rest[0].strip("./"):
        yield rest[0].rstrip("/") + "/"
    elif "/" in program:
        yield program
    elif _READERS.fullmatch(program):
        yield from (word for before, word in pairwise(words) if _is_read(program, before, word))
    yield from (word for flag, word in pairwise(words) if flag in _CONFIG_FLAGS and names.ending(word))


def _is_read(program: str, before: str, word: str) -> bool:
    if before in _FILE_FLAGS:
        return True
    if before.startswith("-") or program in _CONTAINER_TOOLS:
        return False
    return "/" in word or (names.ending(word) in names.SOURCE and before in (program, "run"))


def _tasks(words: list[str], line: int) -> Iterator[Mention]:
    start = words.index("turbo") + 1
    if words[start : start + 1] != ["run"]:
        return
    for at in range(start + 1, len(words)):
        if _is_a_name(words[at]):
            yield Mention("script", words[at], line, tool="turbo run", written=" ".join(words[: at + 1]))
        elif not re.match(r"--[\w-]+=", words[at]):
            return  # What follows a flag may be its value.


def _is_a_name(word: str) -> bool:
    return bool(_SCRIPT.fullmatch(word)) and word[-1] not in ":.-" and word != "sure"


def _scripts(program: str, words: list[str], line: int) -> Iterator[Mention]:
    plain, folder, package = _arguments(program, words)
    tool = program
    if program in PACKAGE_MANAGERS and plain and plain[0][1] in ("run", "run-script"):
        tool, plain = f"{program} run", plain[1:]
    # Make takes many targets, but three or more plain words are more often a sentence.
    if tool in ("make", "just", "pnpm", "yarn") and len(plain) > 2 and all(word.isalpha() for _, word in plain):
        return
    then = plain[1][1] if program == "just" and plain[1:] and _is_a_name(plain[1][1]) else ""
    for at, name in plain if program == "make" else plain[:1]:
        if not _is_a_name(name):
            return
        written = " ".join((program, *words[: at + 1]))
        yield Mention("script", name, line, tool=tool, written=written, then=then, folder=folder, package=package)


def _arguments(program: str, words: list[str]) -> tuple[list[tuple[int, str]], str, str]:
    """The words that may name a script, each with its position, and the folder and the package that options name."""
    folder = package = ""
    plain, rest = list[tuple[int, str]](), enumerate(words)
    for at, word in rest:
        flag, equals, value = word.partition("=")
        if word == "--":
            break
        if flag == "--if-present" or (program in ("make", "just") and flag in ("-f", "--file", "--justfile", "-g")):
            return [], "", ""
        if flag in _FOLDER_FLAGS:
            folder = value if equals else next(rest, (0, ""))[1]
        elif flag in _PACKAGE_FLAGS or (program, word) in (("npm", "-w"), ("yarn", "workspace")):
            package = value if equals else next(rest, (0, ""))[1]
        elif not equals and not word.startswith("-") and not word.isdigit():
            plain.append((at, word))
    return plain, folder, package
