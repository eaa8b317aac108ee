"""A plan goes out and comes back whole, and is the same in every clone."""

import copy
import json

import pytest
from support import Repo

from teamlore import Lore
from teamlore.errors import LoreError
from teamlore.inbox import edit
from teamlore.tasks import task_list, task_states
from teamlore.transfer import importing, record_transfer
from teamlore.transfer.plans import plan_export

PRD = {
    "project": "Shop",
    "branchName": "feature/refunds",
    "description": "Refunds, in part or in full",
    "budget": {"days": 4, "risk": 0.5},
    "constraints": ["No new tables"],
    "userStories": [
        {"id": "US-1", "title": "Store a refund", "description": "Support asks", "passes": True, "points": 3},
        {"id": "US-2", "title": "Email the customer", "acceptanceCriteria": ["One email"], "passes": False},
        {"id": "US-3", "title": "Show refunds", "dependsOn": ["US-2"], "passes": False, "notes": "Ask design"},
    ],
}
MARKDOWN = "# PRD: Refunds\n\nWhy.\n\n## Goals\nFew.\n\n### US-001: Store a refund\nSo.\n\n- [ ] A row is written\n"


def test_json_lines_carry_a_plans_own_keys_and_description(desk, desk_in, tmp_path):
    desk.take(PRD)
    other = desk_in(Repo.create(tmp_path / "other"))
    other.take("".join(json.dumps(row) + "\n" for row in record_transfer.export(desk.store)), "all.jsonl")
    assert plan_export.export_prd(other.store) == PRD
    contents = [{path.name: data for path, (data, _) in each.files().items()} for each in (desk, other)]
    assert contents[0] == contents[1]


def test_a_damaged_plan_in_json_lines_is_refused_by_name(desk):
    with pytest.raises(LoreError, match="row:1: `plan_document` is not"):
        importing.import_files(desk.store, (), rows=[{"kind": "note", "title": "Refunds", "plan_document": "{"}])


@pytest.mark.parametrize(("content", "name"), [(PRD, "prd.json"), (MARKDOWN, "refunds.md")])
def test_importing_an_export_touches_no_file(desk, content, name):
    desk.take(content, name)
    first = task_list.next_task(desk.store)
    edit.edit(desk.store, first.id, edit.Changes(title="Write to the customer"))
    task_states.finish(desk.store, first.id)
    task_list.add(desk.store, "Tell the accountants")
    exported, before = plan_export.export_prd(desk.store), desk.files()
    assert desk.take(exported, "prd.json") == []
    assert desk.files() == before and plan_export.export_prd(desk.store) == exported


def test_two_people_who_import_one_plan_merge_cleanly(bare, tmp_path, monkeypatch):
    Lore.init(bare.path, agents=[])
    bare.commit()
    theirs = bare.clone(tmp_path / "theirs")
    theirs.git("config", "user.email", "ana@example.com")
    later = copy.deepcopy(PRD)
    later["description"] = "Refunds in full"
    later["userStories"][1]["passes"] = True
    later["userStories"][2]["title"] = "List refunds"
    for month, version in enumerate((PRD, later), 1):
        for day, clone in enumerate((bare, theirs), 1):
            monkeypatch.setenv("TEAMLORE_NOW", f"2031-0{month}-0{day}T09:00:00Z")
            Lore.open(clone.path).import_(clone.write("prd.json", json.dumps(version)))
            clone.commit(f"Import on day {day}")
        theirs.git("pull", "-q", "--no-rebase", "--no-edit")
    states = [(each.key, each.status) for each in Lore.open(theirs.path).list(kind="task", all=True)]
    assert sorted(states) == [("US-1", "done"), ("US-2", "done"), ("US-3", "todo")]
