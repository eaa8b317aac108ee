from collections import Counter
from typing import Any

import click

from teamlore.cli import output
from teamlore.cli.common import dry_run_option, examples, json_option, open_store
from teamlore.records.record import Record
from teamlore.text.plain import count, one_line
from teamlore.upkeep import tidy as operation
from teamlore.upkeep.tidy import Moved, Tidied

_SHOWN = 10


@click.command(epilog=examples("teamlore tidy --dry-run", "teamlore tidy", "teamlore tidy --private --agent claude"))
@dry_run_option
@click.option("--private", is_flag=True, help="Only the private part, so that git sees no change.")
@click.option("--agent", default="", metavar="NAME", help="Have this agent write the latest digests.")
@click.option("--agent-command", default="", metavar="COMMAND", help="Or this command, given the prompt on stdin.")
@json_option
def tidy(as_json: bool, **options: Any) -> None:
    """Digest finished work, archive what is spent, and back up.

    It does whatever is due, so it is safe to run at any time, twice, or after months away. Nothing is deleted:
    `search --all` finds what is archived, and `restore ID` brings it back.
    """
    report = operation.tidy(store := open_store(warn=True), **options)
    for warning in report.warnings:
        output.warn(warning)
    if as_json:
        output.print_json(report.to_json())
    else:
        _print(report)
        if not report.dry_run and report.is_to_commit(store):
            output.hint('Share it: git add .lore && git commit -m "Tidy memory" .lore')


def _print(report: Tidied) -> None:
    def verb(done: str, planned: str) -> str:
        return f"Would {planned}" if report.dry_run else done

    # A plan is shown in full, since that is what it is for.
    most = None if report.dry_run else _SHOWN
    new = {digest.id for digest in report.digests}
    # A digest that is written straight to the archive is news only once.
    archived = [each for each in report.archived if each.record.id not in new]
    sections = (
        (verb("Wrote", "write"), "digest", [Moved(each, "") for each in reversed(report.digests)]),
        (verb("Archived", "archive"), "record", archived),
        (verb("Brought back", "bring back"), "record", report.brought_back),
        (verb("Proposed", "propose"), "record", [Moved(each, "") for each in report.proposed]),
    )
    for heading, noun, rows in sections:
        if rows:
            kinds = Counter("conversation" if each.record.kind == "session" else each.record.kind for each in rows)
            _heading(heading, ", ".join(count(number, kind) for kind, number in kinds.items()) or noun)
            for row in rows[:most]:
                _row(*row)
            if most and rows[most:]:
                output.hint(f"  and {len(rows) - most:,} more")
    if report.dry_run and report.agent_calls:
        _heading("Would ask", f"the agent about {count(report.agent_calls, 'day')}")
    if report.core:
        _heading(verb("Refreshed", "refresh"), "the core summary")
    backs_up = report.backup or (report.dry_run and report.backup_due)
    if backs_up:
        _heading(verb("Backed up", "back up"), f"to {report.backup.file}" if report.backup else "the whole store")
    if not (backs_up or report.core or report.warnings or any(rows for *_, rows in sections)):
        output.say("Nothing private is due." if report.due else "Nothing is due.")
    if report.due:
        output.say(report.due)
    if not report.dry_run:
        if archived:
            output.hint("`teamlore search --all` finds what is archived, and `teamlore restore ID` brings it back.")
        if any(each.kind == "decision" for each in report.proposed):
            output.hint("`teamlore inbox` has the proposed rules.")


def _heading(verb: str, what: str) -> None:
    click.echo(f"{output.paint(verb, 'green')} {output.paint(what)}")


def _row(record: Record, why: str) -> None:
    marks = "; ".join(filter(None, ("private" if record.source == "private" else "", why)))
    parts = (
        output.paint(record.id, "cyan"),
        one_line(record.title, 100),
        marks and output.paint(f"({marks})", dim=True),
    )
    click.echo("  " + "  ".join(parts).rstrip())
