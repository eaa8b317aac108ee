"""What connects Codex to teamlore, and what can keep the two apart."""

import json
import os
from typing import Any

from teamlore.hosts import config, hook_settings
from teamlore.hosts.codex import HOST, TOOLS
from teamlore.hosts.settings import Obstacle, Server, Setting

_CONFIG = ".codex/config.toml"
_HOOKS_FILE = ".codex/hooks.json"
_END_SECONDS = 3  # Codex allows no more.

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
    *hook_settings.hooks(_HOOKS_FILE, HOST.NAME, TOOLS, _END_SECONDS),
)
TRUST_PROMPTS = (
    "Codex will ask whether to trust this project, then ask you to review the teamlore hooks. "
    "Until you do both, `codex exec` skips them without a word."
)


def obstacles(root: str) -> list[Obstacle]:
    if not os.path.isdir(HOST.home()):
        return []
    layers = config.layers(root, _CONFIG, HOST.home("config.toml"))
    user = layers[HOST.home("config.toml")]
    found = config.turned_off(config.HOOKS, layers, "features", "hooks")
    found += config.turned_off(config.SERVER, layers, "mcp_servers", "teamlore", "enabled")

    entries = config.entries_for(config.table(user, "projects"), config.project_folders(root))
    if next((entry["trust_level"] for entry in entries if "trust_level" in entry), None) != "trusted":
        advice = "This project is not trusted, so .codex/ is ignored. Start `codex` here and trust it."
        found.insert(0, Obstacle(advice))

    reviews = config.table(user, "hooks", "state")
    main = config.in_main_checkout(root)
    hooks = config.table(config.load(main, _HOOKS_FILE), "hooks")
    if main != root and not any(hook_settings.ours(groups, HOST.NAME) for groups in hooks.values()):
        advice = f"In a worktree Codex runs the main checkout's hooks. Run `teamlore init` in {main} too."
        return [*found, Obstacle(advice)]
    if loose := config.loose_json(HOST.TITLE, main, _HOOKS_FILE, utf8_only=True):
        return found + loose
    if skipped := ", ".join(event for event, groups in hooks.items() if _is_skipped(main, event, groups, reviews)):
        advice = f"Hooks that are not reviewed, were edited since, or are turned off: {skipped}."
        found.append(Obstacle(f"{advice} Start `codex` here and trust them under /hooks."))
    return found


def _is_skipped(root: str, event: str, groups: Any, reviews: dict[str, Any]) -> bool:
    """Codex files a review under the hook's file and position, with a hash of its definition."""
    label = "".join(f"_{c.lower()}" if c.isupper() else c for c in event).lstrip("_")
    positions = hook_settings.ours(groups, HOST.NAME)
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
