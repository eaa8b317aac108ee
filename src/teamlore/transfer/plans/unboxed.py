"""Read stories that have no checkbox: the rows of a table, or a plain list."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from teamlore.tasks.story import Story, state_of
from teamlore.text.markdown import BULLET, Line
from teamlore.transfer.plans import fields, markdown, prd
from teamlore.transfer.plans.markdown import KEY

_WORK = ("userstory", "story", "task")
_KEYS = (*fields.ID, "#", "no", "no.")


def table(lines: Sequence[Line]) -> tuple[list[Story], list[Line]]:
    """The rows of each table of stories or tasks, and the other lines. Columns are named as in a prd.json."""
    stories, taken = [], set[int]()
    for start, end in _tables(lines):
        names = _cells(lines[start])
        rows = [dict(zip(names, _cells(line), strict=False)) for line in lines[start + 2 : end]]
        keys = [next(iter(row.values())) for row in rows]
        has_keys = all(re.fullmatch(KEY, key) for key in keys)
        is_work = any(fields.plain(name).removesuffix("id") in _WORK for name in names)
        is_keyed = has_keys and fields.plain(names[0]) in (*_KEYS, *_WORK)
        has_status = bool(fields.spelled(rows[0], fields.STATUS))
        # Test cases are numbered T1 too, but have no status.
        is_work = is_work or all(re.match(r"(?:US|T|TASK)-?\d" if has_status else r"US-?\d", key) for key in keys)
        if (is_keyed and is_work) or (has_status and fields.plain(names[0]) == "task"):
            found = [_row(row, is_keyed) for row in rows]
            stories += [each for each in found if each.title or each.why]
            taken.update(range(start, end))
    return stories, [line for at, line in enumerate(lines) if at not in taken]


def boxed(lines: Sequence[Line]) -> list[Line]:
    """`lines` with a box on each outer bullet. It is ticked where the bullet or its heading says so."""
    found, under_done = [], False
    for line in lines:
        if line.heading[0]:
            under_done = state_of(markdown.bare(line.heading[1])) == "done"
        if not line.is_code and (bullet := re.match(rf"{BULLET}(\S.*)", line.text)):
            words, ticks = re.subn(markdown.DONE, "", bullet[1])
            mark = "x" if ticks or under_done or words.startswith("~~") else " "
            line = line._replace(text=f"- [{mark}] {words.strip()}")
        found.append(line)
    return found


def is_only_a_list(lines: Sequence[Line]) -> bool:
    """Among prose, a bullet is as likely a remark as a task."""
    return all(not line.text or line.heading[0] or re.match(rf"{BULLET}|\s|-+$", line.text) for line in lines)


def _row(row: dict[str, str], is_keyed: bool) -> Story:
    key = row.pop(next(iter(row))) if is_keyed else ""
    cells = {name: re.sub(r"(?i)\s*<br ?/?>\s*", "\n", cell) for name, cell in row.items()}
    return prd.story({name: re.sub(r"^\[[xX]\]", "done", cell) for name, cell in cells.items()}, key)


def _tables(lines: Sequence[Line]) -> Iterator[tuple[int, int]]:
    start = 0
    for has_cells, run in groupby(lines, lambda line: "|" in line.text and not line.is_code):
        end = start + len(list(run))
        if has_cells and end > start + 2 and re.fullmatch(r"[\s|:-]+", lines[start + 1].text):
            yield start, end
        start = end


def _cells(line: Line) -> list[str]:
    return [markdown.bare(cell).replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line.text.strip().strip("|"))]
