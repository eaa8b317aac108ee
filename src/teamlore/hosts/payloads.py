"""Taking values from a hook's payload, in which any field may be absent or of another type."""

import json
from collections.abc import Mapping

from teamlore.errors import BadUsage
from teamlore.hints import Any
from teamlore.hosts.events import Moment, Reply
from teamlore.hosts.speaker import REFUSAL_CLOSING, REFUSAL_OPENING

Payload = Mapping[str, Any]


def known_event(name: str, events: Mapping[str, Moment]) -> str:
    """The host's own spelling of an event, which may be named in any case, or by its moment."""
    plain = name.replace("-", "").replace("_", "").lower()
    for event, moment in events.items():
        if plain in (event.lower(), moment.replace("_", "")):
            return event
    raise BadUsage(f"This release handles no event {name!r} of that host. Its events are: {', '.join(events)}.")


def text(payload: Payload, *keys: str) -> str:
    """The first of `keys` that holds text."""
    return next((value for key in keys if isinstance(value := payload.get(key), str) and value), "")


def number(payload: Payload, key: str) -> int:
    value = payload.get(key)
    return value if type(value) is int and value > 0 else 0


def table(payload: Payload, *keys: str) -> Payload:
    """The first of `keys` that holds an object, as such or as JSON text."""
    for value in map(payload.get, keys):
        if isinstance(value, str) and value.lstrip().startswith("{"):
            try:
                value = json.loads(value)
            except (ValueError, RecursionError):
                continue
        if isinstance(value, dict):
            return value
    return {}


def items(payload: Payload, key: str) -> list[Any]:
    value = payload.get(key)
    return value if isinstance(value, list) else []


def reason(reply: Reply, moment: Moment) -> str:
    """What the agent reads with a refusal, at the two moments that can have one. No other text gets through then."""
    if not reply.refusal or moment not in ("before_tool", "stop"):
        return ""
    said = paragraphs(reply.refusal, reply.context)
    if moment == "stop" and not said.startswith(REFUSAL_OPENING):
        return f"{REFUSAL_OPENING} {said}\n{REFUSAL_CLOSING}"
    return said


def document(answer: Mapping[str, Any]) -> str:
    """The fields of `answer` that say something, as JSON. With none, nothing."""
    said = {key: value for key, value in answer.items() if value}
    return json.dumps(said) if said else ""


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
