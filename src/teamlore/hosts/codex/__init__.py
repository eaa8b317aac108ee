"""Codex CLI."""

import json
import os
from collections.abc import Mapping
from typing import Any

from teamlore.hosts import command_hooks, payloads
from teamlore.hosts.events import Event
from teamlore.hosts.protocol import Obstacle, Server, Setting
from teamlore.hosts.tools import Tools

_CONFIG = ".codex/config.toml"
_HOOKS_FILE = ".codex/hooks.json"
_TOOLS: Tools = {"apply_patch": "edit", "Bash": "shell", "request_user_input": "ask"}
_END_SECONDS = 3  # Codex allows no more.

NAME = "codex"
TITLE = "Codex"
AUTHOR = "codex"
SETTINGS: tuple[Setting, ...] = (
    Server(
        _CONFIG,
        ("mcp_servers", "teamlore"),
        # Never `required`: that stops Codex for a teammate who does not have teamlore.
        {
            "command": "teamlore",
            "args": ["mcp"],
            "env_vars": ["TEAMLORE_HOME", "TEAMLORE_AGENT", "TEAMLORE_NOW", "XDG_DATA_HOME"],
        },
        "codex mcp add teamlore -- teamlore mcp",
    ),
    *command_hooks.hooks(_HOOKS_FILE, NAME, _TOOLS, _END_SECONDS),
)
PERSONAL: Mapping[str, str] = {}
INSTRUCTION_FILES: tuple[str, ...] = ()
SKILL_FOLDERS: tuple[str, ...] = (".agents/skills",)
TRUST_PROMPTS = (
    "Codex will ask whether to trust this project, then ask you to review the teamlore hooks. "
    "Until you do both, `codex exec` skips them without a word."
)
INJECTS = command_hooks.INJECTS
NOTIFIES = True
SILENT_AFTER_COMPACTION = False
HAS_TRANSCRIPT_FILES = True

write_reply = command_hooks.write_reply


def read_event(name: str, payload: payloads.Payload) -> Event | None:
    moment = command_hooks.EVENTS[payloads.known_event(name, command_hooks.EVENTS)]
    return command_hooks.read_event(moment, payload, _TOOLS)


def loads(file: str, root: str, folder: str) -> bool:
    from teamlore.hosts import instruction_files as found

    # Codex reads instructions once, and none below the folder that it starts in.
    return found.among(file, root, startup_files(root, folder))


def startup_files(root: str, folder: str) -> list[str]:
    from teamlore.hosts import instruction_files as found

    folders = [_home(), *found.repository_folders(root, folder)]
    return [path for each in folders for path in found.existing([each], "AGENTS.override.md", "AGENTS.md")[:1]]


def reads_agents_md(root: str) -> bool:
    return True


def wanted(root: str) -> bool:
    return True


def has_personal_server(root: str) -> bool:
    from teamlore.hosts import config

    return bool(config.table(config.load(_home(), "config.toml"), "mcp_servers", "teamlore"))


def obstacles(root: str) -> list[Obstacle]:
    from teamlore.hosts import config

    if not os.path.isdir(_home()):
        return []
    user, project = config.load(_home(), "config.toml"), config.load(root, _CONFIG)
    found = []

    entries = config.entries_for(config.table(user, "projects"), config.project_folders(root))
    if next((entry["trust_level"] for entry in entries if "trust_level" in entry), None) != "trusted":
        found.append("This project is not trusted, so .codex/ is ignored. Start `codex` here and trust it.")

    layers = {_CONFIG: project, os.path.join(_home(), "config.toml"): user}
    for keys, switch, what in (
        (("features",), "hooks", "Hooks are"),
        (("mcp_servers", "teamlore"), "enabled", "The teamlore MCP server is"),
    ):
        file = next((file for file, layer in layers.items() if switch in config.table(layer, *keys)), None)
        if file and config.table(layers[file], *keys)[switch] is False:
            found.append(f"{what} turned off. Remove `{switch} = false` from [{'.'.join(keys)}] in {file}.")

    reviews = config.table(user, "hooks", "state")
    main = config.in_main_checkout(root)
    hooks = config.table(config.load(main, _HOOKS_FILE), "hooks")
    if main != root and not any(command_hooks.ours(groups, NAME) for groups in hooks.values()):
        found.append(f"In a worktree Codex runs the main checkout's hooks. Run `teamlore init` in {main} too.")
    elif config.is_loose_json(os.path.join(main, _HOOKS_FILE), utf8_only=True):
        found.append(
            f"Codex skips {_HOOKS_FILE}: it is not plain JSON. "
            "Save it as UTF-8 with no byte-order mark, comments or trailing commas."
        )
    elif skipped := [event for event, groups in hooks.items() if _is_skipped(main, event, groups, reviews)]:
        found.append(
            f"Hooks that are not reviewed, were edited since, or are turned off: {', '.join(skipped)}. "
            "Start `codex` here and trust them under /hooks."
        )
    return [Obstacle(advice) for advice in found]


def _is_skipped(root: str, event: str, groups: Any, reviews: dict[str, Any]) -> bool:
    """Codex files a review under the hook's file and position, with a hash of its definition."""
    from teamlore.hosts import config

    label = "".join(f"_{c.lower()}" if c.isupper() else c for c in event).lstrip("_")
    positions = command_hooks.ours(groups, NAME)
    for group, position in positions:
        suffix = f":{label}:{group}:{position}"
        here = {key.removesuffix(suffix): review for key, review in reviews.items() if key.endswith(suffix)}
        digest = _digest(label, groups[group], position)
        for review in config.entries_for(here, [os.path.join(root, _HOOKS_FILE)]):
            if review.get("trusted_hash") == digest and review.get("enabled") is not False:
                return False
    return bool(positions)


def _digest(label: str, group: dict[str, Any], position: int) -> str:
    import hashlib

    identity = {"event_name": label, "hooks": [{"async": False, "timeout": 600, **group["hooks"][position]}]}
    if "matcher" in group and label not in ("user_prompt_submit", "stop"):
        identity["matcher"] = group["matcher"]
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()


def _home() -> str:
    return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
