"""What a Markdown PRD and a checklist share: their lines, and the text under one story."""

import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from teamlore.tasks.story import Story, priority_of, state_of
from teamlore.text.plain import one_line
from teamlore.transfer.memories.outline import BULLET, marked

KEY = r"(?:[A-Za-z]{1,12}[-_]){0,3}[A-Za-z]{0,4}\d+[a-z]?(?:[.-]\d+[a-z]?)*"
DONE = r" ?(?:✅|✔️?|\[[xX]\]|[(\[](?i:done|completed?)[)\]]|[—–-] (?:DONE|COMPLETED?)$)"
_BOX = re.compile(rf"\s*(?:{BULLET})\[(.?)\](?!\()\*?\s*(\S.*)")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(\S.*)")
_LABEL = re.compile(rf"\s*(?:{BULLET}|(#+\s+))?[*_]*([A-Za-z][A-Za-z' -]{{1,40}}?)[*_]*\s*(?:([:：])[*_]*\s*(.*)|$)")
_CRITERIA = (
    r"(?:acceptance|success)(?: criteria| scenarios| tests?)?|criteria|done when|definition of done|ac|.*verif\w+"
)
_AFTER = r"depends(?: on)?|dependenc(?:y|ies)|blocked by"
_CHECKS = r"checks?|(?:test|verify|verification|validation) commands?"


class Line(NamedTuple):
    text: str
    code: bool = False

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    @property
    def heading(self) -> tuple[int, str]:
        """Its depth and words, or 0 for a line that is no heading."""
        found = None if self.code else _HEADING.match(self.text)
        return (len(found[1]), re.sub(r" #+$", "", found[2])) if found else (0, "")

    @property
    def box(self) -> tuple[str, str] | None:
        """A checkbox's mark and words."""
        found = None if self.code else _BOX.match(self.text)
        return (found[1], found[2]) if found and found[1] in " xX-~/!>✓✔✅" else None


def lines_of(text: str) -> list[Line]:
    """Without front matter and comments, where templates keep their examples."""
    found, in_comment = [], False
    for _, line, code in marked(text):
        if in_comment or (not code and line.lstrip().startswith("<!--")):
            in_comment = "-->" not in line
        else:
            found.append(Line(line.expandtabs(4), code))
    return found


def is_ticked(mark: str) -> bool:
    return mark in ("x", "X", "✓", "✔", "✅")


def bare(text: str) -> str:
    """A title without the emphasis around its words."""
    return one_line(re.sub(r"(?<![\w/])\*\*(?=[^\s/])|(?<=[^\s/])\*\*(?![\w/])|~~", "", text))


def joined(lines: Sequence[Line]) -> str:
    """As text, without the blank lines and rules at either end."""
    said = [at for at, line in enumerate(lines) if line.text.strip(" -")]
    text = "\n".join(line.text for line in lines[said[0] : said[-1] + 1]) if said else ""
    return re.sub(r"\n{3,}", "\n\n", textwrap.dedent(text))


def dependencies(text: str) -> tuple[str, ...]:
    """The keys in "T001, T002 (the schema)". Prose such as "None; needs Python 3.12" names none."""
    text = re.sub(r"\([^()]*\)|\b(?:user stor(?:y|ies)|stor(?:y|ies)|tasks?|and)\b|[`*\[\]#]", " ", text, flags=re.I)
    return tuple(found[1] for part in re.split(r"[,;&+]|\s{2,}", text) if (found := re.match(rf"\s*({KEY})", part)))


def described(story: Story, lines: Sequence[Line]) -> Story:
    """`story` with what the lines under it say: criteria, dependencies, priority and state. The rest is its reason."""
    criteria, rest = list[str](), list[Line]()
    opened: Line | None = None  # The label that criteria stand under.
    wraps = -1  # The indent of the criterion that a deeper line would continue.
    for line in lines:
        label = None if line.code or line.box else _LABEL.fullmatch(line.text)
        name, value = (label[2].lower().strip(), (label[4] or "").strip(" _")) if label else ("", "")
        bullet = None if line.code else re.match(rf"\s*{BULLET}(.*)", line.text)
        if opened and re.match(rf"\s*{BULLET}", opened.text) and line.text and line.indent <= opened.indent:
            opened = None
        if label and (label[3] or not bullet) and re.fullmatch(_CRITERIA, name):
            opened, wraps = line, -1
            criteria += [value] if value else []
        elif value and (told := _with_field(story, name, value)):
            story = told
        elif line.box or (opened and bullet):
            criteria.append(line.box[1] if line.box else bullet[1] if bullet else "")
            wraps = line.indent
        elif 0 <= wraps < line.indent and not line.code:
            criteria[-1] += " " + line.text
        else:
            rest.append(Line(value) if name == "description" and label and (label[1] or label[3]) else line)
            opened, wraps = (None, -1) if line.text else (opened, wraps)
    return story._replace(why=joined(rest), done_when=tuple(filter(None, map(one_line, criteria))))


def _with_field(story: Story, name: str, value: str) -> Story | None:
    if re.fullmatch(_AFTER, name) and (keys := dependencies(value)):
        return story._replace(after=story.after + keys)
    if name == "priority":
        return story._replace(priority=priority_of(value))
    if name in ("status", "passes"):
        state = "done" if re.match(r"\[[xX]\]", value) else state_of(value)
        return story._replace(state=state if story.state == "todo" else story.state)
    if name in ("file", "files") and re.fullmatch(r"(?:`[^`\s]+`[,\s]*)+", value):
        return story._replace(paths=tuple(dict.fromkeys((*story.paths, *re.findall(r"`([^`]+)`", value)))))
    if re.fullmatch(_CHECKS, name) and re.fullmatch(r"(?:`[^`]+`[,\s]*)+", value):
        return story._replace(checks=story.checks + tuple(re.findall(r"`([^`]+)`", value)))
    return None
