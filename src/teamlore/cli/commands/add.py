import sys
from typing import Any

import click

from teamlore.bans import preview
from teamlore.cli.common import decision_options, examples, given, json_option, open_store, scope_options, type_option
from teamlore.cli.output import hint, is_interactive, print_json, print_outcome, say
from teamlore.conversations import again, heard
from teamlore.inbox import edit, items, saving
from teamlore.store.store import Store
from teamlore.text.plain import decode


@click.command(
    epilog=examples(
        'teamlore decide "Store money as whole cents" --why "Floats drifted by a penny" \\',
        '    --ruled-out "Decimal strings: SQL cannot sum them" --path "src/billing/**" --cue price',
        'teamlore decide "Use bun" --why "One lockfile" --forbid-command npm --supersedes k3f9',
    )
)
@click.argument("choice")
@click.option("--why", help="The reason. Required, unless --said is given.")
@click.option("--said", metavar="QUOTE", help="For an agent: the words in which the person said it.")
@click.option("--repeats", metavar="ID", help="With --said: the rule that the person has said again.")
@scope_options
@decision_options
@json_option
def decide(choice: str, as_json: bool, **options: Any) -> None:
    """Record a decision and its reason.

    Yours is a rule at once. An agent's is a proposal until you accept it. With a quote that you did type, it stays
    private, and your own agents follow it at once.
    """
    if options["why"] is None and not options["said"]:
        raise click.MissingParameter(param_type="option", param_hint="'--why'")
    store = open_store()
    saved = saving.decide(store, choice, **given(options))
    if options["said"] and not as_json and saved.said_again:
        print_outcome(saved.record, False, "Heard again", again.outcome(saved.said_again))
    else:
        report_decision(store, saved, as_json)


@click.command(
    epilog=examples(
        'teamlore note "The staging database resets every night at 02:00 UTC"',
        'teamlore note "Stripe sends each webhook twice" --type gotcha --path "src/billing/**"',
    )
)
@click.argument("text")
@type_option
@scope_options
@click.option("--private", is_flag=True, help="Keep it on this machine, out of git.")
@click.option("--personal", is_flag=True, help="Keep it for you alone, in all your repositories.")
@json_option
def note(text: str, as_json: bool, **options: Any) -> None:
    """Save something that was learned.

    Agents get a note as an observation, never as a rule. It is a fact, unless --type says otherwise: a gotcha is a
    trap. With - as TEXT, it is read from stdin.
    """
    if text == "-":
        text = decode(sys.stdin.buffer.read()).text
    saved = saving.note(open_store(), text, **given(options))
    if as_json:
        print_json(saved.to_json())
        return
    print_outcome(saved.record, False, "Noted", saved.record.file)
    for rule in saved.proposed:
        say(f"This has come up three times now, so a proposed rule waits in the inbox: teamlore show {rule.id}")
    for other in () if saved.proposed else saved.similar:
        say(f"{other} If that one is out of date: teamlore forget {other.record.id}")


def report_decision(store: Store, saved: saving.Saved, as_json: bool) -> None:
    """Say what was saved, and offer to supersede a live decision on the same subject."""
    record = saved.record
    if as_json:
        print_json(saved.to_json())
        return
    if record.is_rule:
        replaced = items.consequences(store, record) if record.supersedes else []
        job = f"It holds for task {record.task} only." if record.task else ""
        print_outcome(record, False, "Decided", *replaced, job, record.file)
    elif record.is_heard:
        print_outcome(record, False, "Heard", heard.outcome(record))
    else:
        waits = f"It is not in force until a person runs `teamlore accept {record.id}`."
        print_outcome(record, False, "Proposed", record.file, waits)
    similar = saved.similar  # First, since after git has run the store's files are listed again.
    for line in preview.lines(store, record):
        say(line)
    for other in similar:
        say(str(other))
        replacing = (*record.supersedes, other.record.id)
        if record.is_heard:
            hint(f"  To replace it, run this again with --supersedes {other.record.id}")
            if other.record.is_followed:
                hint(f"  If they only said that one again, run this again with --repeats {other.record.id}")
        elif not is_interactive() or store.actor.agent:
            hint(
                f"  To supersede it: teamlore edit {record.id} {' '.join(f'--supersedes {each}' for each in replacing)}"
            )
        elif click.confirm("Supersede it?"):
            record = edit.edit(store, record.id, edit.Changes(supersedes=replacing))
            print_outcome(other.record, False, "Superseded")
