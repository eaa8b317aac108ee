"""Check and tidy what a caller gives for a record."""

import os
import re
from collections.abc import Callable, Iterable
from functools import wraps

from teamlore.errors import BadUsage, LoreError, Unreadable
from teamlore.hints import TYPE_CHECKING, Any, TypeVar
from teamlore.records import body as markdown
from teamlore.records import fields
from teamlore.records.fields import RuledOut
from teamlore.records.record import NOTE_TYPES, Record
from teamlore.store.index import Index
from teamlore.store.store import Store
from teamlore.system import clock, git
from teamlore.text import globs, private_words
from teamlore.text.ban_expressions import expression
from teamlore.text.dates import parse_date
from teamlore.text.ids import new_id
from teamlore.text.plain import one_line, unix_lines, visible
from teamlore.ties import scopes

if TYPE_CHECKING:
    from typing import Concatenate, ParamSpec

    P = ParamSpec("P")
T = TypeVar("T")

_NAMES = r"[a-z@][\w./@-]+(?:, *[a-z@][\w./@-]+)+"
_NAMED_GLOBS = 5


def public(operation: "Callable[Concatenate[Store, P], T]") -> "Callable[Concatenate[Store, P], T]":
    """Marks an operation that saves what a caller says. It never sees the words that are marked private."""

    @wraps(operation)
    def without_private(store: Store, /, *given: "P.args", **named: "P.kwargs") -> T:
        passages: list[str] = []
        kept = [private_words.removed(each, passages) for each in given]
        kept_named: Any = {
            name: each if isinstance(each, Record) else private_words.removed(each, passages)
            for name, each in named.items()
        }
        if not passages:
            return operation(store, *given, **named)
        try:
            if named.get("paths") and not kept_named["paths"]:
                raise BadUsage("No path is left, so it would apply everywhere.")
            result = operation(store, *kept, **kept_named)
        except BadUsage as error:
            raise BadUsage(f"{private_words.notice(passages)} {error}") from None
        store.notify(private_words.notice(passages))
        return result

    return without_private


def shareable(store: Store, value: T) -> T:
    """`value` without the words that are marked private, for what is read from a file."""
    passages: list[str] = []
    kept: T = private_words.removed(value, passages)
    if passages:
        store.notify(private_words.notice(passages))
    return kept


def new_record(store: Store, kind: str, title: str, status: str, person: str = "") -> Record:
    """A record by whoever is calling, made now. Unless the `person` at this checkout is given, git is asked."""
    person, agent = person or git.person(store.place.root), one_line(store.actor.agent, 60)
    return Record(
        id=new_id(),
        kind=kind,
        title=title,
        status=status,
        created=clock.stamp(),
        author=agent or person,
        owner=person if agent else "",
        session=one_line(store.actor.session, 80),
    )


def require_person(store: Store, verb: str, name: str) -> None:
    if store.actor.agent:
        raise LoreError(
            f"Only a person can do that, and this call comes from an agent ({one_line(store.actor.agent)}). "
            f"Ask them to run `teamlore {verb} {one_line(name)}` in their own terminal."
        )


def task(store: Store, name: str) -> str:
    """A task's id, given its key or the start of its id. Any other text names a job that is not in the list."""
    name = one_line(name)
    found = store.read(lambda index: index.tasks_named(name)) if name else []
    return found[0].id if len(found) == 1 else name


def line(text: str, what: str) -> str:
    if not (tidy := one_line(text)):
        raise BadUsage(f"{what} is empty. Say it in a sentence.")
    return tidy


def field_value(field: fields.Field[Any], given: Any) -> Any:
    """What a caller gave for a kind's own field, tidied as its sort asks."""
    match field:
        case fields.Day():
            return day(given)
        case fields.Line():
            return one_line(given)
        case fields.Prose():
            return prose(given)
        case fields.Options():
            return options(given)
        case fields.Commands():
            return commands(given)
    return lines(given)


def prose(text: str) -> str:
    return visible(unix_lines(text)).strip()


def lines(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(one_line, texts))))


def commands(texts: Iterable[str]) -> tuple[str, ...]:
    """Commands keep their spacing, since it may be inside quotes."""
    return tuple(dict.fromkeys(filter(None, map(prose, texts))))


def options(given: Iterable[str | RuledOut]) -> tuple[RuledOut, ...]:
    read = (markdown.option(each) if isinstance(each, str) else each for each in given)
    return tuple(RuledOut(one_line(name), one_line(why)) for name, why in read if one_line(name))


def note_type(name: str) -> str:
    if name.lower() not in NOTE_TYPES:
        raise BadUsage(f"There is no note type {name!r}. The types are: {', '.join(NOTE_TYPES)}.")
    return name.lower()


def day(text: str) -> str:
    try:
        return parse_date(text)[:10] if text else ""
    except Unreadable as error:
        raise BadUsage(f"The revisit date cannot be read: {error.reason}") from None


def scope(store: Store, given: Iterable[str]) -> tuple[str, ...]:
    found = relative_globs(store, given)
    tell_of_unmet(store, found)
    return found


def tell_of_unmet(store: Store, scope: Iterable[str]) -> None:
    """Such a scope is saved all the same, since its files may be still to come."""
    if store.on_notice and (unmet := scopes.unmet(store.place.root, scope)):
        more = f" and {len(unmet) - _NAMED_GLOBS} more" if len(unmet) > _NAMED_GLOBS else ""
        store.notify(f"The scope {one_line(', '.join(unmet[:_NAMED_GLOBS]))}{more} matches no file here yet.")


def relative_globs(store: Store, given: Iterable[str]) -> tuple[str, ...]:
    """Globs relative to the store's root. A full path inside the repository is made so."""
    found = []
    for glob in lines(each for text in given for each in _listed(store, text)):
        glob = glob.replace("\\", "/") if os.sep == "\\" else globs.with_slashes(glob)
        first = glob.lstrip("/").partition("/")[0]
        full = os.path.isabs(glob) and os.path.exists("/" + first) and not os.path.exists(store.place.path(first))
        beside = store.folder != store.place.root and os.path.isfile(os.path.join(store.folder, glob))
        if full or beside or glob == "." or glob.startswith(("./", "../")):
            relative = store.relative(glob)
            if relative is None:
                raise BadUsage(f"The path {glob} is outside {store.place.root}. Give it relative to that folder.")
            glob = relative if "/" in relative or not relative else f"/{relative}"
        found.append(glob)
    return tuple(filter(None, found))


def _listed(store: Store, text: str) -> list[str]:
    """Commas part globs, as in what `show` prints, unless a file or folder has one in its name."""
    start = globs.fixed_start(f"./{text}")
    is_a_name = "," in start and any(
        os.path.exists(os.path.join(top, start)) for top in (store.place.root, store.folder)
    )
    return [text] if is_a_name else globs.split_typed(text)


def within(scope: tuple[str, ...]) -> tuple[str, ...]:
    for glob in scope:
        if ".." in glob.split("/"):
            raise BadUsage(f"The path {glob} leads outside the repository. Give it relative to the repository.")
    return scope


def bans(texts: Iterable[str]) -> tuple[str, ...]:
    """Bare names with commas between them are a list. Any other text is one phrase, commas and all."""
    found = []
    for text in texts:
        found += text.split(",") if re.fullmatch(_NAMES, text.strip()) else [text]
    return valid_bans(found)


def valid_bans(texts: Iterable[str]) -> tuple[str, ...]:
    for text in (found := tuple(dict.fromkeys(filter(None, (visible(text).strip() for text in texts))))):
        if pattern := expression(text):
            try:
                re.compile(pattern)
            except (re.error, RecursionError, OverflowError) as error:
                raise BadUsage(f"{text} is not a valid regular expression: {error}.") from None
    return found


def replaceable(index: Index, names: Iterable[str]) -> list[Record]:
    """The decisions that a new one may supersede."""
    found = [index.named(name) for name in names]
    for old in found:
        if old.kind != "decision":
            raise LoreError(f"{old.id} is a {old.kind}, and only a decision can be superseded.")
        if old.superseded_by and not (old.source == "private" and any(each.id in old.superseded_by for each in found)):
            raise LoreError(f"{old.id} is already superseded by {old.superseded_by[0]}. Supersede that one instead.")
    return found
