"""How close each record or turn is to a text in meaning. It needs the `semantic` extra."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import combinations, count, islice

import numpy as np

from teamlore.recall import turn_queries, vectors
from teamlore.recall.embedder import Embedder, Vector
from teamlore.recall.models import Model
from teamlore.records import gist
from teamlore.store.effort import Effort
from teamlore.store.index import Index, Where

_BATCH = 16
_SCALE = 127  # A vector is kept as one byte for each dimension, which moves a cosine by about 0.002.
# Models differ in how close they put texts that have nothing in common, so each is measured on these.
_UNRELATED = (
    "Rename this variable and run the tests",
    "Invoices are sent on the first of the month",
    "The map shows the nearest station",
    "Passwords are hashed before they are stored",
    "Bake the loaf for forty minutes",
    "Videos start muted on a slow connection",
)
_USUAL_FLOOR = 0.05

Gists = Callable[[Sequence[int]], Mapping[int, str]]


class _Space:
    """A model and the vectors that this process has seen. A server keeps it between calls."""

    def __init__(self, model: Model) -> None:
        self.embedder = Embedder(model)
        self.places: dict[int, int] = {}
        self._blocks: list[Vector] = []

    def add(self, found: Mapping[int, bytes], width: int) -> None:
        if sound := [key for key, data in found.items() if type(data) is bytes and len(data) == width]:
            stored = np.frombuffer(b"".join(map(found.__getitem__, sound)), np.int8)
            self._blocks.append(stored.reshape(-1, width).astype(np.float32))
            self.places.update(zip(sound, count(len(self.places))))

    def closeness(self, vector: Vector) -> Vector:
        """The cosine with each vector, by its place."""
        return np.concatenate([block @ (vector / _SCALE) for block in self._blocks])

    def floor(self) -> float:
        """The mean cosine of the unrelated texts, which are the first to be added."""
        first = np.concatenate([block[: len(_UNRELATED)] for block in self._blocks])[: len(_UNRELATED)] / _SCALE
        return min(0.95, float(np.mean([a @ b for a, b in combinations(first, 2)])))


_space = lru_cache(maxsize=1)(_Space)


class Meaning:
    def __init__(self, model: Model, path: str, effort: Effort) -> None:
        self._space, self._path, self._effort = _space(model), path, effort
        self._embed = lru_cache(maxsize=2)(self._space.embedder.embed)
        self._until = time.monotonic() + effort.embed_seconds
        self.embedded = 0  # How many texts had no vector yet.

    def of_records(self, index: Index, text: str, where: Where) -> dict[int, float]:
        def gists(rows: Sequence[int]) -> dict[int, str]:
            return {row: gist.of_record(record) for row, record in index.at_rows(rows).items()}

        return self._closeness(text, index.gists(where), gists)

    def of_turns(self, index: Index, text: str) -> dict[int, float]:
        def gists(rows: Sequence[int]) -> dict[int, str]:
            hits = turn_queries.hits(index, rows)
            return {row: gist.of_turn(hit.extra["name"], hit.body) for row, hit in hits.items()}

        return self._closeness(text, turn_queries.gists(index), gists)

    def keep_only(self, index: Index) -> int:
        """Drop the vectors that nothing needs. Returns how many are kept."""
        keys = {*index.gists(Where()).values(), *turn_queries.gists(index).values()}
        vectors.keep_only(self._path, keys | set(map(gist.key, _UNRELATED)))
        return len(keys)

    def _closeness(self, text: str, keys: Mapping[int, int], gists: Gists) -> dict[int, float]:
        if not keys:
            return {}
        space, asked = self._space, self._embed(text)
        unrelated = dict(enumerate(map(gist.key, _UNRELATED)))
        self._fill(unrelated, lambda rows: {row: _UNRELATED[row] for row in rows}, len(asked), always=True)
        self._fill(keys, gists, len(asked))
        places, floor = space.places, space.floor()
        close = ((space.closeness(asked) - floor) * ((1 - _USUAL_FLOOR) / (1 - floor)) + _USUAL_FLOOR).tolist()
        return {row: close[places[key]] for row, key in keys.items() if key in places}

    def _fill(self, keys: Mapping[int, int], gists: Gists, width: int, *, always: bool = False) -> None:
        """Make sure of a vector for each key, as far as time allows. The rest are ranked by keywords for now."""
        space = self._space
        if unseen := {key: row for row, key in keys.items() if key not in space.places}:
            space.add(vectors.load(self._path, unseen), width)
        missing = [(key, row) for key, row in unseen.items() if key not in space.places]
        made: dict[int, bytes] = {}
        waiting = iter(self._effort.progress(missing, "Embedding") if self._effort.progress else missing)
        while (always or time.monotonic() < self._until) and (batch := dict(islice(waiting, _BATCH))):
            texts = gists(list(batch.values()))
            embedded = space.embedder.embed_all([texts[row] for row in batch.values()])
            rounded = np.rint(np.array(embedded) * _SCALE).astype(np.int8)
            new = {key: vector.tobytes() for key, vector in zip(batch, rounded, strict=True)}
            vectors.save(self._path, new)
            made |= new
        space.add(made, width)
        self.embedded += 0 if always else len(made)
