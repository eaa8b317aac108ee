"""Launching our hooks as their host would, to see that they reach us."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

from teamlore.hosts import PROBE
from teamlore.hosts.hook_settings import TIMEOUT_SECONDS
from teamlore.hosts.protocol import Host
from teamlore.hosts.settings import Hook
from teamlore.store.place import Place
from teamlore.system import processes, programs
from teamlore.text.plain import one_line


def failures(place: Place, host: Host, hooks: list[Hook]) -> dict[str, str]:
    """For each hook's event, what went wrong. Empty if nothing did."""
    with ThreadPoolExecutor(4) as pool:
        return dict(pool.map(lambda hook: (hook.at[-1], _failure(place, host, hook)), hooks))


def _failure(place: Place, host: Host, hook: Hook) -> str:
    payload = json.dumps({PROBE: True})
    command, stdin = _command(host, hook.command, payload)
    # An earlier release would take the probe for a session. And cmd must not find a `teamlore.bat` in the project.
    env = {**os.environ, "TEAMLORE_HOOKS": "off", "NoDefaultCurrentDirectoryInExePath": "1"}
    try:
        done = processes.capture(command, cwd=place.root, env=env, stdin=stdin.encode(), seconds=TIMEOUT_SECONDS)
    except OSError as error:
        why = error.strerror or f"It took over {TIMEOUT_SECONDS} seconds"
    else:
        if done.returncode == 0 and done.stdout.strip() == payload.encode():
            return ""
        said = (done.stderr.strip() or done.stdout.strip()).decode("utf-8", "replace")
        why = one_line(said[-300:]) or "It printed nothing, as an earlier release would"
    return f"A hook got no clean answer from {programs.find('teamlore')}: {why}. Install this release there."


def _command(host: Host, command: str, payload: str) -> tuple[str | list[str], str]:
    """What to start, and its input."""
    powershell = os.name == "nt" and (programs.find("pwsh") or programs.find("powershell"))
    if powershell:
        shell, fed = [powershell, "-NoProfile", "-NonInteractive", "-Command"], f"@'\n{payload}\n'@ | & {command}"
    elif os.name == "nt":
        return command, payload
    else:
        shell, fed = [programs.find(host.HOOK_SHELL) or "/bin/sh", "-c"], f"{command} <<'END'\n{payload}\nEND"
    return ([*shell, fed], "") if host.HERE_DOCUMENT_MARKERS else ([*shell, command], payload)
