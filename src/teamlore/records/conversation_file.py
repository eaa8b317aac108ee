"""One conversation as Markdown: a header, a title, then a heading and a quotation for each turn.

Every line of a turn's text starts with `>`, so no text can pass for a heading, and a turn is added by appending.
"""

import json
import re

from teamlore.errors import Unreadable
from teamlore.records.conversation import Turn
from teamlore.records.record import Record
from teamlore.text.ids import derived_id, is_id

_WORD = r"[\w.:+-]+"
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_HEADING = rf"## ({_WORD}|{_QUOTED})(?: ({_QUOTED}))?(?: at ({_WORD}|{_QUOTED}))?[ \t]*"
# What an editor, a terminal or UTF-8 would not leave alone, and an `&` that would read as one of those.
_FRAGILE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]|&(?=#[0-9]{1,5};)"


def opening(record: Record) -> str:
    fields = {"id": record.id, "created": record.created, "author": record.author, "session": record.session}
    lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in fields.items() if value)
    title = _escaped(record.title).replace("\n", "&#10;")
    return f"---\n{lines}---\n# {title}\n"


def section(turn: Turn) -> str:
    """The text that adds `turn` to the end of a file."""
    name = f" {_quoted(turn.name)}" if turn.name else ""
    at = f" at {_word(turn.at)}" if turn.at else ""
    lines = "".join(f"> {line}\n" if line else ">\n" for line in _escaped(turn.text).split("\n"))
    return f"\n## {_word(turn.role)}{name}{at}\n\n{lines}"


def read(text: str, file: str) -> tuple[Record, list[Turn]]:
    from teamlore.records import header  # Capture only writes, and so need not import YAML.

    head = header.read(text)
    fields = {key: value for key, value in head.fields.items() if isinstance(value, str)}
    name = re.split(r"[\\/]", file)[-1]
    record_id = fields.get("id") or derived_id("session", name)
    if not is_id(record_id):
        raise Unreadable("the id may hold only letters and digits", head.line("id"))
    lines = head.rest.split("\n")
    title = ""
    sections: list[tuple[Turn, list[str]]] = []
    for index, line in enumerate(lines):
        if line.startswith("## "):
            if turn := _heading(line):
                sections.append((turn, []))
            elif index < len(lines) - 1:  # The last line may be one that is still being written.
                raise Unreadable('a turn starts like `## user` or `## tool "NAME" at TIME`', head.closing + index + 2)
        elif sections and line:
            sections[-1][1].append(line[1:].removeprefix(" ") if line[0] == ">" else line)
        elif line.startswith("# ") and not title:
            title = _unescaped(line[2:])
    if not sections and not fields.get("id"):
        raise Unreadable("this is not a conversation, since it has no turn; move it out of this folder")
    record = Record(
        id=record_id,
        kind="session",
        title=title or name.removesuffix(".md"),
        status="active",
        file=file,
        created=fields.get("created", ""),
        author=fields.get("author", ""),
        session=fields.get("session", ""),
        source="private",
    )
    return record, [turn._replace(text=_unescaped("\n".join(said))) for turn, said in sections]


def _heading(line: str) -> Turn | None:
    match = re.fullmatch(_HEADING, line)
    if not match:
        return None
    try:
        role, name, at = (_unescaped(json.loads(part)) if part[:1] == '"' else part for part in match.groups(""))
    except ValueError:
        return None
    return Turn(role, "", name, at)


def _word(text: str) -> str:
    return text if re.fullmatch(_WORD, text) else _quoted(text)


def _quoted(text: str) -> str:
    return json.dumps(_escaped(text), ensure_ascii=False)


def _escaped(text: str) -> str:
    if "&#" not in text and text.replace("\n", "").isprintable():
        return text
    return re.sub(_FRAGILE, lambda char: f"&#{ord(char[0])};", text)


def _unescaped(text: str) -> str:
    return re.sub(r"&#([0-9]{1,5});", lambda code: chr(int(code[1])), text) if "&#" in text else text
