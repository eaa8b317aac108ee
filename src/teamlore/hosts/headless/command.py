"""Any shell command. It is often a host with other flags, so the hosts' JSON lines are understood too."""

import json
import re
from collections.abc import Iterator, Mapping

from teamlore.hosts import troubles
from teamlore.hosts.driver import Heard, Launch, Request, Trouble, drivers
from teamlore.hosts.payloads import Payload, amount
from teamlore.system.processes import Ran

PROGRAM = ""
INSTALL = ""
LOG_IN = "Log in to the agent that it runs, or check its key and credit."
EXIT_CODES: Mapping[int, Trouble] = {}
RETRYING = ""
_NOT_FOUND = (126, 127, 9009)  # The last is Windows' code.
_COST_LINE = re.compile(r'^\{ *"total_cost_usd" *: *[\d.eE+-]+ *\}[ \r]*$', re.MULTILINE)


def launch(request: Request) -> Launch:
    return Launch([])


def recognises(event: Payload) -> bool:
    return True


def hear(event: Payload, heard: Heard) -> Iterator[str]:
    if driver := next((each for each in reversed(drivers().values()) if each.recognises(event)), None):
        yield from driver.hear(event, heard)
    elif (cost := amount(event, "total_cost_usd")) is not None:
        heard.cost = cost
    else:
        yield json.dumps(event, ensure_ascii=False)


def conclude(ran: Ran, prompt: str, heard: Heard) -> None:
    """Here the host's words and the model's are mixed, so only a command that failed can be in trouble."""
    if not heard.text or (not heard.session and heard.cost is None):
        heard.text = _COST_LINE.sub("", ran.output)
    # A pipe, as to `tee`, hides a host's exit code. Then the host's report of its failure is the last line.
    if not ran.code and not (heard.session and ran.output.rstrip().endswith("}")):
        heard.error, heard.trouble = "", ""
    if ran.code and not ran.timed_out and not heard.trouble:
        heard.trouble = troubles.trouble_in(heard.error)
        for stream in (ran.errors, ran.output):
            if not heard.trouble and (notice := troubles.closing_notice(stream, prompt)):
                heard.error, heard.trouble = notice, troubles.trouble_in(notice)


def never_started(ran: Ran) -> bool:
    """The shell, or an interpreter, could not find or read what it was told to run."""
    first = ran.errors.strip().partition("\n")[0]
    excuse = r"is not recognized as an internal|can't open file|: \d+: (cannot open|Syntax error)|-c: line \d+: "
    return not ran.output.strip() and (ran.code in _NOT_FOUND or bool(re.search(excuse, first[:1000])))
