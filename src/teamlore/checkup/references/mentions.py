"""What a document names: paths, links, imports and scripts. Nothing here looks at the repository."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from teamlore.checkup.references import commands, drawings, indented, names
from teamlore.checkup.references.markdown import Line
from teamlore.checkup.references.mention import Mention
from teamlore.records import guides

_LONGEST_LINE = 5000  # Beyond this a line is data, not something that a person wrote.
_SHELLS = ("", "bash", "sh", "shell", "zsh", "fish", "console", "terminal", "powershell", "pwsh", "cmd", "text")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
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


def mentions(lines: Sequence[Line]) -> Iterator[Mention]:
    headings: list[tuple[int, str]] = []
    items: list[tuple[int, str]] = []
    intro = previous = first_item = ""
    readable = indented.as_fences([line for line in lines if len(line.text) <= _LONGEST_LINE])
    for opened, group in groupby(readable, lambda line: line.opened):
        if opened:
            above = tuple(text for _, text in headings)
            for mention in _fenced(list(group)):
                yield mention._replace(headings=above, lead=f"{previous}\n{mention.lead}")
            previous = ""
            continue
        wrapped = ""
        for line in group:
            text, lead = line.text, ""
            if heading := _HEADING.match(text):
                headings = [each for each in headings if each[0] < len(heading[1])] + [(len(heading[1]), heading[2])]
                items, intro, wrapped = [], "", ""
            elif item := _ITEM.match(text):
                first_item = first_item if items else text
                items = [each for each in items if each[0] < len(item[1])]
                lead, wrapped = items[-1][1] if items else intro, ""
                items.append((len(item[1]), text))
            elif text.lstrip().startswith("|"):
                lead, wrapped = intro, ""
            elif text.strip() and not (items and text[0].isspace()):
                items, intro = [], text if text.rstrip("*_ ").endswith((":", "：", "?")) or text[:2] == "**" else ""
            if "/" in text or "." in text[:-1] or "`" in text or "run " in text:
                above, first = tuple(text for _, text in headings), first_item if items and first_item != text else ""
                for mention in _prose(line):
                    before = (wrapped + mention.before)[-400:]
                    yield mention._replace(headings=above, lead=lead, first_item=first, before=before)
            wrapped = f"{text} " if text.strip() and not heading else ""
            previous = "" if heading else text if text.strip() else previous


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
        path = _unquoted(re.split(r"[#?]", target.removeprefix("mdc:"))[0])
        path = re.sub(r":\d+(?:[-:]\d+)?$", "", path)
        if re.search(r"[./]", path) and not re.match(r"[\w+.-]+:|//|~|www\.", path) and path.isprintable():
            yield Mention("link", path, number)


def _unquoted(target: str) -> str:
    if "%" not in target:
        return target
    from urllib.parse import unquote

    return unquote(target)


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
