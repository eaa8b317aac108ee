import click

from teamlore.cli.common import examples, json_option, open_store
from teamlore.cli.output import heading, hint, print_json, say
from teamlore.memory import working
from teamlore.text.plain import one_line

_NAMED = 5


@click.command(epilog=examples("teamlore context", "teamlore context --session d3e54c05-9d26 --json"))
@click.option("--session", default="", metavar="ID", help="By default your own session, or the latest.")
@json_option
def context(session: str, as_json: bool) -> None:
    """Show what a session has loaded, in tokens.

    That is the host's own instruction files, and all that teamlore has given since the last compaction.
    """
    held = working.context(open_store(), session)
    if as_json:
        print_json(held.to_json())
        return
    heading(f"Session {held.session} {held.host}")
    for file in held.files:
        say(f"{file['tokens']:>7,}  {file['file']}")
    for given in held.given:
        say(f"{given['tokens']:>7,}  teamlore, at {given['moment'].replace('_', ' ')}")
        for record in given["records"][:_NAMED]:
            hint(f"{'':11}{record['id']}  {one_line(record['title'], 80)}")
        if len(given["records"]) > _NAMED:
            hint(f"{'':11}and {len(given['records']) - _NAMED} more")
    heading(f"{held.to_json()['tokens']:>7,}  tokens in all")
    for loaded in held.loaded:
        say(f"Loaded, and given again after compaction: {loaded['name']} ({len(loaded['records'])})")
