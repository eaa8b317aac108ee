"""What a person is told when a ban is saved."""

import pytest
from support import Server

from teamlore.bans import preview
from teamlore.errors import BadUsage


@pytest.fixture
def project(repo):
    repo.write("requirements.txt", "requests==2.31\n")
    repo.write("src/a.py", "# requests are retried\nimport requests\n")
    repo.write("build/b.py", "import requests\n")
    repo.write(".gitignore", "build/\n")
    return repo


def places(record):
    return [(each["file"], each["line"]) for each in record["matches"]["places"]]


def test_a_saved_ban_shows_its_matches_and_the_exact_form(project):
    said = project.lore("decide", "Use httpx, not requests", "--why", "Async", "--forbid", "requests").stdout
    assert "3 places in 2 files" in said
    assert "src/a.py:1 # requests are retried" in said
    assert "--forbid-dependency requests" in said


def test_each_kind_of_ban_is_matched_as_it_is_enforced(project, lore):
    exact = lore.decide("Use httpx", "Async", forbid_dependencies=["requests"])
    assert (places(exact), exact["matches"]["advice"]) == ([("requirements.txt", 1), ("src/a.py", 2)], [])
    assert places(lore.decide("Frozen", "Generated", forbid_edits=["src/**"])) == [("src/a.py", 1)]
    scoped = lore.decide("No retries", "Slow", forbid=["retried"], paths=["docs/**"])
    assert (scoped["matches"]["count"], scoped["matches"]["advice"]) == (0, [])
    assert "matches" not in lore.decide("Use bun", "Fast", forbid_commands=["npm"])


def test_an_edit_shows_the_matches_only_when_it_bears_on_them(project, lore):
    rule = lore.decide("Use httpx", "Async")
    assert "src/a.py:2" in project.lore("edit", rule.id, "--forbid-dependency", "requests").stdout
    assert "match" not in project.lore("edit", rule.id, "--why", "It is async").stdout
    assert project.json("edit", rule.id, "--path", "src/**")["matches"]["count"] == 1
    assert lore.edit(rule.id, paths=[])["matches"]["count"] == 2
    assert "matches" not in lore.edit(rule.id, why="Async")


def test_an_answer_that_becomes_a_rule_shows_its_matches(project, lore, agent):
    question = agent.ask("Which HTTP client?")["question"]
    assert lore.answer(question["id"], "httpx", rule=True, forbid_dependencies="requests")["matches"]["count"] == 2


def test_the_end_of_a_turn_names_a_frozen_file(project, lore):
    lore.decide("Frozen", "Generated", forbid_edits=["src/**"])
    project.commit()
    project.hook("UserPromptSubmit", prompt="Tidy up")
    project.write("src/a.py", "")
    assert '- src/a.py:1: "Frozen"' in project.hook("Stop")["reason"]


def test_no_way_in_saves_a_successor_that_bans_its_own_choice(repo, lore, agent):
    old = lore.decide("Use npm", "It ships with Node", forbid_commands="pnpm")
    kept = {"supersedes": [old.id], "forbid_commands": ["pnpm"]}
    question, plain = (
        agent.ask("Which installer is quickest?", anyway=True)["question"],
        lore.decide("Use pnpm", "Fast"),
    )
    for save in (
        lambda: lore.decide("Switch to pnpm", "Fast", **kept),
        lambda: agent.decide("Switch to pnpm", "Fast", **kept),
        lambda: lore.answer(question["id"], "Use pnpm", rule=True, **kept),
        lambda: lore.edit(plain.id, **kept),
    ):
        with pytest.raises(BadUsage, match="own choice"):
            save()
    typed = f"decide: Switch to pnpm because it is fast; supersedes: {old.id}; forbid command: pnpm"
    assert "own choice" in repo.hook("UserPromptSubmit", prompt=typed)["systemMessage"]
    assert lore.show(old.id).status == "accepted"
    assert lore.decide("Never run pnpm", "Links", ruled_out="pnpm: links", **kept).status == "accepted"


def test_an_agents_proposal_shows_its_matches(project):
    with Server(project.path) as server:
        said = server.call("remember", kind="decision", text="Use httpx", why="Async", forbid=["requests"])
    assert "3 places in 2 files" in said


def test_the_chat_names_the_command_that_shows_every_match(project):
    told = project.hook("UserPromptSubmit", prompt="decide: Use httpx because it is async; forbid: requests")
    (rule,) = project.json("list")
    assert f"teamlore show {rule['id']} --matches" in told["systemMessage"]
    assert places(project.json("show", rule["id"], "--matches"))[1:] == [("src/a.py", 1), ("src/a.py", 2)]


def test_files_that_there_was_no_time_for_are_counted(project, lore, monkeypatch):
    monkeypatch.setattr(preview, "_SECONDS", -1)
    found = lore.decide("Use httpx", "Async", forbid=["requests"])["matches"]
    assert found["count"] == 0
    assert found["unsearched"] >= 3
