"""What goes to the archive, and what never does."""

import os
import time
from datetime import UTC, datetime

import pytest
from conversations.samples import append, claude
from hypothesis import given
from hypothesis import strategies as st
from upkeep.story import START, Clone, is_idle

from teamlore.conversations.capture import capture
from teamlore.store import usage
from teamlore.tasks import task_list, task_states
from teamlore.upkeep.duplicates import words


@pytest.fixture
def clone(bare, monkeypatch):
    return Clone.begin(bare, monkeypatch)


def test_a_done_note_is_spent_after_30_days_and_moves_byte_for_byte(clone):
    note = clone.done("Shipped the ledger")
    saved = clone.repo.write(
        note.file, clone.repo.read(note.file).replace("\n", "\r\n").encode("utf-8-sig")
    ).read_bytes()
    assert clone.on(29.99).archives() == set()
    assert clone.on(30).archives() == {note.id}
    assert (clone.repo.path / note.file.replace(".lore/", ".lore/archive/")).read_bytes() == saved
    assert note.id not in [hit.id for hit in clone.lore.search("ledger")]
    assert note.id in [hit.id for hit in clone.lore.search("ledger", all=True)]


def test_what_is_live_stays_however_old_it_is(clone):
    lore = clone.lore
    old = lore.decide("Keep money in floats", "It is simple")
    middle = lore.decide("Keep money in decimals", "Floats drift", supersedes=old.id)
    rule = lore.decide("Keep amounts in integer cents", "Decimals are slow", supersedes=middle.id)
    proposal = type(lore).open(clone.repo.path, agent="test-agent").decide("Use UUIDs for invoices", "They merge")
    question, handoff = lore.ask("Which bank do we export to?").question, lore.handoff("The export is half done")
    task = task_list.add(clone.store, "Export the ledger")
    notes = [lore.note(f"A {type} about the ledger", type=type) for type in ("fact", "gotcha", "preference", "pending")]
    clone.pin(pinned := clone.done("Shipped the ledger"))
    broken = clone.repo.write(".lore/notes/x-aaaaaaaaaa.md", "---\ntype: done\ncreated: 2020-01-01\n<<<<<<< ours\n")
    undated = clone.repo.write(".lore/notes/y-bbbbbbbbbb.md", "---\nid: bbbbbbbbbb\ntype: done\n---\nNo date\n")

    assert clone.on(2000).archives() == set()
    assert {each.id for each in (rule, proposal, question, handoff, task, pinned, *notes)} <= clone.live()
    assert broken.exists() and undated.exists()
    assert [hit.id for hit in lore.search("floats", kind="decision")] == [rule.id]


def test_what_is_over_goes_in_its_own_time(clone):
    lore = clone.lore
    closed, answered = lore.handoff("All done", done=True), lore.ask("Which bank do we export to?").question
    rejected = lore.decide("Keep money in floats", "It is simple")
    clone.repo.git("switch", "-qc", "spike")
    abandoned = lore.handoff("The spike is half done")
    clone.repo.git("switch", "-q", "main")
    clone.on(20).lore.answer(answered.id, "The Dutch one")
    lore.reject(rejected.id)
    assert clone.on(31).archives() == {closed.id}
    assert clone.on(51).archives() == {answered.id}
    assert clone.on(111).archives() == {rejected.id}
    clone.repo.git("branch", "-D", "spike")
    assert clone.archives() == {abandoned.id}


def test_an_open_task_keeps_what_it_needs(clone):
    store, lore = clone.store, clone.lore
    first, unrelated = task_list.add(store, "Design the schema"), task_list.add(store, "Rename the logo file")
    second = task_list.add(store, "Export the ledger", after=[first.id])
    for task in (first, unrelated):
        task_states.finish(store, task.id, "It went well")
    answer = lore.answer(lore.ask("Which bank do we export to?", task=second.id).question.id, "The Dutch one")
    handoffs = [lore.handoff(f"Attempt {number} failed", task=second.id) for number in (1, 2)]
    pending = lore.note("The bank has yet to send a sample", type="pending", task=second.id)
    needed = {each.id for each in (first, second, answer, pending, *handoffs)}

    gone = clone.on(200).archives()
    assert unrelated.id in gone and not gone & needed
    task_states.finish(store, second.id, "Exported")
    assert clone.on(231).archives() >= needed


def test_a_restored_record_gets_a_fresh_start(clone):
    note = clone.done("Shipped the ledger")
    usage.note(clone.on(40).store.place, "restored", [note.id])
    assert clone.on(69).archives() == set()
    assert clone.on(70).archives() == {note.id}


def test_two_files_with_one_id_wait_for_a_person(clone):
    note = clone.done("Shipped the ledger")
    clone.repo.write(f".lore/notes/copy-{note.id}.md", clone.repo.read(note.file))
    assert clone.on(40).archives() == set()


def test_facts_fade_by_disuse_and_not_by_age_or_absence(clone):
    used, unused = (clone.lore.note(text, private=True) for text in ("The bank rounds down", "The fax needs a 9"))
    clone.lore.note("Write short commit messages", type="preference", private=True)
    clone.pin(clone.lore.note("The office is shut in August", private=True))
    clone.repo.commit()
    clone.work(range(1, 10), used.id)
    assert clone.on(400).archives() == set()
    clone.work(range(400, 425), used.id)
    assert clone.on(425).archives() == {unused.id}


def test_disuse_is_counted_from_when_this_clone_began_to_count(clone):
    note = clone.lore.note("The fax needs a 9", private=True)
    clone.work(range(400, 440))
    assert clone.on(489).archives() == set()
    assert clone.on(491).archives() == {note.id}


def test_an_old_note_that_has_only_just_arrived_does_not_fade(clone):
    today = (datetime.now(UTC) - START).days
    settled, pulled = (
        clone.on(today - 300).lore.note(text, private=True) for text in ("The fax needs a 9", "The lift is slow")
    )
    os.utime(clone.repo.path / settled.file, (time.time() - 300 * 86_400,) * 2)
    clone.work(range(today - 200, today - 160))
    assert clone.on(today + 0.5).archives() == {settled.id}
    assert pulled.id in clone.live()


def test_one_persons_disuse_never_archives_a_shared_note(clone):
    for n, paths in enumerate(((), "src/job.py", "src/not-yet-pushed/**")):
        clone.lore.note(f"Job {n} is slow", type="gotcha", paths=paths)
    own = clone.lore.note("The fax needs a 9", private=True)
    clone.repo.write("src/job.py", "x")
    clone.repo.commit()
    clone.work(range(1, 40))
    assert clone.on(300).archives() == {own.id} and clone.repo.status() == ""


def test_a_task_that_a_plan_finished_is_archived_by_the_date_of_its_commit(clone, monkeypatch):
    plan = '{"userStories": [{"id": "US-1", "title": "Store a refund", "passes": true}]}'
    (task,) = clone.lore.import_(clone.repo.write("prd.json", plan))
    monkeypatch.setenv("GIT_AUTHOR_DATE", START.isoformat())
    clone.repo.commit()
    assert task.id not in clone.on(29).archives()
    assert task.id in clone.on(31).archives()


def test_the_handoff_of_a_renamed_branch_is_not_archived(clone):
    handoff = clone.lore.handoff("Half of the invites are done")
    clone.repo.git("branch", "-m", "trunk")
    assert handoff.id not in clone.on(100).archives()


def test_a_note_fades_when_its_code_is_deleted_but_not_when_it_moves_or_is_unwritten(clone):
    for name in ("src/fax/send.py", "src/mail/send.py", "src/sms/send.py", "app/[id]/page.js", "build.gradle"):
        clone.repo.write(name, f"The code of {name}\n" * 5)
    scopes = ("src/fax/**", "app/[id]/**", "*.gradle", "src/mail/**", "src/later/**", ["src/fax/**", "src/sms/**"])
    notes = [clone.lore.note(f"Mind the queue {n}", type="gotcha", paths=paths) for n, paths in enumerate(scopes)]
    clone.lore.decide("Faxes are sent at night", "It is cheaper", paths="src/fax/**")
    clone.repo.commit()
    clone.repo.git("rm", "-rq", "src/fax", "app", "build.gradle")
    clone.repo.git("mv", "src/mail", "src/post")
    assert clone.on(40).archives() == set()
    clone.repo.commit()
    assert clone.archives() == {note.id for note in notes[:3]}


def test_a_note_on_code_that_git_never_had_fades_once_nothing_calls_for_it(clone):
    repo = clone.repo
    repo.write(".gitignore", "dist/\n*.pem\n")
    repo.commit()
    repo.git("switch", "-qc", "spike")
    repo.write("src/spike/x.py", "x")
    repo.commit()
    repo.git("switch", "-q", "main")
    (repo.path / "vendor/lib").mkdir(parents=True)
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor/lib")
    scopes = ("src/fax/**", "src/used/**", "src/spike/**", "dist/**", "dist", "*.pem", "vendor/lib/src/**")
    lost, used, *_ = [
        clone.lore.note(f"Mind the queue {n}", paths=paths, private=True) for n, paths in enumerate(scopes)
    ]
    clone.work([50], used.id)
    assert clone.on(89).archives() == set()
    assert clone.on(90).archives() == {lost.id}


def test_tidy_in_one_worktree_takes_nothing_that_another_relies_on(clone):
    repo, other = clone.repo, clone.repo.path.parent / "other"
    repo.write("src/fax/send.py", "x")
    rule, task = (
        clone.lore.decide("Keep money in floats", "It is simple"),
        task_list.add(clone.store, "Export the ledger"),
    )
    note = clone.lore.note("The fax needs a 9", paths="src/fax/**", private=True)
    repo.commit()
    repo.git("worktree", "add", "-q", str(other))
    repo.git("rm", "-rq", "src/fax")
    repo.commit()
    clone.on(1).lore.reject(rule.id)
    task_states.finish(clone.store, task.id)

    assert not clone.on(100).archives() & {rule.id, task.id, note.id}
    assert {each.id for each in type(clone.lore).open(other).list()} & {rule.id, task.id, note.id} == {note.id}
    repo.git("worktree", "remove", "--force", str(other))
    assert clone.archives() == {rule.id, task.id, note.id}


def test_files_that_were_named_by_hand_are_tidied_too(clone):
    write = clone.repo.write
    write(".lore/tasks/export.md", "---\nstatus: done\ncreated: 2030-01-01\n---\n# Export the ledger\n")
    write(".lore/handoffs/h1.md", "---\nid: abcdefgh23\nstatus: closed\ncreated: 2030-01-01\n---\n# Half done\n")
    for name in ("bank", "rounding"):
        write(f".lore/notes/{name}.md", "The bank rounds down\n")
    before = {each.id for each in clone.lore.list(all=True)}
    assert len(clone.archives()) == 3 and is_idle(clone.tidy())
    assert before <= {each.id for each in clone.lore.list(all=True)}


@pytest.mark.parametrize("header", ["", "id: abcdefgh2{}\n"])
def test_a_name_that_is_used_again_hides_nothing(clone, header):
    animals = ("quokka", "wombat", "numbat")
    for n, animal in enumerate(animals, 2):
        text = f"---\n{header.format(n)}type: done\ncreated: 2030-0{n}-01\n---\nFed the {animal}\n"
        clone.repo.write(".lore/notes/today.md", text)
        planned = clone.tidy(dry_run=True)
        assert len(clone.archives()) == sum(each.record.kind == "note" for each in planned.archived)
    assert all(clone.lore.search(animal, kind="note", all=True) for animal in animals)
    assert is_idle(clone.tidy())


def test_old_usage_is_condensed_and_gives_the_same_figures(clone):
    notes = [clone.lore.note(f"Mind the queue {n}") for n in range(3)]
    for n in range(200):
        usage.note(clone.on(n / 1440).store.place, "given", [notes[n % 2].id], session=f"s{n % 3}", tokens=n)
        usage.note(clone.store.place, "refused" if n < 5 else "found", ["something"], session="s0")
    figures, (log,) = clone.on(40).lore.stats(), clone.private.glob("usage/*")
    size = log.stat().st_size
    clone.tidy()
    assert clone.lore.stats() == figures and figures.edits_refused == 5
    assert log.stat().st_size < size / 10


def test_duplicates_merge_and_stay_findable(clone):
    first = clone.lore.note("Don't run the migrations on Fridays", cues=["deploy", "weekend"])
    again = clone.on(1).lore.note("Note: do **not** run  migrations on Fridays.")
    for options in ({"paths": "src/**"}, {"task": "T1"}, {"private": True}, {"type": "preference"}):
        clone.lore.note("Don't run the migrations on Fridays", **options)
    (moved,) = clone.tidy().archived
    assert (moved.record.id, moved.why) == (again.id, f"a duplicate of {first.id}")
    assert again.id in [hit.id for hit in clone.lore.search("migrations", all=True)]
    assert is_idle(clone.tidy())


def test_the_use_of_a_merged_duplicate_keeps_the_other_alive(clone):
    first, again = clone.lore.note("The bank rounds down"), clone.on(1).lore.note("The bank rounds down.")
    clone.work(range(100, 140), again.id)
    assert clone.on(200).archives() == {again.id}
    assert is_idle(clone.tidy()) and first.id in clone.live()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Retry 3 times", "Retry 5 times"),
        ("The offset is -1", "The offset is 1"),
        ("Wait 1.5 s", "Wait 15 s"),
        ("It needs Node >= 20", "It needs Node <= 20"),
        ("The cache is safe to delete", "The cache is not safe to delete"),
        ("Run lint before tests", "Run tests before lint"),
        ("Pass -r to it", "Pass -R to it"),
        ("Import User from there", "Import user from there"),
        ("Run `git add .`", "Run `git add`"),
        ("Run it in .", "Run it in"),
        ("Match *.py files", "Match .py files"),
        ("Ask the DBA first. Deploy later", "Ask the DBA. First deploy later"),
        ("Few tests need it", "A few tests need it"),
        ("重试三次", "重试五次"),
    ],
)
def test_notes_that_differ_in_meaning_are_not_duplicates(one, other):
    assert words(one) != words(other)


@given(st.text(), st.integers(), st.integers())
def test_a_different_number_is_never_a_duplicate(text, one, other):
    assert (words(f"{text} {one} {text}") == words(f"{text} {other} {text}")) == (one == other)


def test_an_archived_conversation_is_found_is_not_captured_twice_and_can_go_on(clone, tmp_path):
    transcript = append(
        tmp_path / "t.jsonl", claude("user", "Why is the quokka slow?"), claude("assistant", "It naps.")
    )
    talk = capture(clone.store, "claude", "s1", transcript)
    imported = clone.talk("wombat", "Why is the wombat slow?", "It digs.")
    assert clone.on(100).archives() == {talk.id, imported.id}
    assert not clone.lore.search("quokka", kind="session")
    assert [hit.turn for hit in clone.lore.search("quokka", kind="session", all=True)] == [1]

    before = clone.files()
    capture(clone.store, "claude", "s1", transcript)
    assert clone.lore.import_(tmp_path / "wombat.jsonl") == [] and clone.files() == before

    append(tmp_path / "t.jsonl", claude("user", "Wake the quokka", timestamp="2031-04-16T12:00:00Z"))
    capture(clone.store, "claude", "s1", transcript)
    assert sorted(hit.turn for hit in clone.lore.search("quokka", kind="session")) == [1, 3]
    assert clone.on(101).archives() == set() and len(list(clone.private.glob(f"**/sessions/*{talk.id}.md"))) == 1


@pytest.mark.parametrize("day", [1, 200])
def test_a_forgotten_conversation_leaves_no_words_in_digests_or_the_archive(clone, day):
    talk, other = clone.talk("quokka", "Plan the quokka party", "Planned."), clone.talk("wombat", "Feed it", "Fed.")
    clone.on(day).tidy()
    clone.lore.forget(talk.id)
    assert not any(b"quokka" in text for text in clone.files().values())
    assert not clone.lore.search("quokka", all=True)
    assert any(other.id in digest.body for digest in clone.tidy().digests)
