"""What a decision itself turns down, as in "We will not use MongoDB"."""

import re

from teamlore.records.fields import RuledOut

_REFUSAL = re.compile(
    r"(?i)(?:(?:we|I|the team)(?: have| has| are)? |we['’]re )?"
    r"(?:(?:(?:will|shall|do|must) (?:not|never|no longer)|won['’]t|don['’]t|never|not(?: going to)?"
    r"|(?:decided?|chose|chosen|agreed) (?:not to|to not)) (?:be )?(?:us(?:e|ing)|adopt(?:ing)?|introduc(?:e|ing)"
    r"|go(?:ing)? with|(?:mov|migrat|switch)(?:e|ing)? to)|decided? against(?: using| adopting)?"
    r"|rule[d]? out|reject(?:ed)?) (?P<what>.+?)"
    r"(?:(?:,? (?:because|since|as) |: | [-–—] )(?P<why>.+?))?[.;!]?"
)
# A refusal with a condition, or of something unnamed, is not one that an agent can follow.
_UNCLEAR = (
    r"(?i)^(?:it|this|that|these|those|them|any|either|both|\w+ of)\b"
    r"|\b(?:if|unless|until|yet|only|except|but|when|without|other than|alone|instead|and (?:will|we|use))\b"
)


def refusals(decision: str) -> tuple[list[RuledOut], str]:
    """What the opening sentences refuse, and the rest of the decision where that goes on to choose."""
    found = []
    sentences = re.split(r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.;!]) |,? (?:and|but) (?=we |will )", decision[:1500])
    kept = []
    for sentence in sentences:
        match = _REFUSAL.fullmatch(sentence)
        if not match or re.search(_UNCLEAR, match["what"]) or len(match["what"].split()) > 8:
            kept.append(sentence)
            continue
        # "A or B for queues" stays whole: apart, A would lose its scope.
        scoped = re.search(r" (?:for|in|on|to|with|at) ", match["what"])
        names = [match["what"]] if scoped else re.split(r",? n?or |, (?=\S+(?:,| n?or ))", match["what"])
        found += [RuledOut(name, match["why"] or "") for name in names]
    if not found or (kept and kept[0] == sentences[0]):
        return found, decision
    return found, next((text for text in kept if re.match(r"(?i)(?:instead,? )?(?:we|will|use)\b", text)), decision)
