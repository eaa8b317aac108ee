"""A scratch repository with a store, and the trials that run in it. Each checks that the job was done."""

import json
import shutil
import sys
import sysconfig
import time
import uuid
from pathlib import Path
from typing import Any

import corpus
from measure import Folder, Sample, expect

TEAMLORE = str(Path(sysconfig.get_path("scripts")) / "teamlore")

FLOOR = """
import json, os, sqlite3
for folder in (".lore/decisions", ".lore/notes"):
    for entry in os.scandir(folder):
        entry.stat()
"""

_BARE_INDEX = """
import os, sqlite3, sys, yaml
db = sqlite3.connect(sys.argv[1])
db.execute("CREATE VIRTUAL TABLE records USING fts5 (id UNINDEXED, cues, body, tokenize = 'porter')")
for folder in (".lore/decisions", ".lore/notes"):
    for entry in os.scandir(folder):
        if entry.name.endswith(".md"):
            with open(entry.path, encoding="utf-8") as file:
                _, header, body = file.read().split("---\\n", 2)
            fields = yaml.load(header, yaml.CSafeLoader)
            db.execute("INSERT INTO records VALUES (?, ?, ?)", (fields["id"], " ".join(fields["cues"]), body))
db.commit()
print(db.execute("SELECT max(rowid) FROM records").fetchone()[0])
"""

_MCP_OPENING = (
    {
        "id": 1,
        "method": "initialize",
        "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "b", "version": "1"}},
    },
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
)


class Repository:
    def __init__(self, folder: Folder, size: int, *, bans: bool = True) -> None:
        self.folder, self.size = folder, size
        self._checked, self._turns = False, 0
        records = corpus.records(size, bans=bans)
        self._rules = sum(record.is_rule - len(record.supersedes) for record in records) + corpus.ADRS
        self._notes = sum(record.kind == "note" for record in records)
        corpus.write_project(folder.path)
        folder.run("git", "init", "--quiet")
        folder.run(TEAMLORE, "init", "--agents", "none")
        corpus.write_records(folder.path, records)
        folder.run("git", "add", ".")
        folder.run("git", "commit", "--quiet", "--message", "Start")
        self.drop_cache()
        # Files changed within the last clock tick are read again, and some file systems tick every two seconds.
        time.sleep(2.1)

    def warm(self) -> "Repository":
        """Index everything, and check that teamlore reads the store as it was meant."""
        if not self._checked:
            report = json.loads(self.folder.run(TEAMLORE, "doctor", "--json").output)
            wanted = {"rules": self._rules, "notes": self._notes, "adrs": corpus.ADRS, "waiting": 0}
            found = {key: report["counts"][key] for key in wanted}
            expect(found == wanted, f"The store was read as {found}, not {wanted}.")
            self._checked = True
        return self

    def drop_cache(self) -> None:
        shutil.rmtree(self.folder.path / ".lore/local", ignore_errors=True)
        self._checked = False

    def floor(self) -> Sample:
        return self.folder.run(sys.executable, "-c", FLOOR)

    def with_conversations(self) -> "Repository":
        if not (spoken := self.folder.path.with_suffix(".conversations")).exists():
            corpus.write_conversations(spoken)
            imported = self.folder.run(TEAMLORE, "import", "--json", *map(str, spoken.iterdir()))
            expect(len(json.loads(imported.output)) == corpus.SESSIONS, "The conversations were not imported.")
            self.search()
        return self

    def tool(self, name: str, answer: str, **arguments: str) -> Sample:
        return self.hook("PreToolUse", answer, tool_name=name, tool_input=arguments)

    def quiet_tool(self, name: str, **arguments: str) -> Sample:
        sample = self.tool(name, "", **arguments)
        expect(not sample.output, f"The hook before {name} had something to say: {sample.output[:300]}")
        return sample

    def stop(self) -> Sample:
        """One more turn of the same session, which the hook captures."""
        self._turns += 1
        corpus.append_turn(transcript := self.folder.path.with_suffix(".jsonl"), self._turns)
        sample = self.hook("Stop", "", session_id="s1", transcript_path=str(transcript))
        kept = Path(self.folder.env["HOME"]).glob(f"**/clones/{self.folder.path.name}-*/sessions/*.md")
        expect(any(f"turn {self._turns}." in each.read_text() for each in kept), "The turn was not captured.")
        _let_settle()
        return sample

    def search_after_import(self, size: int) -> Sample:
        corpus.write_long_conversation(spoken := self.folder.path.with_suffix(".long.jsonl"), size)
        self.folder.run(TEAMLORE, "import", str(spoken))
        sample = self.folder.run(TEAMLORE, "search", "--kind", "session", corpus.QUERY)
        expect(corpus.QUERY in sample.output, f"`search` missed the conversation:\n{sample.output}")
        return sample

    def hook(self, event: str, answer: str = "Team memory", **fields: Any) -> Sample:
        """A new session each time, since a session is never given the same record twice."""
        payload = {"session_id": str(uuid.uuid4()), "cwd": str(self.folder.path), "hook_event_name": event, **fields}
        sample = self.folder.run(TEAMLORE, "hook", "claude", event, stdin=json.dumps(payload))
        # A hook that fails exits 0 and says nothing, which would be very fast.
        expect(not (self.folder.path / ".lore/local/faults.log").exists(), f"The {event} hook logged a fault.")
        expect(answer in sample.output, f"The {event} hook gave no {answer} at {self.size:,} records, for {fields}.")
        return sample

    def prompt(self, text: str = corpus.PROMPTS["short prompt"]) -> Sample:
        return self.hook("UserPromptSubmit", prompt=text)

    def cold_hook(self, event: str, **fields: Any) -> Sample:
        self.drop_cache()
        return self.hook(event, **fields)

    def _edit_a_note(self) -> None:
        with next((self.folder.path / ".lore/notes").glob("*.md")).open("a") as file:
            file.write("More.\n")
        _let_settle()

    def prompt_after_edit(self) -> Sample:
        self._edit_a_note()
        return self.prompt()

    def check(self) -> Sample:
        sample = self.folder.run(TEAMLORE, "check")
        expect("Tokens loaded" in sample.output, f"`check` did not get to its end:\n{sample.output[-2000:]}")
        return sample

    def check_after_edit(self) -> Sample:
        self._edit_a_note()
        return self.check()

    def search(self) -> Sample:
        sample = self.folder.run(TEAMLORE, "search", corpus.QUERY)
        expect(corpus.QUERY in sample.output, f"`search` missed the record on its topic:\n{sample.output}")
        return sample

    def search_after_save(self) -> Sample:
        """Editors save by renaming, which changes the folder, so teamlore must look for new ADRs and guides."""
        (saved := self.folder.path / "src/billing/api/handlers/file_0.tmp").write_text("NUMBER = 0\n")
        saved.replace(saved.with_suffix(".py"))
        _let_settle()
        return self.search()

    def first_index(self) -> Sample:
        self.drop_cache()
        return self.search()

    def bare_index(self) -> Sample:
        database = self.folder.path.with_suffix(".db")
        sample = self.folder.run(sys.executable, "-c", _BARE_INDEX, str(database))
        database.unlink()
        expect(int(sample.output) == self.size, f"The bare index holds {sample.output.strip()} records.")
        return sample

    def tidy(self, answer: str) -> Sample:
        sample = self.folder.run(TEAMLORE, "tidy")
        expect(answer in sample.output, f"`tidy` did not say {answer!r}:\n{sample.output[-2000:]}")
        return sample

    def daily_tidy(self) -> Sample:
        """There is a new lesson to compare, a digest to write and a note to archive."""
        self.folder.run(TEAMLORE, "note", f"Beware of {uuid.uuid4().hex[:8]}", "--type", "gotcha")
        long_ago = ("env", "TEAMLORE_NOW=2024-01-02T12:00:00Z")
        self.folder.run(*long_ago, TEAMLORE, "note", f"Finished {uuid.uuid4().hex[:8]}", "--type", "done")
        return self.tidy("1 note")

    def mcp_start(self) -> Sample:
        lines = "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in _MCP_OPENING)
        sample = self.folder.run(TEAMLORE, "mcp", stdin=lines)
        results = [json.loads(line).get("result", {}) for line in sample.output.splitlines()]
        expect(any(result.get("tools") for result in results), f"The server listed no tools:\n{sample.output}")
        return sample


def _let_settle() -> None:
    """Otherwise teamlore would rightly distrust the change's time, and the next trial would pay to look again."""
    time.sleep(0.1)
