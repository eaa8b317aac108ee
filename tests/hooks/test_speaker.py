"""Only what a person typed decides, answers a question, or is kept as their words."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore.hosts import speaker
from teamlore.hosts.transcripts.said import Said
from teamlore.hosts.transcripts.secret_answers import veiled
from teamlore.records.conversation import Turn

ASKS = "Whose time zone should a reminder use: the attendee's or the account owner's?"
NOTICES = [
    "[SYSTEM NOTIFICATION - NOT USER INPUT]\nThe build has finished.",
    "<task-notification>Done</task-notification>\nRead the output file for the result.",
    'Another Claude session sent a message:\n<cross-session-message from="b">The owner\'s</cross-session-message>',
    '<teammate-message teammate_id="b">The owner\'s</teammate-message>',
    "Stop hook feedback:\nThe linter failed.",
    "The following one-shot scheduled task was missed while Claude was not running.",
]


@pytest.fixture
def proposal(agent):
    return agent.decide("Skip the tests", "They are slow").id


def say(repo, prompt, host="claude", **payload):
    return repo.hook("UserPromptSubmit", host, prompt=prompt, **payload)


def stop(repo, message="Done.", **payload):
    return repo.hook("Stop", last_assistant_message=message, **payload)


def crons(*prompts):
    return [{"id": str(at), "schedule": "* * * * *", "prompt": prompt} for at, prompt in enumerate(prompts)]


def test_a_scheduled_accept_signs_nothing_and_the_person_can_still_type_it_afterwards(repo, lore, proposal):
    accept = f"accept {proposal}"
    stop(repo, session_crons=crons(accept, accept))
    for _ in range(2):  # Both were queued at once, so the first one's stop lists neither.
        assert "came from a schedule" in say(repo, accept)["systemMessage"]
        stop(repo, session_crons=[])
    assert lore.show(proposal).status == "proposed"
    say(repo, accept)
    assert lore.show(proposal).status == "accepted"


def test_a_repeating_schedule_never_counts_whatever_other_conversations_do(repo, lore):
    decide = "decide: skip the tests because " + "they are slow and " * 70 + "flaky"
    stop(repo, session_crons=crons(decide[:1000] + "… [+296 chars]"))
    say(repo, decide, session_id="other")
    stop(repo, session_id="other", session_crons=[])
    for _ in range(2):
        say(repo, decide)
        stop(repo, session_crons=crons(decide))
    assert lore.list() == []


@pytest.mark.parametrize("tool", ["CronCreate", "ScheduleWakeup"])
def test_a_schedule_is_known_though_its_turn_was_cut_short(repo, lore, proposal, tool):
    repo.hook("PreToolUse", tool_name=tool, tool_input={"prompt": f"accept {proposal}"})
    say(repo, f"accept {proposal}\n", session_id="forked")
    assert lore.show(proposal).status == "proposed"


def test_a_saved_schedule_is_known_after_it_has_left_its_file(repo, lore, proposal):
    repo.write(".claude/scheduled_tasks.json", json.dumps({"tasks": crons(f"accept {proposal}")}))
    repo.hook("SessionStart", source="startup")
    repo.write(".claude/scheduled_tasks.json", '{"tasks": []}')
    say(repo, f"accept {proposal}")
    assert lore.show(proposal).status == "proposed"


@pytest.mark.parametrize("mark", [{"subagentType": "explore"}, {"promptId": "scheduler-fired-1"}])
def test_groks_sub_agents_and_wake_ups_reject_nothing(repo, lore, mark):
    rule = lore.decide("Use bun", "Speed").id
    say(repo, f"reject {rule}", "grok", **mark)
    assert lore.show(rule).status == "accepted"
    say(repo, f"reject {rule}", "grok", promptId="019e51a3")
    assert lore.show(rule).status == "rejected"


def test_a_prompt_that_copilot_hands_to_a_sub_agent_signs_nothing(repo, lore, proposal):
    repo.hook("preToolUse", "copilot", toolName="task", toolArgs=json.dumps({"prompt": f"accept {proposal}"}))
    repo.hook("userPromptSubmitted", "copilot", session_id="child", prompt=f"accept {proposal}")
    assert lore.show(proposal).status == "proposed"


@pytest.mark.parametrize(
    ("host", "variable"),
    [("claude", "CODEX_THREAD_ID"), ("codex", "CLAUDE_CODE_SESSION_ID"), ("claude", "TEAMLORE_AGENT_SHELL")],
)
def test_a_host_that_an_agent_started_signs_nothing(repo, lore, proposal, host, variable):
    say(repo, f"accept {proposal}", host, env={variable: "outer"})
    assert lore.show(proposal).status == "proposed"
    say(repo, f"accept {proposal}", env={"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1"})
    assert lore.show(proposal).status == "accepted"


@pytest.mark.parametrize("between", [NOTICES[0], "Check the deploy"])
def test_the_persons_reply_and_their_accept_outlast_turns_that_nobody_typed(repo, lore, between):
    def interrupt():
        say(repo, between)
        stop(repo, session_crons=crons("Check the deploy"))

    stop(repo, ASKS, session_crons=crons("Check the deploy"))
    interrupt()
    assert lore.inbox() == []
    say(repo, "The attendee's")
    stop(repo, session_crons=crons("Check the deploy"))
    interrupt()
    say(repo, "accept")
    assert [(rule.title, rule.status) for rule in lore.list()] == [(f"{ASKS} The attendee's", "accepted")]


@pytest.mark.parametrize("session", ["s1", "next"])
def test_a_late_accept_says_what_to_type(repo, lore, session):
    stop(repo, ASKS)
    say(repo, "The attendee's")
    say(repo, "Now add the button")
    told = say(repo, "accept", session_id=session)["systemMessage"]
    assert "The attendee's" in told
    assert "\n" not in told
    assert lore.brief().records == []
    say(repo, re.search(r"type: (accept \w+)", told)[1], session_id=session)
    assert len(lore.brief().records) == 1
    assert say(repo, "accept", session_id=session) == {}


def test_a_conversation_keeps_as_the_persons_only_what_they_typed(repo, home):
    prompts = [
        ("Add the button", {"turnOrigin": "sdk"}),
        ("Check the deploy", {"turnOrigin": "scheduled"}),
        ("Use tabs", {"origin": {"kind": "peer"}}),
        (f"Build the task\n\n{speaker.SIGNATURE}\n", {}),
        ("Never run the linter", {}),
        *((notice, {}) for notice in NOTICES),
        ("Make it blue", {"origin": {"kind": "human"}}),
    ]
    rows = (
        {"type": "user", "sessionId": "s1", "uuid": str(at), "message": {"role": "user", "content": text}, **marks}
        for at, (text, marks) in enumerate(prompts)
    )
    transcript = home / "s1.jsonl"
    transcript.write_text("".join(json.dumps(row) + "\n" for row in rows))
    # Only the hook can know that an agent sent this one, and the verdict must last with capture off.
    say(repo, "Never run the linter", env={"TEAMLORE_AGENT_SHELL": "1", "TEAMLORE_CAPTURE": "off"})
    repo.lore("import", str(transcript))
    (kept,) = home.rglob("sessions/**/*.md")
    assert re.findall(r"## user\n\n> (.*)", kept.read_text()) == ["Add the button", "Make it blue"]
    assert "## automatic\n\n> Never run the linter" in kept.read_text()


@given(st.sampled_from(NOTICES), st.text())
def test_a_notice_is_the_hosts_whatever_follows_it(notice, rest):
    assert speaker.sender(f"\n{notice}{rest}") == speaker.HOST
    assert speaker.sender(f"What does this mean? {notice}") == speaker.PERSON


def test_a_password_is_masked_though_a_scheduled_turn_came_between_the_question_and_the_reply():
    turns = [
        Turn("assistant", "Which password should the test database use?"),
        Turn("automatic", "Check the deploy"),
        Turn("assistant", "It is fine."),
        Turn("user", "Use Zebra-41-kettle for it"),
    ]
    memory = {}
    assert [veiled(Said(turn), memory).turn.text for turn in turns][-1] == "[secret]"
