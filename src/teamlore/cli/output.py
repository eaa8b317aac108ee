"""Printing. A record's text is stripped of escape codes before it is styled."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence

from teamlore.hints import TYPE_CHECKING, Any, TypeVar
from teamlore.recall.wording import whence
from teamlore.records.kinds import BANS
from teamlore.records.record import RETIRED, Record
from teamlore.text.plain import one_line, visible

if TYPE_CHECKING:
    from teamlore.memory.find import Hit

T = TypeVar("T")

_LONG_WORK = 300
_CODES = {"red": 31, "green": 32, "yellow": 33, "blue": 34, "magenta": 35, "cyan": 36, "bold": 1, "dim": 2}
_COLOURS = {"rule": "green", "proposed": "yellow", "gotcha": "magenta"}


def paint(text: str, colour: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    """The styling is dropped again where the output is not a terminal."""
    text = visible(text)
    if not text or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    styles = filter(None, (colour, "bold" * bold, "dim" * dim))
    return "".join(f"\x1b[{_CODES[style]}m" for style in styles) + f"{text}\x1b[0m"


def _echo(text: str, *, err: bool = False) -> None:
    """As `click.echo`, which a plain search does not load."""
    if stream := sys.stderr if err else sys.stdout:
        shown = text if stream.isatty() else re.sub(r"\x1b\[\d+m", "", text)
        stream.write(f"{shown}\n")
        stream.flush()


def say(text: str = "") -> None:
    _echo(visible(text))


def hint(text: str) -> None:
    _echo(paint(text, dim=True))


def heading(text: str) -> None:
    _echo(paint(text, bold=True))


def announce(verb: str, what: str) -> None:
    _echo(f"{paint(verb, 'green')} {paint(what)}")


def print_columns(*columns: str, marks: Iterable[str] = (), indent: str = "") -> None:
    """One line of a list: painted columns, then the marks in brackets. Empty ones are left out."""
    remark = "; ".join(filter(None, marks))
    aside = paint(f"({remark})", dim=True) if remark else ""
    _echo(indent + "  ".join(filter(None, (*columns, aside))).rstrip())


def print_some(items: Sequence[T], most: int, show: Callable[[T], None], rest: str = "  and {:,} more") -> None:
    for item in items[:most]:
        show(item)
    if len(items) > most:
        hint(rest.format(len(items) - most))


def warn(text: str, label: str = "Warning") -> None:
    _echo(f"{paint(label + ':', 'red' if label == 'Error' else 'yellow')} {visible(text)}", err=True)


def print_json(value: object) -> None:
    from teamlore.text.json_output import dump

    _echo(dump(value, indent=2 if sys.stdout.isatty() else None))


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def progress(items: Sequence[Any], label: str) -> Iterator[Any]:
    if len(items) < _LONG_WORK or not sys.stderr.isatty():
        yield from items
        return
    import click

    with click.progressbar(items, label=label, file=sys.stderr, show_pos=True, update_min_steps=50) as bar:
        yield from bar


def label(record: Record) -> str:
    if record.kind == "decision":
        return "rule" if record.is_rule else record.status
    if record.kind == "task":
        return f"task {record.status}" if len(record.status) < 6 else "task"
    if record.archived and record.status not in RETIRED:
        return one_line(record.type or record.kind, 12)
    if not record.is_live:
        return record.status
    return one_line(record.type, 12) if record.kind == "note" else record.kind


def print_row(record: Record) -> None:
    if record.turn:
        speaker = record.extra["name"] or record.extra["role"]
        place = paint(f"({one_line(record.title, 40)}; {record.created[:10]})", dim=True)
        turn = f"turn {record.turn}".ljust(10)
        _echo(f"{paint(record.id, 'cyan')}  {turn}  {one_line(f'{speaker}: {record.body}', 240)}  {place}")
        return
    where = record.file if record.is_existing else ", ".join(record.paths)
    private = "private" if record.kind in ("note", "session", "digest") else "private draft"
    marks = (
        record.status if label(record) == "task" else "",
        one_line(where, 70),
        private if record.source == "private" else "",
        whence(record),
        "muted" if record.is_muted else "",
        "binds once committed" if "uncommitted" in record.extra else "",
        "edited since accepted" if record.edited else "",
        f"replaced by {', '.join(record.superseded_by)}" if record.superseded_by else "",
    )
    name = label(record)
    status = paint(name.ljust(10), _COLOURS.get(name))
    print_columns(paint(record.id, "cyan"), status, one_line(record.title, 160), marks=marks)


def why_matched(score: float, terms: Sequence[str], meaning: float | None) -> str:
    grounds = (f"by {', '.join(terms[:8])}" if terms else "", "" if meaning is None else f"meaning {meaning:.2f}")
    return "; ".join(filter(None, (f"scores {max(score, 0):.3f}", *grounds)))


def print_hits(hits: Sequence["Hit"], *, as_json: bool, explain: bool = False, all: bool = False) -> None:
    if as_json:
        print_json([hit.to_json(explain=explain) for hit in hits])
        return
    for hit in hits:
        print_row(hit.record)
        if explain:
            hint(f"{'':12}{why_matched(hit.score, hit.terms, hit.meaning)}")
    if not hits:
        hint("Nothing matches." + ("" if all else " --all includes superseded, finished and archived records."))


def print_rows(records: Iterable[Record], as_json: bool, empty: str) -> None:
    records = list(records)
    if as_json:
        print_json([record.to_json() for record in records])
        return
    for record in records:
        print_row(record)
    if not records:
        hint(empty)


def print_outcome(record: Record, as_json: bool, verb: str, *after: str) -> None:
    if as_json:
        print_json(record.to_json(body=True))
        return
    _echo(f"{paint(verb, 'green')} {paint(record.id, 'cyan')}  {one_line(record.title, 160)}")
    for line in filter(None, after):
        hint(f"  {line}")


def _standing(heard: Record) -> str:
    instead = f"; follow it instead of {', '.join(heard.supersedes)}" if heard.supersedes else ""
    return f"what this person said, private and not yet the team's rule{instead}"


def print_record(record: Record) -> None:
    accepted = record.accepted if record.status in ("accepted", "superseded") else None
    facts = (
        ("Said", f'"{record.said}"' if record.said else ""),
        ("Standing", _standing(record) if record.is_heard else ""),
        ("Id", record.id),
        ("Kind", ", ".join(filter(None, (record.kind, record.type, record.status)))),
        ("Needs you", "" if record.attention in (record.status, "asked") else record.attention),
        ("Needs you", "it binds once it is committed" if "uncommitted" in record.extra else ""),
        ("Recorded", " by ".join(filter(None, (record.created[:10], record.author)))),
        ("Accepted", f"{accepted.at[:10]} by {accepted.by}" if accepted else ""),
        ("Applies to", ", ".join(record.paths)),
        ("Task", record.task),
        ("Branch", record.branch),
        ("Held", whence(record)),
        ("Plan", " ".join(filter(None, (record.plan, record.key)))),
        ("After", ", ".join(record.after)),
        *(("Check", command) for command in record.checks if record.kind == "task"),
        ("Issue", record.issue),
        ("Supersedes", ", ".join(record.supersedes)),
        ("Replaced by", ", ".join(record.superseded_by)),
        *((f"Forbids {kind.noun}", ", ".join(getattr(record, name))) for name, kind in BANS.items()),
        ("Revisit on", record.revisit_on),
        ("File", record.file),
    )
    _echo(paint(one_line(record.title), bold=True))
    width = max(len(name) for name, value in facts if value)
    for name, value in facts:
        if value:
            _echo(f"{paint(name.ljust(width), dim=True)}  {one_line(value)}")
    if body := record.body.removeprefix(record.title).strip("\n"):
        say(f"\n{body}")
