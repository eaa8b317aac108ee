import click

from teamlore.cli.common import examples, json_option, open_store
from teamlore.cli.output import announce, hint, print_json, say
from teamlore.loop import landing
from teamlore.text.plain import count, one_line


@click.command(epilog=examples("teamlore land", "teamlore land --drop k3v9qa"))
@click.option("--drop", multiple=True, metavar="ID", help="Leave out this task and what depends on it. Repeatable.")
@json_option
def land(drop: tuple[str, ...], as_json: bool) -> None:
    """Bring the last run's work into the current branch.

    The checks run on the result first, away from your checkout. If they fail, or the work conflicts, nothing
    changes. Dropped tasks are reopened, and the run's branch and worktrees are removed. What you chose in
    `teamlore ui` counts too.
    """
    store = open_store(lasting=True)
    done = landing.land(store, drop)
    if as_json:
        print_json(done.to_json())
        return
    tasks = {each.id: each for each in store.read(lambda index: index.with_ids(done.commits.values()))}
    for name in done.commits.values():
        if not (task := tasks.get(name)):
            continue
        named = f"{name}  {one_line(task.title, 100)}"
        if name in done.dropped:
            announce("Left out", f"{named} (now {task.status}; its work is on {landing.DROPPED}{name})")
        elif task.status == "review":
            announce("Landed", f"{named} (it still waits for your review: teamlore accept {name})")
        else:
            announce("Landed", named if task.status == "done" else f"{named} (now {task.status})")
    if done.landed:
        checked = f"{count(len(done.checks), 'check')} passed on it" if done.checks else "There was no check to run"
        say(f"{done.branch} is at {done.commit[:7]}. {checked}.")
    elif not done.dropped:
        hint("There was no work to land.")
