"""What a block of code names: the scripts and files of shell lines, or the entries of a drawing of folders."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from teamlore.checkup import names
from teamlore.checkup.references.mention import Mention
from teamlore.text import shell

_RUNNERS = ("npm", "pnpm", "yarn", "bun", "make", "just")
# Programs whose arguments are read, never written.
_READERS = r"python[\d.]*|node|tsx|(?:ba|z)?sh|source|pwsh|ruby|php|pytest|vitest|jest|rspec|cat|ls|pip3?|go|deno|bun"
_WITH_A_VALUE = ("--prefix", "-C", "--dir", "--cwd", "--filter", "-F", "--workspace", "-w", "workspace", "-f")
# From here on, the lines are about some other folder, or are text.
_LEAVES = r"\b(?:clone|init|create|new) \S|\bcd +(?:[~/$<]|\.\./)|<<"
# In a document, `<name>` and `(a remark)` are text, where a shell would take them for its own signs.
_ONLY_TEXT = r"<[^\s<>][^<>]*+>.*|(?<=[^\s$;&|(])\s*+\(.*"
_ROW = re.compile(r"((?:[\s│┃|]|[├└┣┗+`\\][─━-]*+|[─━-]++(?=\s))*+)(?:[📁📂📄]\s*)?(\S*)(.*)")
_BRANCH = re.compile(r"[├└┣┗]|[|+`]--")


def commands(lines: Iterable[tuple[int, str]]) -> Iterator[Mention]:
    made, comment = set[str](), ""
    for number, text in lines:
        if text.lstrip().startswith("#"):
            comment = text
        elif re.search(_LEAVES, text.partition(" #")[0]):
            return
        for command in shell.commands(re.sub(_ONLY_TEXT, "_", text[:1000].removeprefix("$ "))):
            program, *rest = command.words
            made.update(file for file, _ in command.outputs)
            made.update(rest if program in ("cp", "mv", "mkdir", "touch", "tee") else ())
            paths = (names.path_in(word) for word in _needed(program, rest) if word not in made)
            found = [*(Mention("argument", path, number) for path in paths if path), *_scripts(program, rest, number)]
            if "docker" not in command.run_by:
                yield from (each._replace(before=comment, after=text.partition(" #")[2]) for each in found)


def _needed(program: str, words: list[str]) -> Iterator[str]:
    if "/" in program:
        yield program
    elif re.fullmatch(_READERS, program) or words[:1] == ["pip"]:
        # What follows the first of them is its own business, and what follows an option may be written.
        given = (word for before, word in pairwise(["", *words]) if before[:1] != "-" or before in ("-r", "-la"))
        yield next((word for word in given if "/" in word or names.ending(word)), "")
    yield from (word for flag, word in pairwise(words) if flag in ("-c", "--config", "-f") and names.ending(word))


def _scripts(program: str, words: list[str], line: int) -> Iterator[Mention]:
    if program not in _RUNNERS or "--if-present" in words or (program == "make" and {"-C", "-f"} & set(words)):
        return
    given = (word for before, word in pairwise(["", *words]) if before not in _WITH_A_VALUE)
    plain = [word for word in given if not re.search(r"^-|=|^\d+$", word)]
    if plain[:1] == ["run"] and program not in ("make", "just"):
        program, plain = f"{program} run", plain[1:]
    elif len(plain) > 2 and all(map(str.isalpha, plain)):
        return  # A sentence.
    for name in plain if program == "make" else [each.partition("::")[0] for each in plain[:1]]:
        if re.fullmatch(r"[a-z](?:[\w:-]*[a-zA-Z\d])?", name):
            yield Mention("script", name, line, tool=program)


def drawing(lines: Sequence[tuple[int, str]]) -> list[Mention]:
    """Each entry, named by its whole path from the top of the drawing. Nothing, if this is no drawing."""
    rows = [(line, row) for line, text in lines if (row := _ROW.match(text)) and row[2] and row[2][0] != "#"]
    branched = any(_BRANCH.search(row[1]) for _, row in rows)
    share = sum(_is_a_path(row[2]) for _, row in rows) / max(len(rows), 1)
    is_indented = share >= 0.8 and any(row[2].endswith("/") for _, row in rows)
    if len(rows) < 2 or not (share >= 0.4 if branched else is_indented):
        return []
    entries: list[Mention] = []
    parents: list[tuple[int, str]] = []
    for line, row in rows:
        if branched and row[1].strip() and not _BRANCH.search(row[1]):
            continue  # A comment that runs on.
        depth, name = len(row[1]), row[2].rstrip(",:")
        parents = [each for each in parents if each[0] < depth]
        path = (parents[-1][1].rstrip("/") + "/" if parents else "") + (name if name.strip("./") else ".")
        parents.append((depth, path))
        is_name = _is_a_path(name) or not re.match(r" \w", row[3])
        if is_name and name.strip("./") and re.fullmatch(r"[\w.@+/()-]+", path):
            entries.append(Mention("entry", path.removeprefix("./").lstrip("/"), line, after=row[3], subject=True))
    return entries


def _is_a_path(word: str) -> bool:
    return word.endswith("/") or bool(names.ending(word))
