"""The values that each kind of record has of its own.

One line here gives a field its header key or body section, its JSON key (in this order), its import and export, and
its place in `edit`. The acceptance digest covers the body; a header key that binds anyone must be added to it too.
"""

from teamlore.hints import Any
from teamlore.records import fields
from teamlore.records.fields import Field


class Decision:
    __slots__ = ()

    why = fields.Prose(editable=True, nullable=False)
    ruled_out = fields.Options(editable=True)
    revisit = fields.Prose(editable=True)
    revisit_on = fields.Day(editable=True, any_kind=True)
    supersedes = fields.Ids(editable=True, any_kind=True)
    superseded_by = fields.DerivedIds()
    forbid = fields.Bans("text", "A word, phrase or /regex/ that edits may not add.")
    forbid_commands = fields.Bans("commands", "A command not to run.", spelling="forbid_command")
    forbid_dependencies = fields.Bans("dependencies", "A package not to add or import.", spelling="forbid_dependency")
    forbid_code = fields.Bans("code", "Code not to add, such as time.sleep.")
    forbid_edits = fields.BannedFiles(
        "edits", "Files not to edit, as a glob.", spelling="forbid_edit", lead="edits to "
    )
    said = fields.Line()  # The person's own words. They are read only beside their seal: see `stamp.quote_seal`.
    question = fields.Prose()  # What it answers.
    evidence = fields.Prose(editable=True)
    overrides = fields.DerivedIds()  # Those of `supersedes` that are a linked store's.


class Task:
    __slots__ = ()

    key = fields.Line()  # Its id in the plan that it was imported from.
    plan = fields.Line()
    rank = fields.Line(nullable=False)
    why = fields.Prose(editable=True, nullable=False)
    evidence = fields.Prose(editable=True)
    done_when = fields.Checklist(editable=True)
    checks = fields.Commands(editable=True, spelling="check")
    after = fields.Ids(editable=True)  # The tasks that must be done first.
    issue = fields.Line(editable=True)
    outcome = fields.Prose()
    ruled_out = fields.Options()
    moved = fields.LastMove()


class Question:
    __slots__ = ()

    answer = fields.Prose()
    branch = fields.Line(nullable=False)


class Handoff:
    __slots__ = ()

    next = fields.Bullets()  # What it leaves to do.
    ruled_out = fields.Options()
    branch = fields.Line(nullable=False)


class Unlisted:
    """Values that no kind lists in its JSON."""

    __slots__ = ()

    waiting = fields.Items()  # The sessions that have asked a question.
    also_for = fields.Items()  # The tasks that asked it after the first.
    likely_paths = fields.Texts()  # From an overlay: code that it is about. Unlike `paths`, they limit nothing.
    described = fields.Text()  # From an overlay: its cues and its summary, which are only ever searched.
    turn = fields.Position()  # For a search hit in a conversation: which turn `body` is.


class KindValues(Decision, Task, Question, Handoff, Unlisted):
    """Lists mix records of all kinds, so any record can be asked for any field. One that it lacks is empty."""

    __slots__ = ()


def _declared(*classes: type) -> dict[str, Field[Any]]:
    return {name: value for each in classes for name, value in vars(each).items() if isinstance(value, Field)}


FIELDS = _declared(*KindValues.__bases__)
_BY_KIND = {each.__name__.lower(): _declared(each) for each in (Decision, Task, Question, Handoff)}


def fields_of(kind: str) -> dict[str, Field[Any]]:
    return _BY_KIND.get(kind, {})


def header_fields(kind: str) -> list[Field[Any]]:
    """The header keys that a file of this kind is read for."""
    return [*ANY_KIND, *(field for field in fields_of(kind).values() if field.in_extra)]


ANY_KIND = [field for field in FIELDS.values() if field.any_kind]
BANS = {name: field for name, field in FIELDS.items() if isinstance(field, fields.Bans)}
SECTIONS = {name: field for name, field in FIELDS.items() if field.in_body}
