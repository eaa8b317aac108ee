"""Propose a rule when one lesson has come up in three separate sessions or tasks."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from teamlore.errors import LoreError
from teamlore.memory import similar
from teamlore.memory.promoted import LESSON_WHY
from teamlore.recall.query import parse
from teamlore.recall.rank import rank
from teamlore.records import file as record_format
from teamlore.records.record import DRAFT_DAYS, Record
from teamlore.store import private as private_folder
from teamlore.store import writes
from teamlore.store.index import Index, Where
from teamlore.store.store import Store
from teamlore.system import clock
from teamlore.text.ids import derived_id
from teamlore.text.plain import one_line
from teamlore.text.secrets import mask
from teamlore.upkeep import duplicates
from teamlore.upkeep.lessons import sightings
from teamlore.upkeep.lessons.groups import Group, Shelf, groups
from teamlore.upkeep.lessons.sameness import NEARLY, SAME, Lesson
from teamlore.upkeep.lessons.sightings import Sighting

AUTHOR = "teamlore"
_NOTES = Where(kinds=("note",), types=("gotcha", "preference", "fact"))
_DECISIONS = Where(kinds=("decision",))
_SHORTLIST = 30
_MOST_CUES = 15


def propose(
    store: Store, notes: Sequence[Record] = (), *, dry_run: bool = False, private: bool = False
) -> list[Record]:
    """The new proposals. With `private`, only drafts are made. A caller that has read all notes may give them."""
    notes = notes or store.with_archive().read(lambda index: index.select(_NOTES))
    made = _new_proposals(store, _groups_in(store, notes))
    wanted = [each for each in made if each.source == "private" or not private]
    return wanted if dry_run else _saved(store, wanted)


def notice(store: Store, note: Record) -> list[Record]:
    """The same for a note that has just been saved, looking only at the live notes that are like it."""

    def like_it(index: Index) -> list[Record]:
        best = rank(index, parse(sightings.text_of(note)), _NOTES, _SHORTLIST)
        return [note, *index.at_rows(each.row for each in best).values()]

    # The note is saved, and that must not be reported as a failure. The next tidy looks again.
    with suppress(LoreError, OSError):
        if sightings.is_lesson(note):
            found = _groups_in(store, store.read(like_it))
            its_own = [group for group in found if any(each.key == note.id for each in group.sightings)]
            return _saved(store, _new_proposals(store, its_own))
    return []


def mute_sources(store: Store, rule: Record) -> None:
    """Once a lesson is a rule, the notes in its words would tell agents the same twice. The caller holds the lock."""
    notes = store.read(lambda index: index.select(_NOTES._replace(live=True)))
    # The others are only known to be on its subject, and may say the opposite.
    worded = (note for note in notes if duplicates.words(sightings.text_of(note)) == duplicates.words(rule.title))
    said = {duplicates.words_of(note) for note in worded if note.id in sources(rule)}
    for note in notes:
        # A person may have narrowed the rule before accepting it.
        covered = rule.task in ("", note.task) and (not rule.paths or set() < set(note.paths) <= set(rule.paths))
        if note.is_here and covered and not note.is_pinned and duplicates.words_of(note) in said:
            with suppress(LoreError):
                writes.update(store, note, lambda text, _: record_format.change(text, {"muted": "yes"}))


def _groups_in(store: Store, notes: Sequence[Record]) -> list[Group]:
    """What the repository shows by itself is gathered by itself, so that every clone finds the same three."""
    sighted = sightings.in_notes(store.place, notes)
    shared = [each for each in sighted if not each.is_private]
    found = list(groups(shared))
    if len(shared) < len(sighted):
        found += [group for group in groups(sighted) if any(each.is_private for each in group.evidence)]
    return found


def _new_proposals(store: Store, waiting: list[Group]) -> list[Record]:
    if not waiting:
        return []
    existing = _Decisions(store.with_archive().read(lambda index: index.select(_DECISIONS)))
    made: list[Record] = []
    while waiting:
        group = waiting.pop(0)
        proposal = _proposal(group.evidence)
        if any(each.record.extra.get("promoted") for each in group.sightings) or _was_forgotten(store, proposal):
            continue
        held = existing.about(group, proposal) + _Decisions(made).about(group, proposal)
        unsettled = [each for each in group.sightings if not any(_settles(one, each) for one in held)]
        if len(unsettled) < len(group.sightings):
            waiting += groups(unsettled)
        elif not any(each.id == proposal.id and not _lapsed(each) for each in held):
            made.append(proposal)
    return made


def _settles(decision: Record, sighting: Sighting) -> bool:
    """Whether a decision on its subject means that the sighting need not be put to a person."""
    if _lapsed(decision):
        # Nobody said no to it, so it may come back once it has come up three more times.
        return sighting.at <= decision.created
    if decision.is_rule:
        # Other words may say the opposite, so a rule stands only for its own words and its own evidence.
        is_verbatim = duplicates.words(sighting.text) in map(duplicates.words, _wordings(decision))
        return is_verbatim or sighting.key in sources(decision)
    return True


def _wordings(decision: Record) -> tuple[str, ...]:
    choice = decision.title.removeprefix(decision.question).strip()
    return decision.title, choice, f"{choice}: {one_line(decision.why, 200)}"


class _Decisions:
    """The decisions that exist, of any status. A person has had their say on each, or is about to."""

    def __init__(self, decisions: Sequence[Record]) -> None:
        self._by_key, self._by_text = defaultdict[str, list[Record]](list), defaultdict[str, list[Record]](list)
        for decision in decisions:
            for key in (decision.id, *sources(decision)):
                self._by_key[key].append(decision)
            quotes = re.findall(r'(?m)^[-*+] .*?\]: ["“](.+)["”]$', decision.body) if sources(decision) else []
            for text in (*_wordings(decision), *quotes):
                self._by_text[text].append(decision)
        self._shelf = Shelf(Lesson(text, held[0].cues) for text, held in self._by_text.items())

    def about(self, group: Group, proposal: Record) -> list[Record]:
        keys = (proposal.id, *(each.key for each in group.sightings))
        found = [decision for key in keys for decision in self._by_key[key]]
        for lesson in map(Lesson, dict.fromkeys(each.text for each in group.evidence)):
            found += [each for text in self._shelf.like(lesson, SAME) for each in self._by_text[text]]
            # Asking again after a refusal annoys more than a missed lesson does.
            nearly = (each for text in self._shelf.like(lesson, NEARLY) for each in self._by_text[text])
            found += [each for each in nearly if each.status == "rejected" and sources(each)]
        return [each for each in found if sources(each) or each.id == proposal.id or _reaches(each, proposal)]


def _reaches(decision: Record, proposal: Record) -> bool:
    return not decision.task and similar.overlap(decision, proposal)


def _lapsed(decision: Record) -> bool:
    """A draft that left the inbox without a person's word."""
    waiting = (decision.source, decision.status) == ("private", "proposed")
    return waiting and decision.created <= clock.stamp(days_ago=DRAFT_DAYS)


def _proposal(three: Sequence[Sighting]) -> Record:
    """Its id and its text depend only on its evidence, so two clones write the same file or two different ones."""
    private = any(each.is_private for each in three)
    # A rule says what to do, so an order makes a better title than a symptom.
    chosen = min(three, key=lambda each: (not sightings.is_order(each.text), each.is_private))
    title = chosen.text.lstrip("# ")
    if re.match(r"(?:use|we|always|never|don'?t|do|stop|avoid|run|the)\b", title):
        title = title[0].upper() + title[1:]
    details = (each.record.body.removeprefix(each.record.title) for each in three)
    why = one_line(mask(next(filter(str.strip, details), "")[:4000]), 400).lstrip("#~* ").replace("```", "`")
    scopes = [each.record.paths for each in three]
    record = Record(
        id="",
        kind="decision",
        title=title,
        status="proposed",
        # A draft waits for a fortnight from the day on which it is made.
        created=clock.stamp() if private else three[-1].at,
        author=AUTHOR,
        body=f"{why or LESSON_WHY}\n\n## Evidence\n" + "\n".join(map(_evidence, three)),
        paths=tuple(dict.fromkeys(glob for scope in scopes for glob in scope)) if all(scopes) else (),
        cues=tuple(dict.fromkeys(cue for each in three for cue in each.record.cues))[:_MOST_CUES],
        source="private" if private else "store",
        extra={"lesson": list(dict.fromkeys(each.key for each in three))},
    )
    said = (record.title, record.body, "" if private else record.created, *record.paths, *record.cues)
    return record._replace(id=derived_id("lesson", record.source, *said))


def _evidence(sighting: Sighting) -> str:
    record = sighting.record
    facts = (
        sighting.at[:10],
        f"task {one_line(sighting.task, 60)}" if sighting.task else "",
        f"session {one_line(sighting.session, 60)}" if sighting.session else "",
        record.type,
    )
    return f'- {", ".join(filter(None, facts))} [{record.id}]: "{sighting.text}"'


def sources(decision: Record) -> tuple[str, ...]:
    """The notes, and the turns of conversations, that a decision was proposed from."""
    keys = decision.extra.get("lesson") or ()
    return (keys,) if isinstance(keys, str) else tuple(map(str, keys))


def _was_forgotten(store: Store, proposal: Record) -> bool:
    folder = private_folder.find(store.place) or private_folder.spool(store.place)
    kept = os.path.join(folder, "forgotten", record_format.file_name(proposal))
    return os.path.exists(kept) or os.path.exists(private_folder.erased_mark(folder, proposal.id))


def _saved(store: Store, proposals: Sequence[Record]) -> list[Record]:
    saved = []
    for proposal in proposals:
        with store.place.lock():
            if not os.path.lexists(store.place.path(writes.prepare(store, proposal)[0].file)):
                saved.append(writes.create(store, proposal))
    return saved
