"""Read a Markdown PRD, where each story is a heading and the checkboxes under it are its criteria."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from teamlore.tasks.story import Story, priority_of
from teamlore.text.markdown import Line
from teamlore.transfer.plans import markdown
from teamlore.transfer.plans.markdown import DONE, KEY

_STORY = re.compile(
    rf"(?P<lead>(?:\[[ xX]\]|[^\w\[])*)(?:[\d.]+\s+(?=\D))?(?:(?P<word>(?i:user story|story|task))\s+#?)?"
    rf"\[?(?P<key>{KEY})\]?(?:\s*[:：.、)|—–-]+\s*|\s+|$)(?P<title>.*)"
)
_PRIORITY = r"\s*[(\[](?:(?i:priority):? *([^()\[\]]+)|(P\d))[)\]]"
# Requirements, risks, phases and the like are numbered in the same way, and are not work to do.
_OTHER = r"n?fr|req|r|sc|ac|adr|dec|d|q|oq|risk|g|goal|kpi|m|v|p|phase|epic|e|uc|tc|rfc|iso|utf|chk"
# A document that numbers these is numbering its sections, and not its work.
_SECTION = r"(?i)(?:\S+ )?(?:overview|introduction|background|summary|goals|objectives|scope|requirements|risks)"
_BOLD_DEPTH = 7


def read(lines: Sequence[Line], *, sure: bool) -> tuple[list[Story], list[Line]]:
    """The stories, and the lines that belong to none. Unless `sure` of a plan, only `US-1` and its like count."""
    found = {at: each for at, line in enumerate(lines) if (each := _opening(line)) and _kind(each[1])}
    family = _family([match for _, match in found.values()], sure)
    starts = {at: (depth, match) for at, (depth, match) in found.items() if _kind(match) in family}
    if any(depth < _BOLD_DEPTH for depth, _ in starts.values()):
        starts = {at: each for at, each in starts.items() if each[0] < _BOLD_DEPTH}
    return _cut(lines, starts)


def numbered(lines: Sequence[Line]) -> tuple[list[Story], list[Line]]:
    """The same for headings that have only a number, at the depth that has most of them."""
    found = {at: each for at, line in enumerate(lines) if (each := _opening(line)) and each[1]["key"][0].isdigit()}
    found = {at: each for at, each in found.items() if not re.match(r"\d{4}", each[1]["key"])}  # A date.
    if any(re.fullmatch(_SECTION, match["title"]) for _, match in found.values()):
        return [], list(lines)
    depths = Counter(depth for depth, _ in found.values())
    usual = max(depths, key=lambda depth: (depths[depth], depth), default=0)
    return _cut(lines, {at: each for at, each in found.items() if each[0] == usual})


def _cut(lines: Sequence[Line], starts: Mapping[int, tuple[int, re.Match[str]]]) -> tuple[list[Story], list[Line]]:
    stories, rest, at = [], [], 0
    while at < len(lines):
        if at not in starts:
            rest.append(lines[at])
            at += 1
            continue
        depth, match = starts[at]
        ends = (n for n in range(at + 1, len(lines)) if n in starts or 0 < lines[n].heading[0] <= depth)
        end = next(ends, len(lines))
        stories.append(_story(match, lines[at + 1 : end]))
        at = end
    return stories, rest


def _opening(line: Line) -> tuple[int, re.Match[str]] | None:
    depth, words = line.heading
    if not depth and not line.is_code and line.text.startswith("**"):
        depth, words = _BOLD_DEPTH, line.text
    match = _STORY.fullmatch(markdown.bare(words)) if depth else None
    return (depth, match) if match else None


def _kind(match: re.Match[str]) -> str:
    """What a key starts with, such as `us`. Empty for a heading that is only numbered."""
    letters = re.match("[A-Z]*", match["key"])
    return (match["word"] or (letters[0] if letters and not match["key"][len(letters[0])].islower() else "")).lower()


def _family(matches: list[re.Match[str]], sure: bool) -> set[str]:
    kinds = Counter(map(_kind, matches))
    if "us" in kinds or not sure:
        return {"us"}
    named = [kind for kind in ("user story", "story", "task") if kind in kinds]
    return set(named[:1]) or {kind for kind in kinds if not re.fullmatch(_OTHER, kind)}


def _story(match: re.Match[str], lines: Sequence[Line]) -> Story:
    title = match["title"]
    priority = re.search(_PRIORITY, title)
    boxes = [markdown.is_ticked(box[0]) for box in map(markdown.box, lines) if box]
    story = Story(
        key=match["key"],
        title=re.sub(f"{DONE}|{_PRIORITY}", "", title).strip(),
        state="done" if re.search(DONE, f"{match['lead']} {title}") else "todo",
        priority=priority_of(priority[1] or priority[2]) if priority else None,
    )
    story = markdown.described(story, lines)
    # Its boxes speak only where its status does not.
    is_ticked = boxes and all(boxes) and story.state == "todo" and not any(map(markdown.is_status, lines))
    return story._replace(state="done") if is_ticked else story
