"""A pull request's summary for its reviewer, in Markdown."""

from collections.abc import Iterator, Sequence

from teamlore.checkup import change, record_changes
from teamlore.checkup.survey import open_store
from teamlore.records.finding import Finding
from teamlore.records.record import Record
from teamlore.text.markdown_text import code, prose
from teamlore.text.plain import one_line
from teamlore.text.secrets import mask

# All the sections together then fit in a GitHub comment, which takes 65,536 characters.
_SECTION_CHARACTERS = 12_000
_BREACHES, _UNCHECKED, _WAIVERS, _DECISIONS = "Breaches", "Not checked", "Waivers added", "Decisions behind these files"


def markdown(folder: str, ref: str, findings: Sequence[Finding], prefix: str) -> str:
    """Nothing, when there is nothing to say."""
    store = open_store(folder)
    sections: dict[str, list[str]] = {name: [] for name in (_BREACHES, _UNCHECKED, _WAIVERS, _DECISIONS)}
    for finding in findings:
        sections[_section_of(finding)].append(_finding(finding, prefix))
    records = record_changes.since(store, change.start(store.place.root, ref))
    sections["Records"] = [_record(verb, record, prefix) for verb, record in records]
    parts = [f"### {name}\n\n" + "\n".join(_first(items)) for name, items in sections.items() if items]
    return "\n\n".join(["## teamlore", *parts]) if parts else ""


def _section_of(finding: Finding) -> str:
    if finding.code == "forbidden-line":
        return _WAIVERS if finding.severity == "note" else _BREACHES
    return _DECISIONS if finding.code == "governed-file" else _UNCHECKED


def _finding(finding: Finding, prefix: str) -> str:
    place = code(f"{one_line(prefix + finding.file, 300)}:{finding.line}")
    evidence = one_line(finding.evidence, 200)
    item = f"- {place} {prose(one_line(finding.message, 600))}"
    return f"{item}\n  - {code(evidence)}" if evidence else item


def _record(verb: str, record: Record, prefix: str) -> str:
    sort = "proposed " * (record.status == "proposed") + record.kind
    item = f"- **{verb}** the {sort} {_named(record)} in {code(one_line(prefix + record.file, 300))}."
    if verb == "Supersedes" and record.superseded_by:
        return f"{item} Its successor is {code(one_line(', '.join(record.superseded_by), 100))}."
    if verb == "Adds" and record.why:
        return f"{item} Why: {prose(one_line(mask(record.why), 200))}"
    return item


def _named(record: Record) -> str:
    return prose(f'"{one_line(mask(record.title), 120)}" [{one_line(record.id, 60)}]')


def _first(items: Sequence[str]) -> Iterator[str]:
    room = _SECTION_CHARACTERS
    for shown, item in enumerate(items):
        room -= len(item) + 1
        if room < 0:
            yield f"- and {len(items) - shown:,} more"
            return
        yield item
