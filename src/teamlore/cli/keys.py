"""Ask a person for one key."""

import re

import click

from teamlore.cli.output import paint
from teamlore.system import changes


def choose(*actions: str) -> str:
    """Offer actions spelled like `s[h]are`, and return the chosen one without its brackets.

    Enter and the space bar pick `skip` or `no`, which change nothing. Escape picks `quit`.
    """
    keys = {action.partition("[")[2][0]: re.sub(r"[\[\]]", "", action) for action in actions}
    harmless = [name for name in keys.values() if name in ("skip", "no")]
    keys |= dict.fromkeys("\r\n ", harmless[0]) if harmless else {}
    keys |= dict.fromkeys(("\x1b", ""), "quit")
    offered = (re.sub(r"(?<=\[).", lambda key: paint(key[0], bold=True), action) for action in actions)
    click.echo("\n" + "  ".join(offered) + " ", nl=False)
    while (key := click.getchar().lower()) not in keys:
        pass
    changes.note()  # A person may take any time to answer.
    click.echo()
    return keys[key]
