"""Made-up private folders of hosts."""

import json
import re


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def claude_folder(home, checkout):
    return home / ".claude" / "projects" / re.sub("[^A-Za-z0-9]", "-", str(checkout.resolve()))


def claude_session(home, checkout, *turns, name="s1"):
    """`turns` alternate between the person and the agent."""
    rows = (
        {
            "type": role,
            "uuid": f"u{n}",
            "sessionId": name,
            "cwd": str(checkout),
            "message": {"role": role, "content": text},
        }
        for n, text in enumerate(turns)
        for role in [("user", "assistant")[n % 2]]
    )
    return write(claude_folder(home, checkout) / f"{name}.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
