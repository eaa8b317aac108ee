import click

from teamlore.checkup import home as placing
from teamlore.cli.common import examples, json_option
from teamlore.cli.output import hint, paint, print_json, say


@click.command(
    epilog=examples(
        'teamlore home "Always run the linter before a commit"',
        'teamlore home "We chose Postgres over MySQL because of row-level security"',
        'teamlore home "Ship the CSV export by Friday" --json',
    )
)
@click.argument("line")
@json_option
def home(line: str, as_json: bool) -> None:
    """Say where a line belongs, and why.

    How we work goes in AGENTS.md, why we chose in a decision, what to build now in the task, and what we learned
    in a note. It goes by English wording, needs no store and writes nothing.
    """
    found = placing.home(line)
    if as_json:
        print_json(found.to_json())
        return
    click.echo(f"It {'belongs' if found.sure else 'probably belongs'} in {paint(found.where, bold=True)}.")
    say(found.why)
    hint(found.how)
