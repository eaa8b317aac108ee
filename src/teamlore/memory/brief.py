"""The few lines that an agent should have: at a session's start, for a topic, or for a path."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import chain, islice
from operator import attrgetter

from teamlore.errors import BadUsage
from teamlore.hints import TYPE_CHECKING
from teamlore.recall import select, tiers
from teamlore.recall.pack import Brief, in_tiers, leading, pack, remarked, with_summary
from teamlore.recall.wording import entry, flat
from teamlore.records.fields import RuledOut
from teamlore.records.record import DRAFT_DAYS, Record
from teamlore.store import files
from teamlore.store.index import Index
from teamlore.store.store import Store
from teamlore.system import clock
from teamlore.text.limits import QUERY_BYTES, head, size, tokens
from teamlore.ties.saved import Tie, Ties
from teamlore.tuples import NamedTuple

if TYPE_CHECKING:
    from teamlore.recall.topic import Found, Reason

_SHORTEST_ENTRY_TOKENS = 5
_MOST_MENTIONED = 12
_CORE_BYTES = 4000
_KEPT = ("accepted", "active", "answered")
_DRIFTED = "warning: most of its code is gone"


class Known(NamedTuple):
    """What a running agent has already, and what it must be told whatever the topic."""

    given: Mapping[str, str]  # Ids, and their versions.
    said: Collection[str] = ()
    news: Sequence[Record] = ()
    lacks_guide: Callable[[Record], bool] | None = None
    touched: Sequence[str] = ()  # The files that it has worked on lately.
    named: Collection[str] = ()  # The ids of the records that it has been told the titles of.


class _Near(NamedTuple):
    """What bears on some work, whether or not the agent has it already."""

    on_topic: list[Record]
    on_path: list[Record]
    likely: list[Record]  # These are only named.
    ruled_out: list[tuple[Record, RuledOut]]  # The options that the topic names.
    more: int
    remarks: dict[str, str]


def brief(
    store: Store,
    topic: str | None = None,
    *,
    paths: Sequence[str] = (),
    task: str = "",
    budget: int | None = None,
) -> Brief:
    if budget is not None and budget < 1:
        raise BadUsage(f"The budget is a number of tokens above 0, not {budget}.")
    from teamlore.ties.build import current

    ties = current(store)

    def make(index: Index) -> Brief:
        if topic is None and not paths:
            return opening(store, index, task=task, budget=budget, ties=ties)
        return focused(store, index, topic or "", paths=paths, task=task, budget=budget, ties=ties)

    made = store.read(make)
    store.count_use("given", made.records, tokens(made.text))
    return made


def opening(
    store: Store,
    index: Index,
    *,
    task: str = "",
    budget: int | None = None,
    loaded: Sequence[str] = (),
    ties: Ties | None = None,
) -> Brief:
    """Rules come by title alone, so that all of them fit. Their reasons follow when their topic comes up."""
    from teamlore.store import branch_life

    budget = budget or store.settings.budget_session
    most, session, task = budget // _SHORTEST_ENTRY_TOKENS + 1, store.actor.session, index.job(task)
    branch, since = branch_life.checked_out(store.place.root), clock.stamp(days_ago=DRAFT_DAYS)
    handoffs = select.handoffs_for(index, branch, task, session, since)
    kept = [record for record in index.with_ids(loaded) if record.status in _KEPT or record.is_heard]
    in_view = select.task_in_view(index, task)
    ties, job = ties or Ties.saved(store.place), in_view if task else []
    near = _near_task(store, index, ties, job[0]) if job else _Near([], [], [], [], 0, {})
    own = select.for_task(index, task, most)
    in_full = select.with_changes_of_mind(index, [*job, *handoffs, *kept, *own, *near.on_topic, *near.on_path])
    records, more = select.for_session(index, task, most, ties.cited())
    records = select.with_changes_of_mind(index, records)
    more -= sum(record.kind == "note" and record not in records for record in in_full)
    by_title = select.distinct(
        [
            *in_view,
            *filter(attrgetter("is_rule"), near.likely),
            *records,
            *(index.select(select.proposals_of(session), most) if session else ()),
        ],
        [each.id for each in in_full],
    )
    worded = chain(map(entry, in_full), (entry(each, title_only=True) for each in by_title))
    remarks = near.remarks or _remarks(ties, {})
    entries = leading((remarked(each, remarks) for each in worded), budget)
    more = max(more, 0) + len(in_full) + len(by_title) - len(entries)
    made = pack(entries, budget, more=more, detail_first=min(len(in_full), 4))
    return with_summary(made, _core(store, index, made.records), budget)


def _core(store: Store, index: Index, given: Sequence[Record]) -> list[str]:
    """The lines of the summary that `tidy` keeps, less those whose record is given already, or is gone since."""
    text = (files.read(store.place.path(".lore/local/core.md"), _CORE_BYTES) or b"").decode("utf-8", "ignore")
    lines = {line.rpartition("[")[2].rstrip("] "): line for line in text.splitlines()}
    held = (each for each in (index.with_ids(lines) if lines else ()) if each.status != "rejected")
    wanted = {each.id for each in held if not each.is_muted} - {each.id for each in given}
    return [line for named, line in lines.items() if named in wanted]


def focused(
    store: Store,
    index: Index,
    topic: str,
    *,
    paths: Sequence[str] = (),
    task: str = "",
    budget: int | None = None,
    known: Known | None = None,
    ties: Ties | None = None,
) -> Brief:
    """What bears on a topic or on paths. For a running agent, only what it does not have yet."""
    budget = budget or (store.settings.budget_prompt if topic else store.settings.budget_edit)
    most, known = budget // _SHORTEST_ENTRY_TOKENS + 1, known or Known({})
    task = index.job(task)
    named = _relative(store, paths)
    with (ties or Ties.saved(store.place)).opened() as ties:
        near = _near(store, index, ties, topic, tiers.Work(named, task, known.touched), most)
    warnings = {rule.id: option for rule, option in near.ruled_out if warning_key(rule, option) not in known.said}

    def fresh(records: Iterable[Record]) -> list[Record]:
        return [each for each in records if each.id in warnings or known.given.get(each.id) != each.version]

    guides = select.guides_for(index, index.scoped_to(named)) if named else []
    around = _interleaved(fresh(near.on_path), fresh(filter(known.lacks_guide, guides)))
    wanted = [*known.news, *near.on_topic, *around, *select.for_task(index, task, most)]
    records = fresh(select.with_changes_of_mind(index, wanted))
    entries = leading((remarked(entry(each, warning=warnings.get(each.id)), near.remarks) for each in records), budget)
    also = [each for each in fresh(near.likely) if each.id not in known.named and each not in records]
    more = near.more + len(records) - len(entries)
    made = in_tiers(entries, also, budget, more=more, detail_first=1 + len(known.news), remarks=near.remarks)
    has = {*known.given, *(record.id for record in made.records)}
    bearing = select.with_changes_of_mind(index, [*near.on_topic, *near.on_path])
    return made._replace(on_subject=tuple(record for record in bearing if record.id in has))


def _near(store: Store, index: Index, ties: Ties, topic: str, work: tiers.Work, most: int) -> _Near:
    found: Found = []
    if topic.strip():
        # A hook for a tool call ranks nothing, and so imports none of the ranking code.
        from teamlore.recall.topic import Topic

        paths = work.paths or _mentioned(store, ties, topic)
        found, by_words = Topic(store, index, _trimmed(topic), paths, work.task, work.touched).weigh()
        work = work._replace(paths=paths, by_words=by_words)
    on_topic = [record for record, _ in found]
    scoped, more = select.for_paths(index, index.scoped_to(work.paths), work.task, most) if work.paths else ([], 0)
    tied = tiers.beside(index, ties, work, select.distinct([*on_topic, *scoped]))
    # What the person has said in a rule's place is given even where that rule is only named.
    heard = [each for each in select.with_changes_of_mind(index, tied.named) if each.is_heard]
    ruled_out = [(rule, option) for rule, option in found if option]
    return _Near(on_topic, [*scoped, *tied.full, *heard], tied.named, ruled_out, more, _remarks(ties, tied.handed_on))


def _near_task(store: Store, index: Index, ties: Ties, task: Record) -> _Near:
    """A task's words are its topic. Its files are its paths, and those that are tied to it."""
    paths = [*(glob for glob in task.paths if not glob.startswith("!")), *(tie.path for tie in ties.of(task.id))]
    return _near(store, index, ties, f"{task.title}\n{task.why}", tiers.Work(paths, task.id), tiers.MOST)


def _interleaved(on_path: Sequence[Record], guides: Sequence[Record]) -> list[Record]:
    """The nearest instruction file is never pushed out by a long list of notes."""
    rules = [each for each in on_path if each.is_followed]
    notes = [each for each in on_path if not each.is_followed]
    return [*rules[:3], *notes[:2], *guides[:1], *rules, *notes, *guides]


def _remarks(ties: Ties, handed_on: Mapping[str, Tie]) -> dict[str, str]:
    succeeding = {
        new: f"supersedes {flat(tie.detail, 60)}, which {flat(tie.path, 100)} still cites"
        for new, tie in handed_on.items()
    }
    return dict.fromkeys(ties.drifted(), _DRIFTED) | succeeding


def _relative(store: Store, paths: Sequence[str]) -> list[str]:
    return [path for path in map(store.relative, paths) if path is not None]


def explain(
    store: Store, made: Brief, topic: str | None = None, *, paths: Sequence[str] = (), task: str = ""
) -> list["Reason"]:
    """Why each record is in a brief, and why the likeliest others are not."""
    from teamlore.recall.topic import Reason, Topic

    reasons = []
    if topic:
        named = _relative(store, paths) or _mentioned(store, Ties.saved(store.place), topic)
        reasons = store.read(lambda index: Topic(store, index, _trimmed(topic), named, task).explain(made.records))
    judged = [reason.record for reason in reasons]
    cause = "it applies to the path or the task" if topic or paths else "it is given at every session's start"
    reasons += [Reason(record, True, cause) for record in made.records if record not in judged]
    reasons += [Reason(record, False, "it may bear on the files") for record in made.also if record not in judged]
    return [
        each._replace(reason=f"{each.reason}, so it is only named") if each.record in made.also else each
        for each in reasons
    ]


def to_json(made: Brief, reasons: Sequence["Reason"] | None) -> dict[str, object]:
    if reasons is None:
        return made.to_json()
    return made.to_json() | {"explain": [each.to_json() for each in reasons]}


def warning_key(rule: Record, option: RuledOut) -> str:
    return f"warned {rule.id} {option.option}"


def _trimmed(prompt: str) -> str:
    """A long prompt's two ends, since the request usually stands before or after what was pasted."""
    if size(prompt) <= QUERY_BYTES:
        return head(prompt, QUERY_BYTES)
    half = QUERY_BYTES // 2 - 1
    return f"{head(prompt, half)}\n{head(prompt[-half:][::-1], half)[::-1]}"


def _mentioned(store: Store, ties: Ties, prompt: str) -> list[str]:
    """The repository's files and folders that a prompt names, in full or by an end that only one file has."""
    chunks = (
        chunk for chunk in _trimmed(prompt).split() if "://" not in chunk and "\0" not in chunk and len(chunk) < 400
    )
    spellings = (each for each in dict.fromkeys(map(_spelling, chunks)) if "/" in each or _has_ending(each))
    paths = {each: store.relative(each) for each in islice(spellings, 4 * _MOST_MENTIONED) if each.strip("/.")}
    absent = [each for each, path in paths.items() if path and not os.path.exists(store.place.path(path))]
    if absent:
        # With a folder and an ending, it may be a file that is yet to be written.
        paths |= {each: None for each in absent if "/" not in each or not _has_ending(each)}
        paths |= ties.files_called(absent)
    return list(filter(None, paths.values()))[:_MOST_MENTIONED]


def _spelling(chunk: str) -> str:
    """Without punctuation or a line number, but with a drive letter."""
    spelled = chunk.lstrip("@\"'`(<").rstrip("\"'`)>.,;:!?")
    return spelled[:2] + spelled[2:].partition(":")[0]


def _has_ending(name: str) -> bool:
    ending = os.path.splitext(name)[1][1:]
    return ending.isalpha() and ending.islower()
