"""Records that a person should look at again: overdue, incomplete, unconfirmed, or rivals for one place."""

import re
from collections.abc import Iterator

from teamlore.checkup.document import quote
from teamlore.checkup.survey import Survey
from teamlore.records.finding import Finding
from teamlore.records.record import FINISHED
from teamlore.records.succession import resolve
from teamlore.system import clock

_PATIENCE_DAYS = 30
_HEDGE = (
    r"(?i)\b(?:probably|presumably|apparently|maybe|perhaps|i (?:think|guess|assume|suspect|believe)|not sure"
    r"|seems? (?:to|like|that)|appears? to|might be|unverified|unconfirmed)\b"
)


def revisits_due(survey: Survey) -> Iterator[Finding]:
    today = clock.now().date().isoformat()
    for record in survey.records:
        if record.is_rule and "" < record.revisit_on <= today:
            spot = survey.at(record, "revisit_on", record.revisit_on)._replace(evidence=record.revisit)
            message = f'"{quote(record.title)}" was to be looked at again on {record.revisit_on}.'
            fix = f"If it still holds, set a later day with `teamlore edit {record.id}`. Otherwise supersede it."
            yield spot.finding("revisit-due", message, fix)


def incomplete(survey: Survey) -> Iterator[Finding]:
    """An ADR follows its team's own template, so only the store's decisions are held to ours."""
    for record in survey.own("decision"):
        if not record.why.strip() and not re.search(r"(?i)\b(?:because|so that)\b", record.title):
            message = "The decision gives no reason, so nobody can tell when it stops applying."
            yield survey.at(record).finding("no-reason", message, f"Say why with `teamlore edit {record.id}`.")
        # What it bans, replaces or answers also shows the other way.
        shown = record.ruled_out or record.bans or record.supersedes or record.question
        if not shown and not re.search(r"(?i)\b(?:not|never|no|over|instead of|rather than)\b|n't", record.title):
            message = "The decision rules nothing out, so an agent may propose the other way again."
            fix = f"Add what was rejected under `## Ruled out` with `teamlore edit {record.id}`."
            yield survey.at(record).finding("nothing-ruled-out", message, fix, severity="note")


def two_successors(survey: Survey) -> Iterator[Finding]:
    decisions = {record.id: record for record in survey.records if record.kind == "decision"}
    succession = resolve([(new, old.id) for old in decisions.values() for new in old.superseded_by])
    forks: dict[tuple[str, ...], str] = {}
    for old, heads in sorted(succession.heads.items()):
        live = tuple(sorted(head for head in heads if head in decisions and decisions[head].is_rule))
        if len(live) > 1:
            forks.setdefault(live, old)
    for live, old in forks.items():
        # One ADR is often split into several on purpose.
        for record in (decisions[head] for head in live if decisions[head].is_ours):
            rival = decisions[live[live[0] == record.id]]
            spot = survey.at(record, "supersedes")._replace(evidence=rival.title)
            message = f'Both this and {rival.file} replace "{quote(decisions[old].title)}".'
            fix = f"Run `teamlore reject {record.id}`, reject the other, or supersede both with one decision."
            yield spot.finding("two-successors", message, fix, severity="error")


def unread_guesses(survey: Survey) -> Iterator[Finding]:
    unread = [record for record in survey.own("note", "decision") if record.owner and record.status != "accepted"]
    long_ago = clock.stamp(_PATIENCE_DAYS)[:10]
    for record in unread:
        if record.kind == "decision" and "" < record.created[:10] <= long_ago:
            message = f"An agent proposed this on {record.created[:10]}, and nobody has answered."
            fix = f"Run `teamlore accept {record.id}` or `teamlore reject {record.id}`."
            yield survey.at(record).finding("unread-guess", message, fix)
    notes = [record for record in unread if record.kind == "note"]
    for note, hedge in survey.sifted("hedges", notes, lambda note: re.search(_HEDGE, note.body or note.title)):
        message = f'An agent guessed this ("{hedge[0]}"), and others are given it unconfirmed.'
        fix = f"Run `teamlore accept {note.id}` if it is true, or `teamlore forget {note.id}`."
        yield survey.at(note, hedge[0]).finding("unread-guess", message, fix)
    for document in survey.of_type("host-memory"):
        for passage in document.prose:
            if guess := re.search(_HEDGE, passage.text):
                message = f'An agent guessed this ("{guess[0]}") in its private memory.'
                fix = "State it plainly if it is true, or delete it."
                yield document.at(passage.line, passage.text).finding("unread-guess", message, fix)


def finished_tasks(survey: Survey) -> Iterator[Finding]:
    """Where a note's task is only a name, a later `done` note finishes it."""
    is_over = {each.id: each.status in FINISHED for each in survey.records if each.kind == "task"}
    notes = sorted((note for note in survey.own("note") if note.task), key=lambda note: note.created)
    done = {note.task: note.created for note in notes if note.type == "done"}
    for note in notes:
        if note.type == "pending" and is_over.get(note.task, done.get(note.task, "") > note.created):
            message = f"This is still pending, but its task {quote(note.task)} is finished."
            fix = f"Run `teamlore forget {note.id}`, or make a new task of it."
            yield survey.at(note).finding("finished-task", message, fix)
