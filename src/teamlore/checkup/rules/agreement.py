"""Memories that reach an agent together, and repeat or contradict each other.

Each statement is filed under a few keys, and meets only those with the same key: no pair is compared otherwise.
"""

import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from teamlore.checkup.rules.orders import FAMILY, is_literal, orders, plain
from teamlore.checkup.rules.prose import quote, title_line
from teamlore.checkup.survey import Survey, folder_of, upwards
from teamlore.records.finding import Finding
from teamlore.records.record import Record

_LEAST_WORDS = 7  # A shorter line of a guide is often a label, or needs its heading.
_LEAST_TITLE_WORDS = 3
_A_COPY = 3  # So many shared passages make one file a copy of another.
_AND_MORE = {0: "", 1: ", as does one more passage of this file"}
_ENTRY = r"(?:`[^`]+`|\[[^]]+\]\([^)]+\))(?::| [-—–]) "
_LIMIT = r"\b(?:max\w*|min\w*|limit\w*|at (?:least|most)|under|below|above|length|indent\w*|coverage|timeout)\b"


class _Statement(NamedTuple):
    file: str
    line: int
    text: str
    scope: str  # A folder, or for globs and tasks a name that no folder has.
    literal: bool
    record: Record | None = None


def repeats_and_contradictions(survey: Survey) -> Iterator[Finding]:
    statements = sorted(
        (*_in_guides(survey), *_in_records(survey)), key=lambda each: (len(each.scope), bool(each.record))
    )
    yield from _duplicates(survey, statements)
    yield from _contradictions(survey, statements)


def _in_guides(survey: Survey) -> Iterator[_Statement]:
    for document in survey.documents:
        if document.type in ("instructions", "rule", "host-memory"):
            scope = "" if document.type == "host-memory" else folder_of(document.file)
            if document.type == "rule" and document.record and document.record.paths:
                scope += "/\0" + ascii(document.record.paths).replace("/", " ")
            for passage in document.prose:
                if not passage.level and not passage.text.startswith("|"):
                    yield _Statement(document.file, passage.line, passage.text, scope, is_literal(passage))


def _in_records(survey: Survey) -> Iterator[_Statement]:
    for record in survey.records:
        is_served_note = record.kind == "note" and record.is_live and not record.is_muted
        if record.is_rule or (is_served_note and record.type not in ("done", "pending")):
            scope = "\0" + ascii((record.paths, record.task)).replace("/", " ") if record.paths or record.task else ""
            # An ADR's title is often only its subject.
            if record.is_ours:
                text = record.body if record.kind == "note" and record.body else record.title
                yield _Statement(record.file, 0, text, scope, True, record)


def _duplicates(survey: Survey, statements: list[_Statement]) -> Iterator[Finding]:
    first: dict[tuple[str, str], _Statement] = {}
    repeats: dict[tuple[str, str], list[tuple[_Statement, _Statement]]] = {}
    for statement in statements:
        words = re.findall(r"\w+", statement.text.lower())
        if len(words) < _LEAST_TITLE_WORDS or statement.text.rstrip("*").endswith(":"):
            continue
        key = " ".join(words)
        earlier = next((first[scope, key] for scope in upwards(statement.scope) if (scope, key) in first), None)
        if not earlier:
            first[statement.scope, key] = statement
        elif earlier.file != statement.file and _is_waste(earlier, statement, len(words)):
            repeats.setdefault((statement.file, earlier.file), []).append((statement, earlier))
    for (file, other), pairs in repeats.items():
        # An entry or two from a list of commands, repeated where they are used, is a convenience.
        if len(pairs) < _A_COPY and all(not each.record and re.match(_ENTRY, each.text) for each, _ in pairs):
            continue
        statement, earlier = pairs[0]
        more = _AND_MORE.get(len(pairs) - 1, f", as do {len(pairs) - 1} more passages of this file")
        bridge = other.endswith("AGENTS.md") and file.endswith(("CLAUDE.md", "GEMINI.md")) and len(pairs) >= _A_COPY
        yield Finding(
            "duplicate", "warning", file, _line(survey, statement),
            f"This repeats {other}:{_line(survey, earlier)}{more}.", quote(statement.text),
            f"Keep the text in {other} and import it with `@`, so that the copies cannot drift apart."
            if bridge and earlier.scope == statement.scope
            else "Keep one copy, so that the two cannot drift apart.",
        )  # fmt: skip


def _is_waste(earlier: _Statement, later: _Statement, words: int) -> bool:
    if later.record and later.record.kind == "decision" and not earlier.record:
        return False  # The rule in a guide and its reason in a decision are each at home.
    boilerplate = later.text.lower().startswith("this file provides")
    return bool(later.record) or (words >= _LEAST_WORDS and not boilerplate)


def _contradictions(survey: Survey, statements: list[_Statement]) -> Iterator[Finding]:
    # The nearest file wins, so a narrower scope may differ from a wider one on purpose.
    sides: dict[tuple[str, Hashable], dict[Hashable, tuple[_Statement, bool]]] = {}
    for statement in statements:
        for key, side, firm in _positions(statement.text) if statement.literal else ():
            taken = sides.setdefault((statement.scope, key), {})
            other, other_firm = next((held for each, held in taken.items() if each != side), (None, False))
            taken.setdefault(side, (statement, firm))
            # Within a file, each section may speak of a different case.
            if other and other is not statement and (other.file != statement.file or (firm and other_firm)):
                yield Finding(
                    "contradiction", "warning", statement.file, _line(survey, statement),
                    f'This disagrees with {other.file}:{_line(survey, other)}: "{quote(other.text)}"',
                    quote(statement.text), "Decide which is right, and correct or retire the other.",
                )  # fmt: skip
                break


def _positions(text: str) -> Iterator[tuple[Hashable, Hashable, bool]]:
    """Each question on which a text takes a side, the side, and whether it does so firmly."""
    for order in orders(text):
        yield order.what, order.do, order.firm
        choices = [word for word in order.what if word in FAMILY]
        if order.do and len(choices) == 1:
            yield ("which", *(FAMILY.get(word, word) for word in order.what)), choices[0], order.firm
    if len(text) < 200 and re.search(r"\d", text) and re.search(_LIMIT, words := plain(text)):
        wording = tuple(re.findall(r"[^\W\d]+", words))
        if len(wording) >= _LEAST_TITLE_WORDS:
            yield ("how many", *wording), tuple(re.findall(r"\d+", words)), False


def _line(survey: Survey, statement: _Statement) -> int:
    return title_line(survey, statement.record) if statement.record else statement.line
