"""Join the records with what was seen in the checkout: their ties, and which have drifted."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from teamlore.records.adr.names import ENDINGS
from teamlore.records.record import Record
from teamlore.store.place import Place
from teamlore.text import globs
from teamlore.ties import named, scopes
from teamlore.ties.citations import Citations
from teamlore.ties.history import Removal
from teamlore.ties.marks import is_method
from teamlore.ties.saved import CITES, LIKELY, NAMED, SYMBOL, Tie

_PROSE = (*ENDINGS, ".mdc", ".txt")


class Code(NamedTuple):
    """A record's code. Its ties may lead to files that are gone."""

    record: Record
    ties: list[Tie]
    met: list[str]  # Those of its globs that take in a file,
    unmet: list[str]  # and those that do not.
    unfound: list[str]  # The paths that it names, and no file has.


def gather(
    place: Place,
    records: Sequence[Record],
    names: Mapping[str, named.Names],
    tree: named.Tree,
    marks: Mapping[str, Sequence[str]],
) -> list[Code]:
    adr_files = {record.file for record in records if record.source == "adr"}
    ties, defined = _marked(Citations(place, records), {file: marks[file] for file in marks if file not in adr_files})
    is_met = scopes.finder(place.root, tree.files)

    def code_of(record: Record) -> Code:
        said = names[record.id]
        paths = {path: tree.find(path) for path in said.paths}
        meant = (symbol for symbol in said.symbols if symbol in said.calls or not all(defined[symbol].values()))
        symbols = {symbol: list(defined[symbol]) for symbol in meant}
        own = [*_pointed_at(record, NAMED, paths, tree), *_pointed_at(record, SYMBOL, symbols, tree)]
        scope = [glob for glob in record.paths if not glob.startswith("!")]
        return Code(
            record,
            [*ties[record.id], *(tie for tie in own if tie.path not in adr_files)],
            met=[glob for glob in scope if is_met(glob)],
            unmet=[glob for glob in scope if not is_met(glob)],
            unfound=[path for path, files in paths.items() if not files and tree.might_have_had(path)],
        )

    return [code_of(record) for record in records]


def _marked(
    citations: Citations, marks: Mapping[str, Sequence[str]]
) -> tuple[dict[str, list[Tie]], dict[str, dict[str, bool]]]:
    """The citations of each record, and for each symbol the files that define it, with whether it is a method there."""
    ties, defined = defaultdict[str, list[Tie]](list), defaultdict[str, dict[str, bool]](dict)
    for file, found in marks.items():
        for mark in found:
            if citations.may_cite(mark):
                for cited in citations.meant(file, mark):
                    ties[cited].append(Tie(cited, CITES, file, mark))
            elif " " in mark and not file.endswith(_PROSE):
                defined[mark.rpartition(" ")[2]][file] = is_method(mark)
    return ties, defined


def _pointed_at(record: Record, how: str, names: Mapping[str, Sequence[str]], tree: named.Tree) -> Iterator[Tie]:
    for name, files in names.items():
        yield from (Tie(record.id, how, file, name) for file in files if tree.is_narrow(files))


def missing(code: Code, tree: named.Tree) -> list[str]:
    """Where to ask git's history what became of a record's code. Nowhere, while most of it is plainly there."""
    there = {tie.path for tie in code.ties if _is_code(tie.path) and tree.has(tie.path)}
    if len(code.unmet) + len(code.unfound) <= len(there) + len(code.met) or not code.record.is_live:
        return []
    folders = [globs.fixed_start(glob).rpartition("/")[0] or "." for glob in code.unmet]
    return [path for path in (*folders, *code.unfound) if ".." not in path and not path.startswith("/")]


def settle(code: Code, tree: named.Tree, removed: Mapping[str, Removal]) -> tuple[list[Tie], list[str]]:
    """A record's ties to the files that there are now, and its code that is gone if that is most of it."""
    ties = [tie for tie in code.ties if tree.has(tie.path)]
    there, gone = {*code.met, *(tie.path for tie in ties)}, set()
    lost = [(tie, [tie.path]) for tie in code.ties if tie.path not in there]
    for name in (*code.unmet, *code.unfound):
        lost.append((Tie(code.record.id, NAMED, name, name), scopes.taken_in(name, removed)))
    for tie, files in lost:
        fates = [fate for file in files if (fate := _fate(file, tree, removed))]
        if moved := [fate.moved_to for fate in fates if fate.moved_to]:
            there.update(moved[:1])
            # A file that has moved still says for itself what it cites and defines.
            ties += [tie._replace(path=file) for file in moved if tie.how == NAMED]
        # Code that went before the record was written is what the record tells of.
        elif any(not fate.day or fate.day >= code.record.created[:10] for fate in fates):
            gone.add(tie.path)
    distinct = {(tie.how, tie.path): tie for tie in reversed((*ties, *_likely(code.record, tree)))}
    gone_code = sorted(filter(_is_code, gone))
    has_drifted = _can_drift(code.record) and len(gone_code) > sum(map(_is_code, there))
    return list(distinct.values()), gone_code if has_drifted else []


def _likely(record: Record, tree: named.Tree) -> Iterator[Tie]:
    """A model's guesses help to find a record, and are no evidence that its code is there or gone."""
    for glob in record.likely_paths:
        paths = tree.find(glob.removesuffix("**")) or sorted(scopes.taken_in(glob, tree.files))
        yield from (Tie(record.id, LIKELY, path, glob) for path in paths)


def _fate(file: str, tree: named.Tree, removed: Mapping[str, Removal]) -> Removal | None:
    """Where a file is after all its moves, or when it was deleted. None if git does not say."""
    passed = set()
    while (fate := removed.get(file)) and file not in passed:
        if not fate.moved_to or fate.moved_to in tree.files:
            return fate
        passed.add(file)
        file = fate.moved_to
    return None


def _is_code(path: str) -> bool:
    """An index of the ADRs outlives all their code."""
    return not path.endswith(_PROSE)


def _can_drift(record: Record) -> bool:
    """A report of work that was done stays true. A linked store's records are about other code too."""
    is_standing = record.is_rule or (
        record.kind == "note" and record.is_live and record.type not in ("done", "pending")
    )
    return is_standing and record.source in ("store", "private", "adr")
