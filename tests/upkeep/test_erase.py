import json
import os
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from conversations.samples import append, claude
from support import Repo

from teamlore import Lore
from teamlore.conversations.capture import capture
from teamlore.errors import LoreError
from teamlore.memory import find
from teamlore.recall import vectors
from teamlore.records.record import Record
from teamlore.store import archive, private
from teamlore.store.store import Store
from teamlore.upkeep.erase.quotes import Quotes

WORD = "quokka"
TEXT = f"The {WORD} ledger is kept offshore"


def holders(*folders):
    """Every file whose name or bytes hold the word, with zips opened. Git's own folder is the person's to rewrite."""
    found = []
    for path in (path for folder in folders for path in Path(folder).rglob("*") if ".git" not in path.parts):
        data = os.fsencode(path.name) + (path.read_bytes() if path.is_file() else b"")
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as opened:
                data += b"".join(opened.read(name) for name in opened.namelist())
        if WORD.encode() in data.lower():
            found.append(path)
    return found


def finished_task(lore):
    task = lore.task_add(TEXT, done_when=[f"The {WORD} report prints"])
    lore.task_done(task["id"])
    return task


def answered_rule(lore):
    question = lore.ask("Where is the ledger kept?")["question"]
    return lore.answer(question["id"], f"With the {WORD} bank, offshore", rule=True, why="It is cheap")


MAKERS = {
    "decision": lambda lore: lore.decide(TEXT, why=f"The {WORD} auditors said so"),
    "answer": answered_rule,
    "note": lambda lore: lore.note(TEXT),
    "done": lambda lore: lore.note(TEXT, type="done"),
    "private": lambda lore: lore.note(TEXT, private=True),
    "personal": lambda lore: lore.note(TEXT, personal=True),
    "question": lambda lore: lore.ask(f"Is the {WORD} ledger kept offshore?")["question"],
    "handoff": lambda lore: lore.handoff(TEXT),
    "task": finished_task,
}


def test_the_words_that_a_heard_rule_quotes_are_erased_with_it(repo, lore, agent, home, tmp_path):
    prompt = f"no, the {WORD} worker\u2019s API owns that table"
    repo.hook("UserPromptSubmit", prompt=prompt)
    rule = agent.decide("Write jobs only through the queue", said=f"the {WORD} worker's API owns that table")
    turns = (claude("user", prompt), claude("assistant", "Done."))
    repo.hook("Stop", transcript_path=append(tmp_path / "t.jsonl", *turns), last_assistant_message="Done.")
    lore.backup()
    (tmp_path / "t.jsonl").unlink()
    assert rule.said and len(holders(home, repo.path)) > 2
    lore.forget(rule.id, erase=True)
    assert holders(home, repo.path) == []


@pytest.mark.parametrize("kind", MAKERS)
def test_no_byte_of_an_erased_record_stays(repo, lore, home, tmp_path, monkeypatch, kind):
    kept = lore.note("Builds take an hour")
    record = MAKERS[kind](lore)
    store = Store.open(str(repo.path))
    capture(store, "claude", "s1", append(tmp_path / "t.jsonl", claude("user", f"Mind this: {record['title']}")))
    repo.hook("SessionStart", source="startup")
    lore.backup()
    monkeypatch.setenv("TEAMLORE_NOW", "2099-01-01T00:00:00Z")
    lore.tidy()
    lore.search("ledger", all=True)
    vectors.save(vector_file := vectors.path_for(store.place, "model"), {1: b"x"})
    backup = lore.backup()["file"]
    assert len(holders(repo.path, home)) > 3

    assert lore.forget(record["id"], erase=True)["still_in"] == []

    assert holders(repo.path, home) == []
    assert not os.path.exists(vector_file)
    assert lore.search(WORD, all=True) == []
    Path(store.place.path(find.show(store, kept["id"]).file)).unlink()
    lore.restore(backup)
    assert lore.show(kept["id"])["title"] == "Builds take an hour"
    assert holders(repo.path, home) == []


@pytest.mark.parametrize("state", ["live", "forgotten"])
def test_a_conversation_is_erased_from_backups_and_not_captured_again(repo, lore, home, tmp_path, state):
    transcript = append(
        tmp_path / "t.jsonl",
        claude("user", TEXT),
        claude("assistant", f"Which ledger file should we use, the old one or the {WORD} file?"),
    )
    repo.hook(
        "Stop",
        transcript_path=transcript,
        last_assistant_message=f"Which ledger file should we use, the old one or the {WORD} file?",
    )
    (conversation,) = lore.list(kind="session")
    repo.hook("UserPromptSubmit", prompt=f"Use the {WORD} file, because it is newer")
    (draft,) = (each for each in lore.list(kind="decision", all=True) if each["source"] == "private")
    lore.backup()
    if state == "forgotten":
        lore.forget(draft["id"])
        lore.forget(conversation["id"])
    lore.forget(conversation["id"][:6], erase=True)
    capture(Store.open(str(repo.path)), "claude", "s1", transcript)
    assert holders(repo.path, home) == []


@pytest.mark.parametrize("state", ["forgotten", "archived", "deleted"])
def test_a_record_that_is_no_longer_live_is_erased(repo, lore, home, state):
    note, store = lore.note(TEXT), Store.open(str(repo.path))
    Path(backup := lore.backup()["file"]).rename(Path(backup).with_name("for good.zip"))
    if state == "forgotten":
        lore.forget(note["id"])
    elif state == "archived":
        archive.put_away(store, find.show(store, note["id"]))
    else:
        (repo.path / note["file"]).unlink()
    lore.forget(note["id"], erase=True)
    assert holders(repo.path, home) == []


def test_it_names_the_commits_and_no_branch_or_worktree_brings_the_text_back(repo, lore, home, tmp_path):
    rule = lore.decide(TEXT, why="The auditors said so")
    repo.commit("Decide")
    added = repo.git("rev-parse", "HEAD").strip()
    repo.commit("Something else")
    clone = repo.clone(tmp_path / "clone")
    clone.git("worktree", "add", "-q", str(tmp_path / "side"))
    side = Repo(tmp_path / "side")
    Lore.open(side.path).edit(rule["id"], cues=["books"])

    assert added[:12] in clone.lore("forget", rule["id"], "--erase").stdout
    for each in (clone, side):
        each.commit("Erase")
        assert Lore.open(each.path).list(all=True) == []
    assert holders(clone.path, side.path, *Path(private.home()).glob("clones/clone-*")) == []
    assert repo.json("forget", rule["id"], "--erase")["commits"] == [added]


def test_an_open_connection_leaves_no_log_behind(repo, lore, home):
    note = lore.note(TEXT, private=True)
    with closing(sqlite3.connect(repo.path / ".lore/local/cache.db")) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("SELECT count(*) FROM records")
        lore.edit(note["id"], cues=["books"])
        if os.name != "posix":
            db.close()
        lore.forget(note["id"], erase=True)
        assert holders(repo.path, home) == []


def test_a_personal_note_leaves_the_caches_of_other_repositories(repo, lore, home, tmp_path):
    note = lore.note(TEXT, personal=True)
    other = repo.clone(tmp_path / "other")
    assert len(Lore.open(other.path).search(WORD)) == 1
    lore.forget(note["id"], erase=True)
    assert holders(other.path, home) == []


@pytest.mark.parametrize(("erased", "in_force"), [(0, 2), (1, 2), (2, 1)])
def test_the_rest_of_a_chain_of_rules_stays_whole(repo, lore, erased, in_force):
    ids = []
    for tool in ("npm", "yarn", "bun"):
        ids.append(lore.decide(f"Install with {tool}", why=f"{tool} is fast", supersedes=ids[-1:])["id"])
    result = lore.forget(ids[erased], erase=True)
    assert result["in_force_again"] == ([ids[1]] if erased == 2 else [])
    (rule,) = lore.list(kind="decision")
    assert (rule["id"], rule["status"], rule["edited"]) == (ids[in_force], "accepted", False)
    assert Store.open(str(repo.path)).read(lambda index: index.problems()) == []


def test_another_record_with_the_same_words_is_named_and_left(repo, lore):
    rule, note = lore.decide(TEXT, why="The auditors said so"), lore.note(f"Remember that {TEXT}, always")
    before = repo.read(note["file"])
    assert [Path(each).name for each in lore.forget(rule["id"], erase=True)["still_in"]] == [Path(note["file"]).name]
    assert repo.read(note["file"]) == before


def test_a_damaged_backup_is_named_and_left(lore):
    note = lore.note(TEXT)
    backup = Path(lore.backup()["file"])
    backup.write_bytes(damaged := backup.read_bytes()[:-30])
    assert lore.forget(note["id"], erase=True)["still_in"] == [str(backup)]
    assert backup.read_bytes() == damaged


def test_an_agent_cannot_erase_and_an_adr_is_never_changed(repo, lore, agent):
    with pytest.raises(LoreError, match="Only a person"):
        agent.forget(agent.note(TEXT)["id"], erase=True)
    adr = repo.write("docs/adr/0001-use-bun.md", "# 1. Use bun\n\n## Status\n\nAccepted\n\n## Decision\n\nUse bun.\n")
    with pytest.raises(LoreError, match="never changes it"):
        lore.forget(lore.list(kind="decision")[0]["id"], erase=True)
    assert adr.exists()
    assert len(lore.list(kind="note")) == 1


@pytest.mark.parametrize("cut", [40, 45, 50, None])
def test_struck_json_is_still_json(cut):
    title = f'The {WORD} ledger, which is kept abroad: "Łódź\\x" and so on'
    data = json.dumps({"said": f"so {title[:cut]}", "more": f'{title[:41]}"\n', "other": "stays"}).encode()
    struck = json.loads(Quotes(Record("a", "note", title, "active")).struck_from(data))
    assert (struck["said"], struck["other"]) == ("so (erased)", "stays")
    assert WORD not in struck["more"]


def test_words_that_were_edited_out_before_are_erased_too(repo, lore, store, home, tmp_path_factory):
    rule = lore.decide(TEXT, why="It is cheap")
    repo.commit()
    lore.edit(rule.id, title="The ledger is kept as agreed")
    transcript = append(tmp_path_factory.mktemp("host") / "s1.jsonl", claude("user", f"Mind that {TEXT}"))
    capture(store, "claude", "s1", transcript)
    lore.backup()
    lore.forget(rule.id, erase=True)
    assert holders(repo.path, home) == []
