"""Is this the same question again, or the same decision?

A new question on an old subject shares the subject's words, and adds one that the record cannot account for.
So what counts most is whether the words that the record does not state itself are among its cues or synonyms.
"""

import re
from collections.abc import Mapping

from teamlore.recall.query import Query, parse
from teamlore.recall.rank import rank
from teamlore.recall.words import ASKING, synonyms
from teamlore.records.record import Record
from teamlore.store.index import Index, Where

CERTAIN = 0.85
SAME = 0.65
NEAR = 0.33
_CANDIDATES = 6
_STATED = 0.35
_ASKING = 0.5
_SYNONYM = 0.9
_DOUBT = 0.05
_OTHER_FORM = 0.35
_LEAST_SHARED = 0.9
_START = r"(?:^|[,:.?] )"
_FORMS = {
    "when": r"\bhow (?:long|soon|often|many (?:sec|min|hour|day|week|month|year))|\bfrequency"
    rf"|{_START}(?:until |up to |at |by )?(?:when (?:do|does|should|is|are|can|will|shall)"
    r"|what (?:point|time)\b(?! ?zone))",
    "count": r"\bhow many\b",
    "size": r"\bhow (?:much|big|large|deep)\b|\b(?:largest|smallest)\b",
    "who": rf"{_START}whom?\b",
    "where": rf"{_START}where\b",
    "why": rf"{_START}why\b",
}


def alike(index: Index, text: str, where: Where) -> list[tuple[float, Record]]:
    """The records most like `text`, each with its likeness from 0 to 1."""
    query = parse(text)
    records = index.at_rows(each.row for each in rank(index, query, where, _CANDIDATES))
    return sorted(((likeness(query, record), record) for record in records.values()), key=lambda pair: -pair[0])


def likeness(query: Query, record: Record) -> float:
    asked = record.question or (record.title if record.kind == "question" else "")
    stated = parse(asked or record.title)
    # A long reason would account for any word, so only its start is taken.
    rest = (
        record.title,
        *record.cues,
        *(each.option for each in record.ruled_out),
        record.why[:250],
        record.answer[:250],
    )
    known = accounted(query, parse(" , ".join((asked, *rest))))
    weights = {
        term: weight * (_STATED if term in stated.weights else 1) * (_ASKING if term in ASKING else 1)
        for term, weight in query.weights.items()
    }
    score = sum(weights[term] * known[term] for term in weights) / (sum(weights.values()) + _DOUBT)
    # "Should I add tests?" is wholly accounted for by any rule that mentions tests, and is not its question.
    shared = sum(query.weights[term] * known[term] for term in weights)
    back = sum(stated.weights[term] * share for term, share in accounted(stated, query).items()) / (stated.mass or 1)
    score *= min(1, max(shared / _LEAST_SHARED, back))
    forms = {_form(query.text), _form(asked)}
    return score - _OTHER_FORM * (len(forms) == 2 and "" not in forms)


def accounted(query: Query, known: Query) -> Mapping[str, float]:
    terms = known.with_pairs().keys()
    shares = {term: 1 if term in terms else _SYNONYM if terms & synonyms(term) else 0 for term in query.weights}
    for pair, joined in query.pairs.items():
        if joined in terms or terms & synonyms(joined):
            shares |= dict.fromkeys(pair, 1)
    return shares


def _form(question: str) -> str:
    """The kind of answer that a question wants, where its wording says."""
    return next((form for form, pattern in _FORMS.items() if re.search(pattern, question.lower())), "")
