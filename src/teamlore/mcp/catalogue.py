"""What the server tells a client about itself. Every agent pays for these words in every session."""

from typing import Any

from teamlore.records.kinds import BANS

_READS = {"readOnlyHint": True, "openWorldHint": False}
_ADDS = {"readOnlyHint": False, "destructiveHint": False, "openWorldHint": False}


def _text(description: str = "", *choices: str) -> dict[str, Any]:
    return _typed("string", description) | ({"enum": list(choices)} if choices else {})


def _texts(description: str = "") -> dict[str, Any]:
    return _typed("array", description) | {"items": {"type": "string"}}


def _typed(name: str, description: str = "") -> dict[str, Any]:
    return {"type": name} | ({"description": description} if description else {})


def _tool(name: str, description: str, hints: dict[str, bool], *required: str, **fields: Any) -> dict[str, Any]:
    schema = {"type": "object", "properties": fields} | ({"required": list(required)} if required else {})
    return {"name": name, "description": description, "inputSchema": schema, "annotations": hints}


TOOLS = [
    _tool(
        "brief",
        "The rules and notes that bear on a topic or on files. With no arguments, every rule. "
        "It stands alone: hand it to a sub-agent.",
        _READS,
        topic=_text("What you are about to do"),
        paths=_texts("Files you will touch"),
        task=_text(),
        budget=_typed("integer", "Tokens"),
        load=_typed("boolean", "Keep it after compaction, until unloaded"),
        unload=_typed("boolean", "Drop this topic, or all"),
    ),
    _tool(
        "search",
        "Search decisions, notes, ADRs, guides and past conversations.",
        _READS,
        query=_text(),
        kind=_text("", "decision", "note", "guide", "question", "handoff", "session", "task", "digest"),
        limit=_typed("integer"),
        all=_typed("boolean", "Include superseded, finished and archived"),
        without_cues=_typed("boolean", "Instead of a query: list records that need cues"),
    ),
    _tool("read", "Read one record in full.", _READS, "id", id=_text(), offset=_typed("integer")),
    _tool(
        "remember",
        "Save a rule that the person stated (with `said`), a note or a handoff, or propose a decision. "
        "A rule outlasts this job: never save a one-off request, a secret, or what the code shows.",
        _ADDS,
        kind=_text("A rule is a decision", "note", "decision", "handoff"),
        text=_text("A rule as one sentence that makes sense without this conversation; or the note, or what was done"),
        said=_text(
            "The person's exact words, untranslated, never yours. A short answer is fine: we attach the question"
        ),
        why=_text("The reason. Invent none for the person. A decision needs it or `said`"),
        ruled_out=_texts("Each 'OPTION: WHY'"),
        next=_texts("A handoff's next steps"),
        cues=_texts("10-15 other words that a future task would use"),
        paths=_texts("Globs it applies to. Omit for all files"),
        type=_text(
            "Of a note. A handoff of type done closes the job", "fact", "gotcha", "preference", "done", "pending"
        ),
        task=_text("Limits it to one job"),
        repeats=_text("Id of a rule that they said again"),
        supersedes=_texts("Ids of rules that it changes or reverses"),
        revisit=_text("When to reconsider"),
        **{name: _texts(kind.hint) for name, kind in BANS.items()},
        id=_text("Instead of text: add cues to this record"),
        private=_typed("boolean", "Keep a note out of git"),
    ),
    _tool(
        "ask",
        "Get the team's answer to a question. If there is none, it goes to a person, and you get their answer later.",
        _ADDS,
        "question",
        question=_text(),
        paths=_texts(),
        task=_text(),
        cues=_texts("10-15 other words in which it might be asked"),
        anyway=_typed("boolean", "File it even if a rule seems to settle it"),
    ),
    _tool(
        "task",
        "The ranked work list. Claim a task before you start it. `done` runs no checks. "
        "A task that you add waits for a person.",
        _ADDS,
        "action",
        action=_text("", "list", "next", "show", "claim", "release", "add", "done", "block", "outcome"),
        id=_text(),
        text=_text("A new task's title, the outcome, or why it is blocked"),
        why=_text(),
        evidence=_text("What customers said"),
        done_when=_texts(),
        checks=_texts("Commands that prove it"),
        paths=_texts(),
        after=_texts("Ids of tasks that come first"),
    ),
]
