"""Keep what is live small, and keep every original.

What is due follows from the files and the clock. Each step leaves a store that reads correctly, and a digest is
written before its members move, so a run that is cut short is finished by the next.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from teamlore.errors import LoreError
from teamlore.hosts.headless import Agent, choose
from teamlore.records.record import Record
from teamlore.store import files, run_watch, usage, writes
from teamlore.store import private as private_folder
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.text.plain import count
from teamlore.upkeep import agent_digest, core_summary, digest_text, digests, inventory, moves, spent
from teamlore.upkeep.backup import write
from teamlore.upkeep.inventory import Inventory
from teamlore.upkeep.lessons import lessons

_SUMMARISED_DAYS = 7  # An agent summarises the latest days only, so months away do not cost months of calls.
_WAIT_SECONDS = 600


class Moved(NamedTuple):
    record: Record
    why: str

    def to_json(self) -> dict[str, Any]:
        return {**self.record.to_json(), "reason": self.why}


class Tidied(NamedTuple):
    """What a tidy did or, in a dry run, would do."""

    dry_run: bool
    digests: list[Record]
    archived: list[Moved]
    brought_back: list[Moved]
    proposed: list[Record]
    core: bool  # Whether the core summary changed.
    backup_due: bool
    backup: write.Backup | None
    agent_calls: int
    due: str  # After a private tidy: what waits in the shared part.
    warnings: list[str]

    def is_to_commit(self, store: Store) -> bool:
        """A store that is on trial, or outside a repository, has nothing to commit."""
        touched = (*self.digests, *self.proposed, *(each.record for each in (*self.archived, *self.brought_back)))
        shared = any(record.source == "store" for record in touched)
        return shared and bool(git.run(store.place.root, "status", "--porcelain", "-unormal", "--", ".lore"))

    def to_json(self) -> dict[str, Any]:
        listed = ("digests", "archived", "brought_back", "proposed")
        return {
            **self._asdict(),
            **{key: [each.to_json() for each in getattr(self, key)] for key in listed},
            "backup": self.backup.to_json() if self.backup else None,
            "due": self.due or None,
        }


def tidy(
    store: Store, *, dry_run: bool = False, private: bool = False, agent: str = "", agent_command: str = ""
) -> Tidied:
    """With `private`, nothing that git sees is changed. With an agent, it summarises the latest days."""
    writer = choose(agent, agent_command) if agent or agent_command else None
    private = private or run_watch.is_inside(store.place.root)  # A loop would undo the rest, and blame its agent.
    run = _Run(store, dry_run, private, [])
    if dry_run:
        return _tidy(run, writer)
    # Worktrees share the private folder, so that is where one tidy waits for another.
    with files.locked(os.path.join(private_folder.writable(store.place), "tidy.lock"), _WAIT_SECONDS):
        done = _tidy(run, writer)
        store.read(lambda _: None)  # So that the next hook has nothing to index.
    return done


def _tidy(run: "_Run", agent: Agent | None) -> Tidied:
    store, dry_run = run.store, run.dry_run
    found = inventory.take(store)
    days = _days_to_summarise(found, run.sources) if agent else []
    # The agent is heard out before anything is written, so that its failure changes nothing.
    summaries = {day.key: _summarise(run, agent, day) for day in days if agent and not dry_run}
    backup_due = _is_backup_due(found)
    backup = run.safeguard(backup_due)

    brought_back = run.move(moves.bring_back, spent.misplaced(found))
    renamed = run.move(moves.give_way, spent.crowded(found))
    if not dry_run and (summaries or brought_back or renamed):
        found = inventory.take(store)
    proposed = run.save(found, [record for each in summaries.values() for record in each.proposals])
    proposed += run.attempt(lambda: lessons.propose(store, dry_run=dry_run, private=run.private)) or []

    written, archived = _archive(run, found, {key: each.account for key, each in summaries.items()})
    return Tidied(
        dry_run=dry_run,
        digests=written,
        archived=renamed + archived,
        brought_back=brought_back,
        proposed=proposed,
        core=core_summary.refresh(found, dry_run=dry_run),
        backup_due=backup_due,
        backup=backup,
        agent_calls=len(days),
        due=_due(found) if run.private else "",
        warnings=run.warnings,
    )


def _archive(
    run: "_Run", found: Inventory, accounts: dict[tuple[str, ...], digest_text.Account]
) -> tuple[list[Record], list[Moved]]:
    """Write the digests, and then move what is spent. Returns both."""
    planned, leaving = _work(found, run.sources, accounts)
    written = [each for each in planned if run.dry_run or run.attempt(digests.write, run.store, each)]
    if len(written) < len(planned):
        # No digest is folded into one that is not there.
        leaving = [(record, why) for record, why in leaving if record.kind != "digest"]
    archived = run.move(moves.put_away, leaving)
    away = {each.record.id: each.record for each in archived}
    return [away.get(digest.id, digest) for digest in written], archived


def due(store: Store) -> str:
    """A sentence on the shared work that waits, or nothing."""
    return _due(inventory.take(store, private_part=False))


def _due(found: Inventory) -> str:
    new, leaving = _work(found, ("store",), {})
    returning = [record for record, _ in spent.misplaced(found) if record.source == "store"]
    jobs = (("digest", "to write", new), ("record", "to archive", leaving), ("record", "to bring back", returning))
    listed = ", ".join(f"{count(len(some), noun)} {verb}" for noun, verb, some in jobs if some)
    return listed and f"The shared part is due: {listed}. Run `teamlore tidy`, and commit the result."


def _work(
    found: Inventory, sources: Sequence[str], accounts: dict[tuple[str, ...], digest_text.Account]
) -> tuple[list[Record], list[tuple[Record, str]]]:
    """The digests to write, and then the records to archive."""
    plans = [digests.plan(found, source, accounts) for source in sources]
    leaving = [each for each in spent.spent(found) if each[0].source in sources]
    leaving += [each for plan in plans for each in plan.folded if spent.may_move(found, each[0])]
    return [digest for plan in plans for digest in plan.new], leaving


def _days_to_summarise(found: Inventory, sources: Sequence[str]) -> list[digests.Day]:
    latest = (day for source in sources for day in digests.days_of(found, source)[-_SUMMARISED_DAYS:])
    return [day for day in latest if not (day.digest and digest_text.is_by_agent(day.digest))]


def _summarise(run: "_Run", agent: Agent, day: digests.Day) -> agent_digest.Summary:
    try:
        summary = agent_digest.summarise(run.store, agent, day)
    except LoreError as error:
        raise LoreError(f"{error} Nothing was changed. Without an agent, `teamlore tidy` does the rest.") from None
    run.warnings.extend(summary.dropped)
    return summary


def _is_backup_due(found: Inventory) -> bool:
    last = found.calendar.day(write.last(found.store))
    return not last or last < found.calendar.today.replace(day=1)


class _Run(NamedTuple):
    """One record that cannot be moved or saved does not hold up the others."""

    store: Store
    dry_run: bool
    private: bool
    warnings: list[str]

    @property
    def sources(self) -> tuple[str, ...]:
        return ("private",) if self.private else ("store", "private")

    def safeguard(self, backup_due: bool) -> write.Backup | None:
        """What comes before any record moves."""
        if self.dry_run:
            return None
        self.attempt(usage.condense, self.store.place)
        return self.attempt(write.write, self.store) if backup_due else None

    def attempt(self, step: Callable[..., Any], *arguments: object) -> Any:
        try:
            return step(*arguments)
        except (LoreError, OSError) as error:
            self.warnings.append(str(error))
            return None

    def progress(self, items: Sequence[Any], label: str) -> Iterable[Any]:
        return self.store.effort.progress(items, label) if self.store.effort.progress else items

    def move(self, how: Callable[[Store, Record], Record], due: Iterable[tuple[Record, str]]) -> list[Moved]:
        planned = [(record, why) for record, why in due if record.source in self.sources]
        if self.dry_run:
            return [Moved(*each) for each in planned]
        done = ((self.attempt(how, self.store, record), why) for record, why in self.progress(planned, "Moving"))
        return [Moved(record, why) for record, why in done if record]

    def save(self, found: Inventory, proposals: Iterable[Record]) -> list[Record]:
        """What was proposed once, whatever became of it, is not proposed again."""
        known, saved = {(each.kind, each.title.casefold()) for each in found.records}, []
        for record in proposals:
            if (said := (record.kind, record.title.casefold())) not in known:
                known.add(said)
                with self.store.place.lock():
                    saved.append(self.attempt(writes.create, self.store, record))
        return list(filter(None, saved))
