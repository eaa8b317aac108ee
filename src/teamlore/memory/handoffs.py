"""Where an agent stopped: what was done, what is next, and what was tried and dropped."""

from collections.abc import Sequence

from teamlore.memory import closing_message, inputs
from teamlore.recall import select
from teamlore.records import body as markdown
from teamlore.records import file as record_format
from teamlore.records.conversation import Captured
from teamlore.records.fields import RuledOut
from teamlore.records.record import Record
from teamlore.store import branch_life, writes
from teamlore.store.branch_life import Branch
from teamlore.store.index import Where
from teamlore.store.store import Store
from teamlore.text.ids import derived_id
from teamlore.text.plain import one_line
from teamlore.text.terms import indexed

_KEPT_DRAFTS = 4
_LOOKED_AT = 50
_LEAST_WORDS = 3
_LISTED_FILES = 12


@inputs.public
def handoff(
    store: Store,
    summary: str,
    *,
    next: Sequence[str] = (),
    ruled_out: Sequence[str | RuledOut] = (),
    task: str = "",
    done: bool = False,
) -> Record:
    """It replaces the open handoff of its task or, with no task, of its branch. With `done`, none is left open."""
    title, _, more = inputs.prose(summary).partition("\n")
    task, branch = inputs.task(store, task or store.task), branch_life.checked_out(store.place.root)
    record = inputs.new_record(store, "handoff", inputs.line(title, "The summary"), "closed" if done else "open")
    record = record._replace(
        body=markdown.with_parts(
            "", title=record.title, why=more, next=inputs.lines(next), ruled_out=inputs.options(ruled_out)
        ),
        task=task,
        extra=branch.header(),
    )
    with store.place.lock():
        earlier = _held(store, task, branch, "open")
        saved = writes.create(store, record)
        for old in earlier:
            if old.source == "private":
                writes.remove(store, old)
            else:
                writes.update(store, old, lambda text, _: record_format.change(text, {"status": "closed"}))
    return saved


def draft(store: Store, captured: Captured, since: str, unanswered: str = "", person: str = "") -> None:
    """Keep a private handoff for a session, begun at `since`, that has not written its own.

    Only the latest few on a branch or task are kept. The conversations that they come from are kept in full.
    """
    from teamlore.store import run_watch

    requests = [request for request in captured.requests if len(indexed(request).split()) >= _LEAST_WORDS]
    # A loop tells its next try what happened. A draft would only quote the loop's own prompt.
    if not (requests or captured.edited) or not captured.requests or run_watch.is_inside(store.place.root):
        return
    task, branch = store.task, branch_life.checked_out(store.place.root)
    first, *later = requests or captured.requests
    report, steps, dropped = closing_message.parts(captured.reply)
    # A brief that is short of room cuts from the end.
    said = (
        ("Last failed", " / ".join(one_line(command, 100) for command in reversed(captured.failed))),
        ("Changed", ", ".join(captured.edited[-_LISTED_FILES:])),
        ("Later asked", " / ".join(one_line(request, 140) for request in later[-2:])),
        ("Last said", one_line(report, 500)),
    )
    waits = f"Unanswered: {one_line(unanswered, 200)}" if unanswered else ""
    still_open = [each for each in (waits, captured.todo, *steps) if each]
    account = "\n\n".join(f"{label}: {text}" for label, text in said if text)
    record = inputs.new_record(store, "handoff", f"Was asked: {one_line(first, 200)}", "open", person)._replace(
        id=derived_id("handoff", captured.id, task or branch.id + branch.names[0]),
        body=markdown.with_parts(account, next=still_open, ruled_out=inputs.options(dropped)),
        task=task,
        source="private",
        extra={**branch.header(), "conversation": captured.id, "changed": str(len(captured.edited))},
    )
    with store.place.lock(seconds=2):
        held = _held(store, task, branch)
        drafts = [each for each in held if each.source == "private"]
        if any(_is_by(each, record, since) for each in held if each.source == "store"):
            return
        if any((each.id, each.title, each.body) == (record.id, record.title, record.body) for each in drafts):
            return
        # A chat that changed nothing makes room before an account of real work does.
        others = sorted(
            (each for each in drafts if each.id != record.id), key=lambda each: each.extra.get("changed") == "0"
        )
        for old in [each for each in drafts if each.id == record.id] + others[_KEPT_DRAFTS - 1 :]:
            writes.remove(store, old)
        writes.create(store, record)


def _held(store: Store, task: str, branch: Branch, *statuses: str) -> list[Record]:
    where = Where(kinds=("handoff",), tasks=(task,), statuses=statuses)
    return store.read(
        lambda index: index.select(where, _LOOKED_AT) if task else select.on_branch(index, where, branch, _LOOKED_AT)
    )


def _is_by(written: Record, draft: Record, since: str) -> bool:
    return written.session == draft.session or (written.author == draft.author and written.created >= since)
