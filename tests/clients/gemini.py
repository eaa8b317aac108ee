"""Gemini CLI, and the Gemini API as it uses it."""

import json
from pathlib import Path

from clients.model import Call, Read, Replace, Say, Shell, Write, data_events

NAME = "gemini"


def launch(url, resume=None):
    _save(
        "settings.json",
        security={"auth": {"selectedType": "gemini-api-key"}},
        privacy={"usageStatisticsEnabled": False},
        general={"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    )
    # Naming a model spares a routing request. The teamlore tools are not listed: what `init` wrote has to be enough.
    arguments = ["-o", "json", "-m", "gemini-2.5-pro", "--approval-mode", "auto_edit"]
    arguments += ["--resume", resume] if resume else []
    # `--allowed-tools` would take the place of that list, so the shell is allowed by a policy.
    policy = Path.home() / ".gemini/policies/shell.toml"
    policy.parent.mkdir(exist_ok=True)
    policy.write_text('[[rule]]\ntoolName = "run_shell_command"\ndecision = "allow"\npriority = 100\n')
    return arguments, {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy", "GEMINI_CLI_NO_RELAUNCH": "true"}


def trust(repo):
    _save("trustedFolders.json", **{str(repo.path.resolve()): "TRUST_FOLDER"})


def _save(name, **settings):
    file = Path.home() / ".gemini" / name
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps({**(json.loads(file.read_text()) if file.exists() else {}), **settings}))


def serves(path):
    return path.partition("?")[0].endswith((":streamGenerateContent", ":generateContent"))


def offers_tools(body):
    return bool(body.get("tools"))


def _call(step):
    match step:
        case Call(tool, arguments):
            return f"mcp_teamlore_{tool}", arguments
        case Read(path):
            return "read_file", {"file_path": path}
        case Write(path, line):
            return "write_file", {"file_path": path, "content": f"{line}\n"}
        case Replace(path, old, new):
            return "replace", {"file_path": path, "instruction": "Change it", "old_string": old, "new_string": new}
        case Shell(command):
            return "run_shell_command", {"command": command}


def stream(step, number):
    if isinstance(step, Say):
        part = {"text": step.text}
    else:
        name, arguments = _call(step)
        part = {"functionCall": {"name": name, "args": arguments}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
    return data_events({"candidates": [candidate], "usageMetadata": usage})
