from collections.abc import Iterator

import click

from teamlore.cli.commands.edit import in_editor
from teamlore.cli.common import examples, json_option, open_store
from teamlore.cli.keys import choose
from teamlore.cli.output import (
    hint,
    is_interactive,
    paint,
    print_outcome,
    print_record,
    print_row,
    print_rows,
    say,
    warn,
)
from teamlore.formats.text import count, one_line
from teamlore.model.errors import LoreError
from teamlore.model.record import Record
from teamlore.ops import find, questions, review
from teamlore.ops.inbox import consequences
from teamlore.ops.similar import similar
from teamlore.store.store import Store

_EMPTY = "Nothing needs you."


@click.command(epilog=examples("teamlore inbox", "teamlore inbox --json"))
@json_option
def inbox(as_json: bool) -> None:
    """Go through what needs you.

    In a terminal, one key settles each item. Anywhere else, the items are listed.
    """
    store = open_store(warn=True)
    waiting = review.inbox(store)
    if as_json or not waiting:
        print_rows(waiting, as_json, _EMPTY)
    elif is_interactive() and not store.actor.agent:
        _walk(store, waiting)
    else:
        for record in waiting:
            print_row(record)
            by = f" by {record.author}" if record.attention in ("proposed", "asked") and record.author else ""
            for line in (record.attention + by, *_consequences(store, record)):
                hint(f"{'':12}{one_line(line)}")
        hint("A person settles each with `teamlore accept ID`, `teamlore reject ID` or `teamlore answer ID TEXT`.")


def _consequences(store: Store, record: Record) -> Iterator[str]:
    yield from consequences(store, record)
    yield from map(str, similar(store, record) if record.status == "proposed" else ())


def _walk(store: Store, waiting: list[Record]) -> None:
    for number, item in enumerate(waiting, 1):
        # Settling one item can settle another, such as its rival.
        record = next((each for each in review.inbox(store) if each.file == item.file), None)
        if record and not _settle(store, record, f"{number} of {len(waiting)}"):
            break
    left = len(review.inbox(store))
    say(f"\n{count(left, 'item')} left in the inbox." if left else f"\n{_EMPTY}")


def _settle(store: Store, record: Record, position: str) -> bool:
    """Returns whether to go on."""
    while True:
        hint(f"\n── {position} " + "─" * 50)
        print_record(record)
        for line in _consequences(store, record):
            click.echo(paint(one_line(line), "yellow"))
        key = choose("[a]nswer" if record.kind == "question" else "[a]ccept", "[r]eject", "[e]dit", "[s]kip", "[q]uit")
        try:
            if key == "answer":
                _answer(store, record)
            elif key == "accept":
                print_outcome(review.accept(store, record.id, seen=record), False, "Accepted")
            elif key == "reject":
                print_outcome(review.reject(store, record.id, seen=record), False, "Rejected")
            elif key == "edit":
                record = in_editor(store, record.id)
            if key != "edit" or not record.attention:
                return key != "quit"
        except LoreError as error:
            warn(str(error))
            record = find.show(store, record.id)


def _answer(store: Store, question: Record) -> None:
    text = click.prompt("Your answer")
    if click.confirm("Make it a rule, and not just for this job?"):
        why = click.prompt("Why", default="", show_default=False)
        print_outcome(questions.answer(store, question.id, text, rule=True, why=why, seen=question), False, "Decided")
    else:
        print_outcome(questions.answer(store, question.id, text, seen=question), False, "Answered")
