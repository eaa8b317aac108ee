from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import Server

from teamlore import Lore
from teamlore.inbox import edit, verdicts
from teamlore.memory import add, brief, find
from teamlore.records.actor import Actor
from teamlore.store import archive
from teamlore.store.store import Store
from teamlore.transfer import importing
from teamlore.upkeep.lessons import lessons
from teamlore.upkeep.lessons.sameness import Lesson, same

TWICE = (
    "Stripe sends each webhook twice",
    "Stripe webhooks can be delivered twice, so handlers must be idempotent",
    "Watch out: Stripe delivers duplicate webhooks",
)
CLEAR = (
    "After switching branches you must clear the build cache",
    "Switching branches leaves a stale build cache; clear it",
    "Clear the build cache when switching branches",
)
KEEP = "Keep the build cache when switching branches"  # The opposite, in words that do not show it.


def hit(store, session, text=TWICE[0], **options):
    return add.note(store._replace(actor=Actor("codex", session)), text, **{"type": "gotcha", **options})


def hit_thrice(store, texts=TWICE, start=0, **options):
    return [hit(store, f"s{n}", text, **options) for n, text in enumerate(texts, start)]


def put_away(store, *records):
    with store.place.lock():
        for record in records:
            archive.put_away(store, record)


def test_three_sessions_make_one_proposal_with_the_three_as_evidence(store):
    notes = hit_thrice(store, paths=["src/billing/**"])
    hit(store, "s9", "Stripe webhooks can arrive out of order")
    assert len(lessons.propose(store, dry_run=True)) == 1
    assert verdicts.inbox(store) == []
    (rule,) = lessons.propose(store)
    assert verdicts.inbox(store) == [rule]
    assert (rule.status, rule.source, rule.paths) == ("proposed", "store", ("src/billing/**",))
    assert all(note.id in rule.evidence and note.title in rule.evidence for note in notes)
    assert "out of order" not in rule.body
    assert lessons.propose(store) == []
    assert verdicts.accept(store, rule.id).is_rule
    assert lessons.propose(store) == []


@pytest.mark.parametrize(
    ("occasions", "proposals"),
    [
        ([("s1", ""), ("s1", ""), ("s1", "")], 0),
        ([("s1", ""), ("s2", ""), ("s2", "")], 0),
        ([("", "t1"), ("", "t1"), ("", "t1")], 0),
        ([("", ""), ("", ""), ("", "")], 0),
        ([("s1", ""), ("s2", ""), ("s3", "")], 1),
        ([("", "t1"), ("", "t2"), ("", "t3")], 1),
        ([("s1", ""), ("", "t1"), ("s2", "t2")], 1),
    ],
)
@pytest.mark.parametrize("texts", [TWICE, TWICE[:1] * 3], ids=["reworded", "exact"])
def test_only_separate_sessions_or_tasks_count(store, at, texts, occasions, proposals):
    at("2026-03-02T09:00:00Z")
    for text, (session, task) in zip(texts, occasions, strict=True):
        hit(store, session, text, task=task)
    assert [rule.task for rule in lessons.propose(store)] == [""] * proposals


def test_an_exact_repeat_counts_without_changing_the_repository(repo, store, monkeypatch):
    first = hit(store, "")
    repo.commit()
    for task in ("t1", "t2", "t3"):
        monkeypatch.setenv("TEAMLORE_TASK", task)
        assert hit(store, "").id == first.id
    assert repo.status() == ""
    (rule,) = lessons.propose(store)
    assert all(f"task t{n}" in rule.evidence for n in (1, 2, 3))


def test_with_no_session_three_days_count(store, at):
    for day in (2, 9, 16):
        assert lessons.propose(store) == []
        at(f"2026-03-{day:02}T09:00:00Z")
        add.note(store, TWICE[0], type="gotcha")
    assert len(lessons.propose(store)) == 1


@pytest.mark.parametrize(
    "texts",
    [
        ("Use pnpm, not npm", "Don't use npm, use pnpm", "Use npm, not pnpm"),
        ("Webhooks are sent twice", "Stripe webhooks are sent twice", "GitHub webhooks are sent twice"),
        [f"The import fails on row {n}" for n in (17, 204, 9)],
        [f"The {name} tests need Redis running" for name in ("billing", "search", "login")],
    ],
)
def test_other_lessons_are_not_lumped(store, texts):
    hit_thrice(store, texts)
    assert lessons.propose(store) == []


def test_imported_and_archived_notes_count_but_rejected_ones_do_not(store):
    rows = [{"kind": "note", "type": "gotcha", "title": text, "session": f"s{n}"} for n, text in enumerate(TWICE)]
    notes = importing.import_files(store, (), rows=rows)
    put_away(store, notes[0])
    verdicts.reject(store, notes[1].id)
    assert lessons.propose(store) == []
    verdicts.accept(store, notes[1].id)
    assert len(lessons.propose(store)) == 1


def test_an_accepted_rule_is_given_in_place_of_its_notes(repo, store):
    notes = [hit(store, f"s{n}", task=f"T{n}") for n in range(4)]
    other = hit(store, "s9", "Stripe webhooks can arrive out of order", task="T3")
    (rule,) = lessons.propose(store)
    verdicts.accept(store, rule.id)
    assert {each.id for each in brief.brief(store, task="T3").records} == {rule.id, other.id}
    assert all(find.show(store, note.id).is_muted for note in notes)
    assert "duplicate" not in [each.code for each in Lore.open(repo.path).check()]


def test_accepting_a_lesson_never_mutes_a_note_that_may_say_the_opposite(store):
    texts = (*CLEAR[:2], KEEP)
    notes = hit_thrice(store, texts)
    (rule,) = lessons.propose(store)
    assert all(text in rule.body for text in texts)
    verdicts.accept(store, rule.id)
    assert [note.title for note in notes if find.show(store, note.id).is_muted] == [rule.title]


def test_an_accepted_rule_does_not_absorb_later_sightings_that_may_say_the_opposite(store, at):
    at("2026-03-02T09:00:00Z")
    hit_thrice(store, CLEAR)
    verdicts.accept(store, lessons.propose(store)[0].id)
    at("2026-03-03T09:00:00Z")
    assert same(Lesson(CLEAR[0]), Lesson(KEEP))
    (note, *_) = hit_thrice(store, [KEEP] * 3, start=3)
    assert not find.show(store, note.id).is_muted
    assert [each.title for each in lessons.propose(store)] == [KEEP]
    assert lessons.propose(store) == []


def test_a_rule_that_was_narrowed_leaves_the_notes_outside_it(repo, store):
    notes = [hit(store, f"s{n}", paths=[f"src/{n}/**"]) for n in range(3)]
    (rule,) = lessons.propose(store)
    repo.write(rule.file, repo.read(rule.file).replace("src/2/**", "src/3/**"))
    verdicts.accept(store, rule.id)
    assert [find.show(store, note.id).is_muted for note in notes] == [True, True, False]


def test_a_private_draft_is_accepted_in_the_persons_name(store):
    hit_thrice(store, private=True)
    (draft,) = lessons.propose(store)
    assert verdicts.accept(store, draft.id).accepted.by == "dev@example.com"


def test_a_rejected_proposal_never_comes_back(store):
    notes = hit_thrice(store)
    (rule,) = lessons.propose(store)
    edit.edit(store, rule.id, edit.Changes(title="Make handlers safe to repeat"))
    put_away(store, verdicts.reject(store, rule.id))
    hit(store, "s4")
    assert lessons.propose(store) == []
    for note in notes:
        edit.forget(store, note.id)
    again = ("Each Stripe webhook is sent twice", "Stripe sends webhooks twice", "Stripe delivers every webhook twice")
    assert [lessons.notice(store, note) for note in hit_thrice(store, again, start=5)] == [[], [], []]
    assert lessons.propose(store) == []


@pytest.mark.parametrize(
    ("rule", "options", "proposals"),
    [
        ("Use pnpm, not npm.", {}, 0),
        ("Never use pnpm; use npm", {}, 1),
        ("Use npm, not pnpm", {}, 1),
        ("Use pnpm, not npm", {"task": "t9"}, 1),
        ("Use pnpm, not npm", {"paths": ["docs/**"]}, 1),
    ],
)
def test_a_rule_that_says_it_already_leaves_nothing_to_propose(store, rule, options, proposals):
    add.decide(store, rule, why="One lockfile", **options)
    hit_thrice(store, ["Use pnpm, not npm"] * 3, paths=["web/**"])
    assert len(lessons.propose(store)) == proposals


def test_two_clones_write_the_same_file(repo, store, tmp_path, at):
    hit_thrice(store)
    repo.commit()
    other = repo.clone(tmp_path / "other")
    other.git("config", "user.email", "other@example.com")
    hit(store, "s0a", "Stripe sends every webhook twice", private=True)
    (rule,) = lessons.propose(store)
    at("2031-01-01T00:00:00Z")
    lessons.propose(Store.open(str(other.path), Actor("claude-code", "s7")))
    assert other.read(rule.file) == repo.read(rule.file)


def test_one_private_note_makes_the_proposal_private(repo, store):
    hit_thrice(store, TWICE[:2])
    repo.commit()
    hit(store, "s3", TWICE[2], private=True)
    (draft,) = lessons.propose(store)
    assert (draft.source, repo.status()) == ("private", "")
    edit.forget(store, draft.id)
    assert lessons.propose(store) == []


def test_a_private_run_leaves_the_repository_alone(repo, store):
    hit_thrice(store)
    repo.commit()
    assert (lessons.propose(store, private=True), repo.status()) == ([], "")


def test_a_draft_that_nobody_saw_returns_after_three_more(store, at):
    at("2026-03-02T09:00:00Z")
    hit_thrice(store, private=True)
    assert len(lessons.propose(store)) == 1
    at("2026-04-02T09:00:00Z")
    hit_thrice(store, TWICE[:2], start=3, private=True)
    assert lessons.propose(store) == []
    hit(store, "s8", private=True)
    assert lessons.propose(store) == verdicts.inbox(store) != []


def test_saving_the_third_proposes_at_once(repo, store):
    hit_thrice(store, TWICE[:2])
    hit_thrice(store, ["Never edit the lockfile by hand"] * 2)
    said = repo.lore("note", TWICE[2], "--type", "gotcha", env={"CODEX_THREAD_ID": "s3"}).stdout
    (rule,) = verdicts.inbox(store)
    assert f"teamlore show {rule.id}" in said
    with Server(repo.path) as server:
        server.call("remember", text="Never edit the lockfile by hand", type="gotcha", task="t1")
    assert len(verdicts.inbox(store)) == 2


@pytest.mark.parametrize(
    ("name", "least_joined", "most_lumped"), [("lessons.txt", 123, 17), ("lessons-held-out.txt", 32, 7)]
)
def test_rewordings_are_joined_and_near_misses_are_not(name, least_joined, most_lumped):
    joined, lumped = [], []
    for paragraph in Path(__file__).with_name(name).read_text("utf-8").strip().split("\n\n")[1:]:
        lines = paragraph.split("\n")
        alike, others = [Lesson(line) for line in lines[:3]], [Lesson(line[2:]) for line in lines[3:]]
        joined += [same(a, b) for a, b in combinations(alike, 2)]
        lumped += [same(a, b) for a in alike for b in others]
    print(f"{name}: joined {sum(joined)} of {len(joined)}, lumped {sum(lumped)} of {len(lumped)}")
    assert sum(joined) >= least_joined
    assert sum(lumped) <= most_lumped


WORDS = st.sampled_from(
    [
        "use",
        "not",
        "never",
        "before",
        "after",
        "the",
        "pnpm",
        "npm",
        "to",
        ",",
        ".",
        "5",
        "10",
        "`x`",
        "fails",
        "first",
        "Stripe",
        "é",
        "日本",
        "without",
    ]
)
SENTENCES = st.lists(WORDS, max_size=8).map(" ".join) | st.text(max_size=30)


@given(SENTENCES, SENTENCES)
def test_sameness_does_not_depend_on_which_came_first(one, other):
    assert same(Lesson(one), Lesson(other)) == same(Lesson(other), Lesson(one))
