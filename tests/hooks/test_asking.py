"""The model is asked to save the rules that a person states."""

import pytest
from support import AGENT, context

from teamlore.hooks.asking import EXPLANATION
from teamlore.text.limits import tokens

SAID = "no, the worker owns that table, go through its API"


def told(repo, prompt, **options):
    return context(repo.whole_hook("UserPromptSubmit", prompt=prompt, **options))


def opening(repo, event="SessionStart", source="startup", **options):
    return context(repo.whole_hook(event, source=source, **options))


def test_a_conversation_opens_with_the_explanation_even_in_an_empty_store(repo):
    assert EXPLANATION in opening(repo)
    assert EXPLANATION in opening(repo, source="compact")


@pytest.mark.parametrize(
    "prompt", [SAID, "Preise immer netto", "usa siempre céntimos", "金額は整数で", "タブ禁止", "/api/v1 is frozen"]
)
def test_a_typed_prompt_in_any_language_gets_a_short_reminder(repo, prompt):
    reminder = told(repo, prompt)
    assert "`remember`" in reminder and "`said`" in reminder
    assert tokens(reminder) <= 40


@pytest.mark.parametrize(
    "prompt",
    ["ok", "go on", "続けて", "/review the last commit", "a line of a log\n" * 200, "decide: Use bun because speed"],
    ids=lambda prompt: prompt[:12],
)
def test_a_word_or_two_a_command_and_a_paste_get_none(repo, prompt):
    assert "`said`" not in told(repo, prompt)


@pytest.mark.parametrize("capture", ["on", "off"])
@pytest.mark.parametrize("question", ["Should prices be stored in cents or in euros?", "金額は整数で保存しますか？"])
def test_one_word_that_answers_a_question_gets_it(repo, capture, question):
    env = {"TEAMLORE_CAPTURE": capture}
    repo.hook("Stop", last_assistant_message=question, env=env)
    assert "`said`" in told(repo, "cents", env=env)
    assert told(repo, "thanks", env=env) == ""


def test_nobody_is_asked_where_no_person_types(repo):
    assert opening(repo, "SubagentStart", agent_id="a1") == told(repo, SAID, agent_id="a1") == ""
    assert opening(repo, env=AGENT) == told(repo, SAID, env=AGENT) == ""
    repo.hook("Stop", session_crons=[{"id": "c1", "cron": "* * * * *", "prompt": SAID}])
    assert "`said`" not in told(repo, SAID)


def test_a_setting_turns_both_off_and_capture_does_not(repo):
    repo.write(".lore/config.toml", "format = 1\n[capture]\nenabled = false\n")
    assert EXPLANATION in opening(repo) and "`said`" in told(repo, SAID)
    repo.write(".lore/config.toml", "format = 1\n[rules]\nremind = false\n")
    assert opening(repo) == told(repo, SAID) == ""


def test_the_reminder_names_the_rules_on_the_subject_that_were_given_earlier(repo, lore):
    rule = lore.decide("Webhooks are retried three times", "Partners deploy slowly", cues=["webhook retries"])
    other = lore.decide("Avatars are served as WebP", "Smaller")
    assert rule.id in told(repo, "Add webhook retries")
    reminder = told(repo, "Actually, make it five webhook retries")
    assert rule.id in reminder and "`supersedes`" in reminder
    assert other.id not in reminder and tokens(reminder) <= 40


def test_reminders_do_not_pile_up_where_a_host_takes_them_late(repo):
    for _ in range(3):
        repo.whole_hook("UserPromptSubmit", "grok", prompt=SAID, sessionId="s1")
    answer = repo.whole_hook("PostToolUse", "grok", sessionId="s1", toolName="list_dir")
    assert context(answer).count("`said`") == 1
