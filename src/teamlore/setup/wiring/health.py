"""Whether memory really reaches each host, and what to do if not."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from teamlore import hosts
from teamlore.errors import Unreadable
from teamlore.hosts.protocol import Host
from teamlore.hosts.settings import Companion, File, Hook, Item, Server, Setting
from teamlore.setup.wiring import edit, launch, parts, trial
from teamlore.store import hook_log
from teamlore.store.place import Place
from teamlore.system import programs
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
    launched: tuple[str, ...] = ()  # The events whose hooks answered when we launched them.


def host_health(place: Place) -> list[HostHealth]:
    return [_health(place, hosts.host(name)) for name in hosts.NAMES]


def settings_of(place: Place, host: Host) -> list[Setting]:
    """The host's settings, with each file named as this project names it."""
    names = {
        file: other
        for file, other in other_names(host).items()
        if os.path.lexists(place.path(other)) and not os.path.lexists(place.path(file))
    }
    named = (setting._replace(file=names.get(setting.file, setting.file)) for setting in host.wiring.SETTINGS)
    return [setting for setting in named if _in_file(place, setting, parts.applies)]


def other_names(host: Host) -> dict[str, str]:
    return {each.file: each.other_name for each in host.wiring.SETTINGS if isinstance(each, Server) and each.other_name}


def has(place: Place, setting: Setting) -> bool:
    return _in_file(place, setting, parts.present)


def _in_file(place: Place, setting: Any, holds: Callable[[str, Any], bool]) -> bool:
    try:
        return holds(edit.text_of(place, setting.file), setting)
    except Unreadable:
        return False


def _health(place: Place, host: Host) -> HostHealth:
    runs = hook_log.last_runs(place, host.NAME)
    needed = [each for each in settings_of(place, host) if not isinstance(each, Companion) or each.required]
    found = {at: wired for at, setting in enumerate(needed) if (wired := _as_wired(place, host, setting))}
    init = f"`teamlore init --agents {host.NAME}`"
    if all(isinstance(setting, Companion) for setting in found.values()):
        if host.has_plugin(place.root):
            return _by_plugin(host, runs)
        return HostHealth(host.NAME, host.TITLE, False, "off", runs, (f"Run {init} to connect it.",))

    missing = [setting for at, setting in enumerate(needed) if at not in found]
    if host.has_personal_server(place.root):
        missing = [setting for setting in missing if not isinstance(setting, Server)]
    hooks = [setting for setting in found.values() if isinstance(setting, Hook)]
    launched, failures = _launch(place, host, hooks)
    faults = [*_faults(place, missing, hooks, init), *failures]
    obstacles = host.wiring.obstacles(place.root)
    advice = (*faults, *(obstacle.advice for obstacle in obstacles))
    hooks_ran = any(event != "mcp" for event in runs)
    if faults or any(not (obstacle.asks and hooks_ran) for obstacle in obstacles):
        state = "blocked"
    elif hooks_ran:
        state = "working"
    else:
        state, advice = "waiting", (f"No hook has run in this checkout yet. {host.wiring.TRUST_PROMPTS}",)
    return HostHealth(host.NAME, host.TITLE, not missing, state, runs, advice, launched)


def _as_wired(place: Place, host: Host, setting: Setting) -> Setting | None:
    on_trial = setting._replace(file=host.PERSONAL.get(setting.file, setting.file))
    return next((each for each in (setting, on_trial) if has(place, each)), None)


def _launch(place: Place, host: Host, hooks: list[Hook]) -> tuple[tuple[str, ...], list[str]]:
    """The events whose hooks answer, and why the others do not. A command that is not exactly ours is never run."""
    if not programs.find("teamlore"):
        return (), [NOT_ON_PATH]
    ours = [hook for hook in hooks if parts.command(edit.text_of(place, hook.file), hook) == hook.command]
    failures = launch.failures(place, host, ours)
    return tuple(event for event in failures if not failures[event]), [*filter(None, dict.fromkeys(failures.values()))]


def _faults(place: Place, missing: list[Setting], hooks: list[Hook], init: str) -> list[str]:
    files = dict.fromkeys(setting.file for setting in missing)
    old = dict.fromkeys(hook.file for hook in hooks if _in_file(place, hook, parts.is_outdated))
    return [
        *(_lacking(place, file, [each for each in missing if each.file == file], init) for file in files),
        *(f"{file} has outdated hooks, which fail in some shells or miss some tools. Run {init}." for file in old),
    ]


def _by_plugin(host: Host, runs: dict[str, str]) -> HostHealth:
    if not programs.find("teamlore"):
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
