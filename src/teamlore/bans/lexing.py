"""Telling a file's code from its comments and strings."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from teamlore.bans import syntaxes
from teamlore.bans.syntaxes import Syntax, Template
from teamlore.tuples import NamedTuple

Span = tuple[int, int, bool]  # Start, end, and whether it is a comment rather than a string.

_PROSE_AND_DATA = (
    "md markdown mdx rst txt adoc org tex po csv tsv log diff patch json jsonc json5 jsonl yaml yml toml ini cfg "
    "properties xml svg lock mod sum"
)


class Source(NamedTuple):
    """Two views of a file, each as long as its text, so that a position means the same in all."""

    uncommented: str  # Comments are spaces.
    code: str  # Comments are spaces, and each character of a string is a double quote.

    def literal(self, found: re.Match[str], group: int | str) -> str:
        """What the string says that a group matched in the code."""
        return self.uncommented[found.start(group) : found.end(group)].strip("\"'`")


def suffix(path: str, text: str) -> str:
    """The ending that says what language a file is in. For a script without one, its first line says it."""
    name = path.rpartition("/")[2].lower()
    if "." not in name and text.startswith("#!"):
        first = text.partition("\n")[0]
        return next((ending for program, ending in syntaxes.BY_INTERPRETER.items() if program in first), name)
    return name.rpartition(".")[2]


@lru_cache(maxsize=4)
def read(path: str, text: str) -> Source:
    """Prose, data and files of no known language have no code."""
    ending = suffix(path, text)
    if ending in syntaxes.BY_SUFFIX:
        return scan(syntaxes.BY_SUFFIX[ending], text)
    if ending in _PROSE_AND_DATA.split():
        return _blank(text, [(0, len(text), True)])
    return _blank(text, _lexed(path, text))


def scan(syntax: Syntax, text: str) -> Source:
    return _blank(text, _scanned(syntax, text))


def line_numbers(text: str, positions: Iterable[int]) -> list[int]:
    starts = [0, *(found.end() for found in re.finditer("\n", text))]
    return [bisect_right(starts, position) for position in positions]


def _blank(text: str, spans: Iterable[Span]) -> Source:
    text = text.replace("\ufeff", " ")
    uncommented, code, at = [], [], 0
    for start, end, is_comment in spans:
        uncommented += [text[at:start], " " * (end - start) if is_comment else text[start:end]]
        code += [text[at:start], (" " if is_comment else '"') * (end - start)]
        at = end
    return Source("".join(uncommented) + text[at:], "".join(code) + text[at:])


@cache
def _tokens(syntax: Syntax) -> re.Pattern[str]:
    """An empty group at the end of each alternative says which one matched."""
    kinds = {"c": syntax.comments, "t": [template.opening for template in syntax.templates], "s": syntax.strings}
    marked = (f"{each}(?P<{kind}{at}>)" for kind, patterns in kinds.items() for at, each in enumerate(patterns))
    return re.compile("|".join(marked), re.S)


def _scanned(syntax: Syntax, text: str) -> Iterator[Span]:
    tokens, brackets = _tokens(syntax), re.compile(r"[][(){}:]")
    inside: list[Template | None] = []  # The templates that are open, and None for each bracket within them.
    at = 0
    token = tokens.search(text)
    while True:
        if token and token.start() < at:
            token = tokens.search(text, at)
        bracket = brackets.search(text, at, token.start() if token else len(text)) if inside else None
        if bracket:
            start, at = bracket.span()
            template = _after_bracket(bracket[0], inside, syntax)
        elif token:
            start, at = token.span()
            template = _opened(token, syntax)
            if not template:
                yield start, at, str(token.lastgroup)[0] == "c"
        else:
            return
        if template:
            at = _skip_template(template, text, at, inside)
            yield start, at, False


def _opened(token: re.Match[str], syntax: Syntax) -> Template | None:
    kind = str(token.lastgroup)
    if kind[0] != "t":
        return None
    template = syntax.templates[int(kind[1:])]
    if "TAG" in template.closing:
        return template._replace(closing=template.closing.replace("TAG", token["tag"]))
    return template


def _after_bracket(bracket: str, inside: list[Template | None], syntax: Syntax) -> Template | None:
    """The template that goes on, if this bracket ends its expression."""
    if bracket in "([{":
        inside.append(None)
    elif bracket != ":":
        return inside.pop()
    elif inside[-1] and syntax is syntaxes.PYTHON:
        return syntaxes.FORMAT_SPEC
    return None


def _skip_template(template: Template, text: str, at: int, inside: list[Template | None]) -> int:
    """Where code starts again: in the template's next expression, or after its end."""
    stops = re.compile(f"{template.escape}|({template.expression})|({template.closing})", re.S)
    stop = next((found for found in stops.finditer(text, at) if found.lastindex), None)
    if not stop:
        return len(text)
    if stop[1]:
        inside.append(template)
    elif template is syntaxes.FORMAT_SPEC:
        return _skip_template(inside.pop() or template, text, stop.end(), inside)
    return stop.end()


def reserved_words(path: str, text: str) -> set[int]:
    """Where the keywords and built-in names start, in a language that Pygments reads for us."""
    from pygments.token import Keyword, Name

    return {start for start, _, kind in _pygments_tokens(path, text) if kind in Keyword or kind in Name.Builtin}


def _lexed(path: str, text: str) -> Iterator[Span]:
    from pygments.token import Comment, String, Text

    is_page = "html" in suffix(path, text)
    for start, end, kind in _pygments_tokens(path, text):
        if kind in Comment and kind not in (Comment.Preproc, Comment.PreprocFile):
            yield start, end, True
        elif (kind in String and kind not in String.Backtick) or (is_page and kind in Text and text[start:end].strip()):
            yield start, end, False


@lru_cache(maxsize=2)
def _pygments_tokens(path: str, text: str) -> list[tuple[int, int, tuple[str, ...]]]:
    """The start, end and kind of each. A file of no known language is one comment."""
    from pygments.lexers import find_lexer_class_by_name, get_all_lexers
    from pygments.token import Comment

    name, ending = path.rpartition("/")[2], suffix(path, text)
    # Asking Pygments for a file's lexer would search every installed package for plugins.
    names = [
        aliases
        for _, aliases, globs, _ in get_all_lexers(plugins=False)
        if aliases and (f"*.{ending}" in globs or name in globs)
    ]
    if not names:
        return [(0, len(text), Comment)]
    named = [aliases for aliases in names if ending in aliases] or names
    lexer = max((find_lexer_class_by_name(aliases[0]) for aliases in named), key=lambda each: each.priority)
    tokens, at = [], 0
    for _, kind, value in lexer().get_tokens_unprocessed(text + "\n"):
        start, at = at, min(at + len(value), len(text))
        tokens.append((start, at, kind))
    return tokens
