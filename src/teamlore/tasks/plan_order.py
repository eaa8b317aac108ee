"""Turn how a plan nests, orders and blocks its items into what each task waits for. Every format comes through here."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from teamlore.records.record import FINISHED
from teamlore.tasks.story import Plan, Remark, Story, in_order
from teamlore.text.plain import one_line

_LONGEST_NAME = 80

Items = Mapping[str, Story]


def resolved(plan: Plan, tasks: Collection[str] = ()) -> tuple[list[Story], list[Remark]]:
    """The stories by rank, each with all that it waits for in `after`, and what could not be kept as written.

    A group is a task too if its key is among `tasks`, since that task must go on following its file.
    """
    items, remarks = _linked([*plan.stories, *plan.groups])
    kept = [items[each.key] for each in (*plan.stories, *(group for group in plan.groups if group.key in tasks))]
    graph = _Graph(items, {each.key for each in kept})
    stated = {each.key: graph.stated(each) for each in kept}
    implied = {each.key: graph.implied(each) for each in kept}
    remarks += _untangle(stated, implied, {each.key for each in kept if each.state not in FINISHED})
    remarks += [
        Remark(each.key, f"{each.key} has {each.unknown}, which is not known, so it is open")
        for each in items.values()
        if each.unknown and each.state == "todo"
    ]
    waits = {key: tuple(dict.fromkeys((*stated[key], *implied[key]))) for key in stated}
    return in_order([graph.held(each)._replace(after=waits[each.key]) for each in kept]), [*plan.remarks, *remarks]


class _Graph:
    def __init__(self, items: Items, tasks: set[str]) -> None:
        self._items, self._tasks, self._children = items, tasks, dict[str, list[str]]()
        for each in items.values():
            for parent in each.parents:
                self._children.setdefault(parent, []).append(each.key)

    def stated(self, story: Story) -> list[str]:
        """What the file says that it waits for, or that an unfinished item around it does."""
        inherited = (key for parent in self._ancestors(story) for key in self._as_tasks(parent.after))
        return [*self._as_tasks(story.after), *(key for key in inherited if key != story.key)]

    def implied(self, story: Story) -> list[str]:
        """Its parts, and what comes before it. A task that was finished out of turn hides none that is still open."""
        direct = self._as_tasks((*self._children.get(story.key, ()), *story.follows))
        passed = () if story.state in FINISHED else self._reach(story.follows, "follows", FINISHED)
        behind = [each.key for each in passed if each.state not in FINISHED]
        return [key for key in (*direct, *behind) if self._items[key].state != "dismissed"]

    def held(self, story: Story) -> Story:
        """Open work is set aside along with what it is part of."""
        for parent in self._ancestors(story) if story.state == "todo" else ():
            if parent.state in ("blocked", "dismissed"):
                return story._replace(state="blocked", reason=f"it is part of {parent.title}, which is set aside")
        return story

    def _ancestors(self, story: Story) -> list[Story]:
        """A finished task holds up none of its parts. A heading that was dropped does."""
        above = self._reach(story.parents, "parents", ("todo", "blocked", "review"))
        return [each for each in above if each.state != "done" and (each.state != "dismissed" or self._is_group(each))]

    def _is_group(self, story: Story) -> bool:
        return story.key not in self._tasks

    def _reach(self, keys: Sequence[str], link: str, through: Collection[str]) -> Iterator[Story]:
        """These items, and those that `link` leads on to from any whose state is in `through`."""
        queue, seen = list(keys), set(keys)
        for key in queue:
            yield (item := self._items[key])
            further = [each for each in getattr(item, link) if each not in seen] if item.state in through else []
            seen.update(further)
            queue += further

    def _as_tasks(self, keys: Sequence[str]) -> list[str]:
        """A group stands for the tasks in it."""
        found = []
        for key in keys:
            inside = () if key in self._tasks else self._as_tasks(self._children.get(key, ()))
            found += [key] if key in self._tasks else [k for k in inside if self._items[k].state != "dismissed"]
        return found


def _linked(stories: Sequence[Story]) -> tuple[dict[str, Story], list[Remark]]:
    """The stories by key, with each link spelled as a key. A link to nothing is left out, and named."""
    order = [story.key for story in stories]
    keys = {story.title.lower(): story.key for story in reversed(stories)}
    keys |= {_loosely(key): key for key in reversed(order)} | dict(zip(order, order, strict=True))

    def meant(name: str) -> list[str]:
        if key := keys.get(name) or keys.get(_loosely(name)) or keys.get(name.lower()):
            return [key]
        first, is_range, last = name.partition("..")
        ends = [*meant(first), *meant(last)] if is_range else []
        return order[order.index(ends[0]) : order.index(ends[1]) + 1] if len(ends) == 2 else []

    items, remarks = {}, []
    for story in stories:
        unknown = ", ".join(one_line(name, _LONGEST_NAME) for name in story.after if not meant(name))
        if unknown and story.state not in FINISHED:
            text = f"{story.key} depends on {unknown}, which the plan does not have; that is ignored"
            remarks.append(Remark(story.key, text))
        after, parents = ([key for name in names for key in meant(name)] for names in (story.after, story.parents))
        items[story.key] = story._replace(after=tuple(after), parents=tuple(parents))
    return items, remarks


def _untangle(stated: Mapping[str, list[str]], implied: Mapping[str, list[str]], unfinished: set[str]) -> list[Remark]:
    """Take out of `implied` each link that closes a circle, and name the circles that the file itself states."""
    rings: list[Remark] = []
    while True:
        try:
            TopologicalSorter({key: (*stated[key], *implied[key]) for key in stated if key in unfinished}).prepare()
        except CycleError as error:
            ring = error.args[1][::-1]
        else:
            return rings
        ours = [(key, other) for key, other in pairwise(ring) if other not in stated[key]]
        if ours:
            implied[ours[0][0]].remove(ours[0][1])
        else:
            rings.append(Remark(ring[0], f"{' waits for '.join(ring)}, so none of them can start"))
            unfinished = unfinished - set(ring)


def _loosely(key: str) -> str:
    """The same for US-001, us1 and #US-1; and for "Task 3" and 3."""
    plain = re.sub(r"^(?:user story|story|task)\s+", "", key.lower())
    return re.sub(r"(?<!\d)0+(?=\d)|(?<!\d)[\W_]+|\W+$", "", plain)
