"""A run's report, for a terminal or as a pull request's text."""

import os
from collections.abc import Callable, Iterator

import click

from teamlore.cli.common import has_page
from teamlore.cli.output import heading, hint, paint, print_columns, print_some, say
from teamlore.loop.progress import Built, Item, Report
from teamlore.store.store import Store
from teamlore.text.markdown_text import code, prose
from teamlore.text.plain import count, one_line

_SHOWN_ITEMS = 20
_LONGEST_MARKDOWN = 60_000  # GitHub takes 65,536 characters.


def show(report: Report, *, with_why: bool = True) -> None:
    facts = {each.id: each for each in report.built}

    def show_item(item: Item) -> None:
        marks = (item.commit[:7], one_line(item.detail, 500))
        print_columns(paint(item.id, "cyan"), one_line(item.title, 120), marks=marks, indent="  ")
        for line in _facts(facts.pop(item.id), one_line, one_line) if item.id in facts else ():
            say(f"      {line}")

    for name, items in _sections(report).items():
        heading(f"{name}: {len(items)}")
        print_some(items, _SHOWN_ITEMS, show_item, "  and {} more, in `teamlore run --report --json`")
    for notice in report.notices:
        say(notice)
    if report.iterations:
        say(_totals(report, str))
        if os.path.isdir(report.logs):
            hint(f"Logs: {report.logs}")
    if with_why:
        again = " `teamlore run` goes on from here." if any(each.detail == "ready" for each in report.left) else ""
        click.echo(paint(report.why + again, "green" if report.all_done else "yellow"))
    if report.built and report.landed:
        say(f"It has landed on {report.landed}.")
    elif report.built:
        reader = "teamlore ui" if has_page() else f"git log -p ..{report.branch}"
        say(f"Read the diffs with `{reader}`. Then `teamlore land` brings them in, less any that you `--drop`.")


def markdown(store: Store, report: Report) -> str:
    """It is for others to read, so private records are left out, and notices and logs, which name places here."""
    named = store.read(lambda index: index.with_ids(each.id for each in (*report.needs_you, *report.learned)))
    left_out = {each.id for each in named if each.source in ("private", "personal")}
    lines = []
    for each in report.built:
        lines += ["", f"### Task {code(each.id)}: {prose(one_line(each.title, 200))}", ""]
        lines += [f"- {line}" for line in _facts(each, prose, code)]
    left_out |= {each.id for each in report.built}
    for name, items in _sections(report).items():
        if rest := [item for item in items if item.id not in left_out]:
            lines += ["", f"### {name}", "", *map(_item, rest)]
    body = "\n".join(lines)
    if len(body) > _LONGEST_MARKDOWN:
        body = body[:_LONGEST_MARKDOWN].rpartition("\n")[0] + "\n\nThe rest is in `teamlore run --report --json`."
    opening = f"## teamlore built {count(len(report.built), 'task')}\n\nThe run: {prose(one_line(report.why, 600))}"
    return "\n\n".join([f"{opening}\n{body}".strip(), _totals(report, code)])


def _sections(report: Report) -> dict[str, tuple[Item, ...]]:
    named = {item.id for item in (*report.done, *report.needs_you)}
    sections = {
        "Done": report.done,
        "Built earlier": tuple(
            Item(each.id, each.title, "", each.commit) for each in report.built if each.id not in named
        ),
        "Blocked": report.blocked,
        "Needs you (teamlore inbox)": report.needs_you,
        "Learned": report.learned,
        "Left": report.left,
    }
    return {name: items for name, items in sections.items() if items}


def _facts(built: Built, text: Callable[[str], str], command: Callable[[str], str]) -> Iterator[str]:
    yield f"Diff: {count(built.files, 'file')}, +{built.added} -{built.removed}. Cost: {_dollars(built.cost)}."
    if built.doubt:
        yield f"Waits for review: {text(built.doubt)}"
    if built.checks:
        yield f"Passed: {', '.join(map(command, built.checks))}"
    for each in built.done_when:
        covers = [f"check {command(each['check'])}"] if each["check"] else []
        covers += [f"reviewer: {text(each['reviewer'])}"] if each["reviewer"] else []
        yield f"Done when: {text(each['line'])} ({'; '.join(covers) or 'not checked'})"
    if built.rules:
        yield "Rules: " + "; ".join(f"{text(rule['title'])} ({command(rule['id'])})" for rule in built.rules)


def _item(item: Item) -> str:
    detail = f" ({prose(one_line(item.detail, 500))})" if item.detail else ""
    return f"- {code(item.id or 'file')} {prose(one_line(item.title, 200))}{detail}"


def _totals(report: Report, name: Callable[[str], str]) -> str:
    since, turns = report.started[:16].replace("T", " "), count(report.iterations, "iteration")
    return f"Cost: {_dollars(report.cost)}. {turns} since {since} UTC, on the branch {name(report.branch)}."


def _dollars(cost: float | None) -> str:
    return "not reported" if cost is None else f"${cost:.2f}"
