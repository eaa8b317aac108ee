"""The monthly check-up: what to put before a person, and what each of their answers does."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from teamlore.checkup import ageing, codes, line_edits
from teamlore.checkup.line_edits import LineEdit
from teamlore.checkup.references.scripts import READERS
from teamlore.checkup.survey import Survey
from teamlore.errors import LoreError
from teamlore.memory import find, inputs
from teamlore.records import file as record_format
from teamlore.records.finding import Finding
from teamlore.records.record import Record
from teamlore.store import writes
from teamlore.store.index import Where
from teamlore.store.store import Store
from teamlore.system import clock
from teamlore.system.home import without_home
from teamlore.text import front_matter, markdown
from teamlore.text.secrets import mask

SECTIONS = {
    "findings": "What the check found",
    "decisions": "The last month's decisions",
    "figures": "Versions, dates and numbers",
    "repeats": "Lines that only repeat the code",
    "private": "Private notes worth sharing",
}
_MONTH_DAYS = 31


class Item(NamedTuple):
    section: str
    file: str
    line: int
    message: str
    lines: tuple[str, ...] = ()  # As they stand in the file from `line` on. Empty where they may not be changed.
    finding: Finding | None = None
    record: Record | None = None

    @property
    def can_be_deleted(self) -> bool:
        return bool(self.lines) and not (self.finding and self.finding.code in codes.KEEPS_LINE)

    def to_json(self) -> dict[str, Any]:
        return {
            "section": self.section,
            "file": self.file,
            "line": self.line,
            "message": mask(self.message),
            "text": mask("\n".join(self.lines)),
            "finding": self.finding.to_json() if self.finding else None,
            "record": self.record.to_json() if self.record else None,
        }


def agenda(folder: str) -> list[Item]:
    """Every item, section by section. It needs no store, and changes nothing."""
    survey = Survey(folder)
    passages = list(_passages(survey))
    repeated = {(i.file, i.line + n) for i in passages if i.section == "repeats" for n in range(len(i.lines))}
    items = [
        *_findings(survey),
        *_decisions(survey),
        *(item for item in passages if item.section == "repeats" or (item.file, item.line) not in repeated),
        *(_private_notes(survey.store) if survey.has_store else ()),
    ]
    return sorted(items, key=lambda item: list(SECTIONS).index(item.section))


def replacing(store: Store, item: Item, text: str) -> LineEdit:
    """The edit that puts `text` in place of the item's lines. Empty text deletes them."""
    return line_edits.propose(store.place, item.file, item.line, item.lines, text.split("\n") if text else ())


def rewording(store: Store, item: Item, typed: str) -> LineEdit:
    """As `replacing`, but the line keeps its indent and bullet if the person left them off."""
    lead = re.match(rf"\s*(?:{markdown.BULLET}|#+ |> )?", item.lines[0])
    kept = lead[0] if lead else ""
    return replacing(store, item, kept + typed.strip().removeprefix(f"{kept.strip()} "))


def silencing(store: Store, item: Item, others: Sequence[Item] = ()) -> LineEdit:
    """The edit that silences a finding, and none of the `others`."""
    code = item.finding.code if item.finding else ""
    comment, text = f"<!-- teamlore:ignore {code} -->", line_edits.read(store.place, item.file).text
    lines, old = text.removesuffix("\n").split("\n"), item.lines[0]
    replacing(store, item, old)  # Which refuses a line that has changed since it was read.

    def changed(number: int, *new: str) -> LineEdit:
        return line_edits.propose(store.place, item.file, number, [lines[number - 1]], new)

    def above(number: int) -> LineEdit:
        line = lines[number - 1]
        earlier = re.fullmatch(r"(\s*<!-- teamlore:ignore [\w, -]+?) -->", lines[number - 2]) if number > 1 else None
        indent = line[: len(line) - len(line.lstrip())]
        return changed(number - 1, f"{earlier[1]}, {code} -->") if earlier else changed(number, indent + comment, line)

    # A comment would break front matter, and would show inside a fence.
    if item.line <= front_matter.of(text).count("\n") or code in codes.WHOLE_FILE:
        return changed(len(lines), lines[-1], "", f"<!-- teamlore:ignore-file {code} -->")
    if opened := markdown.all_lines(text)[item.line - 1].opened:
        return above(opened)
    # A comment speaks for the line below it too.
    below = (each.finding for each in others if (each.file, each.line) == (item.file, item.line + 1))
    if any(finding and finding.code == code for finding in below) and not old.lstrip().startswith("|"):
        return above(item.line)
    return changed(item.line, f"{old.rstrip()} {comment}")


def apply(store: Store, edit: LineEdit, waiting: Sequence[Item] = ()) -> list[Item]:
    """Make the edit. Returns the `waiting` items as they now stand: renumbered, and without those that are gone."""
    inputs.require_person(store, "review", "")
    line_edits.apply(store.place, edit)
    return [moved for item in waiting if (moved := _after(edit, item))]


def share(store: Store, name: str) -> Record:
    """Move a private note into the store. The private file goes last, so a crash can only leave both."""
    inputs.require_person(store, "review", "")
    with store.place.lock():
        _, note = writes.reread(store, _private_note(store, name))
        extra = {key: value for key, value in note.extra.items() if key != "keep_private"}
        title, body = without_home(note.title), without_home(note.body)
        saved, data = writes.prepare(store, note._replace(source="store", title=title, body=body, extra=extra))
        writes.put(store, saved, data, expect=None)
        writes.remove(store, note)
        return writes.indexed(store, [saved])[0]


def keep_private(store: Store, name: str) -> Record:
    """Mark a private note, so that the next review does not offer it again."""
    with store.place.lock():
        note = _private_note(store, name)
        return writes.update(store, note, lambda text, _: record_format.change(text, {"keep_private": "true"}))


def _private_note(store: Store, name: str) -> Record:
    record = find.show(store, name)
    if (record.kind, record.source) != ("note", "private"):
        raise LoreError(f"{record.id} is not a private note. `teamlore review` lists those.")
    return record


def _after(edit: LineEdit, item: Item) -> Item | None:
    end = edit.line + edit.removed
    if item.file != edit.file or not item.lines or item.line + len(item.lines) <= edit.line:
        return item
    if item.line >= end:
        return item._replace(line=item.line + len(edit.added) - edit.removed)
    if item.line <= edit.line and end <= item.line + len(item.lines) and len(item.lines) > edit.removed:
        return item._replace(lines=(*item.lines[: edit.line - item.line], *edit.added, *item.lines[end - item.line :]))
    if not edit.added or len(item.lines) > 1:
        return None
    if item.lines[0] in edit.added:
        return item._replace(line=edit.line + edit.added.index(item.lines[0]))
    # Its suggested line was made from the old text, and would undo this edit.
    finding = item.finding._replace(replacement=None) if item.finding else None
    return item._replace(lines=edit.added[:1], finding=finding)


def _findings(survey: Survey) -> Iterator[Item]:
    for finding in codes.run(survey):
        item = Item("findings", finding.file, finding.line, finding.message, finding=finding)
        document = survey.document(finding.file)
        if document.type == "record":
            # A record is changed as a whole, so that a person's edit signs it again.
            item = item._replace(record=document.record)
        elif document.type not in ("", "adr"):
            item = item._replace(lines=tuple(document.rows[finding.line - 1 : finding.line]))
        yield item


def _decisions(survey: Survey) -> Iterator[Item]:
    since = clock.stamp(_MONTH_DAYS)[:10]
    for record in sorted(survey.records, key=lambda record: (record.created, record.id)):
        if record.is_rule and (record.accepted.at if record.accepted else record.created) >= since:
            when = "; ".join(filter(None, (record.revisit, record.revisit_on and f"on {record.revisit_on}")))
            message = f"Revisit: {when}" if when else "No revisit condition."
            yield Item("decisions", record.file, 1, message, record=record)


def _passages(survey: Survey) -> Iterator[Item]:
    for document in survey.standing:
        lines, scripts = tuple(document.rows), set[str]()
        for folder, (name, read) in product({posixpath.dirname(document.file), ""}, READERS.items()):
            scripts |= read(survey.tree.read(posixpath.join(folder, name)) or "").scripts
        for first, last, what in ageing.figures(document.text):
            yield Item("figures", document.file, first, f"It holds {what}. Is it still true?", lines[first - 1 : last])
        for first, last, what in ageing.repeats(document.text, scripts):
            message = f"This is {what}, which an agent can look up."
            yield Item("repeats", document.file, first, message, lines[first - 1 : last])


def _private_notes(store: Store) -> Iterator[Item]:
    """Notes about one job, or about what is done or still to do, would be noise for the team."""
    lasting = Where(kinds=("note",), types=("fact", "gotcha", "preference"), tasks=("",), live=True, source="private")
    for note in store.read(lambda index: index.select(lasting)):
        if "keep_private" not in note.extra:
            yield Item("private", note.file, 1, "Only you have this note.", record=note)
