"""A file's decision records: none, one, or the entries of a log."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from teamlore.records import guides
from teamlore.records.adr import asciidoc, fields, folders, names, rst
from teamlore.records.adr.choice import outcome
from teamlore.records.adr.logs import Entry, entries_of
from teamlore.records.adr.outline import Block, outline, plain, unstruck
from teamlore.records.adr.sections import Section, find, sections_of, split_front_matter
from teamlore.records.adr.status import banner_status, filed_status, least, stated_date, stated_status, tagged_status
from teamlore.records.adr.succession import Reference, Siblings, claims, file_named, number_in
from teamlore.records.adr.why import why_of, y_statement
from teamlore.records.adr.words import OPTION_ROLES, fold
from teamlore.records.record import Record
from teamlore.text.ids import derived_id

_NOT_RECORDS = (
    r"(?:\d+ )?(?:adrs? |decisions? )?(?:readme|index|toc|summary|(?P<subject>contributing|changelog"
    r"|agents|claude|gemini|skill|process|guide|guidelines|glossary))(?: [a-z]{2}){0,2}"
)
_TEMPLATE_WORDS = (
    "adr adrs madr agdr dr decision decisions record records architecture architectural log md short long full "
    "minimal bare simple nygard new blank default x xx xxx xxxx n nn nnn nnnn yyyymmdd"
)
_PLACEHOLDER = (
    r"(?i)[\[{<][^\]}>]*[\]}>]+$|(?:(?:short|specific|your|adr|decision) )*title(?: of .*| here| goes here)?$"
)
_NUMBERED_NAME = r"(?:[A-Za-z]{1,12}[-_ ]?)?(?:[A-Za-z]{1,12}[-_ ]){0,2}\d"
_ADR_TITLE = r"(?i)\W*(?:(?:m?adr|agdr)\W{0,3}\d|adr:|architecture decision record\b)"
_FILED = r"(?i)(?:^|/)(?:adrs?|decisions|decision-records)/(?:adr-)?\d{3,4}[-_][^\W\d][^/]*$"
_PROMISES_LOG = (
    r"(?:\d\d? )?(?:(?:architecture|architectural|arch|design|technical|tech|key|project|product|engineering"
    r"|implementation) ?)*(?:decisions|adrs?|decisiones|decisoes|entscheidungen)"
    r"|(?:[a-z]+ ){0,2}decisions? ?(?:log|register|records)[\d ]*|decisions [\d ]+|"
    r"decisions archive|(?:决策|決策|意思決定).*"
)


def read_adrs(file: str, text: str, siblings: Siblings, standing: str = "") -> list[Record]:
    """`siblings` gives the other candidates in the folder, by path, when needed. `standing` is one of `folders`."""
    name = fold(names.stem(file))
    if _names_no_record(name):
        return []
    if re.fullmatch(_NOT_RECORDS, name) and standing != folders.INCLUDED:
        standing = folders.STRAY  # `0002-changelog.md` may be a decision about the changelog. Its parts must show it.
    paths = guides.scope(text)
    header, text = split_front_matter(text)
    text = _as_markdown(file, text)
    blocks = outline(text)
    lines = text.split("\n")
    siblings = cache(siblings)

    @cache
    def day_first() -> bool | None:
        own = fields.day_comes_first([text])
        return fields.day_comes_first(siblings().values()) if own is None else own

    if entries := _log_entries(file, name, blocks, len(lines), standing):
        return list(_log(file, entries, lines, day_first))

    heading = _title_heading(blocks)
    inside = [block for block in blocks if block is not heading]
    sections = header + sections_of(inside)
    stated = next((found[0].text for found in find(sections, "title")), "")
    written = heading.text if heading else stated
    if heading and not fields.clean_title(written):  # A title that is struck out whole is still the title.
        written = plain(unstruck(heading.source))
    title = fields.clean_title(written) or fields.clean_title(stated)
    if _is_template(title, name, sections) or not _is_record(file, written, sections, inside, standing):
        return []
    if heading:
        underlined = not lines[heading.line].lstrip(" >").startswith(("#", "<"))
        del lines[heading.line : heading.line + 1 + underlined]

    def id_named(reference: Reference) -> str:
        other = file_named(file, reference, siblings)
        return other and derived_id(other)

    record = Record(
        id=derived_id(file),
        kind="decision",
        title=title or fields.title_from_name(names.stem(file)),
        status=least((tagged_status(heading.source if heading else ""), tagged_status(stated), banner_status(inside))),
        file=file,
        created=stated_date(sections, day_first) or fields.date_in(names.stem(file)[:11]),
        body="\n".join(lines).strip(),
        paths=paths,
    )
    return [_filled(record, sections, inside, id_named)]


def _log_entries(file: str, name: str, blocks: Sequence[Block], end: int, standing: str) -> list[Entry]:
    """Nothing for a file that holds a single record."""
    promised = bool(re.fullmatch(_PROMISES_LOG, name))
    if not promised and (standing == folders.STRAY or not names.is_log_name(file) or re.search(r"\d", name)):
        return []
    entries = entries_of(blocks, end, trusted=promised)
    roles = Counter(block.role for block in blocks if block.kind == "heading" and not block.value)
    if entries and roles["decision"] == roles["context"] == 1 and not entries[0].label:
        return []
    return entries


def _as_markdown(file: str, text: str) -> str:
    if file.lower().endswith(names.ASCIIDOC):
        return asciidoc.to_markdown(text)
    return rst.to_markdown(text) if file.lower().endswith(".rst") else text


def _filled(
    record: Record, sections: Sequence[Section], blocks: Sequence[Block], id_named: Callable[[Reference], str]
) -> Record:
    """An ADR or an entry of a log, with what its parts say. It comes with the status that its title or a notice has."""
    replaced, successors = (claims(sections, _opening(blocks), role) for role in ("supersedes", "superseded_by"))
    status = least((stated_status(sections), record.status)) or filed_status(record.file) or "accepted"
    if successors and status != "rejected":
        status = "superseded"
    ruled_out, merits = outcome(record.title, sections, blocks)

    def ids(references: Sequence[Reference]) -> tuple[str, ...]:
        return tuple(each for each in dict.fromkeys(map(id_named, references)) if each not in ("", record.id))

    return record._replace(
        status="proposed" if status == "unknown" else status,  # A status that cannot be read must not make a rule.
        author=", ".join(fields.names_under(sections, "author")),
        cues=fields.names_under(sections, "tags"),
        source="adr",
    ).with_values(
        why=why_of(record.title, sections, blocks, merits),
        ruled_out=ruled_out,
        supersedes=ids(replaced),
        superseded_by=ids(successors),
    )


def _log(file: str, entries: Sequence[Entry], lines: Sequence[str], day_first: fields.DayFirst) -> Iterator[Record]:
    titles: Counter[str] = Counter()
    ids = []
    numbered: dict[int | None, list[str]] = {}
    for entry in entries:
        titles[entry.title] += 1
        repeat = [str(titles[entry.title])] if titles[entry.title] > 1 else []
        ids.append(derived_id(file, entry.title, *repeat))
        numbered.setdefault(number_in(re.sub(fields.DATE, "", entry.label)), []).append(ids[-1])

    def id_named(reference: Reference) -> str:
        number = number_in(reference[0])
        is_in_this_file = number is not None and (reference["link"] or "#").startswith("#")
        same = numbered.get(number, []) if is_in_this_file else []
        return same[0] if len(same) == 1 else ""

    for entry, own in zip(entries, ids, strict=True):
        sections = sections_of(entry.blocks)
        headed = lines[entry.line].startswith("#") and bool(entry.label)
        record = Record(
            id=own,
            kind="decision",
            title=entry.title,
            status=least((tagged_status(entry.label), banner_status(_opening(entry.blocks), in_log=True))),
            file=file,
            created=stated_date(sections, day_first) or fields.date_in(entry.date, day_first),
            body="\n".join(lines[entry.line + headed : entry.end]).strip().removesuffix("\n---").strip(),
            extra={"line": str(entry.line + 1)},
        )
        yield _filled(record, sections, entry.blocks, id_named)


def _opening(blocks: Sequence[Block]) -> Sequence[Block]:
    return blocks[: next((at for at, block in enumerate(blocks) if block.kind == "heading"), len(blocks))]


def _title_heading(blocks: Sequence[Block]) -> Block | None:
    first = next((block for block in blocks if block.kind == "heading"), None)
    return first if first and (not first.role or (first.value and first.role != "status")) else None


def _names_no_record(name: str) -> bool:
    if doubtful := re.fullmatch(_NOT_RECORDS, name):
        return not (doubtful["subject"] and number_in(name))
    return _is_template_name(name)


def _is_template_name(name: str) -> bool:
    """True for `adr-template`, but not for `0007-choose-a-template-engine`."""
    words = name.split()
    if not {"template", "templates", "vorlage", "plantilla", "modele", "skeleton", "example", "sample"} & set(words):
        return False
    number = number_in(name)
    others = [word for word in words if not word.isdigit() and word not in _TEMPLATE_WORDS.split()]
    return len(others) == 1 or (not number and "template" in (words[0], words[-1]))


def _is_template(title: str, name: str, sections: Sequence[Section]) -> bool:
    if re.match(_PLACEHOLDER, title) or re.match(r"(?i)(?:adr\W*)?(?:[nx#]{3,4}\b|###|[\[{<]n\w*[\]}>])", title):
        return True
    if not number_in(name) and re.search(r"(?i)^template\b|\btemplate\W*$", title):
        return True
    dates = [plain(found[0].source) for found in find(sections, "date")]
    return not number_in(name) and any("YYYY" in date.upper() for date in dates)


def _is_record(file: str, heading: str, sections: Sequence[Section], blocks: Sequence[Block], standing: str) -> bool:
    if standing == folders.INCLUDED:
        return bool(blocks)
    roles = {section.role for section in sections if section.blocks}
    status = stated_status(sections) not in ("", "unknown")
    numbered = bool(re.match(_NUMBERED_NAME, names.stem(file)))
    placed = names.in_adr_folder(file) or names.is_adr_name(file)
    if y_statement(blocks) and (numbered or placed):
        return True
    if standing == folders.STRAY:
        return "context" in roles and _stands_alone(heading, blocks, status, roles)
    if blocks and _is_filed(file, heading, numbered):
        return True
    if re.match(_ADR_TITLE, heading) or (placed and numbered):
        return status or "decision" in roles or _reasons(roles) + len(roles & {"proposal", "date"}) >= 2
    if placed:
        return status + ("decision" in roles) + bool(_reasons(roles)) >= 2
    return _stands_alone(heading, blocks, status, roles)


def _is_filed(file: str, heading: str, numbered: bool) -> bool:
    """A title and a paragraph are enough where the number and the place both say "record"."""
    is_labelled = numbered and names.is_adr_name(file) and re.match(_ADR_TITLE, heading)
    return bool(heading and (is_labelled or re.search(_FILED, file)))


def _reasons(roles: set[str]) -> int:
    return len(roles & {"context", "why", "consequences"}) + bool(roles & set(OPTION_ROLES))


def _stands_alone(heading: str, blocks: Sequence[Block], status: bool, roles: set[str]) -> bool:
    # Specs and plans have a status, a context and a list of "Decisions" too.
    headings = {fold(block.text) for block in blocks if block.kind == "heading" and block.role == "decision"}
    single = bool(headings - {"decisions", "outcome", "resolution", "choice"})
    if re.match(r"(?i)\W*(?:rfc|spec|plan|prd|task|story|tutorial|lesson|chapter|step|meeting)\b", heading):
        return False
    return single and "decision" in roles and status + _reasons(roles) + ("decision outcome" in headings) >= 3 - status
