"""Parallel writers, crashes, full disks and merges."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import TEAMLORE, Server, posix_only

from teamlore import Lore, LoreError

# Runs the real command, and dies or finds the disk full at the nth system call that a write makes.
FAULT = """
import errno, os, sys
from teamlore.__main__ import main
mode, left = sys.argv.pop(1), [int(sys.argv.pop(1))]
def faulty(call):
    def run(*args, **options):
        left[0] -= 1
        if left[0] == 0 and mode == "crash":
            os._exit(77)
        if left[0] <= 0 and call.__name__ != "remove":
            print("DISK FULL", file=sys.stderr)
            raise OSError(errno.ENOSPC, "No space left on device")
        return call(*args, **options)
    return run
for name in ("fsync", "replace", "chmod", "remove"):
    setattr(os, name, faulty(getattr(os, name)))
main()
"""


@pytest.mark.slow
def test_parallel_writers_lose_nothing(repo, lore):
    def over_mcp(name):
        with Server(repo.path) as server:
            for n in range(20):
                server.call("remember", text=f"{name} {n}")

    def from_the_shell():
        for n in range(20):
            repo.lore("note", f"cli {n}")

    with ThreadPoolExecutor() as pool:
        for job in [pool.submit(over_mcp, "a"), pool.submit(over_mcp, "b"), pool.submit(from_the_shell)]:
            job.result()
        assert sorted(repo.titles("list")) == sorted(f"{name} {n}" for name in ("a", "b", "cli") for n in range(20))
        shared = lore.note("Shared").id
        list(pool.map(lambda cue: repo.lore("edit", shared, "--cue", cue), "wxyz"))
    assert sorted(lore.show(shared).cues) == list("wxyz")


@pytest.mark.parametrize("mode", ["crash", "full"])
@pytest.mark.slow
def test_a_fault_at_any_step_of_a_supersession_leaves_exactly_one_rule(repo, lore, mode):
    old = lore.decide("Use npm", "It ships with Node")
    repo.commit()
    outcomes = []
    for step in range(1, 60):
        command = ["decide", "Use bun", "--why", "Speed", "--supersedes", old.id]
        done = subprocess.run(
            [sys.executable, "-c", FAULT, mode, str(step), *command], cwd=repo.path, capture_output=True
        )
        assert b"Traceback" not in done.stderr
        (rule,) = lore.list()
        assert rule.status == "accepted"
        assert rule.title == "Use bun" or done.returncode != 0
        assert lore.show(old.id).why == "It ships with Node"
        assert lore.doctor().problems == lore.inbox() == []
        assert all(line.endswith(".md") for line in repo.status().splitlines())
        if done.returncode == 0 and b"DISK FULL" not in done.stderr:
            break
        outcomes.append(rule.title)
        repo.git("checkout", "-q", ".")
        repo.git("clean", "-qfd")
    assert set(outcomes) == {"Use npm", "Use bun"}


@posix_only
def test_a_file_size_limit_leaves_the_old_bytes(repo, lore):
    import resource

    note = lore.note("Big\n" + "word " * 4000)
    repo.commit()
    done = subprocess.run(
        [TEAMLORE, "edit", note.id, "--cue", "more"],
        cwd=repo.path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert done.returncode == 1
    assert "File too large" in done.stderr
    assert repo.status() == ""
    assert lore.show(note.id).cues == []


def test_a_new_record_never_replaces_one_and_an_exact_repeat_adds_nothing(lore):
    long = "word " * 30
    texts = ["Deploy notes\nA", "Deploy notes\nB", long + "alpha", long + "beta"]
    ids = [lore.note(text).id for text in texts]
    assert [lore.note(text).id for text in texts] == ids
    assert [lore.show(each).body for each in ids] == texts


def test_the_files_win_over_a_warm_cache(repo, lore, tmp_path):
    y, z = lore.note("Y is old"), lore.note("Z")
    repo.commit()
    theirs = repo.clone(tmp_path / "theirs")
    other = Lore.open(theirs.path)
    other.note("X")
    other.edit(y.id, text="Y is new")
    other.forget(z.id)
    theirs.commit()
    repo.git("pull", "-q", str(theirs.path))
    lore.edit(y.id, cues=["tag"])
    changed = [
        line for line in repo.git("diff", "-U0").splitlines() if line[:2] not in ("++", "--") and line[0] in "+-"
    ]
    assert changed == ["+cues: [tag]"]
    assert sorted(repo.titles("list")) == ["X", "Y is new"]


def test_two_clones_merge_cleanly_and_a_copied_id_is_reported(repo, lore, tmp_path):
    theirs = repo.clone(tmp_path / "theirs")
    for clone in (repo, theirs):
        for title in ("Same title", f"One in {clone.path.name}", f"Two in {clone.path.name}"):
            clone.lore("decide", title, "--why", "Because", env={"TEAMLORE_NOW": "2026-03-02T09:00:00Z"})
        clone.commit()
    repo.git("pull", "-q", "--no-rebase", "--no-edit", str(theirs.path))
    records = lore.list()
    assert len({record.id for record in records}) == 6

    repo.write(".lore/decisions/copy.md", repo.read(records[0].file))
    for said in (repo.lore("show", records[0].id, code=1).stderr, repo.lore("doctor", code=1).stdout):
        assert records[0].file in said
        assert ".lore/decisions/copy.md" in said


def test_two_branches_that_supersede_one_decision_merge_and_wait_in_the_inbox(repo, lore, tmp_path):
    old = lore.decide("Use npm", "It ships with Node")
    repo.commit()
    theirs = repo.clone(tmp_path / "theirs")
    for clone, tool in ((repo, "bun"), (theirs, "pnpm")):
        clone.lore("decide", f"Use {tool}", "--why", "Speed", "--supersedes", old.id)
        clone.commit()
    repo.git("pull", "-q", "--no-rebase", "--no-edit", str(theirs.path))
    rivals = {record.title: record for record in lore.inbox()}
    assert sorted(rivals) == ["Use bun", "Use pnpm"]
    assert "in dispute" in lore.brief().text
    lore.reject(rivals["Use pnpm"].id)
    assert (lore.inbox(), repo.titles("list")) == ([], ["Use bun"])


def test_a_private_note_stays_out_of_git_and_follows_the_clone_when_it_moves(repo, lore, tmp_path):
    lore.note("My laptop needs the VPN", private=True)
    assert repo.status() == ""
    assert (lore.export(), len(lore.export(private=True))) == ([], 1)
    assert repo.clone(tmp_path / "teammate").titles("list") == []
    repo.git("worktree", "add", "-q", str(tmp_path / "tree"))
    assert Lore.open(tmp_path / "tree").search("vpn")[0].source == "private"
    repo.git("clean", "-qfdx")
    os.rename(repo.path, tmp_path / "moved")
    assert Lore.open(tmp_path / "moved").search("vpn")[0].title == "My laptop needs the VPN"


def test_a_sandbox_spools_private_notes_and_the_next_hook_moves_them(repo, tmp_path):
    (tmp_path / "a-file").touch()
    note = repo.json("note", "Mine", "--private", env={"TEAMLORE_HOME": str(tmp_path / "a-file" / "below")})
    assert "spool" in note["file"]
    assert repo.status() == ""
    repo.hook("SessionStart")
    repo.git("clean", "-qfdx")
    assert repo.titles("list") == ["Mine"]


def test_a_decision_cannot_be_forgotten(lore):
    rule = lore.decide("Use bun", "Speed")
    with pytest.raises(LoreError, match="teamlore reject"):
        lore.forget(rule.id)
    assert lore.reject(rule.id).status == "rejected"
    assert (lore.list(), len(lore.list(all=True))) == ([], 1)
    assert lore.accept(rule.id).status == "accepted"
