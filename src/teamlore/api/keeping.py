"""Keep memory small and safe, and look back over it."""

import os
from typing import Any

from teamlore.api.values import Path, Result, Results, Texts, result, texts
from teamlore.checkup import promote
from teamlore.conversations.learn import learning
from teamlore.setup.schedule import scheduling
from teamlore.store.store import Store
from teamlore.upkeep import log, stats, tidy
from teamlore.upkeep.backup import backups, restore


class Keeping:
    _store: Store

    def tidy(self, *, dry_run: bool = False, private: bool = False, agent: str = "", agent_command: str = "") -> Result:
        report = tidy.tidy(self._store, dry_run=dry_run, private=private, agent=agent, agent_command=agent_command)
        return result(report.to_json())

    def learn(
        self,
        *,
        agent: str = "",
        agent_command: str = "",
        budget: int = learning.BUDGET,
        dry_run: bool = False,
        again: bool = False,
    ) -> Result:
        """Have an agent read past conversations, and propose the rules in them. `failures` says what it could not."""
        reading = learning.prepare(
            self._store, agent=agent, agent_command=agent_command, budget=budget, dry_run=dry_run, again=again
        )
        return result((learning.Learned(reading) if dry_run else learning.learn(self._store, reading)).to_json())

    def backup(self) -> Result:
        return result(backups.write(self._store).to_json())

    def restore(self, id_or_zip: Path, *, dry_run: bool = False) -> Result:
        return result(restore.restore(self._store, os.fspath(id_or_zip), dry_run=dry_run).to_json())

    def schedule(
        self, *, build: str = "", follow_up: str = "", learn: bool = False, install: bool = False, remove: bool = False
    ) -> Result:
        if remove:
            return result(scheduling.remove(self._store).to_json())
        return result(
            scheduling.schedule(self._store, build=build, follow_up=follow_up, learn=learn, install=install).to_json()
        )

    def promote(
        self, id: str, *, skill: bool | None = None, text: str = "", publish: bool = False, dry_run: bool = False
    ) -> Result:
        """With `dry_run`, only the diff is returned."""
        made = promote.promote(self._store, id, skill=skill, text=text, publish=publish, dry_run=dry_run)
        return result(made.to_json())

    def log(self, *, what: Texts = (), **filters: Any) -> Results:
        """The filters are `since`, `until`, `by`, `kind`, `path`, `task` and `limit`."""
        return [result(entry.to_json()) for entry in log.log(self._store, what=texts(what), **filters)]

    def stats(self, *, since: str = "", until: str = "") -> Result:
        return result(stats.stats(self._store, since=since, until=until).to_json())
