"""Memory in the wrong home."""

import re
from collections.abc import Iterator, Sequence

from teamlore.checkup.document import Passage
from teamlore.checkup.home import DATE, sure_sign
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
_AS_A_RULE = "and every session loads it as a standing rule."
_TO_THE_TASK = "Move it to the task or the issue tracker, or delete it if the job has shipped."


def in_rules(survey: Survey) -> Iterator[Finding]:
    for document in survey.standing:
        found, inside = document.prose, 0
        for at, passage in enumerate(found):
            # A section is reported once, at its heading.
            if inside and not 0 < passage.level <= inside:
                continue
            spot, inside = document.at(passage.line, passage.text), 0
            if passage.level and (what := _section(passage, found[at + 1 : at + 1 + _FIRST_LINES])):
                inside = passage.level
                fix = "Delete it: git has the history." if what == "a change log" else _TO_THE_TASK
                yield spot.finding("task-in-rules", f"This section is {what}, {_AS_A_RULE}", fix)
            elif "example" in (passage.heading + passage.lead).lower() or not (sign := sure_sign(passage.text)):
                continue
            elif sign.home == "task":
                yield spot.finding("task-in-rules", f"This is {sign.what}, {_AS_A_RULE}", _TO_THE_TASK)
            elif sign.home == "decision":
                message = "This tells why a choice was made, which an agent needs only when the subject comes up."
                fix = "Unless a decision has it, run `teamlore decide`. Then keep only its rule."
                yield spot.finding("wrong-home", message, fix)


def in_records(survey: Survey) -> Iterator[Finding]:
    own = survey.own("note", "decision")
    lasting = [each for each in own if not each.task and each.type not in ("done", "pending")]
    for record, sign in survey.sifted("signs", lasting, lambda record: sure_sign(record.title)):
        if sign.home == "task":
            fix = _TO_THE_TASK
        elif record.kind == "note" and sign.home == "decision":
            fix = "Record it with `teamlore decide`, so that it binds."
        elif record.kind == "note" and not record.paths and record.type != "gotcha" and record.source == "store":
            fix = "Move it to AGENTS.md: a note is given only when its subject comes up."
        else:
            continue
        yield survey.at(record).finding("wrong-home", f"This {record.kind} reads as {sign.what}.", fix)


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
