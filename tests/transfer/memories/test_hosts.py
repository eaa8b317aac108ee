import json

from support import Repo
from transfer.memories.homes import claude_folder, claude_session, write

from teamlore.hosts import memory


def test_each_hosts_memory_is_found_and_no_other_repositorys(bare, home, tmp_path):
    other = Repo.create(tmp_path / "blog")
    ours = [write(claude_folder(home, bare.path) / "memory" / name, "- A") for name in ("MEMORY.md", "Deploys.md")]
    ours.append(write(home / ".gemini/tmp/shop/memory/MEMORY.md", "- B"))
    write(claude_folder(home, other.path) / "memory/MEMORY.md", "- C")
    write(home / ".gemini/tmp/blog/memory/MEMORY.md", "- D")
    write(home / ".gemini/projects.json", json.dumps({"projects": {str(bare.path): "shop", str(other.path): "blog"}}))
    assert memory.files(str(bare.path)) == list(map(str, ours))


def test_a_worktree_shares_the_main_checkouts_memory(bare, home, tmp_path):
    index = write(claude_folder(home, bare.path) / "memory/MEMORY.md", "- A")
    bare.git("worktree", "add", "-q", str(tmp_path / "fix"))
    assert memory.files(str(tmp_path / "fix")) == [str(index)]


def test_a_folder_that_two_repositories_could_own_goes_to_the_one_that_its_transcripts_name(home, tmp_path):
    nested, dashed = Repo.create(tmp_path / "shop/api").path, Repo.create(tmp_path / "shop-api").path
    index = write(claude_folder(home, nested) / "memory/MEMORY.md", "- A")
    assert memory.files(str(nested)) == memory.files(str(dashed)) == []
    claude_session(home, dashed, "Hello")
    assert (memory.files(str(nested)), memory.files(str(dashed))) == ([], [str(index)])


def test_host_memory_stays_private_however_it_is_named(repo, home):
    index = write(claude_folder(home, repo.path) / "memory/MEMORY.md", "- Staging needs the VPN\n")
    (note,) = repo.json("import", "--host-memory")
    assert (note["title"], note["source"]) == ("Staging needs the VPN", "private")
    write(index, "- Sam owns billing\n- Staging needs the VPN\n")
    assert [(each["title"], each["source"]) for each in repo.json("import", index)] == [("Sam owns billing", "private")]
    assert repo.status() == ""


def test_a_forgotten_note_does_not_come_back(repo, home):
    write(claude_folder(home, repo.path) / "memory/MEMORY.md", "- Staging needs the VPN\n")
    repo.lore("forget", repo.json("import", "--host-memory")[0]["id"])
    assert repo.json("import", "--host-memory") == []
