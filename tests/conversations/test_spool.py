import os
from contextlib import contextmanager
from pathlib import Path

import pytest

from conversations.samples import append, claude, cursor, session_files, texts
from teamlore.conversations import spool, storage
from teamlore.conversations.capture import capture
from teamlore.inbox import edit
from teamlore.store import private


@pytest.fixture
def sandbox(monkeypatch, tmp_path):
    (tmp_path / "file").write_text("No folder can be made here")

    @contextmanager
    def entered():
        with monkeypatch.context() as patch:
            patch.setenv("TEAMLORE_HOME", str(tmp_path / "file"))
            yield

    return entered


@pytest.mark.parametrize(("host", "row"), [("claude", claude), ("cursor", cursor)])
@pytest.mark.parametrize("compacted", [False, True])
@pytest.mark.parametrize("captured_first", [False, True])
def test_spooled_turns_are_appended_once(store, transcript, sandbox, host, row, compacted, captured_first):
    capture(store, host, "s1", append(transcript, row("user", "One"), row("user", "Yes")))
    if compacted:
        transcript.unlink()
    with sandbox():
        capture(store, host, "s1", append(transcript, row("user", "Two"), row("user", "Two")))
    if captured_first:
        capture(store, host, "s1", str(transcript))
    spool.drain(store.place)
    assert texts(store) == ["One", "Yes", "Two", "Two"]
    capture(store, host, "s1", append(transcript, row("user", "Three")))
    assert texts(store) == ["One", "Yes", "Two", "Two", "Three"]
    assert not os.path.exists(private.spool(store.place))


def test_a_passage_deleted_by_hand_stays_deleted_and_the_archive_gives_the_rest_back(store, transcript, sandbox):
    capture(store, "claude", "s1", append(transcript, claude("user", "One"), claude("user", "Oops")))
    (file,) = session_files(store)
    file.write_bytes(file.read_bytes().rpartition(b"\n## ")[0])
    storage.put_away(store.place, storage.described(str(file)))
    with sandbox():
        capture(store, "claude", "s1", append(transcript, claude("user", "Two")))
    spool.drain(store.place)
    assert texts(store) == ["One", "Two"]


def test_the_spool_does_not_bring_back_a_forgotten_conversation(store, transcript, sandbox):
    edit.forget(store, capture(store, "claude", "s1", append(transcript, claude("user", "One"))).id)
    with sandbox():
        capture(store, "claude", "s1", append(transcript, claude("user", "Two")))
    spool.drain(store.place)
    assert session_files(store) == []


@pytest.mark.parametrize(
    ("name", "spool_is_later", "expected"),
    [
        ("skipped-candidates", True, "kept\nspooled\n"),
        ("schedule/a.json", True, "kept\n"),
        ("drafts/a.md", True, "kept\n"),
        ("notes/a.md", True, "kept\n"),
        ("handoffs/a.md", True, "spooled\n"),
        ("handoffs/a.md", False, "kept\n"),
    ],
)
def test_no_spooled_file_replaces_a_newer_or_fuller_one(store, name, spool_is_later, expected):
    kept, spooled = Path(private.writable(store.place), name), Path(private.spool(store.place), name)
    for path, text, at in ((kept, "kept\n", 2000), (spooled, "spooled\n", 3000 if spool_is_later else 1000)):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        os.utime(path, (at, at))
    spool.drain(store.place)
    assert kept.read_text() == expected
    assert not spooled.exists()


def test_a_checkout_in_the_spool_stays_where_git_knows_it(store):
    file = Path(private.spool(store.place), "worktrees/build/app.py")
    file.parent.mkdir(parents=True)
    file.write_text("work")
    spool.drain(store.place)
    assert file.read_text() == "work"
