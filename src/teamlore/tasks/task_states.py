"""Move a task from one state to the next."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from teamlore.errors import BadUsage, LoreError
from teamlore.hosts.environment import markers
from teamlore.memory import inputs
from teamlore.records import body as markdown
from teamlore.records import file as record_format
from teamlore.records.fields import Move, RuledOut
from teamlore.records.record import FINISHED, Record
from teamlore.store import claims, run_watch, session_state, writes
from teamlore.store.claims import Claim
from teamlore.store.index import Where
from teamlore.store.store import Store
from teamlore.system import clock, git
from teamlore.tasks import plans, task_list
from teamlore.tasks.task_list import Standing
from teamlore.text.ids import derived_id
from teamlore.text.plain import one_line

_LONGEST_REASON = 400


class Taken(LoreError):
    """Someone else has the task, or it is no longer ready."""


def _top(board: list[Standing]) -> Standing | None:
    return next((each for each in board if each.ready), None)


def claim(
    store: Store, name: str = "", *, run: str = "", choose: Callable[[list[Standing]], Standing | None] = _top
) -> Record:
    """Take a task, or with no name the one that `choose` picks. `run` is a lock that a loop holds while it lives."""
    with claims.lock(store.place):
        wanted = task_list.named(store, name) if name else None
        board = task_list.board(store)
        standing = next((each for each in board if each.task.id == wanted.id), None) if wanted else choose(board)
        if not standing:
            raise Taken(f"{wanted.id} is {wanted.status}." if wanted else "No task is ready. `teamlore task` says why.")
        task, held = standing.task, standing.claim
        if held and held.run and held.stands and not run and _is_own(store, held, held.run) and store.task == task.id:
            return task
        # Two callers of one name are told apart only by their sessions, so without one nobody takes a task twice.
        again = held and task.status == "doing" and _is_own(store, held, run) and _is_one_session(store, held)
        if not standing.ready and not again:
            raise Taken(f"{task.id} cannot be taken: it waits for {standing.waits_for}.")
        claims.save(store.place, task.id, _new_claim(store)._replace(run=run))
    return task._replace(status="doing")


def release(store: Store, name: str) -> Record:
    """Give a task back. A person can take it from anyone."""
    with claims.lock(store.place):
        task = task_list.named(store, name)
        require_unclaimed(store, task)
        claims.save(store.place, task.id, None)
    return task._replace(status="todo") if task.status == "doing" else task


@inputs.public
def block(store: Store, name: str, why: str) -> Record:
    return _move(store, name, "blocked", inputs.line(why, "The reason"))


@inputs.public
def to_review(store: Store, name: str, why: str = "", outcome: str = "") -> Record:
    return _move(store, name, "review", why, outcome)


@inputs.public
def dismiss(store: Store, name: str, why: str = "") -> Record:
    inputs.require_person(store, "task dismiss", name)
    return _move(store, name, "dismissed", why)


def reopen(store: Store, name: str) -> Record:
    inputs.require_person(store, "task reopen", name)
    return _move(store, name, "todo")


@inputs.public
def finish(store: Store, name: str, outcome: str = "") -> Record:
    """Mark a task as done. The caller has run its checks, or is a person who has reviewed it."""
    return _move(store, name, "done", outcome=outcome)


@inputs.public
def record_outcome(store: Store, name: str, text: str) -> Record:
    """What came of a task. It can be added long after the task shipped, above what was recorded before."""
    inputs.line(text, "The outcome")

    def change(old: str, now: Record) -> str:
        return old if text.strip() in now.outcome else _changed(old, now, {}, f"{text}\n\n{now.outcome}")

    with store.place.lock():
        task = writes.update(store, task_list.named(store, name), change)
        _leave_note(store, task)
    return task


def require_unclaimed(store: Store, task: Record) -> None:
    """An agent leaves alone a task that another is working on."""
    held = claims.of(store.place, [task.id]).get(task.id)
    if store.actor.agent and held and held.stands and not _is_own(store, held, held.run):
        raise Taken(
            f"{task.id} was taken by {held.by} at {held.at}. A person can free it: teamlore task release {task.id}"
        )


def imported_state(task: Record) -> str:
    """What accepting a proposal makes it, where its plan's file says that it is not still to do."""
    state = plans.imported(task).get("state", "") if task.status == "proposed" else ""
    return state if state in (*FINISHED, "blocked", "review") else ""


def set_state(store: Store, task: Record, status: str, why: str = "", outcome: str = "", *, by: str = "") -> Record:
    """The caller holds both locks. `by` is for a change that is not the caller's own doing."""
    moved = Move(by or _who(store), clock.stamp(), git.branch(store.place.root), one_line(why, _LONGEST_REASON))
    header = {"id": task.id, "status": status, "moved": {key: text for key, text in moved._asdict().items() if text}}
    finishing = status in FINISHED
    own = store.read(lambda index: index.select(Where(kinds=("handoff",), tasks=(task.id,)))) if finishing else []
    dropped = [option for handoff in reversed(own) for option in handoff.ruled_out]
    task = writes.update(store, task, lambda text, now: _changed(text, now, header, outcome, dropped))
    # A finished claim stays, so that a branch without this work does not start it again.
    done_here = _new_claim(store)._replace(finished=True) if status in ("done", "review") else None
    claims.save(store.place, task.id, done_here)
    _leave_note(store, task)
    for handoff in (each for each in own if each.is_live and each.is_here):
        writes.update(store, handoff, lambda text, _: record_format.change(text, {"status": "closed"}))
    return task


@contextmanager
def locks(store: Store) -> Iterator[None]:
    with claims.lock(store.place), store.place.lock():
        yield


def _move(store: Store, name: str, status: str, why: str = "", outcome: str = "") -> Record:
    with locks(store):
        task = task_list.named(store, name)
        if task.status == status and status in (*FINISHED, "todo") and not outcome:
            claim = claims.of(store.place, [task.id]).get(task.id)
            if status == "todo" and claim:
                claims.save(store.place, task.id, None)
            return task
        if task.status in FINISHED and status not in (task.status, "todo"):
            raise LoreError(f"{task.id} is {task.status}. To take it up again: teamlore task reopen {task.id}")
        if task.status == "proposed" and status != "dismissed" and (store.actor.agent or status != "done"):
            raise LoreError(f"{task.id} is only proposed. A person accepts it first: teamlore accept {task.id}")
        require_unclaimed(store, task)
        if task.archived:
            raise BadUsage(f"{task.id} is in the archive. Bring it back first: teamlore restore {task.id}")
        return set_state(store, task, status, why, outcome)


def _changed(
    text: str, task: Record, header: Mapping[str, object], outcome: str, dropped: list[RuledOut] | None = None
) -> str:
    options = tuple(dict.fromkeys((*task.ruled_out, *(dropped or ()))))
    body = markdown.with_parts(
        task.body, ruled_out=options if options != task.ruled_out else None, outcome=inputs.prose(outcome) or None
    )
    return record_format.change(text, header, task._replace(body=body) if body != task.body else None)


def _leave_note(store: Store, task: Record) -> None:
    """A finished task's own memory leaves the briefs. This note carries what later work on its paths should know."""
    reason = task.outcome or (task.moved.why if task.moved and task.status == "dismissed" else "")
    earlier = store.read(lambda index: index.with_ids([derived_id("outcome", task.id)]))
    if not (earlier[0].is_here if earlier else task.status in FINISHED and (reason or task.ruled_out)):
        return
    tried = "; ".join(f"{option} ({why})" if why else option for option, why in task.ruled_out)
    verb = {"done": "Shipped", "dismissed": "Dismissed"}.get(task.status, "Reopened")
    # A brief gives the note on one line, where only the full stops keep its parts apart.
    title = f"{verb}: {one_line(task.title, 160).rstrip('.')}."
    body = "\n\n".join(filter(None, (title, tried and f"Tried and dropped: {tried.rstrip('.')}.", reason)))
    note = inputs.new_record(store, "note", title, "active")._replace(
        id=derived_id("outcome", task.id),
        body=body,
        type="fact",
        paths=task.paths,
        cues=task.cues,
        extra={"of": task.id},
    )
    if earlier:
        writes.update(store, earlier[0], lambda text, _: record_format.change(text, {}, note))
    else:
        writes.create(store, note)


def _new_claim(store: Store) -> Claim:
    return Claim(_who(store), store.actor.session, clock.stamp(), store.place.root, git.branch(store.place.root))


def _who(store: Store) -> str:
    return one_line(store.actor.agent, 60) or git.person(store.place.root)


def _is_own(store: Store, held: Claim, run: str) -> bool:
    """A loop and the agent that it started for a task are one, in whichever of its worktrees."""
    if held.run == run != "" and store.task and run_watch.is_inside(held.root):
        return claims.of(store.place, [store.task]).get(store.task) == held
    if held.root != store.place.root or held.run != run:
        return False
    who, sessions = _who(store), {held.session, store.actor.session}
    # One agent can take a task with its tool and finish it in its shell, where its host goes by a shorter name.
    short, long = sorted((held.by, who), key=len)
    is_namesake = short == long or (short in markers().values() and long.startswith(f"{short}-"))
    is_tool_and_shell = sum(each.startswith(session_state.UNKNOWN) for each in sessions) == 1
    return bool(run) or (is_namesake and (len(sessions) == 1 or is_tool_and_shell))


def _is_one_session(store: Store, held: Claim) -> bool:
    return bool(held.run) or held.session == store.actor.session != ""
