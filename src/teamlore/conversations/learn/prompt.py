"""What the agent is shown of a batch of conversations, and what it may answer."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from teamlore.conversations.learn.unread import Exchange
from teamlore.errors import Unreadable
from teamlore.records.record import Record
from teamlore.store import prompts
from teamlore.store.place import Place
from teamlore.text.json_output import last_object
from teamlore.text.limits import size
from teamlore.text.plain import one_line
from teamlore.text.scrub import scrub
from teamlore.text.terms import indexed

_RULES_BYTES = 16_000


class Offer(NamedTuple):
    """A rule as the agent worded it. Nothing in it has been checked."""

    text: str
    said: str
    why: str
    paths: tuple[str, ...]
    cues: tuple[str, ...]
    supersedes: tuple[str, ...]


def render(place: Place, batch: Sequence[Exchange], decisions: Sequence[Record]) -> str:
    conversations = "\n".join(_lines(batch)).strip()
    rules = "\n".join(_nearest(decisions, conversations)) or "None."
    return prompts.render(place, "learn", rules=rules, conversations=conversations)


def read(answer: str) -> list[Offer]:
    offers = [_offer(each) for each in objects(last_object(answer, lambda value: "rules" in value), "rules")]
    if offers and not any(each.text and each.said for each in offers):
        raise Unreadable('each of its "rules" needs "text" and "said"')
    return offers


def objects(found: dict[str, Any] | None, key: str) -> list[dict[str, Any]]:
    listed = found.get(key, []) if found else None
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        raise Unreadable(f'it is not a JSON object whose "{key}" is a list of objects')
    return listed


def _offer(item: dict[str, Any]) -> Offer:
    text, said, why = (" ".join(texts(item.get(key))) for key in ("text", "said", "why"))
    paths, cues, supersedes = (texts(item.get(key)) for key in ("paths", "cues", "supersedes"))
    return Offer(text, said, why, paths, cues, tuple(name.strip("[]") for name in supersedes))


def texts(value: object) -> tuple[str, ...]:
    values = value if isinstance(value, list) else [value]
    return tuple(one_line(each) for each in values if isinstance(each, str) and one_line(each))


def _lines(batch: Sequence[Exchange]) -> Iterator[str]:
    """Further lines are indented, so that no pasted text can pass for a speaker or a heading."""
    for number, (_, exchanges) in enumerate(groupby(batch, lambda each: each.conversation.id), 1):
        for position, exchange in enumerate(exchanges):
            if not position:
                yield f"\n## Conversation {number}, {exchange.at[:10]}\n"
            if exchange.lead:
                yield f"AGENT: {one_line(exchange.lead)}"
            yield "PERSON: " + "\n  ".join(exchange.text.splitlines())


def _nearest(decisions: Sequence[Record], conversations: str) -> Iterator[str]:
    """As many as fit, starting with those whose words the conversations use most."""
    spoken = set(indexed(conversations).split())

    def share_spoken(record: Record) -> float:
        terms = set(indexed(record.title).split())
        return len(terms & spoken) / max(len(terms), 1)

    room = _RULES_BYTES
    for record in sorted(decisions, key=share_spoken, reverse=True):
        line = f"- [{record.id}] ({record.status}, {record.created[:10]}) {one_line(scrub(record.title), 400)}"
        if (room := room - size(line)) < 0:
            return
        yield line
