"""Does a reworded question reach the model with its rule, and one on an unrelated subject reach the person?

python benchmarks/questions.py DATA... --unrelated DATA... [--semantic MODEL]
"""

import argparse
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import mean
from typing import Any

from scratch import scratch_store

from teamlore import Lore, hosts
from teamlore.conversations.chat import closing_questions
from teamlore.errors import LoreError
from teamlore.hooks import settle
from teamlore.hooks.exchange import Exchange
from teamlore.hosts.events import Event, Reply
from teamlore.store.session_state import SessionState
from teamlore.store.store import Store

Data = dict[str, Any]


def answered(lore: Lore, each: Data) -> str:
    """An agent asked, a person made the answer a rule, and it was given cues."""
    asked = lore.ask(each["question"], anyway=True).question
    parts = {"why": each["reason"], "ruled_out": each["ruled_out"], "cues": each["cues"]}
    return str(lore.answer(asked.id, each["choice"], rule=True, **parts).id)


def decided(lore: Lore, each: Data) -> str:
    """The question itself was never recorded."""
    return str(lore.decide(each["choice"], each["reason"] or "-", ruled_out=each["ruled_out"], cues=each["cues"]).id)


def uncued(lore: Lore, each: Data) -> str:
    """The same, without the cues."""
    return answered(lore, each | {"cues": []})


def from_chat(lore: Lore, each: Data) -> str:
    """Only the question and the person's short reply, as when a draft is accepted."""
    return str(lore.answer(lore.ask(each["question"], anyway=True).question.id, each["answer"], rule=True).id)


def still_open(lore: Lore, each: Data) -> str:
    """Nobody has answered yet, so a rewording can only be merged."""
    return str(lore.ask(each["question"], anyway=True).question.id)


def open_with_cues(lore: Lore, each: Data) -> str:
    return str(lore.ask(each["question"], cues=each["cues"], anyway=True).question.id)


def at_a_turns_end(store: Store, message: str) -> Reply:
    exchange = Exchange(store, hosts.host("claude"), Event("stop", "new"), SessionState("new"))
    settle.sends_back(exchange, closing_questions(message))
    return exchange.reply()


def asked_of(lore: Lore, text: str, ids: set[str]) -> set[str]:
    """Which of `ids` settle the question, or take it in."""
    asked = lore.ask(text)
    if asked.question and asked.question.id not in ids:
        lore.forget(asked.question.id)
        return set()
    return {each.id for each in asked.settled_by} or {asked.question.id}


def returned_by_ask(lore: Lore, each: Data) -> set[str]:
    """What an agent gets back when it gives other words for its question, as the tool tells it to."""
    asked = lore.ask(each["text"], cues=each.get("cues", ()), anyway=True)
    records = {record.id for record in (*asked.settled_by, *asked.related)}
    if asked.question.title == each["text"]:
        lore.forget(asked.question.id)
    return records


def measure(data: Data, unrelated: list[str], record: Callable[[Lore, Data], str], model: str) -> list[float]:
    """One share for each column of the table."""
    with scratch_store(model) as (lore, _):
        store = lore._store
        ids = {each["key"]: "never stored" for each in data["decisions"]}
        for each in data["decisions"]:
            with suppress(LoreError):  # An answer that is taken for a credential is refused, and counts as a miss.
                ids[each["key"]] = record(lore, each)
        reworded = {each["text"]: ids[each["same_as"]] for each in data["questions"] if each["same_as"]}
        new = [each["text"] for each in data["questions"] if not each["same_as"]]
        cued = [each for each in data["questions"] if each["same_as"]]
        return [
            mean(rule in at_a_turns_end(store, text).refusal for text, rule in reworded.items()),
            mean(bool(at_a_turns_end(store, text).refusal) for text in unrelated),
            mean("answered this" in at_a_turns_end(store, text).notice for text in new),
            mean(rule in asked_of(lore, text, set(ids.values())) for text, rule in reworded.items()),
            mean(bool(asked_of(lore, text, set(ids.values()))) for text in new),
            mean(ids[each["same_as"]] in returned_by_ask(lore, each) for each in cued),
        ]


def questions_in(path: Path) -> list[str]:
    """Another team's questions, or those of its prompts that end in one."""
    data = json.loads(path.read_text("utf-8"))
    texts = (each["text"] for each in data.get("questions") or data["prompts"])
    return [text for text in texts if closing_questions(text)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="+", type=Path)
    parser.add_argument("--semantic", metavar="MODEL", default="")
    parser.add_argument("--unrelated", metavar="DATA", nargs="+", type=Path, required=True)
    options = parser.parse_args()
    unrelated = [text for path in options.unrelated for text in questions_in(path)]
    print(
        f"| Data | Stored as | Reworded: handed over | Unrelated ({len(unrelated)}): sent back | New: called answered "
        "| Reworded: `ask` settles or merges | New: `ask` settles or merges | Reworded, with cues: `ask` returns it |"
    )
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for path in options.data:
        for record in (answered, decided, uncued, from_chat, open_with_cues, still_open):
            shares = measure(json.loads(path.read_text("utf-8")), unrelated, record, options.semantic)
            cells = " | ".join(f"{share:.1%}" for share in shares)
            print(f"| {path.stem} | {record.__name__.replace('_', ' ')} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
