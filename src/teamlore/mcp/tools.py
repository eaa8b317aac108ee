"""Each tool: call one operation, and say the result in a bounded amount of text."""

from collections.abc import Callable
from typing import Any

from teamlore.bans import preview
from teamlore.conversations import again, heard
from teamlore.errors import BadUsage
from teamlore.inbox import saving
from teamlore.mcp.task_tool import task
from teamlore.memory import brief as briefing
from teamlore.memory import find, handoffs, questions, tuning, working
from teamlore.recall.pack import pack
from teamlore.recall.wording import CLOSING, OPENING, entry, flat, in_full, quoting, standing, summary
from teamlore.records.kinds import BANS
from teamlore.records.record import Record
from teamlore.store.store import Store
from teamlore.text.limits import TOKEN_BYTES, TOOL_RESULT_BYTES, head, size
from teamlore.text.plain import count

_ROOM = TOOL_RESULT_BYTES - 1500
_MOST_HITS = 100
_TAKES = {
    "note": {"type", "paths", "task", "cues", "private"},
    "decision": {"why", "said", "repeats", "ruled_out", "cues", "paths", "task", "supersedes", "revisit", *BANS},
    "handoff": {"next", "ruled_out", "task"},
}


def brief(store: Store, topic: str | None = None, load: bool = False, unload: bool = False, **scope: Any) -> str:
    budget = scope.pop("budget", None)
    if unload:
        dropped = working.unload(store, topic, **scope)
        return f"Unloaded: {'; '.join(dropped)}" if dropped else "Nothing was loaded."
    make = working.load if load else briefing.brief
    text = make(store, topic, budget=budget and min(budget, _ROOM // TOKEN_BYTES), **scope).text
    return head(text, _ROOM) or "Nothing in team memory bears on this. `search` casts a wider net."


def ask(store: Store, question: str, **options: Any) -> str:
    asked = questions.ask(store, question, **options)
    known = pack([entry(record) for record in (*asked.settled_by, *asked.related)], 700, detail_first=3).text
    if not asked.question:
        return f"This is settled already. If that does not answer it, call again with `anyway`.\n{known}"
    waits = (
        f"Question [{asked.question.id}] is in a person's inbox (`teamlore inbox`). You will be given the answer once "
        "it is there. Meanwhile, carry on with what does not depend on it."
    )
    return f"{waits} These rules may bear on it:\n{known}" if known else waits


def search(store: Store, query: str | None = None, limit: int = 10, without_cues: bool = False, **filters: Any) -> str:
    if without_cues:
        hits = find.list_records(store, without_cues=True, **filters)[: _MOST_HITS + 1]
    elif query is None:
        raise BadUsage("`query` is required.")
    else:
        hits = [hit.record for hit in find.search(store, query, limit=min(limit, _MOST_HITS) + 1, **filters)]
    if not hits:
        return "No record matches. Try other words, or `all` for superseded, finished and archived records."
    lines, room = [], _ROOM
    for record in hits[:limit]:
        if (room := room - size(line := summary(record)) - 1) < 0:
            break
        lines.append(line)
    if len(lines) < len(hits):
        advice = "Narrow the query" if len(lines) < limit else "Raise `limit` or narrow the query"
        lines.append(f"More matches were left out after the best {len(lines)}. {advice} to see them.")
    return "\n".join([OPENING, *lines, "Use `read` with an id for the whole record.", CLOSING])


def read(store: Store, id: str, offset: int = 0) -> str:
    record = find.read(store, id)
    text = in_full(record)
    page = head(text[offset:], _ROOM // 2 if text.count("\n", offset, offset + _ROOM) > 300 else _ROOM - 700)
    page = "\n".join(page.split("\n")[:1500])
    lines = [f"{standing(record)} [{record.id}] in {flat(record.file, 300)}", quoting(page)]
    if (end := offset + len(page)) < len(text):
        lines.append(f"Left out: {count(len(text) - end, 'character')}. Read on with offset {end}.")
    return "\n".join([OPENING, *lines, CLOSING])


def remember(store: Store, text: str = "", kind: str = "", id: str = "", **given: Any) -> str:
    fields = {key: value for key, value in given.items() if value}
    if id:
        if text or set(fields) != {"cues"}:
            raise BadUsage("With `id`, give only `cues`. To change a decision, propose one with `supersedes`.")
        record = tuning.add_cues(store, id, fields["cues"])
        return f"[{record.id}] has {count(len(record.cues), 'cue')} now."
    if not text:
        raise BadUsage("`text` is required.")
    kind = kind or next((name for name, takes in _TAKES.items() if set(fields) <= takes), "decision")
    why = fields.pop("why", "")
    fields = _fields_for(kind, fields)
    if kind == "decision":
        return _propose(store, text, why, fields)
    if why:
        text += f"\n\n{why}"
    if kind == "note":
        return _note(store, text, fields)
    record = handoffs.handoff(store, text, done=given.get("type") == "done", **fields)
    return f"Saved handoff {_where(store, record)}"


def _fields_for(kind: str, fields: dict[str, Any]) -> dict[str, Any]:
    # A type and cues only help to find a record, so on the wrong kind they are dropped and not refused.
    if wrong := set(fields) - _TAKES[kind] - {"type", "cues"}:
        raise BadUsage(f"A {kind} takes no `{min(wrong)}`. Change `kind`, or leave it out.")
    return {key: value for key, value in fields.items() if key in _TAKES[kind]}


def _propose(store: Store, choice: str, why: str, fields: dict[str, Any]) -> str:
    saved = saving.decide(store, choice, why=why, **fields)
    record = saved.record
    if fields.get("said") and saved.said_again:
        return again.outcome(saved.said_again)
    if record.is_rule:
        return f"That is a rule already: [{record.id}]. Nothing was added."
    accept = f"Tell the person that they can type `accept {record.id}` here, or run `teamlore inbox`."
    lines = [f"Proposed decision {_where(store, record)} It is not in force yet. {accept}"]
    if record.is_heard:
        lines = [f"Saved [{record.id}] privately. {heard.outcome(record)}"]
    lines += [flat(line, 300) for line in preview.lines(store, record)]
    for other in saved.similar:
        lines.append(f'{flat(str(other), 300)} To replace it, call again with supersedes: ["{other.record.id}"].')
        if record.is_heard and other.record.is_followed:
            lines.append(f'If they only said that one again, call again with repeats: "{other.record.id}".')
    return "\n".join(lines)


def _note(store: Store, text: str, fields: dict[str, Any]) -> str:
    saved = saving.note(store, text, **fields)
    lines = [f"Saved note {_where(store, saved.record)}"]
    lines += [f"That keeps coming up, so a rule [{rule.id}] was proposed to a person." for rule in saved.proposed]
    lines += [flat(str(other), 300) for other in saved.similar]
    return "\n".join(lines)


def _where(store: Store, record: Record) -> str:
    return f"[{record.id}] in {store.place.path(record.file)}."


HANDLERS: dict[str, Callable[..., str]] = {tool.__name__: tool for tool in (brief, search, read, remember, ask, task)}
