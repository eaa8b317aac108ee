"""Wiring and unwiring: work out every edit, then make them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from typing import NamedTuple

from teamlore import hosts
from teamlore.errors import LoreError
from teamlore.hosts.instruction_files import agents_file
from teamlore.hosts.protocol import Host
from teamlore.setup.wiring import edit, health, instructions, skills, trial
from teamlore.setup.wiring.edit import Change, Edit
from teamlore.setup.wiring.parts import Part
from teamlore.store.place import Place
from teamlore.system import programs


class Wiring(NamedTuple):
    changes: tuple[Change, ...] = ()
    notices: tuple[str, ...] = ()


def default_agents(place: Place) -> tuple[str, ...]:
    return tuple(host.NAME for host in hosts.every() if host.is_in_use(place.root))


def wire(
    place: Place, agents: Sequence[str], *, local: bool = False, block: bool = True, dry_run: bool = False
) -> Wiring:
    """Connect each host in `agents`. With `local`, change nothing that git tracks or shows."""
    chosen = [hosts.host(name) for name in dict.fromkeys(agents)]
    if not chosen:
        return Wiring()
    with nullcontext() if dry_run else place.lock():
        edits = _trial(place, chosen, block) if local else _shared(place, chosen, block)
        changes = _finish(place, edits, dry_run)
    notices = [host.wiring.TRUST_PROMPTS for host in chosen]
    if not programs.find("teamlore"):
        notices.append(health.NOT_ON_PATH)
    if block:
        notices += instructions.warnings(place)
    if not local and not dry_run:
        shared = dict.fromkeys(setting.file for host in chosen for setting in health.settings_of(place, host))
        if ignored := [file for file in shared if trial.is_ignored(place, file)]:
            notices.append(f"Git ignores {', '.join(ignored)}, so each teammate must run `teamlore init` too.")
    return Wiring(changes, tuple(notices))


def unwire(place: Place, *, dry_run: bool = False) -> Wiring:
    """Take out all that `wire` adds, for every host, shared or on trial. The store stays."""
    everything: list[Part] = [instructions.block(place, agents_file(place.root))]
    for host in hosts.every():
        everything += [*host.wiring.SETTINGS, *_moved(host, host.PERSONAL), *_moved(host, health.other_names(host))]
        everything += [instructions.block(place, file) for file in host.INSTRUCTION_FILES]
        everything += map(skills.copy_in, host.SKILL_FOLDERS)
    with nullcontext() if dry_run else place.lock():
        edits = [edit.removing(place, file, parts) for file, parts in _by_file(place, everything).items()]
        show = [part.file for part in everything]
        edits += filter(None, [trial.hiding(place, [], show)])
        return Wiring(_finish(place, [e for e in edits if e.change.action != "unchanged"], dry_run))


def _shared(place: Place, chosen: list[Host], block: bool) -> list[Edit]:
    wanted: list[Part] = [setting for host in chosen for setting in health.settings_of(place, host)]
    wanted += skills.copies(place, chosen)
    blocks, leftovers, personal = _blocks(place, chosen) if block else ([], [], [])
    wanted += blocks
    by_file = _by_file(place, wanted)
    edits = [edit.adding(place, file, parts) for file, parts in by_file.items()]

    # A trial's hooks would now run twice. They stay only where the shared file could not take them.
    skipped = {e.change.file for e in edits if e.change.action == "skipped"}
    for host in chosen:
        if skipped.isdisjoint(host.PERSONAL):
            leftovers += _moved(host, host.PERSONAL)
    for file, parts in _by_file(place, [*wanted, *leftovers]).items():
        if file not in by_file and (removal := edit.removing(place, file, parts)).change.action != "unchanged":
            edits.append(removal)

    hide = [e.change.file for e in edits if e.change.action == "created" and e.change.file in personal]
    gone = [e.change.file for e in edits if e.change.action == "removed"]
    show = [file for file in (*by_file, *gone) if file not in personal]
    return [*edits, *filter(None, [trial.hiding(place, hide, show)])]


def _blocks(place: Place, chosen: list[Host]) -> tuple[list[Part], list[Part], list[str]]:
    """The instruction blocks to keep, those to take out, and the files that are for this machine only."""
    wanted: list[Part] = [instructions.block(place, agents_file(place.root))]
    spare: list[Part] = []
    personal = []
    for host in chosen:
        if bridge := instructions.bridge(place, host, local=False):
            wanted.append(bridge.block)
            if bridge.personal:
                personal.append(bridge.block.file)
        for held in instructions.existing(place, host):
            if held.file in host.PERSONAL.values() or instructions.loads_agents_md(place, held.file):
                spare.append(held)
            else:
                wanted.append(held)
    return wanted, spare, personal


def _trial(place: Place, chosen: list[Host], block: bool) -> list[Edit]:
    def editing(wanted: Iterable[Part]) -> list[Edit]:
        planned = ((file, parts, edit.adding(place, file, parts)) for file, parts in _by_file(place, wanted).items())
        return [
            trial.left_alone(file, parts) if e.before != e.after and trial.is_tracked(place, file) else e
            for file, parts, e in planned
        ]

    edits = editing(
        setting if health.has(place, setting) else setting._replace(file=host.PERSONAL.get(setting.file, setting.file))
        for host in chosen
        for setting in health.settings_of(place, host)
    )
    edits += editing(skills.copies(place, chosen))
    if block:
        edits += editing([instructions.block(place, agents_file(place.root))])
        bridges = (instructions.bridge(place, host, local=True) for host in chosen)
        held = (each for host in chosen for each in instructions.existing(place, host))
        own = [each for each in held if not instructions.loads_agents_md(place, each.file)]
        edits += editing([*(bridge.block for bridge in bridges if bridge), *own])
    hiding = trial.hiding(place, [e.change.file for e in edits if e.change.action == "created"], [])
    if hiding and hiding.change.action == "skipped":
        raise LoreError(f"A trial hides its files with {hiding.change.file}. {hiding.change.detail}")
    # Hide first, so that git never sees the new files.
    return [hiding, *edits] if hiding else edits


def _finish(place: Place, edits: list[Edit], dry_run: bool) -> tuple[Change, ...]:
    if not dry_run:
        for planned in edits:
            edit.make(place, planned)
    return tuple(planned.change for planned in edits)


def _moved(host: Host, files: Mapping[str, str]) -> list[Part]:
    return [s._replace(file=files[s.file]) for s in host.wiring.SETTINGS if s.file in files]


def _by_file(place: Place, parts: Iterable[Part]) -> dict[str, list[Part]]:
    """Parts for each file. Names that are links to one file count as the first of them."""
    names: dict[str, str] = {}
    grouped: dict[str, list[Part]] = {}
    for part in parts:
        file = names.setdefault(os.path.realpath(place.path(part.file)), part.file)
        grouped.setdefault(file, []).append(part)
    return grouped
