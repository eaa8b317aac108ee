"""Have the user's own agent tell of a day. What it says is checked against what it was shown."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from teamlore.errors import LoreError, Unreadable
from teamlore.hosts.headless import Agent, Refused, ask
from teamlore.records.record import Record
from teamlore.store import prompts
from teamlore.store.store import Store
from teamlore.system import clock, git
from teamlore.text import secrets
from teamlore.text.ids import derived_id
from teamlore.text.json_output import last_object
from teamlore.text.limits import head
from teamlore.text.plain import one_line
from teamlore.text.scrub import scrub
from teamlore.text.terms import indexed
from teamlore.upkeep import digest_text
from teamlore.upkeep.digest_text import Account
from teamlore.upkeep.digests import Day
from teamlore.upkeep.inventory import turns_of

_SECONDS = 300
_MATERIAL_BYTES, _LEAST_BYTES, _TURN_BYTES = 60_000, 600, 1500
_WORDS, _PROPOSALS, _CUES = 120, 5, 15
_PROPOSAL_BYTES = 400
_QUOTED_WORDS = 3
_GROUNDED = 0.4  # The share of a summary's longer words that the material must hold.


class Summary(NamedTuple):
    account: Account
    proposals: list[Record]  # Private notes and drafts, not yet saved.
    dropped: list[str]  # Why each other proposal was not taken.


def summarise(store: Store, agent: Agent, day: Day) -> Summary:
    """Shared and private days are told apart, so the agent sees nothing private when it writes for the team."""
    share = max(_MATERIAL_BYTES // len(day.members), _LEAST_BYTES)
    shown = day.members[: _MATERIAL_BYTES // share]
    material = "\n\n".join(_material(member, share) for member in shown)
    values = {"day": day.date, "material": material, "most_words": _WORDS, "most_proposals": _PROPOSALS}
    prompt = prompts.render(store.place, "digest", **values)
    known = f"{day.date} {digest_text.tally(day.members)} {material}"

    def read(said: str) -> dict[str, Any]:
        answer = last_object(said, lambda value: "summary" in value) or {}
        if fault := _fault_in(answer.get("summary"), known, len(day.members)):
            raise Unreadable(fault)
        return answer

    try:
        answer = ask(agent, prompt, read, cwd=store.place.root, seconds=_SECONDS, tools=False)
    except LoreError as error:
        cause = f"The agent's digest of {day.date} was refused: {error}." if isinstance(error, Refused) else error
        raise LoreError(f"{cause} Nothing was changed. Without an agent, `teamlore tidy` does the rest.") from None
    heard = Summary(Account(agent.author, digest_text.plain(answer["summary"])), [], [])
    talks = [member for member in shown if member.kind == "session"]
    for kind in ("note", "decision") if talks else ():
        items = answer.get(f"{kind}s") or []
        for item in items[:_PROPOSALS] if isinstance(items, list) else [items]:
            try:
                heard.proposals.append(_proposal(store, agent, kind, item, talks))
            except LoreError as error:
                heard.dropped.append(f"A {kind} that the agent proposed for {day.date} was dropped: {error}.")
    return heard


def _material(member: Record, limit: int) -> str:
    text = member.body
    if member.kind == "session":
        # A tool's output may be a stranger's words, such as a fetched page.
        text = "\n".join(f"{t.role}: {one_line(t.text, _TURN_BYTES)}" for t in turns_of(member) if t.role != "tool")
    text = scrub(text)
    if head(text, limit) != text:
        text = f"{head(text, limit // 2)}\n…\n{head(text[::-1], limit // 2)[::-1]}"
    return f"## {digest_text.line(member)}\n" + "\n".join(f"> {line}" for line in text.split("\n") if line)


def _fault_in(summary: object, material: str, members: int) -> str:
    if not isinstance(summary, str) or not one_line(summary):
        return 'it is not a JSON object with a "summary"'
    if len(summary.split()) > 2 * _WORDS or len(summary) > 20 * _WORDS:
        return f"it is far over {_WORDS} words"
    if secret := next(secrets.find(one_line(summary)), None):
        return f"it looks like it holds {secret.what}"
    known = {int(number) for number in re.findall(r"\d{1,30}", material)}
    # It may count what it was shown.
    if made_up := [n for n in map(int, re.findall(r"\d{1,30}", summary)) if n not in known and n > members]:
        return f"the number {made_up[0]} is nowhere in that day's records"
    terms, held = set(indexed(summary).split()), set(indexed(material).split())
    terms = {term for term in terms if len(term) > 3 or not term.isascii()} or terms
    return "" if terms and len(terms & held) >= _GROUNDED * len(terms) else "it is not about that day's records"


def _proposal(store: Store, agent: Agent, kind: str, item: Any, talks: Sequence[Record]) -> Record:
    def text(key: str) -> str:
        value = item.get(key) if isinstance(item, dict) else None
        return one_line(value).lstrip("#<>= ") if isinstance(value, str) else ""

    title, why, quote = text("text" if kind == "note" else "choice"), text("why"), text("quote").strip('"“”')
    if not title or any(head(each, _PROPOSAL_BYTES) != each for each in (title, why)):
        raise LoreError("it is empty or too long")
    listed = item["cues"] if isinstance(item.get("cues"), list) else []
    cues = tuple(filter(None, (one_line(cue, 60) for cue in listed if isinstance(cue, str))))
    if secret := next(secrets.find(" ".join((title, why, quote, *cues))), None):
        raise LoreError(f"it looks like it holds {secret.what}")
    talk, turn = _source_of(quote, talks, by_user=kind == "decision")
    evidence = f'From turn {turn} of conversation [{talk.id}]: "{one_line(quote, _PROPOSAL_BYTES)}"'
    return Record(
        id=derived_id("told", kind, talk.id, title),
        kind=kind,
        title=title,
        status="active" if kind == "note" else "proposed",
        created=clock.stamp(),
        author=agent.author,
        owner=git.person(store.place.root),
        session=talk.session,
        body="\n\n".join(filter(None, (title if kind == "note" else why, evidence))),
        type="" if kind == "decision" else text("type") if text("type") in ("gotcha", "preference") else "fact",
        cues=cues[:_CUES],
        source="private",
        extra={"conversation": talk.id},
    )


def _source_of(quote: str, talks: Sequence[Record], *, by_user: bool) -> tuple[Record, int]:
    telling = len(indexed(quote).split()) >= _QUOTED_WORDS
    for talk in talks if telling else ():
        for number, turn in enumerate(turns_of(talk), 1):
            may_speak = turn.role == "user" if by_user else turn.role != "tool"
            if may_speak and quote.casefold() in one_line(turn.text).casefold():
                return talk, number
    raise LoreError(f"its quotation is not something that {'the user' if by_user else 'the user or the agent'} said")
