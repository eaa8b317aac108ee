import json
from pathlib import Path

import pytest
from support import Repo

from conversations.samples import (
    OpenCode,
    append,
    claude,
    codex,
    codex_item,
    gemini,
    gemini_header,
    read,
    session_files,
    spelled,
    texts,
)
from teamlore.conversations.capture import capture
from teamlore.conversations.past import import_file, import_past, is_conversation
from teamlore.errors import BadUsage, LoreError
from teamlore.records.conversation import Turn
from teamlore.upkeep.forgetting import forget_conversation


def say(*contents):
    return [{"role": "user", "content": content} for content in contents]


def test_each_line_is_one_turn(store, tmp_path):
    path = append(
        tmp_path / "march review.jsonl",
        {"role": "system", "content": "Be brief", "timestamp": "1:56 pm on 8 May, 2023"},
        {"Role": "User", "CONTENT": [{"type": "text", "text": "yes"}, {"type": "image"}], "Name": "Ada"},
        {"role": "user", "content": "<private>all of it</private>", "timestamp": 1772442840},
        {"role": "assistant", "content": None, "timestamp": "02/03/2026"},
        {"role": "user", "content": 42, "timestamp": "25/03/2026"},
        *say("yes", "yes"),
    )
    assert import_file(store, path, dry_run=True).title == "march review"
    assert session_files(store) == []
    record = import_file(store, path)
    assert read(record.file) == (
        record._replace(title="march review", created="2023-05-08T13:56:00Z", author="import"),
        [
            Turn("system", "Be brief", "", "2023-05-08T13:56:00Z"),
            Turn("user", "yes", "Ada"),
            Turn("user", "", "", "2026-03-02T09:14:00Z"),
            Turn("assistant", "", "", "2026-03-02"),
            Turn("user", "42", "", "2026-03-25"),
            Turn("user", "yes"),
            Turn("user", "yes"),
        ],
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_utf8_and_marked_utf16_are_read(store, tmp_path, encoding):
    path = tmp_path / "chat.jsonl"
    path.write_bytes('\r\n{"ROLE": "user", "Content": "Café"}\r\n\r\n'.encode(encoding))
    assert is_conversation(str(path))
    import_file(store, str(path))
    assert texts(store) == ["Café"]


def test_records_and_other_files_are_not_conversations(tmp_path):
    row = {"kind": "note", "title": "Roles", "role": "user", "content": "x", "type": "fact", "sessionId": "s"}
    assert not is_conversation(append(tmp_path / "export.jsonl", row))
    assert not is_conversation(append(tmp_path / "notes.md", b"# The role of notes\n"))
    assert not is_conversation(str(tmp_path / "missing.jsonl"))
    assert not is_conversation(str(tmp_path))
    assert is_conversation(append(tmp_path / "claude.jsonl", claude("user", "Hello")))


def test_a_grown_file_adds_its_new_turns_and_a_namesake_stays_apart(store, tmp_path):
    path, other = tmp_path / "a" / "chat.jsonl", tmp_path / "b" / "chat.jsonl"
    first = import_file(store, append(path, *say("Hello", "yes")))
    assert import_file(store, str(path)) is None
    second = import_file(store, append(other, *say("Hello", "no")))
    assert import_file(store, append(path, *say("yes"))) == first
    assert import_file(store, append(other, *say("never"))) == second
    assert [turn.text for turn in read(first.file)[1]] == ["Hello", "yes", "yes"]
    assert [turn.text for turn in read(second.file)[1]] == ["Hello", "no", "never"]


def test_a_forgotten_file_stays_out_and_its_namesake_comes_in(store, tmp_path):
    path = tmp_path / "a" / "chat.jsonl"
    forget_conversation(store, import_file(store, append(path, *say("My diagnosis"))))
    assert import_file(store, str(path)) is None
    assert import_file(store, append(path, *say("More"))) is None
    import_file(store, append(tmp_path / "b" / "chat.jsonl", *say("Prices")))
    assert texts(store) == ["Prices"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"role": "user", "content": "cut', "not JSON"),
        (b'"words"', "one JSON object"),
        (b'{"content": "x"}', "no `role`"),
        (b'{"role": "user"}', "no `content`"),
        (b'{"role": "user", "content": {"a": 1}}', "`content` must be text"),
        (b'{"role": "user", "content": "x", "timestamp": "01/02/2024"}', "could be 2024-02-01 or 2024-01-02"),
    ],
)
def test_a_bad_line_is_refused_by_name_and_line(store, tmp_path, line, cause):
    path = append(tmp_path / "chat.jsonl", *say("Hello"), b"\n", line)
    assert is_conversation(path)
    with pytest.raises(LoreError, match=rf"chat\.jsonl:3: .*{cause}"):
        import_file(store, path)
    assert session_files(store) == []


def test_a_secret_in_a_files_name_is_not_its_title(store, tmp_path):
    secret = "ghp_" + "a1B2" * 9
    record = import_file(store, append(tmp_path / f"{secret}.jsonl", *say("Hello")))
    assert secret[4:] not in record.file + Path(record.file).read_text("utf-8")


def test_past_sessions_of_this_repository_are_imported_once(bare, store, tmp_path, home, monkeypatch):
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / variable))
    bare.git("worktree", "add", "-q", str(tmp_path / "tree"))
    folders = {
        "root": bare.path,
        "deleted": bare.path / "src" / "gone",
        "worktree": tmp_path / "tree",
        "neighbour": Repo.create(tmp_path / "shop-two").path,
        "nested": Repo.create(bare.path / "vendor").path,
    }
    db = OpenCode(tmp_path / "XDG_DATA_HOME")
    for name, folder in folders.items():
        row = claude("user", f"claude {name}", cwd=str(folder), sessionId=name)
        append(tmp_path / "CLAUDE_CONFIG_DIR" / "projects" / "lossy" / f"{name}.jsonl", row)
        rows = codex("session_meta", id=name, cwd=str(folder)), codex_item("UserMessage", f"codex {name}")
        append(tmp_path / "CODEX_HOME" / "sessions" / "2026" / f"rollout-{name}.jsonl", *rows)
        rows = gemini_header(name), gemini("a", "user", f"gemini {name}")
        append(home / ".gemini" / "tmp" / name / "chats" / "session-1.jsonl", *rows)
        db.session(name, folder)
        db.message(name, 1, "user", f"opencode {name}")
    projects = {"projects": {str(folder): name for name, folder in folders.items()}}
    (home / ".gemini" / "projects.json").write_text(json.dumps(projects))
    broken = append(home / ".gemini" / "tmp" / "root" / "chats" / "session-2.jsonl", {"unknown": "shape"})
    wanted = {f"{host} {name}" for host in ("claude", "codex", "gemini", "opencode") for name in list(folders)[:3]}

    assert {record.title for record in import_past(store, dry_run=True).records} == wanted
    assert session_files(store) == []
    capture(store, "claude", "root", str(tmp_path / "CLAUDE_CONFIG_DIR" / "projects" / "lossy" / "root.jsonl"))
    assert {record.author for record in import_past(store, ["codex"]).records} == {"codex"}
    imported = import_past(store)
    assert (len(imported.records), [problem.file for problem in imported.problems]) == (8, [broken])
    assert sorted(turn.text for file in session_files(store) for turn in read(file)[1]) == sorted(wanted)
    forget_conversation(store, imported.records[0])
    assert import_past(store).records == []
    with pytest.raises(BadUsage, match="claude, codex"):
        import_past(store, ["vim"])


def test_an_indented_export_is_imported_and_may_grow(store, tmp_path):
    path = tmp_path / "export.json"
    messages = [{"info": {"role": "user"}, "parts": [{"id": f"p{n}", "type": "text", "text": "yes"}]} for n in (1, 2)]
    for held in (messages[:1], messages):
        path.write_text(json.dumps({"info": {"id": "s1"}, "messages": held}, indent=2))
        assert is_conversation(str(path))
        assert import_file(store, str(path)).author == "opencode"
    assert texts(store) == ["yes", "yes"]


def test_import_search_and_forget_from_the_command_line(repo, tmp_path):
    path = tmp_path / "planning.jsonl"
    path.write_bytes(spelled(say("Hello", "The webhook retries for three days")))
    (record,) = repo.json("import", path)
    hit = repo.json("search", "webhook")[0]
    assert (hit["id"], hit["turn"], hit["text"]) == (record["id"], 2, "The webhook retries for three days")
    repo.lore("forget", record["id"])
    assert repo.json("import", path) == repo.json("search", "webhook") == []
    assert repo.status() == ""
