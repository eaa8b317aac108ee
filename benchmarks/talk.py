"""Measure whether a model saves the lasting rules in ordinary talk, and nothing else. Linux or macOS.

`show SET` prints what an agent would see of each conversation, with no labels. A model reads that, and writes its
calls of `remember` as a list of {"conversation": 3, "turn": 5, "arguments": {...}}. `apply SET CALLS.json` makes those
calls and prints what was saved beside the labels, for a judge to read.

Each conversation has a repository of its own, so that both steps see the same memory.
"""

import argparse
import json
import os
import pkgutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest.mock import patch

from measure import Invalid, clean_env, expect

from teamlore import Lore, hooks
from teamlore.hooks import entry
from teamlore.store import hook_log, place
from teamlore.system import clock
from teamlore.text.ids import derived_id

Json = dict[str, Any]

_PARTS = ("said", "question", "why", "paths", "cues", "supersedes")


class Session:
    """One conversation in Claude Code, as its hooks and its MCP server meet it."""

    def __init__(self, root: Path, name: str) -> None:
        self.root, self.name, self.rows = root, name, 0
        self.transcript = root.parent / f"{name}.jsonl"
        self.transcript.touch()
        self.variables = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": name, "CLAUDE_PROJECT_DIR": str(root)}

    def start(self) -> str:
        return self._hook("SessionStart", source="startup")

    def prompt(self, text: str) -> str:
        context = self._hook("UserPromptSubmit", prompt=text)
        self._transcribe("user", text)
        return context

    def reply(self, text: str) -> str:
        self._transcribe("assistant", text)
        sent_back = self._hook("Stop", last_assistant_message=text, stop_hook_active=False)
        if sent_back:
            self._hook("Stop", last_assistant_message=text, stop_hook_active=True)
        return sent_back

    def request(self, method: str, **params: Any) -> tuple[Json, Json]:
        """The MCP server's greeting, and its answer."""
        requests = (("initialize", {"clientInfo": {"name": "claude-code"}}), (method, params))
        lines = [json.dumps({"jsonrpc": "2.0", "id": name, "method": name, "params": each}) for name, each in requests]
        done = subprocess.run(
            [sys.executable, "-m", "teamlore", "mcp"],
            input="\n".join(lines) + "\n",
            cwd=self.root,
            env={**os.environ, **self.variables},
            stdout=subprocess.PIPE,
            encoding="utf-8",
            check=True,
        )
        greeting, answer = (json.loads(line)["result"] for line in done.stdout.splitlines())
        return greeting, answer

    def records(self) -> list[Json]:
        lore = Lore.open(self.root)
        return [dict(lore.show(each["id"])) for each in lore.list() if each["kind"] != "session"]

    def _transcribe(self, role: str, text: str) -> None:
        self.rows += 1
        row = {"type": role, "uuid": f"row-{self.rows}", "timestamp": clock.stamp(), "sessionId": self.name}
        with self.transcript.open("a") as file:
            print(json.dumps({**row, "cwd": str(self.root), "message": {"role": role, "content": text}}), file=file)

    def _hook(self, event: str, **fields: Any) -> str:
        """What the hook tells the agent. It runs in a fork, since imports are most of a hook's time."""
        payload = {"session_id": self.name, "cwd": str(self.root), "transcript_path": str(self.transcript), **fields}
        with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+", encoding="utf-8") as printed:
            json.dump({**payload, "hook_event_name": event}, given)
            given.seek(0)
            if not (child := os.fork()):
                os.dup2(given.fileno(), 0)
                os.dup2(printed.fileno(), 1)
                os.chdir(self.root)
                os.environ.update(self.variables)
                entry.run(["claude", event], None)
            expect(os.waitpid(child, 0)[1] == 0, f"the {event} hook crashed")
            printed.seek(0)
            answer = json.loads(printed.read() or "{}")
        return str(answer.get("reason") or answer.get("hookSpecificOutput", {}).get("additionalContext", ""))


@contextmanager
def session_of(data: Json, conversation: Json) -> Iterator[Session]:
    project = data["projects"][conversation["project"]]
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, conversation["project"])
        for name in project["files"]:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).touch()
        with patch.dict(os.environ, clean_env(Path(scratch, "home")), clear=True):
            subprocess.run("git init -q && git add . && git commit -qm Start", shell=True, cwd=root, check=True)
            Lore.init(root, agents=[])
            for rule in project["rules"]:
                # A call may name this rule in `supersedes`, so its id is the same in both steps.
                with patch("teamlore.memory.inputs.new_id", return_value=derived_id(rule["text"])):
                    Lore.open(root).decide(rule["text"], rule["why"])
            yield Session(root, f"talk-{conversation['id']}")
            # A hook that fails says nothing, which would look like a hook with nothing to say.
            faults = hook_log.faults(place.find(str(root)))
            expect(not faults, f"a hook failed: {faults}")


def show(data: Json) -> None:
    with session_of(data, data["conversations"][0]) as session:
        greeting, listing = session.request("tools/list")
    say("MCP instructions", greeting["instructions"])
    for tool in listing["tools"]:
        say("MCP tool", json.dumps(tool, ensure_ascii=False))
    for conversation in data["conversations"]:
        project = data["projects"][conversation["project"]]
        print(f"\n# Conversation {conversation['id']}: {project['about']}")
        say("Files", " ".join(project["files"]))
        with session_of(data, conversation) as session:
            say("Session-start context", session.start())
            for number, turn in enumerate(conversation["turns"], 1):
                print(f"\n## Turn {number}")
                say("Person", turn["prompt"])
                say("Hook context", session.prompt(turn["prompt"]))
                say("Agent", turn["reply"])
                say("Stop hook", session.reply(turn["reply"]))


def apply(data: Json, calls: list[Json]) -> None:
    planned: dict[tuple[int, int], list[Json]] = {
        (each["id"], number): [] for each in data["conversations"] for number in range(1, len(each["turns"]) + 1)
    }
    for call in calls:
        at = (call.get("conversation", 0), call.get("turn", 0))
        expect(at in planned and "arguments" in call, f"this call needs a conversation, a turn and arguments: {call}")
        planned[at].append(call["arguments"])
    counts: Counter[str] = Counter()
    for conversation in data["conversations"]:
        with session_of(data, conversation) as session:
            session.start()
            for number, turn in enumerate(conversation["turns"], 1):
                session.prompt(turn["prompt"])
                if (made := planned[conversation["id"], number]) or "rule" in turn:
                    print(f"\n## Conversation {conversation['id']}, turn {number}")
                    counts += play_calls(session, turn, made)
                session.reply(turn["reply"])
    lasting = sum("rule" in turn for each in data["conversations"] for turn in each["turns"])
    print(f"\nLasting turns that gave a verified heard rule: {counts['heard']} of {lasting}")
    print(f"Saves on lasting turns: {counts['on lasting']}")
    print(f"Saves on the {len(planned) - lasting} other turns: {counts['on other']}")
    print(f"Calls that saved nothing: {counts['nothing']} of {len(calls)}")


def play_calls(session: Session, turn: Json, calls: list[Json]) -> Counter[str]:
    say("Person", turn["prompt"])
    say("Label", f"{turn['rule']} ({', '.join(turn['tags'])})" if "rule" in turn else "nothing lasting")
    if not calls:
        print("No call.")
    counts: Counter[str] = Counter()
    for arguments in calls:
        before = {record["id"]: record["body"] for record in session.records()}
        _, answer = session.request("tools/call", name="remember", arguments=arguments)
        saved = [record for record in session.records() if before.get(record["id"]) != record["body"]]
        if not saved:
            say("Nothing saved", answer["content"][0]["text"])
            counts["nothing"] += 1
        for record in saved:
            describe(record)
            counts["on lasting" if "rule" in turn else "on other"] += 1
            if "rule" in turn and is_heard(record):
                counts["heard"] = 1
    return counts


def is_heard(record: Json) -> bool:
    """Only a verified quote puts a proposal in the private folder."""
    return (record["kind"], record["source"]) == ("decision", "private") and bool(record.get("said"))


def describe(record: Json) -> None:
    say("Saved, verified heard rule" if is_heard(record) else f"Saved, not heard ({record['kind']})", record["title"])
    for part in _PARTS:
        if record.get(part):
            print(f"  {part}: {json.dumps(record[part], ensure_ascii=False)}")


def say(label: str, text: str) -> None:
    if text:
        print(f"{label}: " + text.strip().replace("\n", "\n    "))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    steps = parser.add_subparsers(dest="step", required=True)
    showing, applying = steps.add_parser("show"), steps.add_parser("apply")
    for step in (showing, applying):
        step.add_argument("set", choices=("heldout", "tune"))
    applying.add_argument("calls", type=Path)
    args = parser.parse_args()
    data = json.loads((Path(__file__).parent / "data" / f"talk-{args.set}.json").read_bytes())
    for module in pkgutil.iter_modules(hooks.__path__, "teamlore.hooks."):
        import_module(module.name)
    if args.step == "show":
        show(data)
    else:
        apply(data, json.loads(args.calls.read_bytes()))


if __name__ == "__main__":
    try:
        main()
    except Invalid as error:
        print(error, file=sys.stderr)
        sys.exit(2)
