"""Which store a command, a hook or the server uses."""

import pytest
from support import Repo, Server, context


def test_the_nearest_store_inside_the_repository_wins(repo, lore):
    lore.decide("Root rule", "Because")
    (repo.path / "apps/web").mkdir(parents=True)
    assert repo.json("doctor", cwd="apps/web")["root"] == str(repo.path.resolve())
    repo.lore("init", "--agents", "none", cwd="apps/web")
    assert not (repo.path / "apps/web/.lore").exists()
    assert "Root rule" in context(repo.hook("SessionStart", cwd=str(repo.path / "apps/web")))

    repo.lore("-C", "apps/web", "init", "--agents", "none", "--here")
    assert repo.json("list", cwd="apps/web") == []


def test_a_nested_repository_never_uses_the_store_above_it(repo, lore):
    lore.decide("Outer rule", "Because")
    inner = Repo.create(repo.path / "vendor-lib")
    assert "teamlore init" in inner.lore("list", code=1).stderr
    assert inner.hook("SessionStart") == {}
    assert inner.status() == ""


def test_repositories_with_one_name_share_nothing(tmp_path):
    first, second = (Repo.create(tmp_path / team / "api") for team in "ab")
    for each in (first, second):
        each.lore("init", "--agents", "none")
    first.lore("note", "Mine", "--private")
    assert second.json("list") == []


@pytest.mark.parametrize("where", ["../tree", "nested/tree"])
def test_a_record_lands_in_the_worktree_where_it_is_made(repo, lore, where):
    lore.decide("Shared rule", "Because")
    repo.write("AGENTS.md", "Be brief.")
    repo.commit()
    repo.git("worktree", "add", "-q", where)
    tree = Repo(repo.path / where)
    note = tree.json("note", "Made in the worktree")
    assert (tree.path / note["file"]).exists()
    assert not (repo.path / note["file"]).exists()
    assert tree.titles("search", "shared") == repo.titles("search", "shared") == ["Shared rule"]
    assert [each.file for each in lore.list(kind="guide")] == ["AGENTS.md"]


def test_the_server_writes_where_the_client_works(repo, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    with Server(outside) as server:
        assert "teamlore init" in server.call("remember", fails=True, text="Lost")
    assert list(outside.iterdir()) == []
    with Server(outside, "-C", str(repo.path)) as server:
        assert str(repo.path.resolve()) in server.call("remember", text="Explicit")

    tree = tmp_path / "my tree"
    repo.git("worktree", "add", "-q", "--detach", str(tree))
    with Server(repo.path, capabilities={"roots": {}}) as server:
        asked = server.receive()
        server.send(id=9, method="tools/call", params={"name": "remember", "arguments": {"text": "In the tree"}})
        server.send(id=asked["id"], result={"roots": [{"uri": tree.as_uri()}]})
        assert str(tree.resolve()) in server.receive()["result"]["content"][0]["text"]
    assert any("in-the-tree" in path.name for path in (tree / ".lore/notes").iterdir())
