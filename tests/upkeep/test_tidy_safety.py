"""A tidy that is killed, that runs twice at once, or that meets another clone's."""

import itertools
import os
import shutil
import signal
import subprocess
import sys

import pytest
from support import TEAMLORE, posix_only
from upkeep.story import Clone, is_idle

from teamlore.memory import find
from teamlore.upkeep.backup import backups, zip_file
from teamlore.upkeep.tidy import tidy


@pytest.fixture
def clone(bare, monkeypatch):
    return Clone.begin(bare, monkeypatch)


def tidy_until(step, store):
    """Tidy in a process that is killed just before its nth change to a folder. Returns whether it was."""
    if child := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert code in (0, -signal.SIGKILL)
        return bool(code)
    steps = itertools.count()

    def watch(event, arguments):
        makes = event == "os.mkdir" and not os.path.exists(arguments[0])
        if (makes or event in ("os.rename", "os.remove", "os.link")) and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        sys.addaudithook(watch)
        tidy(store)
        os._exit(0)
    finally:
        os._exit(3)


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.slow
def test_killed_at_any_step_it_loses_nothing_and_the_next_run_finishes(clone, home, tmp_path):
    written = [
        clone.done("Shipped the ledger"),
        clone.done("Read the bank's manual", private=True),
        clone.talk("ledger", "Why does the ledger round down?", "Because of the bank's rule."),
        clone.on(199).done("Shipped the payroll"),
    ]
    clone.repo.commit()
    originals = clone.on(200).files()
    folders = {clone.repo.path / ".lore": tmp_path / "saved-lore", home: tmp_path / "saved-home"}
    for folder, saved in folders.items():
        shutil.copytree(folder, saved)
    clone.tidy()
    finished, status = clone.files(), clone.repo.status()

    for step in itertools.count():
        for folder, saved in folders.items():
            shutil.rmtree(folder)
            shutil.copytree(saved, folder)
        if not tidy_until(step, clone.store):
            break
        assert set(originals.values()) <= set(clone.files().values()), step
        assert all(find.show(clone.store, record.id).title == record.title for record in written), step
        clone.tidy()
        assert clone.files() == finished, step
        assert clone.repo.status() == status, step
        with zip_file.opened(backups.listed(clone.store)[0].file) as contents:
            contents.verify()
    assert step > 20


def test_several_at_once_do_the_work_once(clone):
    notes = [clone.on(day).done(f"Shipped part {day}") for day in range(5)]
    clone.on(50)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    runs = [subprocess.Popen([TEAMLORE, "tidy"], cwd=clone.repo.path, **pipes) for _ in range(2)]
    idle, busy = sorted(run.communicate()[0] for run in runs)
    assert idle == "Nothing is due.\n" and "Archived 5 notes" in busy and "Warning" not in busy
    assert len(clone.digests("archive/notes")) == len(notes)


def merge(one, other):
    for each in (one, other):
        each.repo.commit("Tidy")
    one.repo.git("pull", "-q", "--no-rebase", "--no-edit", str(other.repo.path), "main")
    other.repo.git("pull", "-q", "--no-rebase", "--no-edit", str(one.repo.path), "main")
    assert one.repo.status() == other.repo.status() == ""


@pytest.mark.parametrize("days", [(40, 40), (3, 45), (45, 200), (200, 300)])
@pytest.mark.slow
def test_two_clones_that_each_tidy_merge_without_a_conflict(clone, days):
    written = [clone.on(day).done(f"Shipped part {day} of the ledger") for day in (0, 1, 2)]
    written += [clone.on(0).lore.note("The bank rounds down"), clone.lore.handoff("Half is done")]
    clone.on(1).tidy()
    clone.repo.commit()
    other = clone.another("laptop")
    other.repo.git("config", "user.email", "other@example.com")
    other.repo.git("config", "core.autocrlf", "true")
    for each, day, zone, mark in zip(
        (clone, other), days, ("Pacific/Pago_Pago", "Pacific/Kiritimati"), ".!", strict=True
    ):
        written += [each.on(0).done(f"Also shipped, from {zone}"), each.on(2).lore.note(f"The bank rounds down{mark}")]
        each.on(day).repo.lore("tidy", env={"TZ": zone})
    merge(clone, other)

    # Each then folds the other's digests, again without knowing of the other.
    for each in (clone, other):
        each.on(max(days)).tidy()
    merge(clone, other)
    assert not any((report.digests or report.archived) for report in (clone.tidy(), other.tidy()))
    periods = [name[:-14] for name in clone.digests()]
    assert len(periods) == len(set(periods)) and list(other.digests()) == list(clone.digests())
    assert {each.id for each in written} <= {each.id for each in other.lore.list(all=True)}
    assert sum(each.title.startswith("The bank") for each in clone.lore.list()) == 1


@pytest.mark.parametrize("change", [lambda lore, id: lore.edit(id, cues=["retry"]), lambda lore, id: lore.accept(id)])
def test_two_clones_never_each_archive_the_duplicate_that_the_other_kept(clone, change):
    first, second = (clone.on(day).lore.note(f"Stripe sends each webhook twice{'.' * day}") for day in (0, 1))
    clone.repo.commit()
    other = clone.another("laptop")
    change(other.lore, second.id)
    assert [each.record.id for each in clone.tidy().archived] == [second.id] and not other.tidy().archived
    merge(clone, other)
    assert [each.id for each in clone.lore.list(kind="note")] == [first.id]


def test_the_same_work_gives_the_same_bytes_whoever_tidies_and_when(clone):
    for day in (0, 0.2, 1):
        clone.on(day).done(f"Shipped part {day}")
    clone.repo.commit()
    other = clone.another("laptop")
    other.repo.git("config", "user.email", "other@example.com")
    for day in (1, 2, 35, 200):
        clone.on(day).tidy()
    other.on(700).tidy()
    assert all(clone.digests(folder) == other.digests(folder) != {} for folder in ("digests", "archive/digests"))


def test_emptying_a_folder_does_not_drag_another_branchs_new_record_into_the_archive(clone):
    clone.done("Shipped the ledger")
    (clone.repo.path / ".lore/notes/.gitkeep").unlink()
    clone.repo.commit()
    other = clone.another("laptop")
    new = other.on(40).lore.note("The bank rounds down")
    clone.tidy()
    merge(clone, other)
    assert new.id in clone.live()


def test_a_note_pinned_on_one_branch_and_archived_on_another_comes_back(clone):
    note = clone.done("Shipped the ledger, " + "after a long struggle " * 5)
    clone.repo.commit()
    other = clone.another("laptop")
    other.pin(note)
    clone.on(40).tidy()
    merge(clone, other)
    assert [each.record.id for each in clone.tidy().brought_back] == [note.id]
    assert note.id in clone.live() and is_idle(clone.tidy())
