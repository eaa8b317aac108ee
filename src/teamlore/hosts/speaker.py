"""Did a person type this prompt? Hooks and transcripts both ask `sender`, and nothing else decides it.

Hosts deliver notices, schedules and other agents' messages in the very form of a person's prompt.
"""

import re
from functools import cache

from teamlore import hosts

PERSON = "the person"
HOST = "the host"
AGENT = "an agent"
SCHEDULE = "a schedule"

# Some hosts send our refusal at a stop back as a prompt.
REFUSAL_OPENING, REFUSAL_CLOSING = "[teamlore]", "[/teamlore]"
# Ends each prompt that we give a host, whose transcript may be imported with no hook having seen it.
SIGNATURE = "(This prompt was sent by teamlore.)"

# Transcripts outlive the releases that sent these with no signature.
_OUR_OPENINGS = (
    "You are working unattended on one task in this repository.",
    "Turn the product requirements below into a plan that coding agents will build",
    "Write a digest of one day's work on this project, for a teammate",
)


def sender(prompt: str, *, by_agent: bool = False, scheduled: bool = False) -> str:
    """Who sent `prompt`. The caller says what it knows beyond the text."""
    text = words(prompt).strip()
    # A host may put words of its own, or another hook's, before our refusal.
    if not text or text.endswith(REFUSAL_CLOSING):
        return HOST
    if scheduled:
        return SCHEDULE
    if by_agent or text.endswith(SIGNATURE) or text.startswith(_OUR_OPENINGS):
        return AGENT
    return PERSON


def words(prompt: str) -> str:
    """What the sender wrote, without what the host put around it. Nothing, for a host's notice."""
    text = without_injected(prompt).strip()
    if prompt.lstrip().startswith(_notices()) or text.startswith(_notices()):
        return ""
    return text


def without_injected(text: str) -> str:
    if "<" not in text:
        return text
    kept, start, unclosed = [], 0, set()
    for tag in re.finditer(_injected(), text):
        if tag.start() < start or tag[1] in unclosed:
            continue
        end = text.find(f"</{tag[1]}>", tag.end())
        if end < 0 and tag.start():
            unclosed.add(tag[1])  # Someone is talking about the tag.
            continue
        kept.append(text[start : tag.start()])
        start = end + len(f"</{tag[1]}>") if end >= 0 else len(text)
    return "".join(kept) + text[start:]


@cache
def _notices() -> tuple[str, ...]:
    """Every host's, since hosts take up each other's forms, and an imported conversation names no host."""
    return (REFUSAL_OPENING, *(notice for host in hosts.every() for notice in host.NOTICES))


@cache
def _injected() -> str:
    names = "|".join(tag for host in hosts.every() for tag in host.TAGS)
    return f"<({names})(?: [^<>\n]{{0,200}})?>"
