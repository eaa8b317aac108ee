"""Digests, the core summary, and the command."""

import time
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from upkeep.story import START, Clone, is_idle

from teamlore.errors import LoreError
from teamlore.records import file as record_format
from teamlore.records.record import Record
from teamlore.upkeep import digest_text


@pytest.fixture
def clone(bare, monkeypatch):
    return Clone.begin(bare, monkeypatch)


def days(clone):
    """The titles in each live digest, by its day."""
    return {
        name[:10]: [line[8:].rpartition(" [")[0] for line in text.decode().split("\n") if line.startswith("- Done: ")]
        for name, text in clone.digests().items()
    }


def test_a_day_that_is_over_gets_one_digest_that_links_to_its_finished_work(clone):
    done = clone.done("Invites now carry a TZID")
    closed = clone.lore.handoff("Half of the old invites are backfilled")
    still_open = clone.lore.handoff("Only the Outlook invites are left")
    asked = clone.lore.ask("Should cancelled invites be backfilled too?").question
    clone.lore.answer(asked.id, "No, leave them")
    fact = clone.lore.note("Outlook ignores floating times")
    assert not clone.tidy().digests

    (digest,) = clone.on(1).tidy().digests
    assert digest.file == f".lore/digests/2031-01-06-{digest.id}.md"
    text = clone.lore.show(digest.id).body
    assert all(f"[{each.id}]" in text for each in (done, closed, asked)) and "No, leave them" in text
    assert still_open.id not in text and fact.id not in text
    assert digest.id in [hit.id for hit in clone.lore.search("invites TZID", kind="digest")]
    assert is_idle(clone.tidy())


def test_a_late_member_gets_a_new_digest_and_the_old_one_is_kept(clone):
    clone.done("Invites now carry a TZID")
    clone.lore.handoff("Half of the old invites are backfilled")
    clone.on(1).tidy()
    before = clone.digests()
    clone.lore.handoff("All are backfilled")
    clone.tidy()
    (text,) = clone.digests().values()
    assert b"Half of the old" in text and b"TZID" in text
    assert clone.digests("archive/digests") == before


def test_a_forgotten_note_leaves_the_live_digests(clone):
    clone.done("Shipped the ledger")
    wrong = [clone.on(day).done(f"Shipped the payroll on day {day}") for day in (0, 1)]
    clone.on(2).tidy()
    for note in wrong:
        clone.lore.forget(note.id)
    clone.tidy()
    assert days(clone) == {"2031-01-06": ["Shipped the ledger"]}
    assert is_idle(clone.tidy())


def test_one_run_after_months_away_does_it_all_and_the_dry_run_foretells_it(clone):
    notes = [clone.on(day).done(f"Shipped part {day} of the ledger") for day in (0, 1, 40, 100, 195)]
    talk = clone.on(2).talk("ledger", "Why does the ledger round down?", "Because of the bank's rule.")
    before = clone.files()

    planned = clone.on(200).tidy(dry_run=True)
    assert clone.files() == before and not list(clone.private.glob("backups/*"))
    assert not (clone.repo.path / ".lore/local/core.md").exists()
    report = clone.tidy()
    assert [each.id for each in report.digests] == [each.id for each in planned.digests]
    assert [(m.record.id, m.why) for m in report.archived] == [(m.record.id, m.why) for m in planned.archived]

    # The second quarter ended under 30 days ago, so its days are still there one by one.
    assert [name[:-14] for name in clone.digests()] == ["2031-04-16", "2031-07-20", "2031-Q1"]
    quarter = list(clone.digests().values())[-1].decode()
    assert all(name[-13:-3] in quarter for name in clone.digests("archive/digests"))
    assert set(before.values()) <= set(clone.files().values())
    assert [each.id in clone.live() for each in (*notes, talk)] == [False] * 4 + [True, False]
    assert {each.id for each in (*notes, talk)} <= {hit.id for hit in clone.lore.search("ledger", 50, all=True)}
    assert any(name.startswith("private/") for name in zipfile.ZipFile(report.backup.file).namelist())
    assert is_idle(clone.tidy())


def test_a_late_arrival_in_a_folded_quarter_is_folded_too(clone):
    clone.done("Shipped the ledger")
    clone.on(200).tidy()
    late = clone.on(0).done("Shipped the payroll, on a branch that was merged late")
    clone.on(201).tidy()
    (quarter,) = clone.digests().values()
    assert late.id.encode() in quarter and b"Shipped the ledger" in quarter
    assert is_idle(clone.tidy())


def test_a_backup_is_written_once_in_each_month(clone):
    clone.lore.note("Outlook ignores floating times")
    assert [bool(clone.on(day).tidy().backup) for day in (0, 0, 25, 26, 27, 200)] == [1, 0, 0, 1, 0, 1]


def test_nothing_private_reaches_the_repository(clone):
    clone.done("Shipped the ledger")
    note = clone.done("Interviewed at Zanzibar Ltd", private=True)
    talk = clone.talk("quokka", "Draft the quokka layoffs memo", "The quokka memo is drafted.")
    for day in (1, 200):
        clone.on(day).tidy()
        # The cache holds private records so that they can be searched.
        shared = [path for path in (clone.repo.path / ".lore").rglob("*") if path.is_file() and ".db" not in path.name]
        said = b"".join(path.name.encode() + path.read_bytes() for path in shared).decode().lower()
        assert "shipped the ledger" in said
        assert not any(word in said for word in ("zanzibar", "quokka", note.id, talk.id))
        (digest,) = (clone.private / "digests").glob("*.md")
        assert note.id in digest.read_text("utf-8") and talk.id in digest.read_text("utf-8")


def test_a_private_tidy_leaves_git_clean_and_says_what_is_due(clone):
    shared, own = clone.done("Shipped the ledger"), clone.done("Read the bank's manual", private=True)
    for day in range(3):
        clone.on(day).lore.note(f"Never run the migrations by hand, said for time {'!' * day}", type="gotcha")
    clone.repo.commit()
    report = clone.on(40).tidy(private=True)
    assert clone.repo.status() == "" and report.backup
    assert shared.id in clone.live() and own.id not in clone.live()
    assert "1 digest to write" in report.due
    clone.tidy()
    assert clone.tidy(private=True).due == ""


def test_the_core_summary_is_small_feeds_the_brief_and_can_be_made_again(clone):
    clone.lore.decide("Keep amounts in integer cents", "Floats drift")
    for number in range(20):
        clone.on(number / 100).done(f"Shipped part {number} of the ledger, " + "at length " * 40)
    clone.on(1).tidy()
    core = clone.repo.path / ".lore/local/core.md"
    text = core.read_bytes()
    assert len(text) < 1000 and "Shipped part 19" in clone.lore.brief().text
    core.unlink()
    assert clone.tidy().core and core.read_bytes() == text
    clone.on(60).tidy()
    assert "Shipped" not in clone.lore.brief().text


def test_the_core_summary_is_given_when_nothing_else_is(clone):
    note = clone.done("Fed the quokka")
    clone.on(1).tidy()
    brief = clone.lore.brief()
    assert not brief.records and note.title in brief.text
    assert all(len(clone.lore.brief(budget=n).text.encode()) <= 4 * n for n in range(1, 90, 3))


def test_tidy_asks_for_a_commit_only_when_git_sees_the_store(bare):
    bare.lore("init", "--local", "--agents", "none")
    bare.write(".lore/notes/old.md", "---\ntype: done\ncreated: 2020-01-01\n---\nFed the quokka\n")
    assert "git commit" not in (said := bare.lore("tidy")).stdout + said.stderr and "Archived" in said.stdout


def test_a_session_starts_with_the_core_summary_less_what_was_taken_back(clone):
    kept, forgotten, rejected = (clone.done(f"Fed the {animal}") for animal in ("quokka", "wombat", "numbat"))
    clone.on(1).tidy()
    clone.lore.forget(forgotten.id)
    clone.lore.reject(rejected.id)
    given = str(clone.repo.hook("SessionStart", source="startup"))
    assert kept.title in given and forgotten.title not in given and rejected.title not in given


def test_the_same_words_imported_from_three_sessions_are_a_lesson(clone):
    rows = [{"kind": "note", "type": "gotcha", "title": "Flush Redis between suites", "session": s} for s in "abc"]
    assert len(clone.lore.import_(rows)) == 3 and clone.lore.import_(rows[::-1]) == []
    assert len(clone.tidy().proposed) == 1


def test_a_crowded_day_still_has_a_short_digest_that_links_to_all(clone):
    rows = [{"kind": "note", "type": "done", "title": f"Moved table {n} " + "and so on " * 30} for n in range(120)]
    notes = clone.lore.import_([row | {"created": "2031-01-06"} for row in rows])
    clone.on(1).tidy()
    (text,) = clone.digests().values()
    assert len(text) < 7000 and all(each.id.encode() in text for each in notes)


def test_a_digest_that_a_formatter_or_a_person_has_touched_is_left_as_it_is(clone):
    clone.done("Shipped the ledger")
    (digest,) = clone.on(1).tidy().digests
    text = clone.repo.read(digest.file).replace("[", "\\[").replace("]", "\\]") + "\nA good day.\n"
    clone.repo.write(digest.file, text.replace("\n", "\r\n").encode("utf-16"))
    clone.repo.write(".lore/digests/retrospective.md", "# How the year went\n")
    assert is_idle(clone.tidy())
    clone.on(200).tidy()
    assert "retrospective.md" in clone.digests()


def test_a_damaged_digest_is_named_and_holds_nothing_else_up(clone):
    note = clone.done("Shipped the ledger")
    (digest,) = clone.on(1).tidy().digests
    damaged = clone.repo.write(digest.file, "<<<<<<< ours\n")
    done = clone.on(40).repo.lore("tidy")
    assert digest.file in done.stderr and damaged.read_text() == "<<<<<<< ours\n"
    assert note.id not in clone.live()


@given(st.lists(st.text(min_size=1).filter(str.strip), min_size=1, max_size=40))
def test_a_digest_reads_back_and_links_to_its_members_whatever_they_say(titles):
    members = [Record(f"note{n:06}", "note", title, "active", type="done") for n, title in enumerate(titles)]
    digest = digest_text.of_day(START.date(), members)
    read, problems = record_format.read(record_format.write(digest), "digest.md", "digest")
    assert (read.id, read.body, problems) == (digest.id, digest.body, [])
    assert digest_text.linked(read) == {member.id for member in members}


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Pacific/Kiritimati"])
def test_the_machines_time_zone_changes_no_day(clone, monkeypatch, zone):
    if not hasattr(time, "tzset"):
        pytest.skip("the time zone cannot be set from here")
    try:
        monkeypatch.setenv("TZ", zone)
        time.tzset()
        clone.on("2031-03-01T23:30-08:00").done("Late in the west")
        clone.on("2031-03-02T00:30+14:00").done("Early in the east")
        for name, created in (
            ("Date", "2031-03-01"),
            ("Bare", "2031-03-01T23:59"),
            ("Offset", "2031-03-02T01:00+02:00"),
        ):
            clone.repo.write(f".lore/notes/{name}.md", f"---\ntype: done\ncreated: {created}\n---\n{name}\n")
        clone.on("2031-03-02T23:59:59Z").tidy()
        assert days(clone) == {"2031-03-01": ["Date", "Early in the east", "Offset", "Bare"]}
        clone.on("2031-03-03T00:00:00Z").tidy()
        assert days(clone)["2031-03-02"] == ["Late in the west"]
    finally:
        monkeypatch.delenv("TZ")
        time.tzset()


@pytest.mark.parametrize(
    ("zone", "day", "starts", "ends"),
    [
        ("America/New_York", "2031-03-09", "2031-03-09T05:00", "2031-03-10T04:00"),  # 23 hours.
        ("America/New_York", "2031-11-02", "2031-11-02T04:00", "2031-11-03T05:00"),  # 25 hours.
        ("America/Santiago", "2022-09-11", "2022-09-11T04:00", "2022-09-12T03:00"),  # It had no midnight.
        ("Australia/Lord_Howe", "2022-10-02", "2022-10-01T13:30", "2022-10-02T13:00"),  # Half an hour is saved.
    ],
)
def test_the_teams_day_follows_daylight_saving(clone, zone, day, starts, ends):
    def second_before(stamp):
        return (START.fromisoformat(stamp) - START.resolution * 1_000_000).isoformat()

    clone.repo.write(".lore/config.toml", f'format = 1\n[tidy]\nzone = "{zone}"\n')
    for title, at in (("Eve", second_before(starts)), ("First", starts), ("Last", second_before(ends)), ("Next", ends)):
        clone.on(at).done(title)
    clone.repo.write(".lore/notes/dated.md", f"---\nid: zzzz\ntype: done\ncreated: {day}\n---\nDated\n")
    clone.on(second_before(ends)).tidy()
    assert list(days(clone).values()) == [["Eve"]]
    clone.on(ends).tidy()
    assert len(days(clone)) == 2 and days(clone)[day] == ["First", "Dated", "Last"]


@pytest.mark.parametrize("zone", ["Mars/Olympus", "../etc", "America"])
def test_an_unknown_zone_is_refused_by_name(clone, zone):
    clone.repo.write(".lore/config.toml", f'format = 1\n[tidy]\nzone = "{zone}"\n')
    with pytest.raises(LoreError, match=r"config\.toml.*no such time zone"):
        clone.tidy()


def test_the_command_shows_its_plan_does_it_and_then_rests(clone):
    note = clone.done("Shipped the \x1b[31mledger")
    clone.repo.commit()
    clone.on(31)
    plan = clone.repo.lore("tidy", "--dry-run").stdout
    assert "Would archive 1 note" in plan and note.id in plan and "Would back up" in plan
    assert clone.repo.status() == "" and "\x1b" not in plan
    (archived,) = clone.repo.json("tidy")["archived"]
    assert (archived["id"], archived["reason"]) == (note.id, "done over 30 days ago")
    assert (clone.repo.path / archived["file"]).exists()
    assert clone.repo.lore("tidy").stdout == "Nothing is due.\n"
