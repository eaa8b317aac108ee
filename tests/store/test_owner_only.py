import json
import os
import stat
from pathlib import Path

import pytest
from conversations.samples import append, claude
from support import posix_only

from teamlore.recall import vectors
from teamlore.store import modes, private
from teamlore.store.place import Place

pytestmark = posix_only


@pytest.fixture(autouse=True)
def open_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def private_paths(repo):
    tops = [repo.path / ".lore/local", Path(private.personal()), *Path(private.home(), "clones").iterdir()]
    return [path for top in tops for path in (top, *top.rglob("*"))]


def open_to_others(repo):
    return [path for path in private_paths(repo) if mode(path) != (0o700 if path.is_dir() else 0o600)]


@pytest.fixture
def used(repo, lore, tmp_path):
    lore.note("The staging host is slow", private=True)
    lore.note("I like short replies", personal=True)
    lore.forget(lore.note("Builds take an hour")["id"])
    lore.decide("Use bun", why="It is fast")
    repo.hook("Stop", transcript_path=append(tmp_path / "t.jsonl", claude("user", "Hello"), claude("assistant", "Hi")))
    lore.search("staging")
    lore.backup()
    vectors.save(vectors.path_for(Place(str(repo.path)), "model"), {1: b"x"})
    return repo


def test_private_data_is_made_for_its_owner_and_shared_records_as_usual(used):
    assert {"cache.db", "windows", "sessions", "backups", "usage"} <= {path.name for path in private_paths(used)}
    assert open_to_others(used) == []
    assert mode(Path(private.home())) == 0o700
    (decision,) = (used.path / ".lore/decisions").glob("*.md")
    assert (mode(decision), mode(decision.parent)) == (0o666, 0o777)


def test_a_hook_closes_a_store_that_was_left_open(used):
    for path in private_paths(used):
        path.chmod(0o755 if path.is_dir() else 0o644)
    Path(private.home(), "clones", (used.path / ".lore/local/private").read_text()).chmod(0o700)
    used.hook("UserPromptSubmit", prompt="Hello")
    assert open_to_others(used) == []


def test_the_spool_is_for_its_owner(repo, tmp_path):
    (tmp_path / "file").write_text("")
    saved = repo.lore("note", "Mine alone", "--private", "--json", env={"TEAMLORE_HOME": str(tmp_path / "file")})
    note = Path(json.loads(saved.stdout)["file"])
    assert [mode(path) for path in (note, *note.parents[:3])] == [0o600, 0o700, 0o700, 0o700]


def test_a_checkout_in_the_private_folder_keeps_its_modes_and_links_are_not_followed(used, tmp_path):
    folder = Path(private.find(Place(str(used.path))))
    script = folder / "worktrees/build/ci.sh"
    script.parent.mkdir(parents=True)
    outside = tmp_path / "outside"
    for path in (script, outside):
        path.write_text("")
    (folder / "link").symlink_to(outside)
    modes.close_all(str(folder))
    assert (mode(script), mode(outside)) == (0o666, 0o666)
    assert modes.is_private(str(script.parent / ".lore/local/cache.db"))
