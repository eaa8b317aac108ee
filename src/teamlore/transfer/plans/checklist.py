"""Read a checklist such as tasks.md: spec-kit's `T001`, Kiro's `1.1`, or boxes with no ids."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from teamlore.tasks.story import Story, keyed, paragraphs, state_of
from teamlore.text.markdown import BULLET, Line
from teamlore.transfer.plans import markdown, stages
from teamlore.transfer.plans.markdown import KEY

_TAGS = r"(?:(?:\[(?:P\d?|US-?\d+\w?)\]|\(P\))\s*)*"
_ITEM = re.compile(
    rf"{_TAGS}(?P<word>(?i:task)\s+)?[\[`]?(?P<key>{KEY})[\]`]?(?:(?P<mark>[.:)]\s|[：、])|\s)\s*(?:[—–:-]\s+)?(?P<title>.*)"
)
_INLINE_AFTER = r"(?i)\b(?:depends(?: on)?|blocked by|deps?):?\s+([^()\[\]]*)"
_PATH = r"(?<![\w/.:@-])(?:\./)?(\.?[a-z_][\w-]*(?:/[\w.\[\]-]+)+\.[a-z]{1,6})(?![\w/])"
_REVIEW = r"(?i)check ?list|definition of done|(?:acceptance|success|exit) criteria|prerequisites|sign.?off|legend"


class Item(NamedTuple):
    start: int
    end: int
    heading: str
    nested: bool  # It stands under another box.
    mark: str
    words: str
    key: str
    title: str

    @property
    def family(self) -> str:
        """The letters that its key starts with, `1` for a number, and nothing for no key."""
        return self.key and (re.split(r"[\W\d_]", self.key)[0] or "1")

    @property
    def parallel_in(self) -> str:
        """The section within which it may run beside its neighbours, if it is marked `[P]` or `(P)`."""
        return f"{self.heading} {self.key.rpartition('.')[0]}" if re.search(r"\[P\]|\(P\)", self.words) else ""


def boxes(lines: Sequence[Line]) -> list[Item]:
    """The boxes that are tasks. Among spec-kit's ids, a box without one is a criterion or part of a review."""
    found = list(_items(lines))
    outer = [item for item in found if not item.nested]
    if any(re.match(r"(?:T|TASK)[-_]?\d{3}", item.key) for item in found):
        return [item for item in found if item.family in ("T", "TASK")]
    letters = {item.family for item in found} - {"", "1", "AC", "CHK"}
    for families in (letters - {"FR", "NFR", "REQ", "SC", "US"} if letters & {"T", "TASK"} else (), ("1",), letters):
        named = [item for item in found if item.family in families]
        if named and 2 * len(named) >= len(_unreviewed(outer)):
            # OpenSpec counts every box, and people add tasks without numbering them.
            plain = [item for item in outer if not item.key and not re.search(_REVIEW, item.heading)]
            return sorted(named + plain) if families == ("1",) else named
    return [item._replace(key="", title=item.words) for item in _unreviewed(outer)]


def read(lines: Sequence[Line], items: Sequence[Item]) -> tuple[list[Story], list[Line], list[Story]]:
    """The stories, the lines that belong to none, and the groups: `1` or `1.0`, where there is a `1.1`."""
    stories, headings, groups = [], [], dict[str, Story]()
    taken, marks = set[int](), _legend(lines)
    stems = {item.key.rpartition(".")[0] for item in items if not item.key.endswith(".0")} - {""}
    # Kiro stars what is optional. One that the work has already gone past was left on purpose.
    optional = {item.key for item in items if re.match(r"[^\]]*\]\*", lines[item.start].text)}
    reached = max((item.start for item in items if markdown.is_ticked(item.mark)), default=0)
    ends = [min(item.end, following.start) for item, following in pairwise(items)] + [item.end for item in items[-1:]]
    read = keyed(_story(item, lines[item.start + 1 : end], marks) for item, end in zip(items, ends, strict=True))
    for item, end, story in zip(items, ends, read, strict=True):
        group = groups.get(item.key.rpartition(".")[0])
        is_passed = item.start < reached or (group and group.state == "done")
        if is_passed and story.state == "todo" and item.key in optional:
            story = story._replace(priority=math.inf)
        story = story._replace(parents=(group.key,) if group else ())
        if (stem := item.key.removesuffix(".0") if end < item.end else item.key) in stems:
            groups[stem] = story
            if not _is_all_that_is_left(item, stem, items):
                headings.append(story)
                continue
        stories.append(story._replace(why=paragraphs(_part_of(group, item), story.why)))
        taken.update(range(item.start, end))
    rest = [line for at, line in enumerate(lines) if at not in taken]
    if _is_a_sequence(items):
        sections = {story.key: item.parallel_in for item, story in zip(items, read, strict=True)}
        return stages.in_sequence(stories, [sections[each.key] for each in stories], optional), rest, headings
    return stages.in_waves(stories, lines, optional), rest, headings


def _is_all_that_is_left(group: Item, stem: str, items: Sequence[Item]) -> bool:
    """An open box over ticked ones must be a task, or the plan would read as finished."""
    inside = (item for item in items if item.key.startswith(f"{stem}.") and item != group)
    return not markdown.is_ticked(group.mark) and all(markdown.is_ticked(item.mark) for item in inside)


def _is_a_sequence(items: Sequence[Item]) -> bool:
    """Where some tasks are marked as parallel, the others are not. spec-kit's phases say so even with no mark."""
    in_phases = (re.match(r"T\d{3}", item.key) and re.match(r"(?i)\W*phase\b", item.heading) for item in items)
    return any(in_phases) or any(item.parallel_in for item in items)


def _part_of(group: Story | None, item: Item) -> str:
    if group:
        return f"Part of: {group.title}"
    return f"Part of: {item.heading}" if item.heading else ""


def _legend(lines: Sequence[Line]) -> dict[str, str]:
    """The marks that the file's own key says are not to be worked on. `[-]` is "dropped" to some, "begun" to others."""
    marks, under_key = dict[str, str](), False
    for line in lines:
        is_key = bool(re.match(r"(?i)\W*(?:\w+ )?(?:legend|key)\W*(?::|$)", line.text))
        under_key = is_key or (under_key and not line.heading[0])
        for mark, words in re.findall(r"\[([^\w\s\]])\]([^\[]*)", line.text) if under_key else ():
            states = (state_of(word) for word in words.split()[:3])
            marks.setdefault(mark, next((each for each in states if each in ("dismissed", "blocked")), "todo"))
    return marks


def _unreviewed(items: list[Item]) -> list[Item]:
    return [item for item in items if not re.search(_REVIEW, item.heading)] or items


def _items(lines: Sequence[Line]) -> Iterator[Item]:
    heading, outer_end = "", 0
    for at, line in enumerate(lines):
        if (depth := line.heading[0]) and depth > 1:
            heading = markdown.bare(line.heading[1])
        if not (box := markdown.box(line)):
            continue
        end = _end(lines, at)
        words = markdown.bare(box[1])
        match = _ITEM.fullmatch(words)
        key, title = (match["key"], match["title"]) if match and _is_id(match) else ("", words)
        yield Item(at, end, heading, at < outer_end, box[0], words, key, title)
        outer_end = max(outer_end, end)


def _is_id(match: re.Match[str]) -> bool:
    """Not the start of "3 retries at most", "S3 bucket" or "v2 of the API"."""
    key = match["key"]
    if match["word"] or re.fullmatch(
        r"T\d+\S*|[A-Z]+(?:-[A-Z]+)*-[A-Z]?\d\S*|[A-Z]*\d+[a-z]?\.\d\S*|[A-Z]+\d{3}\w?", key
    ):
        return True
    return bool(match["mark"]) and not key[0].islower()


def _end(lines: Sequence[Line], start: int) -> int:
    """A box holds what is indented under it, with any code block that opens there."""
    for at in range(start + 1, len(lines)):
        line = lines[at]
        if line.text and line.indent <= lines[start].indent and not (line.is_code and lines[at - 1].is_code):
            return at
    return len(lines)


def _story(item: Item, lines: Sequence[Line], marks: Mapping[str, str]) -> Story:
    title = re.sub(rf"^{_TAGS}|\s*\(P\)$", "", item.title)
    while (
        lines
        and lines[0].text
        and not lines[0].is_code
        and not re.match(rf"\s*(?:{BULLET}|[*_>|#]|[\w ]+:)", lines[0].text)
    ):
        title, lines = f"{title} {markdown.bare(lines[0].text)}", lines[1:]
    after = re.search(_INLINE_AFTER, title)
    is_known = markdown.is_ticked(item.mark) or item.mark in ("", *marks)
    is_done = markdown.is_ticked(item.mark) and all(
        markdown.is_ticked(box[0]) for box in map(markdown.box, lines) if box
    )
    story = Story(
        key=item.key,
        title=title,
        state="done" if is_done else marks.get(item.mark, "todo"),
        unknown="" if is_known else f"the mark `[{item.mark}]`",
        after=markdown.dependencies(after[1]) if after else (),
        paths=tuple(dict.fromkeys(re.findall(_PATH, title))),
    )
    story = markdown.described(story, lines)
    if story.state == "done" and not is_done:  # The box decides, whatever a `Status:` line under it says.
        story = story._replace(state="todo")
    if story.done_when:
        return story
    # With nothing called a criterion, a flat list of steps says what must be done.
    said = story.why.split("\n")
    steps = [line for line in said if re.match(rf"{BULLET}(?![*_]+[\w ]+:)\S", line)]
    if any(line.startswith(" ") for line in said):
        return story
    rest = "\n".join(line for line in said if line not in steps).strip()
    return story._replace(why=rest, done_when=tuple(re.sub(f"^{BULLET}", "", step) for step in steps))
