"""What a document names: paths, links, imports and scripts. Nothing here looks at the repository."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from urllib.parse import unquote

from teamlore.checkup.references import commands, drawings, indented, names
from teamlore.checkup.references.mention import Mention
from teamlore.records import guides
from teamlore.text.markdown import Line

_LONGEST_LINE = 5000  # Beyond this a line is data, not something that a person wrote.
_SHELLS = ("", "bash", "sh", "shell", "zsh", "fish", "console", "terminal", "powershell", "pwsh", "cmd", "text")
_ITEM = re.compile(r"(\s*)(?:[-*+]|\d+[.)])\s")
_TARGET = r"<[^<>]*+>|(?:[^\s()]|\([^\s()]*+\))*+"
_PIECE = re.compile(
    r"(?<!`)(?P<ticks>`++)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
    rf"|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]\(\s*+(?P<link>{_TARGET})(?:\s++[\"'][^)]*+)?\s*+\)"
    r"|^ {0,3}\[(?!\^)[^\[\]]++\]:\s++(?P<definition>\S++)(?=\s*+(?:$|[\"'(]))"
    r"|<(?:a|img)\s[^<>]*?(?:href|src)=[\"'](?P<html>[^\"']++)"
    r"|(?<![\w-])(?=[\w@~${}<>%:=?#&+\\*-]*+(?:/|\.[\w./])|(?:npm|pnpm|yarn|bun) run )"
    r"(?P<word>(?:[\w.@~$/{<%][\w.@~$/{}<>%:=?#&+\\-]*+(?:\*+(?=[\w./])[\w./-]*+)*+))"
)
# What may stand before the name that a list item, a table row or a heading is about.
_SUBJECT = re.compile(r"\s*(?:(?:[-*+]|\d+[.)])\s+(?:\*\*[^*`]+\*\*:?\s+)?|\|\s*|#+\s+(?:[^`(]*\()?)?\W{0,4}")
_NODE = re.compile(r'\w\["?([\w./-]++)')
_NEXT_IN_LIST = re.compile(r"[`*]*(?:,|,? and| /|、)\s*[`*]*")


class _Context:
    """What stands above the line that is being read."""

    def __init__(self) -> None:
        self.headings: list[tuple[int, str]] = []
        self.items: list[tuple[int, str]] = []  # The list items that are open, each with its indent.
        self.intro = ""  # The line that introduces the next list or table.
        self.first_item = ""
        self.previous = ""  # The last line that said something, which introduces a fence.
        self.wrapped = ""  # The line above, if this one continues it.

    def enter(self, line: Line) -> str:
        """Move on to a line. Returns what introduces it."""
        text, (depth, title) = line.text, line.heading
        if depth:
            self.headings = [*(each for each in self.headings if each[0] < depth), (depth, title)]
            self.items, self.intro, self.wrapped = [], "", ""
        elif item := _ITEM.match(text):
            return self._enter_item(text, len(item[1]))
        elif text.lstrip().startswith("|"):
            self.wrapped = ""
            return self.intro
        elif text.strip() and not (self.items and text[0].isspace()):
            introduces = text.rstrip("*_ ").endswith((":", "：", "?")) or text.startswith("**")
            self.items, self.intro = [], text if introduces else ""
        return ""

    def _enter_item(self, text: str, indent: int) -> str:
        if not self.items:
            self.first_item = text
        parents = [each for each in self.items if each[0] < indent]
        self.items, self.wrapped = [*parents, (indent, text)], ""
        return parents[-1][1] if parents else self.intro

    def leave(self, line: Line) -> None:
        self.wrapped = ""
        if line.heading[0]:
            self.previous = ""
        elif line.text.strip():
            self.previous, self.wrapped = line.text, f"{line.text} "

    def titles(self) -> tuple[str, ...]:
        return tuple(title for _, title in self.headings)


def mentions(lines: Sequence[Line]) -> Iterator[Mention]:
    context = _Context()
    readable = indented.as_fences([line for line in lines if len(line.text) <= _LONGEST_LINE])
    for opened, group in groupby(readable, lambda line: line.opened):
        if opened:
            for mention in _fenced(list(group)):
                yield mention._replace(headings=context.titles(), lead=f"{context.previous}\n{mention.lead}")
            context.previous = ""
        else:
            for line in group:
                yield from _in_context(line, context)


def _in_context(line: Line, context: _Context) -> Iterator[Mention]:
    text, lead = line.text, context.enter(line)
    if "/" in text or "." in text[:-1] or "`" in text or "run " in text:
        first = context.first_item if context.items and context.first_item != text else ""
        for mention in _prose(line):
            before = (context.wrapped + mention.before)[-400:]
            yield mention._replace(headings=context.titles(), lead=lead, first_item=first, before=before)
    context.leave(line)


def _prose(line: Line) -> Iterator[Mention]:
    text, listed_to = line.text, -1
    for piece in _PIECE.finditer(text):
        start, end = piece.span()
        found = list(_in_piece(piece, line.number))
        if not found and listed_to < 0:
            continue
        subject = bool(_SUBJECT.fullmatch(text, 0, start)) and (
            bool(text[:start].strip(" *")) or bool(re.match(r"\**\s*(?:[-–—:]\s|$)", text[end:]))
        )
        fills_a_cell = text[:start].rstrip(" *").endswith("|") and text[end:].lstrip(" *").startswith("|")
        if subject or fills_a_cell or (listed_to >= 0 and _NEXT_IN_LIST.fullmatch(text, listed_to, start)):
            subject, listed_to = True, end
        for mention in found:
            yield mention._replace(before=text[:start], after=text[end : end + 200], subject=subject)


def _in_piece(piece: re.Match[str], number: int) -> Iterator[Mention]:
    if code := (piece["code"] or "").strip():
        if " " in code:
            yield from commands.read(code, number, commands.Terminal())
        elif path := names.path_in(code):
            yield from (Mention("code", each, number) for each in names.spelled_out(path))
    elif word := piece["word"]:
        if word in commands.PACKAGE_MANAGERS:
            # Without backticks only `run` tells a command from a sentence, and `npm run scripts` is still one.
            if said := re.match(r"\w+ run \w+[:-][\w:-]*\w", piece.string[piece.start() :]):
                yield from commands.read(said[0], number, commands.Terminal())
        elif word[0] == "@":
            yield from (Mention("import", name, number) for name in guides.imports(word.rstrip("&")))
        elif path := names.path_in(word.rstrip(".:?")):
            bold = piece.string.endswith("**", 0, piece.start()) and piece.string.startswith("**", piece.end())
            yield Mention("code" if bold else "word", path, number)
    elif target := (piece["link"] or piece["definition"] or piece["html"] or "").strip("<>"):
        path = unquote(re.split(r"[#?]", target.removeprefix("mdc:"))[0])
        path = re.sub(r":\d+(?:[-:]\d+)?$", "", path)
        if re.search(r"[./]", path) and not re.match(r"[\w+.-]+:|//|~|www\.", path) and path.isprintable():
            yield Mention("link", path, number)


def _fenced(lines: list[Line]) -> Iterator[Mention]:
    language = lines[0].fence
    if language in (*_SHELLS, "tree", "txt", "plaintext", "plain") and (drawn := drawings.read(lines)):
        yield from drawn
    elif language == "mermaid":
        labels = ((line, label) for line in lines for label in _NODE.findall(line.text))
        paths = ((line, path) for line, label in labels if names.ending(path := names.path_in(label)) in names.SOURCE)
        yield from (Mention("code", path, line.number, subject=True) for line, path in paths)
    elif language in _SHELLS:
        terminal, comment, continued = commands.Terminal(), "", False
        for line in lines:
            text = line.text.strip()
            if not text or text[0] == "#":
                comment = text
                terminal.go_back()
            elif not continued:
                for mention in commands.read(text, line.number, terminal):
                    yield mention._replace(lead=comment, after=text.partition(" #")[2])
            continued = text.endswith("\\")
