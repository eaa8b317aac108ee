"""Person or agent? The environment's answer stops mistakes; it is not a security boundary."""

from collections.abc import Mapping

from teamlore import hosts
from teamlore.records.actor import Actor

# We set this in an agent's shell where the host's own variables are the same there as in its hooks.
AGENT_SHELL = "TEAMLORE_AGENT_SHELL"


def markers() -> dict[str, str]:
    """The author that each variable shows. A host that imitates another sets its variables too, so it comes first."""
    known = {name: host.AUTHOR for host in reversed(hosts.every()) for name in host.MARKERS}
    return {**known, "AI_AGENT": "agent"}


def session_variables() -> list[str]:
    return [host.SESSION_VARIABLE for host in reversed(hosts.every()) if host.SESSION_VARIABLE]


def started_by_agent(environ: Mapping[str, str], session: str) -> bool:
    """Whether the host that gave a hook of `session` this environment was started by the loop or by another agent."""
    never_set_for_hooks = [name for host in hosts.every() for name in host.SHELL_MARKERS]
    if any(environ.get(name, "").strip() for name in ("TEAMLORE_AGENT", AGENT_SHELL, *never_set_for_hooks)):
        return True
    return any(environ.get(name, "") not in ("", session) for name in session_variables())


def actor_in(environ: Mapping[str, str]) -> Actor:
    agent = environ.get("TEAMLORE_AGENT", "").strip()
    agent = agent or next((author for name, author in markers().items() if environ.get(name)), "")
    session = next((environ[name] for name in session_variables() if environ.get(name)), "")
    return Actor(agent, session if agent else "")
