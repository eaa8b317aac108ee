"""Choose the records for each moment: a session's start, a topic, a path."""

from collections.abc import Collection, Mapping, Sequence

from teamlore.hints import TYPE_CHECKING
from teamlore.records.record import Record
from teamlore.store.index import Index, Where
from teamlore.text import globs

if TYPE_CHECKING:
    from teamlore.store.branch_life import Branch

ANYONE = "anyone"  # Who waits for an answer when the asking session is not known.
ANSWER_DAYS = 3  # How long after an answer it is pressed on those who waited.
_RECENT_NOTES = 5
_TOP_TASKS = 12
_NOTES = Where(kinds=("note",), live=True, unmuted=True)
_RULES = Where(kinds=("decision",), statuses=("accepted",), heard=True, unmuted=True)
HINTS = Where(kinds=("decision",), statuses=("proposed",), source="private", unmuted=True)  # And other drafts.
PROPOSED_ADRS = Where(kinds=("decision",), statuses=("proposed",), source="adr", unmuted=True)
SERVED = Where(kinds=("decision", "note"), statuses=("accepted", "active"), heard=True, unmuted=True)


def for_session(index: Index, task: str, most: int, cited: Mapping[str, int]) -> tuple[list[Record], int]:
    """Every rule, the pinned and the most cited first, then the notes that hold everywhere, and the number left."""
    tasks = ("", task)
    rules = index.select(_RULES._replace(tasks=tasks), most, widest_first=True)
    if len(rules) == most and cited:
        popular = sorted(cited, key=cited.__getitem__)[-most:]
        rules += index.select(_RULES._replace(tasks=tasks, rows=index.rows_of(popular)))
    rules.sort(key=lambda rule: (not rule.is_pinned, -cited.get(rule.id, 0)))
    general = _NOTES._replace(tasks=tasks, scoped_rows=())
    recent = index.select(general._replace(types=("gotcha", "fact", "pending")), 8 * _RECENT_NOTES)
    notes = [
        *index.select(_NOTES._replace(tasks=tasks, pinned=True), most),
        *index.select(general._replace(types=("preference",)), most),
        # What a finished task left behind comes up with its topic, and would otherwise crowd out all else here.
        *[note for note in recent if "of" not in note.extra][:_RECENT_NOTES],
    ]
    chosen = distinct([*rules, *notes])
    return chosen, index.count(SERVED._replace(tasks=tasks)) - len(chosen)


def with_changes_of_mind(index: Index, records: Sequence[Record]) -> list[Record]:
    """Each rule comes after what the person has said in its place, so that no budget leaves the old one alone."""
    changes = [each for each in index.heard() if each.supersedes and not each.is_muted] if records else []
    return distinct([each for old in records for each in (*(new for new in changes if old.id in new.supersedes), old)])


def reaches(record: Record, paths: Sequence[str], task: str) -> bool:
    fits = not paths or not record.paths or any(globs.matches(record.paths, path) for path in paths)
    return fits and record.task in ("", task)


def on_branch(index: Index, where: Where, branch: "Branch", limit: int = -1) -> list[Record]:
    """The records that were written on this branch, under any of its names. Newest first."""
    found = (each for name in reversed(branch.names) for each in index.select(where._replace(branch=name), limit))
    return sorted(filter(branch.owns, found), key=lambda each: each.created, reverse=True)


def handoffs_for(index: Index, branch: "Branch", task: str, session: str, drafted_since: str) -> list[Record]:
    """The open handoff of this task or branch, and any newer drafts from other sessions' conversations."""
    where = Where(kinds=("handoff",), statuses=("open",))
    found = on_branch(index, where, branch)
    if task:
        found = index.select(where._replace(tasks=(task,))) or [each for each in found if not each.task]
    # The branch's own comes first. A session that names no task also hears of the latest task on the branch.
    shared = [each for each in found if each.source != "private"]
    written = [each for each in shared if not each.task][:1] + [each for each in shared if each.task][:1]
    since = max([drafted_since, *(each.created for each in written)])
    drafts = [each for each in found if each.source == "private" and each.created >= since and each.session != session]
    worked = [each for each in drafts if each.extra.get("changed") != "0"]
    return [*written, *(worked[:2] or drafts[:1])]


def answers_for(index: Index, session: str, task: str, since: str) -> list[Record]:
    """The answers that this session or task waits for. One that became a rule comes as that rule."""
    found = []
    for question in index.answered_since(since):
        if session in question.waiting or (task in question.jobs if task else ANYONE in question.waiting):
            made = question.extra.get("decision")
            found += [rule for rule in index.with_ids([str(made)]) if rule.is_rule] if made else [question]
    return found


def for_paths(index: Index, scoped: Collection[int], task: str, most: int) -> tuple[list[Record], int]:
    """The rules and then the notes among the rows `scoped` to some paths. Also returns how many more there are."""
    where = Where(tasks=("", task), rows=scoped, unmuted=True)
    rules = index.select(where._replace(kinds=_RULES.kinds, statuses=_RULES.statuses, heard=True), most)
    room = max(most - len(rules), _RECENT_NOTES)
    notes = index.select(where._replace(kinds=("note",), live=True, types=("gotcha",)), room)
    if len(notes) < room:
        notes += index.select(where._replace(kinds=("note",), live=True), room)
    chosen = distinct([*sorted(rules, key=_depth, reverse=True), *notes])
    return chosen, index.count(where._replace(kinds=SERVED.kinds, statuses=SERVED.statuses, heard=True)) - len(chosen)


def guides_for(index: Index, scoped: Collection[int]) -> list[Record]:
    """The instruction files above some paths and the rules files that name them, nearest first."""
    guides = index.select(Where(kinds=("guide",), types=("instructions", "rule"), scoped_rows=scoped))
    applying = [guide for guide in guides if (guide.paths or guide.type == "instructions") and not guide.is_muted]
    return sorted(applying, key=lambda guide: (-_depth(guide), guide.type, guide.file.count("/"), guide.file.lower()))


def for_task(index: Index, task: str, most: int) -> list[Record]:
    """What belongs to one job, its proposals included."""
    if not task:
        return []
    answers = index.select(Where(kinds=("question",), statuses=("answered",)))
    answers = [each for each in answers if task in each.jobs and not each.extra.get("decision")]
    own = Where(kinds=("decision", "note"), live=True, tasks=(task,), unmuted=True, merged=True)
    return answers + index.select(own, most)


def task_in_view(index: Index, task: str) -> list[Record]:
    """The task that the caller works on, or else the top one that is ready."""
    if task:
        return [each for each in index.with_ids([task]) if each.kind == "task"]
    for each in index.select(Where(kinds=("task",), statuses=("todo",)), _TOP_TASKS, by_rank=True):
        if not each.edited and all(before.status == "done" for before in index.with_ids(each.after)):
            return [each]
    return []


def proposals_of(session: str) -> Where:
    return Where(kinds=("decision",), statuses=("proposed",), session=session, source="store")


def distinct(records: Sequence[Record], without: Collection[str] = ()) -> list[Record]:
    return list({(record.file, record.id): record for record in records if record.id not in without}.values())


def _depth(record: Record) -> int:
    """How many folders down the record's narrowest glob starts."""
    return max((globs.fixed_start(glob).count("/") for glob in record.paths), default=-1)
