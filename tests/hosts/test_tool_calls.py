"""What each host's tool calls read, edit, run and ask."""

import json
import os
import re

import pytest

from hosts.events import NAMES
from teamlore import hosts
from teamlore.hosts.events import Edit
from teamlore.hosts.settings import Hook
from teamlore.text import shell

PATCH = "*** Begin Patch\n*** Update File: a\n@@\n-x\n+y\n*** End Patch"
WHOLE, CHANGE, PATCHED = Edit("a", "y"), Edit("a", "y", "x"), Edit("a", "y\n", "x\n")
SWAP = {"old_string": "x", "new_string": "y"}
ASKED = {"questions": [{"id": "db", "question": "Which store?"}, {"id": "os", "question": "Which systems?"}]}


def call(name, tool, arguments, result=None, cwd=""):
    """The event for a call, once it is certain that the host's settings would fire a hook for it."""
    host, event = hosts.host(name), NAMES[name]["before_tool" if result is None else "after_tool"]
    if name in ("grok", "copilot"):
        payload = {"toolName": tool, "toolInput": arguments, "toolArgs": arguments, "toolResult": result}
    else:
        payload = {"tool_name": tool, "tool_input": arguments, "tool_response": result}
    for setting in host.wiring.SETTINGS:
        if isinstance(setting, Hook) and setting.at[-1] == event:
            assert re.fullmatch(setting.value.get("matcher", ".*"), tool)
    return host.read_event(event, {**payload, "cwd": str(cwd)})


@pytest.mark.parametrize(
    ("name", "tool", "arguments", "edits"),
    [
        ("claude", "Write", {"file_path": "a", "content": "y"}, [WHOLE]),
        ("claude", "Edit", {"file_path": "a", **SWAP}, [CHANGE]),
        ("claude", "MultiEdit", {"file_path": "a", "edits": [SWAP, SWAP]}, [CHANGE, CHANGE]),
        ("claude", "NotebookEdit", {"notebook_path": "a", "new_source": "y"}, [Edit("a", "y", "")]),
        ("codex", "apply_patch", {"command": PATCH}, [PATCHED]),
        ("codex", "Bash", {"command": ["apply_patch", PATCH]}, [PATCHED]),
        ("gemini", "write_file", {"file_path": "a", "content": "y"}, [WHOLE]),
        ("gemini", "replace", {"file_path": "a", **SWAP}, [CHANGE]),
        ("opencode", "write", {"filePath": "a", "content": "y"}, [WHOLE]),
        ("opencode", "edit", {"filePath": "a", "oldString": "x", "newString": "y"}, [CHANGE]),
        ("opencode", "apply_patch", {"patchText": PATCH}, [PATCHED]),
        ("cursor", "Write", {"file_path": "a", "content": "y"}, [WHOLE]),
        ("cursor", "Write", {"path": "a", "contents": "y"}, [WHOLE]),
        ("cursor", "StrReplace", {"path": "a", **SWAP}, [CHANGE]),
        ("cursor", "ApplyPatch", PATCH, [PATCHED]),
        ("cursor", "Delete", {"file_path": "a"}, [Edit("a")]),
        ("grok", "search_replace", {"file_path": "a", **SWAP}, [CHANGE]),
        ("copilot", "create", json.dumps({"path": "a", "file_text": "y"}), [WHOLE]),
        ("copilot", "edit", {"path": "a", "old_str": "x", "new_str": "y"}, [CHANGE]),
        ("copilot", "apply_patch", PATCH, [PATCHED]),
        ("copilot", "str_replace_editor", {"command": "view", "path": "a"}, []),
    ],
)
def test_edits(name, tool, arguments, edits):
    assert list(call(name, tool, arguments).edits) == edits


@pytest.mark.parametrize(
    ("name", "tool", "arguments", "result"),
    [
        ("claude", "Read", {"file_path": "a"}, None),
        ("opencode", "read", {"filePath": "a"}, None),
        ("gemini", "read_file", {"file_path": "a"}, {}),
        ("gemini", "read_many_files", {"include": ["a"]}, {}),
        ("cursor", "Read", {"file_path": "a"}, {}),
        ("grok", "read_file", {"target_file": "a"}, {}),
        ("copilot", "view", {"path": "a"}, {}),
    ],
)
def test_reads(name, tool, arguments, result):
    event = call(name, tool, arguments, result)
    assert (event.reads, event.edits) == (("a",), ())


@pytest.mark.parametrize(
    ("name", "tool"),
    [
        ("claude", "Bash"),
        ("codex", "Bash"),
        ("gemini", "run_shell_command"),
        ("opencode", "bash"),
        ("cursor", "Shell"),
        ("grok", "run_terminal_command"),
        ("copilot", "powershell"),
    ],
)
def test_commands(name, tool):
    assert call(name, tool, {"command": "npm install"}).command == "npm install"


@pytest.mark.parametrize(
    ("name", "tool", "result"),
    [
        ("claude", "AskUserQuestion", {"answers": {"Which systems?": "Linux, macOS"}}),
        ("codex", "request_user_input", json.dumps({"answers": {"os": {"answers": ["Linux", "macOS"]}}})),
        ("gemini", "ask_user", {"llmContent": json.dumps({"answers": {"1": "Linux, macOS"}})}),
        ("opencode", "question", {"answers": [[], ["Linux", "macOS"]]}),
    ],
)
def test_questions_gain_their_answers(name, tool, result):
    assert [each.answer for each in call(name, tool, ASKED).questions] == ["", ""]
    answered = [(each.question, each.answer) for each in call(name, tool, ASKED, result).questions]
    assert answered == [("Which store?", ""), ("Which systems?", "Linux, macOS")]


def test_a_question_keeps_the_options_that_were_offered():
    asked = {"question": "Which store?", "options": [{"label": "Redis", "description": "Fast"}, "SQLite"]}
    assert call("claude", "AskUserQuestion", {"questions": [asked]}).questions[0].options == ("Redis", "SQLite")


def test_copilots_form_is_read_as_questions_with_the_labels_that_the_person_saw():
    def asked(fields, result):
        form = {"message": "Which?", "requestedSchema": {"properties": fields}}
        return call("copilot", "ask_user", form, {"textResultForLlm": result}).questions

    db = {"title": "Database", "oneOf": [{"const": "sq", "title": "SQLite"}, {"const": "pg", "title": "Postgres"}]}
    assert asked({"db": db}, "User responded: sq") == (("Which?", ("SQLite", "Postgres"), "SQLite"),)
    assert asked({"db": db}, "User skipped question")[0].answer == ""
    fields = {"db": db, "os": {"type": "array", "items": {"enum": ["a", "b"]}}, "cache": {"type": "boolean"}}
    assert [(each.question, each.answer) for each in asked(fields, "User responded: db=pg, os=a, b, cache=true")] == [
        ("Which? Database", "Postgres"),
        ("Which? os", "a, b"),
        ("Which? cache", "Yes"),
    ]


def test_copilot_asks_one_question_at_a_time():
    event = call("copilot", "ask_user", {"question": "Which?"}, {"textResultForLlm": "User selected: SQLite"})
    assert event.questions == (("Which?", (), "SQLite"),)


@pytest.mark.parametrize(
    ("command", "edits", "runs_npm"),
    [
        (f"apply_patch <<'EOF'\n{PATCH}\nEOF\nnpm test", [PATCHED], True),
        (f'cd "my src" && apply_patch <<P\n{PATCH}\nP', [PATCHED._replace(path=os.path.join("my src", "a"))], False),
        (f"apply_patch '{PATCH}'", [PATCHED], False),
        ("cat > a <<EOF\nnpm i\nEOF", [Edit("a", "npm i\n")], False),
        ("cat <<-'EOF' >>a\ny\n\tEOF", [Edit("a", "y\n", "")], False),
        ("tee a <<EOF >/dev/null\ny\nEOF", [Edit("a", "y\n")], False),
        ("bash <<EOF\nnpm i\nEOF", [], True),
        ("echo $((1 << 3))\nnpm i", [], True),
    ],
)
def test_text_that_a_command_feeds_to_a_file_is_an_edit(command, edits, runs_npm):
    event = call("codex", "Bash", {"command": command})
    assert list(event.edits) == edits
    assert any(each.words[0] == "npm" for each in shell.commands(event.command)) is runs_npm


@pytest.mark.parametrize(
    ("command", "reads"),
    [
        ("sed -n '1,80p' src/a.py", ["src/a.py"]),
        ("cd src && nl -ba a.py | head -20; cat 'my b.py' gone.py", ["src/a.py", "src/my b.py"]),
        ("rg -n total src", []),
        ("cat gone.py > src/a.py", []),
        ("python src/a.py", []),
    ],
)
def test_a_command_that_shows_a_file_reads_it(bare, command, reads):
    bare.write("src/a.py", "")
    bare.write("src/my b.py", "")
    event = call("codex", "Bash", {"command": command}, cwd=bare.path)
    assert [path.replace(os.sep, "/") for path in event.reads] == reads
