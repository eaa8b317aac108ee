"""Say where one line of memory belongs."""

from typing import Any, NamedTuple

from teamlore.checkup.homes import best_sign
from teamlore.errors import BadUsage

_HOMES = {
    "rules": ("AGENTS.md", "How we work is needed in every session.", "Add it to the nearest AGENTS.md."),
    "decision": (
        "a decision",
        "Why we chose is needed only when the subject comes up again.",
        'Run: teamlore decide "CHOICE" --why "REASON" --ruled-out "OPTION: WHY"',
    ),
    "task": (
        "the task",
        "What to build now stops being true when the job ships.",
        "Put it in the task's own description or issue.",
    ),
    "note": (
        "a note",
        "What we learned is needed only near the code that it is about.",
        'Run: teamlore note "TEXT" --path "GLOB"',
    ),
}


class Home(NamedTuple):
    home: str  # rules, decision, task or note
    where: str
    why: str
    how: str
    sure: bool

    def to_json(self) -> dict[str, Any]:
        return self._asdict()


def home(text: str) -> Home:
    if not text.strip():
        raise BadUsage('There is no line to place. Give one in quotes: teamlore home "Never edit generated files"')
    sign = best_sign(text)
    where, reason, how = _HOMES[sign.home]
    return Home(sign.home, where, f"It reads as {sign.what}. {reason}", how, sign.sure)
