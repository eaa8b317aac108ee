"""Move records in and out, and use those of other repositories."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from teamlore.api.values import Path, Result, Results, all_records, result
from teamlore.conversations import past
from teamlore.links import linking, proposals
from teamlore.store.store import Store
from teamlore.transfer import importing, record_transfer
from teamlore.transfer.plans import plan_export


class Sharing:
    _store: Store

    def export(self, *, private: bool = False) -> Results:
        return [result(row) for row in record_transfer.export(self._store, private=private)]

    def export_prd(self, plan: str = "") -> Any:
        """A plan as the value of its prd.json."""
        return plan_export.export_prd(self._store, plan)

    def import_(
        self,
        *sources: Path | Iterable[Path | Mapping[str, Any]],
        plan: str = "",
        trust_checks: bool = False,
        dry_run: bool = False,
        report: bool = False,
    ) -> Any:
        """Import files, or rows such as `export` returns. With `report`, the result is what `--report` prints."""
        given = [each for source in sources for each in ([source] if isinstance(source, str | os.PathLike) else source)]
        files = [os.path.abspath(each) for each in given if not isinstance(each, Mapping)]
        rows = [each for each in given if isinstance(each, Mapping)]
        readings: list[importing.Reading] = []
        records = importing.import_files(
            self._store,
            files,
            rows=rows,
            plan=plan,
            trust_checks=trust_checks,
            dry_run=dry_run,
            on_read=readings.append,
        )
        return result(importing.report(records, readings)) if report else all_records(records)

    def import_sessions(self, *, dry_run: bool = False) -> Results:
        """Import this repository's past agent sessions, as `import --sessions` does."""
        return all_records(past.import_past(self._store, dry_run=dry_run).records)

    def import_host_memory(self, *, dry_run: bool = False) -> Results:
        """Import each host's private memory of this repository, as `import --host-memory` does."""
        return all_records(importing.import_files(self._store, (), host_memory=True, dry_run=dry_run))

    def link(self, url: str = "") -> Result:
        """Use another repository's store. With no URL, list the links."""
        return result((linking.link(self._store, url) if url else linking.listed(self._store)).to_json())

    def unlink(self, name: str) -> Result:
        return result(linking.unlink(self._store, name).to_json())

    def sync(self, *, force: bool = False) -> Result:
        return result(linking.sync(self._store, force=force).to_json())

    def propose(self, id: str, *, to: str = "") -> Result:
        """Push a decision to a linked store as a branch for review, as `link --propose` does."""
        return result(proposals.propose(self._store, id, to=to).to_json())
