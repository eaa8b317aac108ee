"""The Markdown under a record's header: its title, its reason, and sections such as what was ruled out.

Any field's text reads back as it was given. Text that would be taken for the body's own structure, such as a heading
or an unclosed fence, is written as a block quote under a mark, and is unquoted when it is read.
"""

import re
from collections.abc import Iterable

from teamlore.hints import Any
from teamlore.records.fields import Bullets, Checklist, Field, Options, RuledOut
from teamlore.records.kinds import SECTIONS, KindValues
from teamlore.text.patterns import pattern
from teamlore.tuples import NamedTuple

_TITLE = pattern(r"#{1,6}[ \t\xa0]+(\S.*)|(\S.*)\n=+[ \t]*$", re.M)
_LANDMARK = pattern(
    r"^(?P<fence>`{3,}|~{3,})(?s:.*?)^(?P=fence)"
    r"|^(?:#{1,6}[ \t\xa0]+(?P<heading>.+)|(?P<underlined>\w.*)\n-{3,}[ \t]*$|\*\*(?P<bold>[\w -]+):?\*\*:?[ \t]*$)",
    re.M,
)
_BULLET = pattern(r"^ ?(?:[-*+]|\d+[.)])[ \t\xa0]+", re.M)
_BOLD_OPTION = pattern(r"\*\*(.+?):?\*\*[:.]?(?: (?:[—–-] )?(.*))?")
_BEFORE_COLON = pattern(r"((?:`[^`]*`|.)*?)(?:: |：|:?$)(.*)")
_TICK = pattern(r"^((?:[ \t]*(?:[-*+]|\d+[.)])[ \t\xa0]+)?)\\?\[[ xX]?\\?\][ \t\xa0]+", re.M)
_FENCE = pattern(r"^(?:`{3,}|~{3,})", re.M)
CONFLICT = pattern(r"^(?:<{7}|>{7})(?: |$)", re.M)
_VERBATIM = "<!-- verbatim -->"
_QUOTE = pattern(rf"^{_VERBATIM}\n+(>.*(?:\n>.*)*)", re.M)
_TASK_SECTIONS = {
    **dict.fromkeys(("done when", "done-when", "acceptance criteria", "definition of done"), "done when"),
    **dict.fromkeys(("evidence", "customer evidence"), "evidence"),
    "outcome": "outcome",
}
_SECTIONS = {
    **dict.fromkeys(("why", "reason", "reasons", "rationale"), "why"),
    **dict.fromkeys(("ruled out", "rejected", "alternatives", "alternatives considered"), "ruled out"),
    **dict.fromkeys(("revisit", "revisit if", "revisit when"), "revisit"),
    **dict.fromkeys(("next", "next steps"), "next"),
    "question": "question",
    "answer": "answer",
}
_BY_HEADING = {name.replace("_", " "): field for name, field in SECTIONS.items() if name != "why"}
# Sections are added to a body in this order, and any others after these.
_ORDER = ("question", "answer", "evidence", "done_when", "next", "ruled_out", "revisit", "outcome")


class Parts(KindValues):
    """The values that a body holds."""

    def __init__(self, own: dict[str, Any]) -> None:
        self.own = own


class Section(NamedTuple):
    name: str  # Empty for the text before the first heading.
    start: int
    text_start: int
    end: int


def split_title(markdown: str) -> tuple[str, str]:
    """A heading that opens the text, and the rest. With no such heading: nothing, and all of it."""
    text = markdown.strip("\n").lstrip(" \t\n") if markdown.lstrip().startswith("#") else markdown.strip("\n")
    if heading := _TITLE.match(text):
        title = (heading[1] or heading[2]).strip()
        closed = title.rstrip("#")
        return closed.strip() if closed.endswith(" ") else title, text[heading.end() :].strip("\n").rstrip()
    return "", text.rstrip()


def first_line(markdown: str) -> str:
    return markdown.strip().partition("\n")[0].strip()


def parts(body: str, *, task: bool = False, title: str = "") -> Parts:
    texts: dict[str, str] = {}
    for section in _sections(body):
        if text := body[section.text_start : section.end].strip():
            texts[section.name] = f"{texts[section.name]}\n\n{text}" if section.name in texts else text
    why = "\n\n".join(texts[name] for name in ("", "why") if name in texts)
    other = (text for name, text in texts.items() if name not in _SECTIONS.values())
    why = why if task else why or next(other, "")
    if first_line(why) == title:  # A file with no heading has its title as its first line.
        why = why.removeprefix(title).strip()
    values = {field.name: _read(field, texts[heading]) for heading, field in _BY_HEADING.items() if heading in texts}
    values["why"] = _unquoted(why)
    return Parts({name: value for name, value in values.items() if value})


def spec(body: str) -> str:
    """What a task asks for, without what doing it adds: ticks, dropped attempts and the outcome."""
    kept = (body[each.start : each.end] for each in _sections(body) if each.name not in ("outcome", "ruled out"))
    return _TICK.sub(r"\1", "".join(kept))


def option(text: str) -> RuledOut:
    """Read `OPTION: WHY`. A colon with no space after it, as in `node:test`, belongs to the option."""
    text = " ".join(text.split())
    if bold := _BOLD_OPTION.fullmatch(text):
        return RuledOut(bold[1], bold[2] or "")
    split = _BEFORE_COLON.match(text)
    return RuledOut(split[1].strip(), split[2].strip()) if split else RuledOut(text)


def with_parts(body: str, *, title: str = "", why: str | None = None, **sections: Iterable[Any] | None) -> str:
    """`body` with the given parts replaced or added. Its other sections stay. Give the `title` with a `why`."""
    if why is not None:
        body = _with_section(body, "why", "")
        body = _with_section(body, "", _written(why, body, is_misread=first_line(why) == title))
    for name in dict.fromkeys((*_ORDER, *sections)):
        if (value := sections.get(name)) is not None:
            field = SECTIONS[name]
            text = _as_text(field, value)
            has_ticks = isinstance(field, Checklist) and bool(_TICK.search(text))
            body = _with_section(body, name.replace("_", " "), _written(text, body, is_misread=has_ticks))
    return body


def with_remark(body: str, heading: str, text: str) -> str:
    """`body` with one more section, which is no field."""
    return f"{body}\n\n## {heading}\n{_written(text, body)}"


def spelled(ruled_out: RuledOut) -> str:
    """The line that `option` reads as this option."""
    name, why = (" ".join(text.split()) for text in ruled_out)
    forms = (f"{name}: {why}", f"**{name}**: {why}") if why else (name, f"**{name}**")
    return next((form for form in (*forms, f"**{name}:** {why}".strip()) if option(form) == (name, why)), forms[1])


def _read(field: Field[Any], text: str) -> Any:
    match field:
        case Options():
            return tuple(map(option, _items(text)))
        case Checklist():
            return _items(_TICK.sub(r"\1", text))
        case Bullets():
            return _items(text)
    return _unquoted(text)


def _as_text(field: Field[Any], value: Iterable[Any]) -> str:
    if isinstance(value, str):
        return value
    lines = map(spelled, value) if isinstance(field, Options) else value
    return "\n".join(f"- {line}" for line in lines)


def _written(text: str, body: str, *, is_misread: bool = False) -> str:
    """A field's text as `body` can hold it."""
    text = text.strip()
    is_structure = len(_sections(text)) > 1 or _has_open_fence(text) or CONFLICT.search(text) or _VERBATIM in text
    closes_a_fence = _FENCE.search(text) and _has_open_fence(body)
    if text and (is_misread or is_structure or closes_a_fence):
        return "\n".join((_VERBATIM, *(f"> {line}" if line else ">" for line in text.split("\n"))))
    return text


def _unquoted(text: str) -> str:
    return _QUOTE.sub(lambda quote: "\n".join(line[1:].removeprefix(" ") for line in quote[1].split("\n")), text)


def _has_open_fence(text: str) -> bool:
    """Whether a fence that comes later could be taken for the end of a block that starts here."""
    blocks = [mark for mark in _LANDMARK.finditer(text) if mark["fence"]]
    for fence in _FENCE.finditer(text):
        block = next((each for each in blocks if each.start() <= fence.start() < each.end()), None)
        if not block or (block.start() == fence.start() and block["fence"] != fence[0]):
            return True
    return False


def _with_section(body: str, name: str, text: str) -> str:
    """The new text takes the place of the first section of that name, and any others of that name go."""
    new = f"## {name.capitalize()}\n{text}" if name and text else text
    pieces, start = [], 0
    for section in _sections(body):
        if section.name == name:
            pieces += [body[start : section.start], new]
            start, new = section.end, ""
    return "\n\n".join(piece.strip("\n") for piece in (*pieces, body[start:], new) if piece.strip())


def _items(text: str) -> tuple[str, ...]:
    text = _unquoted(text)
    return tuple(" ".join(item.split()) for item in _BULLET.split(text)[1:] or text.split("\n") if item.strip())


def _sections(body: str) -> list[Section]:
    sections = [Section("", 0, 0, len(body))]
    for mark in _LANDMARK.finditer(body):
        heading = (mark["heading"] or mark["underlined"] or mark["bold"] or "").strip(" \t#*_:").lower()
        plain = "" if mark["bold"] else _TASK_SECTIONS.get(heading, heading)
        name = _SECTIONS.get(" ".join(heading.replace("-", " ").split()), plain)
        if name:
            sections[-1] = sections[-1]._replace(end=mark.start())
            sections.append(Section(name, mark.start(), mark.end(), len(body)))
    return sections
