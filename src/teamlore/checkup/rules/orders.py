"""Reading a line as an order: what it tells an agent to do, or not to do."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from teamlore.checkup.document import Passage
from teamlore.text.terms import term

_FILLER = frozenset(("a", "an", "the", "to", "for", "in", "of", "on", "with", "all", "any", "every", "our", "your",
                     "always", "please", "use", "using", "prefer", "run", "we", "here", "ever"))  # fmt: skip
_OPENING = (
    r"(?:(?:important|note|rule|critical): )?(?:we |you |please )?"
    r"(?:(?P<no>never|do not|don't|avoid|must not|should not)|(?P<yes>always|must|should)"
    r"|(?=(?:use|prefer|run|write|commit|add|indent|keep|install|push|squash|rebase|mock)\b))"
)
_RATHER = r",? (?:and |but )?(?:not|never|instead of|rather than) "
# Under such a heading or lead-in, a list item means something other than it says.
_TURNED = r"(?i)\b(?:not|never|avoid|bad|wrong|anti\W?patterns?|mistakes?|forbidden|examples?|if|when)\b|n't|❌"
# Tools that do one job, so that choosing one rules out the rest.
_RIVALS = (
    "npm yarn pnpm bun", "pip uv poetry pipenv pdm conda", "tabs spaces", "jest vitest mocha", "pytest unittest",
    "prettier biome", "playwright cypress", "camelcase snake_case kebab-case pascalcase", "single double",
)  # fmt: skip
FAMILY = {term(name): family for family in _RIVALS for name in family.split()}


class Order(NamedTuple):
    do: bool
    what: tuple[str, ...]  # Stemmed, without filler.
    firm: bool  # It says "always" or "never".


def orders(text: str) -> Iterator[Order]:
    for sentence in re.split(r"[.;!](?: |$)| [-—–]+ ", plain(text)):
        if not (opening := re.match(_OPENING, sentence)):
            continue
        rest = re.split(r",? (?:because|since|so that) |: ", sentence[opening.end() :])[0]
        wanted, *others = re.split(_RATHER + ("| over " if "prefer" in rest else ""), rest)
        firm = (opening["no"] or opening["yes"]) in ("always", "never")
        if what := terms(wanted):
            yield Order(not opening["no"], what, firm)
        for other in () if opening["no"] else filter(None, map(terms, others)):
            yield Order(False, other, firm)


def is_literal(passage: Passage) -> bool:
    """Whether a passage means what it says, whatever stands above it."""
    turned = re.search(_TURNED, f"{passage.heading} {passage.lead}")
    return not passage.level and not turned and not passage.text.startswith(("❌", "🚫", "|", '"'))


def plain(text: str) -> str:
    return re.sub(r"^\W+|[*`]", "", text[:1000].lower().replace("’", "'"))


def terms(text: str) -> tuple[str, ...]:
    return tuple(term(word) for word in re.findall(r"-*\w+(?:[-./]\w+)*", text.lower()) if word not in _FILLER)
