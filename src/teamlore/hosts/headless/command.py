"""Any shell command. It is often a host with other flags, so the hosts' JSON lines are understood too."""

import json
import re
from collections.abc import Iterator, Mapping

from teamlore.hosts.codex import headless
from teamlore.hosts.cursor import headless as cursor
from teamlore.hosts.gemini import headless as gemini
from teamlore.hosts.headless import notices
from teamlore.hosts.headless.protocol import Heard, Launch, Request, Trouble, amount
from teamlore.hosts.opencode import headless as opencode
from teamlore.hosts.payloads import Payload, text
from teamlore.system.processes import Ran

PROGRAM = ""
INSTALL = ""
LOG_IN = "Log in to the agent that it runs, or check its key and credit."
EXIT_CODES: Mapping[int, Trouble] = {}
RETRYING = ""


def launch(request: Request) -> Launch:
    return Launch([])


def hear(event: Payload, heard: Heard) -> Iterator[str]:
    kind = text(event, "type")
    if "sessionID" in event:
        yield from opencode.hear(event, heard)
    elif kind.startswith(("thread.", "turn.", "item.")):
        yield from headless.hear(event, heard)
    elif kind in ("init", "message", "tool_use") or (kind == "result" and "stats" in event):
        yield from gemini.hear(event, heard)
    elif kind in ("system", "assistant", "user", "tool_call", "rate_limit_event", "result"):
        yield from cursor.hear(event, heard)
    elif (cost := amount(event, "total_cost_usd")) is not None:
        heard.cost = cost
    else:
        yield json.dumps(event, ensure_ascii=False)


def conclude(ran: Ran, prompt: str, heard: Heard) -> None:
    """Here the host's words and the model's are mixed, so only a command that failed can be in trouble."""
    if not heard.text or (not heard.session and heard.cost is None):
        heard.text = ran.output
    # A pipe, as to `tee`, hides a host's exit code. Then the host's report of its failure is the last line.
    if not ran.code and not (heard.session and ran.output.rstrip().endswith("}")):
        heard.error, heard.trouble = "", ""
    if ran.code and not ran.timed_out and not heard.trouble:
        heard.trouble = notices.trouble_in(heard.error)
        for stream in (ran.errors, ran.output):
            if not heard.trouble and (notice := notices.closing_notice(stream, prompt)):
                heard.error, heard.trouble = notice, notices.trouble_in(notice)


def never_started(ran: Ran) -> bool:
    """The shell, or an interpreter, could not find or read what it was told to run."""
    first = ran.errors.strip().partition("\n")[0]
    excuse = r"is not recognized as an internal|can't open file|: \d+: (cannot open|Syntax error)|-c: line \d+: "
    return not ran.output.strip() and (ran.code in (126, 127) or bool(re.search(excuse, first[:1000])))
