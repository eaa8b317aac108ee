"""OpenCode, and the Chat Completions API as it uses it."""

import json
from pathlib import Path

from clients.model import Ask, Call, Delegate, Read, Replace, Say, Shell, Write, data_events

NAME = "opencode"


def launch(url, resume=None):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"m": {"limit": {"context": 100_000, "output": 4_000}}},
    }
    file = Path.home() / ".config" / "opencode" / "opencode.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({"model": "scripted/m", "provider": {"scripted": provider}}))
    return ["run", "--format", "json", "--auto", *(["-s", resume] if resume else [])], {
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "npm_config_offline": "true",
    }


def trust(repo):
    """OpenCode asks nothing."""


def serves(path):
    return path == "/v1/chat/completions"


def offers_tools(body):
    return bool(body.get("tools"))


def _call(step):
    match step:
        case Call(tool, arguments):
            return f"teamlore_{tool}", arguments
        case Read(path):
            return "read", {"filePath": path}
        case Write(path, line):
            return "write", {"filePath": path, "content": f"{line}\n"}
        case Replace(path, old, new):
            return "edit", {"filePath": path, "oldString": old, "newString": new}
        case Shell(command):
            return "bash", {"command": command, "description": "Run it"}
        case Ask(question):
            return "question", {"questions": [{"question": question, "header": "Choice", "options": []}]}
        case Delegate(prompt):
            return "task", {"description": "Subtask", "prompt": prompt, "subagent_type": "general"}


def stream(step, number, as_call=_call):
    if isinstance(step, Say):
        delta, finish = {"content": step.text}, "stop"
    else:
        name, arguments = as_call(step)
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta, finish = {"tool_calls": [call]}, "tool_calls"
    tokens = getattr(step, "tokens", 100)
    usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
    chunks = data_events(
        {"choices": [{"index": 0, "delta": delta}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
    )
    return f"{chunks}data: [DONE]\n\n"
