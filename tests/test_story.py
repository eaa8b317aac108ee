"""A decision made in one agent reaches the next."""

import re

import pytest
from support import AGENT, Repo, Server, context

from teamlore import Lore, LoreError

RULE = "Times shown to a person use that person's time zone"
FRIDAY = "Calendar invites are an hour off. Fix them."


def test_mondays_answer_reaches_fridays_agent_once_a_person_accepts_it(repo):
    with Server(repo.path) as claude:
        said = claude.call(
            "remember",
            kind="decision",
            text=RULE,
            why="The person attending needs it right.",
            ruled_out=["The owner's zone: owners book for others"],
            cues=["calendar invite", "an hour off"],
        )
    (proposal,) = repo.json("inbox")
    assert proposal["id"] in said
    assert (proposal["status"], proposal["author"], proposal["owner"]) == ("proposed", "claude-code", "dev@example.com")
    assert repo.hook("UserPromptSubmit", "codex", prompt=FRIDAY) == {}

    repo.lore("accept", proposal["id"][:4])

    answer = repo.hook("UserPromptSubmit", "codex", prompt=FRIDAY)
    for part in (RULE, "The person attending needs it right.", "The owner's zone", "owners book for others"):
        assert part in context(answer)
    assert RULE in answer["systemMessage"]
    assert repo.json("inbox") == []


def test_the_demo_plays_the_story_and_touches_nothing(bare, home):
    before = sorted(home.rglob("*"))
    friday = bare.lore("demo").stdout.partition("Friday")[2]
    assert "Ruled out: The account owner's time zone" in friday
    assert "no, always the attendee's zone" in friday.partition("teamlore accept")[0]
    assert bare.status() == ""
    assert sorted(home.rglob("*")) == before


@pytest.mark.parametrize("marker", ["CLAUDECODE", "CODEX_THREAD_ID", "GEMINI_CLI", "OPENCODE", "TEAMLORE_AGENT"])
def test_an_agent_proposes_and_cannot_accept(repo, marker):
    proposal = repo.json("decide", "Use bun", "--why", "Speed", env={marker: "1"})
    assert proposal["status"] == "proposed"
    for verb in ("accept", "reject"):
        assert "Only a person" in repo.lore(verb, proposal["id"], env={marker: "1"}, code=1).stderr
    assert repo.json("show", proposal["id"])["status"] == "proposed"


def test_an_agent_cannot_change_or_remove_a_persons_word(lore, agent):
    rule, note = lore.decide("Use bun", "Speed"), lore.note("Staging resets nightly")
    for attempt in (
        lambda: agent.edit(rule.id, title="Use npm"),
        lambda: agent.edit(note.id, text="Staging never resets"),
        lambda: agent.forget(note.id),
    ):
        with pytest.raises(LoreError, match="person"):
            attempt()
    assert agent.edit(rule.id, cues=["lockfile"]).accepted == rule.accepted
    assert lore.show(rule.id).edited is False
    assert agent.forget(agent.note("A wrong guess").id).title == "A wrong guess"


def test_a_proposal_shows_only_to_its_own_session_or_task(repo):
    mine = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1"}
    repo.lore("decide", "Use bun", "--why", "Speed", env=mine)
    repo.lore("decide", "Skip the cache", "--why", "Tiny data", "--task", "t1", env=AGENT)
    assert re.search(r"not in force.*\n- Use bun", context(repo.hook("SessionStart", session_id="s1")))
    assert context(repo.hook("SessionStart", session_id="s2")) == ""
    assert "Skip the cache" in repo.json("brief", "--task", "t1")["text"]


def test_the_python_interface_gives_what_json_prints(repo, lore):
    rule = lore.decide("Use bun", "Speed", ruled_out=[{"option": "npm", "why": "slow"}], paths="web/**")
    assert (rule.ruled_out[0].option, rule.paths) == ("npm", ["web/**"])
    assert lore.show(rule.id) == repo.json("show", rule.id)
    assert lore.search("bun", limit=1) == repo.json("search", "bun")
    assert lore.brief("bun or npm?") == repo.json("brief", "bun or npm?")
    assert lore.brief("bun or npm?").records[0].id == rule.id
    assert lore.doctor() == repo.json("doctor")
    repo.write("AGENTS.md", "See [the plan](docs/plan.md).")
    assert Lore.check(repo.path) == repo.json("check", code=None) != []
    assert Lore.review(repo.path) == repo.json("review")
    assert Lore.home("Run the linter first") == repo.json("home", "Run the linter first")
    other = Repo.create(repo.path.parent / "other")
    Lore.init(other.path, agents=[])
    assert Lore.open(other.path).list() == []
