"""The public Python interface. It offers what the command line does, with the same JSON keys."""

import logging
import os

from teamlore.api.building import Building
from teamlore.api.keeping import Keeping
from teamlore.api.memory import Memory
from teamlore.api.sharing import Sharing
from teamlore.api.values import Path, Result, Results, Texts, result, texts
from teamlore.checkup.check import check
from teamlore.checkup.home import home
from teamlore.checkup.monthly_review import agenda
from teamlore.errors import LoreError
from teamlore.hosts.environment import actor_in
from teamlore.recall import semantic
from teamlore.records.actor import Actor
from teamlore.setup import diagnosis, installation
from teamlore.store.store import Store

__all__ = ["Lore", "LoreError", "Result"]


class Lore(Memory, Building, Keeping, Sharing):
    """A repository's memory. Every call sees the files as they are now. A refusal raises `LoreError`."""

    def __init__(self, store: Store) -> None:
        self._store = store._replace(on_notice=logging.getLogger("teamlore").warning)

    @classmethod
    def open(cls, path: Path = ".", *, agent: str | None = None) -> "Lore":
        """Open the store at or above `path`. With `agent`, or inside an agent's shell, decisions are proposals."""
        return cls(Store.open(os.fspath(path), Actor(agent) if agent else actor_in(os.environ)))

    @staticmethod
    def init(
        path: Path = ".",
        *,
        agents: Texts | None = None,
        local: bool = False,
        agents_md: bool = True,
        here: bool = False,
        dry_run: bool = False,
    ) -> Result:
        """Set up a store and wire the agents. `agents=[]` writes only `.lore/`."""
        names = None if agents is None else [name for name in texts(agents) if name != "none"]
        report = installation.init(
            os.fspath(path), agents=names, local=local, agents_md=agents_md, here=here, dry_run=dry_run
        )
        return result(report.to_json())

    @staticmethod
    def check(path: Path = ".", *, diff: str | None = None, host_memory: bool = False, select: Texts = ()) -> Results:
        """The check-up's findings. It needs no store."""
        findings = check(os.fspath(path), diff=diff, host_memory=host_memory, select=texts(select))
        return [result(finding.to_json()) for finding in findings]

    @staticmethod
    def review(path: Path = ".") -> Results:
        """What `teamlore review` would walk a person through."""
        return [result(item.to_json()) for item in agenda(os.fspath(path))]

    @staticmethod
    def home(text: str) -> Result:
        """Where a line of text belongs."""
        return result(home(text).to_json())

    def uninstall(self, *, dry_run: bool = False) -> Result:
        return result(installation.uninstall(self._store.place.root, dry_run=dry_run).to_json())

    def semantic(self, model: str = "", *, off: bool = False) -> Result:
        """Add search by meaning, with a model from Hugging Face or a folder."""
        return result((semantic.turn_off(self._store) if off else semantic.set_up(self._store, model)).to_json())

    def doctor(self) -> Result:
        return result(diagnosis.doctor(self._store).to_json())
