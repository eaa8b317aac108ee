"""Other people's plans, against their model-labelled counts."""

import csv
import json
from collections import Counter

import pytest
from support import SHARED, copy_samples, needs_shared

from teamlore import LoreError
from teamlore.tasks import task_states
from teamlore.transfer.plans import plan_export

pytestmark = needs_shared
CORPUS = SHARED / "corpus"


def expected():
    table = CORPUS / "ralph-expected.tsv"
    return list(csv.DictReader(table.read_text("utf-8").splitlines(), delimiter="\t")) if table.exists() else []


@pytest.mark.parametrize("row", expected(), ids=lambda row: row["sample_path"][6:])
def test_a_plan_imports_with_its_count_progress_and_next_story_and_again_changes_nothing(desk, row):
    name = row["sample_path"].split("/", 2)[2].removesuffix(".sample")
    data = (CORPUS / row["sample_path"]).read_bytes()
    if row["stories"] == "0":
        with pytest.raises(LoreError, match="has no stories"):
            desk.take(data, name)
        assert not desk.states()
        return
    imported = desk.take(data, name)
    done = sum(task.status == "done" for task in imported)
    assert (len(imported), done, desk.next()) == (int(row["stories"]), int(row["done"]), row["next_id"])
    before = desk.files()
    assert desk.take_files(name) == []
    assert desk.files() == before
    if ".json" in name:
        assert json.dumps(plan_export.export_prd(desk.store)) == json.dumps(json.loads(data))
    if row["next_id"]:
        task_states.finish(desk.store, row["next_id"])
        desk.take(plan_export.export_prd(desk.store), "again/prd.json", plan=imported[0].plan)
        assert Counter(status for _, status in desk.states()) == +Counter(done=done + 1, todo=len(imported) - done - 1)


@pytest.mark.parametrize("path", sorted(CORPUS.glob("memory/*/dot-beads/*")), ids=lambda path: path.parts[-3])
def test_beads_issues_become_tasks(desk, path):
    issues = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    imported = desk.take(path.read_bytes(), ".beads/issues.jsonl")
    assert {(t.key, t.status == "done") for t in imported} == {(i["id"], i["status"] == "closed") for i in issues}
    assert desk.take_files(".beads") == []


def test_a_real_log_ties_its_lessons_to_the_plan_beside_it(desk):
    copy_samples(CORPUS / "ralph" / "Ameyanagi+feff10-rs", desk.repo.path)
    desk.take_files("tasks/prd-runtime-support-migration-phase1.md")
    imported = desk.take_files("scripts/ralph")
    ids = {each.id for each in imported if each.kind == "task"}
    notes = [each for each in imported if each.kind == "note"]
    assert {each.task for each in notes if each.type == "done"} == ids
    assert {each.extra.get("of") for each in notes if each.type != "done"} == {None, *ids}
    assert desk.take_files("scripts/ralph") == []
