"""Make turns that are fit to keep, whichever host they come from. Text is always scrubbed before it is cut."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from teamlore.errors import Unreadable
from teamlore.hints import Any
from teamlore.hosts import speaker
from teamlore.hosts.payloads import Payload, paragraphs, tables, text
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
_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)"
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


def message(role: str, words: str, at: object = None, key: str = "", *, by_agent: bool = False) -> Iterator[Said]:
    if role == "user":
        if speaker.sender(words, by_agent=by_agent) != speaker.PERSON:
            role = AUTOMATIC
        words = speaker.words(words)
    if words := _shortened(words, MESSAGE_CHARACTERS):
        yield Said(Turn(role, words, "", _instant(at)), key)


def call(name: str, arguments: object, edited: Iterable[str] = ()) -> Call:
    tool = one_line(scrub(name), 80) or "tool"
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    given = arguments if isinstance(arguments, dict) else {"input": arguments}
    if isinstance(given.get("todos") or given.get("plan"), list):
        return Call(tool, _unfinished(tables(given, "todos") or tables(given, "plan")) or NOTHING_TO_DO, use=TODO)
    subject = next((given[key] for key in _SUBJECT_KEYS if given.get(key)), arguments or "")
    paths = list(edited)
    if tool.lower().replace("_", "") in _EDITORS.split():
        paths += [path for key in _PATH_KEYS if (path := text(given, key))]
        paths += re.findall(_PATCHED_FILE, text(given, "patchText", "input"))
    about = " ".join(paths) or (subject if isinstance(subject, str) else json.dumps(subject, ensure_ascii=False))
    asked = (text(each, "question", "prompt") for each in tables(given, "questions"))
    asks_secret = any(map(asks_for_secret, filter(None, (text(given, "question"), *asked))))
    changed = tuple(_shortened(path, 1000) for path in paths[:50])
    use = COMMAND if (given.get("command") or given.get("cmd")) and not paths else ""
    return Call(tool, _shortened(about, SUBJECT_CHARACTERS), changed, asks_secret, use)


def _unfinished(steps: list[Payload]) -> str:
    left = (step for step in steps if step.get("status") not in ("completed", "cancelled"))
    names = (text(step, "content", "step", "description") for step in left)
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


def remember(memory: Row, call_id: str, made: Call) -> None:
    calls = memory.setdefault("calls", {})
    calls[call_id] = made
    if len(calls) > _WAITING_CALLS:
        del calls[next(iter(calls))]


def answered(memory: Row, call_id: str, output: str, at: object, key: str, *, failed: bool) -> Iterator[Said]:
    """The turn for a remembered call. A result with no call is left out: it may be one of our own."""
    if made := memory.get("calls", {}).pop(call_id, None):
        yield from result(Call(made[0], made[1], tuple(made[2]), *made[3:]), output, at, key, failed=failed)


def text_of(content: object) -> str:
    """The words in a string, or in a list of blocks. Images and a model's reasoning have none."""
    if isinstance(content, list):
        return paragraphs(*(text_of(block) for block in content if not isinstance(block, list)))
    if isinstance(content, dict):
        is_reasoning = content.get("thought") or content.get("type") in ("thinking", "reasoning")
        return "" if is_reasoning else text(content, "text")
    return content if isinstance(content, str) else ""


def words_in(message: Payload) -> str:
    if not isinstance(message.get("content"), str | list):
        raise Unreadable("a message has a shape that this release does not know")
    return text_of(message["content"])


def query_in(prompt: str) -> str:
    """What a person typed, where a host surrounds it with context. Hosts do not escape these tags."""
    _, opened, rest = prompt.partition("<user_query>")
    return (rest.rpartition("</user_query>")[0] or rest) if opened else prompt


def _instant(value: object) -> str:
    try:
        return parse_date(str(value)) if value else ""
    except Unreadable:
        return ""


def _shortened(whole: str, limit: int) -> str:
    """The start of `whole`, scrubbed. Only as much is scrubbed as it takes to fill the limit and the margin."""
    seen = limit + 2 * _MARGIN
    while len(clean := scrub(whole[:seen]).strip()) < limit + _MARGIN and seen < len(whole):
        seen *= 4
    return clean if len(clean) <= limit else clean[:limit].rstrip() + "…"
