"""Every field that a kind declares is edited, stored, shown, exported and imported. A new one is covered too."""

import json

import pytest

from teamlore.errors import BadUsage
from teamlore.records import fields, kinds
from teamlore.records import file as record_format
from teamlore.records.record import Record
from teamlore.transfer import json_lines

EDITABLE = [
    (kind, name) for kind in ("decision", "task") for name, field in kinds.fields_of(kind).items() if field.editable
]


def added(lore, kind, title):
    return lore.decide(title, why="It is quick") if kind == "decision" else lore.task_add(title)


def sample(lore, kind, field):
    match field:
        case fields.Day():
            return "2031-03-04"
        case fields.Ids():
            return [added(lore, kind, "Keep the old way").id]
        case fields.Options():
            return [{"option": "Redis", "why": "one more server"}]
        case fields.BannedFiles():
            return ["gen/**", "*.{lock,sum}"]
        case fields.Bans(noun="dependencies"):
            return ["left-pad", "@scope/two"]
        case fields.Texts():
            return ["one, with a comma", "two"]
    return "Some words"


@pytest.mark.parametrize(("kind", "name"), EDITABLE)
def test_an_edited_field_is_shown_and_survives_export_and_import(lore, kind, name):
    value = sample(lore, kind, kinds.FIELDS[name])
    record = added(lore, kind, "Cache in SQLite")
    lore.edit(record.id, **{name: value})
    shown = lore.show(record.id)
    assert shown[name] == value
    imported = json_lines.from_row(json.loads(json.dumps({**shown, "body": ""})))
    again, _ = record_format.read(record_format.write(imported), "", kind)
    assert again.to_json()[name] == value


@pytest.mark.parametrize(
    ("kind", "name"), [("decision", "checks"), ("task", "forbid"), ("task", "rank"), ("task", "x")]
)
def test_a_field_that_is_not_the_kinds_to_edit_is_refused(lore, kind, name):
    with pytest.raises(BadUsage, match=f"is a {kind}, which has no `{name}`"):
        lore.edit(added(lore, kind, "Cache in SQLite").id, **{name: "a"})


def test_the_cache_gives_back_the_record_that_it_was_given():
    header = 'forbid: [a, b]\nchecks: [make]\naccepted: {by: dev, at: 2026-01-01, digest: "v1:0"}'
    text = f"---\nid: abcd\n{header}\n---\n# Pay\n\nWhy\n\n## Ruled out\n- Cash: slow\n\n## Done when\n- Paid\n"
    record, _ = record_format.read(text, "", "task")
    loaded = Record.from_array(json.loads(json.dumps(record)))
    assert loaded == record
    assert (loaded.ruled_out[0].why, loaded.accepted.by, loaded.checks) == ("slow", "dev", ("make",))


def test_kinds_that_share_a_name_mean_the_same_by_it():
    for kind in ("decision", "task", "question", "handoff"):
        for name, field in kinds.fields_of(kind).items():
            assert (type(field), field.in_extra) == (type(kinds.FIELDS[name]), kinds.FIELDS[name].in_extra)
            assert name not in Record._fields
