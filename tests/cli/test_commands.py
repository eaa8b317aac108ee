import os
import select
import subprocess
import sys

import pytest
from support import AGENT, TEAMLORE, posix_only

from teamlore.cli.main import COMMANDS
from teamlore.records.actor import Actor
from teamlore.store.store import Store
from teamlore.tasks import task_states


def in_a_terminal(repo, *args, keys="", lines=(), env=None):
    """Run teamlore on a pseudo-terminal, pressing the next key at each choice, and typing the next line at a prompt."""
    import pty

    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", **(env or {})}
    with subprocess.Popen(
        [TEAMLORE, *args], cwd=repo.path, env=environment, stdin=theirs, stdout=theirs, stderr=theirs
    ) as process:
        screen, pressed, typed = b"", 0, 0
        while process.poll() is None or select.select([ours], [], [], 0)[0]:
            if select.select([ours], [], [], 0.2)[0]:
                screen += os.read(ours, 65536)
            elif pressed < screen.count(b"]uit") and is_raw(theirs):
                os.write(ours, keys[pressed].encode())
                pressed += 1
            elif screen.endswith(b": ") and typed < len(lines):
                os.write(ours, f"{lines[typed]}\n".encode())
                typed += 1
    os.close(ours)
    os.close(theirs)
    return screen.decode()


def is_raw(terminal):
    import termios

    return not termios.tcgetattr(terminal)[3] & termios.ICANON


def test_the_first_screen_leads_with_a_few_commands(bare):
    first = bare.lore("--help").stdout.partition("Start here:\n")[2].partition("\n\n")[0]
    assert [line.split()[0] for line in first.splitlines()] == [
        "init",
        "learn",
        "decide",
        "inbox",
        "search",
        "why",
        "check",
        "doctor",
    ]


def test_help_is_also_a_word(bare):
    for command in ((), ("task", "add")):
        assert bare.lore("help", *command).stdout == bare.lore(*command, "--help").stdout


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_examples(bare, command):
    assert "Examples:" in bare.lore(*command.split(), "--help").stdout


@pytest.mark.parametrize(
    ("args", "code", "said"),
    [
        (["decide", "X"], 2, "--why"),
        (["decide", " ", "--why", "Y"], 2, "empty"),
        (["decide", "X", "--why", "Y", "--forbid", "/(/"], 2, "regular expression"),
        (["decide", "X", "--why", "Y", "--revisit-on", "someday"], 2, "someday"),
        (["decide", "X", "--why", "Y", "--path", "../other"], 2, "outside"),
        (["decide", "X", "--why", "Y", "--supersedes", "zzzz"], 1, "zzzz"),
        (["list", "--kind", "poem"], 2, "decision"),
        (["init", "--agents", "emacs"], 2, "claude"),
        (["serach", "x"], 2, "`search`"),
        (["approve", "k3f9"], 2, "`accept`"),
        (["note", "Stripe", "is", "slow"], 2, "quotes"),
        (["search", "x", "--limt", "3"], 2, "--limt"),
        (["show", "ab"], 2, "4 characters"),
        (["import", "missing.jsonl"], 1, "missing.jsonl"),
    ],
)
def test_an_error_names_its_cause_and_changes_nothing(repo, args, code, said):
    done = repo.lore(*args, "--json", code=code)
    assert said in done.stderr
    assert (done.stdout, repo.status()) == ("", "")


def test_a_bug_exits_3_with_a_log(repo, tmp_path):
    script = "from teamlore.memory import find; find.show = None; from teamlore.__main__ import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "show", "abcd"],
        cwd=repo.path,
        env={**os.environ, "TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 3
    assert "TypeError" in next(tmp_path.glob("teamlore-*.log")).read_text()


@posix_only
def test_the_inbox_takes_one_key_for_each_item(repo, lore):
    for day, title in enumerate(("First", "Second", "Third", "Fourth"), 1):
        repo.lore("decide", title, "--why", "Because", env={**AGENT, "TEAMLORE_NOW": f"2026-03-0{day}"})
    assert "2 items left" in in_a_terminal(repo, "inbox", keys="arsq")
    assert [each.status for each in lore.list(all=True)] == ["proposed", "proposed", "rejected", "accepted"]
    assert "Third" in repo.lore("inbox").stdout


@posix_only
def test_the_inbox_puts_questions_first_and_settles_reviews_and_revisits(repo, lore, agent):
    due = lore.decide("Stay on Postgres 14", "Our host", revisit_on="2020-01-01")
    assert "due for another look on 2020-01-01" in repo.lore("inbox").stdout
    task = repo.json("task", "add", "Send invites")
    task_states.to_review(Store.open(str(repo.path), Actor("codex")), task["id"], "It has no check")
    question = agent.ask("Who pays the postage?").question

    screen = in_a_terminal(repo, "inbox", keys="abk", lines=["We do", "n", "Attach an ICS file", "2999-01-01"])
    assert "Nothing needs you" in screen
    assert (lore.show(question.id).answer, lore.show(due.id).revisit_on) == ("We do", "2999-01-01")
    assert lore.show(task["id"]).status == "todo"
    assert "Attach an ICS file" in repo.lore("run", "--dry-run").stdout


def test_a_list_tells_a_proposed_task_from_a_proposed_decision(repo, agent):
    repo.lore("task", "add", "Cache the feed", env=AGENT)
    agent.decide("Use bun", "Speed")
    rows = [line.split(None, 1)[1].split() for line in repo.lore("list").stdout.splitlines()]
    assert rows == [["proposed", "Use", "bun"], ["task", "Cache", "the", "feed", "(proposed)"]]


@posix_only
def test_colour_is_for_terminals_and_no_color_turns_it_off(repo, lore):
    lore.decide("Use bun", "Speed")
    assert "\x1b[" in in_a_terminal(repo, "list")
    assert "\x1b" not in in_a_terminal(repo, "list", env={"NO_COLOR": "1"}) + repo.lore("list").stdout


@posix_only
def test_an_editor_changes_a_rule_and_a_slip_never_reaches_the_store(repo, lore, tmp_path):
    rule = lore.decide("Use bun", "Speed")
    editor = lambda script: {"EDITOR": f"perl -pi -e '{script}'", "TMPDIR": str(tmp_path)}  # noqa: E731
    edited = repo.json("edit", rule.id, env=editor("s/Speed/One lockfile/"))
    assert (edited["why"], edited["status"], edited["edited"]) == ("One lockfile", "accepted", False)
    before = repo.read(rule.file)
    assert "kept in" in repo.lore("edit", rule.id, env=editor("s/^author/a: b: c/"), code=1).stderr
    assert repo.read(rule.file) == before
    assert "--title" in repo.lore("edit", rule.id, code=2).stderr


def test_completion_offers_commands_and_ids(repo, lore):
    rule = lore.decide("Use bun", "Speed")
    assert "_TEAMLORE_COMPLETE" in repo.lore("completion", "zsh").stdout
    for words, offered in (("teamlore inb", "inbox"), (f"teamlore show {rule.id[:2]}", rule.id)):
        asking = {"_TEAMLORE_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        assert repo.lore(env=asking).stdout == f"plain,{offered}\n"


def test_a_pull_requests_text_names_no_private_rule(repo, lore, agent):
    repo.hook("UserPromptSubmit", prompt="never hand billing work to the Berlin office")
    agent.decide("Keep billing from Berlin", said="never hand billing work to the Berlin office")
    agent.decide("Bill in cents", "Floats drift")
    lore.task_add("Add a", checks="test -f a")
    repo.commit()
    lore.run(agent_command="touch a")
    assert "Berlin" in repo.lore("run", "--report").stdout
    text = repo.lore("run", "--report", "--format", "markdown").stdout
    assert "Bill in cents" in text and "Berlin" not in text
