import os
import tempfile
from typing import Any

import click

from teamlore.bans import preview
from teamlore.cli.common import (
    decision_options,
    examples,
    given,
    id_argument,
    json_option,
    open_store,
    scope_options,
    spec_options,
    type_option,
)
from teamlore.cli.output import is_interactive, print_json, print_outcome, say
from teamlore.errors import BadUsage, LoreError
from teamlore.inbox import edit as editing
from teamlore.memory.tuning import file_of
from teamlore.records.kinds import BANS
from teamlore.records.record import Record
from teamlore.store.store import Store
from teamlore.system import processes
from teamlore.text.plain import decode, one_line
from teamlore.upkeep.erase import erasing


@click.command(
    epilog=examples(
        "teamlore edit k3f9",
        'teamlore edit k3f9 --why "Finance needs joins" --cue reporting',
        'teamlore edit k3f9 --path ""        (an empty value clears a part)',
    )
)
@id_argument
@click.option("--title", help="A new title.")
@click.option("--text", help="A note's new text, or a decision's whole body.")
@click.option("--why", help="A new reason.")
@type_option
@scope_options
@decision_options
@spec_options
@json_option
def edit(name: str, as_json: bool, **options: Any) -> None:
    """Change a record.

    With no options it opens your editor. Each option replaces its part, but cues are added. When a person edits
    a rule, it stays in force under their name.
    """
    store, changes = open_store(), given(options)
    record = editing.edit(store, name, editing.Changes(**changes)) if changes else in_editor(store, name)
    if as_json:
        print_json(preview.with_matches(store, record, changes or BANS))
        return
    print_outcome(record, False, "Saved", file_of(record))
    if preview.depends_on(changes or BANS):
        for line in preview.lines(store, record):
            say(line)


@click.command(epilog=examples("teamlore forget 7hq2", "teamlore forget k3f9 --erase"))
@id_argument
@click.option("--erase", is_flag=True, help="Remove any record for good, from caches and backups too. For a person.")
@json_option
def forget(name: str, erase: bool, as_json: bool) -> None:
    """Remove a wrong note, or a conversation.

    To withdraw a decision and keep its history, reject it or supersede it.
    """
    if erase:
        print_erased(erasing.erase(open_store(), name), as_json)
        return
    record = editing.forget(open_store(), name)
    print_outcome(record, as_json, "Forgot", f"A copy is in {record.extra['kept']}" if "kept" in record.extra else "")


def print_erased(erased: erasing.Erased, as_json: bool) -> None:
    if as_json:
        print_json(erased.to_json())
        return
    history = "No commit holds its text."
    if erased.commits:
        commits = " ".join(commit[:12] for commit in erased.commits)
        history = f"Its text is still in git, from these commits on: {commits}. Only rewriting history removes it."
    revived = [f"{each}, which it had replaced, is in force again." for each in erased.in_force_again]
    left = [f"Left as it is, and may hold the text: {one_line(file)}" for file in erased.still_in]
    print_outcome(erased.record, False, "Erased", history, *revived, *left)


def in_editor(store: Store, name: str) -> Record:
    """The person edits a copy, so a slip in the header never reaches the store."""
    record, before = editing.source_text(store, name)
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not is_interactive() and (not editor or store.actor.agent):
        raise BadUsage("There is no terminal for an editor. Say what to change, such as --title, --why or --text.")
    descriptor, copy = tempfile.mkstemp(prefix=f"teamlore-{record.id}-", suffix=".md")
    with os.fdopen(descriptor, "wb") as file:
        file.write(before.encode())
    try:
        if status := processes.edit(editor, copy, in_terminal=is_interactive()):
            raise LoreError(f"The editor exited with {status}, so nothing was changed.")
        with open(copy, "rb") as edited:
            record = editing.rewrite(store, record, before, decode(edited.read()).text)
    except LoreError as error:
        raise LoreError(f"{str(error).rstrip('.')}. Your text is kept in {copy}") from None
    os.remove(copy)
    return record
