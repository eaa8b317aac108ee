"""Whether memory really reaches each host, and what to do if not."""

import os
import shutil
from typing import NamedTuple

from teamlore import hosts
from teamlore.errors import Unreadable
from teamlore.hosts.protocol import Host
from teamlore.hosts.settings import Companion, File, Hook, Item, Server, Setting
from teamlore.setup.wiring import edit, parts, trial
from teamlore.store import hook_log
from teamlore.store.place import Place
from teamlore.text.plain import count

NOT_ON_PATH = (
    "`teamlore` is not on PATH, so agents cannot start it. "
    "Install it with `uv tool install` or `pipx install`, or add its folder to PATH."
)


class HostHealth(NamedTuple):
    name: str
    title: str
    wired: bool
    state: str  # working, waiting, blocked or off
    last_runs: dict[str, str]
    advice: tuple[str, ...]


def host_health(place: Place) -> list[HostHealth]:
    return [_health(place, hosts.host(name)) for name in hosts.NAMES]


def settings_of(place: Place, host: Host) -> list[Setting]:
    """The host's settings, with each file named as this project names it."""
    names = {
        file: other
        for file, other in other_names(host).items()
        if os.path.lexists(place.path(other)) and not os.path.lexists(place.path(file))
    }
    return [setting._replace(file=names.get(setting.file, setting.file)) for setting in host.wiring.SETTINGS]


def other_names(host: Host) -> dict[str, str]:
    return {each.file: each.other_name for each in host.wiring.SETTINGS if isinstance(each, Server) and each.other_name}


def has(place: Place, setting: Setting) -> bool:
    try:
        return parts.present(edit.text_of(place, setting.file), setting)
    except Unreadable:
        return False


def _health(place: Place, host: Host) -> HostHealth:
    runs = hook_log.last_runs(place, host.NAME)
    needed = [each for each in settings_of(place, host) if not isinstance(each, Companion) or each.required]
    missing = [setting for setting in needed if not _is_wired(place, host, setting)]
    init = f"`teamlore init --agents {host.NAME}`"
    if all(setting in missing for setting in needed if not isinstance(setting, Companion)):
        if host.has_plugin(place.root):
            return _by_plugin(host, runs)
        return HostHealth(host.NAME, host.TITLE, False, "off", runs, (f"Run {init} to connect it.",))

    if host.wiring.has_personal_server(place.root):
        missing = [setting for setting in missing if not isinstance(setting, Server)]
    faults = _faults(place, missing, init)
    obstacles = host.wiring.obstacles(place.root)
    advice = (*faults, *(obstacle.advice for obstacle in obstacles))
    hooks_ran = any(event != "mcp" for event in runs)
    if faults or any(not (obstacle.asks and hooks_ran) for obstacle in obstacles):
        state = "blocked"
    elif hooks_ran:
        state = "working"
    else:
        state, advice = "waiting", (f"No hook has run in this checkout yet. {host.wiring.TRUST_PROMPTS}",)
    return HostHealth(host.NAME, host.TITLE, not missing, state, runs, advice)


def _is_wired(place: Place, host: Host, setting: Setting) -> bool:
    on_trial = setting._replace(file=host.PERSONAL.get(setting.file, setting.file))
    return has(place, setting) or has(place, on_trial)


def _faults(place: Place, missing: list[Setting], init: str) -> list[str]:
    by_file: dict[str, list[Setting]] = {}
    for setting in missing:
        by_file.setdefault(setting.file, []).append(setting)
    faults = [_lacking(place, file, settings, init) for file, settings in by_file.items()]
    if not shutil.which("teamlore"):
        faults.append(NOT_ON_PATH)
    return faults


def _by_plugin(host: Host, runs: dict[str, str]) -> HostHealth:
    if not shutil.which("teamlore"):
        return HostHealth(host.NAME, host.TITLE, True, "blocked", runs, (NOT_ON_PATH,))
    advice = f"The plugin connects it for you alone. `teamlore init --agents {host.NAME}` connects the team."
    return HostHealth(host.NAME, host.TITLE, True, "working" if runs.keys() - {"mcp"} else "waiting", runs, (advice,))


def _lacking(place: Place, file: str, missing: list[Setting], init: str) -> str:
    """One piece of advice for a file, however much it lacks."""
    if edit.adding(place, file, missing).change.action == "skipped":
        return f"{file} cannot be used as it is. Run {init} to see why, and what to add."
    first = missing[0]
    if isinstance(first, File):
        return f"{file} is missing. Run {init}."
    hooks = dict.fromkeys(each.at[-1] for each in missing if isinstance(each, Hook))
    names = [_name(each) for each in missing if isinstance(each, Server | Item | Companion)]
    if hooks:
        names.append(f"{count(len(hooks), 'hook')} ({', '.join(hooks)})")
    advice = f"{file} lacks {', '.join(names)}. Run {init}"
    if len(missing) == 1 and isinstance(first, Server) and first.command and trial.is_tracked(place, file):
        return f"{advice}, or for yourself alone `{first.command}`."
    return f"{advice}."


def _name(setting: Server | Item | Companion) -> str:
    if isinstance(setting, Server):
        return "the MCP server"
    if isinstance(setting, Companion):
        return f'"{setting.at[0]}"'
    return f'"{setting.value}" in {".".join(setting.at)}'
