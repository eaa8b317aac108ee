"""What makes a task a poor one to leave to an agent for a night."""

import re

from teamlore.records.record import Record

MOST_CRITERIA, MOST_FILES, MOST_WORDS = 7, 8, 400

_VAGUE = re.compile(
    r"(?i)\b(?:works?|working|functions|behaves|looks?|feels?|good|well|nice(?:ly)?|great|better|best|proper(?:ly)?"
    r"|correct(?:ly)?|as expected|appropriate(?:ly)?|intuitive|friendly|easy|easily|clean|robust|fast|quick(?:ly)?"
    r"|performant|scalable|secure|seamless(?:ly)?|smooth(?:ly)?|polished|improved|happy|satisfied|quality"
    r"|maintainable|graceful(?:ly)?|done|complete|implemented|finished|tbd|todo)\b"
)
_OBSERVABLE = re.compile(
    r"(?i)[\d`\"“=/]|\w\.\w|\b(?:returns?|prints?|exits?|shows?|displays?|lists?|raises?|rejects?|refuses?|contains?"
    r"|exists?|pass(?:es)?|fails?|redirects?|responds?|sends?|writes?|creates?|saves?|appears?|equals?)\b"
)


def flags(task: Record) -> list[str]:
    """Each doubt in a few words. These are rules of thumb, and stop nothing."""
    sizes = (
        (len(task.done_when), MOST_CRITERIA, "Done When lines"),
        (len(task.paths), MOST_FILES, "files"),
        (len(task.why.split()), MOST_WORDS, "words of description"),
    )
    over = [f"{number} {what}" for number, most, what in sizes if number > most]
    found = [f"too large for one session ({', '.join(over)}); split it"] if over else []
    if not any(map(_is_verifiable, task.done_when)) and not any(map(_can_fail, task.checks)):
        found.append("no verifiable criterion; say what a test would see, or give it a check")
    elif idle := [check for check in task.checks if not _can_fail(check)]:
        found.append(f"the check `{idle[0]}` cannot fail")
    return found


def _is_verifiable(line: str) -> bool:
    return bool(_OBSERVABLE.search(line) or not _VAGUE.search(line))


def _can_fail(command: str) -> bool:
    return not re.fullmatch(r"(?s)(?:.*(?:\|\||;)\s*)?(?:true|:|exit 0|echo\b[^|&;]*)\s*", command)
