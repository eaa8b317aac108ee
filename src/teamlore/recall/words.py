"""How much a word can say about a topic, before any record is seen.

A small store cannot tell common words from telling ones by counting, so this is known in advance.
"""

import os
from functools import cache
from itertools import count
from math import log

from teamlore.text.terms import term

_RAREST = 8000  # The rank given to a word that is not on the list, such as a product's name.
_EVERYDAY = 0.6

# Words that hold a sentence together, and the small talk of a prompt.
EMPTY = frozenset(
    """a about above actually after again against ahead all almost along already also although always am among an
    and another any anybody anyone anything anyway are arent around as at away be became because become been before
    being below beside besides best better between both but by can cannot cant continue cool could couldnt did didnt
    do does doesnt doing done dont down during each eg either else enough etc even ever every everything few fine
    for from further get gets getting go goes going good got great had has hasnt have havent having he hello her here
    hers herself hey hi him himself his how however i ie if ill im in indeed instead into is isnt it its itself ive
    just kindly less let lets like likely lot lots many may maybe me might mine more most much must my myself need
    needed needs neither never next nice no nobody none nope nor not nothing now of off often oh ok okay on once one
    ones only onto or other others otherwise ought our ours ourselves out over own per perhaps please pretty probably
    proceed quite rather really right same several shall she should shouldnt since so some somebody somehow someone
    something sometimes somewhere soon sorry sounds still such sure than thank thanks that the their theirs them
    themselves then there these they theyre thing things this those though through thus till to together too toward
    towards under unless until up upon us use used uses using very via want wanted wants was wasnt way ways we well
    were werent weve what whatever when whenever where whether which while who whom whose why will with within without
    wont would wouldnt yeah yep yes yet you youre your yours yourself""".split()  # noqa: SIM905
)

# Words that any programming task might use, as stems.
EVERYDAY = frozenset(
    """add allow app appli applic ask back bad base bit break bring bug build call case chang check class clean code
    come complet correct creat current data day decid decis default describ detail differ easi edit empti end ensur
    error exampl exist explain fail featur field file find finish first fix folder follow full function give handl
    happen help idea implement improv includ insid issu item keep kind know larg last later leav line list littl long
    look main make mean method miss modul move name new number old open option page part pass person pick place point
    possibl problem project put quick read real reason refactor remov renam replac repo repositori result return
    review rewrit rule run say second see seem set short show simpl singl small src start step stop stuff support
    switch system take task team tell test text think three time today top tri turn two type understand updat user
    valu variabl walk week whole work write wrong""".split()  # noqa: SIM905
)

# Stems that any question might use, whatever it asks.
ASKING = frozenset(
    """abl allow app appli assum belong choos code confirm current decid exact expect give handl happen includ keep
    look make mean pick prefer project put say stick suppos system take tell treat wonder""".split()  # noqa: SIM905
)

# Stems that mark a mechanical chore, which a decision seldom bears on.
CHORES = frozenset(
    """alphabet diagram docstr explain indent readm rebas reformat renam spell summar summari tidi todo typo undo
    unus whitespac""".split()  # noqa: SIM905
)


@cache
def weight(stem: str) -> float:
    """From 0.15 for the commonest word to 1 for a rare one."""
    rarity = max(0.4, log(_ranks().get(stem, _RAREST)) / log(_RAREST)) if not stem.isdecimal() else 0.6
    return float(rarity**1.5) * (_EVERYDAY if stem in EVERYDAY else 1)


@cache
def synonyms(stem: str) -> set[str]:
    """Only the words that start as `stem` does are stemmed. Stemming them all would slow every hook."""
    text, start, found = _groups(), f" {stem[: max(3, len(stem) - 1)]}", set[str]()
    at = text.find(start)
    while at >= 0:
        if term(text[at + 1 : text.index(" ", at + 1)]) == stem:
            found.update(map(term, text[text.rindex("\n", 0, at) : text.index("\n", at)].split()))
        at = text.find(start, at + 1)
    return found - {stem}


@cache
def thesaurus() -> dict[str, list[str]]:
    """The synonyms of every stem that has any, for a caller that asks about thousands."""
    found: dict[str, list[str]] = {}
    for line in _groups().splitlines():
        stems = set(map(term, line.split()))
        for stem in stems:
            found[stem] = sorted(stems.union(found.get(stem, ())) - {stem})
    return found


@cache
def _ranks() -> dict[str, int]:
    return dict(zip(_read("common-stems.txt").partition("\n\n")[2].split(), count(30)))


@cache
def _groups() -> str:
    """One group on each line, with a space on both sides of every word."""
    return ("\n" + _read("synonyms.txt").partition("\n\n")[2]).replace("\n", " \n ")


def _read(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), name), "rb") as file:
        return file.read().decode()
