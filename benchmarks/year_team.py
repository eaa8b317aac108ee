"""A seeded team at work, for `year.py`. Its sessions go through the hooks' own code, without a new process each."""

import json
import os
import random
import re
import subprocess
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import accumulate, product
from pathlib import Path
from typing import Any, NamedTuple

import recall
from measure import expect

from teamlore import Lore, hosts
from teamlore.errors import LoreError
from teamlore.hooks.moments import respond
from teamlore.memory import add, handoffs, questions
from teamlore.records.actor import Actor
from teamlore.store import private
from teamlore.store.effort import Effort
from teamlore.store.store import Store
from teamlore.tasks import task_list, task_states
from teamlore.text.limits import tokens
from teamlore.upkeep.tidy import tidy

# How often a session does each thing. Every session has a conversation, and leaves a `done` note and a handoff.
NOTE, DUPLICATE, DECISION, QUESTION, TASK = 0.4, 0.03, 0.06, 0.05, 0.15
SUPERSEDING = 0.2  # Of the decisions.
MODULES = 40  # One is deleted, and one begun, every ten days.
_START = datetime(2030, 12, 31, 8, tzinfo=UTC)
_VOCABULARY = 8000
_FOUNDING_DAYS = 20


class Written(NamedTuple):
    id: str
    kind: str
    words: str


class Team:
    standing_prompt = "Fix the webhook retry when the queue is full"
    standing_file = "src/webhooks/retry.py"

    def __init__(self, root: Path, data: Mapping[str, Any]) -> None:
        self.written: list[Written] = []
        self.keys: dict[str, str] = {}  # Each labelled decision's key, by its id.
        self.briefs: list[tuple[int, int]] = []  # Each session's day, and the tokens that it began with.
        self.tidy_seconds: list[float] = []
        self._root, self._data, self._dice = root, data, random.Random(1)
        self._words = _vocabulary(data)
        self._weights = list(accumulate(1 / (rank + 20) for rank in range(len(self._words))))
        self._modules: list[str] = []
        self._notes: list[Any] = []
        self._rules: list[str] = []
        self._write(self.standing_file)
        for _ in range(MODULES):
            self._begin_module()
        self._git("init", "-q")
        Lore.init(root, agents=[])
        self._person = Store.open(str(root))
        self._set_clock(1, 0)
        cues = ("webhook", "retry", "queue", "full", "backoff")
        title = "A webhook retry waits while the queue is full"
        self._keep(add.decide(self._person, title, why="It would be dropped", paths=["src/webhooks/**"], cues=cues))

    def work(self, day: int, sessions: int) -> None:
        self._set_clock(day, 0)
        founding = self._data["decisions"][day - 1 :: _FOUNDING_DAYS] if day <= _FOUNDING_DAYS else []
        for (record_id, key), each in zip(
            recall.save(Lore(self._person), founding, cues=True).items(), founding, strict=True
        ):
            self.keys[record_id] = key
            self.written.append(Written(record_id, "decision", recall.heading(each)))
        if day % 10 == 0:
            self._git("rm", "-rq", self._modules.pop(self._dice.randrange(MODULES)))
            self._begin_module()
        for number in range(sessions):
            self._set_clock(day, 12 * number / sessions)
            self._session(day, f"{day}-{number}")
        self._git("add", "-A")
        self._git("commit", "-qm", f"Day {day}")
        self._set_clock(day, 18)
        started = time.process_time()
        report = tidy(self._person)
        self.tidy_seconds.append(time.process_time() - started)
        expect(not report.warnings, f"The tidy after day {day} warned: {report.warnings}")

    def _session(self, day: int, session: str) -> None:
        dice, agent = self._dice, self._person._replace(actor=Actor("claude-code", session))
        module, request, outcome = dice.choice(self._modules), self._say(12), self._say(9)
        opening = json.loads(self._hook(agent, "SessionStart", source="startup"))
        self.briefs.append((day, tokens(opening["hookSpecificOutput"]["additionalContext"])))
        self._hook(agent, "UserPromptSubmit", prompt=request)
        edit = {"file_path": str(self._root / module / "main.py"), "new_string": "pass"}
        self._hook(agent, "PreToolUse", tool_name="Edit", tool_input=edit)
        if dice.random() < NOTE:
            note = add.note(agent, self._say(14), type=dice.choice(("fact", "gotcha")), **self._scope(module))
            self._notes.append(self._keep(note))
        if dice.random() < DUPLICATE and self._notes:
            old = dice.choice(self._notes)
            self._keep(add.note(agent, f"{old.title}.", type=old.type, paths=old.paths))
        if dice.random() < DECISION:
            replaces = self._rules and dice.random() < SUPERSEDING
            olds = [self._rules.pop(dice.randrange(len(self._rules)))] if replaces else []
            reasons = {"why": self._say(25), "ruled_out": [f"{self._say(2)}: {self._say(8)}"], "supersedes": olds}
            self._rules.append(self._keep(add.decide(self._person, self._say(8), **reasons, **self._scope(module))).id)
        if dice.random() < QUESTION:
            asked = questions.ask(agent, f"{self._say(9)}?", anyway=True).question
            with suppress(LoreError):  # Random words can read as a request for a password, which takes no answer.
                self._keep(questions.answer(self._person, asked.id, self._say(6)))
        if dice.random() < TASK:
            task_states.finish(self._person, self._keep(task_list.add(self._person, self._say(7))).id, outcome)
        self._keep(add.note(agent, outcome, type="done"))
        self._keep(handoffs.handoff(agent, self._say(12), next=[self._say(8), self._say(8)]))
        self._end(agent, [request, *(self._say(40) for _ in range(7))])

    def _end(self, agent: Store, texts: list[str]) -> None:
        session, transcript = agent.actor.session, self._root.parent / "transcript.jsonl"
        common = {"sessionId": session, "timestamp": os.environ["TEAMLORE_NOW"]}
        rows = (
            {"type": role, "uuid": f"{session}-{n}", "message": {"role": role, "content": text}, **common}
            for n, (role, text) in enumerate(zip(("user", "assistant") * 4, texts, strict=True))
        )
        transcript.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
        before = set(self._conversations())
        self._hook(agent, "SessionEnd", transcript_path=str(transcript))
        new = set(self._conversations()) - before
        expect(len(new) == 1, f"The conversation of session {session} was not captured.")
        self.written.append(Written(new.pop().removesuffix(".md").rpartition("-")[2], "session", texts[0]))

    def _conversations(self) -> list[str]:
        folder = Path(private.writable(self._person.place), "sessions")
        return os.listdir(folder) if folder.exists() else []

    def _hook(self, agent: Store, name: str, **fields: Any) -> str:
        host = hosts.host("claude")
        event = host.read_event(name, {"session_id": agent.actor.session, "cwd": str(self._root), **fields})
        effort = Effort(discover=event.moment == "start")
        return host.write_reply(name, respond(agent._replace(effort=effort), host, event))

    def _keep(self, record: Any) -> Any:
        self.written.append(Written(record.id, record.kind, record.title))
        return record

    def _scope(self, module: str) -> dict[str, Any]:
        paths = [f"{module}/**"] if self._dice.random() < 0.5 else []
        return {"paths": paths, "cues": [self._say(self._dice.randint(1, 2)).lower() for _ in range(10)]}

    def _say(self, words: int) -> str:
        return " ".join(self._dice.choices(self._words, cum_weights=self._weights, k=words)).capitalize()

    def _begin_module(self) -> None:
        self._modules.append(f"src/part_{self._dice.getrandbits(32):x}")
        self._write(f"{self._modules[-1]}/main.py")

    def _write(self, file: str) -> None:
        (self._root / file).parent.mkdir(parents=True)
        (self._root / file).write_text(f"# {self._say(30)}\n", "utf-8")

    def _set_clock(self, day: int, hours: float) -> None:
        os.environ["TEAMLORE_NOW"] = f"{_START + timedelta(day, hours=hours):%Y-%m-%dT%H:%M:%SZ}"

    def _git(self, *arguments: str) -> None:
        subprocess.run(["git", *arguments], cwd=self._root, check=True, capture_output=True)


def _vocabulary(data: Mapping[str, Any]) -> list[str]:
    """The data's own words, the commonest first, and then made-up ones. So the year's text does meet the prompts."""
    decisions = (" ".join((*recall.lines_of(each), *each["cues"])) for each in data["decisions"])
    text = " ".join((*decisions, *(prompt["text"] for prompt in data["prompts"])))
    words = dict.fromkeys(word for word, _ in Counter(re.findall("[a-z]{2,}", text.lower())).most_common())
    inventor, syllables = random.Random(0), ["".join(pair) for pair in product("bcdfghklmnprstvz", "aeiou")]
    while len(words) < _VOCABULARY:
        words["".join(inventor.choices(syllables, k=inventor.randint(3, 4)))] = None
    return list(words)
