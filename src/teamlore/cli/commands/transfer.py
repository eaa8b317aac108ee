from collections import Counter

import click

from teamlore import hosts
from teamlore.cli.common import dry_run_option, examples, json_option, open_store
from teamlore.cli.output import hint, print_json, print_row, print_rows, print_some, say, warn
from teamlore.conversations import past as conversations
from teamlore.records import kinds
from teamlore.records.record import Record
from teamlore.text.json_output import dump
from teamlore.text.plain import count
from teamlore.transfer import importing, record_transfer
from teamlore.transfer.plans import plan_export

_LISTED = 20
_KNOWN = {"key", "muted", "of", "origin", "imported", "pinned", "rejected", "tags"}


@click.command(
    epilog=examples("teamlore export > memory.jsonl", "teamlore export --format prd --plan checkout > prd.json")
)
@click.option("--private", is_flag=True, help="Include your private records.")
@click.option(
    "--format",
    "form",
    type=click.Choice(("jsonl", "prd"), case_sensitive=False),
    default="jsonl",
    help="jsonl for every record, or prd for one plan's tasks as a prd.json.",
)
@click.option("--plan", metavar="NAME", default="", help="With --format prd: which plan, if there are several.")
@json_option
def export(private: bool, form: str, plan: str, as_json: bool) -> None:
    """Print every record as JSON Lines, or a plan as prd.json.

    ADRs and guides are your own files, and are left out, as are other branches' and linked stores' records. With or
    without --json, each line is one record.

    A prd.json comes back in the dialect that it came in, with its unknown keys, and with progress brought up to date.
    """
    if form == "prd":
        click.echo(dump(plan_export.export_prd(open_store(warn=True), plan), indent=2))
        return
    if plan:
        raise click.UsageError("--plan goes with --format prd.")
    for row in record_transfer.export(open_store(warn=True), private=private):
        click.echo(dump(row))


@click.command(
    "import",
    epilog=examples(
        "teamlore import NOTES.md memory-bank/ --dry-run",
        "teamlore import prd.json progress.txt",
        "teamlore import --host-memory --sessions",
        "teamlore -C ../api export | teamlore import -",
    ),
)
@click.argument("files", metavar="[FILE|FOLDER]...", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@click.option("--sessions", is_flag=True, help=f"This repository's past sessions in {hosts.names_with('history')}.")
@click.option("--host-memory", is_flag=True, help=f"What {hosts.names_with('memory')} remembers of this repository.")
@click.option("--plan", metavar="NAME", default="", help="Read the file as this plan, new or known.")
@click.option("--trust-checks", is_flag=True, help="Take the check commands in a plan. They will be run in your shell.")
@click.option("--report", is_flag=True, help="Print as JSON the records, and what each file held that was not kept.")
@dry_run_option
@json_option
def import_files(
    files: tuple[str, ...],
    sessions: bool,
    host_memory: bool,
    plan: str,
    trust_checks: bool,
    report: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Add plans, memory files, records or conversations.

    The stories of a prd.json, a Markdown PRD, a tasks.md or a list of beads issues become tasks, and the lessons in
    a progress.txt become notes. Importing a changed plan updates its tasks, and keeps the progress made here.

    MEMORY.md and its topic files, memories.md, notes, daily logs, memory banks and the MCP memory server's file
    arrive as observations or proposals. A host's private memory stays private.

    A record is a line of JSON with at least "kind" and "title". A conversation is lines with "role" and "content",
    and stays private. Exact repeats are dropped, so importing twice adds nothing. An agent's import yields only
    proposals.
    """
    if not (files or sessions or host_memory):
        raise click.UsageError("Name a file or folder to import, or give --host-memory or --sessions.")
    store, readings = open_store(), list[importing.Reading]()
    records = importing.import_files(
        store,
        files,
        host_memory=host_memory,
        plan=plan,
        trust_checks=trust_checks,
        dry_run=dry_run,
        warn=warn,
        on_read=readings.append,
    )
    _warn_of_unknown_keys(records)
    if sessions:
        past = conversations.import_past(store, dry_run=dry_run)
        records += past.records
        for problem in past.problems:
            warn(str(problem))
    if report:
        print_json(importing.report(records, readings))
        return
    if as_json or not records:
        print_rows(records, as_json, "Nothing new to import.")
    else:
        print_some(records, _LISTED, print_row, "and {:,} more")
        say(f"{'Would import' if dry_run else 'Imported'} {count(len(records), 'record')}.")
        _print_plans([] if dry_run else records)
    if readings and not as_json:
        _print_readings(readings)


def _print_readings(readings: list[importing.Reading]) -> None:
    where = readings[0].file if len(readings) == 1 else count(len(readings), "file")
    say(f"Read {count(sum(each.items for each in readings), 'item')} from {where}.")
    for each in readings:
        if names := ", ".join(dict.fromkeys(remark.item for remark in each.remarks)):
            say(f"See the warnings about these in {each.file}: {names}")


def _warn_of_unknown_keys(records: list[Record]) -> None:
    searched = (each for each in records if each.kind in ("decision", "note"))
    keys = {key for each in searched for key in each.extra if key not in kinds.fields_of(each.kind)}
    if kept := sorted(keys - _KNOWN):
        warn(f"These keys are kept in the records' headers, where search does not look: {', '.join(kept[:10])}")


def _print_plans(records: list[Record]) -> None:
    for name in dict.fromkeys(each.plan for each in records if each.plan):
        own = [each for each in records if each.plan == name]
        states = ", ".join(f"{number} {status}" for status, number in Counter(each.status for each in own).items())
        waits = any(each.status == "proposed" for each in own)
        step = f"A person approves them: teamlore plan --approve {name}" if waits else "See them: teamlore task"
        hint(f"Plan {name}: {states}. {step}")
