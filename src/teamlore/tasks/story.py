"""A plan and its stories, whatever file they came from, and the words that every dialect shares."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from teamlore.text.limits import size
from teamlore.text.plain import one_line

_TITLE_BYTES, _KEY_BYTES, _SLUG = 200, 80, 40
_STATES = {
    "done": "done|completed?|closed|finished|pass(?:ed|es|ing)?|implemented|shipped|merged|resolved|verified|true|yes",
    "dismissed": "skip(?:ped)?|cancell?ed|dropped|won.?t.?(?:do|fix)|obsolete|tombstone|deleted|abandoned|superseded",
    "blocked": "blocked|deferred|on.?hold|paused|postponed|future|out.of.scope",
}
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
    state: str = "todo"  # todo, done, dismissed or blocked
    priority: float | None = None
    issue: str = ""
    created: str = ""


class Plan(NamedTuple):
    name: str  # What the file calls itself. Empty when it does not say.
    title: str
    spec: str
    stories: list[Story]  # In the file's order.
    document: Any = None  # A prd.json as it was read, for writing it back.


def slug(text: str) -> str:
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).lower())
    whole = "-".join(words)
    return whole if len(whole) <= _SLUG else whole[: _SLUG + 1].rpartition("-")[0] or whole[:_SLUG]


def state_of(word: str) -> str:
    word = re.sub(r"^[\W_]+", "", word.lower().replace("✅", "done "))
    return next((state for state, words in _STATES.items() if re.match(rf"(?:{words})\b", word)), "todo")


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


def linked(stories: Sequence[Story]) -> tuple[list[Story], list[str]]:
    """The stories with each dependency spelled as its story's key, and what is wrong with the others."""
    keys = {story.title.lower(): story.key for story in stories}
    keys |= {_loosely(story.key): story.key for story in stories} | {story.key: story.key for story in stories}
    found, faults = [], []
    for story in stories:
        meant = {name: keys.get(name) or keys.get(_loosely(name)) or keys.get(name.lower()) for name in story.after}
        unknown = [one_line(name, _KEY_BYTES) for name, key in meant.items() if not key]
        if unknown and story.state not in ("done", "dismissed"):
            faults.append(f"{story.key} depends on {', '.join(unknown)}, which the plan does not have")
        found.append(story._replace(after=tuple(dict.fromkeys(filter(None, meant.values())))))
    return found, faults


def circles(stories: Sequence[Story]) -> list[str]:
    """Each ring of unfinished stories that wait for one another, in words."""
    waits = {story.key: story.after for story in stories if story.state not in ("done", "dismissed")}
    rings = []
    while True:
        try:
            TopologicalSorter(waits).prepare()
        except CycleError as error:
            ring = error.args[1][::-1]
            rings.append(f"{' waits for '.join(ring)}, so none of them can start")
            waits = {key: after for key, after in waits.items() if key not in ring}
        else:
            return rings


def _loosely(key: str) -> str:
    """The same for US-001, us1 and #US-1; and for "Task 3" and 3."""
    plain = re.sub(r"^(?:user story|story|task)\s+", "", key.lower())
    return re.sub(r"(?<!\d)0+(?=\d)|(?<!\d)[\W_]+|\W+$", "", plain)
