"""An agent reads, edits, runs a command, or puts a question to the person."""

import os

from teamlore import hosts
from teamlore.hints import TYPE_CHECKING
from teamlore.hooks import news
from teamlore.hooks.exchange import Exchange, cite
from teamlore.recall.wording import aside, entry, flat, quoted
from teamlore.records.record import Record
from teamlore.store import hook_log
from teamlore.store.index import Index
from teamlore.store.store import Store

if TYPE_CHECKING:
    from teamlore.bans.enforce import Breach, Verdict
    from teamlore.recall.pack import Brief

_MOST_PATHS = 12
_RECENT = 4


def handle(exchange: Exchange) -> None:
    event, state = exchange.event, exchange.state
    if event.questions:
        _questions(exchange)
        return
    paths = [*(edit.path for edit in event.edits), *event.reads][:_MOST_PATHS]
    inside = [path for path in map(exchange.store.relative, paths) if path]
    state.touched = list(dict.fromkeys(inside + state.touched))[:_RECENT]
    store = exchange.store._replace(effort=exchange.store.effort._replace(also=_guides_above(exchange.store, inside)))

    def unloaded(guide: Record) -> bool:
        root = store.place.root
        return bool(guide.paths) and not exchange.host.loads(guide.file, root, state.folder or root)

    def look(index: Index) -> tuple["Verdict | None", news.News, "Brief | None"]:
        verdict = None
        if event.moment == "before_tool" and (event.edits or event.command) and index.has_bans():
            from teamlore.bans.enforce import banning, judge

            verdict = judge(store, index, banning(store, index), event.edits, event.command, event.workdir)
        fresh = news.gather(exchange, index)
        if not (paths or store.task or fresh.records):
            return verdict, fresh, None
        from teamlore.memory import brief

        known = brief.Known(state.given, state.said, fresh.records, unloaded, named=state.named)
        budget = exchange.room(store.settings.budget_edit)
        return verdict, fresh, brief.focused(store, index, "", paths=paths, task=store.task, budget=budget, known=known)

    verdict, fresh, given = store.read(look)
    if verdict and _refuses(exchange, verdict):
        return
    news.tell(exchange, fresh)
    if given:
        exchange.give(given)
        exchange.announce(given.records)


def _questions(exchange: Exchange) -> None:
    from teamlore.conversations.chat import Question

    asked = [(Question(text, options), said) for text, options, said in exchange.event.questions]
    if exchange.event.moment == "before_tool":
        from teamlore.hooks.settle import sends_back

        sends_back(exchange, [question for question, _ in asked])
    else:
        from teamlore.hooks.deciding import offer_drafts

        offer_drafts(exchange, [([question], said) for question, said in asked])


def _refuses(exchange: Exchange, verdict: "Verdict") -> bool:
    for _, _, message in verdict.skipped:
        if exchange.state.first_time(f"skipped {message}"):
            hook_log.note_fault(exchange.store.place, message)
            exchange.notify(message)
    binding = list({breach.rule.id: breach for breach in verdict.breaches[::-1] if not breach.waived}.values())[:3]
    if not binding:
        for breach in verdict.breaches[:1]:
            exchange.notify(f"{breach.path or 'a command'} carries a waiver of {cite(breach.rule)}")
        return False
    lines = []
    for breach in binding:
        lines += [f"Refused. {_act(breach)}, which a rule forbids:", entry(breach.rule).wordings[2]]
    first = binding[0]
    way = f"type `reject {first.rule.id}`, or supersede it" if first.rule.is_ours else "supersede it"
    lines += changes_of_mind(exchange, lines)
    lines.append(
        f"Find another way. Only a person can overrule this: they can {way}. "
        f"If they allow it just here, end the line with a comment that says `teamlore:allow {first.rule.id}`."
    )
    exchange.refuse(aside(lines))
    exchange.store.count_use("refused", (breach.rule for breach in binding))
    exchange.state.note_given("before_tool", "", [breach.rule for breach in binding], ())
    exchange.notify(
        f"refused {f'an edit to {first.path}' if first.path else 'a command'}, by the rule {cite(first.rule)}"
    )
    return True


def changes_of_mind(exchange: Exchange, lines: list[str]) -> list[str]:
    """What the person has since said against the rules that these lines name. It lifts no ban until they accept it."""
    text, told = "\n".join(lines), []
    for newer in exchange.store.read(Index.heard):
        if not newer.is_muted and any(f"[{old}]" in text for old in newer.supersedes):
            told += [
                f"The person has since said this, but the ban holds until they type `accept {newer.id}`:",
                entry(newer).wordings[0],
            ]
            exchange.notify(f"an old ban holds against {cite(newer)}. To lift it, type: accept {newer.id}")
    return told


def _act(breach: "Breach") -> str:
    if not breach.path:
        return f"This runs {quoted(breach.found, 120)}"
    if not breach.found:
        return f"This changes {flat(breach.path, 200)}"
    return f"This edit adds {quoted(breach.found, 80)} to {flat(breach.path, 200)}"


def _guides_above(store: Store, paths: list[str]) -> tuple[str, ...]:
    """Instruction files in the paths' parent folders, which may be newer than the last discovery."""
    folders = {path[:at] for path in paths for at, letter in enumerate(path) if letter == "/"}
    if not folders:
        return ()
    from teamlore.store.discover import is_the_teams

    found = []
    names = ["AGENTS.md", *(host.INSTRUCTION_FILES[0] for host in hosts.every() if host.INSTRUCTION_FILES)]
    for folder in sorted(folders):
        for name in names:
            # Where letter case is ignored, only the listing tells how the name is really spelled.
            if os.path.isfile(store.place.path(f"{folder}/{name}")) and name in os.listdir(store.place.path(folder)):
                found.append(f"{folder}/{name}")
    return tuple(file for file in found if is_the_teams(file, store.settings.existing_exclude))
