import click

from teamlore.cli.common import all_option, examples, explain_option, id_argument, json_option, kind_option, open_store
from teamlore.cli.output import hint, print_hits, print_json, print_record, print_rows, say
from teamlore.memory import find
from teamlore.text.plain import count


@click.command(
    epilog=examples(
        "teamlore search time zone",
        "teamlore search retry --kind decision --all",
    ),
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
)
@click.argument("query", nargs=-1, required=True)
@kind_option
@click.option("--limit", type=click.IntRange(min=1), default=10, show_default=True, metavar="N", help="At most N.")
@all_option
@explain_option
@json_option
def search(query: tuple[str, ...], kind: str | None, limit: int, all: bool, explain: bool, as_json: bool) -> None:
    """Search decisions, notes, guides and conversations.

    Any text is a query, and no punctuation is special. The best match comes first.
    """
    if query == ("-h",):
        click.echo(click.get_current_context().get_help())
        return
    if len(query) > 1 and (stray := [word for word in query if word.startswith("--")]):
        raise click.UsageError(f"There is no option {stray[0]}. To search for it, put the whole query in quotes.")
    hits = find.search(open_store(warn=True), " ".join(query), kind=kind, limit=limit, all=all)
    print_hits(hits, as_json=as_json, explain=explain, all=all)


@click.command("list", epilog=examples("teamlore list --kind decision", "teamlore list --all --json"))
@kind_option
@all_option
@click.option("--without-cues", is_flag=True, help="Those that need cues. Add them with `edit ID --cue`.")
@json_option
def list_records(kind: str | None, all: bool, without_cues: bool, as_json: bool) -> None:
    """List the live records."""
    records = find.list_records(open_store(warn=True), kind=kind, all=all, without_cues=without_cues)
    first = 'Nothing here yet. Start with: teamlore decide "CHOICE" --why "REASON"'
    spoken = [] if as_json or kind else [record for record in records if record.kind == "session"]
    print_rows(
        records[: len(records) - len(spoken)] if spoken else records,
        as_json,
        "There are none." if kind or without_cues else first,
    )
    if spoken:
        hint(f"and {count(len(spoken), 'conversation')}: teamlore list --kind session")


@click.command(epilog=examples("teamlore show k3f9"))
@id_argument
@click.option("--matches", is_flag=True, help="Also list what its bans match in the repository today.")
@json_option
def show(name: str, matches: bool, as_json: bool) -> None:
    """Show one record in full.

    The first four characters of its id are usually enough.
    """
    from teamlore.bans import preview

    store = open_store()
    record = find.read(store, name)
    found = preview.preview(store, record, is_brief=False) if matches else None
    if as_json:
        print_json(record.to_json(body=True) | ({"matches": found and found.to_json()} if matches else {}))
        return
    print_record(record)
    if matches:
        say("\n" + "\n".join(found.lines() if found else ["It has no ban that could match a file known to git."]))
