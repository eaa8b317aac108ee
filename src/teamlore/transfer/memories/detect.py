"""Tell a memory file's format by its content, and read it."""

import json
import re
from contextlib import suppress
from typing import Any

from teamlore.errors import Unreadable
from teamlore.text.plain import visible
from teamlore.transfer.memories import bank, daily, decision_log, graph, index, notes, progress, tagged, topic
from teamlore.transfer.memories.entry import Entry

READ = (
    "teamlore reads MEMORY.md and its topic files, memories.md, notes in Markdown, daily logs, memory banks, "
    "the MCP memory server's memory.jsonl, task plans, progress logs, its own export, and conversations"
)
_MARKDOWN = r"\.(?:md|markdown|mdx)(?:\.|$)"
_KEPT = "notes?|memory|memories|learnings|lessons|journal|scratchpad"
_OWN_NAME = rf"(?<![a-z])(?<!release[_ -])(?:{_KEPT})(?:\.|$)"
_OWN_FOLDER = rf"\.?(?:agent[_-])?(?:{_KEPT})(?:[_ -]?bank)?"


class Foreign(Unreadable):
    """The file is in a format that is not read."""

    def __init__(self) -> None:
        super().__init__(f"is in no known format. {READ}.")


def is_records(text: str) -> bool:
    """Whether the file is meant as teamlore's own rows, however broken. Their reader names the fault."""
    if not is_json(text):
        return not text.strip()
    row = first_row(text)
    return row is None or "kind" in row or "title" in row


def is_memory_folder(name: str) -> bool:
    return bool(re.fullmatch(_OWN_FOLDER, name.lower()))


def is_named(path: str) -> bool:
    """Whether a file's name, or its folder's, says that it holds notes or memory."""
    folder, _, name = path.rpartition("/")
    return is_memory_folder(folder) or bool(re.search(_OWN_NAME, name.lower()))


def cleaned(text: str) -> str:
    """Text that was pasted from a terminal or a web page would hide its bullets and stamps from the readers."""
    text = visible(re.sub(r"\x1b\[[\d;]*m", "", text)).replace("\xa0", " ")
    return "\n".join(line.rstrip() for line in text.split("\n"))


def read(path: str, text: str, *, sure: bool = True) -> list[Entry]:
    """Any Markdown can be read as notes. Unless the caller is `sure` of it, its path must say that it holds some."""
    name = path.rpartition("/")[2]
    if is_json(text):
        row = first_row(text) or {}
        if not graph.recognises(row):
            raise Foreign
        return graph.read(json.dumps(json.loads(text)) if _is_indented(text) else text)
    text = cleaned(text)
    if topic.recognises(text):
        return topic.read(text)
    if tagged.recognises(text):
        return tagged.read(text)
    is_markdown = bool(re.search(_MARKDOWN, name.lower()))
    is_text = is_markdown or "." not in name or ".txt" in name.lower()
    if progress.recognises(name, text):
        return progress.read(text)
    if not is_text or not (is_named(path) or (is_markdown and sure)):
        raise Foreign
    if decisions := decision_log.read(name, text):
        return decisions
    if index.recognises(text) or name.lower().startswith("memory.md"):
        return index.read(text)
    if bank.recognises(name, text):
        return bank.read(text)
    return daily.read(name, text) if daily.day_of(name, text) else notes.read(text)


def is_json(text: str) -> bool:
    return bool(re.match(r'\s*(?:\{|\[\s*(?:[{"]|\]\s*$))', text))


def _is_indented(text: str) -> bool:
    return bool(re.match(r"\s*\{[ \t]*\n", text))


def first_row(text: str) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError, LookupError):
        value = json.loads(text) if _is_indented(text) else json.JSONDecoder().raw_decode(text.lstrip())[0]
        row = value[0] if isinstance(value, list) else value
        if isinstance(row, dict):
            return {key.strip().lower(): each for key, each in row.items()}
    return None
