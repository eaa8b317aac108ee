import json

import pytest
from support import AGENT, Repo, import_rows


@pytest.fixture
def other(tmp_path):
    repo = Repo.create(tmp_path / "other")
    repo.lore("init", "--agents", "none")
    return repo


@pytest.fixture
def exported(repo, lore, agent):
    old = lore.decide("Use npm", "It ships with Node", ruled_out=[("node:test: runner", "a: b")], revisit="Next year")
    lore.decide("Use bun", "Speed", supersedes=old.id, paths=["web/**"], forbid=["/a,b/"], cues=["lockfile"])
    lore.reject(agent.decide("Use yarn", "Habit").id)
    agent.decide("Use deno", "New", task="t1", revisit_on="2027-01-01")
    agent.note("连接池\u2028is capped\n\nAt 100.", type="gotcha")
    return repo.lore("export").stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_export_and_import_round_trip_and_a_second_import_adds_nothing(repo, exported, other, encoding):
    path = other.write("../memory.jsonl", exported.replace("\n", "\r\n\r\n").encode(encoding))
    assert len(other.json("import", path)) == 5
    assert other.lore("export").stdout == exported
    assert other.json("import", path) == repo.json("import", path) == []


def test_an_agents_import_yields_no_rule(exported, other):
    imported = other.json("import", "-", stdin=exported, env=AGENT)
    assert {each["status"] for each in imported if each["kind"] == "decision"} == {"proposed", "rejected"}


def test_a_line_needs_only_kind_and_title_and_only_an_exact_repeat_is_dropped(repo, lore):
    rows = [
        {"kind": "note", "title": "Deploy"},
        {"kind": "note", "title": "Deploy"},
        {"kind": "note", "title": "Deploy", "body": "On Fridays"},
        {"Kind": "Note", "Title": "Deploy", "created": "March 2, 2026", "ticket": "OPS-12"},
        {"kind": "decision", "title": "Use bun", "why": "Speed", "ruled_out": ["npm: slow"]},
    ]
    imported = import_rows(repo, rows)
    assert [each["title"] for each in imported] == ["Deploy", "Deploy", "Deploy", "Use bun"]
    assert import_rows(repo, rows) == []
    assert lore.show(imported[1]["id"]).body == "On Fridays"
    assert imported[2]["created"] == "2026-03-02"
    assert "ticket: OPS-12" in repo.read(imported[2]["file"])
    assert (imported[3]["status"], imported[3]["ruled_out"]) == ("accepted", [{"option": "npm", "why": "slow"}])


def test_a_dead_decision_does_not_come_back_to_life(repo, lore):
    import_rows(repo, [{"kind": "decision", "title": "Old", "status": "superseded"}])
    assert lore.list() == lore.inbox() == []


def test_another_text_under_a_known_id_is_kept_as_a_proposal(repo, lore):
    rule = lore.decide("Use bun", "Speed")
    row = {**lore.export()[0], "title": "Use npm"}
    assert [each["status"] for each in import_rows(repo, [row])] == ["proposed"]
    assert import_rows(repo, [row]) == []
    assert lore.show(rule.id).title == "Use bun"


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("{oops", "not JSON"),
        ('{"kind": "note"}', "`title`"),
        ('{"kind": "poem", "title": "x"}', "poem"),
        ('{"kind": "note", "title": "x", "created": "01/02/2026"}', "01/02/2026"),
        (json.dumps({"kind": "note", "title": "AKIA" + "Q7" * 8}), "AWS"),
        (json.dumps({"kind": "note", "title": "x", "body": "y " * 200_000}), "256 KiB"),
    ],
    ids=range(6),
)
def test_one_bad_line_is_named_and_nothing_is_imported(repo, line, said):
    done = repo.lore("import", "-", stdin='{"kind": "note", "title": "Good"}\n' + line, code=1)
    assert "-:2:" in done.stderr
    assert said in done.stderr
    assert repo.status() == ""


def test_python_gets_the_report_and_the_warnings(repo, lore, caplog):
    plan = repo.write("tasks.md", "- [?] 1.1 Add the tax line\n")
    report = lore.import_(plan, [{"kind": "note", "title": "Tax is rounded per line"}], report=True)
    assert [each.title for each in report.records] == ["Add the tax line", "Tax is rounded per line"]
    assert [(each.read, each.not_kept[0].item) for each in report.files] == [(1, "1.1")]
    assert "the mark `[?]`" in caplog.text
