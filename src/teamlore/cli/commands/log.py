from typing import Any

import click

from teamlore.cli.common import examples, given, json_option, open_store
from teamlore.cli.output import heading, hint, paint, print_columns, print_json, print_row, say
from teamlore.errors import BadUsage
from teamlore.memory import said_again
from teamlore.text.plain import count, one_line
from teamlore.upkeep import log as history
from teamlore.upkeep import log_times
from teamlore.upkeep.stats import Stats, stats

_COLOURS = {"decided": "green", "corrected": "yellow", "shipped": "blue", "dismissed": "red"}
_SHOWN = 5


@click.command(
    epilog=examples(
        "teamlore log --since 7d",
        "teamlore log --what decided --what corrected --path src/billing",
        "teamlore log --by me --since 2026-03-01 --until 2026-03-31",
        "teamlore log --stats",
    )
)
@click.option("--since", metavar="WHEN", help="From this day or time, in your time zone. Also today, 7d or 2w.")
@click.option("--until", metavar="WHEN", help="Up to and including this day or time.")
@click.option("--by", metavar="NAME", help="Part of a person's or an agent's name, or me.")
@click.option("--what", multiple=True, type=click.Choice(history.WHATS, case_sensitive=False), help="Repeatable.")
@click.option("--kind", metavar="KIND", help=f"One of {', '.join(history.KINDS)}.")
@click.option("--path", metavar="PATH", help="Only records that name this file or folder.")
@click.option("--task", metavar="ID", help="Only this task and its records.")
@click.option("--limit", type=click.IntRange(0), metavar="N", help=f"At most N; 0 for all.  [default: {history.LIMIT}]")
@click.option("--stats", "with_stats", is_flag=True, help="Show the memory's size and its use on this machine.")
@json_option
def log(with_stats: bool, as_json: bool, **options: Any) -> None:
    """See what was decided, shipped and dismissed.

    It lists who did each and when, newest first, archived records included.
    """
    store, filters = open_store(warn=True), given(options)
    if with_stats:
        if other := set(filters) - {"since", "until", "limit"}:
            raise BadUsage(f"--stats takes --since, --until and --limit, but not --{min(other)}. Leave it out.")
        figures = stats(store, **{"limit": 0 if as_json else _SHOWN, **filters})
        return print_json(figures.to_json()) if as_json else _print_stats(figures, filters.get("limit", _SHOWN))
    if as_json:
        return print_json([entry.to_json() for entry in history.log(store, **{"limit": 0, **filters})])
    limit = filters.pop("limit", history.LIMIT)
    entries = history.log(store, limit=limit and limit + 1, **filters)
    if not filters:
        heading(f"{said_again.lead(store.place)}\n")
    for entry in entries[: limit or None]:
        _print_entry(entry)
    if not entries:
        hint(
            "Nothing matches." if filters else "Nothing has been decided or shipped yet. Try `teamlore decide --help`."
        )
    elif 0 < limit < len(entries):
        hint("There are older entries. `--limit 0` lists them all.")
    return None


def _print_entry(entry: history.Entry) -> None:
    record = entry.record
    private, archived = "private" if record.source == "private" else "", "archived" if record.archived else ""
    print_columns(
        paint((one_line(entry.when) or "undated").ljust(16), dim=True),
        paint(entry.what.ljust(9), _COLOURS.get(entry.what)),
        paint(record.id, "cyan"),
        one_line(record.title, 120),
        marks=(one_line(entry.by, 80), private, archived),
    )
    if entry.detail:
        hint(f"{'':41}{one_line(entry.detail, 140)}")


def _print_stats(figures: Stats, limit: int) -> None:
    heading(f"{said_again.FIGURE}: {figures.repeated:,}\n")
    if figures.size:
        heading(f"{'Size':10}{'live':>8}{'tokens':>10}{'retired':>9}{'archived':>10}")
    else:
        say("There are no records yet.")
    for kind, live, retired, archived, size in figures.size:
        say(f"{kind:10}{live:>8,}{-(-size // 4):>10,}{retired:>9,}{archived:>10,}")
    if not figures.began:
        hint("\nNo use has been counted on this machine yet. Counting starts when an agent is first given memory.")
        return
    heading(f"\nUse on this machine, counted since {log_times.local(figures.began)[:10]}")
    say(f"{count(figures.settled, 'question')} settled without a person; {figures.asked:,} filed for one")
    say(f"{count(figures.refused, 'edit')} or command{'s' * (figures.refused != 1)} refused")
    if tokens := [each.tokens for each in figures.sessions]:
        mean = sum(tokens) // len(tokens)
        say(f"{count(len(tokens), 'session')}, given {count(mean, 'token')} on average and {max(tokens):,} at most")
    for each in figures.sessions[: limit or None]:
        given_to = f"{each.tokens:>6,} tokens  {count(each.records, 'record'):<11}"
        hint(f"  {log_times.local(each.began)}  {given_to}  {one_line(each.session, 40)}")
    if figures.unused_count:
        heading(f"\nNever given, found or read here: {count(figures.unused_count, 'record')}")
    for record in figures.unused:
        print_row(record)
    if figures.unused_count > len(figures.unused):
        hint("`--limit 0` lists them all.")
