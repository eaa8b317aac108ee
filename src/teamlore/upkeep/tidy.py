"""Keep what is live small, and keep every original.

What is due follows from the files and the clock. Each step leaves a store that reads correctly, and a digest is
written before its members move, so a run that is cut short is finished by the next.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from teamlore.errors import LoreError
from teamlore.records.record import Record
from teamlore.store import files, run_watch, usage
from teamlore.store import private as private_folder
from teamlore.store.store import Store
from teamlore.text.plain import count
from teamlore.upkeep import core_summary, digests, inventory, spent, steps
from teamlore.upkeep.backup import backups
from teamlore.upkeep.inventory import Inventory, Move
from teamlore.upkeep.lessons import lessons

if TYPE_CHECKING:
    from teamlore.upkeep.agent_digest import Summary

_WAIT_SECONDS = 600


def tidy(
    store: Store, *, dry_run: bool = False, private: bool = False, agent: str = "", agent_command: str = ""
) -> "Tidy":
    """With `private`, nothing that git sees is changed. With an agent, it summarises the latest days."""
    private = private or run_watch.is_inside(store.place.root)  # A loop would undo the rest, and blame its agent.
    report = Tidy(store, dry_run, private)
    if dry_run:
        report.run(agent, agent_command)
        return report
    # Worktrees share the private folder, so that is where one tidy waits for another.
    with files.locked(os.path.join(private_folder.writable(store.place), "tidy.lock"), _WAIT_SECONDS):
        report.run(agent, agent_command)
        store.read(lambda _: None)  # So that the next hook has nothing to index.
    return report


class Tidy:
    """One run, and what it did or, in a dry run, would do."""

    def __init__(self, store: Store, dry_run: bool, private: bool) -> None:
        self._store, self.dry_run, self._private = store, dry_run, private
        self._sources = ("private",) if private else ("store", "private")
        self.agent_calls = 0
        self.backup: backups.Backup | None = None
        self.warnings: list[str] = []

    def run(self, agent: str, agent_command: str) -> None:
        store = self._store
        found = inventory.take(store)
        # The agent is heard out before anything is written, so that its failure changes nothing.
        told = self._ask(found, agent, agent_command) if agent or agent_command else {}
        self.warnings += [reason for each in told.values() for reason in each.dropped]
        self._safeguard(found)

        self.brought_back = self._move(steps.bring_back, spent.misplaced(found))
        self.archived = self._move(steps.give_way, spent.crowded(found))
        if not self.dry_run and (told or self.brought_back or self.archived):
            found = inventory.take(store)
        self._propose(found, [record for each in told.values() for record in each.proposals])
        self._archive(found, {key: each.account for key, each in told.items()})
        self.core = core_summary.refresh(found, dry_run=self.dry_run)  # Whether it changed.
        self.due = _due(found) if self._private else ""

    def to_json(self) -> dict[str, Any]:
        listed = ("digests", "archived", "brought_back", "proposed")
        return {
            **{key: getattr(self, key) for key in ("dry_run", "core", "backup_due", "agent_calls", "warnings")},
            **{key: [each.to_json() for each in getattr(self, key)] for key in listed},
            "backup": self.backup.to_json() if self.backup else None,
            "due": self.due or None,
        }

    def _ask(self, found: Inventory, name: str, command: str) -> "dict[tuple[str, ...], Summary]":
        # Most runs have no agent, and loading every host's driver is slow.
        from teamlore.hosts.headless import choose
        from teamlore.upkeep.agent_digest import summarise

        agent, days = choose(name, command), digests.unsummarised(found, self._sources)
        self.agent_calls = len(days)
        return {} if self.dry_run else {day.key: summarise(self._store, agent, day) for day in days}

    def _safeguard(self, found: Inventory) -> None:
        """What comes before any record moves."""
        last = found.calendar.day(backups.last(self._store))
        self.backup_due = not last or last < found.calendar.today.replace(day=1)
        if not self.dry_run:
            self._attempt(usage.condense, self._store.place)
            self.backup = self._attempt(backups.write, self._store) if self.backup_due else None

    def _propose(self, found: Inventory, by_agent: Sequence[Record]) -> None:
        """What was proposed once, whatever became of it, is not proposed again."""
        known, self.proposed = {(each.kind, each.title.casefold()) for each in found.records}, list[Record]()
        for record in by_agent:
            said = (record.kind, record.title.casefold())
            if said not in known and (saved := self._attempt(steps.save, self._store, record)):
                known.add(said)
                self.proposed.append(saved)
        notes = [*found.of("note", archived=None), *self.proposed]
        learn = partial(lessons.propose, dry_run=self.dry_run, private=self._private)
        self.proposed += self._attempt(learn, self._store, notes) or []

    def _archive(self, found: Inventory, accounts: digests.Accounts) -> None:
        """Write the digests, and then move what is spent."""
        planned, leaving = _work(found, self._sources, accounts)
        written = [each for each in planned if self.dry_run or self._attempt(steps.write_digest, self._store, each)]
        if len(written) < len(planned):
            # No digest is folded into one that is not there.
            leaving = [each for each in leaving if each.record.kind != "digest"]
        self.archived += self._move(steps.put_away, leaving)
        away = {each.record.id: each.record for each in self.archived}
        self.digests = [away.get(digest.id, digest) for digest in written]

    def _move(self, how: Callable[[Store, Record], Record], due: Iterable[Move]) -> list[Move]:
        planned = [each for each in due if each.record.source in self._sources]
        if self.dry_run:
            return planned
        progress = self._store.effort.progress
        shown = progress(planned, "Moving") if progress else planned
        return [Move(moved, why) for record, why in shown if (moved := self._attempt(how, self._store, record))]

    def _attempt(self, step: Callable[..., Any], *arguments: object) -> Any:
        """One record that cannot be moved or saved does not hold up the others."""
        try:
            return step(*arguments)
        except (LoreError, OSError) as error:
            self.warnings.append(str(error))
            return None


def _due(found: Inventory) -> str:
    """A sentence on the shared work that waits, or nothing."""
    new, leaving = _work(found, ("store",), {})
    returning = [each for each in spent.misplaced(found) if each.record.source == "store"]
    jobs = (("digest", "to write", new), ("record", "to archive", leaving), ("record", "to bring back", returning))
    listed = ", ".join(f"{count(len(some), noun)} {verb}" for noun, verb, some in jobs if some)
    return listed and f"The shared part is due: {listed}. Run `teamlore tidy`, and commit the result."


def _work(found: Inventory, sources: Sequence[str], accounts: digests.Accounts) -> tuple[list[Record], list[Move]]:
    """The digests to write, and then the records to archive."""
    written, leaving = [], spent.spent(found, sources)
    for source in sources:
        new, folded = digests.plan(found, source, accounts)
        written += new
        leaving += [each for each in folded if spent.may_move(found, each.record)]
    return written, leaving
