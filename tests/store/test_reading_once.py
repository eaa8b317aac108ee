"""One command or hook lists the store's files once, and still never acts on an outdated view."""

import json
import os
import sys
import time

import pytest
from click.testing import CliRunner

from teamlore.cli.main import cli
from teamlore.hooks import entry
from teamlore.memory import add
from teamlore.store import cache, files
from teamlore.store import store as store_module
from teamlore.store.index import Where
from teamlore.system import git, processes


def counted(monkeypatch, module, name):
    calls, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *args, **options: calls.append(args) or real(*args, **options))
    return calls


@pytest.fixture
def refreshes(monkeypatch):
    return counted(monkeypatch, store_module, "refresh")


def notes(store):
    return sorted(note.title for note in store.read(lambda index: index.select(Where(kinds=("note",)))))


def by_hand(repo, title):
    return repo.write(f".lore/notes/{title.lower()}.md", f"# {title}\n")


@pytest.mark.parametrize(("agent", "most_git"), [("", 1), ("claude", 3)])
def test_decide_refreshes_once(repo, lore, refreshes, monkeypatch, agent, most_git):
    old = lore.decide("Use npm", why="It is there")
    lore.list()
    refreshes.clear()
    started = counted(monkeypatch, git, "call")
    command = ["-C", str(repo.path), "decide", "Use bun", "--why", "It is fast", "--supersedes", old.id]
    done = CliRunner().invoke(cli, command, env={"TEAMLORE_AGENT": agent})
    assert done.exit_code == 0, done.output
    assert len(refreshes) == 1
    assert len(started) <= most_git


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "Stop"])
def test_a_hook_refreshes_once(repo, lore, refreshes, tmp_path, event):
    lore.decide("Use bun", why="It is fast", forbid=["left-pad"])
    said = [("user", "Please add a cache to the shop"), ("assistant", "Should I use Redis or Memcached?")]
    lines = [{"type": role, "uuid": role, "message": {"role": role, "content": text}} for role, text in said]
    transcript = tmp_path / "transcript.jsonl"
    transcript.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    payload = {"session_id": "s1", "cwd": str(repo.path), "prompt": "Use bun?", "transcript_path": str(transcript)}
    refreshes.clear()
    entry._answer("claude", event, {**payload, "hook_event_name": event}, None, time.monotonic() + 600)
    assert len(refreshes) == 1


def test_a_call_sees_its_own_write_without_another_look(store, refreshes):
    call = store.for_one_call()
    add.note(call, "Ours")
    assert notes(call) == ["Ours"]
    assert len(refreshes) == 1


def test_a_lasting_store_sees_every_edit(repo, store):
    assert notes(store) == []
    by_hand(repo, "Theirs")
    assert notes(store) == ["Theirs"]


def test_a_read_under_the_lock_sees_what_was_written_before_it(repo, store):
    call = store.for_one_call()
    assert notes(call) == []
    by_hand(repo, "Theirs")
    with call.place.lock():
        assert notes(call) == ["Theirs"]


def test_a_call_sees_a_file_that_it_removed_behind_the_index(repo, store):
    call, path = store.for_one_call(), by_hand(repo, "Old")
    assert notes(call) == ["Old"]
    files.discard(str(path))
    assert notes(call) == []


def test_a_call_sees_what_a_program_that_it_ran_did(repo, store):
    call, path = store.for_one_call(), by_hand(repo, "Old")
    assert notes(call) == ["Old"]
    processes.run([sys.executable, "-c", "import os, sys; os.remove(sys.argv[1])", str(path)], cwd=".", seconds=60)
    assert notes(call) == []


def test_a_call_outlives_its_cache(repo, store):
    call = store.for_one_call()
    by_hand(repo, "Kept")
    assert notes(call) == ["Kept"]
    cache.discard(call.place.local("cache.db"))
    assert notes(call) == ["Kept"]
    os.remove(call.place.local("cache.db"))
    os.mkdir(call.place.local("cache.db"))
    assert notes(call) == notes(call) == ["Kept"]
