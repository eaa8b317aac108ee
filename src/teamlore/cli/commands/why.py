import os

import click

from teamlore.checkup.survey import open_store
from teamlore.cli.common import examples, folder, json_option
from teamlore.cli.output import hint, print_json, print_row, say
from teamlore.memory import why as behind
from teamlore.text.plain import one_line

_WITH_REASONS = 3  # A much-cited file has dozens of ties, and the strongest come first.


@click.command(epilog=examples("teamlore why src/billing/tax.py", "teamlore why src/billing/tax.py:40-52"))
@click.argument("where", metavar="PATH[:LINE]", type=click.Path(readable=False))
@json_option
def why(where: str, as_json: bool) -> None:
    """List the decisions, notes and finished tasks behind some code.

    Each says how it is tied. For lines, the commits that git blames are read too. It needs no `init`.
    """
    store = open_store(folder())
    found = behind.why(store, where)
    path, _ = behind.place_named(store, where)
    exists = os.path.lexists(store.place.path(path))
    if not exists:
        click.echo(f"There is no file or folder {one_line(path)}.", err=True)
    if as_json:
        print_json([each.to_json() for each in found])
        return
    for place, each in enumerate(found):
        print_row(each.record)
        if each.record.why and place < _WITH_REASONS:
            say(f"{'':12}Why: {one_line(each.record.why, 200)}")
        hint(f"{'':12}{one_line(each.because)}")
    if exists and not found:
        hint(f"Nothing is tied to {one_line(path)}: it cites no record, and none names it or has it in scope.")
