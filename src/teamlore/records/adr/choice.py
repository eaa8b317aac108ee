"""Which options lost. Telling agents to avoid the winner is the worst mistake, so doubt lists nothing."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from teamlore.records.adr.options import NAMED_OPTION, Option, listed, option_at
from teamlore.records.adr.outline import Block, plain
from teamlore.records.adr.refusals import refusals
from teamlore.records.adr.sections import Section, find, under
from teamlore.records.adr.why import prose, shorten, y_statement
from teamlore.records.adr.words import OPTION_ROLES, fold
from teamlore.records.fields import RuledOut
from teamlore.text.plain import one_line

_OPTION_BYTES = 120
_REASON_BYTES = 200
_FILLER = "a an and are as at be by for from i in is it of on option or our that the this to use using we will with"
# From here on, a sentence gives its reasons or names what lost.
_ASIDE = (
    r"(?i)\b(?:because|since|instead of|rather than|over|not|cannot|\w+n['’]t|never|against|neglect\w*"
    r"|to achieve|accepting|in favou?r of|to replace|replacing|reject\w*|weil|car|porque)\b|(?<!e\.g)(?<!i\.e)\. |; "
)
_DOUBT = r"(?i)\b(?:but|however|no|not|too|would|lacks?)\b|n['’]t\b"
_LEFT_BEHIND = r"(?i)\b(?:replace|from|drop|remove|stop using|abandon|avoid)\b.*?(?:\b(?:with|to|by|for|and)\b|$)"


class _Match(NamedTuple):
    option: Option
    name: frozenset[str]
    share: float  # How much of what sets its name apart is in the statement.
    score: float  # How alike the two are.

    @property
    def is_near(self) -> bool:
        return self.share >= 0.75 or (self.share >= 0.5 and self.score >= 0.5)


def outcome(title: str, sections: Sequence[Section], blocks: Sequence[Block]) -> tuple[tuple[RuledOut, ...], str]:
    """The options that were not chosen, and the merits of the one that was."""
    statement, explicit = _statement(sections, blocks)
    refused, statement = ([], statement) if explicit else refusals(statement)
    lost: dict[str, RuledOut] = {}
    chosen: set[frozenset[str]] = set()
    merits = ""
    for role, offered in _lists(sections, blocks):
        options = [_refused(option, refused) for option in offered]
        has_winner = role in ("options", "comparison")
        won = [] if role == "rejected" else _winners(options, title, statement, explicit, has_winner)
        if not won and has_winner and not statement:
            won = [option for option in options if _key(option.name) == _key(title)]
        chosen |= {_words(option.name) for option in won}
        merits = merits or next((option.merits for option in won), "")
        for option in options:
            if option not in won and _key(option.name) and (won or option.lost or not has_winner):
                name = one_line(re.sub(r" ?(?:at )?https?://\S+", "", option.name) or option.name, _OPTION_BYTES)
                reason = re.sub(r"(?:see )?https?://\S+", "", option.against or option.detail)
                lost.setdefault(_key(name), RuledOut(name, shorten(reason, _REASON_BYTES)))
    known = chosen | {_words(_bare(option.option)) for option in lost.values()}
    for name, reason in refused:
        if _words(name) not in known:
            lost.setdefault(_key(name), RuledOut(one_line(name, _OPTION_BYTES), shorten(reason, _REASON_BYTES)))
    return tuple(lost.values()), merits


def _refused(option: Option, refused: Sequence[RuledOut]) -> Option:
    for name, reason in refused:
        if _words(name) == _words(_bare(option.name)):
            return option._replace(lost=True, against=option.against or reason)
    return option


def _lists(sections: Sequence[Section], blocks: Sequence[Block]) -> list[tuple[str, list[Option]]]:
    found = [
        (role, options)
        for role in OPTION_ROLES
        for inside in find(sections, role)[:1]
        if (options := listed(inside, in_prose=role in ("alternatives", "rejected")))
    ]
    headings = [at for at, block in enumerate(blocks) if block.kind == "heading" and not block.role][:60]
    if not found:
        named = [at for at in headings if NAMED_OPTION.match(blocks[at].text)]
        return [("options", [option_at(blocks[at], under(blocks, at)) for at in named])]
    described = [option_at(blocks[at], under(blocks, at)) for at in headings]
    # Pros and cons repeat the list, so they stand in for it only when it is missing.
    found = [entry for entry in found if entry[0] != "comparison"] or found
    return [(role, [_described(option, described) for option in options]) for role, options in found]


def _described(option: Option, described: Sequence[Option]) -> Option:
    """An option with what its own heading, further down, says of it."""
    same = [other for other in described if _key(other.name) == _key(option.name)]
    same = same or [other for other in described if _overlap(_words(other.name), _words(option.name)) >= 0.75]
    if len(same) != 1:
        return option
    return option._replace(
        against=same[0].against or option.against,
        merits=same[0].merits or option.merits,
        won=option.won or same[0].won,
    )


def _statement(sections: Sequence[Section], blocks: Sequence[Block]) -> tuple[str, bool]:
    """The sentence that states the choice, and whether it is labelled as one."""
    decisions = find(sections, "decision")
    for block in (*(block for inside in decisions for block in inside[:10]), *blocks):
        if block.role == "decision" and block.value and re.match(r"(?i)\W*(?:chose|select|gew)", block.source):
            return plain(block.value), True
    return next((text for inside in decisions if (text := prose(inside[:2]))), y_statement(blocks)), False


def _winners(options: Sequence[Option], title: str, statement: str, explicit: bool, has_winner: bool) -> list[Option]:
    """Every option that may have been chosen."""
    won = [option for option in options if option.won and not option.lost]
    standing = [option for option in options if not option.lost]
    quoted = re.match(r"[\"“'](.+?)[\"”'](?:,? because|[.,]?$|\. )", statement)
    if exact := _by_name(options, quoted[1] if quoted else re.split(r"(?i),? because|\. ", statement)[0]):
        return won + exact
    phrase = quoted[1] if quoted else re.split(_ASIDE, statement)[0]
    won += _by_mark(options, phrase, has_winner)
    if won:
        return won
    # The only one without a verdict against it has won, unless its own words say otherwise.
    if len(standing) == 1 < len(options) and (has_winner or not re.search(_DOUBT, standing[0].detail)):
        return standing
    words = _words(phrase if explicit else re.sub(_LEFT_BEHIND, " ", phrase))
    if has_winner:
        return _closest(_matches(standing, words), explicit)
    # A list of alternatives may hold the winner all the same, and only the title may name it.
    titled = _words(re.sub(_LEFT_BEHIND, " ", re.split(_ASIDE, title)[0]))
    return [each.option for each in _matches(standing, words) if each.is_near or (each.name and each.name <= titled)]


def _by_name(options: Sequence[Option], name: str) -> list[Option]:
    if not (said := _key(name)):
        return []
    exact = [option for option in options if said in map(_key, (option.name, f"{option.name} {option.detail}"))]
    return exact or [option for option in options if said == _key(_bare(option.name))]


def _matches(options: Sequence[Option], words: frozenset[str]) -> list[_Match]:
    names = [_words(_bare(option.name)) for option in options]
    # A word that every option has tells none of them apart.
    common = frozenset.intersection(*names) if len(names) > 1 else frozenset()
    return [
        _Match(option, name, len((name - common) & words) / max(len(name - common), 1), _overlap(name, words))
        for option, name in zip(options, names, strict=True)
    ]


def _closest(matches: Sequence[_Match], explicit: bool) -> list[Option]:
    best, second = [*sorted((each.score for each in matches), reverse=True), 0, 0][:2]
    leads = explicit and best >= 0.35 and best - second >= 0.12
    if not leads and all(each.share < 0.6 for each in matches):
        return []
    enough = 1 if leads else 0.5
    return [each.option for each in matches if each.score == best or each.share >= enough]


def _by_mark(options: Sequence[Option], phrase: str, has_winner: bool) -> list[Option]:
    mark = r"(?:[A-Za-z]|\d\d?)\b"
    named = re.findall(
        rf"(?i:options?|alternatives?|approach|solution) #?\(?({mark}(?:(?:,| and| \+| &) {mark})*)", phrase
    )
    named += re.findall(rf"^\(?({mark})(?:[).:]| [-–—]|$)", phrase)
    marks = {mark for text in named for mark in fold(text).split()}
    if any(option.mark for option in options):
        return [option for option in options if option.mark in marks]
    return [option for at, option in enumerate(options, 1) if has_winner and str(at) in marks]


def _key(text: str) -> str:
    """Folded, but with the signs that tell C from C++ and C#."""
    return fold(
        re.sub(r"(?<=\w)[+#]+(?![^\W\d])", lambda signs: signs[0].replace("+", "p").replace("#", "sharp"), text)
    )


def _words(text: str) -> frozenset[str]:
    words = _key(text).split()
    # Six letters are enough to see that "Postgres" is "PostgreSQL".
    return frozenset(word.removesuffix("s")[:6] or word for word in words if word not in _FILLER.split())


def _bare(name: str) -> str:
    return re.sub(r" \([^()]*\)", "", name)


def _overlap(first: frozenset[str], second: frozenset[str]) -> float:
    return 2 * len(first & second) / (len(first) + len(second) or 1)
