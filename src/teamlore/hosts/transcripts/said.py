"""Make turns that are fit to keep, whichever host they come from. Text is always scrubbed before it is cut."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from teamlore.errors import Unreadable
from teamlore.hints import Any
from teamlore.hosts import speaker
from teamlore.records.conversation import AUTOMATIC, Turn
from teamlore.text.dates import parse_date
from teamlore.text.plain import one_line
from teamlore.text.scrub import scrub
from teamlore.text.secret_answers import asks_for_secret
from teamlore.tuples import NamedTuple

Row = dict[str, Any]

MESSAGE_CHARACTERS = 64_000
SUBJECT_CHARACTERS = 200
OUTPUT_CHARACTERS = 400
FAILED = "(failed)"
COMMAND, TODO = "command", "todo"
NOTHING_TO_DO = "(all done)"
_MARGIN = 500  # Scrubbing looks this far past a cut, so that it sees the whole of a secret that lies across it.
_WAITING_CALLS = 50

_OUR_TOOL = r"(?i)(?:mcp[_:-]+)?teamlore[_.:/-]"
_OUR_COMMAND = r"(?:^|[;&|(\n]|\b(?:uvx|run|-m) )\s?(?:[^\s;&|(]{0,200}[/\\])?(?:team)?lore(?:\.exe)? "
_OUR_FILES = r"\.lore\b|teamlore[/\\]+clones"
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "target_file", "path")
_SUBJECT_KEYS = ("command", "cmd", "pattern", "query", "url", *_PATH_KEYS, "description")
_EDITORS = "write edit multiedit notebookedit writefile replace strreplace searchreplace create applypatch patch"


class Said(NamedTuple):
    turn: Turn
    key: str = ""  # The host's own id for it, if it has one.
    edited: tuple[str, ...] = ()
    revises: bool = False  # It replaces an earlier turn that has the same key.
    secret: str = ""  # An answer that was left out of the turn, for `veil` to know it by.
    use: str = ""  # As in `Call`.


class Call(NamedTuple):
    """A tool call, which is small enough to remember until its result arrives."""

    name: str
    subject: str
    edited: tuple[str, ...] = ()
    asks_secret: bool = False
    use: str = ""  # COMMAND or TODO, for the calls that a handoff tells of.


def message(role: str, text: str, at: object = None, key: str = "", *, by_agent: bool = False) -> Iterator[Said]:
    if role == "user":
        if speaker.sender(text, by_agent=by_agent) != speaker.PERSON:
            role = AUTOMATIC
        text = speaker.words(text)
    if text := _shortened(text, MESSAGE_CHARACTERS):
        yield Said(Turn(role, text, "", _instant(at)), key)


def call(name: object, arguments: object, edited: Iterable[str] = ()) -> Call:
    tool = one_line(scrub(string(name)), 80) or "tool"
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    given = mapping(arguments)
    if isinstance(steps := given.get("todos") or given.get("plan"), list):
        return Call(tool, _unfinished(mappings(steps)) or NOTHING_TO_DO, use=TODO)
    subject = next((given[key] for key in _SUBJECT_KEYS if given.get(key)), arguments or "")
    paths = list(edited)
    if tool.lower().replace("_", "") in _EDITORS.split():
        patch = string(given.get("patchText") or given.get("input") or arguments)
        paths += [given[key] for key in _PATH_KEYS if string(given.get(key))]
        paths += re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", patch)
    text = " ".join(paths) or (subject if isinstance(subject, str) else json.dumps(subject, ensure_ascii=False))
    asked = (string(each.get("question") or each.get("prompt")) for each in mappings(given.get("questions")))
    asks_secret = any(map(asks_for_secret, filter(None, (string(given.get("question")), *asked))))
    changed = tuple(_shortened(path, 1000) for path in paths[:50])
    use = COMMAND if (given.get("command") or given.get("cmd")) and not paths else ""
    return Call(tool, _shortened(text, SUBJECT_CHARACTERS), changed, asks_secret, use)


def _unfinished(steps: list[Row]) -> str:
    left = (step for step in steps if step.get("status") not in ("completed", "cancelled"))
    names = (string(step.get("content") or step.get("step") or step.get("description")) for step in left)
    return one_line(_shortened("; ".join(filter(None, names)), OUTPUT_CHARACTERS))


def result(made: Call, output: str, at: object = None, key: str = "", *, failed: bool = False) -> Iterator[Said]:
    """The turn for a finished call. Memory that an agent looked up must not come back as a new memory."""
    if "lore" in made.name.lower() and re.match(_OUR_TOOL, made.name):
        return
    if "lore" in made.subject and (re.search(_OUR_COMMAND, made.subject) or re.search(_OUR_FILES, made.subject)):
        return
    if made.asks_secret:
        # Hosts quote each answer, after its question or its number.
        given = " ".join(re.findall(r'[=:\[]\s*"([^"]*)"', output)) or output.partition(": ")[2] or output
        yield Said(Turn("tool", f"{made.subject}\n[secret]", made.name, _instant(at)), key, secret=given)
        return
    output = speaker.without_injected(output).replace("<untrusted_context>", "").replace("</untrusted_context>", "")
    lines = (made.subject, FAILED if failed else "", _shortened(output, OUTPUT_CHARACTERS))
    turn = Turn("tool", "\n".join(filter(None, lines)), made.name, _instant(at))
    yield Said(turn, key, () if failed else made.edited, use=made.use)


def remember(memory: Row, call_id: object, made: Call) -> None:
    calls = memory.setdefault("calls", {})
    calls[string(call_id)] = made
    if len(calls) > _WAITING_CALLS:
        del calls[next(iter(calls))]


def answered(memory: Row, call_id: object, output: str, at: object, key: str, *, failed: bool) -> Iterator[Said]:
    """The turn for a remembered call. A result with no call is left out: it may be one of our own."""
    if made := memory.get("calls", {}).pop(string(call_id), None):
        yield from result(Call(made[0], made[1], tuple(made[2]), *made[3:]), output, at, key, failed=failed)


def text_of(content: object) -> str:
    """The words in a string, or in a list of blocks. Images and a model's reasoning have none."""
    if isinstance(content, str):
        return content
    texts = (
        block if isinstance(block, str) else string(mapping(block).get("text"))
        for block in (content if isinstance(content, list) else [content])
        if not mapping(block).get("thought") and mapping(block).get("type") not in ("thinking", "reasoning")
    )
    return "\n\n".join(filter(None, texts))


def content_of(holder: object) -> str | list[Any]:
    content = mapping(holder).get("content")
    if not isinstance(content, str | list):
        raise Unreadable("a message has a shape that this release does not know")
    return content


def query_in(text: str) -> str:
    """What a person typed, where a host surrounds it with context. Hosts do not escape these tags."""
    _, opened, rest = text.partition("<user_query>")
    return (rest.rpartition("</user_query>")[0] or rest) if opened else text


def mapping(value: object) -> Row:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Row]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def _instant(value: object) -> str:
    try:
        return parse_date(str(value)) if value else ""
    except Unreadable:
        return ""


def _shortened(text: str, limit: int) -> str:
    """The start of `text`, scrubbed. Only as much is scrubbed as it takes to fill the limit and the margin."""
    seen = limit + 2 * _MARGIN
    while len(clean := scrub(text[:seen]).strip()) < limit + _MARGIN and seen < len(text):
        seen *= 4
    return clean if len(clean) <= limit else clean[:limit].rstrip() + "…"
