"""Memory in the wrong home, and notes that have outlived their job."""

import re
from collections.abc import Iterator, Sequence

from teamlore.checkup.home import DATE, sure_sign
from teamlore.checkup.passages import Passage
from teamlore.checkup.rules.prose import own, quote, standing, title_line
from teamlore.checkup.survey import Survey
from teamlore.records.finding import Finding

_PLANS = (
    r"(?:current|active|this) (?:tasks?|sprint|focus|priorit(?:y|ies)|work|milestone|week)|to-?dos?(?: list)?"
    r"|(?:work )?in progress|backlog|roadmap|up next|sprint \d+|q[1-4] (?:goals|priorities)"
)
_HISTORY = r"recent (?:changes|updates|work)|what's new|latest (?:changes|updates)"
# These also head advice on how to keep such a log, so the section must hold a dated entry.
_DATED = r"change ?log|(?:version|release) history|(?:current |project )?status|progress|next steps"
_FIRST_LINES = 3
_TO_THE_TASK = "Move it to the task or the issue tracker, or delete it if the job has shipped."


def misplaced_in_rules(survey: Survey) -> Iterator[Finding]:
    for document in standing(survey):
        found, inside = document.prose, 0
        for at, passage in enumerate(found):
            # A section is reported once, at its heading.
            if inside and not 0 < passage.level <= inside:
                continue
            inside = 0
            if passage.level and (what := _section(passage, found[at + 1 : at + 1 + _FIRST_LINES])):
                inside = passage.level
                yield Finding(
                    "task-in-rules", "warning", document.file, passage.line,
                    f"This section is {what}, and every session loads it as a standing rule.", quote(passage.text),
                    "Delete it: git has the history." if what == "a change log" else _TO_THE_TASK,
                )  # fmt: skip
            elif "example" in (passage.heading + passage.lead).lower() or not (sign := sure_sign(passage.text)):
                continue
            elif sign.home == "task":
                yield Finding(
                    "task-in-rules", "warning", document.file, passage.line,
                    f"This is {sign.what}, and every session loads it as a standing rule.", quote(passage.text),
                    _TO_THE_TASK,
                )  # fmt: skip
            elif sign.home == "decision":
                yield Finding(
                    "wrong-home", "warning", document.file, passage.line,
                    "This tells why a choice was made, which an agent needs only when the subject comes up.",
                    quote(passage.text), "Unless a decision has it, run `teamlore decide`. Then keep only its rule.",
                )  # fmt: skip


def misplaced_records(survey: Survey) -> Iterator[Finding]:
    for record in (*own(survey, "note"), *own(survey, "decision")):
        if record.task or record.type in ("done", "pending") or not (sign := sure_sign(record.title)):
            continue
        if sign.home == "task":
            fix = _TO_THE_TASK
        elif record.kind == "note" and sign.home == "decision":
            fix = "Record it with `teamlore decide`, so that it binds."
        elif record.kind == "note" and not record.paths and record.type != "gotcha" and record.source == "store":
            fix = "Move it to AGENTS.md: a note is given only when its subject comes up."
        else:
            continue
        yield Finding(
            "wrong-home", "warning", record.file, title_line(survey, record),
            f"This {record.kind} reads as {sign.what}.", quote(record.title), fix,
        )  # fmt: skip


def finished_tasks(survey: Survey) -> Iterator[Finding]:
    closed = {each.id for each in survey.records if each.kind == "task" and each.status in ("done", "dismissed")}
    still_open = {each.id for each in survey.records if each.kind == "task"} - closed
    notes = [note for note in own(survey, "note") if note.task and note.task not in still_open]
    done = {note.task: note.created for note in sorted(notes, key=lambda note: note.created) if note.type == "done"}
    for note in notes:
        if note.type == "pending" and (note.task in closed or done.get(note.task, "") > note.created):
            yield Finding(
                "finished-task", "warning", note.file, title_line(survey, note),
                f"This is still pending, but its task {quote(note.task)} is finished.", quote(note.title),
                f"Run `teamlore forget {note.id}`, or make a new task of it.",
            )  # fmt: skip


def _section(heading: Passage, below: Sequence[Passage]) -> str:
    """What a heading's section is, if it is not about how we work."""
    name = re.sub(r"^\W+|\W*(?:\(.*)?$", "", heading.text[:100].lower())
    if not below or 0 < below[0].level <= heading.level:
        return ""
    if re.fullmatch(_HISTORY, name):
        return "a change log"
    # "TODOs" above a rule is about comments in code.
    if re.fullmatch(_PLANS, name) and not re.match(r"(?i)\W*(?:see|use|never|always|do|don't|when)\b", below[0].text):
        return "a plan"
    if re.fullmatch(_DATED, name) and any(re.match(rf"(?i)\W*(?:{DATE}|v?\d+\.\d+\.)", each.text) for each in below):
        return "a change log" if name.endswith(("log", "history")) else "a status report"
    return ""
