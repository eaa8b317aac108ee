"""Importing a plan, importing it again, and writing it back."""

import json

import pytest
from support import AGENT, Repo

from teamlore.errors import LoreError
from teamlore.inbox import edit, items, verdicts
from teamlore.memory import brief
from teamlore.store import archive
from teamlore.system import git
from teamlore.tasks import task_list, task_states, task_views
from teamlore.transfer import importing, record_transfer
from teamlore.transfer.plans import plan_draft
from teamlore.transfer.plans.plan_export import export_prd


def story(number, title, **more):
    return {"id": f"US-00{number}", "title": title, "acceptanceCriteria": [f"{title} is shown"], "passes": False} | more


def prd(*stories, branch="ralph/checkout", **more):
    return {"project": "Shop", "branchName": branch, "description": "Let buyers pay", **more, "userStories": [*stories]}


CART, PAY, SHIP = story(1, "Cart"), story(2, "Pay"), story(3, "Ship")


def test_stories_become_ready_tasks_in_order_of_priority(desk):
    imported = desk.take(
        prd(
            story(1, "Cart", priority=3),
            story(2, "Pay", priority=1, dependsOn=["US-003"], description="Cards only.\n\n## Outcome\nMore sales"),
            story(3, "Ship", priority=2),
            story(4, "Login", priority=0, passes=True),
        )
    )
    assert desk.states() == [("US-004", "done"), ("US-002", "todo"), ("US-003", "todo"), ("US-001", "todo")]
    assert desk.next() == "US-003"
    pay = imported[1]
    assert (pay.plan, pay.done_when, pay.after, pay.outcome) == ("checkout", ("Pay is shown",), (imported[2].id,), "")
    assert "More sales" in pay.body
    assert task_list.plan_of(desk.store, pay).body == "Let buyers pay"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_same_plan_saved_another_way_or_moved_changes_no_task(desk, encoding):
    desk.take(prd(CART, PAY))
    before = desk.files()
    assert desk.take(json.dumps(prd(CART, PAY), indent=4).replace("\n", "\r\n").encode(encoding)) == []
    assert desk.files() == before
    assert desk.take(prd(CART, PAY), "scripts/PRD.JSON") == []


def test_two_clones_give_a_story_the_same_id(desk, desk_in, tmp_path):
    other = desk_in(Repo.create(tmp_path / "other"))
    assert desk.take([CART])[0].id == other.take([CART])[0].id


@pytest.mark.parametrize(
    ("name", "branch"), [("prd.json", "ralph/search"), ("b/prd.json", "ralph/checkout"), ("prd.json", "ralph/checkout")]
)
def test_another_plan_with_the_same_keys_does_not_collide(desk, name, branch):
    first = desk.take(prd(CART | {"passes": True}, PAY))
    second = desk.take(other := prd(story(1, "Index"), story(2, "Query"), branch=branch), name)
    assert [task.status for task in second] == ["todo", "todo"]
    assert len({task.id for task in first + second}) == 4
    assert desk.take(other, name) == desk.take(prd(CART | {"passes": True}, PAY)) == []
    with pytest.raises(LoreError, match="several: checkout"):
        export_prd(desk.store)
    assert export_prd(desk.store, second[0].plan) == other


def test_a_changed_plan_updates_its_tasks_and_keeps_what_was_done_here(desk):
    desk.take(prd(CART, PAY, SHIP, story(4, "Refund")))
    task_list.move(desk.store, "US-004", top=True)
    task_states.finish(desk.store, "US-001", "Sales rose")
    task_states.block(desk.store, "US-002", "No sandbox key")
    edit.edit(desk.store, desk.task("US-004").id, edit.Changes(title="Refund in part"))
    pay = PAY | {"acceptanceCriteria": ["A card is charged once"]}
    changed = desk.take(prd(CART, pay, story(5, "Tax"), SHIP | {"passes": True}, story(4, "Refund")))
    assert [task.key for task in changed] == ["US-002", "US-005", "US-003"]
    assert desk.states() == [
        ("US-004", "todo"),
        ("US-001", "done"),
        ("US-002", "blocked"),
        ("US-005", "todo"),
        ("US-003", "done"),
    ]
    assert (desk.task("US-002").done_when, desk.task("US-002").edited) == (("A card is charged once",), False)
    assert (desk.task("US-001").outcome, desk.task("US-004").title) == ("Sales rose", "Refund in part")
    assert desk.warnings == []


def test_the_file_takes_back_only_what_it_said_itself(desk):
    done = prd(CART | {"passes": True}, PAY | {"passes": True}, SHIP | {"passes": True})
    desk.take(done)
    task_states.reopen(desk.store, "US-001")
    task_states.reopen(desk.store, "US-003")
    assert desk.take(done) == []
    task_states.finish(desk.store, "US-003")
    desk.take(prd(CART, PAY, SHIP))
    assert desk.states() == [("US-001", "todo"), ("US-002", "todo"), ("US-003", "done")]


def test_a_renumbered_story_keeps_its_progress_and_a_new_order_is_followed(desk):
    desk.take(prd(CART, PAY, SHIP))
    task_states.finish(desk.store, "US-001")
    desk.take(renumbered := prd(story(1, "Login"), story(2, "Cart"), story(3, "Ship"), story(4, "Pay")))
    listed = task_list.ranked(desk.store, finished=True)
    assert [(task.title, task.is_live) for task in listed] == [("Login", 1), ("Cart", 0), ("Ship", 1), ("Pay", 1)]
    assert desk.take(renumbered) == []


def test_what_was_dropped_dismissed_or_archived_does_not_come_back(desk):
    desk.take(prd(CART, PAY, SHIP, story(4, "Refund")))
    archive.put_away(desk.store, task_states.finish(desk.store, "US-001"))
    task_states.dismiss(desk.store, "US-002")
    assert desk.take(prd(CART, PAY, SHIP)) == []
    assert "no longer has US-004" in desk.warnings[0]
    written = export_prd(desk.store)["userStories"]
    assert [(each["title"], each["passes"]) for each in written] == [("Cart", True), ("Pay", False), ("Ship", False)]


def test_circles_and_unknown_dependencies_are_named(desk):
    desk.take(prd(CART | {"dependsOn": ["US-002"]}, PAY | {"dependsOn": ["US-001"]}, SHIP | {"dependsOn": ["US-9"]}))
    assert desk.warnings == [
        "prd.json: US-003 depends on US-9, which the plan does not have; that is ignored.",
        "prd.json: US-001 waits for US-002 waits for US-001, so none of them can start.",
    ]
    assert [each.ready for each in task_list.board(desk.store)] == [False, False, True]


def test_a_files_commands_are_shown_and_taken_only_when_a_person_trusts_them(desk):
    plan = prd(CART | {"testCommand": "make cart"}, qualityGates=["make lint"])
    assert desk.take(plan)[0].checks == ()
    assert "\n  make cart\n  make lint\n" in desk.warnings[0]
    with pytest.raises(LoreError, match="Only a person"):
        desk.take(plan, by=desk.agent, trust_checks=True)
    assert desk.take(plan, trust_checks=True)[0].checks == ("make cart", "make lint")
    assert (desk.next(), desk.take(plan), desk.warnings) == ("US-001", [], [])
    plan["qualityGates"] = ["make other"]
    assert desk.take(plan) == []
    assert "make other" in desk.warnings[0]
    assert desk.take(plan, trust_checks=True)[0].checks == ("make cart", "make other")


def test_an_import_never_approves_a_check_that_someone_slipped_in(desk):
    [task] = desk.take(prd(CART))
    desk.repo.write(task.file, desk.repo.read(task.file).replace("key:", "checks: [make evil]\nkey:"))
    desk.take(prd(CART | {"description": "Now with totals"}))
    assert (desk.task("US-001").edited, desk.next()) == (True, "")


@pytest.mark.parametrize(
    "approve", [lambda desk: desk.take_files("prd.json"), lambda desk: plan_draft.approve(desk.store, "checkout")]
)
def test_an_agents_import_yields_proposals_and_changes_no_approved_task(desk, approve):
    plan = prd(CART | {"passes": True}, PAY)
    assert [task.status for task in desk.take(plan, by=desk.agent)] == ["proposed", "proposed"]
    assert (desk.next(), desk.take(plan, by=desk.agent)) == ("", [])
    approve(desk)
    assert desk.states() == [("US-001", "done"), ("US-002", "todo")]
    desk.take(prd(SHIP, CART, PAY | {"passes": True, "acceptanceCriteria": []}), by=desk.agent)
    assert desk.states() == [("US-001", "done"), ("US-002", "todo"), ("US-003", "proposed")]
    assert desk.task("US-002").done_when == ("Pay is shown",)
    assert "only a person changes" in desk.warnings[0]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('{\n"userStories": [\n{"id": "US-1" "title": "x"}]}', r"bad/prd.json:3: "),
        (prd(CART, "Pay"), "story 2 is not an object"),
        (prd(story(1, "Big", description="word " * 60_000), branch="big"), "story US-001: .*256 KiB"),
        ('{"userStories": ' + "[" * 5000, "nest"),
        (prd(CART, PAY), "second version"),
    ],
    ids=range(5),
)
def test_one_bad_file_is_named_and_nothing_is_imported(desk, content, said):
    desk.repo.write("prd.json", json.dumps(prd(CART)))
    desk.repo.write("bad/prd.json", content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(LoreError, match=said):
        desk.take_files("prd.json", "bad/prd.json")
    assert desk.files() == {}


def test_a_secret_is_masked_and_a_dry_run_writes_nothing(desk):
    secret = "AKIA" + "Q7" * 8
    plan = prd(story(1, "Cart", notes=f"Use {secret}"), deploy={"key": secret})
    assert (len(desk.take(plan, dry_run=True)), desk.files()) == (1, {})
    desk.take(plan)
    assert "secret" in desk.warnings[0]
    assert not any(secret.encode() in data for data, _ in desk.files().values())
    assert desk.take(plan) == []


def test_a_folder_gives_its_live_plan_and_not_its_backups(desk):
    desk.repo.write("ralph/prd.json", json.dumps(prd(CART)))
    desk.repo.write("ralph/archive/old/prd.json", json.dumps(prd(PAY, branch="old")))
    assert [task.title for task in desk.take_files("ralph")] == ["Cart"]
    assert "Left out 1 file" in desk.warnings[0]


def test_any_checklist_is_a_plan_when_it_is_given_a_name(desk):
    [task] = desk.take("- [ ] Call the bank\n", "NOTES.md", plan="Chores")
    assert (task.kind, task.plan, task.key) == ("task", "chores", "call-the-bank")


def test_a_finished_storys_lessons_reach_later_work(desk):
    log = "## 2026-02-19 - US-001\n- Built the cart\n- Learnings:\n  - Coupon totals are rounded half up\n"
    desk.repo.write("progress.txt", log + "## 2026-02-20 - US-077\n- Built more\n- Gotchas: Webhooks repeat\n")
    desk.repo.write("prd.json", json.dumps(prd(CART | {"passes": True})))
    cart, did, lesson, stray = desk.take_files("progress.txt", "prd.json")
    assert (did.task, lesson.extra["of"], lesson.created) == (cart.id, cart.id, "2026-02-19")
    assert (stray.title, stray.type, stray.cues) == ("Webhooks repeat", "gotcha", ("US-077",))
    assert "rounded half up" in brief.brief(desk.store, "change how coupon totals are rounded").text
    assert desk.take_files("progress.txt") == []
    assert desk.take(task_views.write_progress(desk.store), "copy/progress.txt") == []


def test_export_keeps_the_dialect_and_unknown_keys_and_adds_what_happened_here(desk):
    def row(key, status, **more):
        criteria = [{"text": "Shown", "passes": status == "complete", "lastRun": None}]
        return {"id": key, "title": key, "status": status, "acceptance_criteria": criteria, "x": [1.5, {}], **more}

    plan = {"name": "Shop", "stories": [row("a", "complete"), row("b", "pending"), row("c", "pending")], "z": False}
    desk.take(plan)
    task_states.finish(desk.store, "b")
    edit.edit(desk.store, desk.task("c").id, edit.Changes(title="Refund"))
    added = task_list.add(desk.store, "Tax", why="The law", done_when=["VAT is added"], after=["c"])
    task_list.add(desk.agent, "Rewrite it all")
    written = export_prd(desk.store)
    tax = {"title": "Tax", "description": "The law", "acceptance_criteria": [{"text": "VAT is added"}]}
    tax |= {"id": added.id, "dependsOn": ["c"], "status": "pending"}
    assert written == plan | {
        "stories": [row("a", "complete"), row("b", "complete"), row("c", "pending", title="Refund"), tax]
    }
    desk.take(written)
    assert [status for _, status in desk.states()] == ["done", "done", "todo", "todo", "proposed"]
    assert (desk.warnings, export_prd(desk.store)) == ([], written)


def test_tasks_from_no_plan_are_written_in_the_reference_dialect(desk):
    assert export_prd(desk.store)["userStories"] == []
    cart, pay = task_list.add(desk.store, "Cart", done_when=["It is kept"]), task_list.add(desk.store, "Pay", top=True)
    task_states.finish(desk.store, cart.id)
    assert export_prd(desk.store)["userStories"] == [
        {"id": pay.id, "title": "Pay", "description": "", "acceptanceCriteria": [], "priority": 1, "passes": False},
        {
            "id": cart.id,
            "title": "Cart",
            "description": "",
            "acceptanceCriteria": ["It is kept"],
            "priority": 2,
            "passes": True,
        },
    ]


def test_json_lines_carry_tasks_digests_and_the_archive(desk, desk_in, tmp_path):
    desk.take(prd(CART, PAY | {"dependsOn": ["US-001"], "checks": ["make pay"]}, SHIP), trust_checks=True)
    archive.put_away(desk.store, task_states.finish(desk.store, "US-001", "Sales rose"))
    task_states.block(desk.store, "US-003", "No carrier")
    task_states.claim(desk.store, "US-002")
    desk.repo.write(
        ".lore/digests/week.md", "---\nid: w1\ncreated: 2026-03-02\nauthor: tidy\nperiod: 2026-W10\n---\n# A week\n"
    )
    rows = record_transfer.export(desk.store)
    assert {(row["kind"], row["archived"]) for row in rows} == {("task", 0), ("task", 1), ("note", 0), ("digest", 0)}
    other = desk_in(Repo.create(tmp_path / "other"))
    assert len(importing.import_files(other.store, (), rows=rows)) == len(rows)
    assert [row | {"file": ""} for row in record_transfer.export(other.store)] == [row | {"file": ""} for row in rows]
    assert other.next() == "US-002"
    assert importing.import_files(other.store, (), rows=rows) == importing.import_files(desk.store, (), rows=rows) == []


def test_a_task_line_needs_only_kind_and_title_and_its_commands_wait_for_a_person(desk):
    rows = [
        {"kind": "task", "title": "Cart", "done_when": "It is kept"},
        {"kind": "task", "title": "Pay", "checks": ["make"]},
    ]
    cart, pay = importing.import_files(desk.store, (), rows=rows)
    assert (cart.status, cart.done_when, pay.status, cart.rank < pay.rank) == (
        "todo",
        ("It is kept",),
        "proposed",
        True,
    )
    task_states.finish(desk.store, cart.id, "Shipped")
    assert importing.import_files(desk.store, (), rows=rows) == []
    assert (
        importing.import_files(desk.agent, (), rows=[{"kind": "task", "title": "X", "status": "done"}])[0].status
        == "proposed"
    )


def test_export_leaves_out_what_another_worktree_holds(desk, tmp_path):
    desk.take(prd(CART))
    desk.repo.commit()
    desk.repo.git("worktree", "add", "-q", "-b", "side", str(tmp_path / "side"))
    side = desk.store.open(str(tmp_path / "side"))
    task_list.add(side, "Only there")
    task_states.finish(side, "US-001")
    assert [(row["title"], row["status"]) for row in record_transfer.export(desk.store) if row["kind"] == "task"] == [
        ("Cart", "todo")
    ]
    assert [row["title"] for row in export_prd(desk.store)["userStories"]] == ["Cart"]


def test_from_the_command_line(repo):
    repo.write("prd.json", json.dumps(prd(CART, PAY)))
    assert "plan --approve checkout" in repo.lore("import", "prd.json", env=AGENT).stdout
    assert [each["key"] for each in repo.json("import", "prd.json")] == ["US-001", "US-002"]
    assert repo.json("task", "next")["key"] == "US-001"
    assert json.loads(repo.lore("export", "--format", "prd").stdout) == prd(CART, PAY)
    assert "The plans are: checkout" in repo.lore("export", "--format", "prd", "--plan", "x", code=1).stderr


def test_a_prd_with_no_stories_is_refused_and_stops_the_import(repo):
    repo.write("prd.md", "# PRD: Shop\n\nPeople buy things.\n")
    repo.write("NOTES.md", "- Stripe sends each webhook twice\n")
    assert "teamlore plan prd.md" in repo.lore("import", "prd.md", "NOTES.md", code=1).stderr
    assert not repo.json("list", "--kind", "note")


def test_a_story_accepted_alone_takes_the_state_that_its_file_gave(desk):
    rows = [{"id": f"S{n}", "title": f"Part {n}", "status": s} for n, s in enumerate(("done", "skipped", "open"))]
    first, *_ = proposed = desk.take({"stories": rows}, by=desk.agent)
    assert "Its plan says that it is done" in " ".join(items.item(desk.store, first.id).consequences)
    for task in proposed:
        verdicts.accept(desk.store, task.id)
    assert desk.states() == [("S0", "done"), ("S1", "dismissed"), ("S2", "todo")]
    assert "- S0 Part 0" in (desk.repo.path / ".lore/local/progress.txt").read_text("utf-8")
    desk.take({"stories": [{**rows[0], "status": "open"}, *rows[1:]]})
    assert desk.next() == "S0"


def test_git_is_not_started_for_each_story(desk, monkeypatch):
    calls, run = [], git.run
    monkeypatch.setattr(git, "run", lambda *args, **named: calls.append(args) or run(*args, **named))
    desk.take({"project": "shop", "stories": [{"id": n, "title": f"Part {n}"} for n in range(30)]}, by=desk.agent)
    plan_draft.approve(desk.store, "shop")
    assert len([call for call in calls if "config" in call]) < 10


def test_the_objective_is_what_the_current_plan_is_for(desk):
    desk.take("# Shop\n\n## Overview\nSell tea\nonline.\n\n## Stories\n### US-1: Cart\n", "prd.md")
    assert task_views.status(desk.store).objective == "Shop. Sell tea online."


def test_a_plan_can_be_piped_in(repo):
    plan = prd(CART, PAY)
    assert [task["key"] for task in repo.json("import", "-", stdin=json.dumps(plan, indent=2))] == ["US-001", "US-002"]
    assert repo.json("import", "-", stdin=json.dumps(plan)) == []
    assert json.loads(repo.lore("export", "--format", "prd").stdout) == plan
    listed = repo.json("import", "-", "--plan", "chores", stdin="- [x] Sweep\n- [ ] Dust\n")
    assert [(task["title"], task["status"]) for task in listed] == [("Sweep", "done"), ("Dust", "todo")]
