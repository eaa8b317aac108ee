"""The right memory for a prompt, and silence otherwise."""

import json

import pytest
from support import AGENT, PROJECT, Server, context, import_rows

ADR = "# 1. Queue jobs in Postgres\n\n## Status\n\nAccepted\n\n## Decision\n\nJobs share their data's transaction.\n"


def given(lore, prompt):
    return [each.title for each in lore.brief(prompt).records]


@pytest.fixture
def team(repo):
    """A store of thirty decisions, and its labelled prompts."""
    data = json.loads((PROJECT / "benchmarks/data/tune-data.json").read_text("utf-8"))
    rows = [
        {
            "kind": "decision",
            "title": each["choice"],
            "why": each["reason"],
            "key": each["key"],
            "cues": each["cues"],
            "ruled_out": each["ruled_out"],
        }
        for each in data["decisions"]
    ]
    titles = {row["key"]: row["title"] for row in rows}
    import_rows(repo, rows)
    return [(each["text"], each["style"], [titles[key] for key in each["relevant"]]) for each in data["prompts"]]


def test_direct_prompts_find_their_decision_and_unrelated_ones_find_nothing(lore, team):
    direct = [wanted[0] in given(lore, text) for text, style, wanted in team if style == "direct"]
    unrelated = [bool(given(lore, text)) for text, _, wanted in team if not wanted]
    assert sum(direct) >= 0.85 * len(direct)
    assert sum(unrelated) <= 0.1 * len(unrelated)


def test_the_gate_can_be_quieter_or_more_eager(repo, lore, team):
    counts = []
    for gate in ("quiet", "balanced", "Eager"):
        repo.write(".lore/config.toml", f'format = 1\n[recall]\ngate = "{gate}"\n')
        counts.append(sum(bool(given(lore, text)) for text, _, _ in team))
    assert counts[0] < counts[1] < counts[2]
    repo.write(".lore/config.toml", 'format = 1\n[recall]\ngate = "loud"\n')
    assert "quiet, balanced, eager" in repo.lore("brief", code=1).stderr


@pytest.mark.parametrize(
    "prompt", ["yes", "continue", "OK, go ahead!", "thanks, looks good", "do it", "try again", "2", "y", "yes, send it"]
)
def test_small_talk_gets_nothing(lore, prompt):
    lore.decide(
        "Yes, continue on error and try again", "It looks good to go ahead 2 times", cues=["ok", "thanks", "send"]
    )
    assert given(lore, prompt) == []


def test_one_word_finds_a_note_in_a_small_store_and_a_synonym_finds_a_rule(lore):
    lore.note("Stripe sends each webhook twice")
    lore.decide("Abandoned carts are deleted after 30 days", "They fill the table")
    assert (
        given(lore, "add a webhook for refunds")
        == given(lore, "why are webhooks duplicated")
        == ["Stripe sends each webhook twice"]
    )
    assert given(lore, "purge the idle baskets") == ["Abandoned carts are deleted after 30 days"]


def test_a_pasted_log_does_not_drown_the_request(lore):
    lore.decide("Amounts are whole cents", "Floats drift", cues=["rounding", "price"])
    lore.decide("Workers log as JSON", "It can be searched", cues=["logger"])
    log = "".join(f"2026-03-02T09:{n:02}:00Z worker[{n}] at lib/pool_{n}.js:{n} status=503\n" for n in range(60))
    assert given(lore, f"{log * 5}The price is rounding to the wrong cents. Why?")[0] == "Amounts are whole cents"


def test_the_files_being_worked_on_decide_between_equal_matches(repo, lore):
    for area in ("billing", "reports"):
        lore.note(f"The pdf exporter in {area} needs a warm font cache", paths=[f"src/{area}/**"], type="done")
    for area in ("billing", "reports"):
        touch = {"tool_name": "Read", "tool_input": {"file_path": f"src/{area}/a.py"}, "session_id": area}
        repo.hook("PreToolUse", **touch)
        repo.hook("PreCompact", session_id=area)
        text = context(repo.hook("UserPromptSubmit", prompt="The pdf exporter is slow", session_id=area))
        assert text.index(f"in {area}") == text.index("in ", text.index("pdf exporter"))


def test_an_agent_gives_cues_to_an_adr_without_touching_it(repo, lore):
    repo.write("docs/adr/0001-jobs.md", ADR)
    repo.commit()
    lore.decide("Has cues", "Because", cues=["one"])
    assert given(lore, "Add Sidekiq") == []
    (adr,) = repo.json("list", "--without-cues", env=AGENT)
    with Server(repo.path) as server:
        assert adr["id"] in server.call("search", without_cues=True)
        server.call("remember", id=adr["id"], cues=["Sidekiq"])
    repo.lore("edit", adr["id"], "--cue", "worker", env=AGENT)
    assert "Queue jobs" in context(repo.hook("UserPromptSubmit", prompt="Add Sidekiq"))
    assert (lore.show(adr["id"]).cues, lore.list(without_cues=True)) == (["Sidekiq", "worker"], [])
    assert repo.read("docs/adr/0001-jobs.md") == ADR
    assert f".lore/overlays/{adr['id']}.md" in repo.lore("edit", adr["id"], "--cue", "", "--cue", "database").stdout
    assert (given(lore, "Add Sidekiq"), len(given(lore, "which database should the new service use"))) == ([], 1)
    (repo.path / f".lore/overlays/{adr['id']}.md").unlink()
    assert lore.show(adr["id"]).cues == []


def test_a_muted_record_is_in_no_brief_but_is_still_found_and_enforced(repo, lore):
    repo.write("docs/adr/0001-jobs.md", ADR)
    repo.commit()
    lore.decide("Use bun", "Speed", forbid_commands=["npm"])
    for record in lore.list():
        repo.lore("mute", record.id, env=AGENT, code=1)
        assert (lore.mute(record.id).muted, lore.show(record.id).edited) == (True, False)
    assert lore.brief().records == given(lore, "bun and Postgres jobs") == []
    assert "Refused" in str(repo.hook("PreToolUse", tool_name="Bash", tool_input={"command": "npm i"}))
    lore.mute(lore.search("postgres")[0].id, off=True)
    assert given(lore, "bun and Postgres jobs") == ["Queue jobs in Postgres"]


def test_explain_says_why_each_record_was_given_or_held_back(repo, lore, agent):
    lore.decide("Webhook retries back off", "Rate limits")
    lore.decide("Webhook retries in billing stop at three", "Cost", paths=["src/billing/**"])
    lore.mute(lore.note("Webhook retries are noisy").id)
    agent.decide("Webhook retries are instant", "Speed")
    lore.note("The logo is blue\nIt was changed once, by a long and careful review.")
    explained = lore.brief("Change the webhook retries", paths=["src/web/a.py"], explain=True).explain
    assert {each.title: (each.given, each.reason) for each in explained} == {
        "Webhook retries back off": (True, "it matches the prompt closely"),
        "Webhook retries in billing stop at three": (False, "it applies only to src/billing/**"),
        "Webhook retries are noisy": (False, "it is muted"),
        "Webhook retries are instant": (False, "it is proposed"),
        "The logo is blue": (False, "it has too little in common with the prompt"),
    }
    assert "Held back: it is muted" in repo.lore("brief", "webhook retries", "--explain").stdout
    assert repo.json("search", "logos", "--explain")[0]["explain"]["terms"] == ["logos"]


def test_a_turn_is_found_by_its_neighbour_its_speaker_and_its_date(repo, lore):
    def conversation(name, day, *turns):
        lines = ({"role": "user", "name": who, "content": text, "timestamp": day} for who, text in turns)
        lore.import_(repo.write(f"../{name}.jsonl", "\n".join(map(json.dumps, lines))))

    conversation(
        "march",
        "2026-03-02",
        ("Asker", "Which region hosts the staging cluster?"),
        ("Ops", "Frankfurt."),
        ("Ops", "The backup failed."),
    )
    conversation("june", "2026-06-09", ("Asker", "The backup failed."), ("Ops", "Noted."))
    first = lambda query: [(hit.title, hit.turn) for hit in lore.search(query)]  # noqa: E731
    assert ("march", 2) in first("In which region is the staging cluster?")[:2]
    assert first("Did Ops say that the backup failed?")[0] == ("march", 3)
    assert first("What failed in June?")[0] == ("june", 1)
    assert first("frankfurt") == [("march", 2)]


def test_part_of_a_ruled_out_option_does_not_name_it(lore):
    lore.decide("Payments carry an idempotency key", "Clients retry", ruled_out=["Disabling the submit button: racy"])
    assert "rules out" not in lore.brief("Relabel the submit button on payments").text
    assert "rules out" in lore.brief("Just disable the submit button").text
    lore.decide(
        "Texts give the time only", "Privacy", ruled_out=["Including the specialty or the visit reason: it leaks"]
    )
    assert "rules out" not in lore.brief("Fix the typo on the specialties page").text


@pytest.mark.parametrize(
    ("option", "prompt"),
    [
        ("Moment.js", "Use moment to format the date"),
        ("Datadog agent", "Add the Datadog tracer"),
        ("In-process lru_cache", "Put lru_cache on it"),
    ],
)
def test_a_products_name_alone_names_it(lore, option, prompt):
    lore.decide("Keep the stack small", "Less to run", ruled_out=[f"{option}: heavy"])
    assert f"rules out {option}" in lore.brief(prompt).text


@pytest.mark.parametrize("prompt", ["add a concourse pipeline", "remove the concourse pipeline"])
def test_a_named_option_is_stated_with_its_rule_and_nothing_is_said_of_the_prompt(lore, prompt):
    lore.decide("Run scheduled jobs on Jenkins", "We have it", ruled_out=["Concourse: no cron"])
    text = lore.brief(prompt).text
    assert "Run scheduled jobs on Jenkins" in text and "it rules out Concourse: no cron" in text
    assert "propos" not in text and "prompt" not in text


def test_a_rule_is_as_relevant_in_a_store_that_has_doubled(repo, lore):
    def relevance_after(numbers):
        titles = (f"Webhook topic{n}" if n % 20 == 0 else f"Other topic{n}" for n in numbers)
        import_rows(repo, [{"kind": "decision", "title": title, "why": "So"} for title in titles])
        return lore.brief("sign the webhook payload", explain=True).explain[0].relevance

    assert relevance_after(range(100)) == pytest.approx(relevance_after(range(100, 200)), rel=0.05)
