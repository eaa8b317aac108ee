"""A clone whose clock can be set, and the few things that happen in it."""

import json
import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

from teamlore import Lore
from teamlore.store import private, usage
from teamlore.store.store import Store
from teamlore.upkeep.tidy import tidy

START = datetime(2031, 1, 6, 12, tzinfo=UTC)


class Clone:
    def __init__(self, repo, monkeypatch):
        self.repo, self._monkeypatch = repo, monkeypatch
        self.lore, self.store = Lore.open(repo.path), Store.open(str(repo.path))
        self.on(0)

    @classmethod
    def begin(cls, bare, monkeypatch):
        Lore.init(bare.path, agents=[])
        bare.commit("Add teamlore")
        return cls(bare, monkeypatch)

    def another(self, name):
        return Clone(self.repo.clone(self.repo.path.parent / name), self._monkeypatch)

    def on(self, when):
        """Set the clock, to so many days after the start or to an instant."""
        self._monkeypatch.setenv(
            "TEAMLORE_NOW", when if isinstance(when, str) else (START + timedelta(when)).isoformat()
        )
        return self

    def tidy(self, **options):
        report = tidy(self.store, **options)
        assert options.get("agent_command") or not report.warnings, report.warnings
        return report

    def archives(self, **options):
        """Tidy, and return the ids of the records that it archived."""
        return {each.record.id for each in self.tidy(**options).archived if each.record.kind != "digest"}

    def done(self, text, **options):
        return self.lore.note(text, type="done", **options)

    def talk(self, name, *turns):
        """Import a conversation. A turn is a role and its text, or only a text, for user and agent in turn."""
        said = (
            each if isinstance(each, tuple) else (("user", "assistant")[n % 2], each) for n, each in enumerate(turns)
        )
        rows = [{"role": role, "content": text, "timestamp": os.environ["TEAMLORE_NOW"]} for role, text in said]
        path = self.repo.path.parent / f"{name}.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
        return self.lore.import_(path)[0]

    def work(self, days, *ids):
        """On each of these days, an agent is given these records."""
        for day in days:
            usage.note(self.on(day).store.place, "given", ids or ("something",), session=f"s{day}")

    def pin(self, record):
        self.repo.write(record.file, self.repo.read(record.file).replace("---\n", "---\npinned: true\n", 1))

    @property
    def private(self):
        return Path(private.writable(self.store.place))

    def digests(self, folder="digests"):
        return {path.name: path.read_bytes() for path in sorted((self.repo.path / ".lore" / folder).glob("*.md"))}

    def files(self):
        """Every record, conversation and digest, shared or private."""
        found = {}
        for top, base in (("shared", self.repo.path / ".lore"), ("private", self.private)):
            for path in base.rglob("*.md"):
                if "local" not in (parts := path.relative_to(base).parts):
                    found["/".join((top, *parts))] = path.read_bytes()
        return found

    def live(self):
        return {record.id for record in self.lore.list()}


def is_idle(report):
    changes = (report.digests, report.archived, report.brought_back, report.proposed, report.core, report.backup_due)
    return not any(changes)
