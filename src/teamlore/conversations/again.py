"""A rule that is heard again joins the one that it repeats. That takes the same words, or the model's naming it."""

from datetime import UTC, datetime

from teamlore.conversations import typed
from teamlore.conversations.typed import Quote
from teamlore.errors import LoreError
from teamlore.memory import repeats
from teamlore.memory.repeats import Repeat
from teamlore.memory.said_again import FIRST, IGNORED, KNOWN, NOT_GIVEN, SaidAgain, reach
from teamlore.memory.similar import similar
from teamlore.records import body as markdown
from teamlore.records.file import change
from teamlore.records.kinds import BANS
from teamlore.records.record import Record
from teamlore.records.stamp import quote_seal
from teamlore.store import session_state, writes
from teamlore.store.index import Index, Where
from teamlore.store.store import Store
from teamlore.system import clock
from teamlore.text import globs
from teamlore.text.plain import one_line


def merge(store: Store, new: Record, quote: Quote, named: str = "") -> Record | None:
    """The rule that `new` repeats, now counted, or None when it is to be saved as a rule of its own."""
    with store.place.lock():
        if not (rule := _named(store, named, new) if named else _in_the_same_words(store, new)):
            return None
        new, _ = writes.prepare(store, new)  # Its cues and bans are kept, so they must hold no secret.
        is_new = not _was_heard_in(store, rule, quote) and not _was_decided_by(store, rule, quote)
        if is_new:
            _require_not_reversed(store, rule)
        rule, merged = _extend(store, rule, new) if rule.is_heard else (rule, "")
        counted = _count(store, rule, new, quote) if is_new else None
        _drop_twin(store, rule, new, quote)
    if merged:
        store.notify(merged)
    # A hook takes its session's lock before the store's, so this waits until the store's is free.
    if counted and quote.typed_at:
        _tell_person(store, counted, merged)
    return rule


def note_first(store: Store, rule: Record, quote: Quote) -> None:
    """Note which prompt made a rule, so that saving it again is no repeat."""
    with store.place.lock():
        if not _was_heard_in(store, rule, quote):
            repeats.save(store.place, _repeat(rule, quote, FIRST))
        if rule.supersedes:  # It may have been saved a moment ago without the link, and so without the old scope.
            _drop_twin(store, rule, rule, quote)


def require_not_undone(store: Store, new: Record, quote: Quote) -> None:
    """Words from before a rejection do not bring a rule back, and a change of mind must name what it changes."""
    gone = Where(kinds=("decision",), statuses=("rejected", "superseded"), source="private")
    for old in store.with_archive().read(lambda index: index.select(gone)):
        is_same = is_worded_alike(old.title, new.title)
        is_quoted = typed.is_same(old.said, quote.words) and old.question == quote.question
        if old.superseded_by:
            if is_same and not new.supersedes and not _in_the_same_words(store, new):
                _require_not_reversed(store, old)
        elif (is_same or is_quoted) and _came_before_rejection(store, old, quote):
            raise LoreError(f'Nothing was saved: they rejected "{old.title}" [{old.id}] after they said that.')


def _came_before_rejection(store: Store, rule: Record, quote: Quote) -> bool:
    verdict = rule.extra.get("rejected")
    said_at = quote.at or f"{datetime.fromtimestamp(quote.typed_at, UTC):%Y-%m-%dT%H:%M:%SZ}"
    if isinstance(verdict, dict) and said_at < str(verdict.get("at", "")):
        return True
    # Times are kept to the second, so the prompts that were heard as this rule are named as well.
    return _was_heard_in(store, rule, quote)


def _named(store: Store, name: str, new: Record) -> Record | None:
    rule = store.read(lambda index: index.named(name))
    if rule.kind != "decision" or not rule.is_live:
        raise LoreError(f"Nothing was saved: {rule.id} is not a live rule, so this cannot repeat it. Name none.")
    return rule if _can_take(rule, new) else None


def _in_the_same_words(store: Store, new: Record) -> Record | None:
    titled = Where(kinds=("decision",), live=True, title=one_line(new.title, 200))
    candidates = store.read(lambda index: [*index.select(titled), *index.heard()])
    candidates += [each.record for each in similar(store, new)]
    alike = [each for each in candidates if is_worded_alike(each.title, new.title) and _can_take(each, new)]
    # The same words can be a rule in each of several folders.
    return min(alike, key=lambda each: (bool(_new_paths(each, new)), not each.is_rule), default=None)


def _can_take(rule: Record, new: Record) -> bool:
    """A change of mind is never a repeat. Nor can a mere proposal stand for it, since no agent follows one."""
    return rule.is_followed and set(new.supersedes) <= set(rule.supersedes) and rule.task in ("", new.task)


def is_worded_alike(one: str, other: str) -> bool:
    return one.casefold().rstrip(".!。").split() == other.casefold().rstrip(".!。").split()


def _require_not_reversed(store: Store, rule: Record) -> None:
    for later in store.read(Index.heard):
        if rule.id in later.supersedes:
            raise LoreError(
                f'Nothing was saved: in place of {rule.id} they have since said "{later.title}" [{later.id}]. '
                f"If they have changed their mind again, save this so that it supersedes {later.id}."
            )


def _count(store: Store, rule: Record, new: Record, quote: Quote) -> SaidAgain:
    earlier = list(repeats.every(store.place, rule.id))
    repeat = _repeat(rule, quote, _fate(store, rule, quote))
    repeat = repeat._replace(number=len(earlier), reach=reach(rule), additions=_additions(rule, new))
    repeats.save(store.place, repeat)
    return SaidAgain(rule, 1 + sum(each.fate != FIRST for each in earlier), repeat)


def _repeat(rule: Record, quote: Quote, fate: str) -> Repeat:
    return Repeat(rule.id, quote.at or clock.stamp(), quote.session, "", _prompt(quote), fate=fate)


def _prompt(quote: Quote) -> str:
    return f"{quote.session or quote.conversation}@{quote.typed_at or ''}"


def _is_from(repeat: Repeat, quote: Quote) -> bool:
    """A quote from a captured conversation has no time, so it may be any prompt of that session."""
    (session, _, at), (its_session, _, its_at) = repeat.prompt.rpartition("@"), _prompt(quote).rpartition("@")
    return session == its_session and (at == its_at or not at or not its_at)


def _was_heard_in(store: Store, rule: Record, quote: Quote) -> bool:
    return any(_is_from(each, quote) for each in repeats.every(store.place, rule.id))


def _was_decided_by(store: Store, rule: Record, quote: Quote) -> bool:
    """The prompt was the person's own `decide:`."""
    state = session_state.peek(store.place, quote.session)
    return bool(state and state.decided == rule.id and state.first_given.get(rule.id, 0) > quote.typed_at)


def _fate(store: Store, rule: Record, quote: Quote) -> str:
    state = session_state.peek(store.place, quote.session)
    if not (rule.is_rule and state and quote.typed_at):
        return KNOWN
    # The prompt that repeats a rule usually brings it up, which is too late to count.
    was_given = rule.id in state.rules and state.first_given.get(rule.id, 0) < quote.typed_at
    return IGNORED if was_given else NOT_GIVEN


def _additions(rule: Record, new: Record) -> dict[str, list[str]]:
    added = {"paths": _new_paths(rule, new)}
    for part in ("cues", *BANS):
        held = {each.casefold() for each in getattr(rule, part)}
        added[part] = [each for each in getattr(new, part) if each.casefold() not in held]
    return {part: values for part, values in added.items() if values}


def _new_paths(rule: Record, new: Record) -> list[str]:
    wanted = (glob for glob in new.paths if rule.paths and not glob.startswith("!"))
    return [glob for glob in wanted if glob not in rule.paths and not globs.matches(rule.paths, glob)]


def _extend(store: Store, rule: Record, new: Record) -> tuple[Record, str]:
    """A heard rule is still the person's own, so it takes on what they have added. Also says what that was."""
    additions = _additions(rule, new)
    told = [f"{part} {', '.join(added)}" for part, added in additions.items()]
    values = {part: (*getattr(rule, part), *added) for part, added in additions.items()}
    bans = {part: values[part] for part in BANS if part in values}
    extended = rule._replace(paths=values.get("paths", rule.paths)).with_values(**bans)
    if new.why and not rule.why:
        extended = extended._replace(body=markdown.with_parts(rule.body, why=new.why)).with_values(why=new.why)
        told.append("the reason")
    if not told:
        return rule, ""
    changes = {**values, **quote_seal(extended, rule.said)}
    saved = writes.update(store, rule, lambda text, _: change(text, changes, extended))
    return saved, f"Added to [{rule.id}]: {'; '.join(told)}."


def _drop_twin(store: Store, rule: Record, new: Record, quote: Quote) -> None:
    """The model saved this prompt as a new rule, was shown a close one, and has now said that they are one."""
    for twin in store.read(Index.heard):
        if twin.id != rule.id and is_worded_alike(twin.title, new.title):
            hearings = list(repeats.every(store.place, twin.id))
            if hearings and all(_is_from(each, quote) for each in hearings):
                writes.remove(store, twin)


def _tell_person(store: Store, again: SaidAgain, merged: str) -> None:
    rule = f'"{one_line(again.record.title, 110)}" [{again.record.id}]'
    line = f"you have said {rule} {again.times + 1} times now. {merged}".rstrip()
    if again.is_not_holding:
        line = f"the rule {rule} {again.verdict}. {again.cure}"
    elif again.record.is_heard:
        line += f" To make it the team's rule, type: accept {again.record.id}"
    with session_state.opened(store.place, again.last.session) as state:
        state.notices.append(line)


def outcome(again: SaidAgain) -> str:
    """What the agent is told."""
    said = f"They have said this before, as [{again.record.id}], so it is counted there and no second rule is saved."
    return f"{said} That rule {again.verdict}. Follow it now." if again.is_not_holding else said
