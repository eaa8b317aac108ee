"""One record as one Markdown file."""

import re
from collections.abc import Mapping

from teamlore.errors import Unreadable
from teamlore.hints import Any
from teamlore.records import body as markdown
from teamlore.records import flattened_header, header, kinds
from teamlore.records.header_values import SPELLINGS, HeaderValues
from teamlore.records.record import FINISHED, Problem, Record
from teamlore.records.stamp import SEAL, digest, quote_seal
from teamlore.text import globs
from teamlore.text.ids import derived_id, is_id

_KEYS = frozenset((
    "id", "kind", "title", "status", "created", "author", "owner", "session", "type", "paths", "task", "cues",
    "accepted", *(field.name for field in kinds.ANY_KIND),
))  # fmt: skip

PROPOSED = "proposed"
ASKED = "asked"
EDITED = "edited since it was accepted"
UNSTAMPED = "claims to be accepted, but no person has accepted it"
ORPHANED = "marked superseded, but no accepted decision replaces it"
BLOCKED = "blocked"
IN_REVIEW = "waits for your review"
BANS_LOST = "a ban is not in force"
_UNKNOWN_STATUS = "has the unknown status"
_WHY_IT_WAITS = {"": PROPOSED, "proposed": PROPOSED, "accepted": UNSTAMPED, "superseded": ORPHANED}
_TASK_STATUSES = {
    **dict.fromkeys(("done", "complete", "completed", "finished", "closed"), "done"),
    **dict.fromkeys(("dismissed", "rejected", "cancelled", "canceled"), "dismissed"),
    **dict.fromkeys(("review", "in review"), "review"),
    "blocked": "blocked",
    "proposed": "proposed",
}


def read(text: str, file: str, kind: str) -> tuple[Record, list[Problem]]:
    """The record in `text`, and what is wrong with it but does not stop it from being used."""
    refuse_conflicts(text)
    text = flattened_header.restore(text)
    head = header.read(text)
    fields = HeaderValues(head, file, text)
    title, body = _title_and_body(head.rest, fields.text("title"))
    record_id = fields.text("id") or derived_id(file)
    if not is_id(record_id):
        raise Unreadable("an id may hold only letters, digits, `-`, `_` and `.`", head.line("id"))
    record = Record(
        id=record_id,
        kind=kind,
        title=title,
        status="",
        file=file,
        created=fields.date("created"),
        author=fields.text("author"),
        body=body,
        type=fields.note_type() if kind == "note" else "",
        paths=globs.as_meant(fields.items("paths")),
        task=fields.text("task"),
        cues=tuple(dict.fromkeys(fields.items("cues", commas=True) + fields.items("tags", commas=True))),
        owner=fields.text("owner"),
        session=fields.text("session"),
        accepted=fields.stamp(),
        extra={key: value for key, value in fields.values.items() if key not in _KEYS},
        own={} if kind == "note" else markdown.parts(body, task=kind == "task", title=title).own,
    )
    declared = {field.name: value for field in kinds.header_fields(kind) if (value := fields.value(field))}
    record = _stamped_as_meant(record.with_values(**declared), fields)
    if record.said and record.extra.get(SEAL) != quote_seal(record, record.said)[SEAL]:
        record = record.with_values(said="")  # Nothing shows that a person said this, or said it of this rule.
    record = _with_status(record, fields.text("status").lower())
    if kind == "decision" and (fault := _lost_bans(record, fields)):
        fields.problems.append(Problem(file, 1, fault))
    return record, fields.problems


def _lost_bans(rule: Record, fields: HeaderValues) -> str:
    """A slip in the header of an accepted rule can leave the file readable, and its bans out of force."""
    if rule.status == "proposed":
        is_adrift = "forbid" in fields.source and re.search(r"accepted:\s+\{by:[^}]*digest:", fields.source)
        if is_adrift and not fields.values:
            return f"{BANS_LOST}: the header is not between two `---` lines; restore it"
        if rule.bans and rule.accepted and rule.attention.startswith(_UNKNOWN_STATUS):
            return f"{BANS_LOST}: it {rule.attention}; write `accepted`"
    if rule.edited and (stray := next((key for key in rule.extra if key.startswith("forb")), "")):
        return f"{BANS_LOST}: `{stray}` is not a key; write one of {', '.join(kinds.BANS)}"
    return ""


def write(record: Record) -> str:
    fields = {
        "id": record.id,
        "status": "" if record.status == "active" else record.status,
        "type": record.type,
        "created": record.created,
        "author": record.author,
        "owner": record.owner,
        "session": record.session,
        "task": record.task,
        "paths": record.paths,
        "cues": record.cues,
        **{name: getattr(record, name) for name in ("supersedes", *kinds.BANS, "revisit_on")},
        **{key: value for key, value in record.extra.items() if key not in _KEYS},
        "accepted": record.accepted._asdict() if record.accepted else None,
    }
    title, text = _title_and_text(record)
    return header.write({**fields, "title": title}) + text


def change(text: str, changes: Mapping[str, Any], reworded: Record | None = None) -> str:
    """`text` with header keys changed and, given `reworded`, with that record's title and body."""
    text = flattened_header.restore(text)
    head = header.read(text)
    respelled = {old: None for old, key in SPELLINGS.items() if key in changes and key not in head.fields}
    changes = {**respelled, **changes}
    if reworded:
        changes["title"], new = _title_and_text(reworded)
        kept = text[: len(text) - len(head.rest)].rstrip("\n") + "\n" if head.closing >= 0 else ""
        # With no header above it, text that opens like one would be taken for it.
        if not kept and new.startswith(("---", "+++")):
            kept = header.write({})
        text = kept + new
    return header.splice(text, changes)


def refuse_conflicts(text: str) -> None:
    if ("<<<<<<<" in text or ">>>>>>>" in text) and (marker := markdown.CONFLICT.search(text)):
        line = text.count("\n", 0, marker.start()) + 1
        raise Unreadable("it holds a git conflict marker; finish the merge in this file", line)


def file_name(record: Record) -> str:
    """A name that is legal and short on every system. The id keeps it unique."""
    import unicodedata

    letters = unicodedata.normalize("NFKD", record.title.lower()).encode("ascii", "ignore").decode()
    slug = "-".join(re.findall(r"[a-z0-9]+", letters.replace("'", "")))
    slug = slug if len(slug) <= 40 else slug[:41].rpartition("-")[0] or slug[:40]
    return f"{slug or record.kind}-{record.id}.md"


def _title_and_body(text: str, title_in_header: str) -> tuple[str, str]:
    heading, body = markdown.split_title(text)
    if title_in_header and heading not in ("", title_in_header):
        return title_in_header, text.strip()
    title = title_in_header or heading or markdown.first_line(body)
    if not title:
        raise Unreadable("the record is empty; write in it or delete it")
    return title, body


def _title_and_text(record: Record) -> tuple[str, str]:
    """The Markdown for a record, and the title for its header when that Markdown cannot carry it."""
    # A quoted conflict marker is indented, so that it is not taken for a real one.
    body = markdown.CONFLICT.sub(r" \g<0>", record.body)
    if record.kind == "note" and markdown.first_line(body) == record.title and not markdown.split_title(body)[0]:
        return "", body + "\n"
    text = f"# {record.title}\n\n{body}".rstrip() + "\n"
    return ("", text) if markdown.split_title(text)[0] == record.title else (record.title, body + "\n")


def _stamped_as_meant(meant: Record, fields: HeaderValues) -> Record:
    """`forbid: a, b` is two bans, and `src/**, docs\\**` is two globs.

    A stamp that was given to such a header as it is typed is a stamp for what it means.
    """
    if not meant.accepted:
        return meant
    typed = meant._replace(paths=fields.items("paths"))
    typed = typed.with_values(**{name: fields.items(name) for name in kinds.BANS})
    if typed != meant and meant.accepted.digest == digest(typed):
        return meant._replace(accepted=meant.accepted._replace(digest=digest(meant)))
    return meant


def _with_status(record: Record, claimed: str) -> Record:
    """What a file claims counts only as far as its stamp bears it out."""
    if record.kind == "task":
        return _task_with_status(record, _TASK_STATUSES.get(claimed, "todo"))
    if claimed in ("rejected", "deprecated"):
        return record._replace(status=claimed)
    if record.kind == "handoff":
        return record._replace(status="closed" if claimed == "closed" else "open")
    stamp = record.accepted if claimed in ("accepted", "superseded", "answered") else None
    holds = stamp is not None and stamp.digest == digest(record)
    if record.kind == "question":
        return record._replace(status="answered") if holds else record._replace(status="open", attention=ASKED)
    if record.kind != "decision":
        return record._replace(status="accepted" if holds else "active")
    if not stamp:
        reason = _WHY_IT_WAITS.get(claimed, f"{_UNKNOWN_STATUS} {claimed!r}")
        return record._replace(status="proposed", attention="" if record.extra.get("bare") == "unlisted" else reason)
    if claimed == "superseded":
        return record._replace(status="accepted", edited=not holds, attention=ORPHANED)
    return record._replace(status="accepted", edited=not holds, attention="" if holds else EDITED)


def _task_with_status(task: Record, status: str) -> Record:
    """A file never says `doing`: that follows from a claim, which is kept outside git."""
    if status in FINISHED:
        return task._replace(status=status)
    if not task.accepted or status == "proposed":
        return task._replace(status="proposed", attention=PROPOSED)
    if task.accepted.digest != digest(task):
        return task._replace(status=status, edited=True, attention=EDITED)
    why = f": {task.moved.why}" if task.moved and task.moved.why else ""
    return task._replace(status=status, attention={"blocked": BLOCKED + why, "review": IN_REVIEW + why}.get(status, ""))
