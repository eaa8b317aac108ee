import os
import shlex
import sys
from typing import Any

import click

from teamlore.cli.common import examples, folder, json_option, open_store
from teamlore.cli.output import hint, paint, print_json, say, warn
from teamlore.errors import BadUsage
from teamlore.hosts.environment import actor_in
from teamlore.setup.schedule import scheduling, systems, tick
from teamlore.store.place import NoStore, Place
from teamlore.store.store import Store


@click.command(
    epilog=examples(
        "teamlore schedule                 # print the job, and change nothing",
        "teamlore schedule install",
        "teamlore schedule install --build 01:00 --follow-up 12:30",
        "teamlore schedule list",
        "teamlore schedule remove",
    )
)
@click.argument("action", default="print", type=click.Choice(["print", "install", "list", "remove", "tick"]))
@click.option("--build", default="", metavar="HH:MM", help="Start `run --worktree` each day at this local time.")
@click.option("--follow-up", default="", metavar="HH:MM", help="Start it again, for tasks that you have unblocked.")
@click.option("--learn", is_flag=True, help="Also run `learn` each day, at your agent's usual cost.")
@click.option("--scheduler", type=click.Choice(systems.NAMES), help="Default: launchd on macOS, else cron.")
@json_option
def schedule(action: str, scheduler: str | None, as_json: bool, **job: Any) -> None:
    """Tidy every day, and build at set times.

    One job runs `schedule tick` every 15 minutes, which does whatever is due, so a missed run catches up. It never
    changes the branch that you are on. Your other jobs stay as they are. `doctor` shows the last run.
    """
    if action == "tick":
        return _tick(job, as_json)
    if action in ("list", "remove") and any(job.values()):
        raise BadUsage(f"`schedule {action}` takes no times. To change them, run `teamlore schedule install` again.")
    if action == "list":
        report = scheduling.listed(scheduler=scheduler or "")
    elif action == "remove":
        report = scheduling.remove(_store_or_its_place(), scheduler=scheduler or "")
    else:
        report = scheduling.schedule(open_store(), install=action == "install", scheduler=scheduler or "", **job)
    return print_json(report.to_json()) if as_json else _print(action, report)


def _print(action: str, report: scheduling.Schedule) -> None:
    if action == "print":
        # Only the job goes to stdout, byte for byte, so that it can be piped.
        click.echo(os.fsencode(report.text))
        flags = shlex.join(report.entries[0].flags)
        how = "Run it in cmd.exe" if report.scheduler == "windows" else f"Add it: teamlore schedule install {flags}"
        click.echo(paint(f"This job would {report.entries[0]}. {how}".rstrip(), dim=True), err=True)
    elif action == "install":
        say(f"{'Scheduled' if report.changed else 'Already scheduled'} with {report.scheduler}: {report.entries[0]}.")
        hint("  `teamlore doctor` shows the last run, and `teamlore schedule remove` undoes this.")
    elif action == "remove":
        say(f"Removed the job from {report.scheduler}." if report.changed else "Nothing is scheduled for this folder.")
    elif not report.entries:
        hint("Nothing is scheduled. `teamlore schedule install` adds a daily tidy.")
    for entry in report.entries if action == "list" else ():
        say(f"{entry.root}  {entry}")
    for notice in report.notices:
        warn(notice, "Note")


def _tick(job: dict[str, Any], as_json: bool) -> None:
    try:
        store = open_store(lasting=True)
    except NoStore:
        if sys.stderr.isatty():
            raise
        # The clone is gone or on a branch without a store, and cron would mail the error at every tick.
        sys.exit(1)
    runs = tick.tick(store, **job)
    if as_json:
        print_json({"runs": [run._asdict() for run in runs]})
    elif news := tick.news(runs):
        for line in news:
            say(f"{store.place.root}: {line}")
    elif sys.stdout.isatty():
        hint("Tidied." if runs else "Nothing is due.")
    sys.exit(any(run.failed for run in runs))


def _store_or_its_place() -> Store:
    try:
        return open_store()
    except NoStore:
        root = os.path.realpath(folder())
        return Store(Place(root), actor_in(os.environ), root)
