"""Is the store sound, and does its memory reach each agent?"""

from collections import Counter
from typing import Any, NamedTuple

from teamlore import hosts
from teamlore.errors import LoreError
from teamlore.links import linking
from teamlore.recall.semantic import State, state
from teamlore.records.record import RETIRED, Problem
from teamlore.setup import unshared
from teamlore.setup.schedule import scheduling
from teamlore.setup.wiring import health
from teamlore.setup.wiring.health import HostHealth
from teamlore.store import branches, config, hook_log, private, worktrees
from teamlore.store.index import Index, Where
from teamlore.store.store import Store
from teamlore.text.plain import one_line
from teamlore.version import __version__

_NO_DEFAULT = (
    "The default branch is not fetched, or git does not know its name, so its newer decisions do not apply here. "
    "Fetch it, and run `git remote set-head origin --auto`."
)


class Diagnosis(NamedTuple):
    root: str
    private: str | None
    counts: dict[str, int]
    problems: list[Problem]
    hosts: list[HostHealth]
    faults: list[str]
    semantic: State
    schedule: list[str]  # What is scheduled, and when it last ran.
    warnings: list[str]  # What a person should know, though nothing is broken.
    adr_folders: dict[str, int]

    @property
    def ok(self) -> bool:
        return not self.problems and all(host.state != "blocked" for host in self.hosts)

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "version": __version__,
            **self._asdict(),
            "problems": [problem._asdict() for problem in self.problems],
            "semantic": self.semantic.to_json(),
            "hosts": [
                host._asdict() | {"advice": list(host.advice), "launched": list(host.launched)} for host in self.hosts
            ],
        }


def doctor(store: Store) -> Diagnosis:
    place, meaning = store.place, State("", False)
    folders: dict[str, int] = {}
    scheduled, warnings = scheduling.health(store)
    try:
        unknown = config.unknown_keys(store.settings)
        found, problems = store.read(lambda index: (counts(index), unknown + index.problems()))
        meaning, folders = state(store), store.read(adr_folders)
        warnings = [*warnings, *store.read(_elsewhere), *linking.health(store), *unshared.health(store)]
        warnings += [_NO_DEFAULT] * branches.lacks_default(place.root)
    except LoreError as error:
        line, _, reason = str(error).removeprefix(f"{config.FILE}:").partition(": ")
        found = {}
        problems = [Problem(config.FILE, int(line), reason) if line.isdigit() else Problem(config.FILE, 1, str(error))]
    each_host, faults = [health.of_host(place, host) for host in hosts.every()], hook_log.faults(place)
    return Diagnosis(
        place.root, private.find(place), found, problems, each_host, faults, meaning, scheduled, warnings, folders
    )


def _elsewhere(index: Index) -> list[str]:
    kept: dict[str, list[str]] = {}
    for each in index.select(Where(source="worktree", live=True)):
        # A handoff cannot be accepted, and only waits for its branch.
        if worktrees.is_kept_copy(each.file) and each.kind != "handoff":
            kept.setdefault(each.origin, []).append(f'{each.kind} "{one_line(each.title, 80)}" [{each.id}]')
    return index.troubles() + [
        f"The worktree of {one_line(branch)} was removed, and this is kept on this machine only: {'; '.join(names)}. "
        "Merge that branch, or run `teamlore accept ID` or `reject ID`."
        for branch, names in kept.items()
    ]


def adr_folders(index: Index) -> dict[str, int]:
    """How many ADRs each folder holds, most first. A log, or an ADR at the top, is named itself."""
    places = (
        each.file if "line" in each.extra or "/" not in each.file else each.file.rpartition("/")[0] + "/"
        for each in index.select(Where(source="adr"))
    )
    return dict(Counter(places).most_common())


def adr_lines(folders: dict[str, int]) -> list[str]:
    if not folders:
        return []
    places = [f"{one_line(folder)} ({number:,})" for folder, number in folders.items()]
    more = f", and {len(places) - 8} more (see `teamlore doctor --json`)" if len(places) > 8 else ""
    return [
        f"ADRs are read from {', '.join(places[:8])}{more}.",
        f"To correct that, set `exclude` or `include` under [existing] in {config.FILE}.",
    ]


def counts(index: Index) -> dict[str, int]:
    tally = index.tally()
    live = [(kind, status, number) for kind, _, status, number in tally if status not in RETIRED]
    return {
        "rules": sum(number for kind, status, number in live if (kind, status) == ("decision", "accepted")),
        "notes": sum(number for kind, _, number in live if kind == "note"),
        "adrs": sum(number for _, source, _, number in tally if source == "adr"),
        "uncommitted_adrs": sum(
            "uncommitted" in each.extra for each in index.select(Where(statuses=("proposed",), source="adr"))
        ),
        "guides": sum(number for kind, _, number in live if kind == "guide"),
        "waiting": index.count_waiting(),
    }
