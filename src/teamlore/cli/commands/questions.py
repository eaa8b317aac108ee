from typing import Any

import click

from teamlore.cli.commands.add import report_decision
from teamlore.cli.common import decision_options, examples, given, id_argument, json_option, open_store, scope_options
from teamlore.cli.output import hint, paint, print_json, print_outcome, print_record, print_row
from teamlore.inbox import saving
from teamlore.memory import questions


@click.command(
    epilog=examples(
        'teamlore ask "Whose time zone should a reminder use?" --path src/reminders/send.py',
        'teamlore ask "Does that hold for team calendars too?" --anyway',
    )
)
@click.argument("question")
@click.option("--path", "paths", multiple=True, metavar="PATH", help="The file or area that it concerns. Repeatable.")
@click.option("--task", default="", metavar="ID", help="The job that needs the answer.")
@click.option("--cue", "cues", multiple=True, help="A word that the same question might use instead. Repeatable.")
@click.option("--anyway", is_flag=True, help="File it even if a decision seems to settle it.")
@json_option
def ask(question: str, as_json: bool, **options: Any) -> None:
    """Ask a person, unless it is settled already.

    A decision in scope that settles the question is returned at once. Otherwise the question waits in the inbox,
    as one item however many agents ask it.
    """
    asked = questions.ask(open_store(), question, **options)
    if as_json:
        print_json(asked.to_json())
    elif asked.question:
        waits = "It is in the inbox. The answer comes with the next prompt after it is given."
        print_outcome(asked.question, False, "Asked", waits)
        if near := [*asked.settled_by, *asked.related]:
            hint("These may bear on it:")
        for record in near:
            print_row(record)
    else:
        for number, record in enumerate(asked.settled_by):
            click.echo(paint("\nBeside it:" if number else "Settled already:", "green"))
            print_record(record)
        if asked.related:
            hint("\nThat is not merged yet, and these may bear on it:")
        for record in asked.related:
            print_row(record)
        hint("\nIf that does not answer it, ask again with --anyway.")


@click.command(
    epilog=examples(
        'teamlore answer 7hq2 "Skip the archived accounts"',
        'teamlore answer 7hq2 "Use the attendee\'s time zone" --rule --why "They need it right"',
    )
)
@id_argument
@click.argument("text")
@click.option("--rule", is_flag=True, help="Make the answer a decision that holds from now on.")
@click.option("--why", help="The reason.")
@scope_options
@decision_options
@json_option
def answer(name: str, text: str, rule: bool, as_json: bool, **options: Any) -> None:
    """Answer an agent's question.

    The answer holds for that job alone, or with --rule for good. The agent gets it on its next prompt.
    """
    store = open_store()
    saved = saving.answer(store, name, text, rule=rule, **given(options))
    if rule:
        report_decision(store, saved, as_json)
    else:
        print_outcome(saved.record, as_json, "Answered", "The agent that asked gets it on its next prompt.")
