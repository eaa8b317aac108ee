"""Wiring and unwiring: work out every edit, then make them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext

from teamlore import hosts
from teamlore.errors import LoreError
from teamlore.hosts.instruction_files import agents_file
from teamlore.hosts.protocol import Host
from teamlore.setup.wiring import edit, health, instructions, trial
from teamlore.setup.wiring.edit import Change, Edit
from teamlore.setup.wiring.parts import Part
from teamlore.store import hook_log
from teamlore.store.place import Place
from teamlore.system import programs


def wire(
    place: Place, agents: Sequence[str], *, local: bool = False, block: bool = True, dry_run: bool = False
) -> list[Change]:
    """Connect each host in `agents`. With `local`, change nothing that git tracks or shows."""
    chosen = [hosts.host(name) for name in agents]
    with nullcontext() if dry_run else place.lock():
        edits = _trial(place, chosen, block) if local else _shared(place, chosen, block)
        return _finish(place, edits, dry_run)


def notices(place: Place, agents: Sequence[str], changes: list[Change], *, block: bool, shared: bool) -> list[str]:
    """What a person still has to do, once `agents` are wired."""
    chosen = [hosts.host(name) for name in agents]
    # A host whose hooks have run here is trusted already, though it may ask again after a change.
    changed = any(change.action != "unchanged" for change in changes)
    found = [host.wiring.TRUST_PROMPTS for host in chosen if changed or not hook_log.last_runs(place, host.NAME)]
    if not programs.find("teamlore"):
        found.append(health.NOT_ON_PATH)
    if block:
        found += instructions.warnings(place)
    files = dict.fromkeys(setting.file for setting in _settings(place, chosen))
    if shared and (ignored := [file for file in files if trial.is_ignored(place, file)]):
        found.append(f"Git ignores {', '.join(ignored)}, so each teammate must run `teamlore init` too.")
    return found


def unwire(place: Place, *, dry_run: bool = False) -> list[Change]:
    """Take out all that `wire` adds, for every host, shared or on trial. The store stays."""
    everything: list[Part] = [instructions.block(place, agents_file(place.root))]
    for host in hosts.every():
        everything += [*host.wiring.SETTINGS, *_moved(host, host.PERSONAL), *_moved(host, health.other_names(host))]
        everything += [instructions.block(place, file) for file in host.INSTRUCTION_FILES]
        everything += map(instructions.skill_in, host.SKILL_FOLDERS)
    with nullcontext() if dry_run else place.lock():
        hiding = trial.hiding(place, [], [part.file for part in everything])
        return _finish(place, _removals(place, _by_file(place, everything)) + hiding, dry_run)


def _shared(place: Place, chosen: list[Host], block: bool) -> list[Edit]:
    wanted: list[Part] = [*_settings(place, chosen), *instructions.skills(place, chosen)]
    blocks, leftovers = _blocks(place, chosen) if block else ([], [])
    by_file = _by_file(place, wanted + blocks)
    edits = [edit.adding(place, file, parts) for file, parts in by_file.items()]

    # A trial's hooks would now run twice. They stay only where the shared file could not take them.
    skipped = _files(edits, "skipped")
    for host in chosen:
        if not any(file in skipped for file in host.PERSONAL):
            leftovers += _moved(host, host.PERSONAL)
    everything = _by_file(place, wanted + blocks + leftovers)
    edits += _removals(place, {file: parts for file, parts in everything.items() if file not in by_file})

    personal = {file for host in chosen for file in host.PERSONAL.values()}.intersection(by_file)
    hide = [file for file in _files(edits, "created") if file in personal]
    show = [file for file in (*by_file, *_files(edits, "removed")) if file not in personal]
    return edits + trial.hiding(place, hide, show)


def _blocks(place: Place, chosen: list[Host]) -> tuple[list[Part], list[Part]]:
    """The instruction blocks to keep, and those to take out."""
    wanted: list[Part] = [instructions.block(place, agents_file(place.root))]
    spare: list[Part] = []
    for host in chosen:
        if bridge := instructions.bridge(place, host, local=False):
            wanted.append(bridge)
        for held in instructions.existing(place, host):
            if held.file in host.PERSONAL.values() or instructions.loads_agents_md(place, held.file):
                spare.append(held)
            else:
                wanted.append(held)
    return wanted, spare


def _trial(place: Place, chosen: list[Host], block: bool) -> list[Edit]:
    def editing(wanted: Iterable[Part]) -> list[Edit]:
        return [trial.adding(place, file, parts) for file, parts in _by_file(place, wanted).items()]

    edits = editing(health.as_wired(place, host, each) for host in chosen for each in health.settings_of(place, host))
    edits += editing(instructions.skills(place, chosen))
    if block:
        edits += editing([instructions.block(place, agents_file(place.root))])
        bridges = (instructions.bridge(place, host, local=True) for host in chosen)
        held = (each for host in chosen for each in instructions.existing(place, host))
        own = [each for each in held if not instructions.loads_agents_md(place, each.file)]
        edits += editing([*filter(None, bridges), *own])
    hiding = trial.hiding(place, _files(edits, "created"), [])
    if _files(hiding, "skipped"):
        raise LoreError(f"A trial hides its files with {hiding[0].change.file}. {hiding[0].change.detail}")
    # Hide first, so that git never sees the new files.
    return hiding + edits


def _settings(place: Place, chosen: list[Host]) -> list[Part]:
    return [setting for host in chosen for setting in health.settings_of(place, host)]


def _removals(place: Place, by_file: dict[str, list[Part]]) -> list[Edit]:
    edits = (edit.removing(place, file, parts) for file, parts in by_file.items())
    return [each for each in edits if each.change.action != "unchanged"]


def _files(edits: list[Edit], action: str) -> list[str]:
    return [each.change.file for each in edits if each.change.action == action]


def _finish(place: Place, edits: list[Edit], dry_run: bool) -> list[Change]:
    if not dry_run:
        for planned in edits:
            edit.make(place, planned)
    return [planned.change for planned in edits]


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
