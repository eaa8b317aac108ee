"""The programs that a shell command runs. Words that are only arguments, quoted text or comments run nothing."""

import os
import re
from collections.abc import Iterator
from itertools import dropwhile, takewhile

from teamlore.tuples import NamedTuple

_TOKEN = (
    r"""(?P<heredoc>(?<!<)<<-?[ \t]*\\?["']?(?P<end>[\w.-]+)["']?)"""
    r"""|\d*[<>]&[\d-]+|2>>?[ \t]*/dev/null\b|(?P<redirect>\d*(?:>\||&?>>?|<<<|<))"""
    r"""|(?P<data>\w+=\([^)]*\)|\[\[ .*? \]\]|\$?\(\(.*?\)\)"""
    r"""|(?:\bcase +\S+ +in|;;)\s+[^()\s]+(?: *\| *[^()\s]+)*\))"""
    r"""|(?P<break>\$\(|\|\||[;&|()`\n])|(?P<comment>\#.*)"""
    r"""|(?P<word>(?:'[^']*'|"(?:[^"\\]|\\[\s\S])*+"|\\[\s\S]|\$(?!\()|[^\s;&|()`<>$])++)"""
)
_QUOTED = r"""'([^']*)'|"((?:[^"\\]|\\[\s\S])*+)"|\\([^\w.])"""
_SUBSTITUTION = r"(?s)(?<!\\)(?:\$\((.*)\)|`([^`]*)`)"
_SHELLS = frozenset(("sh", "bash", "zsh", "dash", "fish", "pwsh", "powershell", "cmd"))
_PYTHONS = ("python", "py", "pypy", "pypy3")
_KEYWORDS = frozenset(("if", "then", "elif", "else", "do", "while", "until", "!", "{", "}"))
# Words that run the rest of the line, and those of their options that take a value.
_WRAPPERS = {
    "sudo": "-u -g --user", "doas": "-u", "env": "-u -C --unset --chdir", "exec": "", "time": "", "nohup": "",
    "timeout": "-s -k --signal --kill-after", "nice": "-n", "ionice": "-c -n", "setsid": "", "command": "",
    "xargs": "-n -I -P -L", "watch": "-n", "stdbuf": "", "xvfb-run": "-s", "cross-env": "",
    "npx": "-p", "bunx": "", "uvx": "--from --with", "corepack": "", "poetry run": "",
    "uv run": "--with --python --extra --group -p", "pipx run": "", "bundle exec": "", "nvm exec": "",
    "npm exec": "", "pnpm exec": "", "pnpm dlx": "", "yarn dlx": "", "bun x": "", "pnpm": "--filter -F -C", "yarn": "",
    "dotenv": "-e", "mise exec": "", "op run": "", "doppler run": "", "pipenv run": "", "pdm run": "", "hatch run": "",
    "flock": "-w", "caffeinate": "-t", "unbuffer": "", "conda run": "-n -p --name",
    "docker exec": "-e -u -w", "docker compose exec": "-e -u -w", "docker compose run": "-e -u -w -v",
}  # fmt: skip
_DEEPEST = 5


class Command(NamedTuple):
    words: list[str]
    folder: str  # Where it runs, after any `cd` before it.
    outputs: list[tuple[str, bool]]  # The files that its output goes to, and whether it is appended.
    fed: list[str]  # The here-documents that reach it, and what `cat` or `echo` pipes into it.
    comments: list[str]  # The comment that ends its line.
    piped: bool = False  # It reads the output of the command before it.
    run_by: tuple[str, ...] = ()  # The programs that it runs through, such as `sudo` and `timeout`.


def commands(text: str, folder: str = "", depth: int = 0) -> list[Command]:
    """Each command in `text`, those inside `$(…)`, `bash -c` and `sudo` included."""
    nested: list[tuple[str, Command]] = []
    found = []
    for each in _simple(text.replace("\\\n", " "), folder, nested):
        run_by: tuple[str, ...] = ()
        # A redirection with no program still writes its file.
        for words in list(_unwrapped(each.words)) or [[":"]] * bool(each.outputs):
            found.append(each._replace(words=words, run_by=run_by))
            run_by += (program(words[0]),)
            nested += [(script, found[-1]) for script in _scripts(words, each.fed)]
    for script, outer in nested if depth < _DEEPEST else ():
        for each in commands(script, outer.folder, depth + 1):
            found.append(each._replace(comments=each.comments + outer.comments, run_by=outer.run_by + each.run_by))
    return found


def program(word: str) -> str:
    """A program's name, without its folder, its version or a Windows ending."""
    name = word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe").removesuffix(".cmd")
    name = name.partition("@")[0] or name
    return bare if (bare := name.rstrip("0123456789.")) in ("pip", "python") else name


def printed(command: Command) -> str:
    """What a command prints, where that is written in the command itself."""
    name, *arguments = command.words or [""]
    if name not in ("echo", "printf"):
        return "".join(command.fed) if name == "cat" else ""
    if name == "printf" and arguments[:1] == ["%s\\n"]:
        return "".join(f"{each}\n" for each in arguments[1:])
    text = " ".join(dropwhile(lambda word: word in ("-e", "-n"), arguments)) + "\n"
    return text.replace("\\n", "\n") if name == "printf" or "-e" in arguments else text


def _simple(text: str, folder: str, nested: list[tuple[str, Command]]) -> list[Command]:
    found, line_start = [Command([], folder, [], [], [])], 0
    heredocs: list[tuple[str, Command]] = []
    folders, variables = _Folders(folder), dict[str, str]()
    at, redirect, pattern = 0, "", re.compile(_TOKEN)
    while token := pattern.search(text, at):
        at, last = token.end(), found[-1]
        if token["heredoc"]:
            heredocs.append((token["end"], last))
        elif word := token["word"]:
            nested += [(script, last) for script in _substitutions(word)]
            plain = word if word.isalnum() else re.sub(_QUOTED, lambda part: part[part.lastindex or 0], word)
            if "$" in word and "'" not in word:
                plain = re.sub(r"\$(?:(\w+)|\{(\w+)\})", lambda use: variables.get(use[1] or use[2], use[0]), plain)
            if not redirect:
                last.words.append(plain)
            elif redirect.lstrip("12&") in (">", ">>", ">|"):
                last.outputs.append((plain, redirect.endswith(">>")))
        elif token["comment"]:
            for each in found[line_start:]:
                each.comments.append(token["comment"])
        elif token["break"] or token["data"]:
            variables.update(_assigned(last.words, token["break"]))
            piped = token["break"] == "|"
            fed = _piped_on(last) if piped else []
            found.append(Command([], folders.after(last.words, token["break"]), [], fed, [], piped))
            if token["break"] == "\n":
                line_start = len(found) - 1
                while heredocs:
                    end, reader = heredocs.pop(0)
                    lines = re.compile(rf"(?ms)(.*?)(?:^[ \t]*{re.escape(end)}[ \t\r]*$\n?|\Z)").match(text, at)
                    assert lines is not None
                    reader.fed.append(lines[1])
                    at = lines.end()
        redirect = token["redirect"]
    return found


def _assigned(words: list[str], ending: str | None) -> dict[str, str]:
    """The variables that a command sets for those after it. A value that is not plain text stays `$NAME`."""
    pairs = [word.partition("=") for word in words if word not in ("export", "local", *_KEYWORDS)]
    if not all(name.isidentifier() and sign for name, sign, _ in pairs):
        return {}
    return {name: f"${name}" if ending in ("$(", "`") or "$" in value else value for name, _, value in pairs}


def _piped_on(command: Command) -> list[str]:
    # A here-document is read only at the end of its line, so the two commands share the list.
    return command.fed if command.words == ["cat"] else [printed(command)]


class _Folders:
    """Where the shell stands, as it moves and as its subshells end."""

    def __init__(self, start: str) -> None:
        self._now = self._last = start
        self._pushed: list[str] = []
        self._outer: list[str] = []

    def after(self, words: list[str], ending: str | None) -> str:
        name, *places = [word for word in words if word not in (*_KEYWORDS, "--", "-P")] or [""]
        if name == "pushd":
            self._pushed.append(self._now)
        if name in ("cd", "pushd") and len(places) == 1:
            place = self._last if places == ["-"] else os.path.join(self._now, os.path.expanduser(places[0]))
            self._now, self._last = place, self._now
        elif name == "popd" and self._pushed:
            self._now = self._pushed.pop()
        if ending in ("(", "$("):
            self._outer.append(self._now)
        elif ending == ")" and self._outer:
            self._now = self._outer.pop()
        return self._now


def _substitutions(word: str) -> list[str]:
    inside = (part[2] for part in re.finditer(_QUOTED, word) if part[2]) if "$(" in word or "`" in word else ()
    return [found[1] or found[2] or "" for text in inside for found in re.finditer(_SUBSTITUTION, text)]


def _scripts(words: list[str], fed: list[str]) -> list[str]:
    """The text that a command runs as a script."""
    name = program(words[0])
    if name not in _SHELLS:
        return [" ".join(words[1:]).removeprefix("-S")] if name == "eval" or words[:2] == ["env", "-S"] else []
    flags = [at for at, word in enumerate(words) if re.fullmatch(r"-[a-z]*c|-command|/c", word.lower())]
    return [" ".join(words[flags[0] + 1 :])] if flags else fed


def _unwrapped(words: list[str]) -> Iterator[list[str]]:
    """The command itself, and each one that it runs in turn."""
    while words:
        if words[0] in _KEYWORDS or (words[0].partition("=")[0].isidentifier() and "=" in words[0]):
            words = words[1:]
            continue
        if program(words[0]) == "docker-compose":
            words = ["docker", "compose", *words[1:]]
        yield words
        words = _inner([program(words[0]), *words[1:]])


def _inner(words: list[str]) -> list[str]:
    if words[0] == "find":
        return next((words[at + 1 :] for at, word in enumerate(words) if word in ("-exec", "-execdir")), [])
    if words[0] in _PYTHONS:
        options = list(takewhile(lambda word: word.startswith("-"), words[1:]))
        return words[len(options) + 1 :] if options and options[-1].endswith("m") else []
    length = next((length for length in (3, 2, 1) if " ".join(words[:length]) in _WRAPPERS), 0)
    if not length or words[:2] == ["command", "-v"]:
        return []
    wrapper, rest = " ".join(words[:length]), words[length:]
    if wrapper == "mise exec" and "--" in rest:
        rest = rest[rest.index("--") :]
    while rest and (rest[0].startswith("-") or rest[0][:1].isdigit()):
        rest = rest[2 if rest[0] in _WRAPPERS[wrapper].split() else 1 :]
    return rest[1:] if wrapper.startswith(("docker", "flock")) else rest  # A container or a lock stands first.
