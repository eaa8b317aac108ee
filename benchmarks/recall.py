"""Does the right memory reach a prompt, and is there silence otherwise?

    python benchmarks/recall.py DATA... [--semantic MODEL] [--noise N] [--locomo FILE]

Each DATA file holds decisions and labelled prompts, as those in benchmarks/data do. teamlore is used only
through its public interface.
"""

import argparse
import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import locomo
from scratch import scratch_store, unrelated_notes

from teamlore import Lore

Data = dict[str, Any]
TOP = 3


class Given(NamedTuple):
    keys: list[str]  # Best first.
    tokens: float
    confidence: float = 0  # What a gate would be set on.
    named: Sequence[str] = ()  # Those of the second tier.


class Outcome(NamedTuple):
    prompt: Data
    given: Given

    @property
    def is_hit(self) -> bool:
        return not set(self.prompt["relevant"]).isdisjoint(self.given.keys[:TOP])

    @property
    def is_hit_or_named(self) -> bool:
        return not set(self.prompt["relevant"]).isdisjoint((*self.given.keys, *self.given.named))


def shares(outcomes: Sequence[Outcome]) -> dict[str, float]:
    relevant = [each for each in outcomes if each.prompt["relevant"]]
    unrelated = [each.given for each in outcomes if not each.prompt["relevant"]]
    return {
        "Recall in full, top 3": mean(each.is_hit for each in relevant),
        "In full or named": mean(each.is_hit_or_named for each in relevant),
        "Unrelated, given anything in full": mean(bool(each.keys) for each in unrelated),
        "Unrelated, given a title": mean(bool(each.named) for each in unrelated),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="*", type=Path)
    parser.add_argument("--semantic", metavar="MODEL", default="", help="also search by meaning, with this model")
    parser.add_argument("--noise", type=int, default=5000, help="unrelated notes for the crowded store")
    parser.add_argument("--locomo", type=Path, help="a LoCoMo file, for the recall of conversation turns")
    parser.add_argument("--brief", action="store_true", help="only the default gate")
    options = parser.parse_args()
    if options.data:
        print("| Data | Method | Recall in top 3 | Or named | False in full | False titles | Tokens a prompt |")
        print("|---|---|--:|--:|--:|--:|--:|")
    for path in options.data:
        for method, outcomes in methods(json.loads(path.read_text("utf-8")), options):
            cells = " | ".join(f"{share:.1%}" for share in shares(outcomes).values())
            spent = mean(each.given.tokens for each in outcomes)
            print(f"| {path.stem} | {method} | {cells} | {spent:,.0f} |", flush=True)
    if options.locomo:
        locomo.report(options.locomo, options.semantic)


def methods(data: Data, options: argparse.Namespace) -> Iterable[tuple[str, list[Outcome]]]:
    def ask(method: Callable[[str], Given]) -> list[Outcome]:
        return [Outcome(prompt, method(prompt["text"])) for prompt in data["prompts"]]

    with scratch_store(options.semantic) as (lore, configure):
        keys = save(lore, data["decisions"], cues=True)
        yield "teamlore, default gate", ask(briefing(lore, keys))
        if options.brief:
            return
        for gate in ("quiet", "eager"):
            configure(gate=gate)
            yield f"teamlore, {gate} gate", ask(briefing(lore, keys))
        configure()
        ungated = ask(explaining(lore, keys))
        for share in (0.10, 0.03):
            yield f"teamlore, held to {share:.0%}", held_to(ungated, share)
        lore.import_(unrelated_notes(options.noise))
        yield f"teamlore, with {options.noise:,} unrelated notes", ask(briefing(lore, keys))
    with scratch_store(options.semantic) as (lore, _):
        yield "teamlore, without cues", ask(briefing(lore, save(lore, data["decisions"], cues=False)))
    for cues in (False, True):
        yield f"BM25{' with cues' * cues}, held to 10%", held_to(ask(plain_bm25(data["decisions"], cues)), 0.10)
    yield (
        "First 200 lines of one file (all that they hold)",
        [first_lines(data["decisions"], each) for each in data["prompts"]],
    )


def save(lore: Lore, decisions: Sequence[Data], *, cues: bool) -> dict[str, str]:
    """Returns each record's key in the data, by its id."""
    return {
        lore.decide(heading(each), each["reason"], ruled_out=each["ruled_out"], cues=each["cues"] * cues).id: each[
            "key"
        ]
        for each in decisions
    }


def heading(decision: Data) -> str:
    return f"{decision['title']}: {decision['choice']}"


def briefing(lore: Lore, keys: dict[str, str]) -> Callable[[str], Given]:
    def method(prompt: str) -> Given:
        brief = lore.brief(prompt)
        full, named = ([keys.get(record.id, "") for record in tier] for tier in (brief.records, brief.also))
        return Given(full, len(brief.text.encode()) / 4, named=named)

    return method


def explaining(lore: Lore, keys: dict[str, str]) -> Callable[[str], list[Given]]:
    """Every candidate with its relevance, so that the gate can be set afterwards."""

    def method(prompt: str) -> list[Given]:
        brief = lore.brief(prompt, explain=True)
        each = len(brief.text.encode()) / 4 / len(brief.records) if brief.records and not brief.also else 110
        return [Given([keys.get(line.id, "")], each, line.relevance) for line in brief.explain]

    return method


def held_to(outcomes: Sequence[Any], share: float) -> list[Outcome]:
    """The outcomes at the lowest threshold that gives anything to at most `share` of the unrelated prompts."""
    tops = [max((c.confidence for c in each.given), default=0) for each in outcomes if not each.prompt["relevant"]]
    threshold = sorted(tops, reverse=True)[int(share * len(tops))]
    kept = ([c for c in each.given if c.confidence > threshold][:TOP] for each in outcomes)
    return [
        Outcome(each.prompt, Given([c.keys[0] for c in passed], sum(c.tokens for c in passed)))
        for each, passed in zip(outcomes, kept, strict=True)
    ]


def lines_of(decision: Data) -> list[str]:
    options = (f"- Not {each['option']}: {each['why']}" for each in decision["ruled_out"])
    return [f"## {heading(decision)}", decision["reason"], *options, ""]


def plain_bm25(decisions: Sequence[Data], cues: bool) -> Callable[[str], list[Given]]:
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE memory USING fts5 (key UNINDEXED, size UNINDEXED, text, tokenize = porter)")
    for each in decisions:
        text = "\n".join(lines_of(each))
        db.execute(
            "INSERT INTO memory VALUES (?, ?, ?)", (each["key"], len(text) / 4, " ".join([text, *each["cues"] * cues]))
        )

    def method(prompt: str) -> list[Given]:
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", prompt)) or '""'
        rows = db.execute(
            "SELECT key, size, -rank FROM memory WHERE memory MATCH ? ORDER BY rank LIMIT ?", (words, TOP)
        )
        return [Given([key], size, score) for key, size, score in rows]

    return method


def first_lines(decisions: Sequence[Data], prompt: Data) -> Outcome:
    lines = [(each["key"], line) for each in decisions for line in lines_of(each)][:200]
    loaded = [key for key in prompt["relevant"] if key in dict(lines)]
    return Outcome(prompt, Given(loaded or [lines[0][0]], sum(len(line) + 1 for _, line in lines) / 4))


if __name__ == "__main__":
    main()
