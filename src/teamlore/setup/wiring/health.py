"""Whether memory really reaches each host, and what to do if not."""

import os
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from teamlore.errors import Unreadable
from teamlore.hosts.protocol import Host
from teamlore.hosts.settings import Companion, File, Hook, Item, Server, Setting
from teamlore.setup.wiring import edit, launch, parts, trial
from teamlore.store import hook_log, sparse
from teamlore.store.place import Place
from teamlore.system import git, programs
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


def as_wired(place: Place, host: Host, setting: Setting) -> Setting:
    """`setting` in its shared file if it is there, and otherwise where a trial puts it."""
    if _in_file(place, setting, parts.present):
        return setting
    return setting._replace(file=host.PERSONAL.get(setting.file, setting.file))


def _in_file(place: Place, setting: Any, holds: Callable[[str, Any], bool]) -> bool:
    try:
        return holds(edit.text_of(place, setting.file), setting)
    except Unreadable:
        return False


def of_host(place: Place, host: Host) -> HostHealth:
    runs = hook_log.last_runs(place, host.NAME)
    hooks_ran = any(event != "mcp" for event in runs)
    off = HostHealth(host.NAME, host.TITLE, False, "off", runs, ())
    init = f"`teamlore init --agents {host.NAME}`"
    if left_out := _left_out(place, host):
        return off._replace(state="blocked", advice=(f"This sparse checkout leaves out {left_out}. Run {init}.",))
    found, missing = _found_and_missing(place, host)
    if all(isinstance(setting, Companion) for setting in found):
        if not host.has_plugin(place.root):
            return off._replace(advice=(f"Run {init} to connect it.",))
        if not programs.find("teamlore"):
            return off._replace(wired=True, state="blocked", advice=(NOT_ON_PATH,))
        alone = f"The plugin connects it for you alone. {init} connects the team."
        return off._replace(wired=True, state="working" if hooks_ran else "waiting", advice=(alone,))

    launched, failures = _launch(place, host, [setting for setting in found if isinstance(setting, Hook)])
    broken, dated = _outdated(place, found, init)
    faults = [*_lacking(place, missing, init), *broken, *failures]
    obstacles = host.wiring.obstacles(place.root)
    advice = [*faults, *(obstacle.advice for obstacle in obstacles)]
    if faults or any(not (obstacle.asks and hooks_ran) for obstacle in obstacles):
        state = "blocked"
    elif hooks_ran:
        state = "working"
    else:
        state, advice = "waiting", [f"No hook has run in this checkout yet. {host.wiring.TRUST_PROMPTS}"]
    return HostHealth(host.NAME, host.TITLE, not missing, state, runs, (*advice, *dated), launched)


def _left_out(place: Place, host: Host) -> str:
    """The files that wire the host for the team, and that this checkout does not have."""
    top = git.top_level(place.root)
    files = sparse.left_out(top, [place.path(setting.file) for setting in host.wiring.SETTINGS]) if top else []
    return ", ".join(git.names(top, "grep", "--cached", "-lz", "teamlore", "--", *files)) if top and files else ""


def _found_and_missing(place: Place, host: Host) -> tuple[list[Setting], list[Setting]]:
    found, missing = [], []
    for setting in settings_of(place, host):
        if _in_file(place, wired := as_wired(place, host, setting), parts.present):
            found.append(wired)
        elif not isinstance(setting, Companion) or setting.required:
            missing.append(setting)
    if host.has_personal_server(place.root):
        missing = [setting for setting in missing if not isinstance(setting, Server)]
    return found, missing


def _launch(place: Place, host: Host, hooks: list[Hook]) -> tuple[tuple[str, ...], list[str]]:
    """The events whose hooks answer, and why the others do not. A command that is not exactly ours is never run."""
    if not programs.find("teamlore"):
        return (), [NOT_ON_PATH]
    ours = [hook for hook in hooks if parts.command(edit.text_of(place, hook.file), hook) == hook.command]
    failures = launch.failures(place, host, ours)
    return tuple(event for event in failures if not failures[event]), [*filter(None, dict.fromkeys(failures.values()))]


def _outdated(place: Place, found: list[Setting], init: str) -> tuple[list[str], list[str]]:
    """Advice on each file that `init` would renew: those whose hooks fail, and those that still give memory."""
    old = [setting for setting in found if _in_file(place, setting, parts.is_outdated)]
    broken = dict.fromkeys(setting.file for setting in old if isinstance(setting, Hook))
    dated = dict.fromkeys(setting.file for setting in old if setting.file not in broken)
    return (
        [f"{file} has outdated hooks, which fail in some shells or miss some tools. Run {init}." for file in broken],
        [f"{file} is not as this release writes it. Run {init}." for file in dated],
    )


def _lacking(place: Place, missing: list[Setting], init: str) -> Iterator[str]:
    """One piece of advice for each file, however much it lacks."""
    for file in dict.fromkeys(setting.file for setting in missing):
        wanted = [setting for setting in missing if setting.file == file]
        first, *others = wanted
        if edit.adding(place, file, wanted).change.action == "skipped":
            yield f"{file} cannot be used as it is. Run {init} to see why, and what to add."
        elif isinstance(first, File):
            yield f"{file} is missing. Run {init}."
        elif isinstance(first, Server) and first.command and not others and trial.is_tracked(place, file):
            yield f"{file} lacks the MCP server. Run {init}, or for yourself alone `{first.command}`."
        else:
            yield f"{file} lacks {_names(wanted)}. Run {init}."


def _names(settings: list[Setting]) -> str:
    names = ["the MCP server" for each in settings if isinstance(each, Server)]
    names += [f'"{each.at[0]}"' for each in settings if isinstance(each, Companion)]
    names += {f"our tools in {'.'.join(each.at)}" for each in settings if isinstance(each, Item)}
    if events := [each.at[-1] for each in settings if isinstance(each, Hook)]:
        names.append(f"{count(len(events), 'hook')} ({', '.join(events)})")
    return ", ".join(names)
