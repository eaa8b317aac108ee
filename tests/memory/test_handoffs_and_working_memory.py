import json
import os

from support import Server, context

from teamlore.hooks.asking import EXPLANATION
from teamlore.recall.wording import aside

REPORT = "Half done.\n\n## Tried and dropped\n- Floating times: they shift\n\n**Next:** The backfill is left."


def start(repo, session, host="claude", **payload):
    return context(repo.hook("SessionStart", host, session_id=session, **payload))


def transcript(repo, name, request, *, edits=False, tokens=100):
    write = {
        "type": "tool_use",
        "id": "t1",
        "name": "Write",
        "input": {"file_path": str(repo.path / "invites.py"), "content": "x"},
    }
    reply = {"id": "m1", "role": "assistant", "usage": {"input_tokens": tokens, "output_tokens": 1}}
    lines = [
        {"type": "user", "message": {"role": "user", "content": request}},
        *([{"type": "assistant", "message": {**reply, "content": [write]}}] if edits else []),
        *(
            [
                {
                    "type": "user",
                    "message": {
                        "role": "user",
                        "content": [{"type": "tool_result", "tool_use_id": "t1", "content": "ok"}],
                    },
                }
            ]
            if edits
            else []
        ),
        {
            "type": "assistant",
            "message": {
                **reply,
                "id": "m2",
                "content": [
                    {
                        "type": "text",
                        "text": REPORT,
                    }
                ],
            },
        },
    ]
    text = "".join(
        json.dumps({**line, "uuid": f"u{n}", "sessionId": name, "cwd": str(repo.path)}) + "\n"
        for n, line in enumerate(lines)
    )
    return {"session_id": name, "transcript_path": str(repo.write(f"../{name}.jsonl", text))}


def test_a_handoff_reaches_the_next_agent_on_its_branch_until_it_is_replaced(repo, lore):
    with Server(repo.path) as server:
        server.call(
            "remember",
            kind="handoff",
            text="Invites carry a TZID",
            next=["Backfill"],
            ruled_out=["Floating times: Outlook shifts them"],
        )
    for part in ("Invites carry a TZID", "Backfill", "Outlook shifts them"):
        assert part in start(repo, "b", "codex")
    repo.git("checkout", "-qb", "other")
    assert start(repo, "c") == ""
    repo.git("checkout", "-q", "main")
    newer = lore.handoff("Backfill is done")
    assert [each.title for each in lore.brief().records] == repo.titles("list") == ["Backfill is done"]
    assert len(lore.list(all=True)) == 2
    lore.handoff("A side job", task="t1")
    assert newer.title in start(repo, "c")
    for task in ("", "t1"):
        lore.handoff("Shipped", task=task, done=True)
    assert start(repo, "d") == ""


def test_a_tasks_handoff_follows_the_task_to_another_branch(repo, lore):
    lore.handoff("Half of the import works", task="t1")
    repo.git("checkout", "-qb", "other")
    assert "Half of the import" in start(repo, "a", env={"TEAMLORE_TASK": "t1"})
    assert start(repo, "b", env={"TEAMLORE_TASK": "t2"}) == ""


def test_an_agent_that_stops_without_a_handoff_leaves_a_private_draft(repo, lore):
    repo.hook("Stop", **transcript(repo, "a", "Fix the calendar invites", edits=True))
    repo.hook("Stop", **transcript(repo, "typo", "Fix the README typo", edits=True))
    repo.hook("SessionEnd", **transcript(repo, "chat", "What does main.py do"))
    assert "main.py" not in start(repo, "b")
    for part in (
        "Fix the calendar invites",
        "invites.py",
        'Next: "The backfill is left',
        "Floating times (they shift)",
    ):
        assert part in start(repo, "b", "codex")
    assert "calendar" not in start(repo, "a", source="resume")
    assert repo.status() == ""

    (said,) = [hit for hit in lore.search("calendar invites", kind="session") if hit.turn == 1]
    assert said.text == "Fix the calendar invites"
    lore.forget(said.id)
    assert lore.search("calendar") == []
    assert b"calendar" not in (repo.path / ".lore/local/cache.db").read_bytes()


def test_a_draft_tells_what_still_fails_and_what_is_open_in_any_language(repo):
    def called(name, arguments, failed=False):
        yield "assistant", [{"type": "tool_use", "id": "t", "name": name, "input": arguments}]
        yield "user", [{"type": "tool_result", "tool_use_id": "t", "content": "output", "is_error": failed}]

    todos = [{"content": "Schema", "status": "completed"}, {"content": "Altdaten", "status": "pending"}]
    turns = [
        ("user", "招待状のタイムゾーンを直して"),
        *called("TodoWrite", {"todos": todos}),
        *called("Bash", {"command": "make lint"}, failed=True),
        *called("Bash", {"command": "pytest -k invites"}, failed=True),
        *called("Read", {"file_path": "gone.py"}, failed=True),
        *called("Bash", {"command": "make lint"}),
        ("assistant", [{"type": "text", "text": "Halb fertig. Welche Zeitzone gilt?"}]),
    ]
    rows = (
        {"type": role, "message": {"role": role, "content": content}, "uuid": f"u{n}", "sessionId": "a"}
        for n, (role, content) in enumerate(turns)
    )
    path = repo.write("../a.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    repo.hook("Stop", session_id="a", transcript_path=str(path))
    given = start(repo, "b", "codex")
    assert "招待状" in given
    assert "Last failed: pytest -k invites Last said" in given
    assert 'Next: "Unanswered: Welche Zeitzone gilt?; Altdaten"' in given


def test_no_draft_follows_an_agents_own_handoff_and_none_when_capture_is_off(repo, lore):
    repo.hook("Stop", env={"TEAMLORE_CAPTURE": "off"}, **transcript(repo, "off", "Secret plans", edits=True))
    assert lore.list() == []
    start(repo, "a")
    repo.lore("handoff", "Done", env={"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "a"})
    repo.hook("Stop", **transcript(repo, "a", "Fix the calendar invites", edits=True))
    assert [each.title for each in lore.list(kind="handoff")] == ["Done"]


def test_a_nearly_full_context_is_mentioned_once(repo):
    def prompt(tokens):
        held = transcript(repo, "a", "Work", tokens=tokens)
        repo.hook("Stop", context_window={"context_window_size": 200_000}, **held)
        return context(repo.hook("UserPromptSubmit", prompt="go on", **held))

    assert ["nearly full" in prompt(tokens) for tokens in (50_000, 170_000, 180_000)] == [False, True, False]


def test_only_what_is_loaded_returns_after_compaction(repo, lore):
    lore.decide("Refunds go back to the card", "Store credit angered buyers", paths=["src/refunds/**"])
    lore.note("The tax service times out on Mondays", paths=["src/tax/**"])
    start(repo, "a")
    with Server(repo.path) as server:
        assert "angered buyers" in server.call("brief", topic="refunds to the card", load=True)
        repo.lore("brief", "--path", "src/tax/a.py", "--load")
        assert "Unloaded" in server.call("brief", topic="refunds", unload=True)
    after = start(repo, "a", source="compact")
    assert "times out on Mondays" in after
    assert "angered buyers" not in after
    assert "times out on Mondays" in context(repo.hook("SubagentStart", session_id="a", agent_id="sub"))
    assert "times out" not in start(repo, "b")


def test_one_command_shows_what_a_session_has_loaded(repo, lore):
    rule = lore.decide("Refunds go back to the card", "Store credit angered buyers")
    repo.write("CLAUDE.md", "x" * 400)
    opening = start(repo, "a")
    held = lore.context()
    assert held.files == [{"file": "CLAUDE.md", "tokens": 100}]
    given = [(each.moment, [r.id for r in each.records]) for each in held.given]
    assert given == [("start", [rule.id]), ("start", [])]
    assert held.tokens == 100 + -(-len(opening) // 4) + -(-len(aside([EXPLANATION])) // 4)
    assert "CLAUDE.md" in repo.lore("context").stdout


def test_a_host_that_says_nothing_after_compaction_gets_the_brief_with_its_next_tool_result(repo, lore):
    lore.decide("Refunds go back to the card", "Store credit angered buyers")
    session = {"conversation_id": "c", "workspace_roots": [str(repo.path)]}
    tool = lambda: repo.hook("postToolUse", "cursor", tool_name="Shell", tool_input={"command": "ls"}, **session)  # noqa: E731
    repo.hook("sessionStart", "cursor", **session)
    assert tool() == {}
    repo.hook("preCompact", "cursor", **session)
    assert "Refunds go back" in tool()["additional_context"]


def test_the_state_of_old_sessions_is_dropped_once_a_day(repo):
    repo.hook("SessionStart", env={"TEAMLORE_NOW": "2030-01-01T09:00:00Z"})
    old = repo.write(".lore/local/windows/0123456789abcdef", "{}")
    os.utime(old, (0, 0))
    for day, kept in (("2030-01-01", True), ("2030-01-02", False)):
        repo.hook("SessionStart", env={"TEAMLORE_NOW": f"{day}T10:00:00Z"})
        assert old.exists() is kept
