from collections import Counter

import click

from teamlore.checkup import line_edits, monthly_review
from teamlore.checkup.line_edits import LineEdit
from teamlore.checkup.monthly_review import SECTIONS, Item
from teamlore.checkup.survey import open_store
from teamlore.cli.commands.edit import in_editor
from teamlore.cli.common import examples, folder, json_option
from teamlore.cli.keys import choose
from teamlore.cli.output import hint, is_interactive, paint, print_json, print_outcome, print_record, say, warn
from teamlore.errors import LoreError
from teamlore.inbox import edit, verdicts
from teamlore.records.record import Record
from teamlore.store.store import Store
from teamlore.text.plain import count, one_line

_SHOWN_LINES = 12
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command(epilog=examples("teamlore review", "teamlore review --json"))
@json_option
def review(as_json: bool) -> None:
    """Go through the monthly check-up.

    It covers the check's findings, the last month's decisions, lines that hold a version, date or number, lines that
    only repeat the code, and your private notes. In a terminal, one key settles each, and a file changes only after
    you have seen the diff. Anywhere else, the items are listed.
    """
    store, items = open_store(folder()), monthly_review.agenda(folder())
    if as_json:
        print_json([item.to_json() for item in items])
    elif not items:
        say("Nothing to review.")
    elif is_interactive() and not store.actor.agent:
        _Walk(store, items).run()
    else:
        _list(items)


def _list(items: list[Item]) -> None:
    for section, number in Counter(item.section for item in items).items():
        click.echo(paint(f"{SECTIONS[section]} ({number})", bold=True))
        for item in (each for each in items if each.section == section):
            code = f"[{item.finding.code}] " if item.finding else ""
            if item.record and not item.finding:
                say(f"  {item.record.id}  {one_line(item.record.title, 160)}")
                hint(f"    {one_line(item.message, 200)}")
            else:
                say(f"  {one_line(item.file)}:{item.line}: {code}{one_line(item.message)}")
                for line in item.lines if len(item.lines) == 1 else ():
                    hint(f"    {one_line(line_edits.shown(line), 200)}")
        say()
    hint("Nothing was changed. A person settles these with `teamlore review` in a terminal.")


class _Walk:
    def __init__(self, store: Store, items: list[Item]) -> None:
        self.store, self.waiting, self.changes = store, items, 0

    def run(self) -> None:
        reached = Counter[str]()
        while self.waiting:
            item = self.waiting.pop(0)
            reached[item.section] += 1
            total = reached[item.section] + sum(each.section == item.section for each in self.waiting)
            answer = ""
            while not answer:
                hint(f"\n── {SECTIONS[item.section]}, {reached[item.section]} of {total} " + "─" * 24)
                _show(item)
                answer = self._settle(item)
            if answer == "quit":
                break
            if answer == "next section":
                self.waiting = [each for each in self.waiting if each.section != item.section]
        say(f"\nMade {count(self.changes, 'change')}." if self.changes else "\nNothing was changed.")

    def _settle(self, item: Item) -> str:
        """The person's answer, or nothing when the item is to be shown again."""
        answer = choose(*_actions(item), "[s]kip", "[n]ext section", "[q]uit")
        if answer in ("keep", "still true", "skip", "next section", "quit"):
            return answer
        try:
            return self._on_record(item.record, answer) if item.record else self._on_lines(item, answer)
        except LoreError as error:
            warn(str(error))
            return ""

    def _on_record(self, record: Record, answer: str) -> str:
        if answer == "edit":
            saved = in_editor(self.store, record.id)
            print_outcome(saved, False, "Saved")
        elif answer == "reject":
            print_outcome(verdicts.reject(self.store, record.id), False, "Rejected")
        elif answer == "share":
            shared = monthly_review.share(self.store, record.id)
            print_outcome(shared, False, "Shared", shared.file)
        elif answer == "forget":
            print_outcome(edit.forget(self.store, record.id), False, "Forgot")
        else:
            monthly_review.keep_private(self.store, record.id)
            return answer
        if answer == "edit":
            self.waiting = [
                each._replace(record=saved) if each.record and each.record.id == saved.id else each
                for each in self.waiting
            ]
        self.changes += 1
        return answer

    def _on_lines(self, item: Item, answer: str) -> str:
        if answer == "edit":
            typed = click.prompt("The new line (empty to go back)", default="", show_default=False)
            if not typed.strip():
                return ""
            change = monthly_review.rewording(self.store, item, typed)
        elif answer == "silence":
            change = monthly_review.silencing(self.store, item, self.waiting)
        else:
            suggested = item.finding.replacement if item.finding and answer == "apply" else ""
            change = monthly_review.replacing(self.store, item, suggested or "")
        print_diff(change)
        verdict = choose("[y]es, change it", "[n]o", "[q]uit")
        if verdict in ("no", "quit"):
            return "" if verdict == "no" else verdict
        self.waiting = monthly_review.apply(self.store, change, self.waiting)
        self.changes += 1
        return answer


def _actions(item: Item) -> list[str]:
    ours = bool(item.record and item.record.is_ours)
    if item.finding:
        offered = {
            "[a]pply": item.lines and item.finding.replacement is not None,
            "[e]dit": ours or item.can_be_deleted,
            "[d]elete": item.can_be_deleted,
            "s[i]lence": item.lines,
        }
        return [action for action, possible in offered.items() if possible]
    return {
        "decisions": ["[k]eep", "[e]dit", "[r]eject"] if ours else ["[k]eep"],
        "figures": ["still [t]rue", "[e]dit", "[d]elete"],
        "repeats": ["[k]eep", "[d]elete"],
        "private": ["s[h]are", "[k]eep private", "[f]orget"],
    }[item.section]


def _show(item: Item) -> None:
    if item.record and not item.finding:
        print_record(item.record)
        say()
    else:
        code = f" [{item.finding.code}]" if item.finding else ""
        click.echo(paint(f"{one_line(item.file)}:{item.line}{code}", bold=True))
        lines = item.lines or (item.finding.evidence.splitlines() if item.finding else ())
        for line in lines[:_SHOWN_LINES]:
            say(f"  | {line_edits.shown(line)}")
        if len(lines) > _SHOWN_LINES:
            hint(f"  and {count(len(lines) - _SHOWN_LINES, 'more line')}")
    click.echo(paint(one_line(item.message), "yellow"))
    if item.finding and item.finding.fix:
        hint(one_line(item.finding.fix))


def print_diff(change: LineEdit) -> None:
    for line in change.diff:
        click.echo(paint(line, _DIFF_COLOURS.get(line[:1])))
