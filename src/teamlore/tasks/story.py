"""A plan and its stories, whatever file they came from, and the words that every dialect shares."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from teamlore.text.limits import size
from teamlore.text.plain import one_line

_TITLE_BYTES, _KEY_BYTES, _SLUG = 200, 80, 40
_STATES = {
    "done": "done|completed?|closed|finished|pass(?:ed|es|ing)?|implemented|shipped|merged|resolved|verified|true|yes",
    "dismissed": "skip(?:ped)?|cancell?ed|dropped|won.?t.?(?:do|fix)|obsolete|tombstone|deleted|abandoned|superseded",
    "blocked": "blocked|deferred|on.?hold|paused|postponed|future|out.of.scope",
    "review": "(?:in.|needs.|awaiting.)?review",
    "todo": "to.?do|open|pending|new|ready|planned|backlog|draft|not.started|in.?progress|doing|started|active|wip"
    "|hooked|incomplete|fail(?:ed|ing)|false|no",
}
# "Done on 2026-03-02" would do, but not "done except for the tests", "complete?" or "completed 50%".
_WHOLLY_DONE = rf"(?:(?:{_STATES['done']}|on|in|at|pr|and|\d\w*)\b[^\w?%]*)+"
_URGENCY = ("critical|urgent|blocker|highest", "high|must", "medium|normal|should", "low|could|nice")


class Story(NamedTuple):
    key: str  # Empty where the file gives none, until `keyed` has made one.
    title: str
    why: str = ""
    details: str = ""  # Markdown, with headings of its own.
    done_when: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    after: tuple[str, ...] = ()  # Keys.
    paths: tuple[str, ...] = ()
    state: str = "todo"  # todo, done, dismissed, blocked or review
    priority: float | None = None
    issue: str = ""
    created: str = ""
    parents: tuple[str, ...] = ()  # The stories or groups that it is part of.
    follows: tuple[str, ...] = ()  # What comes just before it, by the format's rule and not by the file's own words.
    reason: str = ""  # Why it is blocked or in review, where its status alone does not say.
    unknown: str = ""  # A mark or status that means nothing to us, in words.


class Remark(NamedTuple):
    """An item or a link that could not be kept as it was written."""

    item: str
    text: str


class Plan(NamedTuple):
    name: str  # What the file calls itself. Empty when it does not say.
    title: str
    spec: str
    stories: list[Story]  # In the file's order.
    document: Any = None  # A prd.json as it was read, for writing it back.
    groups: Sequence[Story] = ()  # Items that only hold others, such as phases.
    remarks: Sequence[Remark] = ()


def slug(text: str) -> str:
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).lower())
    whole = "-".join(words)
    return whole if len(whole) <= _SLUG else whole[: _SLUG + 1].rpartition("-")[0] or whole[:_SLUG]


def state_of(word: str) -> str:
    return _known_state(word) or "todo"


def with_status(story: Story, word: str) -> Story:
    """A status that we do not know is open work."""
    state = _known_state(word)
    unknown = f"the status `{one_line(word, _SLUG)}`" if word and not state else ""
    return story._replace(state=state or "todo", unknown=unknown)


def _known_state(word: str) -> str:
    word = re.sub(r"^[\W_]+", "", re.sub(r"[✅✔✓]|\[x\]", " done ", word.lower().replace("_", " ")))
    state = next((state for state, words in _STATES.items() if re.match(rf"(?:{words})\b", word)), "")
    return "" if state == "done" and not re.fullmatch(_WHOLLY_DONE, word) else state


def priority_of(value: object) -> float | None:
    """Lower comes first. Reads 2, "2", "P0-Critical" and "high"."""
    text = str(value).lower()
    if number := re.search(r"(?:^-)?\d{1,9}(?:\.\d{1,9})?", text):
        return float(number[0])
    return next((rank for rank, words in enumerate(_URGENCY) if re.search(rf"\b(?:{words})", text)), None)


def section(heading: str, text: str) -> str:
    return f"## {heading}\n{text.strip()}" if text.strip() else ""


def paragraphs(*texts: str) -> str:
    return "\n\n".join(text.strip("\n") for text in texts if text.strip())


def keyed(stories: Iterable[Story]) -> list[Story]:
    """Each story with a title that fits a line and a key of its own. A key that repeats is numbered."""
    found, taken, numbers = [], set[str](), dict[str, int]()
    for story in stories:
        title = one_line(story.title or story.why or story.key) or "Untitled"
        if size(title) > _TITLE_BYTES and story.title:
            story = story._replace(why=paragraphs(title, story.why))
        key = name = one_line(story.key, _KEY_BYTES) or slug(title) or "story"
        while key.lower() in taken:
            numbers[name] = numbers.get(name, 1) + 1
            key = f"{name}-{numbers[name]}"
        taken.add(key.lower())
        why = "" if one_line(story.why) == title and size(title) <= _TITLE_BYTES else story.why
        found.append(story._replace(key=key, title=one_line(title, _TITLE_BYTES), why=why))
    return found


def unused(name: str, taken: set[str]) -> str:
    """`name`, or it with the first number that makes it none of `taken`, which is in lower case."""
    names = (f"{name}-{number}" if number > 1 else name for number in range(1, len(taken) + 2))
    return next(each for each in names if each.lower() not in taken)


def in_order(stories: Sequence[Story]) -> list[Story]:
    """By priority, and then as in the file. Where only some have a priority, the others come after them."""
    return sorted(stories, key=lambda story: sys.float_info.max if story.priority is None else story.priority)
