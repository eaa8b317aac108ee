"""Turn a note or a decision into one line of the nearest AGENTS.md, or into a skill."""

import os
import posixpath
import re
from itertools import pairwise
from typing import Any, NamedTuple

from teamlore import hosts
from teamlore.checkup import line_edits
from teamlore.checkup.line_edits import LineEdit
from teamlore.checkup.tree import text_within, upwards
from teamlore.errors import LoreError
from teamlore.hosts.instruction_files import agents_file
from teamlore.memory import find, inputs, promoted
from teamlore.records import file as record_format
from teamlore.records import header
from teamlore.records.record import Record
from teamlore.store import writes
from teamlore.store.place import Place
from teamlore.store.store import Store
from teamlore.text import globs, markdown, marked_block, secrets
from teamlore.text.plain import decode, one_line, visible
from teamlore.text.statements import own_lines, statements
from teamlore.upkeep.lessons import lessons

_LONGEST_NAME = 50  # Hosts allow a skill's name 64 characters, and an id may have to be added.
_STEPS = (
    r"(?ms)^ {0,3}1[.)] .*^ {0,3}\d[.)] ",
    r"(?s)(?:^|\s)\(?1[.)] .*\s\(?2[.)] .*\s\(?3[.)] ",
    r"(?is)\bstep 1\b.*\bstep 2\b",
    r"(?is)\bfirst\b.*\bthen\b.*\b(?:then|finally)\b",
    r"(?im)\A(?:to |how to |steps\b).*\n+(?:[-*+] .*\n+){2,}[-*+] ",
)
_HEADINGS = {
    "note": r"(?i)#{2,6} .*\b(?:gotchas|pitfalls|lessons|learnings|caveats)\b",
    "decision": r"(?i)#{2,6} (?:\w+ )?(?:decisions|conventions|rules|guidelines)\W*$",
}


class Promotion(NamedTuple):
    record: Record
    form: str  # line or skill
    file: str
    edits: tuple[LineEdit, ...]  # None when it is there already.
    cautions: tuple[str, ...] = ()
    written: bool = False

    def to_json(self) -> dict[str, Any]:
        return {
            "record": self.record.to_json(),
            "form": self.form,
            "file": self.file,
            "diff": "\n".join(line for edit in self.edits for line in edit.diff),
            "already": not self.edits,
            "written": self.written,
            "cautions": list(self.cautions),
        }


def promote(
    store: Store, name: str, *, skill: bool | None = None, text: str = "", publish: bool = False, dry_run: bool = False
) -> Promotion:
    """`skill` overrules the guess from its wording, and `text` rewords it. A private record needs `publish`."""
    inputs.require_person(store, "promote", name)
    record = _promotable(find.show(store, name))
    earlier, text = str(record.extra.get("promoted", "")), one_line(text)
    was_skill = earlier.lower().endswith("skill.md")
    if earlier and skill in (None, was_skill) and _still_in(store.place, earlier, record):
        planned = Promotion(record, "skill" if was_skill else "line", earlier, ())
    elif _is_procedure(record) if skill is None else skill:
        planned = _as_skill(store.place, record, text)
    else:
        planned = _as_line(store.place, record, text)
        unread = (f"{each} does not load {planned.file}, so briefs keep it." for each in _not_loading(store.place))
        planned = planned._replace(cautions=(*planned.cautions, *unread))
    for edit in planned.edits:
        if secret := next(secrets.find("\n".join(edit.added)), None):
            raise LoreError(f"That looks like it holds {secret.what}, so {edit.file} was left as it is. Take it out.")
    if planned.edits and promoted.is_private(record):
        require_consent(record, publish or dry_run)
        caution = f"{record.id} is private. Everyone who can read the repository will see these words."
        planned = planned._replace(cautions=(*planned.cautions, caution))
    return planned if dry_run else apply(store, planned)


def apply(store: Store, planned: Promotion) -> Promotion:
    """Write what the person saw. The record is marked last, so after a crash it is said twice and not lost."""
    record, place = planned.record, store.place
    inputs.require_person(store, "promote", record.id)
    with place.lock():
        for edit in planned.edits:
            absent = not edit.before and not os.path.exists(place.path(edit.file))
            place.write(edit.file, edit.after, expect=None if absent else edit.before)
        # A rule that grew from a lesson takes the notes that taught it along.
        for note in store.read(lambda index: index.with_ids(lessons.sources(planned.record))):
            _marked(store, note, planned.file)
        record = _marked(store, record, planned.file)
    return planned._replace(record=record, written=bool(planned.edits))


def _marked(store: Store, record: Record, file: str) -> Record:
    """A note is muted, so that agents are not told twice. A rule stays as it is: its bans need the record."""
    reaches_all = file.endswith("SKILL.md") or not _not_loading(store.place)
    marks = {"promoted": file} | ({"muted": "yes"} if record.kind == "note" and reaches_all else {})
    writable = record.is_ours and record.source != "worktree"
    return writes.update(store, record, lambda text, _: record_format.change(text, marks)) if writable else record


def _not_loading(place: Place) -> list[str]:
    """The hosts to which `init` gave a copy of its lines, because they read another file in place of AGENTS.md."""
    agents = os.path.realpath(place.path(agents_file(place.root)))

    def has_a_copy(file: str) -> bool:
        ours = marked_block.content(text_within(place.root, file, "replace") or "")
        return bool(ours) and not ours[0].startswith("@") and os.path.realpath(place.path(file)) != agents

    return [host.TITLE for host in hosts.every() if any(map(has_a_copy, host.INSTRUCTION_FILES))]


def require_consent(record: Record, publish: bool) -> None:
    if promoted.is_private(record) and not publish:
        raise LoreError(f"{record.id} is private, so nothing was changed. To put its words in git, add --publish.")


def _promotable(record: Record) -> Record:
    name = record.id
    if record.kind not in ("note", "decision"):
        raise LoreError(f"{name} is a {record.kind}, and only a note or a decision can be promoted.")
    if record.superseded_by:
        raise LoreError(f"{name} is superseded. Promote what replaced it: teamlore promote {record.superseded_by[0]}")
    if record.archived:
        raise LoreError(f"{name} is in the archive. Bring it back first: teamlore restore {name}")
    if record.status not in ("accepted", "active") or record.edited:
        state = "edited since it was accepted" if record.edited else record.status
        raise LoreError(f"{name} is {state}. If it should hold, accept it first: teamlore accept {name}")
    return record


def _as_line(place: Place, record: Record, wording: str) -> Promotion:
    file = _nearest(place, record)
    text, line = line_edits.read(place, file).text, promoted.line(record, posixpath.dirname(file), wording)
    if _says(text, record, line):
        return Promotion(record, "line", file, ())
    if not text:
        before = place.read(file)
        edit = _whole(file, before or b"", f"- {line}\n")
        fresh = (f"{file} is new. Run `teamlore init` so that each of your agents loads it.",) if before is None else ()
        return Promotion(record, "line", file, (edit,), fresh)
    lines = text.split("\n")
    for last in _places(text, record.kind):
        item = next((each for each in reversed(lines[: last + 1]) if not each.startswith((" ", "\t"))), "")
        bullet = re.match(r"[-*+] (?![-* ]*$)", item)
        new = (f"{bullet[0]}{line}",) if bullet else ("", f"- {line}")
        gap = ("",) if "".join(lines[last + 1 : last + 2]).strip() else ()
        edit = line_edits.propose(place, file, last + 1, [lines[last]], [lines[last], *new, *gap])
        if _is_read(decode(edit.after).text, last + len(new) + 1):
            return Promotion(record, "line", file, (edit._replace(added=new),))
    raise LoreError(f"{file} ends inside a code block or a comment that is never closed. Close it, and try again.")


def _places(text: str, kind: str) -> list[int]:
    """The lines after which it could go, counted from 0: the end of a fitting section, then of the file."""
    lines = text.split("\n")
    headings = [line.number - 1 for line in own_lines(text) if line.heading[0]]
    sections = pairwise([*headings, len(lines)])
    ends = [end for at, end in sections if re.match(_HEADINGS[kind], lines[at])]
    return [max((at for at in range(end) if lines[at].strip()), default=0) for end in (*ends[:1], len(lines))]


def _is_read(text: str, number: int) -> bool:
    """Whether a line is the user's own prose, and so is neither rewritten by a tool nor hidden from an agent."""
    return any(line.number == number and not line.is_code for line in markdown.uncommented(list(own_lines(text))))


def _as_skill(place: Place, record: Record, wording: str) -> Promotion:
    known = dict.fromkeys(hosts.host(name).SKILL_FOLDERS[0] for name in hosts.NAMES)
    in_use = {os.path.realpath(place.path(each)): each for each in known if os.path.isdir(place.path(each))}
    wanted = (host.SKILL_FOLDERS[0] for host in hosts.every() if host.is_in_use(place.root))
    folders = sorted(in_use.values() or set(wanted) or [min(known)])
    title = wording or re.split(r":? \(?1[.)] |:$|: (?=[Ff]irst\b)", record.title)[0] or record.title
    base = record_format.file_name(record._replace(title=title, id="")).removesuffix("-.md")[:_LONGEST_NAME]
    for name in (base, f"{base}-{re.sub('[^a-z0-9]', '', record.id.lower())[:10]}"):
        text = skill_text(record, name, title)
        held = {file: line_edits.read(place, file).text for file in (f"{folder}/{name}/SKILL.md" for folder in folders)}
        if all(each in ("", text) or _points_to(each, record) for each in held.values()):
            edits = tuple(_whole(file, place.read(file) or b"", text) for file in held if not held[file])
            return Promotion(record, "skill", next(iter(held)), edits)
    raise LoreError(f"There is another skill called {base}. Give this one a title of its own with --text.")


def _is_procedure(record: Record) -> bool:
    # A decision's numbered list is as likely to hold its reasons.
    steps = any(re.search(pattern, f"{record.title}\n{promoted.detail(record)}"[:4000]) for pattern in _STEPS)
    return steps and (record.kind == "note" or bool(re.search(r"(?i)\b(?:how to|steps?|procedure)\b", record.title)))


def skill_text(record: Record, name: str, title: str) -> str:
    """A host shows an agent only the name and the description until the skill is wanted."""
    title = one_line(title, 200)
    where = f" For {', '.join(record.paths)}." if record.paths else ""
    cues = f" Use it for: {', '.join(record.cues)}." if record.cues else ""
    description = re.sub("[<>]", "", one_line(f"{title.rstrip('.')}.{where}{cues}", 1000))
    body = record.body.removeprefix(record.title) if title == record.title.rstrip(":") else record.body
    body = body if record.title in f"{title}:{body}" else f"{record.title}\n\n{body}"
    source = f"From team memory: {promoted.pointer(record)}" if promoted.pointer(record) else ""
    parts = (f"# {title}", visible(body).strip(), source)
    return header.write({"name": name, "description": description}) + "\n" + "\n\n".join(filter(None, parts)) + "\n"


def _nearest(place: Place, record: Record) -> str:
    """The deepest AGENTS.md that is above all of the record's paths."""
    starts = [globs.fixed_start(glob) for glob in record.paths if glob[0] != "!"]
    whole = {glob.strip("/") for glob in record.paths}
    folders = [start.strip("/") if start.strip("/") in whole else start.rpartition("/")[0] for start in starts]
    for folder in upwards(posixpath.commonpath(folders or [""]))[:-1]:
        if ".." not in folder.split("/") and os.path.isdir(path := place.path(folder)):
            file = f"{folder}/{agents_file(path)}"
            if os.path.lexists(place.path(file)):
                return file
    return agents_file(place.root)


def _still_in(place: Place, file: str, record: Record) -> bool:
    text = text_within(place.root, file)
    # A private record leaves no pointer and may have been reworded, so its own header is believed.
    return text is not None and (promoted.is_private(record) or _says(text, record, record.title))


def _says(text: str, record: Record, line: str) -> bool:
    said = {tuple(re.findall(r"\w+", each.lower())) for each in (record.title, line)} - {()}
    held = (tuple(re.findall(r"\w+", statement.lower())) for _, statement in statements(text))
    return _points_to(text, record) or not said.isdisjoint(held)


def _points_to(text: str, record: Record) -> bool:
    return bool(re.search(rf"teamlore\s+show\s+{re.escape(record.id)}\b", text))


def _whole(file: str, before: bytes, text: str) -> LineEdit:
    return LineEdit(file, 1, 0, tuple(text.split("\n")), before, decode(before).encode(text))
