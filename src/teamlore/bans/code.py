"""Where a piece of code stands in a file: as whole tokens, whatever the spacing, and not in a comment or a string."""

import builtins
import re
from collections.abc import Iterator
from functools import lru_cache

_OPERATORS = "=!<>&|+-*"
_JAVASCRIPT_GLOBALS = "eval alert confirm prompt print fetch open escape unescape var any debugger"
_JAVASCRIPT_OPERATORS = (
    "as await case declare default do else export extends in is keyof new of readonly return satisfies throw typeof "
    "void yield"
)
_RUBY_GLOBALS = "eval puts print p pp system exec open sleep exit"
_GO_GLOBALS = "print println panic recover"
_STYLE_SHEETS = ("css", "scss", "sass", "less")
_PAGES = ("html", "htm", "vue", "svelte", "astro")
_KEYWORD_ARGUMENT = r"[(,]\s*(\w+)\s*=(?!=)"
_KEY_SYMBOL_OR_FIELD = r"[({,]\s*(\w+)\??:(?!:)|(?:[\s(\[=&]:|@)(\w+)"
_GLOBAL_OWNERS = r"\b(?:builtins|window|globalThis|global|Kernel)\.\Z"


def may_hold(banned: str, text: str) -> bool:
    """A quick look. If it says no, the text does not hold the code."""
    return all(word.lower() in _lowered(text) for word in re.findall(r"\w+", banned) or banned.split()[:1])


@lru_cache(maxsize=1)
def _lowered(text: str) -> str:
    """Every ban looks at the same text in turn."""
    return text.lower()


def uses(banned: str, path: str, text: str) -> list[tuple[int, str]]:
    """The lines that hold the code, each with what is on that line, apart from spacing."""
    if not banned.strip() or not may_hold(banned, text):
        return []
    from teamlore.bans import lexing

    source = lexing.read(path, text)
    any_case = "(?i)" if lexing.suffix(path, text) == "sql" else ""
    # Java's `System.out::println` is a use of `System.out.println`.
    dotted = source.uncommented.replace("::", ". ") if path.endswith(".java") and "::" not in banned else None
    found = set(_written(any_case + _pattern(banned), dotted or source.uncommented, source.code))
    found = _without_namesakes(found, banned.partition("(")[0].strip(), path, text)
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


def _without_namesakes(found: set[int], name: str, path: str, text: str) -> set[int]:
    """A ban on what a language has built in, such as `print`, is none on whatever else has that name."""
    from teamlore.bans import lexing, syntaxes

    built_in = {
        syntaxes.PYTHON: dir(builtins),
        syntaxes.JAVASCRIPT: _JAVASCRIPT_GLOBALS.split(),
        syntaxes.RUBY: _RUBY_GLOBALS.split(),
        syntaxes.ERB: _RUBY_GLOBALS.split(),
        syntaxes.GO: _GO_GLOBALS.split(),
    }
    if not found or not any(name in names for names in built_in.values()):
        return found
    code, suffix = lexing.read(path, text).code, lexing.suffix(path, text)
    syntax = syntaxes.BY_SUFFIX.get(suffix)
    styled = _styled(found, code, suffix)
    properties = {at for at in styled if code.startswith(":", at + len(name)) and not _is_namesake(code, at)}
    found = found - styled
    if syntax is syntaxes.JAVASCRIPT and re.search(rf"\b(?:const|let|var) +\[?{name}\b", code):
        found = {at for at in found if code[at - 1] == "."}  # The bare name is the file's own variable.
    if syntax is None:
        reserved = lexing.reserved_words(path, text)
        found = {at for at in found if at in reserved or code[at - 1] == "." or code.startswith("(", at + len(name))}
    elif name in (*built_in.get(syntax, ()), "print", "eval"):
        label = _KEYWORD_ARGUMENT if syntax is syntaxes.PYTHON else _KEY_SYMBOL_OR_FIELD
        found -= {each.start(each.lastindex or 0) for each in re.finditer(label, code)}
        found = {at for at in found if not _is_namesake(code, at)}
        if syntax is syntaxes.JAVASCRIPT:
            found = {at for at in found if _is_used_in_javascript(code, at)}
    return found | properties


def _is_used_in_javascript(code: str, at: int) -> bool:
    """After a word that is no operator, a name is being declared or is a page's text. Before a body, it is a method."""
    word_before = re.search(r"(\w+) +\Z", code[max(at - 40, 0) : at])
    if word_before and word_before[1] not in _JAVASCRIPT_OPERATORS.split():
        return False
    return not re.compile(r"\w+\([^()]*\)(?::| *\{)").match(code, at)


def _styled(found: set[int], code: str, suffix: str) -> set[int]:
    """Those that stand in a style sheet, or in a page's."""
    if suffix in _STYLE_SHEETS:
        return found
    sheets = re.finditer(r"(?s)<style\b.*?(?:</style|\Z)", code) if suffix in _PAGES else ()
    return {at for sheet in sheets for at in found if sheet.start() < at < sheet.end()}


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
