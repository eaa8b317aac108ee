import sys
from typing import TYPE_CHECKING, Any

import click

from teamlore.cli.common import examples, explain_option, json_option, open_store
from teamlore.cli.output import hint, print_json, print_row, say, why_matched
from teamlore.memory import brief as briefing
from teamlore.memory import working
from teamlore.recall.pack import Brief

if TYPE_CHECKING:
    from teamlore.recall.topic import Reason


@click.command(
    epilog=examples(
        "teamlore brief",
        'teamlore brief "fix the calendar invites"',
        "teamlore brief --path src/billing/invoice.py",
        'teamlore brief "refund flow" --load',
    )
)
@click.argument("topic", nargs=-1)
@click.option(
    "--path",
    "paths",
    multiple=True,
    type=click.Path(readable=False),
    help="A file being worked on. Repeatable.",
)
@click.option("--task", default="", metavar="ID", help="Include what belongs to this job.")
@click.option("--budget", type=click.IntRange(min=1), metavar="TOKENS", help="The most to print.")
@click.option("--load", is_flag=True, help="Also keep it loaded, so that it comes back after compaction.")
@click.option("--unload", is_flag=True, help="Drop what was loaded for this TOPIC, or everything.")
@click.option("--session", default="", metavar="ID", help="Whose memory to load. By default your own, or the latest.")
@explain_option
@json_option
def brief(
    topic: tuple[str, ...], load: bool, unload: bool, session: str, explain: bool, as_json: bool, **scope: Any
) -> None:
    """Show what an agent is given.

    Alone, the brief for a session's start. With a TOPIC, what a prompt in those words brings. With --path, the
    rules, notes and instruction files for that path. When nothing is relevant, an agent gets nothing.

    A brief stands alone, so it can be handed to a sub-agent.
    """
    store, words = open_store(warn=True), " ".join(topic) if topic else None
    if load and unload:
        raise click.UsageError("Give --load or --unload, not both.")
    where = {"paths": scope["paths"], "task": scope["task"]}
    if unload:
        _print_unloaded(working.unload(store, words, session=session, **where), as_json)
        return
    made = working.load(store, words, session=session, **scope) if load else briefing.brief(store, words, **scope)
    reasons = briefing.explain(store, made, words, **where) if explain else None
    if as_json:
        print_json(briefing.to_json(made, reasons))
        return
    if made.text:
        say(made.text)
    elif sys.stdout.isatty() or explain or load:
        hint("Nothing is relevant, so an agent gets nothing. `teamlore search` casts a wider net.")
        if reasons == []:
            hint('No record shares a telling word with it. Small talk such as "yes" has none.')
    if load and made.records:
        hint("Loaded: this is given again after a compaction, until you --unload it.")
    if reasons:
        _print_reasons(reasons)


def _print_unloaded(dropped: list[str], as_json: bool) -> None:
    if as_json:
        print_json({**Brief().to_json(), "unloaded": dropped})
    else:
        say(f"Unloaded: {'; '.join(dropped)}" if dropped else "Nothing was loaded.")


def _print_reasons(reasons: list["Reason"]) -> None:
    say()
    for each in reasons:
        print_row(each.record)
        scores = f" It {why_matched(each.relevance, each.terms, each.meaning)}." if each.relevance else ""
        hint(f"{'':12}{'Given' if each.given else 'Held back'}: {each.reason}.{scores}")
