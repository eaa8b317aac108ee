"""Mask the reply to a question about a credential, and its value wherever the conversation repeats it."""

import re
from collections.abc import Callable

from teamlore.hosts.transcripts.said import Row, Said
from teamlore.records.conversation import AUTOMATIC
from teamlore.text import secret_answers

_MOST_MARKS = 40
_AGENTS = ("assistant", "agent", "ai", "model", "bot")  # An imported conversation names its roles as it likes.


def veiled(said: Said, memory: Row, filed: Callable[[str], str] = lambda name: "") -> Said:
    """Give it every turn, in order. `filed` looks up the question that `answer ID TEXT` names."""
    role, text = said.turn.role, said.turn.text
    if role in _AGENTS:
        _note_request(text, memory)
    elif said.secret:
        _mark(text, said.secret, memory)
    elif role not in ("tool", "function", "system"):
        replied = memory.get("replied", False)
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


def _reply(text: str, memory: Row, filed: Callable[[str], str]) -> str:
    typed = re.match(r"(?i)(?:! ?\w*lore )?answer +\[?(\w+)\]?:? +", text)
    if typed and secret_answers.asks_for_secret(question := filed(typed[1].lower())):
        _mark(question, text[typed.end() :], memory)
        return f"{typed[0]}[secret]"
    if "request" not in memory:
        return text
    memory["replied"] = True
    if secret_answers.tells_nothing(text):
        return text
    _mark(memory["request"], text, memory)
    return "[secret]"


def _mark(question: str, reply: str, memory: Row) -> None:
    memory["marks"] = [*memory.get("marks", ()), *secret_answers.marks(question, reply, plain_words=True)][
        -_MOST_MARKS:
    ]
