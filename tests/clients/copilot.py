"""GitHub Copilot CLI in its offline mode, which speaks the Chat Completions API."""

import json
from pathlib import Path

from support import CLIENTS

from clients import opencode
from clients.model import Call, Delegate, Read, Replace, Shell, Write

NAME = "copilot"
serves, offers_tools = opencode.serves, opencode.offers_tools


def launch(url, resume=None):
    allowed = ["--allow-tool", "write", "--allow-tool", "shell", "--allow-tool", "teamlore"]
    return ["--output-format", "json", "--no-auto-update", *allowed, *([f"--resume={resume}"] if resume else [])], {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "scripted",
        "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "100000",
        # Otherwise it unpacks 200 MB into each new home folder.
        "COPILOT_PKG_CACHE_HOME": str(CLIENTS.parent / ".cache" / "copilot"),
    }


def trust(repo):
    """Save what saying yes to the folder saves."""
    file = Path.home() / ".copilot" / "config.json"
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps({"trustedFolders": [str(repo.path.resolve())]}))


def _call(step):
    match step:
        case Call(tool, arguments):
            return f"teamlore-{tool}", arguments
        case Read(path):
            return "view", {"path": path}
        case Write(path, line):
            return "create", {"path": path, "file_text": f"{line}\n"}
        case Replace(path, old, new):
            return "edit", {"path": path, "old_str": old, "new_str": new}
        case Shell(command):
            return "bash", {"command": command, "description": "Run it"}
        case Delegate(prompt):
            agent = {"agent_type": "general-purpose", "name": "subtask", "mode": "sync"}
            return "task", {"description": "Subtask", "prompt": prompt, **agent}


def stream(step, number):
    return opencode.stream(step, number, _call)
