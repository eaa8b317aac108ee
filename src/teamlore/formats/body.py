"""The Markdown under a record's header: its title, its reason, and sections such as what was ruled out."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from teamlore.model.record import RuledOut

_TITLE = re.compile(r"#{1,6}[ \t\xa0]+(\S.*)|(\S.*)\n=+[ \t]*$", re.M)
_LANDMARK = re.compile(
    r"^(?P<fence>`{3,}|~{3,})(?s:.*?)^(?P=fence)"
    r"|^(?:#{1,6}[ \t\xa0]+(?P<heading>.+)|(?P<underlined>\w.*)\n-{3,}[ \t]*$|\*\*(?P<bold>[\w -]+):?\*\*:?[ \t]*$)",
    re.M,
)
_BULLET = re.compile(r"^ ?(?:[-*+]|\d+[.)])[ \t\xa0]+", re.M)
_BOLD_OPTION = re.compile(r"\*\*(.+?):?\*\*[:.]?(?: (?:[—–-] )?(.*))?")
_BEFORE_COLON = re.compile(r"((?:`[^`]*`|.)*?)(?:: |：|:?$)(.*)")
_TICK = re.compile(r"^((?:[ \t]*(?:[-*+]|\d+[.)])[ \t\xa0]+)?)\\?\[[ xX]?\\?\][ \t\xa0]+", re.M)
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


class Parts(NamedTuple):
    why: str = ""
    ruled_out: tuple[RuledOut, ...] = ()
    revisit: str = ""
    question: str = ""
    answer: str = ""
    next: tuple[str, ...] = ()
    done_when: tuple[str, ...] = ()
    evidence: str = ""
    outcome: str = ""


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


def parts(body: str, *, task: bool = False) -> Parts:
    texts: dict[str, str] = {}
    for section in _sections(body):
        if text := body[section.text_start : section.end].strip():
            texts[section.name] = f"{texts[section.name]}\n\n{text}" if section.name in texts else text
    why = "\n\n".join(texts[name] for name in ("", "why") if name in texts)
    other = (text for name, text in texts.items() if name not in _SECTIONS.values())
    return Parts(
        why if task else why or next(other, ""),
        tuple(map(option, _items(texts.get("ruled out", "")))),
        texts.get("revisit", ""),
        texts.get("question", ""),
        texts.get("answer", ""),
        _items(texts.get("next", "")),
        _items(_TICK.sub(r"\1", texts.get("done when", ""))),
        texts.get("evidence", ""),
        texts.get("outcome", ""),
    )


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


def with_parts(
    body: str,
    *,
    why: str | None = None,
    question: str | None = None,
    answer: str | None = None,
    next: Iterable[str] | None = None,
    ruled_out: Iterable[RuledOut] | None = None,
    revisit: str | None = None,
    evidence: str | None = None,
    done_when: Iterable[str] | None = None,
    outcome: str | None = None,
) -> str:
    """`body` with the given parts replaced or added. Its other sections stay."""
    if why is not None:
        body = _with_section(_with_section(body, "why", ""), "", why)
    sections = {
        "question": question,
        "answer": answer and _without_headings(answer),
        "evidence": evidence and _without_headings(evidence),
        "done when": None if done_when is None else "\n".join(f"- {line}" for line in done_when),
        "next": None if next is None else "\n".join(f"- {step}" for step in next),
        "ruled out": None if ruled_out is None else "\n".join(map(_bullet, ruled_out)),
        "revisit": revisit,
        "outcome": outcome and _without_headings(outcome),
    }
    for name, text in sections.items():
        body = body if text is None else _with_section(body, name, text)
    return body


def _without_headings(text: str) -> str:
    """A heading inside a section's text would end that section."""
    return re.sub(r"(?m)^(?=#|-{3,}[ \t]*$|\*\*[\w -]+:?\*\*:?[ \t]*$)", r"\\", text)


def _with_section(body: str, name: str, text: str) -> str:
    new = f"## {name.capitalize()}\n{text.strip()}" if name and text.strip() else text.strip()
    found = next((section for section in _sections(body) if section.name == name), None)
    pieces = (body[: found.start], new, body[found.end :]) if found else (body, new)
    return "\n\n".join(piece.strip("\n") for piece in pieces if piece.strip())


def _bullet(ruled_out: RuledOut) -> str:
    name, why = (" ".join(text.split()) for text in ruled_out)
    plain = f"{name}: {why}" if why else name
    return f"- {plain}" if option(plain) == (name, why) else f"- **{name}**: {why}" if why else f"- **{name}**"


def _items(text: str) -> tuple[str, ...]:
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
