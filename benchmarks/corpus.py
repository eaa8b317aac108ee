"""Seeded synthetic repositories. A smaller store holds the first records of a larger one."""

import json
import random
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate, count, cycle, islice, product
from pathlib import Path

from teamlore.records import file as record_format
from teamlore.records.record import Record, Stamp
from teamlore.records.stamp import digest

OTHER_FILES = 20_000
ADRS = 40
SESSIONS = 200
QUERY = "webhook retry"
PROMPTS = {
    "short prompt": "Fix the webhook retry when the queue is full",
    "150-word prompt": (
        "Since the Tuesday deploy, several customers have reported that the same invoice_sent event reaches their "
        "server two or three times, and one of them was charged twice. I looked at the worker logs and it seems "
        "that the webhook retry starts before the first request has timed out, so both end up in the queue. "
        "Please read `send_with_backoff` and the delivery tests around it, then find where the timeout and the "
        "backoff are configured, and tell me whether the database transaction is committed before or after we send "
        "the payload. If the fix is small, make it and add a regression test that fails without it. Do not change "
        "the public API or the schema, because the mobile client depends on both. We also need a metric for duplicate "
        "deliveries, an alert on the dashboard, and a short entry in the changelog before the release goes out to "
        "production tomorrow."
    ),
    "prompt with a path": "Fix the webhook retry in src/billing/api/handlers/file_3.py",
}

_TOOL_OUTPUT = "def retry(key, token):\n    return backoff(key) if token.expired else None\n" * 100
_BODY_WORDS = 130
_VOCABULARY = 20_000
_FILES_IN_A_FOLDER = 10
# Each of the query's two words is in this share of the records, so that half of them hold one or both.
_QUERY_WORD_SHARE = 1 - 0.5**0.5
_FUNCTION_WORDS = "the to a of and in is it that for we on not be with when this are as or by from so if at an but"
_AREAS = (
    "billing accounts search invites reminders reports storage admin mobile gateway "
    "exports calendar payments catalog orders shipping support analytics settings audit"
)
_LAYERS = "api core jobs models views client tests tools events schema"
_PARTS = "handlers helpers types queries forms rules adapters fixtures config shared"
_GUIDES = ("", "src/billing/", "src/billing/api/", "src/search/", "src/mobile/")
_FOLDERS = ["src/" + "/".join(parts) for parts in product(_AREAS.split(), _LAYERS.split(), _PARTS.split())]


class _Prose:
    """Words with Zipf's frequencies. The prompts' words are among the commonest, which is the costly case."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        function_words = _FUNCTION_WORDS.split()
        known = re.findall("[a-z]{2,}", " ".join([*PROMPTS.values(), _AREAS, _LAYERS, _PARTS]).lower())
        words = dict.fromkeys(word for word in (*function_words, *known) if word not in QUERY.split())
        inventor = random.Random(0)
        syllables = [first + second for first, second in product("bcdfghklmnprstvz", "aeiou")]
        while len(words) < _VOCABULARY:
            stem = "".join(inventor.choices(syllables, k=inventor.randint(2, 4)))
            words[stem + inventor.choice(("", "", "n", "t", "s", "ing", "ted", "tion"))] = None
        self._words = list(words)
        self._weights = list(accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))
        self._topical = self._words[len(function_words) :]
        self._topical_weights = list(accumulate(1 / rank for rank in range(len(function_words) + 1, _VOCABULARY + 1)))

    def words(self, number: int) -> list[str]:
        words = self.random.choices(self._words, cum_weights=self._weights, k=number)
        # Notes about code name identifiers, which cost more to index than plain words.
        for at in self.random.sample(range(number), number // 50):
            first, second = self.topical(2)
            words[at] = self.random.choice((f"`{first}_{second}`", f"`{first}{second.title()}()`"))
        return words

    def topical(self, number: int) -> list[str]:
        return self.random.choices(self._topical, cum_weights=self._topical_weights, k=number)

    def text(self, number: int) -> str:
        return _sentences(self.words(number))


def records(number: int, *, bans: bool = True) -> list[Record]:
    """A fifth are accepted decisions and the rest notes. A third have a scope. One in 200 replaces another."""
    return list(islice(_records(bans), number))


def _records(with_bans: bool) -> Iterator[Record]:
    prose = _Prose(1)
    chance = prose.random
    last_decision = ""
    for number in count():
        words = prose.words(_BODY_WORDS)
        for word in QUERY.split():
            if chance.random() < _QUERY_WORD_SHARE:
                words[chance.randrange(_BODY_WORDS)] = word
        created = f"{datetime(2024, 1, 1, tzinfo=UTC) + timedelta(minutes=10 * number):%Y-%m-%dT%H:%M:%SZ}"
        record = Record(
            id="".join(chance.choices("0123456789abcdefghjkmnpqrstvwxyz", k=10)),
            kind="note",
            title=" ".join(prose.topical(7)).capitalize(),
            status="active",
            created=created,
            author=chance.choice(("claude-code", "codex", "dev@example.com")),
            paths=tuple(_glob(chance) for _ in range(chance.randint(1, 2))) if number % 3 == 1 else (),
            cues=tuple(dict.fromkeys(" ".join(prose.topical(chance.randint(1, 2))) for _ in range(12))),
        )
        if number % 5:
            body = f"{record.title}\n\n{_sentences(words)}"
            yield record._replace(type=chance.choice(("fact", "fact", "gotcha", "preference", "done")), body=body)
            continue
        options = "".join(f"\n- {' '.join(words[at : at + 3])}: {' '.join(words[at + 3 : at + 15])}." for at in (0, 15))
        record = record._replace(
            kind="decision",
            status="accepted",
            body=f"{_sentences(words[40:])}\n\n## Ruled out{options}\n\n## Revisit\n{_sentences(words[30:40])}",
        ).with_values(supersedes=(last_decision,) if number % 200 == 100 else ())
        if with_bans and number % 50 == 5:
            # A tenth of the rules forbid something: a word, a pattern or a command, in turn.
            name = f"legacy_{words[50]}_{number}"
            bans = ({"forbid": (name,)}, {"forbid": (rf"/\b{name}\(/",)}, {"forbid_commands": (f"{name} run",)})
            record = record.with_values(**bans[number // 50 % 3])
        if with_bans and number == 5:
            record = record._replace(paths=()).with_values(forbid=("parseFloat",), forbid_commands=("npm",))
        if number == 0:
            # One rule bears on every prompt, so the hook has to answer. It shares two identifiers with the long
            # prompt, whose plain words are each in thousands of a large store's records and so prove nothing.
            record = record._replace(
                title="A webhook retry waits in the queue until `send_with_backoff` has timed out",
                cues=("duplicate deliveries", "timeout", "backoff", "worker", "invoice_sent", "charged twice", "full"),
            )
        last_decision = record.id
        yield record._replace(accepted=Stamp("dev@example.com", created, digest(record)))


def write_records(root: Path, chosen: list[Record]) -> None:
    for record in chosen:
        path = root / ".lore" / f"{record.kind}s" / record_format.file_name(record)
        path.write_text(record_format.write(record), encoding="utf-8")


def write_conversations(folder: Path) -> None:
    folder.mkdir()
    prose = _Prose(3)
    for number in range(SESSIONS):
        turns = ({"role": ("user", "assistant")[turn % 2], "content": prose.text(40)} for turn in range(30))
        (folder / f"session-{number}.jsonl").write_text("\n".join(map(json.dumps, turns)))


def write_long_conversation(file: Path, size: int) -> None:
    """Every turn has a word of its own, as hashes and ids are, and one has an emoji, which widens Python's text."""
    prose, written = _Prose(4), 0
    with file.open("w", encoding="utf-8") as lines:
        said = f"Fix the {QUERY} \N{THUMBS UP SIGN}"
        for role in cycle(("user", "assistant")):
            written += lines.write(json.dumps({"role": role, "content": said}) + "\n")
            if written >= size:
                break
            said = f"{prose.text(80)} See {prose.random.randbytes(6).hex()}."


def append_turn(transcript: Path, turn: int) -> None:
    """A prompt, a file read and a reply, as Claude Code writes them."""
    call = {"type": "tool_use", "id": f"t{turn}", "name": "Read", "input": {"file_path": "src/retry.py"}}
    messages = (
        ("user", f"Look at the retry schedule of webhook {turn}, and say how long it waits."),
        ("assistant", [call]),
        ("user", [{"type": "tool_result", "tool_use_id": call["id"], "content": _TOOL_OUTPUT}]),
        ("assistant", "It backs off and then gives up. " * 10 + f"That is turn {turn}."),
    )
    with transcript.open("a") as file:
        for number, (role, content) in enumerate(messages):
            row = {"type": role, "uuid": f"{turn}-{number}", "timestamp": "2026-03-02T09:14:00.000Z"}
            print(json.dumps({**row, "sessionId": "s1", "message": {"role": role, "content": content}}), file=file)


def write_project(root: Path) -> None:
    """What a repository holds before teamlore comes: source files, ADRs and instruction files."""
    for folder in _FOLDERS[: OTHER_FILES // _FILES_IN_A_FOLDER]:
        (root / folder).mkdir(parents=True)
        for number in range(_FILES_IN_A_FOLDER):
            (root / folder / f"file_{number}.py").write_text(f"NUMBER = {number}\n")
    (root / ".gitignore").write_text("__pycache__/\n/dist/\n")
    prose = _Prose(2)
    for folder in _GUIDES:
        (root / folder / "AGENTS.md").write_text(f"# Working here\n\n{prose.text(100)}\n\n{prose.text(100)}\n")
    (root / "docs/adr").mkdir(parents=True)
    for number in range(1, ADRS + 1):
        title = ["use", *prose.topical(3)]
        (root / f"docs/adr/{number:04}-{'-'.join(title)}.md").write_text(
            f"# {number}. {' '.join(title).capitalize()}\n\nDate: 2023-05-{number % 28 + 1:02}\n\n"
            f"## Status\n\nAccepted\n\n## Context\n\n{prose.text(150)}\n\n"
            f"## Decision\n\n{prose.text(60)}\n\n## Consequences\n\n{prose.text(80)}\n"
        )


def _glob(chance: random.Random) -> str:
    folder = chance.choice(_FOLDERS).split("/")[: chance.randint(2, 4)]
    return "/".join(folder) + chance.choice(("/**", "/**", "/**/*.py", "/**/*.{py,sql}"))


def _sentences(words: list[str]) -> str:
    sentences = (" ".join(words[at : at + 13]) for at in range(0, len(words), 13))
    return " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in sentences)
