"""The last run's work: each task's diff, to keep, drop or send back."""

from typing import Any

from starlette.responses import Response

from teamlore.loop import built, progress
from teamlore.tasks import task_list
from teamlore.web.visit import Visit

_PAGE_LINES = 400  # Of each diff, until the whole is asked for.
_VERBS = {"keep": "To keep", "drop": "To drop", "send-back": "To send back"}


def page(visit: Visit) -> Response:
    store, report = visit.store, progress.report_in(built.folder(visit.store))
    waiting, chosen = built.commits(store), built.choices(store)
    facts = {each.commit: each for each in report.built} if report else {}
    tasks = {each.id: each for each in store.read(lambda index: index.with_ids(waiting.values()))}
    out = built.left_out(store, waiting)

    def card(commit: str, task: str) -> dict[str, Any]:
        lines = built.diff(store, commit).split("\n")[:-1]
        shown = lines if visit.get("whole") == commit else lines[:_PAGE_LINES]
        return {
            "commit": commit,
            "task": tasks[task],
            "facts": facts.get(commit),
            "choice": chosen.get(commit, built.Choice()),
            "is_out": task in out,
            "files": _by_file(shown),
            "more": len(lines) - len(shown),
        }

    cards = [card(commit, task) for commit, task in waiting.items() if task in tasks]
    return visit.page("review.html", lambda _: {"cards": cards, "verbs": _VERBS})


def choose(visit: Visit) -> Response:
    choice = built.Choice(visit.get("do"), visit.get("advice"))
    task = task_list.named(visit.store, built.choose(visit.store, visit.get("commit"), choice))
    return visit.done(_VERBS[choice.verdict], task)


def _by_file(lines: list[str]) -> list[tuple[str, list[str]]]:
    """Each file's name and lines, less the parts of git's header that only repeat the name."""
    found: list[tuple[str, list[str]]] = []
    in_header = False
    for line in lines:
        if line.startswith("diff --git "):
            found.append((line.rpartition(" b/")[2], []))
            in_header = True
        elif not (in_header and line.startswith(("index ", "--- ", "+++ "))):
            found[-1][1].append(line)
            in_header = in_header and not line.startswith("@@")
    return found
