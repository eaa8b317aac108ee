"""Words marked private reach no file and no file's name, by any way in."""

import json

import pytest
from support import Server, import_rows

from teamlore import LoreError

HIDDEN = "<private>zebra, because; in: zebra\nzebra</private>"


def said(words):
    return f"{words} {HIDDEN} today"


def leaks(repo):
    files = (path for path in (repo.path / ".lore").rglob("*") if path.is_file())
    return [path.name for path in files if b"zebra" in path.name.encode() + path.read_bytes()]


def test_no_field_of_any_operation_keeps_them(repo, lore):
    lists = {name: said(name) for name in ("cues", "forbid", "forbid_commands", "ruled_out")}
    rule = lore.decide(said("Use bun"), said("Fast"), revisit=said("If slow"), task=said("job"), **lists)
    assert (rule.title, rule.why.split(), rule.edited) == ("Use bun today", ["Fast", "today"], False)
    lore.edit(rule.id, title=said("Use deno"), why=said("Safe"), **lists)
    lore.edit(lore.note(said("Staging resets")).id, cues=["reset", "<private>zebra", "zebra</private>"])
    asked = lore.ask(said("Which queue"), cues=said("jobs")).question
    lore.answer(asked.id, said("Take the one in Postgres"), rule=True, why=said("One server"))
    lore.handoff(said("Stopped"), next=said("Go on"), ruled_out=[(said("Cron"), said("late"))])
    task = lore.task_add(said("Export"), why=said("Asked"), evidence=said("Mail"), done_when=said("Opens"))
    lore.task_block(task.id, said("No data"))
    lore.task_reopen(task.id)
    lore.task_done(task.id, outcome=said("Liked"))
    assert leaks(repo) == []


def test_the_command_says_what_was_left_out(repo):
    done = repo.lore("note", "Staging resets <PRIVATE>zebra kettle", "--path", "nowhere/**")
    assert "Left out 2 words marked private." in done.stderr
    assert "nowhere/** matches no file" in done.stderr
    assert leaks(repo) == []


def test_what_is_all_private_is_refused(repo, lore):
    rule = lore.decide("Use bun", "Fast", revisit="If slow")
    for refused in (
        lambda: lore.note(HIDDEN),
        lambda: lore.decide("Use deno", HIDDEN),
        lambda: lore.note("Staging resets", paths=HIDDEN),
        lambda: lore.edit(rule.id, revisit=HIDDEN),
    ):
        with pytest.raises(LoreError, match="marked private"):
            refused()
    assert [each.revisit for each in lore.list()] == ["If slow"]


def test_a_rule_said_in_chat_loses_them(repo, lore):
    prompt = f"decide: use httpx {HIDDEN} because it is fast; forbid: requests, urllib3; in: nowhere/**"
    told = repo.hook("UserPromptSubmit", prompt=prompt)["systemMessage"]
    assert "marked private" in told
    assert "nowhere/** matches no file" in told
    assert [(each.title, each.why, each.forbid) for each in lore.list()] == [
        ("use httpx", "it is fast", ["requests", "urllib3"])
    ]


def test_an_agent_is_told_what_was_left_out(repo):
    with Server(repo.path) as server:
        told = server.call("remember", text=said("Staging resets"), cues=said("reset"), paths="nowhere/**")
    assert "marked private" in told
    assert "nowhere/** matches no file" in told
    assert leaks(repo) == []


def test_no_import_keeps_them(repo, lore):
    import_rows(repo, [{"kind": "decision", "title": said("Use bun"), "why": said("Fast"), "team": said("web")}])
    story = {"id": "US-1", "title": said("Export"), "description": "Soon <private>zebra", "passes": False}
    files = {
        "prd.json": json.dumps({"project": "Shop", "userStories": [story]}),
        "tasks.md": "# Tasks\n\n- [ ] Write it\n<private>\n- [ ] Feed the zebra\n</private>\n- [ ] Ship it\n",
        "NOTES.md": "# Notes\n\n- Staging resets each night\n<private>\n- The zebra is ill\n</private>\n",
    }
    for name, content in files.items():
        assert "marked private" in repo.lore("import", repo.write(name, content)).stderr
    assert len(lore.list(kind="task")) == 3
    assert leaks(repo) == []
