"""Every kind of ban is saved, signed and carried whole."""

import pytest
from remotes import Checkout

from teamlore import Lore
from teamlore.conversations.chat_commands import word_in
from teamlore.errors import BadUsage
from teamlore.records.kinds import BANS

ALL = {
    "forbid": ["moment"],
    "forbid_commands": ["npm"],
    "forbid_dependencies": ["requests"],
    "forbid_code": ["time.sleep"],
    "forbid_edits": ["gen/**"],
}


def bans_of(record):
    return {name: record[name] for name in BANS}


def test_each_kind_has_a_flag_a_clause_and_a_line_in_show(repo):
    flags = [word for name, (ban,) in ALL.items() for word in (BANS[name].flag, ban)]
    rule = repo.json("decide", "Be strict", "--why", "Safety", *flags)
    assert bans_of(rule) == ALL
    assert "Forbids dependencies" in repo.lore("show", rule["id"]).stdout
    clauses = "".join(f"; {BANS[name].flag[2:]}: {ban}" for name, (ban,) in ALL.items())
    assert bans_of(word_in(f"decide: Be strict because safety{clauses}").options) == ALL


@pytest.mark.parametrize("name", ALL)
def test_a_ban_is_inside_the_stamp(repo, lore, agent, name):
    rule = lore.accept(agent.decide("Be strict", "Safety", **ALL).id)
    assert (bans_of(rule), rule.edited) == (ALL, False)
    file = repo.path / rule.file
    file.write_text(file.read_text().replace(ALL[name][0], "other"))
    assert lore.show(rule.id).edited


@pytest.mark.parametrize("way", ["import", "link"])
def test_another_store_gets_the_rule_whole(repo, lore, tmp_path, way):
    rule = lore.decide("Be strict", "Safety", **ALL)
    repo.commit()
    (folder := tmp_path / "other").mkdir()
    Checkout(folder).git("init", "-q")
    Lore.init(folder, agents=[])
    other = Lore.open(folder)
    if way == "link":
        other.link(str(repo.path))
    else:
        other.import_(repo.write("all.jsonl", repo.lore("export").stdout))
    held = other.show(rule.id)
    assert (bans_of(held), held.status, held.accepted, held.edited) == (ALL, "accepted", rule.accepted, False)
    (folder / "a.py").write_text("import requests\n")
    assert "a.py" in [each.file for each in Lore.check(folder, diff="HEAD") if each.code == "forbidden-line"]


@pytest.mark.parametrize(
    ("bans", "cause"),
    [
        ({"forbid": r"/(\w+\s*)+\.execute\(f/"}, "too slow"),
        ({"forbid_commands": r"/^rm (a|a)*$/"}, "too slow"),
        ({"forbid_code": "/a.b/"}, "no regular expression"),
        ({"forbid_code": "# type: ignore"}, "skips comments"),
        ({"forbid_dependencies": "requests>=2"}, "no version"),
        ({"forbid_edits": "a/../../b"}, "outside"),
    ],
)
def test_a_ban_that_could_not_be_enforced_is_not_saved(lore, bans, cause):
    with pytest.raises(BadUsage, match=cause):
        lore.decide("Be strict", "Safety", **bans)
    assert lore.list() == []


@pytest.mark.parametrize("slip", [("status:", "cues: [a, b\nstatus:"), ("forbid_code:", "forbid_cod:")])
def test_a_linked_store_whose_bans_cannot_be_read_fails_the_check(repo, lore, tmp_path, slip):
    file = repo.path / lore.decide("Be strict", "Safety", **ALL).file
    file.write_text(file.read_text().replace(*slip))
    repo.commit()
    (folder := tmp_path / "other").mkdir()
    Checkout(folder).git("init", "-q")
    Lore.init(folder, agents=[])
    (folder / ".lore/config.toml").write_text(f"[links]\nurls = ['{repo.path.as_posix()}']\n")

    def unchecked():
        return "".join(each.message for each in Lore.check(folder, diff="HEAD") if each.code == "unchecked-ban")

    assert "this clone has no copy" in unchecked()
    Lore.open(folder).sync()
    assert f"{file.name} is damaged" in unchecked()
    file.write_text(file.read_text().replace(*reversed(slip)))
    repo.commit()
    Lore.open(folder).sync()
    assert unchecked() == ""
