"""The scripts that a shell line runs, and the files that it needs."""

import posixpath
import re
from collections.abc import Iterator

from teamlore.checkup.references import names
from teamlore.checkup.references.mention import Mention

PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_WORD = re.compile(r"""&&|\|\||[;|]|(?:[^\s;|&"']|"[^"]*+"|'[^']*+')++""")
_WRAPPERS = ("$", "sudo", "time", "env", "exec", "npx", "bunx", "uvx", "corepack")
_RUNNERS = ("uv", "poetry", "pipenv", "pdm", "hatch", "go", "deno", "bundle")
# Programs whose arguments are read, never written.
_READERS = re.compile(
    r"python[\d.]*|node|tsx|ts-node|(?:ba|z)?sh|source|pwsh|ruby|php|perl|pytest|vitest|jest|mocha|rspec|playwright"
    r"|cat|ls|less|head|tail|chmod|mypy|ruff|eslint|pip3?|docker(?:-compose)?|kubectl|go|deno|bun"
    r"|podman|helm"
)
_FILE_FLAGS = ("-f", "-r", "--file", "--requirement", "--values", "-l", "-la", "+x")
_CONFIG_FLAGS = ("-c", "--config")
_FOLDER_FLAGS = ("--prefix", "-C", "--dir", "--cwd", "--directory", "--working-directory", "-d")
_PACKAGE_FLAGS = ("--filter", "-F", "--workspace")
_SCRIPT = re.compile(r"[A-Za-z_][\w:./-]*")


class Shell:
    """What earlier lines of the same fence have done."""

    def __init__(self) -> None:
        self.folder = ""
        self.maybe_in = ""
        self.made: list[str] = []
        self.has_project = False  # It has made a folder of its own to work in.
        self.until = ""  # The word that ends a here-document.

    def after_a_gap(self) -> None:
        # Most fences list separate commands. One that has made a project of its own stays in it.
        if not self.has_project:
            self.folder, self.maybe_in = "", self.folder or self.maybe_in


def is_command(text: str) -> bool:
    program, *_ = _unwrapped(text.split()) or [""]
    known = program in (*PACKAGE_MANAGERS, *_RUNNERS, "make", "just", "turbo", "cd") or _READERS.fullmatch(program)
    return text.startswith(("$ ", "./")) or (bool(known) and not re.search(r"\w[.,:]$", text))


def read(text: str, line: int, shell: Shell) -> Iterator[Mention]:
    if shell.until:
        shell.until = "" if text.strip() == shell.until else shell.until
        return
    if heredoc := re.search(r"<<-?\s*['\"]?(\w+)", text):
        shell.until = heredoc[1]
    start, commands = shell.folder, [list[str]()]
    for word in _WORD.findall(text):
        if word[0] == "#":
            break
        if word in ("&&", "||", ";", "|"):
            commands.append([])
        else:
            commands[-1].append(word.strip("\"'()"))
    for words in commands:
        for mention in _command(_unwrapped(words), line, shell):
            maybe_in = posixpath.join(shell.maybe_in, mention.folder) if shell.folder == start else ""
            folder = posixpath.join(shell.folder, mention.folder).rstrip("/")
            yield mention._replace(folder=folder, maybe_in=maybe_in.rstrip("/") if shell.maybe_in else "")
    if len(commands) > 1 and shell.folder != start and not shell.has_project:
        shell.folder, shell.maybe_in = start, shell.folder


def _unwrapped(words: list[str]) -> list[str]:
    at = 0
    while at < len(words):
        if words[at] in _WRAPPERS or re.match(r"[A-Z_]\w*=|$", words[at]):
            at += 1
        elif words[at] in _RUNNERS and words[at + 1 : at + 2] in (["run"], ["exec"]):
            at += 2
        elif words[at : at + 2] == ["uv", "pip"]:
            at += 1
        else:
            break
    return words[at:]


def _command(words: list[str], line: int, shell: Shell) -> Iterator[Mention]:
    if not words:
        return
    for at, word in enumerate(words):
        if word.startswith(">") or word in ("-o", "--output", "--out"):
            shell.made += [each.lstrip(">") for each in words[at : at + 2]]
            words = words[:at] or [""]
            break
    program, *rest = words
    starts_a_project = not {"clone", "init", "create", "new"}.isdisjoint(rest[:2])
    shell.has_project |= starts_a_project
    if program in ("mkdir", "touch", "tee", "cp", "mv") or starts_a_project:
        shell.made += rest[-1:] if program in ("cp", "mv") else rest
    paths = []
    if program == "cd":
        paths = [rest[0].rstrip("/") + "/"] if rest and "/" in rest[0].strip("./") else []
    elif "/" in program:
        paths = [program]
    elif _READERS.fullmatch(program):
        paths = [
            word
            for flag, word in zip(words, rest, strict=False)
            if "/" in word or flag in _FILE_FLAGS or (names.ending(word) in names.SOURCE and flag in (program, "run"))
            if not flag.startswith("-") or flag in _FILE_FLAGS
            if program not in ("docker", "kubectl", "podman", "helm") or flag in _FILE_FLAGS
        ]
    paths += [word for flag, word in zip(words, rest, strict=False) if flag in _CONFIG_FLAGS and names.ending(word)]
    for word in dict.fromkeys(paths):
        if (path := names.path_in(word.removesuffix("..."))) and not _is_among(path, shell.made):
            yield Mention("argument", path, line)
    if program == "cd":
        shell.folder = posixpath.normpath(posixpath.join(shell.folder, rest[0] if rest else "~"))
        shell.has_project |= _is_among(shell.folder, shell.made)
    elif "turbo" in words[:3] and program in ("turbo", *PACKAGE_MANAGERS):
        yield from _tasks(words, line)
    elif program in (*PACKAGE_MANAGERS, "make", "just"):
        yield from _scripts(program, rest, line)


def _is_among(path: str, made: list[str]) -> bool:
    spelled = posixpath.normpath(path) + "/"
    return any(spelled.startswith(posixpath.normpath(each) + "/") for each in made)


def _tasks(words: list[str], line: int) -> Iterator[Mention]:
    start = words.index("turbo") + 1
    for at in range(start + 1, len(words)) if words[start : start + 1] == ["run"] else ():
        if _is_a_name(words[at]):
            yield Mention("script", words[at], line, tool="turbo run", written=" ".join(words[: at + 1]))
        elif not re.match(r"--[\w-]+=", words[at]):
            return  # What follows a flag may be its value.


def _is_a_name(word: str) -> bool:
    return bool(_SCRIPT.fullmatch(word)) and word[-1] not in ":.-" and word != "sure"


def _scripts(program: str, words: list[str], line: int) -> Iterator[Mention]:
    folder = package = ""
    plain, rest = list[tuple[int, str]](), enumerate(words)
    for at, word in rest:
        flag, equals, value = word.partition("=")
        if word == "--":
            break
        if flag == "--if-present" or (program in ("make", "just") and flag in ("-f", "--file", "--justfile", "-g")):
            return
        if flag in _FOLDER_FLAGS:
            folder = value if equals else next(rest, (0, ""))[1]
        elif flag in _PACKAGE_FLAGS or (program, word) in (("npm", "-w"), ("yarn", "workspace")):
            package = value if equals else next(rest, (0, ""))[1]
        elif not equals and not word.startswith("-") and not word.isdigit():
            plain.append((at, word))
    tool = program
    if program in PACKAGE_MANAGERS and plain and plain[0][1] in ("run", "run-script"):
        tool, plain = f"{program} run", plain[1:]
    # Make takes many targets, but three or more plain words are more often a sentence.
    is_sentence = tool in ("make", "just", "pnpm", "yarn") and len(plain) > 2 and all(w.isalpha() for _, w in plain)
    then = plain[1][1] if program == "just" and plain[1:] and _is_a_name(plain[1][1]) else ""
    for at, name in () if is_sentence else plain if program == "make" else plain[:1]:
        if not _is_a_name(name):
            return
        written = " ".join((program, *words[: at + 1]))
        yield Mention("script", name, line, tool=tool, written=written, then=then, folder=folder, package=package)
