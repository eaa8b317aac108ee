"""Scope globs: gitignore's, plus `{a,b}`.

Hooks match them, and compiling a regular expression for each would be much of a hook's time. So they are
matched as they stand, name by name.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import takewhile

_MOST_ALTERNATIVES = 256
_SPECIAL = frozenset("*?[{\\")

# A /regular expression/, or text up to a comma that is outside any pair of brackets.
_TYPED_ITEM = r"\s*(/.+?/i?(?=\s*(?:,|$))|(?:\([^()]*\)|\{(?:[^{}]|\{[^{}]*\})*\}|\[[^\[\]]*\]|[^,])+)"
# In "quotes", YAML has made one character of the `\b` in `src\billing`.
_YAML_ESCAPES = {ord(char): f"\\{letter}" for char, letter in zip("\a\b\t\n\v\f\r\x1b", "abtnvfre", strict=True)}


def matches(globs: Sequence[str], path: str) -> bool:
    """Whether `path`, relative to the store's root, is in the scope. The last glob that matches decides."""
    names = path.split("/")
    for glob in reversed(globs):
        if any(_wildcard(reading, names, "**", _name_fits) for reading in _readings(glob.removeprefix("!"))):
            return not glob.startswith("!")
    return all(glob.startswith("!") for glob in globs)


def needle(glob: str) -> str:
    """Text that every matching path holds, so that the cache can rule most globs out."""
    if glob.startswith("!"):
        return ""
    tail = "".join(takewhile(lambda char: char not in "*?]}\\", reversed(glob)))[::-1]
    return max(_literal_start(glob), tail.removeprefix("./").strip("/"), key=len).strip("/")


def fixed_start(glob: str) -> str:
    """The part of a glob before its first wildcard. Nothing, for a name that matches in any folder."""
    return _literal_start(glob) if "/" in glob.rstrip("/") else ""


def split_list(text: str) -> list[str]:
    """The globs in a comma-separated list. Commas inside braces or quotes belong to the glob."""
    pieces = (piece.strip() for piece in _split_at_commas(text))
    return [piece[1:-1] if piece[0] in "\"'" and piece[-1] == piece[0] else piece for piece in pieces if piece]


def split_typed(text: str) -> list[str]:
    """The bans or globs that a person typed on one line, with commas between them."""
    items = re.findall(_TYPED_ITEM, text) if "," in text else [text]
    return [item.strip() for item in items if item.strip()] or [text]


def as_meant(globs: Sequence[str]) -> tuple[str, ...]:
    """A header's globs. A comma may be part of a file's name, so an item is cut only into what are plainly globs."""
    found = []
    for glob in globs:
        pieces = split_typed(glob)
        found += pieces if all("*" in piece or piece.endswith(("/", "\\")) for piece in pieces) else [glob]
    return tuple(map(with_slashes, found))


def with_slashes(glob: str) -> str:
    """A backslash is Windows' separator, except where it escapes a wildcard."""
    glob = glob if glob.isprintable() else glob.translate(_YAML_ESCAPES)
    if "\\" in glob and re.search(r"\\(?:\w|\*\*|$)|^[^/]+\\(?:\*\.|\{)[^/]*$", glob):
        return glob.replace("\\", "/")
    return glob


def _literal_start(glob: str) -> str:
    return "".join(takewhile(lambda char: char not in _SPECIAL, glob.removeprefix("./").lstrip("/")))


@lru_cache(maxsize=4096)
def _readings(glob: str) -> list[list[str]]:
    """The glob's names, once for each alternative. All that is under a matching folder matches too."""
    glob = "/" + glob[2:] if glob.startswith("./") else glob
    return [
        [*(() if "/" in each.rstrip("/") else ("**",)), *filter(None, each.split("/")), "**"]
        for each in dict.fromkeys((*without_braces(glob), glob))
    ]


@lru_cache(maxsize=4096)
def _name_fits(pattern: str, name: str) -> bool:
    if _SPECIAL.isdisjoint(pattern):
        return pattern == name
    # Brackets are also tried as plain text, as in `app/[id]`.
    return any(_wildcard(_tokens(pattern, classes), name, "*", _char_fits) for classes in {False, "[" in pattern})


def _wildcard(pattern: Sequence[str], items: Sequence[str], star: str, fits: Callable[[str, str], bool]) -> bool:
    """Only the latest star is ever tried again, so no pattern can take long."""
    at = position = 0
    retry = None
    while position < len(items):
        if at < len(pattern) and pattern[at] == star:
            at += 1
            retry = at, position
        elif at < len(pattern) and fits(pattern[at], items[position]):
            at, position = at + 1, position + 1
        elif retry:
            retry = at, position = retry[0], retry[1] + 1
        else:
            return False
    return all(token == star for token in pattern[at:])


@lru_cache(maxsize=4096)
def _tokens(pattern: str, classes: bool) -> list[str]:
    tokens, at = [], 0
    while at < len(pattern):
        end = at + (2 if pattern[at] == "\\" else 1)
        if classes and pattern[at] == "[":
            end = pattern.find("]", at + (3 if pattern[at + 1 : at + 2] in ("!", "^") else 2)) + 1 or end
        tokens.append(pattern[at:end])
        at = end
    return tokens


def _char_fits(token: str, char: str) -> bool:
    if len(token) <= 2:
        return token == "?" or token[-1] == char
    negated = token[1] in "!^"
    members = token[1 + negated : -1]
    dashes = [at for at in range(1, len(members) - 1) if members[at] == "-"]
    listed = any(member == char for at, member in enumerate(members) if at not in dashes)
    return (listed or any(members[at - 1] <= char <= members[at + 1] for at in dashes)) != negated


def without_braces(glob: str) -> list[str]:
    done, waiting = list[str](), [glob]
    while waiting and len(done) + len(waiting) <= _MOST_ALTERNATIVES:
        each = waiting.pop()
        start = each.rfind("{", 0, max(each.rfind(","), 0))
        end = each.find("}", start)
        if start < 0 or end < 0 or each[:start].endswith("\\"):
            done.append(each)
        else:
            waiting += [each[:start] + part + each[end + 1 :] for part in each[start + 1 : end].split(",")]
    return done


def _split_at_commas(text: str) -> list[str]:
    pieces, depth, quote = [""], 0, ""
    for char in text:
        if quote:
            quote = "" if char == quote else quote
        elif char in "\"'" and not pieces[-1].strip():
            quote = char
        elif char in "{}":
            depth = max(0, depth + (1 if char == "{" else -1))
        elif char == "," and not depth:
            pieces.append("")
            continue
        pieces[-1] += char
    return pieces
