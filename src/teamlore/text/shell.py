"""The programs that a shell command runs. Words that are only arguments, quoted text or comments run nothing."""

import os
import re
from collections.abc import Iterator

from teamlore.tuples import NamedTuple

_TOKEN = (
    r"""(?P<heredoc>(?<!<)<<-?[ \t]*\\?["']?(?P<end>[\w.-]+)["']?)|(?P<redirect>\d*(?:&?>>?|<<<|<)(?:&[\d-]+)?)"""
    r"""|(?P<data>\w+=\([^)]*\)|\[\[ .*? \]\]|\$?\(\(.*?\)\)"""
    r"""|(?:\bcase +\S+ +in|;;)\s+[^()\s]+(?: *\| *[^()\s]+)*\))"""
    r"""|(?P<break>\$\(|\|\||[;&|()`\n])|(?P<comment>\#.*)"""
    r"""|(?P<word>(?:'[^']*'|"(?:[^"\\]|\\[\s\S])*+"|\\[\s\S]|\$(?!\()|[^\s;&|()`<>$])++)"""
)
_QUOTED = r"""'([^']*)'|"((?:[^"\\]|\\[\s\S])*+)"|\\([^\w.])"""
_SUBSTITUTION = r"(?s)(?<!\\)(?:\$\((.*)\)|`([^`]*)`)"
_SHELLS = frozenset(("sh", "bash", "zsh", "dash", "fish", "pwsh", "powershell", "cmd"))
_KEYWORDS = frozenset(("if", "then", "elif", "else", "do", "while", "until", "!", "{", "}"))
# Words that run the rest of the line, and those of their options that take a value.
_WRAPPERS = {
    "sudo": "-u -g --user", "doas": "-u", "env": "-u -C --unset --chdir", "exec": "", "time": "", "nohup": "",
    "timeout": "-s -k --signal --kill-after", "nice": "-n", "ionice": "-c -n", "setsid": "", "command": "",
    "xargs": "-n -I -P -L", "watch": "-n", "stdbuf": "", "xvfb-run": "-s", "cross-env": "",
    "npx": "-p", "bunx": "", "uvx": "--from --with", "corepack": "", "python -m": "", "poetry run": "",
    "uv run": "--with --python --extra --group -p", "pipx run": "", "bundle exec": "", "nvm exec": "",
    "npm exec": "", "pnpm exec": "", "pnpm dlx": "", "yarn dlx": "", "bun x": "", "pnpm": "--filter -F -C", "yarn": "",
    "dotenv": "-e", "mise exec": "", "op run": "", "doppler run": "", "pipenv run": "", "pdm run": "", "hatch run": "",
    "docker exec": "-e -u -w", "docker compose exec": "-e -u -w", "docker compose run": "-e -u -w -v",
}  # fmt: skip
_DEEPEST = 5


class Command(NamedTuple):
    words: list[str]
    folder: str  # Where it runs, after any `cd` before it.
    outputs: list[tuple[str, bool]]  # The files that its output goes to, and whether it is appended.
    fed: list[str]  # The here-documents that reach it, also through `cat … |`.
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


def _simple(text: str, folder: str, nested: list[tuple[str, Command]]) -> list[Command]:
    found, line_start = [Command([], folder, [], [], [])], 0
    heredocs: list[tuple[str, Command]] = []
    at, redirect, pattern = 0, "", re.compile(_TOKEN)
    while token := pattern.search(text, at):
        at, last = token.end(), found[-1]
        if token["heredoc"]:
            heredocs.append((token["end"], last))
        elif word := token["word"]:
            nested += [(script, last) for script in _substitutions(word)]
            plain = word if word.isalnum() else re.sub(_QUOTED, lambda part: part[part.lastindex or 0], word)
            if not redirect:
                last.words.append(plain)
            elif redirect.lstrip("1&") in (">", ">>"):
                last.outputs.append((plain, redirect.endswith(">>")))
        elif token["comment"]:
            for each in found[line_start:]:
                each.comments.append(token["comment"])
        elif token["break"] or token["data"]:
            found.append(_following(last, piped=token["break"] == "|"))
            if token["break"] == "\n":
                line_start = len(found) - 1
                while heredocs:
                    end, reader = heredocs.pop(0)
                    lines = re.compile(rf"(?ms)(.*?)(?:^[ \t]*{re.escape(end)}[ \t\r]*$\n?|\Z)").match(text, at)
                    assert lines is not None
                    reader.fed.append(lines[1])
                    at = lines.end()
        redirect = token["redirect"] if token["redirect"] and "&" not in token["redirect"][1:] else ""
    return found


def _following(last: Command, *, piped: bool) -> Command:
    is_move = len(last.words) == 2 and last.words[0] == "cd"
    folder = os.path.join(last.folder, last.words[1]) if is_move else last.folder
    return Command([], folder, [], last.fed if piped and last.words == ["cat"] else [], [], piped)


def _substitutions(word: str) -> list[str]:
    inside = (part[2] for part in re.finditer(_QUOTED, word) if part[2]) if "$(" in word or "`" in word else ()
    return [found[1] or found[2] or "" for text in inside for found in re.finditer(_SUBSTITUTION, text)]


def _scripts(words: list[str], fed: list[str]) -> list[str]:
    """The text that a command runs as a script."""
    name = program(words[0])
    if name not in _SHELLS:
        return [" ".join(words[1:])] if name == "eval" else []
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
    length = next((length for length in (3, 2, 1) if " ".join(words[:length]) in _WRAPPERS), 0)
    if not length or words[:2] == ["command", "-v"]:
        return []
    wrapper, rest = " ".join(words[:length]), words[length:]
    if wrapper == "mise exec" and "--" in rest:
        rest = rest[rest.index("--") :]
    while rest and (rest[0].startswith("-") or rest[0][:1].isdigit()):
        rest = rest[2 if rest[0] in _WRAPPERS[wrapper].split() else 1 :]
    return rest[1:] if wrapper.startswith("docker") else rest  # A container's name stands first.
