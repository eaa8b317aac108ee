import os
import textwrap
from collections.abc import Sequence

import click

from teamlore import hosts
from teamlore.cli.common import dry_run_option, effort, examples, folder, json_option
from teamlore.cli.keys import choose
from teamlore.cli.output import heading, hint, is_interactive, paint, print_json, print_outcome, print_some, say, warn
from teamlore.conversations.learn import unread
from teamlore.errors import LoreError
from teamlore.hosts.environment import actor_in
from teamlore.setup import diagnosis, first_decisions, installation
from teamlore.setup.wiring.edit import Change
from teamlore.store import private
from teamlore.store.place import Place
from teamlore.store.store import Store
from teamlore.text.plain import count

_BRIEF_LINES = 12  # More would push the trust prompts off the screen.
_DRY = {"created": "create", "updated": "update", "removed": "remove", "skipped": "skip"}


@click.command(
    epilog=examples("teamlore init", "teamlore init --local", "teamlore init --agents claude --no-agents-md")
)
@click.option("--agents", metavar="NAMES", help=f"Which to wire, with commas: {', '.join(hosts.NAMES)}, or none.")
@click.option("--local", is_flag=True, help="A trial: change no tracked file, and leave `git status` clean.")
@click.option("--no-agents-md", is_flag=True, help="Leave AGENTS.md and CLAUDE.md alone.")
@click.option("--here", is_flag=True, help="Give this folder its own store, as for one package of a monorepo.")
@dry_run_option
@json_option
def init(agents: str | None, local: bool, no_agents_md: bool, here: bool, dry_run: bool, as_json: bool) -> None:
    """Set up this repository and wire its agents.

    It reads the ADRs and instruction files that you have, in place, and adds one short marked section to AGENTS.md.
    It is safe to run again, and `teamlore uninstall` takes the wiring out.

    In a terminal, it ends by offering decisions that your rules files and agents' memory state, and `learn`.
    """
    names = None if agents is None else [name for name in agents.lower().replace(",", " ").split() if name != "none"]
    report = installation.init(
        folder(),
        agents=names,
        local=local,
        agents_md=not no_agents_md,
        here=here,
        dry_run=dry_run,
        effort=effort(),
    )
    if as_json:
        print_json(report.to_json())
        return
    heading(f"teamlore in {report.root}{' (a dry run)' if dry_run else ''}")
    fresh = any(change.file == ".lore/config.toml" for change in report.changes)
    _print_changes(_with_store_as_one(report.changes) if fresh else report.changes, dry_run)
    _print_sharing(report, trial=local and not dry_run)
    _print_notices(report.notices)
    _print_found(report)
    if dry_run:
        return
    store = Store.open(report.root, actor_in(os.environ))
    asks = is_interactive() and not store.actor.agent
    if asks:
        _offer(store)
    if unread.is_waiting(store):
        _offer_learn(store, asks=asks)
    if fresh or not report.brief.text:
        if report.agents:
            say("\nNext, work as usual: when you state a rule, your agent saves it. Or record one now:\n")
        else:
            say("\nNext, record something that you keep having to repeat:\n")
        say('  teamlore decide "CHOICE" --why "REASON" --ruled-out "OPTION: WHY NOT"')
        if report.agents:
            say("\nOnce an agent has run here, `teamlore doctor` says whether memory reaches it.")


@click.command(epilog=examples("teamlore uninstall --dry-run"))
@dry_run_option
@json_option
def uninstall(dry_run: bool, as_json: bool) -> None:
    """Unwire the agents, and keep the records."""
    report = installation.uninstall(folder(), dry_run=dry_run)
    if as_json:
        print_json(report.to_json())
        return
    _print_changes(report.changes, dry_run)
    hint("\nYour records stay in .lore/. Delete that folder if you do not want them.")
    if kept := private.find(Place(report.root)):
        hint(f"Your conversations, drafts and backups stay in {kept}.")


def _with_store_as_one(changes: Sequence[Change]) -> list[Change]:
    others = [change for change in changes if not change.file.startswith(".lore/")]
    return [Change(".lore/", "created", "the store"), *others]


def _print_sharing(report: installation.Report, trial: bool) -> None:
    if report.to_commit:
        paths = dict.fromkeys(".lore/" if file.startswith(".lore/") else file for file in report.to_commit)
        hint(f"Commit these to share them: {' '.join(paths)}")
    elif trial and any(change.action in ("created", "updated") for change in report.changes):
        hint("Git does not see this trial. `teamlore init` shares it.")


def _print_found(report: installation.Report) -> None:
    found = report.found
    say(f"\nFound {count(found['adrs'], 'ADR')} and {count(found['guides'], 'guide')} (AGENTS.md, rules, skills).")
    for line in diagnosis.adr_lines(report.adr_folders):
        say(line)
    if report.brief.text:
        say("Agents get this at the start of each session:\n")
        lines = textwrap.indent(report.brief.text, "  ").split("\n")
        print_some(lines, _BRIEF_LINES, say, "  ...and the rest of `teamlore brief`")
    else:
        say("There are no rules yet, so agents get no brief.")


def _offer(store: Store) -> None:
    offers = first_decisions.candidates(store)
    if offers:
        say(f"\nYou seem to have made {count(len(offers), 'decision')} already. One that you accept becomes a rule.")
    for number, offer in enumerate(offers, 1):
        hint(f"\n── {number} of {len(offers)}, from {offer.origin} " + "─" * 12)
        heading(offer.title)
        facts = (("Why", offer.why), ("Ruled out", ", ".join(offer.ruled_out)), ("Applies to", ", ".join(offer.paths)))
        for name, value in facts:
            if value:
                say(f"{name}: {value}")
        if offer.private:
            hint("This is private now. Accepting puts it in .lore/, for the team.")
        answer = choose("[a]ccept", "[s]kip", "[q]uit")
        if answer == "quit":
            hint("`teamlore init` offers the rest again.")
            return
        try:
            if answer == "skip":
                first_decisions.skip(store, offer)
            elif why := offer.why or click.prompt("Why? (empty to leave it for now)", "", show_default=False).strip():
                print_outcome(first_decisions.accept(store, offer, why), False, "Decided")
        except LoreError as error:
            warn(str(error))


def _offer_learn(store: Store, *, asks: bool) -> None:
    say("\nYou have past conversations here. `teamlore learn` has your own agent find the rules in them.")
    if asks:
        from teamlore.cli.commands.learn import offer

        offer(store)


def _print_changes(changes: Sequence[Change], dry_run: bool) -> None:
    shown = [change for change in changes if change.action != "unchanged"]
    for file, action, detail in shown:
        verb = f"would {_DRY[action]}" if dry_run else action
        first, _, rest = detail.partition("\n")
        colour = "yellow" if action == "skipped" else "green"
        click.echo(f"  {paint(verb.ljust(7), colour)}  {paint(file)}  {paint(first, dim=True)}".rstrip())
        if rest:
            say(textwrap.indent(rest, "    "))
    if not shown:
        say("  Nothing needed changing.")


def _print_notices(notices: Sequence[str]) -> None:
    if notices:
        say()
    for notice in notices:
        say(textwrap.fill(notice, 100, initial_indent="  - ", subsequent_indent="    ", break_on_hyphens=False))
