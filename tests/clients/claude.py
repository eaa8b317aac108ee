"""Claude Code, and the Messages API as it uses it."""

import json
from pathlib import Path

from clients.model import Call, Delegate, Read, Replace, Say, Schedule, Shell, Write, named_events

NAME = "claude"


def launch(url, resume=None):
    # The teamlore tools are not listed: the permission that `init` wrote has to be enough.
    allowed = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"]
    return ["-p", "--output-format", "json", *allowed, *(["--resume", resume] if resume else [])], {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
    }


def trust(repo):
    """Save what saying yes to the folder and to the server saves."""
    file = Path.home() / ".claude.json"
    state = json.loads(file.read_text()) if file.exists() else {}
    project = state.setdefault("projects", {}).setdefault(repo.path.resolve().as_posix(), {})
    project.update(hasTrustDialogAccepted=True, enabledMcpjsonServers=["teamlore"])
    file.write_text(json.dumps(state))


def serves(path):
    return path.partition("?")[0] == "/v1/messages"


def offers_tools(body):
    return bool(body.get("tools"))


def _call(step):
    match step:
        case Call(tool, arguments):
            return f"mcp__teamlore__{tool}", arguments
        case Read(path):
            return "Read", {"file_path": path}
        case Write(path, line):
            return "Write", {"file_path": path, "content": f"{line}\n"}
        case Replace(path, old, new):
            return "Edit", {"file_path": path, "old_string": old, "new_string": new}
        case Shell(command):
            return "Bash", {"command": command}
        case Schedule(prompt):
            return "CronCreate", {"cron": "* * * * *", "prompt": prompt, "durable": True}
        case Delegate(prompt):
            agent = {"subagent_type": "general-purpose", "run_in_background": False}
            return "Agent", {"description": "Subtask", "prompt": prompt, **agent}


def stream(step, number):
    if not isinstance(step, Say):
        name, arguments = _call(step)
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}, "tool_use"
    else:
        block = {"type": "text", "text": ""}
        delta, stop = {"type": "text_delta", "text": step.text}, "end_turn"
    usage = {"input_tokens": getattr(step, "tokens", 100), "output_tokens": 10}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted"}
    return named_events(
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    )
