"""The answer to a question about a credential is a secret, whatever it looks like."""

import json
from pathlib import Path

import pytest

from conversations.samples import append, claude, claude_tool, texts
from teamlore import Lore
from teamlore.conversations.capture import capture
from teamlore.conversations.past import import_file
from teamlore.errors import LoreError
from teamlore.text import secret_answers
from teamlore.text.secrets import mask

ASKS, VALUE = "Which password should the test database use?", "Zebra-41-kettle"
REPLY = f"Use {VALUE} for it"
WANT_A_SECRET = [
    ASKS,
    "What should DB_PASSWORD be?",
    "Which Stripe key do I use in staging?",
    "What's the apiKey?",
    "Can you give me the admin login?",
    "Please paste the deploy token.",
    "The database needs a password. What should I use?",
    "Which hashing algorithm, and what is the admin password?",
    "I need these from you:\n- the host\n- the client secret",
    "The test database rejects the password. What should I use instead?",
    "What should the test user sign in with?",
    "The test database needs a password. Please tell me which one to use.",
    "Welches Passwort soll ich nehmen?",
]
WANT_A_POLICY = [
    "Which password hashing algorithm?",
    "How many tokens?",
    "Should the access token go in a cookie or a header?",
    "How long should a session token last?",
    "Should passwords be hashed with bcrypt or argon2?",
    "Where should we store secrets?",
    "Which column is the primary key?",
    "What is the minimum password length?",
    "I fixed the token parser. Which time zone should reminders use?",
]


def holders(*folders):
    found = (file for folder in folders for file in Path(folder).rglob("*") if file.is_file())
    return [file.name for file in found if file.suffix != ".jsonl" and VALUE.encode() in file.read_bytes()]


@pytest.mark.parametrize("message", WANT_A_SECRET + WANT_A_POLICY)
def test_a_request_for_a_credential_is_told_from_a_question_of_policy(message):
    assert bool(secret_answers.secret_request(message)) == (message in WANT_A_SECRET)


def test_a_password_given_in_chat_is_not_offered_kept_or_recorded_by_the_agent(repo, transcript, tmp_path):
    path = append(transcript, claude("user", "Set up the test database"), claude("assistant", ASKS))
    repo.hook("Stop", last_assistant_message=ASKS, transcript_path=path)
    assert "accept" not in json.dumps(repo.hook("UserPromptSubmit", prompt=REPLY))
    repo.lore("note", f"The test database opens with {VALUE}", env={"TEAMLORE_AGENT": "codex"}, code=1)
    used = claude_tool("Bash", {"command": f"./connect db:{VALUE}@localhost"}, f"ok {VALUE}")
    append(transcript, claude("user", REPLY), *used, claude("assistant", f"It now uses `{VALUE}`."), used[0])
    repo.hook("Stop", transcript_path=path)
    assert "It now uses `[secret]`" in json.dumps(repo.hook("SessionStart", session_id="next"))
    assert holders(tmp_path, Path.home()) == []


@pytest.mark.parametrize("value", [VALUE, "swordfish", "4821"])
def test_an_answer_through_the_ask_tool_is_masked_and_the_talk_goes_on(store, transcript, value):
    questions = [{"question": "Which port? " + "Any will do. " * 30}, {"question": ASKS}]
    asked = claude_tool("AskUserQuestion", {"questions": questions}, f'User has answered: "{ASKS}"="{value}".')
    append(transcript, *asked, claude("assistant", f"Set to {value}."), claude("user", "Now add an index"))
    capture(store, "claude", "s1", str(transcript))
    assert value not in str(texts(store))
    assert texts(store)[-2:] == ["Set to [secret].", "Now add an index"]


def test_the_ask_tool_makes_no_draft_of_a_password(repo):
    call = {"questions": [{"question": ASKS}], "answers": {ASKS: REPLY}}
    assert repo.hook("PostToolUse", tool_name="AskUserQuestion", tool_input=call, tool_response=call) == {}


def test_an_imported_conversation_loses_the_answer(store, transcript):
    turns = [("assistant", ASKS), ("user", REPLY), ("assistant", f"{VALUE} it is."), ("user", "Thanks a lot")]
    import_file(store, append(transcript, *({"role": role, "content": text} for role, text in turns)))
    assert texts(store) == [ASKS, "[secret]", "[secret] it is.", "Thanks a lot"]


def test_a_filed_question_takes_only_the_name_of_a_variable(repo, lore, transcript, tmp_path):
    question = repo.json("ask", ASKS)["question"]["id"]
    for options in ({}, {"rule": True, "why": "It is the default"}):
        with pytest.raises(LoreError, match="asks for a credential"):
            lore.answer(question, REPLY, **options)
    repo.hook("Stop", transcript_path=append(transcript, claude("user", f"answer {question} {REPLY}")))
    assert holders(tmp_path, Path.home()) == []
    assert lore.answer(question, "$TEST_DB_PASSWORD").status == "answered"


def test_a_value_of_the_env_file_is_not_kept_with_a_conversation(bare, store, transcript):
    bare.write(".env", "SIGNING=" + "9f2c" * 8)
    capture(store, "claude", "s1", append(transcript, claude("assistant", "It signs with " + "9f2c" * 8)))
    assert texts(store) == ["It signs with [secret]"]


def test_a_worktree_knows_the_env_values_of_the_main_checkout(repo, tmp_path):
    repo.commit()
    repo.write(".env", "DB_PASSWORD=kettlezebra41")
    repo.git("worktree", "add", "-q", str(tmp_path / "other"))
    with pytest.raises(LoreError, match="DB_PASSWORD"):
        Lore.open(tmp_path / "other").note("Log in with kettlezebra41")


@pytest.mark.parametrize(
    "rest", [".eyJzdWIiOiIxIn0.abc", ".e30.c2ln-bmF0_dXJl", "==.eyJhIjoxfQ==.a+b/c=", "..aXY.Y3Q.dGFn"]
)
def test_a_json_web_token_is_masked_whole(rest):
    for lead in ("Got ", "Bearer ", "token="):
        assert mask(f"{lead}eyJ" + f"hbGciOiJIUzI1NiJ9{rest} today.") == f"{lead}[secret] today."


def test_a_password_that_comes_a_turn_late_is_masked(store, transcript):
    talk = [("assistant", ASKS), ("user", "hold on, let me look"), ("assistant", "Sure."), ("user", REPLY)]
    import_file(store, append(transcript, claude("user", "Set it up"), *(claude(*turn) for turn in talk)))
    assert texts(store)[-1] == "Use [secret] for it"


def test_an_argument_in_another_encoding_is_refused(repo):
    assert "not UTF-8" in repo.lore("note", "Biuro w \udca3odzi", code=2).stderr


@pytest.mark.parametrize(
    ("reply", "note", "by_agent", "code"),
    [
        ("Use marmalade for it", "The test database password is marmalade", True, 1),
        ("Use marmalade for it", "The shop sells marmalade", True, 0),
        ("Skip that for now. Refactor the invoices to use PostgreSQL", "Orders are in PostgreSQL", True, 0),
        (REPLY, f"db is {VALUE}", False, 1),
    ],
)
def test_a_record_may_repeat_the_reply_but_not_the_password(repo, reply, note, by_agent, code):
    repo.hook("Stop", last_assistant_message=ASKS)
    repo.hook("UserPromptSubmit", prompt=reply)
    repo.lore("note", note, env={"TEAMLORE_AGENT": "codex"} if by_agent else {}, code=code)
