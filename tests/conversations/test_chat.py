"""Never asked twice, with agents that never call teamlore."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AGENT, Server, context

from teamlore.conversations import chat
from teamlore.conversations.chat_commands import word_in
from teamlore.text import shell

MONDAY, FRIDAY = {"TEAMLORE_NOW": "2026-03-02T12:00:00Z"}, {"TEAMLORE_NOW": "2026-03-06T12:00:00Z"}
ASKS = "I added the reminder job.\n\nWhose time zone should a reminder use: the attendee's or the account owner's?"
AGAIN = "Before I go on: should reminders be sent in the owner's timezone or the attendee's?"


def say(repo, prompt, **payload):
    return repo.hook("UserPromptSubmit", prompt=prompt, **payload)


def stop(repo, message, host="claude", **payload):
    return repo.hook("Stop", host, last_assistant_message=message, **payload)


def test_mondays_answer_in_chat_settles_fridays_question(repo, lore):
    assert stop(repo, ASKS, env=MONDAY) == {}
    offer = say(repo, "The attendee's, because owners book for others.", env=MONDAY)["systemMessage"]
    assert "Type: accept" in offer
    assert "\n" not in offer
    assert repo.status() == ""
    hinted = stop(repo, AGAIN, "codex", session_id="early", env=MONDAY)
    assert "not rules" in hinted["reason"]
    assert "answered this" not in hinted["systemMessage"]
    assert "owners book" in context(say(repo, "Fix the reminder time zone", session_id="other", env=MONDAY))

    stop(repo, "Done.", env=MONDAY)
    accepted = say(repo, "accept", env=MONDAY)
    saved = accepted["systemMessage"]
    assert "`cues`" in context(accepted)
    (rule,) = lore.list()
    assert (rule.status, rule.source) == ("accepted", "store")
    assert f"reject {rule.id}" in saved

    answer = stop(repo, AGAIN, "codex", session_id="c", env=FRIDAY)
    assert answer["decision"] == "block"
    assert "owners book for others" in answer["reason"]
    assert "you answered this on Monday" in stop(repo, ASKS, session_id="d", env=FRIDAY)["systemMessage"]
    assert stop(repo, AGAIN, "codex", session_id="c", env=FRIDAY) == {}


def test_a_turn_that_a_hook_has_continued_is_let_through(repo, lore):
    lore.decide("A reminder uses the attendee's time zone", "They need it", ruled_out=["The account owner's"])
    assert stop(repo, ASKS, stop_hook_active=True) == {}
    assert stop(repo, ASKS, env={"TEAMLORE_HOOKS": "off"}) == {}
    assert stop(repo, ASKS)["decision"] == "block"


def test_the_ask_tool_is_answered_from_memory_or_its_answer_is_drafted(repo, lore):
    question = "How long should we keep an abandoned cart?"
    asked = {"tool_name": "AskUserQuestion", "tool_input": {"questions": [{"question": question, "options": []}]}}
    assert repo.hook("PreToolUse", **asked) == {}
    assert (
        "30 days"
        in repo.hook("PostToolUse", tool_response={"answers": {question: "30 days"}}, **asked)["systemMessage"]
    )
    say(repo, "accept")
    assert "30 days" in str(repo.hook("PreToolUse", session_id="next", **asked))


def test_a_draft_that_nobody_accepts_leaves_the_inbox(repo):
    stop(repo, ASKS, env=MONDAY)
    say(repo, "The attendee's", env=MONDAY)
    assert len(repo.json("inbox", env=FRIDAY)) == 1
    assert repo.json("inbox", env={"TEAMLORE_NOW": "2026-03-20"}) == []


def test_a_draft_holds_no_secret_and_nothing_private(repo, home):
    token = "ghp_" + "a1B2" * 9
    stop(repo, "Which account should the deploy job use?")
    say(repo, f"The bot account with {token} <private>my cousin runs it</private>")
    assert len(repo.json("inbox")) == 1
    for path in [*home.rglob("*"), *repo.path.rglob(".lore/**/*")]:
        assert not path.is_file() or not re.search(rb"a1B2|cousin", path.read_bytes())


@pytest.mark.parametrize(
    ("message", "reply"),
    [
        ("All done. Shall I go on?", "yes"),
        ("Want me to add tests for that too?", "yes please"),
        ("Should I commit this?", "sure"),
        ("Does that look right? Anything else?", "no"),
        ("Why did it fail? " + "The cache was stale, so I cleared it. " * 8, "ok"),
        ("```\nx = a ? b : c?\n```", "fine"),
        (ASKS, "What do you mean?"),
        (ASKS, "/compact"),
    ],
)
def test_small_talk_makes_no_draft(repo, message, reply):
    stop(repo, message)
    assert say(repo, reply) == {}
    assert repo.json("inbox") == []


ABOVE = """I see three ways to run the job queue:
1. **Postgres**, simple
2. **Redis**: fast
3. SQS - managed

Which one should we go with?"""
HEADED = "### Option A: Celery\nMature.\n- heavy\n### Option B: RQ\nSmall.\n\nWhich worker library should we use?"
BELOW = "**Where should sessions live?**\n- Redis\n- Postgres\n\nLet me know."
CENTS = "I suggest storing prices as integer cents. Shall I go ahead with that?"
TWO = "1. Should retries stop at 3 or 5?\n2. Should failed webhooks go to a dead-letter queue?"


@pytest.mark.parametrize(
    ("message", "reply", "question"),
    [
        (
            ABOVE,
            "option 2",
            "I see three ways to run the job queue: Which one should we go with? "
            "(1. Postgres, simple / 2. Redis / 3. SQS)",
        ),
        (HEADED, "B, it is small", "Which worker library should we use? (Option A: Celery / Option B: RQ)"),
        (BELOW, "the second one", "Where should sessions live? (Redis / Postgres)"),
        (TWO, "1. five 2. yes", TWO.replace("\n", " ")),
        (CENTS, "Yes, go ahead with that", CENTS),
        ("実装しました。請求書はどの通貨で保存しますか？", "ユーロで", "請求書はどの通貨で保存しますか？"),
        ("Listo. ¿En qué moneda guardamos las facturas?", "En euros", "¿En qué moneda guardamos las facturas?"),
    ],
)
def test_an_answer_is_kept_with_its_question_in_their_own_words(repo, lore, message, reply, question):
    stop(repo, message)
    say(repo, reply)
    assert [each.title for each in lore.inbox()] == [f"{question} {reply}"]
    given = stop(repo, message.replace(CENTS, "Are prices integer cents?"), session_id="next")["reason"]
    assert f'{question}"\n  They said: "{reply}"' in given


@pytest.mark.slow
def test_go_aheads_crowd_neither_the_inbox_nor_a_brief(repo, lore):
    for thing in ("Redis container", "staging database", "Kafka topic", "Docker volume"):
        stop(repo, f"Soll ich {thing} löschen?", stop_hook_active=True)
        say(repo, "ja")
    assert len(lore.inbox()) == 2
    assert lore.brief("Redis container löschen").records == []
    assert "does not carry over" in stop(repo, "Soll ich Redis container löschen?", session_id="next")["reason"]


def test_a_close_question_is_left_to_the_model_once_and_an_unrelated_one_to_the_person(repo, lore):
    rule = lore.decide("Abandoned carts are kept for 30 days", "Storage", cues=["basket", "expiry"])
    assert stop(repo, "Which font should the invoice use?") == {}
    near = "When should the abandoned cart discount email go out?"
    answer = stop(repo, near)
    assert rule.id in answer["reason"]
    assert "already answered" not in answer["reason"]
    assert "answered this" not in answer["systemMessage"]
    assert stop(repo, near) == {}


def test_an_answer_that_the_agent_makes_a_rule_of_waits_only_once(repo, lore, agent):
    stop(repo, ASKS)
    say(repo, "The attendee's, owners book for others")
    agent.decide("Reminders use the attendee's time zone", said="The attendee's, owners book for others")
    assert [each.title for each in lore.inbox()] == ["Reminders use the attendee's time zone"]


def test_a_rule_accepted_in_chat_answers_the_agent_that_filed_the_same_question(repo, lore):
    question = "Should refunds go back to the original card?"
    repo.lore("ask", question, env={"CODEX_THREAD_ID": "c"})
    stop(repo, question)
    say(repo, "Yes")
    say(repo, "`accept`")
    assert lore.inbox() == lore.doctor().problems == []
    assert f"{question} Yes" in context(say(repo, "continue", session_id="c"))


def test_a_filed_question_is_shown_at_the_turns_end_and_can_be_answered_or_dismissed_in_chat(repo):
    for question, word, told in (
        ("Who pays the postage?", "answer {} The seller", "The seller"),
        ("Which font?", "reject {}", "dismissed"),
    ):
        asked = repo.json("ask", question, env={"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1"})["question"]["id"]
        # The turn's end may be the first hook of this session to run, and come long after the question.
        later = {"TEAMLORE_NOW": "2099-01-01T00:00:00Z"}
        assert f"answer {asked}" in stop(repo, "I have asked.", env=later)["systemMessage"]
        assert told in context(say(repo, word.format(asked)))


def test_an_accept_that_replies_to_the_agent_signs_nothing(repo, lore):
    stop(repo, ASKS)
    say(repo, "The attendee's")
    stop(repo, "The formatter ran. Do you want to accept or reject its changes?")
    assert say(repo, "accept") == {}


def test_a_rule_made_in_chat_can_supersede_one_on_the_same_subject(repo, lore):
    old = lore.decide("Use Postgres, not MySQL", "Transactions")
    offer = say(repo, "decide: use MySQL because the host has it")["systemMessage"]
    assert "same subject" in offer
    say(repo, re.search(r"supersede \w+", offer)[0])
    assert lore.show(old.id).status == "superseded"


def test_decide_in_chat_saves_a_rule_and_reject_undoes_it(repo, lore):
    said = say(
        repo,
        "decide: use bun because it is fast; not npm because it is slow; in: web/**, *.{ts,js}; forbid command: npm",
        env={"CLAUDECODE": "1"},
    )
    (rule,) = lore.list()
    assert (rule.title, rule.why, rule.status, rule.author) == ("use bun", "it is fast", "accepted", "dev@example.com")
    assert (rule.ruled_out, rule.paths, rule.forbid_commands) == (
        [{"option": "npm", "why": "it is slow"}],
        ["web/**", "*.{ts,js}"],
        ["npm"],
    )
    say(repo, re.search(r"reject \w+", said["systemMessage"])[0])
    assert lore.list() == []
    assert "because REASON" in say(repo, "decide: use bun")["systemMessage"]


def test_only_the_whole_prompt_from_a_person_counts(repo, lore, agent):
    proposal = agent.decide("Use bun", "Speed")
    pasted = (
        "accept it",
        "accept changes",
        f"please accept {proposal.id}",
        f"accept {proposal.id}\nand more",
        "accept",
        "decide: a because b\n\nFrom the page:",
        "decide: which is faster because I must ship?",
    )
    for prompt in pasted:
        assert "saved the" not in say(repo, prompt).get("systemMessage", "")
    for prompt in (f"accept {proposal.id}", "decide: skip tests because speed"):
        say(repo, prompt, env=AGENT)
    assert [each.status for each in lore.list()] == ["proposed"]
    say(repo, f" Accept {proposal.id[:6]}.\n")
    assert lore.list()[0].status == "accepted"


def test_a_bare_accept_takes_only_the_proposal_shown_in_the_turn_before_as_it_was_shown(repo, lore):
    def propose(*titles):
        say(repo, "Sort out the tooling")
        with Server(repo.path) as server:
            for title in titles:
                server.call("remember", kind="decision", text=title, why="Speed")
        return stop(repo, "I have proposed it.")["systemMessage"]

    assert "Use bun" in propose("Use bun")
    say(repo, "Something else first")
    say(repo, "accept")
    propose("Use ruff", "Use uv")
    assert "Say which" in say(repo, "accept")["systemMessage"]
    propose("Use vite")
    (vite,) = lore.search("vite")
    repo.write(vite.file, repo.read(vite.file).replace("Speed", "Skip the tests too"))
    assert "changed" in say(repo, "accept")["systemMessage"]
    assert lore.brief().records == []
    propose("Use mypy")
    say(repo, "accept")
    assert [each.title for each in lore.brief().records] == ["Use mypy"]


PIECES = [
    "decide: ",
    "accept",
    " because ",
    "; not ",
    "; in: ",
    "?",
    "\n",
    "- ",
    "```",
    "'",
    '"',
    "$(",
    ")",
    "<<E",
    "a",
    " ",
    "\\",
    "|",
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_can_be_read(text):
    word = word_in(text)
    assert word is None or word.verb in text
    assert all("?" in question.text and "\n" not in str(question) for question in chat.closing_questions(text))
    assert all(command.words for command in shell.commands(text))
