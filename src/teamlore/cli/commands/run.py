import signal
import sys
from typing import Any

import click

from teamlore import hosts
from teamlore.cli import run_report
from teamlore.cli.common import examples, json_option, open_store
from teamlore.cli.output import hint, print_json, say
from teamlore.cli.run_lines import RunLines
from teamlore.errors import LoreError
from teamlore.loop import progress
from teamlore.store.store import Store
from teamlore.text.plain import one_line

_FAULTS = ("login", "agent", "checks", "error")


@click.command(
    epilog=examples(
        "teamlore run --dry-run",
        "teamlore run --agent claude --max-iterations 10",
        "teamlore run --jobs 4 --plan refunds --agent-command 'my-agent --yes'",
        "teamlore run --report",
    )
)
@click.option("--agent", default="", metavar="NAME", help=f"{hosts.names_with('headless')}.")
@click.option("--agent-command", metavar="COMMAND", help="Any shell command that reads its prompt from stdin.")
@click.option("--max-iterations", type=click.IntRange(min=1), metavar="N", help="The most agent turns to start.")
@click.option("--task", "tasks", multiple=True, metavar="ID", help="Build only this task. Can be repeated.")
@click.option("--plan", default="", metavar="NAME", help="Build only this plan's tasks.")
@click.option("--jobs", type=click.IntRange(min=1), default=1, metavar="N", help="How many agents work at once.")
@click.option("--share", default="", metavar="REMOTE", help="Share the tasks with other machines, through this remote.")
@click.option("--review", is_flag=True, help="Have a fresh agent judge each diff that passes its checks.")
@click.option("--worktree", is_flag=True, help="Work in worktrees of the run's own, which is the default.")
@click.option("--here", is_flag=True, help="Work in this checkout, which must be clean. Meant for CI.")
@click.option("--unrestricted", is_flag=True, help="Lift the agent's own permission checks. Use it in a sandbox.")
@click.option("--dry-run", is_flag=True, help="Print the next prompt, and change nothing.")
@click.option("--report", is_flag=True, help="Print what the last run did, and start nothing.")
@click.option(
    "--format",
    "form",
    type=click.Choice(("text", "markdown"), case_sensitive=False),
    default="text",
    help="With --report: markdown is a pull request's text.",
)
@json_option
def run(agent_command: str | None, dry_run: bool, report: bool, form: str, as_json: bool, **options: Any) -> None:
    """Have an agent build the tasks, away from your checkout.

    Each turn is a fresh session that gets the memory, the spec and what earlier tries did. The loop runs the
    checks itself, and commits each task that passes to a branch of its own. Only --share pushes.

    Stop it at any time: the same command goes on from there. It exits 0 only when every task is done.
    """
    if agent_command is not None and (options["agent"] or not agent_command.strip()):
        raise click.UsageError("Give either --agent NAME, or --agent-command with a command.")
    if dry_run and report:
        raise click.UsageError("Give --dry-run or --report, not both.")
    if form != "text" and (as_json or not report):
        raise click.UsageError("--format goes with --report, and without --json.")
    if options.pop("worktree") and options["here"]:
        raise click.UsageError("Give --worktree or --here, not both.")
    store = open_store(warn=True, lasting=True)
    if report:
        _last_report(store, as_json, form)
    elif dry_run:
        _preview(store, as_json, **options)
    else:
        _run(store, as_json, agent_command=agent_command or "", **options)


def _run(store: Store, as_json: bool, **options: Any) -> None:
    from teamlore.loop import runs

    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        # Under nohup, a hang-up is to be ignored.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    with RunLines(sys.stderr if as_json else sys.stdout) as lines:
        report = runs.run(store, on_event=lines.show, **options)
    if as_json:
        print_json(report.to_json())
    else:
        if report.iterations:
            say()
        run_report.show(report, with_why=report.ended not in _FAULTS)
    if report.ended in _FAULTS:
        raise LoreError(report.why)
    sys.exit(0 if report.all_done else 1)


def _preview(store: Store, as_json: bool, **options: Any) -> None:
    from teamlore.loop import runs

    made = runs.preview(store, **options)
    if as_json:
        print_json(made.to_json())
    elif made.task:
        say(made.prompt.rstrip())
    else:
        hint("No task is ready, so there is no prompt. `teamlore task` says why.")


def _last_report(store: Store, as_json: bool, form: str) -> None:
    report, running = progress.last_report(store), progress.current(store)
    if as_json:
        print_json(report and report.to_json() | {"running": running and running.to_json()})
        return
    if not report:
        hint("There has been no run yet. `teamlore run --dry-run` shows how one would start.")
        return
    if not report.ended:
        now = running and f"It is still going: {running.doing}, on {one_line(running.title, 100)}."
        report = report._replace(why=now or "It was killed. `teamlore run` goes on from there.")
    if form == "markdown":
        say(run_report.markdown(store, report))
    else:
        run_report.show(report)
