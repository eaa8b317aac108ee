"""Which side an English sentence takes: what it asks for, what it is against, and what it puts first."""

import re
from typing import NamedTuple

from teamlore.recall.query import parse
from teamlore.recall.words import synonyms

_AGAINST = (
    r"\b(?:not|never|no|nor|cannot|dont|\w+n't|avoid\w*|without|instead of|rather than|stop(?= \w+ing)"
    r"|skip|forbidden|banned)\b"
)
_NEEDS = r"\b(?:unless|until|without|except|(?:if|when)\b.*(?:\bnot|n't))\b"
_HARM = r"\b(?:fail\w*|breaks?|broke\w*|crash\w*|hangs?|corrupts?|causes?|loses?|lost|overwrit\w+|flaky|leaks?)\b"
_CLAUSE = (
    r"[,;:.!?](?:\s|$)|\s[-–—]+\s|[–—()]|\s(?:because|since|so|but|or else|otherwise)\s"
    rf"|\sor (?=it |they |you |the |(?:\S+ ){{1,2}}{_HARM})"
)
_OPPOSITES = (
    ("enable enabled on", "disable disabled off"),
    ("true", "false"),
    ("sync synchronous synchronously", "async asynchronous asynchronously"),
    ("more most max maximum above larger higher increase raise", "less fewer least min minimum below lower decrease"),
    ("add include includes inclusive", "remove exclude excludes exclusive"),
    ("allow allows allowed accepts", "deny denies denied rejects forbid forbids"),
    ("keep keeps retain preserve", "clear clears delete deletes remove removes drop drops wipe wipes"),
    ("uppercase", "lowercase"),
    ("first", "last"),
    ("inside", "outside"),
    ("public", "private"),
    ("open", "closed"),
    ("required mandatory", "optional"),
    ("pass passes work works succeeds", "fail fails"),
    ("read reads", "write writes"),
    ("slow slower", "fast faster"),
    ("parallel concurrently", "serial serially sequentially"),
)


class Stance(NamedTuple):
    words: frozenset[str]
    affirms: frozenset[str]
    denies: frozenset[str]
    blames: frozenset[str]  # The numbers that it names beside a failure, as in "it breaks on Node 20".
    earlier: frozenset[str]
    later: frozenset[str]
    turns: frozenset[tuple[str, str]]  # What becomes what, as in "local time to UTC".


def stance_of(text: str) -> Stance:
    text = re.sub(r"\b(?:don'?t|do not|never) forget\b|^no\b[,.!]", "", text.lower().replace("’", "'"))
    text = re.sub(r"\b(prefer\w* .+?) (?:over|to) ", r"\1 not ", text)
    affirms, denies, blames = set[str](), set[str](), set[str]()
    for clause in re.split(_CLAUSE, text):
        marks, harm = re.findall(_AGAINST, clause), re.findall(_HARM, clause)
        if (need := re.search(_NEEDS, clause)) and (harm or re.search(_AGAINST, clause[: need.start()])):
            # "It fails without X" and "never do it without X" both ask for X.
            affirms |= _terms(clause[need.start() :])
        elif marks:
            before, *after = re.split(_AGAINST, clause)
            affirms |= _terms(before)
            denies |= _terms(" ".join(after))
        else:
            # "Editing it breaks the build" is no advice to edit it.
            affirms |= _terms(" ".join(harm) or clause)
            blames |= set(re.findall(r"\d+", clause)) if harm else set()
    words = frozenset(re.findall(r"[a-z]+", text))
    ways = re.findall(r"((?:\S+ ){1,2})(?:to|into) (\S+(?: \S+)?)", text)
    turns = frozenset((one, other) for start, end in ways for one in _terms(start) for other in _terms(end))
    return Stance(words, frozenset(affirms), frozenset(denies), frozenset(blames - affirms), *_order(text), turns)


def opposed(a: Stance, b: Stance) -> bool:
    one_way, other_way = (((one.denies - one.affirms) or one.denies) & other.affirms for one, other in ((a, b), (b, a)))
    agree = any(each in b.denies or synonyms(each) & b.denies for each in a.denies)
    crossed = (a.denies - a.affirms) & b.affirms and (b.denies - b.affirms) & a.affirms
    # A denial runs to the end of its clause, and so takes in bystanders. Two that deny one thing agree.
    if crossed or ((one_way or other_way) and not agree) or (a.blames & b.affirms and b.blames & a.affirms):
        return True
    turned = any((end, start) in b.turns - a.turns for start, end in a.turns - b.turns)
    if turned or (a.earlier & b.later and b.earlier & a.later):
        return True
    return bool(a.denies) == bool(b.denies) and (_has_opposite(a, b) or _has_opposite(b, a))


def _has_opposite(a: Stance, b: Stance) -> bool:
    own, theirs = a.words - b.words, b.words - a.words
    prefixed = any(start + word in theirs for word in own if len(word) > 3 for start in ("un", "dis", "non", "in"))
    return prefixed or any(own & set(one.split()) and theirs & set(other.split()) for one, other in _OPPOSITES)


def _order(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """What comes earlier and what later, by "before", "after" or "first"."""
    if not re.search(r"\b(?:before|after)\b", text) and (found := re.search(r"(?:\S+ ){1,3}first(?:[,.;]|$)", text)):
        return frozenset(_terms(found[0])), frozenset(_terms(text) - _terms(found[0]))
    found = re.match(r"(before|after) ([^,]+), (.+)", text)
    word, marked, main = found.groups() if found else ("", "", "")
    if not found and (found := re.search(r"([^.;]+) (before|after) ([^,.;]+)", text)):
        main, word, marked = found.groups()
    first, second = _terms(main), _terms(marked)
    if (word == "after") != bool(re.search(_AGAINST + "|" + _HARM, main)):
        first, second = second, first
    return frozenset(first - second), frozenset(second - first)


def _terms(text: str) -> set[str]:
    return set(parse(text).weights)
