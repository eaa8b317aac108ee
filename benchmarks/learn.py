"""Measure the memory and time that `learn` needs for 500 past conversations. A script stands in for the agent.

Run this with the Python that has teamlore installed, on Linux or macOS. It prints a Markdown table. It exits 1 when
the target is missed, and 2 when `learn` did not do its job.
"""

import json
import shlex
import sys
import tempfile
from pathlib import Path

from measure import Folder, Invalid, clean_env, expect

MEGABYTE = 1_000_000
CONVERSATIONS, PROMPTS, RULES = 500, 20, 25
MOST_MEMORY = 200 * MEGABYTE
_OUTPUT = "def retry(key, token):\n    return backoff(key) if token.expired else None\n" * 100
_AGENT = """
import json, re, sys
said = re.findall(r"PERSON: (no, (service\\d+) owns that table, go through its API)", sys.stdin.read())
print(json.dumps({"rules": [{"text": f"Use the API of {name} for its table", "said": quote} for quote, name in said]}))
"""


def write_conversation(file: Path, number: int, cwd: Path) -> None:
    """A Claude Code session. Each prompt is followed by a file read and a reply, and the last states a rule."""
    prompts = [
        f"Look at the retry schedule of webhook {number}-{turn}, and say how long it waits."
        for turn in range(PROMPTS - 1)
    ]
    prompts.append(f"no, service{number % RULES} owns that table, go through its API")
    with file.open("w") as out:
        for turn, prompt in enumerate(prompts):
            call = {"type": "tool_use", "id": f"t{turn}", "name": "Read", "input": {"file_path": "src/retry.py"}}
            messages = (
                ("user", prompt),
                ("assistant", [call]),
                ("user", [{"type": "tool_result", "tool_use_id": call["id"], "content": _OUTPUT}]),
                ("assistant", "It backs off and then gives up. " * 20),
            )
            at = f"2026-03-02T{number // 60:02}:{number % 60:02}:{turn:02}Z"
            for step, (role, content) in enumerate(messages):
                row = {"type": role, "uuid": f"{turn}-{step}", "timestamp": at, "sessionId": file.stem, "cwd": str(cwd)}
                print(json.dumps({**row, "message": {"role": role, "content": content}}), file=out)


def main(scratch: Path) -> int:
    folder = Folder(scratch / "shop", clean_env(scratch / "home", [Path(sys.executable).parent]))
    folder.path.mkdir()
    folder.run("git", "init", "-q")
    folder.run("teamlore", "init", "--agents", "none")
    history = scratch / "home" / ".claude" / "projects" / "shop"
    history.mkdir(parents=True)
    for number in range(CONVERSATIONS):
        write_conversation(history / f"s{number}.jsonl", number, folder.path)
    agent = shlex.join([sys.executable, "-I", "-S", "-c", _AGENT])
    sample = folder.run("teamlore", "learn", "--json", "--budget", "10000000", "--agent-command", agent)
    learned = json.loads(sample.output)
    expect((learned["turns"], learned["left"]) == (CONVERSATIONS * PROMPTS, 0), "not every turn was read")
    counts = [rule["conversations"] for rule in learned["proposed"]]
    expect(counts == [CONVERSATIONS // RULES] * RULES, f"the rules were counted as {counts}")
    size = sum(file.stat().st_size for file in history.iterdir()) / MEGABYTE
    print("| Conversations | Transcripts | Prompts | Batches | CPU time | Peak memory |\n|---|---|---|---|---|---|")
    read = f"{CONVERSATIONS} | {size:.0f} MB | {learned['turns']:,} | {learned['batches']}"
    print(f"| {read} | {sample.cpu:.0f} s | {sample.peak / MEGABYTE:.0f} MB |")
    return int(sample.peak >= MOST_MEMORY)


if __name__ == "__main__":
    try:
        with tempfile.TemporaryDirectory() as temporary:
            sys.exit(main(Path(temporary).resolve()))
    except Invalid as error:
        print(error, file=sys.stderr)
        sys.exit(2)
