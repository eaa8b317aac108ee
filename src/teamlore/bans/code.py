"""Where a piece of code stands in a file: as whole tokens, whatever the spacing, and not in a comment or a string."""

import builtins
import re
from collections.abc import Iterator

_OPERATORS = "=!<>&|+-*"
_JAVASCRIPT_GLOBALS = "eval alert confirm prompt fetch open escape unescape"
_RUBY_GLOBALS = "eval puts print p pp system exec open sleep exit"
_GO_GLOBALS = "print println panic recover"
_GLOBAL_OWNERS = r"\b(?:builtins|window|globalThis|global|Kernel)\.\Z"


def may_hold(banned: str, text: str) -> bool:
    """A quick look. If it says no, the text does not hold the code."""
    return all(word in text for word in re.findall(r"\w+", banned) or banned.split()[:1])


def uses(banned: str, path: str, text: str) -> list[tuple[int, str]]:
    """The lines that hold the code, each with what is on that line, apart from spacing."""
    if not banned.strip() or not may_hold(banned, text):
        return []
    from teamlore.bans import lexing

    source = lexing.read(path, text)
    found = set(_written(_pattern(banned), source.uncommented, source.code))
    if _is_global(banned, suffix := lexing.suffix(path, text)):
        # A keyword argument or an object's key. In Python, what stands before a colon is a value.
        label = r"[(,]\s*(\w+)\s*=(?!=)" if suffix.startswith("py") else r"[({,]\s*(\w+)\??:(?!:)"
        found -= {each.start(1) for each in re.finditer(label, source.code)}
        found = {at for at in found if not _is_namesake(source.code, at)}
    found.update(_imported(banned, path, text))
    lines, numbers = text.split("\n"), lexing.line_numbers(text, sorted(found))
    unspaced = {line: "".join(lines[line - 1].split()) for line in set(numbers)}
    return [(line, unspaced[line]) for line in numbers]


def _pattern(banned: str) -> str:
    pieces: list[str] = []
    for token in re.findall(r"\w+|\S", banned):
        piece = {".": r"[?&!]?\.", '"': "[\"'`]", "'": "[\"'`]"}.get(token, re.escape(token))
        if re.match(r"\w", token):
            # The look back comes after the word, as a search is much faster for a pattern that starts with letters.
            piece += rf"(?<![\w$]{piece})(?![\w$])"
        pieces.append(piece if pieces or token != "." else r"\.")
    # An operator is whole too: `==` is not in `===` or `!==`.
    first, last = banned.strip()[0], banned.strip()[-1]
    before = f"(?<![{re.escape(_OPERATORS if first == '=' else first)}])" if first in _OPERATORS else ""
    after = f"(?![={re.escape(last)}])" if last in _OPERATORS else ""
    return before + r"\s*".join(pieces) + after


def _written(pattern: str, uncommented: str, code: str) -> Iterator[int]:
    """A ban may take in a string, as `getenv("KEY")` does, but must not start inside one."""
    search, at = re.compile(pattern).search, 0
    while found := search(uncommented, at):
        start = found.start()
        opens_string = uncommented[start] in "\"'`" and code[start - 1 : start] != '"'
        if code[start] != '"' or opens_string:
            yield start
        at = start + 1


def _is_global(banned: str, suffix: str) -> bool:
    """Whether the ban is on a function of the language itself, which a method may share its name with."""
    from teamlore.bans import syntaxes

    name, syntax = banned.partition("(")[0].strip(), syntaxes.BY_SUFFIX.get(suffix)
    if syntax is syntaxes.PYTHON:
        return hasattr(builtins, name)
    known = {syntaxes.JAVASCRIPT: _JAVASCRIPT_GLOBALS, syntaxes.RUBY: _RUBY_GLOBALS, syntaxes.GO: _GO_GLOBALS}
    return syntax is not None and name in known.get(syntax, "").split()


def _is_namesake(code: str, at: int) -> bool:
    """Whether a name is some object's member, or is being defined."""
    before = code[max(at - 40, 0) : at].rstrip(" \t")
    is_member = before.endswith(".") and not before.endswith("..") and not re.search(_GLOBAL_OWNERS, before)
    return is_member or before.split()[-1:] in (["def"], ["function"])


def _imported(banned: str, path: str, text: str) -> Iterator[int]:
    """The imports of a dotted name, and its uses under the names that imports give it."""
    dotted = re.fullmatch(r"\s*(\w+(?:(\.|::)\w+)+)\s*(\(.*)?", banned)
    if not dotted:
        return
    from teamlore.bans import lexing
    from teamlore.bans.ecosystems import python, table

    wanted, separator, call = dotted[1].split(dotted[2]), dotted[2], dotted[3] or ""
    source, spellings = lexing.read(path, text), set()
    # Elsewhere than in Python, code leaves out the start of a name: `Thread.sleep` is `java.lang.Thread.sleep`.
    is_whole = table.of_source(path, text) is python
    for each in table.imports(path, text):
        parts = re.findall(r"[\w-]+", f"{each.module} {each.member}")
        if not each.local or each.module.startswith(".") or (is_whole and parts[:1] != wanted[:1]):
            continue
        for tail in (parts[at:] for at in range(len(parts))):
            if tail[: len(wanted)] == wanted and call in ("", "(", "()"):
                yield each.at
            if tail == wanted[: len(tail)]:
                spellings.add(separator.join([each.local, *wanted[len(tail) :]]).removeprefix("*" + separator))
    for spelling in spellings - {dotted[1], "*"}:
        found = _written(_pattern(spelling + call), source.uncommented, source.code)
        yield from (at for at in found if not _is_namesake(source.code, at))
