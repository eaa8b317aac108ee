"""A pull request's summary for its reviewer, in Markdown."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence

from teamlore.bans.base_rules import is_decision
from teamlore.checkup import change
from teamlore.checkup.survey import open_store
from teamlore.checkup.tree import bytes_within
from teamlore.records.adr.names import ENDINGS
from teamlore.records.finding import Finding
from teamlore.records.record import Record
from teamlore.records.stamp import digest
from teamlore.store import config, scratch
from teamlore.store.index import Where
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.text.markdown_text import code, prose
from teamlore.text.plain import one_line
from teamlore.text.secrets import mask

# All the sections together then fit in a GitHub comment, which takes 65,536 characters.
_SECTION_CHARACTERS = 12_000
_BREACHES, _UNCHECKED, _WAIVERS, _DECISIONS = "Breaches", "Not checked", "Waivers added", "Decisions behind these files"
_BY_CODE = {"forbidden-line": _BREACHES, "governed-file": _DECISIONS}
_KINDS = ("decision", "note", "question", "task", "handoff")
_BY_STATUS = {"superseded": "Supersedes", "rejected": "Withdraws", "deprecated": "Withdraws", "accepted": "Accepts"}


def markdown(folder: str, ref: str, findings: Sequence[Finding], prefix: str) -> str:
    """Nothing, when there is nothing to say."""
    store = open_store(folder)
    sections: dict[str, list[str]] = {name: [] for name in (_BREACHES, _UNCHECKED, _WAIVERS, _DECISIONS)}
    for finding in findings:
        section = _BY_CODE.get(finding.code, _UNCHECKED)
        is_waived = section == _BREACHES and finding.severity == "note"
        sections[_WAIVERS if is_waived else section].append(_finding(finding, prefix))
    records = _changed_records(store, change.start(store.place.root, ref))
    sections["Records"] = [_record(verb, record, prefix) for verb, record in records]
    parts = [f"### {name}\n\n" + "\n".join(_first(items)) for name, items in sections.items() if items]
    return "\n\n".join(["## teamlore", *parts]) if parts else ""


def _finding(finding: Finding, prefix: str) -> str:
    place = code(f"{one_line(prefix + finding.file, 300)}:{finding.line}")
    evidence = one_line(finding.evidence, 200)
    item = f"- {place} {prose(one_line(finding.message, 600))}"
    return f"{item}\n  - {code(evidence)}" if evidence else item


def _record(verb: str, record: Record, prefix: str) -> str:
    sort = "proposed " * (record.status == "proposed") + record.kind
    named = prose(f'"{one_line(mask(record.title), 120)}" [{one_line(record.id, 60)}]')
    item = f"- **{verb}** the {sort} {named} in {code(one_line(prefix + record.file, 300))}."
    if verb == "Supersedes" and record.superseded_by:
        return f"{item} Its successor is {code(one_line(', '.join(record.superseded_by), 100))}."
    if verb == "Adds" and record.why:
        return f"{item} Why: {prose(one_line(mask(record.why), 200))}"
    return item


def _first(items: Sequence[str]) -> Iterator[str]:
    room = _SECTION_CHARACTERS
    for shown, item in enumerate(items):
        room -= len(item) + 1
        if room < 0:
            yield f"- and {len(items) - shown:,} more"
            return
        yield item


def _changed_records(store: Store, commit: str) -> list[tuple[str, Record]]:
    """Each record that differs from that commit's, after a verb. They go by id, so a move is no news."""
    root = store.place.root
    new = git.names(root, "ls-files", "-z", "-o", "--exclude-standard")
    tracked = git.names(root, "ls-files", "-z")
    edited = git.names(root, "diff", "-z", "--name-only", "--no-renames", "--relative", commit, "--")
    changed = {file for file in (*new, *(edited if commit else tracked)) if file.lower().endswith(ENDINGS)}
    if not changed:
        return []
    folders = {posixpath.dirname(file) for file in changed if not file.startswith(".lore/")}

    def is_wanted(file: str) -> bool:
        # A decision's status follows from the others, and an ADR is known by its neighbours.
        is_neighbour = posixpath.dirname(file) in folders and file.lower().endswith(ENDINGS)
        return file in changed or is_decision(file) or is_neighbour

    settings = _on_disk(root, [config.FILE])
    before = _records(store, settings | scratch.committed(root, commit, is_wanted))
    after = _records(store, settings | _on_disk(root, filter(is_wanted, (*tracked, *new))))
    found = [(_verb(before.get(name), after.get(name)), record) for name, record in (before | after).items()]
    return sorted((each for each in found if each[0]), key=lambda each: (_KINDS.index(each[1].kind), each[0]))


def _on_disk(root: str, files: Iterable[str]) -> dict[str, bytes]:
    return {file: data for file in files if (data := bytes_within(root, file)) is not None}


def _records(store: Store, files: Mapping[str, bytes]) -> dict[str, Record]:
    # The checkout's own index would not do: it mixes in other branches, and what is private.
    with scratch.store_of(files, store) as copy:
        records = copy.with_archive().read(lambda index: index.select(Where(kinds=_KINDS)))
    return {record.id: record for record in records if record.source in ("store", "adr")}


def _verb(old: Record | None, new: Record | None) -> str:
    if not old or not new:
        return "Deletes" if old else "Adds"
    if old.status != new.status:
        return _BY_STATUS.get(new.status, "Changes")
    if old.is_live and new.archived:
        return "Archives"
    if new.is_muted and not old.is_muted:
        return "Mutes"
    return "Changes" if digest(old) != digest(new) or old.archived > new.archived else ""
