from collections import Counter

import click

from teamlore import hosts
from teamlore.cli.common import examples, json_option, open_store
from teamlore.cli.output import heading, hint, is_interactive, paint, print_columns, print_json, say, warn
from teamlore.memory import inputs
from teamlore.records.record import Record
from teamlore.store.store import Store
from teamlore.tasks import plans
from teamlore.text.plain import count, one_line
from teamlore.transfer.plans import plan_draft
from teamlore.transfer.plans.plan_draft import Outline


@click.command(
    epilog=examples(
        "teamlore plan docs/checkout.md",
        "teamlore plan docs/checkout.md --agent codex --name checkout",
        "teamlore plan --show checkout",
        "teamlore plan --approve checkout",
    )
)
@click.argument("prd", required=False, type=click.Path(allow_dash=True, readable=False))
@click.option("--name", default="", metavar="NAME", help="What to call the plan.")
@click.option("--agent", default="", metavar="NAME", help=f"{hosts.names_with('headless')}.")
@click.option("--agent-command", default="", metavar="COMMAND", help="Any command: prompt on stdin, answer on stdout.")
@click.option("--show", metavar="NAME", help="Show a plan's tasks, checks and flags.")
@click.option("--approve", metavar="NAME", help="Accept a plan's proposed tasks, with their check commands.")
@click.option("--dry-run", is_flag=True, help="Print the prompt, and start no agent.")
@json_option
def plan(
    prd: str | None,
    name: str,
    agent: str,
    agent_command: str,
    show: str | None,
    approve: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Have your agent turn a PRD into a spec and small tasks.

    The agent reads the repository, and drafts the specification, the project plan, and tasks with test scenarios,
    caveats and checks. They stay proposed until a person approves them. With no argument, list the plans.

    A PRD that has its stories already needs no agent: use `teamlore import`.
    """
    if sum(each is not None for each in (prd, show, approve)) > 1:
        raise click.UsageError("Give only one of a PRD, --show and --approve.")
    if prd is None and (name or agent or agent_command or dry_run):
        raise click.UsageError("--name, --agent, --agent-command and --dry-run go with a PRD. Name its file.")
    store = open_store(warn=True)
    if approve is not None:
        _approve(store, approve, as_json)
    elif show is not None:
        _show(plan_draft.outline(store, show), as_json)
    elif prd is None:
        _list(plan_draft.outlines(store), as_json)
    elif dry_run:
        prompt = plan_draft.prompt_for(store, plan_draft.requirements(store, prd))
        if as_json:
            print_json({"prompt": prompt})
        else:
            say(prompt.rstrip())
    else:
        options = {"name": name, "agent": agent, "agent_command": agent_command}
        _show(plan_draft.draft(store, prd, **options, warn=warn, on_start=_waiting), as_json)


def _waiting(agent: str) -> None:
    click.echo(paint(f"{agent} is drafting the plan. That can take some minutes.", dim=True), err=True)


def _approve(store: Store, name: str, as_json: bool) -> None:
    inputs.require_person(store, "plan --approve", name)
    seen = plan_draft.outline(store, name)
    if not as_json:
        _print_tasks(seen.proposed, seen)
        question = f"Approve {count(len(seen.proposed), 'task')}? Any check will be run in your shell."
        if seen.proposed and is_interactive() and not click.confirm(question):
            hint("Nothing was approved.")
            raise click.exceptions.Exit(1)
    approved = plan_draft.approve(store, name, seen=seen)
    if as_json:
        print_json(approved.to_json())
    elif seen.proposed:
        say(f"Approved {count(len(seen.proposed), 'task')}.")
        hint("Build them: teamlore run")
    else:
        hint(f"No task of {one_line(seen.name)} waits for approval.")


def _show(shown: Outline, as_json: bool) -> None:
    if as_json:
        print_json(shown.to_json())
        return
    name = one_line(shown.name)
    heading(f"Plan {name}: {_tally(shown)}")
    _print_tasks(shown.tasks, shown)
    if shown.spec:
        asks = ", with its open questions" if "\n## Open questions\n" in shown.spec.body else ""
        hint(f"Read the specification{asks}: teamlore show {shown.spec.id}")
    if shown.proposed:
        hint(f"Approve it all: teamlore plan --approve {name}\nOr one task at a time: teamlore inbox")


def _list(found: list[Outline], as_json: bool) -> None:
    if as_json:
        print_json([each.to_json() for each in found])
        return
    for each in found:
        click.echo(f"{paint(one_line(each.name), 'cyan')}  {_tally(each)}")
    if not found:
        hint("No plans yet. Draft one with `teamlore plan PRD`, or bring one with `teamlore import prd.json`.")


def _tally(plan: Outline) -> str:
    return ", ".join(f"{number} {status}" for status, number in Counter(task.status for task in plan.tasks).items())


def _print_tasks(listed: list[Record], plan: Outline) -> None:
    keys = {task.id: task.key or task.id for task in plan.tasks}
    for task in listed:
        after = f"after {', '.join(keys.get(each, each) for each in task.after)}" if task.after else ""
        said = plans.imported(task).get("state", "todo") if task.status == "proposed" else "todo"
        marks = (task.status, "" if said == "todo" else f"{said} in its file", after)
        print_columns(paint(task.id, "cyan"), one_line(f"{task.key} {task.title}", 160), marks=map(one_line, marks))
        for line in task.done_when if task.is_live else ():
            say(f"    done when  {one_line(line, 200)}")
        for command in task.checks if task.is_live else ():
            # Whole, since approving the task lets it run.
            say("    check      " + command.replace("\n", "\n" + " " * 15))
        for flag in plan_draft.flags_of(task):
            click.echo(f"    {paint('flag', 'yellow')}       {one_line(flag)}")
