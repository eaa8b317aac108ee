import sys
from collections.abc import Sequence
from typing import Any

import click

from teamlore.cli.common import examples, id_argument, json_option, open_store, spec_options
from teamlore.cli.output import (
    heading,
    hint,
    paint,
    print_columns,
    print_json,
    print_outcome,
    print_record,
    print_row,
    print_rows,
    say,
    warn,
)
from teamlore.tasks import task_actions, task_list, task_views
from teamlore.tasks.flags import flags
from teamlore.tasks.task_list import Standing
from teamlore.text.plain import one_line

_COLOURS = {"todo": "green", "doing": "cyan", "blocked": "red", "review": "yellow", "proposed": "yellow"}
_SHOWN_LINES = 30
_NONE_YET = "No tasks yet. Add one with `teamlore task add TITLE --check COMMAND`, or `teamlore import prd.json`."


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_InOrder,
    invoke_without_command=True,
    epilog=examples(
        'teamlore task add "Export invoices as CSV" --check "pytest tests/test_export.py"',
        "teamlore task next",
        "teamlore task done k3f9",
    ),
)
@json_option
@click.pass_context
def task(ctx: click.Context, as_json: bool) -> None:
    """Keep the ranked list of what to build.

    On its own, it shows where the build stands.
    """
    ctx.find_root().params["as_json"] = as_json
    if ctx.invoked_subcommand is None:
        ctx.invoke(status, as_json=as_json)


@task.command(
    epilog=examples(
        'teamlore task add "Export invoices as CSV" --why "Accountants retype them" \\',
        '    --done-when "One row for each line item" --check "pytest tests/test_export.py"',
    )
)
@click.argument("title")
@click.option("--why", help="Why it matters.")
@spec_options
@click.option("--path", "paths", multiple=True, metavar="GLOB", help="The files that it touches. Repeatable.")
@click.option("--cue", "cues", multiple=True, help="A word that a later task would use. Repeatable.")
@click.option("--top", is_flag=True, help="Put it first, and not last.")
@json_option
def add(title: str, as_json: bool, **spec: Any) -> None:
    """Add a task. An agent's waits for a person."""
    store = open_store()
    record = task_actions.add(store, title, **{key: value for key, value in spec.items() if value})
    waits = f"It waits for a person: teamlore accept {record.id}" if record.status == "proposed" else ""
    unchecked = "" if record.checks or store.settings.run_checks else "It has no check, so a person must finish it."
    if as_json:
        print_json(record.to_json(body=True) | {"flags": flags(record)})
        return
    said = (f"A doubt: {doubt}." for doubt in flags(record))
    print_outcome(record, False, "Proposed" if waits else "Added", record.file, waits, *said, unchecked)


@task.command("list", epilog=examples("teamlore task list --all"))
@click.option("--all", is_flag=True, help="Include done and dismissed tasks.")
@json_option
def list_tasks(all: bool, as_json: bool) -> None:
    """List the tasks, the top one first."""
    store = open_store(warn=True)
    if all:
        print_rows(task_actions.history(store), as_json, _NONE_YET)
    elif as_json:
        print_json([each.to_json() for each in task_actions.board(store)])
    else:
        _print_board(task_actions.board(store), "No task is open. `teamlore task list --all` shows the finished ones.")


@task.command(epilog=examples("teamlore task status", "teamlore task status --progress"))
@click.option("--progress", is_flag=True, help="Print .lore/local/progress.txt.")
@json_option
def status(as_json: bool, progress: bool = False) -> None:
    """Show where the build stands."""
    build = task_actions.status(open_store(warn=True))
    if as_json:
        print_json(build.to_json())
    elif progress:
        say(task_views.progress_text(build).rstrip())
    elif not build.counts:
        hint(_NONE_YET)
    else:
        heading(", ".join(f"{number:,} {state}" for state, number in sorted(build.counts.items())))
        _print_board(build.board, "No task is open.")
        if build.thread:
            hint(f"Last report: {one_line(build.thread.title, 160)}")


@task.command("next", epilog=examples("teamlore task next", "teamlore task next --json"))
@json_option
def next_task(as_json: bool) -> None:
    """Show the top task that is ready."""
    record = task_actions.next_task(open_store(warn=True))
    if as_json:
        print_json(record.to_json(body=True) if record else None)
    elif record:
        print_record(record)
    else:
        hint("No task is ready. `teamlore task` says what each waits for.")


@task.command(epilog=examples("teamlore task show k3f9", "teamlore task show US-002"))
@id_argument
@json_option
def show(name: str, as_json: bool) -> None:
    """Show a task's spec, its memory and its commits."""
    found = task_actions.dossier(open_store(), name)
    if as_json:
        print_json(found.to_json())
        return
    print_record(found.task)
    if records := [*filter(None, [found.plan]), *found.records]:
        heading("\nMemory")
        for record in records:
            print_row(record)
    if found.commits:
        heading("\nCommits")
        for commit in found.commits:
            say(f"{commit.id}  {one_line(commit.subject)}")


@task.command(epilog=examples("teamlore task rank k3f9 --top", "teamlore task rank k3f9 --after 7qx2"))
@id_argument
@click.option("--top", is_flag=True, help="Put it first.")
@click.option("--bottom", is_flag=True, help="Put it last.")
@click.option("--before", default="", metavar="ID", help="Put it just above this task.")
@click.option("--after", default="", metavar="ID", help="Put it just below this task.")
@json_option
def rank(name: str, as_json: bool, **where: Any) -> None:
    """Move a task up or down the list."""
    print_outcome(task_actions.move(open_store(), name, **where), as_json, "Moved")


@task.command(epilog=examples("teamlore task claim", "teamlore task claim k3f9"))
@click.argument("name", metavar="[ID]", default="")
@json_option
def claim(name: str, as_json: bool) -> None:
    """Take a task, so that nobody else does.

    With no ID, it takes the top one that is ready.
    """
    record = task_actions.claim(open_store(), name)
    trailer = f"To link a commit, end its message with: {task_views.TRAILER}: {record.id}"
    print_outcome(record, as_json, "Claimed", f"Its spec and memory: teamlore task show {record.id}", trailer)


@task.command(epilog=examples("teamlore task release k3f9"))
@id_argument
@json_option
def release(name: str, as_json: bool) -> None:
    """Give back a task that was claimed."""
    print_outcome(task_actions.release(open_store(), name), as_json, "Released")


@task.command(epilog=examples("teamlore task done k3f9", 'teamlore task done k3f9 --outcome "Exports take 2 s"'))
@id_argument
@click.option("--outcome", default="", help="What came of it.")
@json_option
def done(name: str, outcome: str, as_json: bool) -> None:
    """Run a task's checks, and finish it if they pass."""
    store = open_store()
    result = task_actions.done(store, name, outcome)
    if not result.task.is_live and (earlier := task_list.unfinished_before(store, result.task)):
        warn(f"It was to come after work that is not finished: {', '.join(earlier)}.")
    if as_json:
        print_json(result.to_json())
    else:
        for each in result.checked:
            mark = paint("passed", "green") if each.passed else paint("failed", "red")
            click.echo(f"{mark} {one_line(each.command)}")
    if result.failed:
        for line in result.failed.output.splitlines()[-_SHOWN_LINES:]:
            click.echo(paint(f"  {line}"), err=True)
        warn(result.verdict, "Error")
        sys.exit(1)
    if not as_json:
        say(result.verdict)


@task.command(epilog=examples('teamlore task block k3f9 "The sandbox account is locked"'))
@id_argument
@click.argument("reason", default="")
@click.option("--why", "--reason", "why", default="", hidden=True)
@json_option
def block(name: str, reason: str, why: str, as_json: bool) -> None:
    """Set a task aside until a person frees it."""
    record = task_actions.block(open_store(), name, reason or why)
    print_outcome(record, as_json, "Blocked", f"To try it again: teamlore task reopen {record.id}")


@task.command(epilog=examples('teamlore task dismiss k3f9 "The customer left"'))
@id_argument
@click.argument("reason", default="")
@click.option("--why", "--reason", "why", default="", hidden=True)
@json_option
def dismiss(name: str, reason: str, why: str, as_json: bool) -> None:
    """Drop a task, and keep its history."""
    print_outcome(task_actions.dismiss(open_store(), name, reason or why), as_json, "Dismissed")


@task.command(epilog=examples("teamlore task reopen k3f9"))
@id_argument
@json_option
def reopen(name: str, as_json: bool) -> None:
    """Put a blocked or finished task back on the list."""
    print_outcome(task_actions.reopen(open_store(), name), as_json, "Reopened")


@task.command(epilog=examples('teamlore task outcome k3f9 "Support tickets about exports halved"'))
@id_argument
@click.argument("text")
@json_option
def outcome(name: str, text: str, as_json: bool) -> None:
    """Record what came of a task."""
    print_outcome(task_actions.record_outcome(open_store(), name, text), as_json, "Recorded the outcome of")


def _print_board(board: Sequence[Standing], empty: str) -> None:
    for each in board:
        record = each.task
        marks = (each.waits_for and f"waits for {each.waits_for}", record.origin and f"in worktree {record.origin}")
        status = paint(record.status.ljust(8), _COLOURS.get(record.status))
        title = one_line(f"{record.key} {record.title}", 120)
        print_columns(paint(record.id, "cyan"), status, title, marks=map(one_line, marks))
    if not board:
        hint(empty)
