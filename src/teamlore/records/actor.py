"""Person or agent? The answer stops mistakes; it is not a security boundary."""

from collections.abc import Mapping
from typing import NamedTuple

# Hosts that imitate another set its variables too, so the imitators come first.
MARKERS = {
    "CURSOR_AGENT": "cursor",
    "CURSOR_CONVERSATION_ID": "cursor",
    "COPILOT_CLI": "copilot",
    "COPILOT_AGENT_SESSION_ID": "copilot",
    "GROK_SESSION_ID": "grok",
    "GEMINI_CLI": "gemini",
    "OPENCODE": "opencode",
    "CODEX_THREAD_ID": "codex",
    "CODEX_CI": "codex",
    "CLAUDECODE": "claude-code",
    "CLAUDE_CODE_SESSION_ID": "claude-code",
    "AI_AGENT": "agent",
}
SESSION_VARIABLES = (
    "CURSOR_CONVERSATION_ID",
    "COPILOT_AGENT_SESSION_ID",
    "GROK_SESSION_ID",
    "GEMINI_SESSION_ID",
    "CODEX_THREAD_ID",
    "CLAUDE_CODE_SESSION_ID",
)
# We set this in an agent's shell where the host's own variables are the same there as in its hooks.
AGENT_SHELL = "TEAMLORE_AGENT_SHELL"
_NEVER_SET_FOR_HOOKS = ("TEAMLORE_AGENT", AGENT_SHELL, "CODEX_THREAD_ID", "CODEX_CI", "GEMINI_CLI")


class Actor(NamedTuple):
    """Whoever is calling. With no `agent`, it is the person whom git's configuration names."""

    agent: str = ""
    session: str = ""


def started_by_agent(environ: Mapping[str, str], session: str) -> bool:
    """Whether the host that gave a hook of `session` this environment was started by the loop or by another agent."""
    if any(environ.get(name, "").strip() for name in _NEVER_SET_FOR_HOOKS):
        return True
    return any(environ.get(name, "") not in ("", session) for name in SESSION_VARIABLES)


def actor_in(environ: Mapping[str, str]) -> Actor:
    agent = environ.get("TEAMLORE_AGENT", "").strip()
    agent = agent or next((name for marker, name in MARKERS.items() if environ.get(marker)), "")
    session = next((environ[name] for name in SESSION_VARIABLES if environ.get(name)), "")
    return Actor(agent, session if agent else "")
