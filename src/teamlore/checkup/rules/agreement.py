"""Memories that reach an agent together, and repeat or contradict each other.

Each statement is filed under a few keys, and meets only those with the same key: no pair is compared otherwise.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple
from zlib import crc32

from teamlore.checkup.document import Document, Spot, quote
from teamlore.checkup.rules.orders import FAMILY, is_literal, orders, plain
from teamlore.checkup.survey import Survey
from teamlore.checkup.tree import folder_of, upwards
from teamlore.records.finding import Finding
from teamlore.records.record import Record
from teamlore.text.statements import own_lines

_LEAST_WORDS = 7  # A shorter line of a guide is often a label, or needs its heading.
_LEAST_TITLE_WORDS = 3
_A_COPY = 3  # So many shared passages make one file a copy of another.
_ENTRY = r"(?:`[^`]+`|\[[^]]+\]\([^)]+\))(?::| [-—–]) "
_MADE = re.compile(r"(?im)^(?:<!--|#).*generated (?:by|from|file\b).*do not edit|\A<\w+(?:-\w+)+>$")
_LIMIT = r"\b(?:max\w*|min\w*|limit\w*|at (?:least|most)|under|below|above|length|indent\w*|coverage|timeout)\b"


class _Statement(NamedTuple):
    file: str
    line: int
    text: str
    scope: str  # A folder, or for globs and tasks a name that no folder has.
    literal: bool = True
    record: Record | None = None

    @property
    def words(self) -> list[str]:
        return re.findall(r"\w+", self.text.lower())

    def spot(self, survey: Survey) -> Spot:
        return Spot(self.file, survey.at(self.record).line if self.record else self.line, self.text)


def repeats_and_contradictions(survey: Survey) -> Iterator[Finding]:
    # An ADR's title is often only its subject, so only the store's records count.
    notes = (each for each in survey.own("note") if not each.is_muted and each.type not in ("done", "pending"))
    served = [*(each for each in survey.own("decision") if each.is_rule), *notes]
    documents = [*survey.standing, *survey.of_type("host-memory"), *survey.documents_of(served)]
    keys = survey.remembered("statements", documents, _keys)
    counts = Counter(key for own in keys for key in own)
    meeting = (document for document, own in zip(documents, keys, strict=True) if any(counts[key] > 1 for key in own))
    statements = [statement for document in meeting for statement in _statements(document)]
    statements.sort(key=lambda each: (len(each.scope), bool(each.record)))
    yield from _duplicates(survey, statements)
    yield from _contradictions(survey, statements)


def _statements(document: Document) -> Iterator[_Statement]:
    record = document.record
    if record and document.type == "record":
        scope = _scope((record.paths, record.task)) if record.paths or record.task else ""
        text = record.body if record.kind == "note" and record.body else record.title
        yield _Statement(record.file, 0, text, scope, record=record)
        return
    scope = "" if document.type == "host-memory" else folder_of(document.file)
    if record and document.type == "rule" and record.paths:
        scope += f"/{_scope(record.paths)}"
    # A tool would write its block again, or the file that it opens with its notice or its tag.
    written_by_hand = () if _MADE.search(document.text[:1000]) else {line.number for line in own_lines(document.text)}
    for passage in document.prose:
        if passage.kind in ("paragraph", "item") and passage.line in written_by_hand:
            yield _Statement(document.file, passage.line, passage.text, scope, is_literal(passage))


def _scope(limits: object) -> str:
    return "\0" + ascii(limits).replace("/", " ")


def _keys(document: Document) -> list[int]:
    said = ((each.words, *(key for key, _, _ in _positions(each.text))) for each in _statements(document))
    return [crc32(ascii(key).encode()) for keys in said for key in keys]


def _duplicates(survey: Survey, statements: list[_Statement]) -> Iterator[Finding]:
    first: dict[tuple[str, str], _Statement] = {}
    repeats: dict[tuple[str, str], list[tuple[_Statement, _Statement]]] = {}
    for statement in statements:
        if len(statement.words) < _LEAST_TITLE_WORDS or statement.text.rstrip("*").endswith(":"):
            continue
        key = " ".join(statement.words)
        earlier = next((first[scope, key] for scope in upwards(statement.scope) if (scope, key) in first), None)
        if not earlier:
            first[statement.scope, key] = statement
        elif earlier.file != statement.file and _is_waste(earlier, statement):
            repeats.setdefault((statement.file, earlier.file), []).append((statement, earlier))
    for (file, other), pairs in repeats.items():
        statement, earlier = pairs[0]
        # A line or two repeated where it is used, in a rule for certain files or a list of commands, is a convenience.
        is_at_hand = "\0" in statement.scope or all(re.match(_ENTRY, each.text) for each, _ in pairs)
        if len(pairs) < _A_COPY and is_at_hand and not statement.record:
            continue
        more = f". The two files share {len(pairs)} passages" if len(pairs) > 1 else ""
        fix = "Keep one copy, so that the two cannot drift apart."
        can_import = other.endswith("AGENTS.md") and file.endswith(("CLAUDE.md", "GEMINI.md"))
        if can_import and len(pairs) >= _A_COPY and earlier.scope == statement.scope:
            fix = f"Keep the text in {other} and import it with `@`, so that the copies cannot drift apart."
        message = f"This repeats {other}:{earlier.spot(survey).line}{more}."
        yield statement.spot(survey).finding("duplicate", message, fix)


def _is_waste(earlier: _Statement, later: _Statement) -> bool:
    if later.record:
        # The rule in a guide and its reason in a decision are each at home.
        return later.record.kind != "decision" or bool(earlier.record)
    return len(later.words) >= _LEAST_WORDS and not later.text.lower().startswith("this file provides")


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
                message = f'This disagrees with {other.file}:{other.spot(survey).line}: "{quote(other.text)}"'
                fix = "Decide which is right, and correct or retire the other."
                yield statement.spot(survey).finding("contradiction", message, fix)
                break


def _positions(text: str) -> Iterator[tuple[Hashable, Hashable, bool]]:
    """Each question on which a text takes a side, the side, and whether it does so firmly."""
    # In code the signs count too: `### Title` is not `#### Title`.
    signs = re.sub(r"[\w\s./-]", "", "".join(text.split("`")[1:2]))
    for order in orders(text):
        yield (signs, *order.what), order.do, order.firm
        choices = [word for word in order.what if word in FAMILY]
        if order.do and len(choices) == 1:
            yield ("which", *(FAMILY.get(word, word) for word in order.what)), choices[0], order.firm
    if len(text) < 200 and re.search(r"\d", text) and re.search(_LIMIT, words := plain(text)):
        wording = tuple(re.findall(r"[^\W\d]+", words))
        if len(wording) >= _LEAST_TITLE_WORDS:
            yield ("how many", *wording), tuple(re.findall(r"\d+", words)), False
