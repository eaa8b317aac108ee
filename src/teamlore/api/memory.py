"""Save, find and change records."""

import os
from collections.abc import Sequence
from typing import Any

from teamlore.api.values import (
    Options,
    Path,
    Result,
    Results,
    Texts,
    all_records,
    one_record,
    options,
    parts,
    result,
    texts,
)
from teamlore.bans import preview
from teamlore.inbox import edit, items, saving, verdicts
from teamlore.memory import brief, find, handoffs, questions, tuning, why, working
from teamlore.records.kinds import BANS
from teamlore.store.store import Store
from teamlore.upkeep.erase import erasing


class Memory:
    _store: Store

    def decide(
        self,
        choice: str,
        why: str = "",
        *,
        said: str = "",
        repeats: str = "",
        ruled_out: Options = (),
        revisit: str = "",
        revisit_on: str = "",
        paths: Texts = (),
        task: str = "",
        supersedes: Texts = (),
        forbid: Texts = (),
        forbid_commands: Texts = (),
        forbid_dependencies: Texts = (),
        forbid_code: Texts = (),
        forbid_edits: Texts = (),
        cues: Texts = (),
    ) -> Result:
        # The keywords are spelled out above for editors and type checkers.
        bans = {name: value for name, value in locals().items() if name in BANS}
        lists = {"paths": paths, "supersedes": supersedes, **bans}
        given = parts({**lists, "ruled_out": ruled_out, "cues": cues, "revisit": revisit, "task": task, "said": said})
        store = self._store.for_one_call()
        return result(
            saving.decide(store, choice, why=why, repeats=repeats, revisit_on=str(revisit_on or ""), **given).to_json()
        )

    def note(
        self,
        text: str,
        *,
        type: str = "fact",
        paths: Texts = (),
        task: str = "",
        cues: Texts = (),
        private: bool = False,
        personal: bool = False,
    ) -> Result:
        scope: dict[str, Any] = {"paths": texts(paths), "task": task, "private": private, "personal": personal}
        return result(saving.note(self._store, text, type=type, cues=texts(cues), **scope).to_json())

    def ask(
        self, question: str, *, paths: Texts = (), task: str = "", cues: Texts = (), anyway: bool = False
    ) -> Result:
        asked = questions.ask(self._store, question, paths=texts(paths), task=task, cues=texts(cues), anyway=anyway)
        return result(asked.to_json())

    def answer(self, id: str, text: str, *, rule: bool = False, **decision: Any) -> Result:
        """With `rule`, it takes the keywords of `decide`, and returns the decision."""
        saved = saving.answer(self._store, id, text, rule=rule, **parts(decision))
        return result(saved.to_json()) if rule else one_record(saved.record)

    def handoff(
        self, summary: str, *, next: Texts = (), ruled_out: Options = (), task: str = "", done: bool = False
    ) -> Result:
        return one_record(
            handoffs.handoff(self._store, summary, next=texts(next), ruled_out=options(ruled_out), task=task, done=done)
        )

    def inbox(self) -> Results:
        return [result(each) for each in items.as_json(self._store)]

    def accept(self, id: str) -> Result:
        return one_record(verdicts.accept(self._store, id))

    def reject(self, id: str) -> Result:
        return one_record(verdicts.reject(self._store, id))

    def edit(self, id: str, **changes: Any) -> Result:
        """Change `title`, `text`, `type`, or any part that `decide` or `task_add` takes. Cues are added."""
        given = edit.Changes(**parts(changes))
        return result(preview.with_matches(self._store, edit.edit(self._store, id, given), given))

    def mute(self, id: str, *, off: bool = False) -> Result:
        return one_record(tuning.mute(self._store, id, off=off))

    def forget(self, id: str, *, erase: bool = False) -> Result:
        """With `erase`, any record goes for good, from the caches and backups too."""
        if erase:
            return result(erasing.erase(self._store, id).to_json())
        return one_record(edit.forget(self._store, id))

    def list(self, *, kind: str | None = None, all: bool = False, without_cues: bool = False) -> Results:
        return all_records(find.list_records(self._store, kind=kind, all=all, without_cues=without_cues))

    def show(self, id: str) -> Result:
        return one_record(find.read(self._store, id))

    def search(
        self, query: str, limit: int = 10, *, kind: str | None = None, all: bool = False, explain: bool = False
    ) -> Results:
        hits = find.search(self._store, query, kind=kind, limit=limit, all=all)
        return [result(hit.to_json(explain=explain)) for hit in hits]

    def why(self, path: Path) -> Results:
        """The records behind a file, a folder or `FILE:LINE`, best first, each with `because`."""
        return [result(each.to_json()) for each in why.why(self._store, os.fspath(path))]

    def brief(
        self,
        topic: str | None = None,
        *,
        paths: Texts = (),
        task: str = "",
        budget: int | None = None,
        explain: bool = False,
    ) -> Result:
        made = brief.brief(self._store, topic, paths=texts(paths), task=task, budget=budget)
        reasons = brief.explain(self._store, made, topic, paths=texts(paths), task=task) if explain else None
        return result(brief.to_json(made, reasons))

    def load(self, topic: str | None = None, *, paths: Texts = (), task: str = "", session: str = "") -> Result:
        """A brief that is also kept in a session's working set, as `brief --load` is."""
        return result(working.load(self._store, topic, paths=texts(paths), task=task, session=session).to_json())

    def unload(
        self, topic: str | None = None, *, paths: Texts = (), task: str = "", session: str = ""
    ) -> Sequence[str]:
        return working.unload(self._store, topic, paths=texts(paths), task=task, session=session)

    def context(self, session: str = "") -> Result:
        return result(working.context(self._store, session).to_json())
