from typing import Any

import click

from teamlore.cli.common import examples, json_option, open_store
from teamlore.cli.output import print_outcome
from teamlore.memory import handoffs


@click.command(
    epilog=examples(
        'teamlore handoff "Invites now carry a TZID" --next "Backfill old invites" \\',
        '    --ruled-out "Floating times: Outlook shifts them"',
    )
)
@click.argument("summary")
@click.option("--next", multiple=True, help="What is left to do. Repeatable.")
@click.option("--ruled-out", multiple=True, metavar='"OPTION: WHY"', help="What was tried and dropped. Repeatable.")
@click.option("--task", default="", metavar="ID", help="The job, if it is not simply this branch.")
@click.option("--done", is_flag=True, help="The work is finished, so the next agent needs no handoff.")
@json_option
def handoff(summary: str, as_json: bool, **options: Any) -> None:
    """Say where the work stands, for the next agent.

    The next session on this branch or task starts with it, in any host, until a newer one replaces it.
    """
    record = handoffs.handoff(open_store(), summary, **options)
    where = f"task {record.task}" if record.task else record.branch or "this checkout"
    print_outcome(
        record, as_json, "Handed off", f"The next agent on {where} starts {'with it' if record.is_live else 'afresh'}."
    )
