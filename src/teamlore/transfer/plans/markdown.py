"""What a Markdown PRD and a checklist share: their lines, and the text under one story."""

import re
import textwrap
from collections.abc import Sequence

from teamlore.tasks.story import Story, priority_of, with_status
from teamlore.text.markdown import BULLET, Line
from teamlore.text.plain import one_line
from teamlore.transfer.memories.outline import body_lines

KEY = r"(?:[A-Za-z]{1,12}[-_]){0,3}[A-Za-z]{0,4}\d+[a-z]?(?:[.-]\d+[a-z]?)*"
DONE = r" ?(?:✅|✔️?|\[[xX]\]|[(\[](?i:done|completed?)[)\]]|[—–-] (?:DONE|COMPLETED?)$)"
_BOX = re.compile(rf"\s*(?:{BULLET}|[-*])\[([^\[\]]{{0,12}})\](?!\()\*?\s*(\S.*)")
_RANGE = rf"\s*({KEY})(?:\s*(?:[–—-]|\.\.+|to|through)\s*({KEY}))?"
_LABEL = re.compile(rf"\s*(?:{BULLET}|(#+\s+))?[*_]*([A-Za-z][A-Za-z' -]{{1,40}}?)[*_]*\s*(?:([:：])[*_]*\s*(.*)|$)")
_CRITERIA = (
    r"(?:acceptance|success)(?: criteria| scenarios| tests?)?|criteria|done when|definition of done|ac|.*verif\w+"
)
_AFTER = r"depends(?: on)?|dependenc(?:y|ies)|blocked by"
_STATUS = ("status", "passes")
_CHECKS = r"checks?|(?:test|verify|verification|validation) commands?"


def box(line: Line) -> tuple[str, str] | None:
    """A checkbox's mark and words. Letters in brackets are a tag or a reference, unless a task's id follows them."""
    return None if line.is_code else _box(line.text)


def _box(text: str) -> tuple[str, str] | None:
    if not (found := _BOX.match(text)):
        return None
    mark = found[1].strip().removesuffix("\ufe0f")
    is_sign = len(mark) <= 2 and not re.search(r"[^\WxX]", mark)
    return (mark, found[2]) if is_sign or re.match(r"\**(?:T\d{3}|\d+\.\d*)\W", found[2]) else None


def is_open_box(text: str) -> bool:
    return bool((found := _box(text)) and not is_ticked(found[0]))


def is_status(line: Line) -> bool:
    name, value, _ = _label(line)
    return name in _STATUS and bool(value)


def lines_of(text: str) -> list[Line]:
    """Without front matter and comments, where templates keep their examples."""
    found, in_comment = [], False
    for line in body_lines(text):
        if in_comment or (not line.is_code and line.text.lstrip().startswith("<!--")):
            in_comment = "-->" not in line.text
        else:
            found.append(line._replace(text=line.text.expandtabs(4)))
    return found


def is_ticked(mark: str) -> bool:
    return mark in ("x", "X", "✓", "✔", "✅")


def bare(text: str) -> str:
    """A title without comments, and without the emphasis around its words."""
    return one_line(re.sub(r"(?<![\w/])\*\*(?=[^\s/])|(?<=[^\s/])\*\*(?![\w/])|~~|<!--[^`<>]*-->(?![^`]*`)", "", text))


def joined(lines: Sequence[Line]) -> str:
    """As text, without the blank lines and rules at either end."""
    said = [at for at, line in enumerate(lines) if line.text.strip(" -")]
    text = "\n".join(line.text for line in lines[said[0] : said[-1] + 1]) if said else ""
    return re.sub(r"\n{3,}", "\n\n", textwrap.dedent(text))


def dependencies(text: str) -> tuple[str, ...]:
    """The keys in "T001, T002 (the schema)". Prose such as "None; needs Python 3.12" names none."""
    text = re.sub(r"\([^()]*\)|\b(?:user stor(?:y|ies)|stor(?:y|ies)|tasks?|and)\b|[`*\[\]#]", " ", text, flags=re.I)
    named = (re.match(_RANGE, part) for part in re.split(r"[,;&+]|\s{2,}", text))
    return tuple("..".join(filter(None, found.groups())) for found in named if found)


def described(story: Story, lines: Sequence[Line]) -> Story:
    """`story` with what the lines under it say: criteria, dependencies, priority and state. The rest is its reason."""
    criteria, rest = list[str](), list[Line]()
    opened: Line | None = None  # The label that criteria stand under.
    wraps = -1  # The indent of the criterion that a deeper line would continue.
    for line in lines:
        name, value, is_marked = _label(line)
        if opened and _bullet(opened) is not None and line.text and line.indent <= opened.indent:
            opened = None
        if re.fullmatch(_CRITERIA, name) and (is_marked or _bullet(line) is None):
            opened, wraps = line, -1
            criteria.append(value)
        elif value and (told := _with_field(story, name, value)):
            story = told
        elif (criterion := _criterion(line, is_expected=bool(opened))) is not None:
            criteria.append(criterion)
            wraps = line.indent
        elif 0 <= wraps < line.indent and not line.is_code:
            criteria[-1] += " " + line.text
        else:
            rest.append(line._replace(text=value) if name == "description" and is_marked else line)
            if line.text:
                opened, wraps = None, -1
    return story._replace(why=joined(rest), done_when=tuple(filter(None, map(one_line, criteria))))


def _label(line: Line) -> tuple[str, str, bool]:
    """A label's name, its value, and whether a colon or a heading marks it as one."""
    label = _LABEL.fullmatch(line.text)
    if not label or line.is_code or box(line):
        return "", "", False
    return label[2].lower().strip(), (label[4] or "").strip(" _"), bool(label[1] or label[3])


def _bullet(line: Line) -> str | None:
    found = re.match(rf"\s*{BULLET}(.*)", line.text)
    return found[1] if found and not line.is_code else None


def _criterion(line: Line, *, is_expected: bool) -> str | None:
    if found := box(line):
        return found[1]
    return _bullet(line) if is_expected else None


def _with_field(story: Story, name: str, value: str) -> Story | None:
    if re.fullmatch(_AFTER, name) and (keys := dependencies(value)):
        return story._replace(after=story.after + keys)
    if name == "priority":
        return story._replace(priority=priority_of(value))
    if name in _STATUS:
        return with_status(story, value.removeprefix("[ ]").strip()) if story.state == "todo" else story
    if name in ("file", "files") and re.fullmatch(r"(?:`[^`\s]+`[,\s]*)+", value):
        return story._replace(paths=tuple(dict.fromkeys((*story.paths, *re.findall(r"`([^`]+)`", value)))))
    if re.fullmatch(_CHECKS, name) and re.fullmatch(r"(?:`[^`]+`[,\s]*)+", value):
        return story._replace(checks=story.checks + tuple(re.findall(r"`([^`]+)`", value)))
    return None
