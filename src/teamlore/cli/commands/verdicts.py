import click

from teamlore.cli.common import examples, id_argument, ids_argument, json_option, open_store
from teamlore.cli.output import print_json, print_outcome
from teamlore.conversations.chat import their_words
from teamlore.inbox import items, verdicts
from teamlore.memory import tuning
from teamlore.records.record import Record


@click.command(epilog=examples("teamlore accept k3f9", "teamlore accept k3f9 7hq2 m0xd"))
@ids_argument
@json_option
def accept(names: tuple[str, ...], as_json: bool) -> None:
    """Make proposals rules.

    It also confirms a rule that was edited by hand, or a note. A proposed task becomes ready, one in review is done,
    and a blocked one is tried again. Only a person can accept. With several ids, the JSON is a list.
    """
    store = open_store()
    records = verdicts.accept_several(store, names)
    if as_json:
        values = [record.to_json(body=True) for record in records]
        print_json(values if len(names) > 1 else values[0])
        return
    for record in records:
        print_acceptance(record, *items.consequences(store, record))


def print_acceptance(record: Record, *consequences: str) -> None:
    still = f"It still needs you: it {record.attention}." if record.attention else ""
    checks = [f"Its check: {command}" for command in record.checks] if record.kind == "task" else []
    state = f"The task is now {record.status}." if record.kind == "task" else ""
    print_outcome(record, False, "Accepted", their_words(record), *consequences, still, state, *checks, record.file)


@click.command(epilog=examples("teamlore reject k3f9"))
@id_argument
@json_option
def reject(name: str, as_json: bool) -> None:
    """Turn down a proposal, or withdraw a rule.

    The record is kept, and no agent is given it. It also dismisses a question or a task, or closes a handoff.
    Only a person can reject.
    """
    record = verdicts.reject(open_store(), name)
    print_rejection(record, as_json)


def print_rejection(record: Record, as_json: bool) -> None:
    undo = f"To undo: teamlore accept {record.id}" if record.kind in ("decision", "note", "task") else ""
    print_outcome(record, as_json, "Dismissed" if record.kind in ("question", "task") else "Rejected", undo)


@click.command(epilog=examples("teamlore mute k3f9", "teamlore mute k3f9 --off"))
@id_argument
@click.option("--off", is_flag=True, help="Give it to agents again.")
@json_option
def mute(name: str, off: bool, as_json: bool) -> None:
    """Keep a record out of briefs.

    Search and `ask` still find it, and its bans still hold. It works on ADRs too. Only a person can mute.
    """
    record = tuning.mute(open_store(), name, off=off)
    print_outcome(record, as_json, "Unmuted" if off else "Muted", tuning.file_of(record))
