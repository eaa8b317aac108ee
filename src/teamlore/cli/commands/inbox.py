from collections.abc import Iterator

import click

from teamlore.cli.commands.edit import in_editor
from teamlore.cli.commands.verdicts import print_acceptance, print_rejection
from teamlore.cli.common import examples, json_option, open_store
from teamlore.cli.keys import choose
from teamlore.cli.output import (
    hint,
    is_interactive,
    paint,
    print_json,
    print_outcome,
    print_record,
    print_row,
    say,
    warn,
)
from teamlore.conversations.chat import their_words
from teamlore.errors import LoreError
from teamlore.inbox import drift, verdicts
from teamlore.inbox import items as needs
from teamlore.memory import questions
from teamlore.memory.similar import similar
from teamlore.records.record import Record
from teamlore.store.store import Store
from teamlore.text.plain import count, one_line

_EMPTY = "Nothing needs you."


@click.command(epilog=examples("teamlore inbox", "teamlore inbox --json"))
@json_option
def inbox(as_json: bool) -> None:
    """Go through what needs you.

    That is agents' questions, tasks to accept, review or unblock, rival or proposed decisions, and rules that you
    had to repeat, that are due for another look or whose code has gone. In a terminal, one key settles each. Anywhere
    else, they are listed. `teamlore ui` shows them as a web page.
    """
    store = open_store(warn=True)
    if as_json:
        print_json(needs.as_json(store))
    elif not (items := needs.everything(store)):
        hint(f"{_EMPTY} Agents' questions and proposals will wait here.")
    elif is_interactive() and not store.actor.agent:
        _walk(store, items)
    else:
        _list(store, items)


def _list(store: Store, items: list[needs.Item]) -> None:
    for item in items:
        record = item.record
        print_row(record)
        by = f" by {record.author}" if record.attention in ("proposed", "asked") and record.author else ""
        checks = (f"Its check: {command}" for command in record.checks)
        for line in filter(
            None, (their_words(record), record.attention + by, *checks, *_remarks(store, item), _how(item))
        ):
            hint(f"{'':12}{one_line(line)}")
    if any(item.need not in ("repeat", "revisit", "drift") for item in items):
        hint("A person settles each with `teamlore accept ID...`, `teamlore reject ID` or `teamlore answer ID TEXT`.")


def _how(item: needs.Item) -> str:
    """What to run, where accepting and rejecting do not say it."""
    name = item.record.id
    return {
        "drift": f"To retire it: teamlore {'mute' if item.record.source == 'adr' else 'reject'} {name}",
        "revisit": f"If it still holds: teamlore edit {name} --revisit-on DATE",
        "review": f"Accepting finishes it, and rejecting drops it. To have it tried again: teamlore task reopen {name}",
        "blocked": "Accepting has it tried again, and rejecting drops it.",
    }.get(_case(item), "")


def _case(item: needs.Item) -> str:
    """A task is told apart by its state, unless it is its changed spec that waits."""
    return item.record.status if item.need == "task" and not item.record.edited else item.need


def _remarks(store: Store, item: needs.Item) -> Iterator[str]:
    if item.need == "revisit":
        yield f"It was due for another look on {item.record.revisit_on}."
    yield from item.said_again.remarks() if item.said_again else ()
    yield from (f'Its rival is "{each.title}" [{each.id}].' for each in item.rivals)
    yield from filter(None, (*item.consequences, item.drift))
    yield from map(str, similar(store, item.record) if item.record.status == "proposed" else ())


def _walk(store: Store, items: list[needs.Item]) -> None:
    for number, item in enumerate(items, 1):
        proposals = [each.record.id for each in items[number - 1 :] if each.need == item.need == "proposal"]
        if not _settle(store, item.record.id, f"{number} of {len(items)}", proposals):
            break
    left = needs.count(store)
    say(f"\n{count(left, 'item')} left in the inbox." if left else f"\n{_EMPTY}")


def _settle(store: Store, name: str, position: str, proposals: list[str]) -> bool:
    """Returns whether to go on. `proposals` are those from this one on."""
    # It is read afresh, since settling one item can settle another, such as its rival.
    while item := _still_waiting(store, name):
        hint(f"\n── {position} " + "─" * 50)
        _show(store, item)
        several = [f"see a[l]l {len(proposals)}"] if len(proposals) > 1 else []
        action = choose(*_actions(item), "[e]dit", *several, "[s]kip", "[q]uit")
        if action in ("skip", "quit"):
            return action == "skip"
        try:
            if action == "edit":
                in_editor(store, name)
            elif action.startswith("see all"):
                _offer_together(store, proposals)
            else:
                _carry_out(store, item, action)
                break
        except LoreError as error:
            warn(str(error))
    return True


def _show(store: Store, item: needs.Item) -> None:
    print_record(item.record)
    if remarks := list(_remarks(store, item)):
        click.echo(paint("\n".join(("", *map(one_line, remarks))), "yellow"))


def _offer_together(store: Store, names: list[str]) -> None:
    """Each is shown in full, since accepting signs all that it says."""
    shown = [item for name in names if (item := _still_waiting(store, name))]
    for item in shown:
        hint("\n" + "─" * 50)
        _show(store, item)
    if choose(f"[a]ccept these {len(shown)}", "[n]o", "[q]uit").startswith("accept"):
        records = [item.record for item in shown]
        told = {item.record.id: item.consequences for item in shown}
        for record in verdicts.accept_several(store, list(told), as_shown=records, told=told):
            print_acceptance(record)


def _still_waiting(store: Store, name: str) -> needs.Item | None:
    try:
        item = needs.item(store, name)
    except LoreError as error:
        warn(str(error))
        return None
    return item if item.need else None


def _actions(item: needs.Item) -> tuple[str, ...]:
    cure = ["[a]dd that"] if item.said_again and item.said_again.additions else []
    return {
        "repeat": (*cure, "[l]eave it"),
        "question": ("[a]nswer", "[r]eject"),
        "fork": ("withd[r]aw",),
        "revisit": ("[k]eep", "withd[r]aw"),
        "drift": ("[r]etire", "[k]eep it"),
        "review": ("[a]ccept as done", "send [b]ack", "d[r]op the task"),
        "blocked": ("try [a]gain", "d[r]op the task"),
    }.get(_case(item), ("[a]ccept", "[r]eject"))


def _carry_out(store: Store, item: needs.Item, action: str) -> None:
    as_shown = item.record
    if action == "answer":
        _answer(store, as_shown)
    elif action == "add that" and item.said_again:
        print_outcome(needs.cure(store, as_shown, item.said_again.offer), False, "Saved")
    elif action == "leave it":
        print_outcome(needs.leave(store, as_shown), False, "Kept")
    elif action == "retire":
        print_outcome(drift.retire(store, as_shown), False, "Retired")
    elif action == "keep it":
        print_outcome(drift.keep(store, as_shown), False, "Kept")
    elif action == "keep":
        day = click.prompt("Look again on (a date, or never)", default=needs.next_look()).strip()
        print_outcome(needs.keep(store, as_shown, "" if day.lower() == "never" else day), False, "Kept")
    elif action in ("send back", "try again"):
        advice = _typed("What should the next agent do differently? (empty for nothing)")
        print_outcome(needs.send_back(store, as_shown, advice), False, "Reopened")
    elif action.startswith("accept"):
        print_acceptance(verdicts.accept(store, as_shown.id, as_shown=as_shown, told=item.consequences))
    else:
        print_rejection(verdicts.reject(store, as_shown.id, as_shown=as_shown), False)


def _answer(store: Store, question: Record) -> None:
    if not (text := _typed("Your answer (empty to leave it for now)")):
        return
    rule = click.confirm("Make it a rule, and not just for this job?")
    made = questions.answer(store, question.id, text, rule=rule, why=_typed("Why") if rule else "", as_shown=question)
    print_outcome(made, False, "Decided" if rule else "Answered")


def _typed(prompt: str) -> str:
    return str(click.prompt(prompt, default="", show_default=False)).strip()
