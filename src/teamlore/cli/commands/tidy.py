from collections import Counter
from collections.abc import Sequence
from typing import Any

import click

from teamlore.cli import output
from teamlore.cli.common import dry_run_option, examples, json_option, open_store
from teamlore.system import git
from teamlore.text.plain import count, one_line
from teamlore.upkeep import tidy as operation
from teamlore.upkeep.inventory import Move
from teamlore.upkeep.tidy import Tidy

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
    store = open_store(warn=True)
    report = operation.tidy(store, **options)
    for warning in report.warnings:
        output.warn(warning)
    if as_json:
        output.print_json(report.to_json())
        return
    _print(report)
    if not report.dry_run:
        _print_next_steps(store.place.root, report)


def _print(report: Tidy) -> None:
    def verb(done: str, planned: str) -> str:
        return f"Would {planned}" if report.dry_run else done

    sections = {
        verb("Wrote", "write"): [Move(each, "") for each in reversed(report.digests)],
        verb("Archived", "archive"): _archived(report),
        verb("Brought back", "bring back"): report.brought_back,
        verb("Proposed", "propose"): [Move(each, "") for each in report.proposed],
    }
    for heading, rows in sections.items():
        _print_moved(heading, rows, report.dry_run)
    if report.dry_run and report.agent_calls:
        output.announce("Would ask", f"the agent about {count(report.agent_calls, 'day')}")
    if report.core:
        output.announce(verb("Refreshed", "refresh"), "the core summary")
    if report.backup:
        output.announce("Backed up", f"to {report.backup.file}")
    elif report.dry_run and report.backup_due:
        output.announce("Would back up", "the whole store")
    elif not any((report.core, report.warnings, *sections.values())):
        output.say("Nothing private is due." if report.due else "Nothing is due.")
    if report.due:
        output.say(report.due)


def _print_moved(verb: str, rows: Sequence[Move], dry_run: bool) -> None:
    if not rows:
        return
    kinds = Counter("conversation" if each.record.kind == "session" else each.record.kind for each in rows)
    output.announce(verb, ", ".join(count(number, kind) for kind, number in kinds.items()))
    # A plan is shown in full, since that is what it is for.
    output.print_some(rows, len(rows) if dry_run else _SHOWN, _print_row)


def _print_row(row: Move) -> None:
    record, why = row
    marks = ("private" if record.source == "private" else "", why)
    output.print_columns(output.paint(record.id, "cyan"), one_line(record.title, 100), marks=marks, indent="  ")


def _archived(report: Tidy) -> list[Move]:
    """A digest that is written straight to the archive is news only once."""
    new = {digest.id for digest in report.digests}
    return [each for each in report.archived if each.record.id not in new]


def _print_next_steps(root: str, report: Tidy) -> None:
    if _archived(report):
        output.hint("`teamlore search --all` finds what is archived, and `teamlore restore ID` brings it back.")
    if any(each.kind == "decision" for each in report.proposed):
        output.hint("`teamlore inbox` has the proposed rules.")
    moved = (each.record for each in (*report.archived, *report.brought_back))
    shared = any(record.source == "store" for record in (*report.digests, *report.proposed, *moved))
    # A store that is on trial, or outside a repository, has nothing to commit.
    if shared and git.run(root, "status", "--porcelain", "-unormal", "--", ".lore"):
        output.hint('Share it: git add .lore && git commit -m "Tidy memory" .lore')
