import click

from teamlore import hosts
from teamlore.cli.commands.inbox import inbox
from teamlore.cli.common import examples, json_option, open_store
from teamlore.cli.keys import choose
from teamlore.cli.output import hint, is_interactive, paint, print_columns, print_json, say, warn
from teamlore.conversations.learn import learning
from teamlore.errors import LoreError
from teamlore.store.store import Store
from teamlore.text.plain import count, one_line


@click.command(epilog=examples("teamlore learn --dry-run", "teamlore learn", "teamlore learn --agent codex"))
@click.option("--agent", default="", metavar="NAME", help=f"{hosts.names_with('headless')}.")
@click.option("--agent-command", default="", metavar="COMMAND", help="Any command: prompt on stdin, answer on stdout.")
@click.option(
    "--budget",
    type=click.IntRange(1),
    default=learning.BUDGET,
    metavar="TOKENS",
    help=f"The most to read in one run, newest talk first. Default: {learning.BUDGET:,}.",
)
@click.option("--again", is_flag=True, help="Also read what earlier runs have read.")
@click.option("--dry-run", is_flag=True, help="Say how much would be read, and start no agent.")
@json_option
def learn(agent: str, agent_command: str, budget: int, again: bool, dry_run: bool, as_json: bool) -> None:
    """Find the rules in your past conversations.

    Your own agent reads what you typed in this repository, with secrets masked, and words the rules.
    Each is proposed with your words, and stays private until you accept it. Stop it at any time: the next run carries
    on, and nothing is read twice. It also writes cues, paths and a summary for the ADRs and rules that lack them, in
    .lore/overlays/.
    """
    store = open_store(warn=True, lasting=True)
    reading = learning.prepare(
        store, agent=agent, agent_command=agent_command, budget=budget, dry_run=dry_run, again=again
    )
    _announce(reading)
    if dry_run or not reading.requests:
        if as_json:
            print_json(learning.Learned(reading).to_json())
        return
    asks = is_interactive() and not as_json and not store.actor.agent
    if asks and not click.confirm("Start?", default=True):
        return
    if _read(store, reading, as_json=as_json, walks=asks).failures:
        raise click.exceptions.Exit(1)


def offer(store: Store) -> None:
    """For `init`, in a terminal. It costs money, so Enter declines."""
    try:
        if choose("[l]ook how much there is", "[s]kip") in ("skip", "quit"):
            return
        _announce(reading := learning.prepare(store))
        if reading.requests and click.confirm("Start?", default=False):
            _read(store, reading, as_json=False, walks=True)
    except LoreError as error:
        warn(str(error))


def _announce(reading: learning.Reading) -> None:
    for problem in reading.problems:
        warn(problem.message if problem.file in problem.message else str(problem))
    _tell(str(reading))


def _read(store: Store, reading: learning.Reading, *, as_json: bool, walks: bool) -> learning.Learned:
    try:
        learned = learning.learn(store, reading, on_progress=_tell)
    except KeyboardInterrupt:
        _tell("\nStopped. What was found is in `teamlore inbox`, and `teamlore learn` carries on from here.")
        raise click.exceptions.Exit(130) from None
    if as_json:
        print_json(learned.to_json())
    else:
        _show(learned)
    for failure in learned.failures:
        warn(failure, "Error")
    if learned.proposed and walks:
        click.get_current_context().invoke(inbox, as_json=False)
    return learned


def _tell(text: str) -> None:
    click.echo(paint(text), err=True)


def _show(learned: learning.Learned) -> None:
    for record in learned.proposed:
        times = learned.times(record)
        marks = [f"in {count(times, 'conversation')}"] if times > 1 else []
        print_columns(paint(record.id, "cyan"), one_line(record.title, 160), marks=marks)
        if record.question:
            hint(f"    Asked: {one_line(record.question, 200)}")
        hint(f'    You said: "{one_line(record.said, 200)}"')
        if record.supersedes:
            hint(f"    In place of: {', '.join(record.supersedes)}")
    say(str(learned))
