"""The Claude Code plugin. Running this file writes its generated files again."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from teamlore.hosts.claude import wiring as claude
from teamlore.hosts.settings import Hook, Server
from teamlore.setup.wiring import instructions, parts

PLUGIN = Path(__file__).resolve().parents[2] / "plugin"
RULE = "Prices are stored in whole cents"
needs_sh = pytest.mark.skipif(os.name != "posix", reason="runs the hooks in a POSIX shell")


def generated():
    """What `init` writes for Claude Code, as a plugin holds it."""

    def through_guard(hook):
        command = f'sh "${{CLAUDE_PLUGIN_ROOT}}/hooks/hook.sh" {hook.at[-1]}; exit 0'
        return [{**hook.value, "hooks": [{**call, "command": command} for call in hook.value["hooks"]]}]

    hooks = {each.at[-1]: through_guard(each) for each in claude.SETTINGS if isinstance(each, Hook)}
    # Claude Code starts one server where a plugin's and a project's have the same command, so this one is unwrapped.
    servers = {each.at[-1]: each.value for each in claude.SETTINGS if isinstance(each, Server)}
    return {
        "hooks/hooks.json": json.dumps({"hooks": hooks}, indent=2) + "\n",
        ".mcp.json": json.dumps({"mcpServers": servers}, indent=2) + "\n",
        f"skills/{instructions.SKILL}/SKILL.md": re.sub(
            r"<!-- Written by .*-->\n\n", "", parts.packaged("templates/skill.md")
        ),
    }


def fire(repo, event, **env):
    (group,) = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"][event]
    done = subprocess.run(
        ["/bin/sh", "-c", group["hooks"][0]["command"]],
        cwd=repo.path,
        env={**os.environ, "CLAUDE_PLUGIN_ROOT": str(PLUGIN), "CLAUDE_PROJECT_DIR": str(repo.path), **env},
        input=json.dumps({"session_id": os.urandom(4).hex(), "cwd": str(repo.path), "source": "startup"}),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_plugin_holds_what_init_writes():
    for name, text in generated().items():
        assert (PLUGIN / name).read_text("utf-8") == text, f"Run `python {Path(__file__).relative_to(PLUGIN.parent)}`."


@needs_sh
def test_a_hook_answers_only_where_the_settings_have_none(repo, lore):
    lore.decide(RULE, why="Floats round")
    assert RULE in fire(repo, "SessionStart")
    repo.lore("init", "--agents", "claude", "--local")
    assert fire(repo, "SessionStart") == ""
    repo.lore("init", "--agents", "claude")
    assert fire(repo, "SessionStart") == ""

    settings = json.loads(repo.read(".claude/settings.json"))
    del settings["hooks"]["SessionStart"]
    repo.write(".claude/settings.json", json.dumps(settings))
    assert RULE in fire(repo, "SessionStart")


@needs_sh
def test_without_a_store_it_is_silent_and_without_teamlore_it_says_how_to_install(bare):
    assert fire(bare, "SessionStart") == fire(bare, "Stop") == bare.status() == ""
    path = os.pathsep.join(folder for folder in os.get_exec_path() if not shutil.which("teamlore", path=folder))
    assert "pipx install" in json.loads(fire(bare, "SessionStart", PATH=path))["systemMessage"]
    assert fire(bare, "UserPromptSubmit", PATH=path) == ""


@needs_sh
def test_doctor_knows_of_the_plugin(repo, home):
    def state():
        return next(host["state"] for host in repo.json("doctor")["hosts"] if host["name"] == "claude")

    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"enabledPlugins": {"teamlore@teamlore": true}}')
    assert state() == "waiting"
    fire(repo, "SessionStart")
    assert state() == "working"
    repo.write(".claude/settings.local.json", '{"enabledPlugins": {"teamlore@teamlore": false}}')
    assert state() == "off"


if __name__ == "__main__":
    for name, text in generated().items():
        (PLUGIN / name).write_text(text, "utf-8", newline="\n")
