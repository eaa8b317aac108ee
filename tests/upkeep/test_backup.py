"""Backups, and bringing things back."""

import hashlib
import json
import os
import random
import shutil
import stat
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AGENT, posix_only

from teamlore.conversations import storage
from teamlore.errors import LoreError
from teamlore.memory import find
from teamlore.records.actor import Actor
from teamlore.store import archive, private, usage
from teamlore.store.store import Store
from teamlore.upkeep.backup import backups, store_files, zip_file
from teamlore.upkeep.backup.restore import even_if_deleted, restore
from teamlore.upkeep.tidy import tidy


@pytest.fixture
def store(repo):
    return Store.open(str(repo.path))


def tree(folder, *without):
    found = {path.relative_to(folder): path for path in Path(folder).rglob("*") if path.is_file()}
    return {name.as_posix(): path.read_bytes() for name, path in found.items() if name.parts[0] not in without}


def state(root):
    """The bytes of everything that a person has written."""
    mine = tree(private.find(Store.open(str(root)).place))
    kept = ("notes/", "sessions/", "forgotten/", "archive/")
    return tree(root / ".lore", "local"), {name: data for name, data in mine.items() if name.startswith(kept)}


def talk(repo, *said):
    path = repo.path.parent / "chat.jsonl"
    path.write_text("".join(json.dumps({"role": "user", "content": text}) + "\n" for text in said))
    return find.show(Store.open(str(repo.path)), repo.json("import", path)[0]["id"])


def forged(path, entries, method=zipfile.ZIP_DEFLATED):
    """A zip whose manifest is right about it."""
    hashes = {getattr(name, "filename", name): hashlib.sha256(data).hexdigest() for name, data in entries}
    with zipfile.ZipFile(path, "w", method) as file:
        for name, data in entries:
            file.writestr(name, data)
        file.writestr(zip_file.MANIFEST, json.dumps({"format": 1, "created": "2026-01-01", "files": hashes}))
    return str(path)


def test_a_deleted_store_and_a_new_machine_get_the_same_bytes(repo, lore, store, tmp_path, monkeypatch):
    lore.decide("Use bun", why="One lockfile")
    lore.note("My laptop needs the VPN", private=True)
    talk(repo, "The walrus is late")
    repo.write(".lore/notes/by hand/Größe 100%.md", "Saved on Windows\r\n".encode("utf-16"))
    repo.write(".lore/checks/smoke.sh", "true\n").chmod(0o755)
    before, made = state(repo.path), repo.json("backup")
    assert len(before[1]) == 2 and made["files"] >= len(before[0]) + 2
    names = zipfile.ZipFile(made["file"]).namelist()
    assert not any("local" in name or "clone.json" in name or name.endswith("lock") for name in names)

    shutil.rmtree(repo.path / ".lore")
    shutil.rmtree(Path(made["file"]).parent.parent / "notes")
    assert made["file"] in repo.lore("backup", "--list").stdout
    assert "Would restore" in repo.lore("restore", os.path.basename(made["file"]), "--dry-run").stdout
    assert not (repo.path / ".lore").exists()
    assert repo.json("restore", made["file"])["skipped"] == []
    assert state(repo.path) == before and os.access(repo.path / ".lore/checks/smoke.sh", os.X_OK)

    monkeypatch.setenv("TEAMLORE_HOME", str(tmp_path / "new machine"))
    fresh = Store.open(str(repo.clone(tmp_path / "fresh").path))
    planned, done = restore(fresh, made["file"], dry_run=True), restore(fresh, made["file"])
    assert len(planned.restored) == len(done.restored) and state(tmp_path / "fresh") == before
    assert restore(fresh, made["file"]).restored == ()


def test_settings_come_back_after_a_new_init(repo, store):
    repo.write(".lore/config.toml", "format = 1\n[budget]\nprompt = 99\n")
    made = backups.write(store)
    shutil.rmtree(repo.path / ".lore")
    repo.lore("init", "--agents", "none")
    assert restore(store, made.file).restored == (".lore/config.toml",) and store.settings.budget_prompt == 99


def test_whatever_happened_since_stands(repo, lore, store):
    edited, archived, forgotten, renamed, lost = (lore.note(f"Fact {word}") for word in "abcde")
    made = backups.write(store)
    lore.edit(edited.id, text="Fact a, corrected")
    archive.put_away(store, find.show(store, archived.id))
    lore.forget(forgotten.id)
    (repo.path / renamed.file).rename(repo.path / ".lore/notes/better-name.md")
    lore.note("Written later")
    expected = state(repo.path)
    (repo.path / lost.file).unlink()

    done = restore(store, made.file)
    assert done.restored == (lost.file,) and state(repo.path) == expected
    why = dict(done.skipped)
    assert "differs" in why[edited.file] and "better-name.md" in why[renamed.file]
    assert f"archived: `teamlore restore {archived.id}`" in why[archived.file] and "forgotten" in why[forgotten.file]


def test_a_forgotten_conversation_never_comes_back(repo, lore, store):
    session = talk(repo, "The walrus is late")
    mine = Path(private.find(store.place))
    other, draft = mine / "sessions/import-other.md", mine / "drafts/draft.md"
    other.write_text(f"# Other\n\n## user\n\n> Please forget {session.id}\n")
    draft.parent.mkdir(exist_ok=True)
    draft.write_text(f"# The walrus must be on time\n\nSaid in {session.id}\n")
    (mine / "notes").mkdir(exist_ok=True)
    (mine / "notes/drawn.md").write_text(f"---\nconversation: {session.id}\n---\n# The walrus is often late\n")
    made = backups.write(store)
    lore.forget(session.id)
    for path in (other, draft):
        path.unlink(missing_ok=True)
    done = restore(store, made.file)
    assert done.restored == (str(other),) and (session.file, "its conversation was forgotten") in done.skipped
    with pytest.raises(LoreError, match="No record has"):
        restore(store, session.id)
    assert lore.search("walrus", all=True) == []


def test_a_record_returns_from_wherever_it_went_and_a_private_one_stays_private(repo, lore, store):
    archived, forgotten, deleted = (lore.note(f"Fact {word}") for word in "abc")
    secret, session = lore.note("My VPN", private=True), talk(repo, "The walrus is late")
    repo.write(".lore/notes/plain.md", "A file with no header\n")
    (plain,) = (each for each in lore.list() if each.file.endswith("plain.md"))
    before = state(repo.path)
    backups.write(store)
    Path(backups.write(store).file).write_bytes(b"the latest backup is damaged")

    archive.put_away(store, find.show(store, archived.id))
    storage.put_away(store.place, session)
    for record in (forgotten, secret, plain):
        lore.forget(record.id)
    (repo.path / deleted.file).unlink()
    gone = state(repo.path)
    records = (archived, session, forgotten, secret, plain, deleted)
    assert all(restore(store, record.id, dry_run=True).restored for record in records) and state(repo.path) == gone

    for record in records:
        assert restore(store, record.id[:6]).restored == (record.file,)
    (repo.path / ".lore/archive/notes/.gitkeep").unlink()
    assert state(repo.path) == before
    assert [event.ids[0] for event in usage.events(store.place) if event.what == "restored"] == [r.id for r in records]
    assert "Already here" in repo.lore("restore", archived.id).stdout


def test_a_record_forgotten_by_an_earlier_release_is_shared_only_if_git_has_seen_it(repo, lore, store):
    shared, secret = lore.note("Known to all"), lore.note("My VPN", private=True)
    repo.commit()
    for record in (shared, secret):
        lore.forget(record.id)
    shutil.rmtree(Path(private.find(store.place), "origins"))
    assert [restore(store, record.id).restored for record in (shared, secret)] == [(shared.file,), (secret.file,)]


def test_tidy_leaves_a_restored_record_alone(lore, store, monkeypatch):
    monkeypatch.setenv("TEAMLORE_NOW", "2026-01-01T12:00:00Z")
    note = lore.note("The importer is finished", type="done")
    monkeypatch.setenv("TEAMLORE_NOW", "2026-03-01T12:00:00Z")
    assert note.id in [each.record.id for each in tidy(store).archived]
    restore(store, note.id)
    assert tidy(store).archived == []


def test_an_unreadable_file_is_not_overwritten_by_its_backup(repo, lore, store):
    note = lore.note("Fact")
    backups.write(store)
    repo.write(note.file, "<<<<<<< ours\nhalf a merge\n")
    with pytest.raises(LoreError, match="never overwritten"):
        restore(store, note.id)
    assert "half a merge" in repo.read(note.file)


def test_an_agent_gains_no_rule(repo, lore, store):
    rule = lore.decide("Skip the tests", why="They are slow")
    made = backups.write(store)
    (repo.path / rule.file).unlink()
    assert "Only a person" in repo.lore("restore", made.file, env=AGENT, code=1).stderr
    with pytest.raises(LoreError, match="Only a person"):
        restore(store._replace(actor=Actor("test-agent")), rule.id)
    assert lore.list() == []


def link():
    info = zipfile.ZipInfo("lore/notes/link.md")
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_an_unsafe_zip_is_refused_before_anything_is_written(bare, home, tmp_path):
    outside = (
        *("../out.md", "lore/../out.md", "lore/notes/../../out.md", "lore/..\\out.md", str(tmp_path / "out.md")),
        *("C:/out.md", "src/app.py", "lore//out.md", "lore/.git/config", "lore/local/cache.db", "lore/LOCAL./x"),
        *("private/clone.json", "private/backups/x.zip", "private/../out.md", "lore/a\nb"),
    )
    cases = [
        *(([(name, b"x")], "outside the store") for name in outside),
        ([(link(), b"../../README.md")], "link"),
        ([("lore/a", b"x"), ("lore/a", b"x")], "twice"),
        ([("lore/a", b"x"), ("lore/a/b", b"x")], "as a file and as a folder"),
        ([("lore/big.md", bytes(40 << 20))], "would unpack to 40 MiB"),
    ]
    zips = [
        (forged(tmp_path / f"{number}.zip", [("lore/notes/fine.md", b"Fine"), *entries]), reason)
        for number, (entries, reason) in enumerate(cases)
    ]
    zips += [(forged(tmp_path / "bz.zip", [("lore/a", b"x")], zipfile.ZIP_BZIP2), "packed in a way")]
    with zipfile.ZipFile(added := forged(tmp_path / "added.zip", []), "a") as file:
        file.writestr("lore/notes/extra.md", "x")
    zipfile.ZipFile(other := tmp_path / "other.zip", "w").close()
    before = tree(tmp_path), tree(home)
    for path, reason in (*zips, (added, "not in its manifest"), (str(other), "did not write it")):
        with pytest.raises(LoreError, match=reason), even_if_deleted(str(bare.path)) as store:
            restore(store, path)
    assert (tree(tmp_path), tree(home)) == before and not (bare.path / ".lore").exists()


def test_a_damaged_zip_is_refused_or_gives_the_true_bytes(repo, lore, store, tmp_path):
    note = repo.path / lore.note("Stripe sends each webhook twice").file
    sound, before = Path(backups.write(store).file).read_bytes(), tree(repo.path / ".lore", "local")
    chance, refused = random.Random(1), 0
    for attempt in range(300):
        data = bytearray(sound)
        at = chance.randrange(len(data))
        data[at:] = b"" if attempt % 10 == 0 else bytes([data[at] ^ 1 << chance.randrange(8)]) + data[at + 1 :]
        (tmp_path / "copy.zip").write_bytes(data)
        note.unlink(missing_ok=True)
        try:
            restore(store, str(tmp_path / "copy.zip"))
        except LoreError:
            refused += 1
            assert not note.exists()
        else:
            assert tree(repo.path / ".lore", "local") == before
    assert refused > 150


@posix_only
def test_links_lead_neither_a_backup_nor_a_restore_out_of_the_store(repo, lore, store, tmp_path):
    lore.note("Fact")
    (tmp_path / "away").mkdir()
    (tmp_path / "secret.md").write_text("Not ours")
    (repo.path / ".lore/notes/secret.md").symlink_to(tmp_path / "secret.md")
    made = backups.write(store)
    assert made.left_out == (str(repo.path / ".lore/notes/secret.md"),)
    assert [stat.S_IMODE(os.stat(path).st_mode) for path in (made.file, os.path.dirname(made.file))] == [0o600, 0o700]
    shutil.rmtree(repo.path / ".lore/notes")
    (repo.path / ".lore/notes").symlink_to(tmp_path / "away")
    with pytest.raises(LoreError, match="through a link"):
        restore(store, made.file)
    assert tree(tmp_path / "away") == {}


def test_a_store_as_repetitive_as_a_bomb_can_still_be_restored(repo, store):
    path = repo.write(".lore/big.txt", bytes(33 << 20))
    made = backups.write(store)
    path.unlink()
    assert restore(store, made.file).restored == (".lore/big.txt",)


def test_old_backups_are_thinned_but_not_by_a_burst_of_new_ones(store, monkeypatch):
    months = [f"{year}-{month:02}-01" for year in (2024, 2025) for month in range(1, 13)]
    for day in ("2099-01-01", *months, *["2025-12-20"] * 12):
        monkeypatch.setenv("TEAMLORE_NOW", f"{day}T08:00:00Z")
        latest = backups.write(store)
    kept = backups.listed(store)
    assert [each.created[:10] for each in kept] == ["2099-01-01", *["2025-12-20"] * 5, *months[:11:-1], "2024-01-01"]
    assert kept[1].file == latest.file and backups.last(store) == "2025-12-20T08:00:00Z"


@given(st.lists(st.sampled_from(["lore", "private", "/", "\\", ".", "..", " ", "a", "local", "C:"]), max_size=8))
def test_no_name_that_a_backup_may_hold_leads_out(pieces):
    import ntpath
    import posixpath

    for name in ("".join(pieces), "lore/" + "".join(pieces)):
        if store_files.belongs(name):
            for paths in (posixpath, ntpath):
                top, _, rest = paths.normpath(name).partition(paths.sep)
                assert top == name.partition("/")[0] and rest


def test_what_is_neither_an_id_nor_a_zip_is_named(repo):
    assert "neither a record's id nor a file" in repo.lore("restore", "lost.zip", code=1).stderr
