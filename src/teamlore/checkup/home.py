"""Where a line belongs, judged by its wording alone."""

import re
from typing import Any, NamedTuple

from teamlore.errors import BadUsage

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
DATE = rf"(?:20\d\d-[01]\d-[0-3]\d|{_MONTH}\.? (?:[0-3]?\d(?:st|nd|rd|th)?|20\d\d)\b|[0-3]?\d {_MONTH}\b)"
_DAY = rf"(?:{DATE}|(?:mon|tues|wednes|thurs|fri)day\b|tomorrow\b|q[1-4]\b|(?:the )?end of (?:q[1-4]|{_MONTH})\b)"
_PERIOD = r"(?:sprint|week|month|quarter)"
_CONDITION = r"(?:if|when|whenever|unless|for example|e\.g|example|every|each)\b"
_DECIDE = 'Run: teamlore decide "CHOICE" --why "REASON" --ruled-out "OPTION: WHY"'
_NOTE = 'Run: teamlore note "TEXT" --path "GLOB"'
_TASK = "Put it in the task's own description or issue."
_HOMES = {
    "rules": ("AGENTS.md", "How we work is needed in every session.", "Add it to the nearest AGENTS.md."),
    "decision": ("a decision", "Why we chose is needed only when the subject comes up again.", _DECIDE),
    "task": ("the task", "What to build now stops being true when the job ships.", _TASK),
    "note": ("a note", "What we learned is needed only near the code that it is about.", _NOTE),
}


class Sign(NamedTuple):
    home: str  # rules, decision, task or note
    what: str
    pattern: str


# The first that fits decides. These are enough to raise a finding that nobody asked for.
_SURE = (
    Sign("task", "a to-do", r"^(?:todo|fixme|wip|next up|up next|in progress)(?:\([^)]*\))?(?::| -) \w"),
    Sign("task", "work in hand",
         r"\b(?:we(?:'re| are)|i(?:'m| am)) (?:(?:currently|now) (?:working|focus+ing|migrating|building|rewriting)"
         r"|working on|in the middle of)\b|^currently (?:working on|building|migrating)\b"
         r"|^(?:the |our )?current (?:task|sprint|focus|priority|goal|milestone)(?::| is)|^right now,? we\b"),
    Sign("task", "a deadline",
         rf"\b(?:deadline(?: is|:)?|due(?: on| by|:)?) {_DAY}"
         rf"|\b(?:ship|launch|finish|deliver|done|ready|land|complete|release|demo|fix)\w*\b[^.]{{0,60}}"
         rf" (?:by|before) {_DAY}"),
    Sign("task", "a priority",
         rf"\b(?:this|next) {_PERIOD}(?:'s|:|,? (?:we|is|focus))|\b(?:for|priority|focus\b.{{0,60}}) this {_PERIOD}\b"
         r"|\b(?:top|highest|main|first) priority (?:right now|now|today|at the moment)\b"),
    Sign("task", "a customer's words",
         r"\b(?:customer|client)s?\b[^.\"“]{0,40} (?:said|complained|told us|asked for|wrote)\b"
         r"|^customer (?:quote|feedback|request)\b[^:]{0,30}: *[\"“]"),
    Sign("task", "someone's words",
         r"^(?!.*\b(?:as|you|user|error|log|docs?|test|output|message|it) (?:\w+ )?(?:said|complained))"
         r"(?:[\w.&'-]+ ){1,4}(?:said|complained|told us)(?: that)?[:,]? [\"“]"),
    Sign("task", "a status report",
         rf"^(?:[\w.]+ ){{0,3}}(?:status|progress|update|latest release) ?[(:] ?(?:as of )?{DATE}"
         r"|^current version: v?\d"),
    Sign("decision", "a choice and its reason",
         r"\b(?:we|i|the team) (?:have )?(?:chose|chosen|decided|picked|went with|opted|settled on|rejected|ruled out"
         r"|switched|moved (?:from|to|away)|considered)\b.*\b(?:because|since|over|instead of|rather than|but|due to)\b"
         r"|\bwas (?:chosen|picked|rejected) (?:over|because)\b"),
    Sign("rules", "a standing order", r"^(?:always|never) (?!\w+(?:ed|[^s]s)\b)\w+ \S"),
)  # fmt: skip
_LIKELY = (
    Sign("decision", "a choice",
         r"\b(?:chose|chosen|decided|decision:|picked|went with|opted|settled on|ruled out|trade-?off)"
         r"|\b(?:over|instead of|rather than|, not)\b.*\b(?:because|since)\b"
         r"|^(?!prefer|favou?r|always|never)(?:\S+ ){1,2}(?:over|instead of|rather than) \S+(?: \S+)?(?::| [-—–]) \w"
         r"|^(?:we )?use\b.*\bbecause\b"),
    Sign("task", "a date or a priority",
         rf"\b(?:by|before|until) {_DAY}|\b(?:this|next) {_PERIOD}\b|\bp[0-2]\b|\b(?:top|high|highest) priority\b"
         r"|\b(?:urgent|asap|for now|right now)\b|\b(?:customer|client)s? (?:wants?|says?|needs?)\b"),
    Sign("task", "a fault to mend",
         rf"^(?!{_CONDITION}|always|never).*(?:[,;:.—–-] (?:so |please )?fix (?:it|this|that|them)\b"
         r"|\bneeds? (?:a fix|fixing|to be fixed)\b)"),
    Sign("note", "something found out",
         r"\b(?:turns? out|turned out|learned|learnt|found that|noticed|discovered|gotcha|beware|watch out"
         r"|root cause|was caused by)\b"),
    Sign("rules", "a way of working",
         r"^(?:we |please )?(?:use|run|prefer|avoid|keep|follow|do not|don't|never|always|no|put|name|ask|commit|format"
         r"|make sure|ensure|only|before|after)\b|\b(?:must|should|(?:go|goes|live|lives|belongs?) in)\b"
         r"|^(?:write|add|update|create)\b.*\b(?:every|each|all|whenever|when|before|first)\b"),
    Sign("task", "one piece of work",
         r"^(?:we need to |need to |let's |please )?(?:add|build|implement|fix|create|ship|migrate|remove|rewrite|write"
         r"|refactor|finish|upgrade|update|investigate|redesign|launch|replace|rename|make|move|support)\b"),
    Sign("note", "a statement of fact", ""),
)  # fmt: skip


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
    sure = sure_sign(text)
    sign = sure or next(each for each in _LIKELY if re.search(each.pattern, _bare(text)))
    where, reason, how = _HOMES[sign.home]
    return Home(sign.home, where, f"It reads as {sign.what}. {reason}", how, bool(sure))


def sure_sign(text: str) -> Sign | None:
    """A sign that leaves little doubt. A condition or an example only mentions such things."""
    words = _bare(text)
    signs = (each for each in _SURE if re.search(each.pattern, words))
    return None if re.match(_CONDITION, words) else next(signs, None)


def _bare(text: str) -> str:
    """Lower-case words, without code, emphasis, or the bullet or emoji that leads them."""
    words = re.sub(r"`[^`]*`", "code", text[:1000].lower().replace("’", "'")).replace("*", "")
    return re.sub(r"^[\W_]*(?:\d+[.)] )?", "", " ".join(words.split()))
