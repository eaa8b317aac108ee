"""Have the agent say what ADRs and rules are about. Its words go into overlays, and only help a record to be found."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from teamlore.conversations.learn import unread
from teamlore.conversations.learn.prompt import objects, texts
from teamlore.hosts import headless
from teamlore.memory import tuning
from teamlore.records.record import Record
from teamlore.store import prompts
from teamlore.store.index import Where
from teamlore.store.place import Place
from teamlore.store.store import Store
from teamlore.system import git
from teamlore.text import secrets
from teamlore.text.ids import derived_id
from teamlore.text.json_output import last_object
from teamlore.text.limits import size
from teamlore.text.plain import one_line
from teamlore.text.scrub import scrub
from teamlore.ties import scopes

_BODY_BYTES = 2400
_MOST_FOLDERS = 150
_MOST_CUES = 15
_MOST_PATHS = 5
_FEW_FILES = 20


class Subject(NamedTuple):
    """A record, as the agent is shown it."""

    record: Record
    text: str

    @property
    def size(self) -> int:
        return size(self.text)


def find(store: Store, agent: headless.Agent | None) -> list[Subject]:
    """The team's decisions that have no cues from a person or a model, and that this agent was never asked about."""
    asked = unread.done(store.place, unread.DECISIONS)
    decisions = store.read(lambda index: index.select(Where(kinds=("decision",), live=True, unmuted=True)))
    wanted = [each for each in decisions if _lacks_cues(each) and _key(each, agent) not in asked]
    return [Subject(each, _shown(each)) for each in sorted(wanted, key=lambda each: not each.is_rule)]


def render(place: Place, batch: Sequence[Subject]) -> str:
    sizes = Counter(
        "/".join(names[:depth]) + "/"
        for names in (file.split("/") for file in _files(place))
        for depth in range(1, min(len(names), 5))
    )
    folders = "\n".join(sorted(one_line(folder) for folder, _ in sizes.most_common(_MOST_FOLDERS))) or "None."
    return prompts.render(place, "learn-cues", folders=folders, decisions="\n\n".join(each.text for each in batch))


def read(answer: str) -> list[dict[str, Any]]:
    """A command that only knows how to find rules has nothing to add, which is no fault."""
    return objects(last_object(answer, lambda value: "records" in value or "rules" in value), "records")


def keep(store: Store, agent: headless.Agent, batch: Sequence[Subject], answers: list[dict[str, Any]]) -> list[str]:
    """Returns the ids of the records that now have an overlay."""
    by_id = {"".join(texts(each.get("id"))).strip("[]").lower(): each for each in answers}
    files, kept = _files(store.place), []
    for record, _ in batch:
        answer = by_id.get(record.id.lower(), {})
        cues = [one_line(cue, 60) for cue in _safe(answer.get("cues"))][:_MOST_CUES]
        paths = [glob for glob in _safe(answer.get("paths"))[:_MOST_PATHS] if _singles_out(glob, files)]
        summary = one_line(" ".join(_safe(answer.get("summary"))), 300)
        if cues or paths or summary:
            tuning.describe(store, record, agent.author, cues, paths, summary)
            kept.append(record.id)
    unread.mark_done(store.place, unread.DECISIONS, (_key(record, agent) for record, _ in batch))
    store.read(lambda _: None)  # Index the overlays now, so that the next hook need not.
    return kept


def _lacks_cues(record: Record) -> bool:
    # An ADR's tags count among its cues, but are too few and too broad to find it by.
    if record.source == "adr":
        return not record.described and "uncommitted" not in record.extra
    return record.source == "store" and record.is_rule and not record.cues and not record.described


def _shown(record: Record) -> str:
    title, body = one_line(scrub(record.title), 400), one_line(scrub(record.body), _BODY_BYTES)
    paths, why = one_line(scrub(", ".join(record.paths))), one_line(scrub(record.why if record.is_existing else ""))
    return "\n  ".join(filter(None, (f"[{record.id}] {title}", paths, why, body)))


def _safe(value: object) -> list[str]:
    return [text for text in dict.fromkeys(texts(value)) if not any(secrets.find(text))]


def _singles_out(glob: str, files: Sequence[str]) -> bool:
    """Whether it matches some files, and so few that it says something."""
    matched = len(scopes.taken_in(glob, files))
    return 0 < matched <= max(len(files) // 4, _FEW_FILES) and matched < len(files)


def _files(place: Place) -> list[str]:
    return git.names(place.root, "ls-files", "-z", "--", ":!.lore")


def _key(record: Record, agent: headless.Agent | None) -> str:
    """Another agent may well answer where this one did not."""
    return derived_id(record.id, agent.command if agent else "")
