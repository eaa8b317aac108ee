import click

from teamlore.checkup import promote as promoting
from teamlore.cli.commands.review import print_diff
from teamlore.cli.common import dry_run_option, examples, id_argument, json_option, open_store
from teamlore.cli.keys import choose
from teamlore.cli.output import is_interactive, print_json, print_outcome, say, warn
from teamlore.errors import LoreError
from teamlore.memory.promoted import is_private


@click.command(
    epilog=examples(
        "teamlore promote k3f9",
        'teamlore promote k3f9 --text "Make webhook handlers idempotent" --yes',
        "teamlore promote k3f9 --skill --dry-run",
    )
)
@id_argument
@click.option("--skill/--line", default=None, help="Make a skill, or a line. By default, numbered steps make a skill.")
@click.option("--text", default="", help="Your own wording of the line, or the skill's title.")
@click.option("--publish", is_flag=True, help="Allow a private record's words into the repository.")
@click.option("--yes", "-y", is_flag=True, help="Make the change without asking.")
@dry_run_option
@json_option
def promote(name: str, skill: bool | None, text: str, publish: bool, yes: bool, dry_run: bool, as_json: bool) -> None:
    """Turn a note or decision into a line of AGENTS.md.

    The line goes in the AGENTS.md nearest to the record's paths, and a procedure becomes a skill. You see the diff
    first. Only a person can promote.
    """
    store = open_store()
    planned = promoting.promote(store, name, skill=skill, text=text, dry_run=True)
    asking = bool(planned.edits) and not (yes or dry_run)
    for edit in () if as_json else planned.edits:
        print_diff(edit)
    for caution in planned.cautions:
        warn(caution)
    if asking and is_interactive() and not as_json:
        if choose("[y]es, change it", "[n]o", "[q]uit") in ("no", "quit"):
            return say("Nothing was changed.")
    elif asking:
        if as_json:
            print_json(planned.to_json())
        flags = "--yes --publish" if is_private(planned.record) and not publish else "--yes"
        raise LoreError(f"Nothing was changed, since there is no terminal to ask in. To make this change, add {flags}.")
    elif planned.edits and not dry_run:
        promoting.require_consent(planned.record, publish)
    done = planned if dry_run else promoting.apply(store, planned)
    if as_json:
        print_json(done.to_json())
    elif not done.edits:
        say(f"{done.file} has it already, so nothing was added.")
    elif not dry_run:
        after = "Briefs now leave the note out." if done.record.kind == "note" else "The rule stays in force."
        print_outcome(done.record, False, "Promoted", f"It is in {done.file}. {after}")
    return None
