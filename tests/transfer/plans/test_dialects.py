"""Each dialect of plan, as text in and stories out."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore.errors import Unreadable
from teamlore.tasks import plan_order, story
from teamlore.tasks.story import Plan, Story
from teamlore.transfer.memories import progress
from teamlore.transfer.plans import detect, plan_draft, prd, write


def stories(text, name="prd.json"):
    return detect.read(f"shop/{name}", text if isinstance(text, str) else json.dumps(text)).stories


def resolved(text, name):
    return plan_order.resolved(detect.read(f"shop/{name}", text))[0]


def states(text, name):
    return [(each.key, each.state) for each in stories(text, name)]


ROWS = [{"id": "A-1", "title": "Cart", "passes": True}, {"id": "A-2", "title": "Pay", "passes": False}]


@pytest.mark.parametrize(
    "document",
    [
        {"userStories": ROWS},
        {"title": "Shop", "stories": ROWS},
        {"user_stories": ROWS},
        {"Tasks": ROWS},
        {"features": ROWS},
        ROWS,
        {"prd": {"userStories": ROWS}},
        f"```json\n{json.dumps(ROWS)}\n```\n",
        {"phases": [{"name": "One", "stories": ROWS[:1]}, {"name": "Two", "stories": ROWS[1:]}]},
        {"features": [{"name": "Shop", "userStories": ROWS}]},
        {
            "stories": {
                "A-1": {"title": "Cart", "status": "Completed"},
                "A-2": {"title": "Pay", "status": "in_progress"},
            }
        },
        {"userStories": [{**ROWS[0], "passes": "true"}, {**ROWS[1], "status": "done"}]},
        {"userStories": [{**ROWS[0], "tasks": [{"title": "A step", "status": "open"}]}, {"id": "A-2", "name": "Pay"}]},
        '// The plan\n{"userStories": [' + json.dumps(ROWS)[1:-1] + ",],}",
    ],
)
def test_the_stories_are_found_wherever_a_prd_keeps_them(document):
    found = [(each.key, each.title, each.state) for each in stories(document)]
    assert found == [("A-1", "Cart", "done"), ("A-2", "Pay", "todo")]


def test_criteria_that_are_objects_are_not_stories_and_their_commands_are_set_apart():
    criteria = [{"id": "AC-1", "text": "Sums", "testCommand": "make sum", "passes": True}, "- [ ] Rounds"]
    row = {"id": 7, "title": "Total", "acceptance_criteria": criteria, "notes": "Mind VAT", "attempts": 2}
    [only] = stories({"qualityGates": ["make lint"], "stories": [row]})
    assert only == Story("7", "Total", "", "## Notes\nMind VAT", ("Sums", "Rounds"), ("make sum", "make lint"))


def test_a_list_of_features_with_no_ids_is_keyed_by_its_words():
    rows = [{"category": "ui", "description": "A user can pay", "steps": ["Click Pay"], "passes": False}] * 2
    found = [(each.key, each.title, each.done_when) for each in stories(rows, "feature_list.json")]
    assert found == [(key, "A user can pay", ("Click Pay",)) for key in ("a-user-can-pay", "a-user-can-pay-2")]


@pytest.mark.parametrize(
    ("priorities", "order"),
    [
        ([10, 9, 9, 1.5], "3120"),
        (["P2-Medium", "P0-Critical", "P10", "p1"], "1302"),
        (["low", "High", "critical", "medium"], "2130"),
        ([None, "2", 0, None], "2103"),
    ],
)
def test_priority_orders_the_stories_and_the_file_breaks_ties(priorities, order):
    rows = [{"id": n, "title": f"Story {n}", "priority": each} for n, each in enumerate(priorities)]
    assert "".join(each.key for each in story.in_order(stories({"userStories": rows}))) == order


def test_dependencies_are_matched_loosely_and_faults_are_named():
    waits = {"US-001": ["us-2"], "US-002": "US-003, US-099", "US-003": ["US-001"], "US-004": ["US-004"]}
    linked, remarks = plan_order.resolved(prd.read({"stories": [{"id": k, "dependsOn": v} for k, v in waits.items()]}))
    assert [each.after for each in linked] == [("US-002",), ("US-003",), ("US-001",), ("US-004",)]
    assert [each.text.partition(",")[0] for each in remarks] == [
        "US-002 depends on US-099",
        "US-001 waits for US-002 waits for US-003 waits for US-001",
        "US-004 waits for US-004",
    ]


PRD = """# PRD: Checkout

## Goals
- [ ] Fewer abandoned carts

```md
### US-999: An example
```
<!--
### US-998: A template's story
-->
### US-001: Cart ✅
**Description:** As a buyer, I keep a cart.

### **US-002** — Pay (Priority: P1)
As a buyer, I pay.

**Depends on:** US-001 (the cart), US-003

#### Acceptance Criteria
- A card is charged
  once
- [x] A receipt is sent
- [ ] A refusal is shown

### US-003: Ship
- [X] A label is printed

## Requirements
### FR-001: Cards are never stored
"""


def test_in_a_markdown_prd_headings_are_stories_and_boxes_are_criteria():
    plan = detect.read("docs/checkout.md", PRD)
    cart, pay, ship = plan.stories
    assert cart == Story("US-001", "Cart", "As a buyer, I keep a cart.", state="done")
    assert pay == Story(
        "US-002",
        "Pay",
        "As a buyer, I pay.",
        done_when=("A card is charged once", "A receipt is sent", "A refusal is shown"),
        after=("US-001", "US-003"),
        priority=1,
    )
    assert ship.state == "done"
    assert "Fewer abandoned carts" in plan.spec
    assert "Cards are never stored" in plan.spec


@pytest.mark.parametrize(
    ("heading", "key"),
    [
        ("## Story 1.2: Pay", "1.2"),
        ("### User Story 3 - Pay", "3"),
        ("**US1: Pay**", "US1"),
        ("## PAY-01. Pay", "PAY-01"),
    ],
)
def test_other_ways_to_head_a_story(heading, key):
    found = stories(f"# Shop\n## 1. Overview\n## Phase 1: Start\n{heading}\n- [ ] Charged\n", "prd.md")
    assert [(each.key, each.title, each.done_when) for each in found] == [(key, "Pay", ("Charged",))]


def test_a_free_form_prd_has_no_stories():
    assert stories("# Shop\n## 1) Goals\n### FR-1: Fast\n## Launch\n- [ ] Tell the press\n", "prd.md") == []


SPEC_KIT = """# Tasks: Shop
- [P] tasks = different files
## Phase 3: User Story 1 - Cart
- [X] T000a [P] [US1] Create src/cart/model.py
* [ ] **T001** Add totals, which
  wrap (depends on T000a)
  - [ ] Rounds half up
- [ ] T001 Said twice
## Validation
- [x] All tasks have ids
- [x] S3 is mentioned
"""


def test_spec_kit_tasks_are_the_boxes_with_ids():
    first, second, third = stories(SPEC_KIT, "tasks.md")
    assert (first.title, first.state, first.paths) == ("Create src/cart/model.py", "done", ("src/cart/model.py",))
    assert (second.key, second.after, second.done_when) == ("T001", ("T000a",), ("Rounds half up",))
    assert second.title == "Add totals, which wrap (depends on T000a)"
    assert third.key == "T001-2"


@pytest.mark.parametrize("indent", ["", "  ", "\t"])
def test_kiro_tasks_are_the_leaves_of_the_numbering(indent):
    text = (
        f"- [ ] 1. Base\n{indent}- [x] 1.1 Schema\n{indent}  - Add tables\n{indent}  - _Requirements: 2.1_\n"
        f"{indent}- [ ]* 1.2 Tests\n- [-] 2. Deploy\n  - _Depends: 1_\n- [ ] 10. Later\n{indent}- [ ] 10.1 Polish\n"
    )
    assert states(text, "tasks.md") == [("1.1", "done"), ("1.2", "todo"), ("2", "todo"), ("10.1", "todo")]
    schema, _, deploy, _ = resolved(text, "tasks.md")
    assert (schema.done_when, deploy.after) == (("Add tables",), ("1.1", "1.2"))
    assert schema.why.startswith("Part of: Base")


def test_with_no_ids_the_outer_boxes_are_the_tasks():
    text = "- [x] **Add `**/*.py` lint**\n  - [x] In CI\n1. [ ] 3 retries\n## Definition of Done\n- [ ] Reviewed\n"
    found = [(each.title, each.state, each.done_when) for each in stories(text, "fix_plan.md")]
    assert found == [("Add `**/*.py` lint", "done", ("In CI",)), ("3 retries", "todo", ())]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("shop/NOTES.md", "- [ ] T001 Call the bank\n"),
        ("shop/ideas.md", "- [ ] Call the bank\n"),
        ("shop/skill.md", "```\n- [ ] T001 An example\n```\n"),
        ("shop/package.json", '{"name": "shop", "tasks": {"build": {"dependsOn": ["lint"]}}}'),
        ("shop/rows.json", '[{"kind": "task", "title": "Pay", "status": "todo"}]'),
        ("shop/rows.jsonl", '{"kind": "note", "title": "A"}\n{"kind": "note", "title": "B"}\n'),
    ],
)
def test_other_files_are_not_plans(path, text):
    assert detect.read(path, text) is None


LOG = """## Codebase Patterns
- Money is in cents
- (none yet)

# Ralph Progress Log
Started: Thu Feb 19 09:05:48 JST 2026
---
## 2026-02-19 - US-001
- What was implemented: The cart
- Files changed:
  - src/cart.py
- **Learnings for future iterations:**
  - Gotchas encountered: The clock is frozen in tests
  - Patterns discovered:
    - Views are thin
---
## [Feb 20, 2026] - pay-by-card
- Added the form

**Learnings:**
- Cards need a sandbox key

**Files changed:**
- src/pay.py

### Gotchas
- Webhooks repeat
---
# Later
2026-02-21T10:00:00Z US-003 completed: labels print
"""


def test_a_progress_log_gives_patterns_lessons_and_outcomes():
    assert [(each.story, each.type, each.title) for each in progress.read(LOG)] == [
        ("", "fact", "Money is in cents"),
        ("US-001", "done", "The cart"),
        ("US-001", "gotcha", "The clock is frozen in tests"),
        ("US-001", "fact", "Views are thin"),
        ("pay-by-card", "done", "Added the form"),
        ("pay-by-card", "fact", "Cards need a sandbox key"),
        ("pay-by-card", "gotcha", "Webhooks repeat"),
        ("US-003", "done", "completed: labels print"),
    ]


PIECES = (PRD + SPEC_KIT + LOG).split("\n")
KEYS = st.sampled_from(
    [
        "userStories",
        "stories",
        "tasks",
        "id",
        "title",
        "description",
        "acceptanceCriteria",
        "passes",
        "priority",
        "dependsOn",
        "status",
        "files",
        "testCommand",
        "text",
        "project",
        "branchName",
        "specification",
        "issue_type",
        "dependencies",
        "other",
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
    max_leaves=12,
)


@given(
    st.lists(
        st.sampled_from([*PIECES, "| ID | Task |\n|-|-|", "| T1 | Pay |", "|"]) | st.text(max_size=12), max_size=25
    )
)
def test_any_markdown_gives_stories_with_titles_and_keys_of_their_own(lines):
    progress.read("\n".join(lines))
    with suppress(Unreadable):
        plan = detect.read("shop/tasks.md", "\n".join(lines))
        found = plan.stories if plan else []
        assert all(each.title and each.key for each in found)
        assert len({each.key.lower() for each in found}) == len(found)


@given(st.lists(st.dictionaries(KEYS, VALUES, max_size=6), max_size=3), st.dictionaries(KEYS, VALUES, max_size=3))
def test_any_prd_is_refused_or_is_written_back_as_it_was(rows, top):
    document = {**top, "userStories": [{"title": "Pay", **row} for row in rows]}
    with suppress(Unreadable):
        plan_draft.read_draft(json.dumps(document))
    with suppress(Unreadable):
        plan = prd.read(document)
        assert write.updated(document, story.in_order(plan.stories)) == document


@given(
    st.sampled_from([{"passes": False}, {"status": "pending"}, {"passes": False, "status": "open", "skipped": False}]),
    st.lists(st.none() | st.integers(0, 2), min_size=3, max_size=3),
    st.permutations("abcd"),
    st.lists(st.sampled_from(["todo", "done", "dismissed", "blocked"]), min_size=4, max_size=4),
)
def test_what_is_written_reads_back_with_the_same_order_and_states(dialect, priorities, keys, wanted):
    rows = [{"id": key, "title": key, "priority": each, **dialect} for key, each in zip("abc", priorities, strict=True)]
    now = [Story(key, key, state=state) for key, state in zip(keys, wanted, strict=True)]
    for document in ({"stories": rows}, write.blank(Plan("shop", "", "", []))):
        read = story.in_order(prd.read(write.updated(document, now)).stories)
        assert [each._replace(priority=None) for each in read] == now


def found(text, name="tasks.md", **options):
    plan = detect.read(f"shop/{name}", text, **options)
    return [(each.key, each.title, each.state) for each in story.in_order(plan.stories)]


@pytest.mark.parametrize("lead", ["/home/dev/shop/prd.json\n", "Here is the plan:\n\n```json\n"])
def test_what_was_pasted_around_a_prd_is_passed_over(lead):
    tail = "\n```\nTell me what to change.\n" * ("```" in lead)
    assert states(lead + json.dumps({"stories": ROWS}, indent=1) + tail, "prd.json") == [
        ("A-1", "done"),
        ("A-2", "todo"),
    ]
    with pytest.raises(Unreadable) as refusal:
        stories(lead + '{"stories": [\n{"id" 1}]}')
    assert refusal.value.line == lead.count("\n") + 2


def test_stories_need_no_state_in_a_file_that_is_named_a_prd():
    text = json.dumps({"phases": [{"name": "One", "tasks": [{"id": "1.1", "name": "Cart", "file": "cart.py"}]}]})
    assert [(each.key, each.paths) for each in stories(text)] == [("1.1", ("cart.py",))]
    assert detect.read("shop/data.json", text) is None


def test_where_each_list_counts_from_one_a_dependency_is_in_its_own_list():
    def tag(name):
        rows = [{"id": 1, "title": f"{name} schema"}, {"id": 2, "title": f"{name} page", "dependencies": [1]}]
        return {"tasks": rows}

    read = stories({"master": tag("Cart"), "search": tag("Search")}, "tasks.json")
    assert [(each.key, each.after) for each in read] == [("1", ()), ("2", ("1",)), ("1-2", ()), ("2-2", ("1-2",))]


def test_a_box_numbered_point_zero_is_a_heading_only_when_it_holds_the_others():
    text = "- [x] 1.0 Cart\n  - [x] 1.1 Schema\n- [ ] 2.0 Pay\n  - [ ] 2.1 Form (depends on 1.0)\n- [ ] 3.0 Ship\n"
    assert [(each.key, each.after) for each in resolved(text, "tasks.md")] == [
        ("1.1", ()),
        ("2.1", ("1.1",)),
        ("3.0", ()),
    ]
    assert states("- [x] 1.0 Agree\n- [ ] 1.1 Build\n", "tasks.md") == [("1.0", "done"), ("1.1", "todo")]


def test_an_optional_box_that_was_passed_over_goes_last():
    text = "- [x] 1. Cart\n- [x] 1.1 A\n- [ ]* 1.2 B\n- [ ] 2. Pay\n- [ ] 2.1 C\n- [ ]* 2.2 D\n- [ ] 2.3 E\n"
    assert [key for key, _, _ in found(text)] == ["1.1", "2.1", "2.2", "2.3", "1.2"]


def test_a_files_own_key_says_what_its_marks_mean():
    boxes = "## Work\n- [-] 1. Cart\n- [~] 2. Pay\n- [!] 3. Ship\n"
    key = "**Status key:** `[~]` in progress · `[!]` blocked · `[-]` deliberately skipped\n\n"
    assert [state for _, _, state in found(key + boxes)] == ["dismissed", "todo", "blocked"]
    assert [state for _, _, state in found("## Legend\n- [~] Future\n" + boxes)] == ["todo", "blocked", "todo"]
    assert [state for _, _, state in found(boxes + "- [-] 4. Dropped frames are counted\n")] == ["todo"] * 4


def test_each_phase_may_have_a_letter_of_its_own():
    text = "- [x] **T0.1 — Set up.**\n- [ ] **B1.1 — Cart.**\n- [ ] **B1.2 — Pay.**\n- [ ] FR-1: Be quick\n"
    assert states(text, "tasks.md") == [("T0.1", "done"), ("B1.1", "todo"), ("B1.2", "todo")]


@pytest.mark.parametrize(
    ("name", "text", "keys"),
    [
        ("tasks.md", "Intro.\n## Phase 1\n### ✅ 1. Cart\nText\n### 2. Pay\n- A step\n", "1 2"),
        ("tasks.md", "# Tasks\n## Done\n- Cart\n## Next\n- Pay\n  - A step\n", "cart pay"),
        ("tasks.md", "| Task | Status |\n|-|-|\n| Cart | ✅ |\n| Pay | open |\n", "cart pay"),
        ("prd.md", "| ID | Story | Status |\n|:-|-|-|\n| **S1** | Cart | [x] |\n| S2 | Pay | |\n", "S1 S2"),
        ("prd.md", "Intro.\n- A goal\n## Stories\n- **US-1:** Cart ✅\n- **US-2:** Pay\n", "US-1 US-2"),
        ("prd.md", "### US-1：Cart\n**Status**：done\n### US-2：Pay\n", "US-1 US-2"),
        ("spec.md", "# Feature Specification: Shop\n### User Story 1 - Cart ✅\n### User Story 2 - Pay\n", "1 2"),
    ],
)
def test_stories_without_boxes(name, text, keys):
    assert found(text, name) == list(zip(keys.split(), ("Cart", "Pay"), ("done", "todo"), strict=True))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("prd.md", "## 1. Cart\n- Holds items\n## 2. Pay\n- Takes cards\n"),
        ("prd.md", "| ID | Requirement |\n|-|-|\n| FR1 | Be quick |\n\n| # | Test |\n|-|-|\n| T1 | It loads |\n"),
        ("tasks.md", "## 1. Project Background\nText.\n- A remark\n## 2. Design\n"),
        ("tasks.md", "## 2026-03-02\nWe met.\n- A remark\n"),
    ],
)
def test_the_sections_lists_and_tables_of_a_document_are_not_tasks(name, text):
    assert found(text, name) == []
