"""The options that a record lists, in whatever shape it lists them."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from teamlore.records.adr.fields import is_blank
from teamlore.records.adr.outline import Block, bold_lead, plain
from teamlore.records.adr.sections import under
from teamlore.records.adr.why import prose
from teamlore.records.adr.words import fold

_MOST = 30
_MARK = re.compile(
    r"(?:(?i:option|alternative|alt|approach|solution|opci[oó]n|opção|方案|案) ?#?\(?([A-Za-z]|\d\d?)\b\)?"
    r"|\(([A-Za-z]|\d\d?)\)|([A-Za-z]|\d\d?)(?=[.):] | [-–—] ))[ .):：–—-]*"
)
NAMED_OPTION = re.compile(r"\W*(?i:option|alternative) #?(?:[A-Z]|\d\d?)\b")
_WON = r"chosen|selected|accepted|adopted|preferred|recommended|winner|picked|this (?:adr|decision|proposal)"
_LOST = r"rejected|discarded|dismissed|declined|ruled out|not (?:chosen|selected|adopted)"
_TAG = re.compile(rf"(?i)[(\[](?:(?P<won>{_WON})|{_LOST})\b[^()\[\]]*[)\]]|[-–—:←] ?(?:(?P<last>{_WON})|{_LOST})\W*$")
_VERDICT = r"(?i)(?:^|[.;] )\W*(?:(?:status|verdict|decision|outcome|result)\W+)?(?:{})(?: *[.:;!—–]| because| *$)"
_AGAINST = re.compile(
    rf"(?i)\W*(?:(?:why |reasons? (?:for )?)?(?:{_LOST}|rejection)(?: because| reason)?|why not(?=:|\W*$)|bad, because"
    r"|(?:cons?|bad|disadvantages?|drawbacks?|downsides?|negatives?|nachteile|contras)(?=:|\W*$))\b[ .:,–—-]*"
)
_FOR = re.compile(r"(?i)\W*(?:good, because|(?:pros?|good|advantages?|benefits?|vorteile)(?=:|\W*$))\b[ .:,–—-]*")
_LEAD_IN = (
    r"(?i)^(?:(?:the|an?|one|another) (?:\w+ )?(?:alternative|option) (?:is|was|would be)"
    r"|we \w* ?considered) (?:to )?"
)
_CRITERIA = r"|criteri\w+|features?|aspects?|dimensions?|factors?|requirements?|property|concerns?|capability"


class Option(NamedTuple):
    name: str
    mark: str = ""  # Its letter or number.
    detail: str = ""
    against: str = ""
    merits: str = ""
    won: bool = False
    lost: bool = False


def listed(blocks: Sequence[Block], *, in_prose: bool) -> list[Option]:
    """The options in a section. `in_prose` allows one to a paragraph, where there is no other structure."""
    options = _listed(blocks, in_prose)
    marked = [option for option in options if option.mark]
    if len(marked) == 1 < len(options) and marked[0].mark.isalpha() and marked[0].mark != "a":
        # A letter on its own is a name, as in "C: fast".
        [lone] = marked
        named = lone._replace(name=lone.mark.upper(), mark="", detail=f"{lone.name} {lone.detail}".strip())
        return [named if option is lone else option for option in options]
    return options


def _listed(blocks: Sequence[Block], in_prose: bool) -> list[Option]:
    start = next((at for at, block in enumerate(blocks) if _opens_option(block)), None)
    if start is None:
        return _in_text(blocks, in_prose)
    first = blocks[start]
    if first.kind == "row":
        return _in_table([block for block in blocks if block.columns == first.columns])
    headed = [at for at, block in enumerate(blocks) if block.kind == "heading" and _opens_option(block)]
    if headed and NAMED_OPTION.match(blocks[headed[0]].text):
        first = blocks[headed[0]]
    end = headed[0] if headed and first.kind != "heading" else len(blocks)
    starts = [
        at
        for at, block in enumerate(blocks[:end])
        if (block.kind, block.depth) == (first.kind, first.depth) and _opens_option(block)
    ][:_MOST]
    if first.kind == "text":
        ends = [*starts[1:], end]
        return [option_at(blocks[at], blocks[at + 1 : stop]) for at, stop in zip(starts, ends, strict=True)]
    return [option_at(blocks[at], under(blocks, at)) for at in starts]


def _opens_option(block: Block) -> bool:
    if block.kind == "row":
        return True
    if block.role or _AGAINST.match(block.text) or _FOR.match(block.text) or is_blank(block.text):
        return False
    if block.kind == "text":
        return not block.depth and bool(bold_lead(block.source)[0] or NAMED_OPTION.match(block.text))
    return not re.fullmatch(r"(?i)(?:\w+ )?(?:comparison|evaluation|analysis|matrix)(?: \w+)?", fold(block.text))


def option_at(block: Block, inside: Sequence[Block]) -> Option:
    name, rest = (block.text, "") if block.kind == "heading" else bold_lead(block.source)
    option = _option(name, rest)
    detail = " ".join(filter(None, (option.detail, prose([b._replace(role="") for b in inside[:40]]))))
    texts = [option.detail, *(block.text for block in inside[:40])]
    return option._replace(
        detail=detail,
        against=option.against or _side(inside[:40], _AGAINST, _FOR),
        merits=_side(inside[:40], _FOR, _AGAINST),
        won=option.won or _any(_VERDICT.format(_WON), texts),
        lost=option.lost or _any(_VERDICT.format(_LOST), texts),
    )


def _option(name: str, rest: str) -> Option:
    """An option from its bold name, which may be empty, and the rest of its line."""
    rest = re.sub(r"^:(?:white|heavy)_check_mark:", "✅", rest).removeprefix(":x:")
    tag = _TAG.search(name) or _TAG.match(rest.lstrip()) or (None if name else _TAG.search(rest))
    ticked = re.search("[✅✔✓⭐]", name or rest[:2] + rest[-2:]) or rest.lower().startswith("[x]")
    won = bool(ticked or (tag and (tag["won"] or tag["last"])))
    name, rest = (re.sub(r"^\[[ xX]\]|[✅✔✓⭐❌✗\ufe0f]", "", _TAG.sub("", text)).strip() for text in (name, rest))
    mark = _MARK.match(name or rest)
    if mark:
        name, rest = (name[mark.end() :], rest) if name else ("", rest[mark.end() :])
    if not name:
        name, rest = _name_and_rest(rest.lstrip(" :–—-"))
    rest = rest.lstrip(" .:,–—-")
    reason = re.search(rf"(?i)(?:^|[.;,—–] )(?:(?:{_LOST})(?: because|[.:,]| [–—-])|cons?:) (.+)", rest)
    return Option(
        name=name.strip(" .:,–—-") or (mark[0].strip(" .:") if mark else ""),
        mark=(mark[1] or mark[2] or mark[3]).lower() if mark else "",
        detail=rest,
        against=reason[1] if reason else "",
        won=won,
        lost=bool(tag) and not won,
    )


def _name_and_rest(text: str) -> tuple[str, str]:
    masked = re.sub(r"`[^`]*`|\([^()]*\)|\"[^\"]*\"", lambda match: "x" * len(match[0]), text)
    cut = re.search(r" [-–—]+ |—|: |：|(?<!e\.g)(?<!i\.e)(?<!vs)\. (?=[A-Z])|,? (?=because \w|but |which )", masked)
    return (text[: cut.start()], text[cut.end() :]) if cut else (text, "")


def _side(blocks: Sequence[Block], wanted: re.Pattern[str], other: re.Pattern[str]) -> str:
    """What is said against an option, or for it."""
    points = []
    inside = False
    for block in blocks:
        if block.kind == "row":
            cells = zip(block.columns, block.cells, strict=False)
            points += [plain(cell) for column, cell in cells if wanted.match(plain(column))]
        elif label := wanted.match(block.text):
            point = block.text[label.end() :]
            inside = not point
            # A verdict says more than a list of drawbacks does.
            points.insert(0 if re.search(f"(?i){_LOST}", label[0]) else len(points), point)
        elif block.kind != "item" or other.match(block.text):
            if inside and block.kind == "text" and not any(points) and not other.match(block.text):
                points.append(block.text)
            inside = False
        elif inside or block.text.startswith(("❌", "👎", "➖") if wanted is _AGAINST else ("✅", "👍", "➕")):
            points.append(block.text.lstrip("❌👎➖✅👍➕ "))
    return "; ".join(point.rstrip(".") for point in points if not is_blank(point))


def _in_table(rows: Sequence[Block]) -> list[Option]:
    table = [[plain(cell) for cell in row[:_MOST]] for row in (rows[0].columns, *(row.cells for row in rows[:_MOST]))]
    columns = [fold(column) for column in table[0]]
    if _AGAINST.match(columns[0]) or _FOR.match(columns[0]):
        return []
    if not re.fullmatch(_CRITERIA, columns[0]) or any(map(_AGAINST.match, columns)):
        return [_in_row(columns, cells[:12]) for cells in table[1:]]
    # Each option has a column.
    cons = next((cells for cells in table[1:] if _AGAINST.match(cells[0])), [])
    pairs = zip_longest(table[0][1:], cons[1:], fillvalue="")
    return [_option(name, "")._replace(against=con) for name, con in pairs if fold(name) not in ("weight", "notes", "")]


def _in_row(columns: Sequence[str], cells: Sequence[str]) -> Option:
    title, rest = cells[0], list(zip(columns, cells, strict=False))[1:]
    if rest and re.fullmatch(r"(?i)(?:option )?\w?\d?", mark := fold(cells[0])):
        title = f"({mark.split()[-1]}) {cells[1]}" if mark else cells[1]
        rest = rest[1:]
    option = _option(title, "")
    said = [cell for _, cell in rest if cell]
    verdicts = [cell for name, cell in rest if re.search("verdict|decision|outcome|status|result|chosen", name)]
    against = [cell for name, cell in rest if _AGAINST.match(name) or re.search("why|reason|reject", name)]
    return option._replace(
        detail="; ".join(said),
        against="; ".join(filter(None, against)),
        merits="; ".join(cell for name, cell in rest if _FOR.match(name)),
        won=option.won or _any(rf"(?i)^(?:✅|\W*(?:{_WON}|yes)\b)", verdicts) or _any(_VERDICT.format(_WON), said),
        lost=option.lost or _any(rf"(?i)^(?:❌|\W*(?:{_LOST}))", verdicts),
    )


def _any(pattern: str, texts: Sequence[str]) -> bool:
    return any(re.search(pattern, text) for text in texts)


def _in_text(blocks: Sequence[Block], in_prose: bool) -> list[Option]:
    texts = [block.text for block in blocks[:_MOST] if block.kind == "text" and not block.text.endswith(":")]
    texts = [text for text in texts if not is_blank(text) and not re.match(r"(?i)none\b|no \w* ?(?:alt|opt)|tbd", text)]
    if len(texts) == 1:
        text = texts[0]
        if re.match(r"\(?[Aa1]\) ", text):
            return [_option("", part) for part in re.split(r"[,;]? (?=\(?[B-Hb-h2-9]\) )", text)]
        parts = re.split(r"; (?![^()]*\))" if "; " in text else r", (?:or |and )?(?![^()]*\))", text.rstrip("."))
        names = [re.sub(r" ?\([^()]*\)", "", part) for part in parts]
        if (in_prose or len(parts) > 1) and all(len(name.split()) <= (12 if "; " in text else 4) for name in names):
            return [_option("", re.sub(r" \(([^()]*)\)$", r": \1", part)) for part in parts]
    return [_option("", re.sub(_LEAD_IN, "", text)) for text in texts] if in_prose else []
