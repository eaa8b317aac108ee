"""What the commands share: the store, and options that mean the same everywhere."""

import os
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from typing import Any, TypeVar

import click

from teamlore.cli import output
from teamlore.cli.opening import store_at
from teamlore.errors import LoreError
from teamlore.hosts.environment import actor_in
from teamlore.records.kinds import BANS
from teamlore.records.record import NOTE_TYPES
from teamlore.store.effort import Effort
from teamlore.store.index import Where
from teamlore.store.store import Store
from teamlore.text.plain import one_line

F = TypeVar("F", bound=Callable[..., Any])


def folder() -> str:
    return str(click.get_current_context().find_root().params["folder"])


def effort() -> Effort:
    return Effort(progress=output.progress)


def open_store(*, warn: bool = False, lasting: bool = False) -> Store:
    return store_at(folder(), warn=warn, lasting=lasting)


def examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  {line}" for line in lines)


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _json_wanted(ctx: click.Context, _: click.Parameter, value: bool) -> bool:
    return value or bool(ctx.find_root().params.get("as_json"))


def _complete_id(ctx: click.Context, _: click.Parameter, start: str) -> list[Any]:
    from click.shell_completion import CompletionItem

    with suppress(LoreError, OSError):
        store = Store.open(ctx.find_root().params.get("folder") or ".", actor_in(os.environ))
        records = store.read(lambda index: index.select(Where(live=True), 2000))
        return [CompletionItem(r.id, help=one_line(r.title, 60)) for r in records if r.id.startswith(start)]
    return []


json_option = click.option("--json", "as_json", is_flag=True, callback=_json_wanted, help="Print one JSON value.")
id_argument = click.argument("name", metavar="ID", shell_complete=_complete_id)
ids_argument = click.argument("names", metavar="ID...", nargs=-1, required=True, shell_complete=_complete_id)
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
kind_option = click.option("--kind", metavar="KIND", help="Only one kind, such as decision, note or guide.")
type_option = click.option(
    "--type",
    type=click.Choice(NOTE_TYPES, case_sensitive=False),
    metavar="TYPE",
    help=f"What sort of note: {', '.join(NOTE_TYPES)}.",
)
explain_option = click.option("--explain", is_flag=True, help="Say why each record is there, or is not.")
all_option = click.option("--all", is_flag=True, help="Include superseded, rejected, finished and archived records.")
scope_options = together(
    click.option(
        "--path", "paths", multiple=True, metavar="GLOB", help="Where it applies. Quote the glob. Repeatable."
    ),
    click.option("--task", metavar="ID", help="Limit it to one job."),
    click.option("--cue", "cues", multiple=True, help="A word that a later task would use. Repeatable."),
)
decision_options = together(
    click.option("--ruled-out", multiple=True, metavar='"OPTION: WHY"', help="What was not chosen. Repeatable."),
    click.option("--revisit", help="What would make you think again."),
    click.option("--revisit-on", metavar="DATE", help="A day on which to think again."),
    click.option(
        "--supersedes",
        multiple=True,
        metavar="ID",
        shell_complete=_complete_id,
        help="The decision it replaces.",
    ),
    *(click.option(kind.flag, name, multiple=True, help=kind.hint) for name, kind in BANS.items()),
)
spec_options = together(
    click.option("--done-when", multiple=True, metavar="TEXT", help="What must be true at the end. Repeatable."),
    click.option("--check", "checks", multiple=True, metavar="COMMAND", help="A command that must pass. Repeatable."),
    click.option("--after", multiple=True, metavar="ID", help="A task that must be done first. Repeatable."),
    click.option("--evidence", help="What customers said or did."),
    click.option("--issue", metavar="URL", help="The issue in your tracker."),
)


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user gave."""
    return {name: value for name, value in options.items() if value not in (None, ())}


def has_page() -> bool:
    """Whether the `ui` extra is installed."""
    return all(map(find_spec, ("jinja2", "starlette", "uvicorn")))
