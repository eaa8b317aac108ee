"""The cache follows the files, and its loss is never an error."""

import json
import os
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from support import Server, posix_only, write_notes

from teamlore.memory import add
from teamlore.store import scan
from teamlore.store.index import Index
from teamlore.store.store import Store


@pytest.fixture
def cache(repo, lore):
    write_notes(repo, 200)
    lore.decide("Use bun", "Speed")
    assert len(lore.list()) == 201
    return repo.path / ".lore/local/cache.db"


def pragma(path, statement):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(statement)


RUIN = {
    "deleted": lambda path: path.unlink(),
    "random": lambda path: path.write_bytes(random.Random(1).randbytes(50_000)),
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:9000]),
    "garbled": lambda path: path.write_bytes(path.read_bytes()[:16384].ljust(path.stat().st_size, b"\x07")),
    "older": lambda path: pragma(path, "PRAGMA user_version = 1"),
    "newer": lambda path: pragma(path, "PRAGMA user_version = 2147483647"),
    "unversioned": lambda path: pragma(path, "PRAGMA user_version = 0"),
    "table dropped": lambda path: pragma(path, "DROP TABLE texts"),
    "a folder": lambda path: (path.unlink(), path.mkdir()),
}


@pytest.mark.parametrize("ruin", RUIN)
def test_a_ruined_cache_is_rebuilt_even_under_a_running_server(repo, cache, ruin):
    with Server(repo.path) as server:
        assert "Use bun" in server.call("search", query="bun")
        RUIN[ruin](cache)
        assert "Use bun" in server.call("search", query="bun")
    assert len(repo.json("list")) == 201


def test_eight_searches_at_once_with_no_cache(repo, cache):
    cache.unlink()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda _: repo.titles("search", "bun"), range(8))) == [["Use bun"]] * 8


@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"])
@pytest.mark.slow
def test_a_locked_cache_is_bypassed_and_a_write_still_succeeds(repo, cache, lock):
    with closing(sqlite3.connect(cache, isolation_level=None)) as db:
        db.execute(f"BEGIN {lock}")
        repo.lore("note", "Kafka lags on Mondays")
        assert repo.titles("search", "kafka") == ["Kafka lags on Mondays"]
    assert repo.titles("search", "kafka") == ["Kafka lags on Mondays"]


def test_reads_work_where_the_local_folder_cannot_be_written(repo, lore):
    lore.decide("Use bun", "Speed")
    repo.commit()
    clone = repo.clone(repo.path.parent / "clone")
    # A file in its place refuses every write, even for root.
    clone.write(".lore/local", "")
    assert clone.titles("search", "bun") == ["Use bun"]
    assert "Use bun" in str(clone.hook("SessionStart"))


def test_a_same_size_edit_with_its_time_put_back_is_seen(repo, lore):
    path = repo.write(".lore/notes/a.md", "The port is 8080")
    before = path.stat()
    for port in range(8081, 8111):
        path.write_text(f"The port is {port}")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert lore.search("port")[0].title == f"The port is {port}"


def test_an_edit_that_leaves_the_stamp_alone_is_seen_while_the_file_is_young(repo, lore, monkeypatch):
    # A coarse clock gives both versions one stamp.
    listing = scan.listing
    monkeypatch.setattr(
        scan, "listing", lambda folder: (found := listing(folder))._replace(stamps=[1] * len(found.names))
    )
    monkeypatch.setattr(scan, "is_settled", lambda _: False)
    for port in ("8080", "9090"):
        repo.write(".lore/notes/a.md", f"The port is {port}")
        assert lore.search("port")[0].title == f"The port is {port}"


def test_a_checkout_is_seen_and_the_index_file_follows(repo, lore):
    repo.git("checkout", "-qb", "side")
    rule = lore.decide("Use bun", "Speed")
    assert f"Use bun [{rule.id}] {rule.file}" in repo.read(".lore/local/INDEX.md")
    repo.commit()
    repo.git("checkout", "-q", "main")
    assert lore.list() == []
    assert "bun" not in repo.read(".lore/local/INDEX.md")


def test_the_index_file_is_written_only_when_a_line_of_it_changes(repo, lore):
    index_file = repo.path / ".lore/local/INDEX.md"
    repo.write(".lore/notes/a.md", "# The port is 8080\n\nSo says the proxy.")
    lore.list()
    first = scan.stamp(str(index_file))
    repo.write(".lore/notes/a.md", "# The port is 8080\n\nSo says the firewall.")
    assert lore.search("firewall")
    assert scan.stamp(str(index_file)) == first
    repo.write(".lore/notes/a.md", "# The port is 9090\n\nSo says the firewall.")
    lore.list()
    assert "The port is 9090" in index_file.read_text()


def test_two_rules_that_answer_one_question_need_a_person(store):
    bun, npm = (add.decide(store, f"Use {name}", why="Habit", question="Which installer?") for name in ("bun", "npm"))
    waiting = {each.id: each.attention for each in store.read(Index.waiting)}
    assert waiting[bun.id].startswith(f"answers the same question as {npm.id}")
    assert waiting[npm.id].startswith(f"answers the same question as {bun.id}")


@pytest.mark.slow
def test_the_cache_after_many_changes_ranks_as_a_fresh_one_does(repo, lore):
    dice, words = random.Random(7), ["queue", "retry", "cents", "zone", "index", "shard", "lease"]
    for _ in range(120):
        path = repo.path / f".lore/notes/{dice.randrange(15)}.md"
        path.unlink(missing_ok=True) if dice.random() < 0.3 else path.write_text(" ".join(dice.choices(words, k=6)))
        lore.list()
    ask = lambda: [[r.id for r in lore.search(f"{a} {b}", 20)] for a in words for b in words]  # noqa: E731
    warm = ask()
    (repo.path / ".lore/local/cache.db").unlink()
    assert ask() == warm


@posix_only
def test_nothing_outside_the_store_is_read_or_changed(repo, lore, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "abcd.md").write_text("---\nid: abcdefghjk\n---\nOutside text")
    (repo.path / ".lore/notes/link.md").symlink_to(outside / "abcd.md")
    (repo.path / "AGENTS.md").symlink_to(outside / "abcd.md")
    for name in ("../README", "..\\README", "", outside / "abcd.md", "abcdefghjk"):
        for command in (["show"], ["forget"], ["edit", "--text", "x"]):
            assert repo.lore(*command, name, code=1).stdout == ""
    assert lore.list() == []
    assert "link.md" in repo.lore("list").stderr

    (repo.path / ".lore/decisions/.gitkeep").unlink()
    (repo.path / ".lore/decisions").rmdir()
    (repo.path / ".lore/decisions").symlink_to(outside)
    assert "leads out of the repository" in repo.lore("decide", "X", "--why", "Y", code=1).stderr
    assert lore.list() == []
    assert [path.name for path in outside.iterdir()] == ["abcd.md"]


def test_a_conversation_longer_than_one_piece_is_indexed_whole(repo, lore, tmp_path, monkeypatch):
    monkeypatch.setattr(scan, "PIECE_BYTES", 500)
    turns = [{"role": "user", "content": f"Look at ticket{number}x\n## not a turn"} for number in range(1, 101)]
    (tmp_path / "talk.jsonl").write_text("\n".join(map(json.dumps, turns)))
    repo.lore("import", tmp_path / "talk.jsonl")
    hits = [lore.search(f"ticket{number}x")[0] for number in (1, 50, 100)]
    assert [hit["turn"] for hit in hits] == [1, 50, 100]

    file = Path(lore.list(kind="session")[0]["file"])
    text = file.read_text("utf-8")
    file.write_text(text.replace("ticket99x", "ticket77y"), "utf-8")
    assert lore.search("ticket77y")[0]["turn"] == 99

    file.write_text(f"{text}\n## not a turn\n", "utf-8")
    assert lore.search("ticket1x") == []
    problems = Store.open(str(repo.path)).with_conversations().read(lambda index: index.problems())
    assert [problem.line for problem in problems] == [text.count("\n") + 2]
