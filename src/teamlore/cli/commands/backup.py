from collections.abc import Sequence

import click

from teamlore.cli.common import dry_run_option, effort, examples, folder, json_option, open_store
from teamlore.cli.output import hint, paint, print_json, print_outcome, print_some, say, warn
from teamlore.text.plain import count
from teamlore.upkeep.backup import backups
from teamlore.upkeep.backup import restore as restoring

_SHOWN = 20


@click.command(epilog=examples("teamlore backup", "teamlore backup --list"))
@click.option("--list", "only_list", is_flag=True, help="List this clone's backups, and write none.")
@json_option
def backup(only_list: bool, as_json: bool) -> None:
    """Write a verified zip of the whole store.

    It holds your private notes and conversations too, so it is kept in the private folder, where only you can read
    it. Copy it to another disk to survive the loss of this one. `tidy` writes one each month.
    """
    if only_list:
        return _list(as_json)
    made = backups.write(open_store())
    if as_json:
        return print_json(made.to_json())
    click.echo(f"{paint('Backed up', 'green')} {count(made.files, 'file')} ({_size(made.bytes)}), and verified them.")
    say(f"  {made.file}")
    if made.removed:
        hint(f"  Thinned out {count(len(made.removed), 'older backup')}.")
    for path in made.left_out:
        warn(f"{path} is left out: it is not an ordinary file of the store, or a zip cannot hold its name.")
    return None


@click.command(
    epilog=examples(
        "teamlore restore k3f9",
        "teamlore restore teamlore-2026-03-01T091400Z.zip --dry-run",
        "teamlore restore ~/safe/shop.zip",
    )
)
@click.argument("name", metavar="ID|ZIP")
@dry_run_option
@json_option
def restore(name: str, dry_run: bool, as_json: bool) -> None:
    """Bring back a record, or a whole backup.

    A record comes from the archive, from what was forgotten, or from the latest backup that has it. A backup puts
    back only the files that are missing, so newer work is never overwritten. It works after .lore/ was deleted.
    """
    with restoring.even_if_deleted(folder()) as store:
        done = restoring.restore(store._replace(effort=effort()), name, dry_run=dry_run)
    verb = "Would restore" if dry_run else "Restored"
    if as_json:
        print_json(done.to_json())
    elif done.record and done.origin:
        origin = "the archive" if done.origin == "archive" else done.origin
        print_outcome(done.record, False, verb, f"From {origin}", "" if dry_run else f"To {done.record.file}")
    elif done.record:
        print_outcome(done.record, False, "Already here:", done.record.file)
    else:
        _print_whole(done, verb)


def _print_whole(done: restoring.Restored, verb: str) -> None:
    same = f"; {done.unchanged:,} already the same" if done.unchanged else ""
    click.echo(f"{paint(verb, 'green')} {count(len(done.restored), 'file')}{same}.")
    _some(done.restored)
    if done.skipped:
        click.echo(f"{paint('Left as they are now', 'yellow')}: {count(len(done.skipped), 'file')}.")
        _some([f"{file}: {why}" for file, why in done.skipped])
        hint("To get the backup's version of a file that differs, move yours away and restore again.")


def _some(lines: Sequence[str]) -> None:
    print_some([f"  {line}" for line in lines], _SHOWN, say, "  and {:,} more, which --json lists")


def _list(as_json: bool) -> None:
    with restoring.even_if_deleted(folder()) as store:
        found = backups.listed(store)
    if as_json:
        print_json([each.to_json() for each in found])
        return
    for each in found:
        say(f"{each.created[:10]}  {_size(each.bytes):>10}  {each.file}")
    if not found:
        hint("This clone has no backup yet. `teamlore backup` writes one.")


def _size(size: int) -> str:
    return f"{size / 2**20:,.1f} MiB" if size >= 2**20 else f"{max(1, round(size / 1024))} KiB"
