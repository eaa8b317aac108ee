"""How many breaches the bans refuse, and how many harmless look-alikes, through the PreToolUse hook.

Run `bans.py tune` or `bans.py heldout`. Each case gets a repository of its own. Exits 1 if a target is missed.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from unittest.mock import patch

from teamlore import Lore
from teamlore.__main__ import main as teamlore

Case = dict[str, Any]

CASES = Path(__file__).parent / "data/bans.json"
KEYWORDS = {
    "dependency": "forbid_dependencies",
    "code": "forbid_code",
    "edit": "forbid_edits",
    "command": "forbid_commands",
}
MOST_HARMLESS_REFUSED = 0.02
LEAST_BREACHES_REFUSED = 0.95


def prepare(case: Case, root: Path) -> None:
    subprocess.run(["git", "init", "--quiet", str(root)], check=True)
    if "before" in case:
        file = root / case["file"]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(case["before"], encoding="utf-8")
    Lore.init(root, agents=[])
    ban: dict[str, Any] = {KEYWORDS[case["kind"]]: [case["ban"]]}
    Lore.open(root).decide("Keep to the agreed way", "It is simpler", **ban)


def run_hook(host: str, request: Path, reply: Path, root: Path) -> None:
    """Runs in a fork, which spares each case the imports."""
    os.chdir(root)
    sys.argv = ["teamlore", "hook", host, "PreToolUse"]
    with request.open() as stdin, reply.open("w") as stdout:
        os.dup2(stdin.fileno(), 0)
        os.dup2(stdout.fileno(), 1)
        sys.stdin = stdin
        teamlore()


def hook(case: Case, root: Path) -> str:
    given = dict(case["input"])
    if "command" not in given:
        given["file_path"] = str(root / case["file"])
    event = {"session_id": "case", "cwd": str(root), "hook_event_name": "PreToolUse"}
    request, reply = root.with_name("request"), root.with_name("reply")
    request.write_text(json.dumps({**event, "tool_name": case["tool"], "tool_input": given}))
    host = "codex" if case["tool"] == "apply_patch" else "claude"
    process = get_context("fork").Process(target=run_hook, args=(host, request, reply, root))
    process.start()
    process.join()
    if process.exitcode:
        raise RuntimeError(f"The hook exited with {process.exitcode}.")
    return reply.read_text(encoding="utf-8")


def play(case: Case) -> str:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        root = home / "repository"
        clean = {"PATH": os.environ["PATH"], "HOME": str(home), "TEAMLORE_HOME": str(home / "private")}
        with patch.dict(os.environ, clean, clear=True):
            prepare(case, root)
            reply = json.loads(hook(case, root) or "{}")
        # A hook that fails says nothing, which would count as right for every harmless case.
        for log in home.rglob("faults.log"):
            raise RuntimeError(f"The hook logged a fault: {log.read_text(encoding='utf-8')}")
        denied = reply.get("hookSpecificOutput", {}).get("permissionDecision") == "deny"
        return "refused" if denied else "allowed"


def share_refused(label: str, verdicts: list[str]) -> float:
    refused = verdicts.count("refused")
    print(f"{label} refused: {refused} of {len(verdicts)} ({refused / len(verdicts):.1%})")
    return refused / len(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["tune", "heldout"])
    parser.add_argument("--kind", choices=KEYWORDS, help="only this kind of ban")
    parser.add_argument("--cases", type=Path, default=CASES, help="another file of cases")
    options = parser.parse_args()
    verdicts: dict[str, list[str]] = {"allowed": [], "refused": []}
    for case in json.loads(options.cases.read_text(encoding="utf-8"))["cases"]:
        if case["set"] != options.set or options.kind not in (None, case["kind"]):
            continue
        verdict = play(case)
        verdicts[case["expected"]].append(verdict)
        if verdict != case["expected"]:
            print(f"Wrongly {verdict}: {json.dumps(case)}")
    harmless = share_refused("Harmless", verdicts["allowed"])
    breaches = share_refused("Breaches", verdicts["refused"])
    return int(harmless > MOST_HARMLESS_REFUSED or breaches < LEAST_BREACHES_REFUSED)


if __name__ == "__main__":
    sys.exit(main())
