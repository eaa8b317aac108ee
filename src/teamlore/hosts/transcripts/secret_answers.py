"""Mask the reply to a question about a credential, and its value wherever the conversation repeats it."""

import re
from collections.abc import Callable, Sequence

from teamlore.hosts.transcripts.said import Row, Said
from teamlore.records.conversation import AUTOMATIC
from teamlore.text import secret_answers

_MOST_MARKS = 40
_NEARBY = 400  # Characters on each side of the change of speaker.
_WARY_TURNS = 3  # A password may come unasked, or after "let me look".
_AGENTS = ("assistant", "agent", "ai", "model", "bot")  # An imported conversation names its roles as it likes.


def veiled(said: Said, memory: Row, filed: Callable[[str], str] = lambda name: "") -> Said:
    """Give it every turn, in order. `filed` looks up the question that `answer ID TEXT` names."""
    role, text = said.turn.role, said.turn.text
    if role in _AGENTS:
        _note_request(text, memory)
        if secret_answers.mentions_credential(text[-_NEARBY:]):
            memory["wary"] = _WARY_TURNS
    elif said.secret:
        _mark(secret_answers.marks(text, said.secret), memory)
    elif role not in ("tool", "function", "system"):
        replied = memory.get("replied", False)
        _watch_for_passwords(text, memory)
        text = _reply(text, memory, filed)
        if role == AUTOMATIC:  # The person's own reply is still to come.
            memory["replied"] = replied
    text = secret_answers.without_marked(text, memory.get("marks", ()))
    return said._replace(turn=said.turn._replace(text=text), secret="")


def veil_calls(memory: Row) -> None:
    """Calls that wait for their results are saved with the rest of `memory`."""
    for key, (name, subject, *rest) in memory.get("calls", {}).items():
        memory["calls"][key] = (name, secret_answers.without_marked(subject, memory.get("marks", ())), *rest)


def _note_request(text: str, memory: Row) -> None:
    """A question stands until the person has replied, whatever else the agent says meanwhile."""
    replied, earlier = memory.pop("replied", False), memory.pop("request", "")
    stands = not replied and earlier.endswith(("?", "？"))
    if request := secret_answers.secret_request(text) or (earlier if stands else ""):
        memory["request"] = secret_answers.without_marked(request, memory.get("marks", ()))


def _watch_for_passwords(text: str, memory: Row) -> None:
    if memory.get("wary") or secret_answers.mentions_credential(text[:_NEARBY]):
        _mark(secret_answers.password_marks(text[:_NEARBY]), memory)
        memory["wary"] = max(memory.get("wary", 0) - 1, 0)


def _reply(text: str, memory: Row, filed: Callable[[str], str]) -> str:
    typed = re.match(r"(?i)(?:! ?\w*lore )?answer +\[?(\w+)\]?:? +", text)
    if typed and secret_answers.asks_for_secret(question := filed(typed[1].lower())):
        _mark(secret_answers.marks(question, text[typed.end() :]), memory)
        return f"{typed[0]}[secret]"
    if "request" not in memory:
        return text
    memory["replied"] = True
    if secret_answers.tells_nothing(text):
        return text
    _mark(secret_answers.marks(memory["request"], text), memory)
    return "[secret]"


def _mark(marks: Sequence[secret_answers.Mark], memory: Row) -> None:
    if marks:
        memory["marks"] = [*memory.get("marks", ()), *marks][-_MOST_MARKS:]
