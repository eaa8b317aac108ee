"""Look records up: search, list and show."""

from contextlib import suppress

from teamlore.errors import BadUsage, LoreError
from teamlore.hints import Any
from teamlore.recall import turn_queries
from teamlore.recall.query import Query, parse, spelled
from teamlore.recall.rank import Scored, rank
from teamlore.recall.semantic import meaning_for
from teamlore.recall.turns import rank_turns
from teamlore.records.record import KINDS, Record
from teamlore.store.index import Index, Where
from teamlore.store.refresh import BY_SEARCH_ONLY
from teamlore.store.store import Store
from teamlore.text.limits import QUERY_BYTES, head
from teamlore.tuples import NamedTuple

_MOST = 10**9
_COUNTED_HITS = 3  # Those further down were most likely not what was wanted.
_SAID_NOT_RECORDED = 0.6  # What was merely said ranks below a record that matches as well.


class Hit(NamedTuple):
    record: Record
    score: float = 0
    matched: tuple[str, ...] = ()
    meaning: float | None = None
    query: Query | None = None

    @property
    def terms(self) -> tuple[str, ...]:
        return spelled(self.query, self.matched) if self.query else ()

    def to_json(self, *, explain: bool = False) -> dict[str, Any]:
        if not explain:
            return self.record.to_json()
        closeness = None if self.meaning is None else round(self.meaning, 3)
        why = {"score": round(self.score, 4), "terms": list(self.terms), "meaning": closeness}
        return self.record.to_json() | {"explain": why}


def search(store: Store, query: str, *, kind: str | None = None, limit: int = 10, all: bool = False) -> list[Hit]:
    """The best matches first. Without `all`, a match on a superseded decision gives its successor."""
    if limit < 1:
        raise BadUsage(f"The limit is a number above 0, not {limit}.")
    text, limit = head(query, QUERY_BYTES).strip(), min(limit, _MOST)
    where = Where(kinds=_kinds(kind), live=not all, replaced=not all)
    parsed = parse(text)
    parsed = parsed if parsed.weights else parse(text, keep_empty=True)
    if not parsed.weights:
        literal = where._replace(replaced=False)
        reach = store.with_archive() if all else store
        return reach.read(lambda index: [Hit(each) for each in index.containing(text, literal, limit)] if text else [])
    meaning = meaning_for(store)

    def look(index: Index) -> list[Hit]:
        hits = []
        if where.kinds != ("session",):
            close = meaning.of_records(index, text, where) if meaning else None
            found = rank(index, parsed, where, limit, searching=True, meaning=close)
            hits += _hits(parsed, found, index.at_rows(each.row for each in found), 1)
        if where.kinds in ((), ("session",)):
            said = rank_turns(index, parsed, limit, meaning.of_turns(index, text) if meaning else None)
            hits += _hits(parsed, said, turn_queries.hits(index, (each.row for each in said)), _SAID_NOT_RECORDED)
        return sorted(hits, key=lambda hit: -round(hit.score, 9))[:limit]

    hits = _reaching(store, where.kinds, all).read(look)
    store.count_use("found", (hit.record for hit in hits[:_COUNTED_HITS]))
    return hits


def _hits(query: Query, found: list[Scored], records: dict[int, Record], share: float) -> list[Hit]:
    return [Hit(records[each.row], each.score * share, each.terms, each.meaning, query) for each in found]


def list_records(
    store: Store, *, kind: str | None = None, all: bool = False, without_cues: bool = False
) -> list[Record]:
    """Decisions first, and the newest of each kind first. Conversations come last."""
    kinds = _kinds(kind) or (("decision", "note") if without_cues else ())
    where = Where(kinds=kinds, live=not all, uncued=without_cues, merged=not all)
    records = _reaching(store, where.kinds, all).read(lambda index: index.select(where, by_rank=kinds == ("task",)))
    records = [record for record in records if record.is_ours or record.is_existing] if without_cues else records
    return sorted(records, key=lambda record: (record.kind == "session", KINDS.index(record.kind)))


def show(store: Store, name: str) -> Record:
    def look(index: Index) -> Record:
        record = index.named(name)
        return record._replace(body=turn_queries.transcript(index, record)) if record.kind == "session" else record

    # Conversations and the archive can be slow to index, so they are read only when the id may be there.
    with suppress(LoreError):
        if (record := store.read(lambda index: index.named(name))).kind not in BY_SEARCH_ONLY:
            return record
    return store.with_conversations().with_archive().read(look)


def read(store: Store, name: str) -> Record:
    """As `show`, for someone who will read the record. That counts as using it."""
    store.count_use("read", [record := show(store, name)])
    return record


def _reaching(store: Store, kinds: tuple[str, ...], archive: bool) -> Store:
    store = store.with_archive() if archive else store
    return store.with_conversations() if not kinds or kinds[0] in BY_SEARCH_ONLY else store


def _kinds(kind: str | None) -> tuple[str, ...]:
    if not kind:
        return ()
    if (name := kind.lower().removesuffix("s")) not in KINDS:
        raise BadUsage(f"There is no kind {kind!r}. The kinds are: {', '.join(KINDS)}.")
    return (name,)
