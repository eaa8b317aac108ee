"""What a person or an agent does with the list of tasks. Each action also brings progress.txt up to date."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from teamlore.records.record import Record
from teamlore.store.store import Store
from teamlore.tasks import finishing, task_list, task_states, task_views

P = ParamSpec("P")
T = TypeVar("T")


def _with_progress(step: Callable[Concatenate[Store, P], T]) -> Callable[Concatenate[Store, P], T]:
    @wraps(step)
    def action(store: Store, /, *given: P.args, **named: P.kwargs) -> T:
        result = step(store, *given, **named)
        task_views.write_progress(store)
        return result

    return action


add = _with_progress(task_list.add)
move = _with_progress(task_list.move)
claim = _with_progress(task_states.claim)
release = _with_progress(task_states.release)
block = _with_progress(task_states.block)
dismiss = _with_progress(task_states.dismiss)
reopen = _with_progress(task_states.reopen)
record_outcome = _with_progress(task_states.record_outcome)
done = _with_progress(finishing.done)
board = _with_progress(task_list.board)
next_task = _with_progress(task_list.next_task)
named = _with_progress(task_list.named)
dossier = _with_progress(task_views.dossier)


@_with_progress
def history(store: Store) -> list[Record]:
    """Every task, the finished and archived ones too."""
    return task_list.ranked(store.with_archive(), finished=True)


def status(store: Store) -> task_views.Build:
    build = task_views.status(store)
    task_views.write_progress(store, build)
    return build
