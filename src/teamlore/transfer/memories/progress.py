"""Read a loop's progress log: the patterns at its top, and what each story did and taught."""

import re
from collections.abc import Iterator

from teamlore.text.dates import DATE
from teamlore.text.markdown import BULLET
from teamlore.transfer.memories import outline
from teamlore.transfer.memories.entry import Entry, date_in
from teamlore.transfer.memories.outline import Block

_KEY = r"(?<![\w/.-])(?:[A-Z]{1,12}(?:-[A-Z]+)*-[A-Z]?\d+[a-z]?(?:\.\d+)*|[ST]\d+[a-z]?)(?![\w/-])"
_LESSONS = r"(?i)\b(?:learn(?:ings?|ed|t)|lessons?|gotchas?|pitfalls?|patterns?|conventions|discoveries|insights)\b"
_LABEL = re.compile(r"[*_]*([A-Za-z][\w /&'()-]{1,50}?)[*_]*(?::[*_]*\s*(.*)|(?<=\*\*))")
_DID = r"(?i)what was (?:implemented|done)|implement(?:ed|ation)|summary|notes?|changes|outcome|result"
_NOTHING = r"(?i)\W*(?:none|n/a|nothing)(?: yet| new| so far)?\W*|[(\[{<].*[)\]}>]|\W*"


def recognises(name: str, text: str) -> bool:
    """A memory bank has a progress.md too, so that name alone is not enough."""
    if re.search(r"(?i)(?<![a-z])progress[^.]*\.(?:txt|log)(?:\.|$)", name):
        return True
    signs = r"(?im)^#+ +(?:ralph\b.*progress|codebase patterns *$)|^[ \t*#-]*learnings for future iterations"
    return "progress" in name.lower() and bool(re.search(signs, text))


def read(text: str) -> list[Entry]:
    """An entry's `story` is the key that its heading names. What a story did has the type `done`."""
    found: list[Entry] = []
    if "Made by teamlore" in text[:200]:  # It only repeats the store's own records.
        return found
    for section in outline.sections(text, opener=r"\*\*|\[?\d{4}-|[\w ]+:"):
        headings = section.headings[::-1]
        story, date = next(filter(None, map(_story_in, headings)), ""), date_in(*headings)
        own = headings[0] if headings else ""
        if re.search(_LESSONS, own) and not _story_in(own):
            entries = [lesson for block in section.blocks for lesson in _lessons(block, own)]
        else:
            entries = list(_logged(section.blocks, bool(story)))
        found += [each._replace(story=each.story or story, date=each.date or date) for each in entries]
    return found


def _story_in(heading: str) -> str:
    """`US-001` anywhere, or a slug or number after the date."""
    dated = re.search(
        rf"{DATE}[^-—–]*[-—–:] +(?:(?:story|task) )?([\w.]+(?:-[\w.]+)+|[\d.]+)(?::|$| [-—–])", heading, re.I
    )
    return found[0] if (found := re.search(_KEY, heading)) else dated[1] if dated else ""


def _logged(blocks: list[Block], in_story: bool) -> Iterator[Entry]:
    """The lessons under any label that announces some, and the first words on what was done."""
    under, told = "", False
    for block in (each for each in blocks if each.kind != "code"):
        lead, rest = outline.lead_and_rest(block)
        name, said = _label(lead, has_list=bool(rest))
        if block.kind == "rule":
            under = ""
        elif re.search(_LESSONS, name) and len(name.split()) < 7:
            # A label with nothing under it is followed by its list.
            under = "" if said or rest else name
            yield from _lesson(block.line, said, "", name)
            yield from _lessons_in(rest, block.line, name)
        elif under and block.kind != "paragraph":
            yield from _lessons(block, under)
        else:
            under = ""
            if not in_story:
                yield from _one_liners(block)
            elif not told and (done := _work_done(block)):
                told = True
                yield done


def _label(lead: str, *, has_list: bool) -> tuple[str, str]:
    """A block's label, and the words after it. Words that head a list are a label too."""
    if label := _LABEL.fullmatch(lead):
        return label[1], label[2] or ""
    return lead if has_list else "", ""


def _work_done(block: Block) -> Entry | None:
    lead, rest = outline.lead_and_rest(block)
    name, said = _label(lead, has_list=bool(rest))
    if not re.fullmatch(_DID, name) and (name or block.kind == "paragraph"):
        return None
    if words := said if name else lead:
        return Entry(block.line, words, rest, type="done")
    first = next((outline.lead_and_rest(each)[0] for each in _blocks(rest, 0)), "")
    return Entry(block.line, first, rest if "\n" in rest else "", type="done") if first else None


def _one_liners(block: Block) -> Iterator[Entry]:
    """Some loops write one dated line a story."""
    for number, line in enumerate(block.text.split("\n"), block.line):
        if (date := date_in(line)) and (key := re.search(_KEY, line)) and line.index(date) < 4:
            words = line[key.end() :].strip(" :-—–|]")
            if " " in words:
                yield Entry(number, words, type="done", date=date, story=key[0])


def _blocks(text: str, line: int) -> list[Block]:
    return [block._replace(line=block.line + line) for each in outline.sections(text) for block in each.blocks]


def _lessons(block: Block, under: str) -> Iterator[Entry]:
    if block.kind in ("rule", "code") or re.match(r"(?i)started:|<!--", block.text):
        return
    lead, rest = outline.lead_and_rest(block)
    name, said = _label(lead, has_list=bool(re.match(BULLET, rest)))
    if len(name.split()) >= 4 or not re.search(rf"{_LESSONS}|context", name):
        yield from _lesson(block.line, lead, rest, under)
    elif said:
        yield from _lesson(block.line, said, rest, name)
    else:
        yield from _lessons_in(rest, block.line, name)


def _lessons_in(text: str, line: int, under: str) -> Iterator[Entry]:
    for block in _blocks(text, line):
        yield from _lessons(block, under)


def _lesson(line: int, title: str, body: str, under: str) -> Iterator[Entry]:
    if not re.fullmatch(_NOTHING, title):
        yield Entry(line, title, body, type="gotcha" if re.search(r"(?i)gotcha|pitfall|lesson", under) else "fact")
