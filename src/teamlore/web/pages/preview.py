"""What the agent sees: the exact brief for a prompt, a path or a session's start, and why."""

from typing import Any

from starlette.responses import Response

from teamlore.inbox import pages
from teamlore.memory import brief
from teamlore.recall.pack import Brief
from teamlore.recall.topic import Reason
from teamlore.store.store import Store
from teamlore.text.limits import tokens
from teamlore.web.visit import Visit


def page(visit: Visit) -> Response:
    prompt, task = visit.get("prompt") or None, visit.get("task")
    paths = [path] if (path := visit.get("path")) else []

    if not (prompt or paths or visit.get("part")):
        # A session's brief weighs every rule, and the form must not wait for it.
        return visit.page("preview.html", lambda _: {"brief": None, "outside": False})

    def look(store: Store) -> dict[str, Any]:
        made = brief.brief(store, prompt, paths=paths, task=task)
        settings = store.settings
        # To explain a brief is to rank the store three more times, so that comes separately.
        explained = visit.get("part") in ("reasons", "opening")
        return {
            "brief": made,
            "tokens": tokens(made.text),
            "budget": settings.budget_prompt if prompt else settings.budget_edit if paths else settings.budget_session,
            "reasons": _reasons(store, made, prompt, paths, task) if explained else None,
            "outside": bool(paths) and store.relative(path) is None,
        }

    return visit.page("preview.html", look)


def _reasons(store: Store, made: Brief, prompt: str | None, paths: list[str], task: str) -> list[Reason]:
    """With no prompt nothing is ranked, so the records that their standing holds back are looked up."""
    reasons = brief.explain(store, made, prompt, paths=paths, task=task)
    files = [file for file in map(store.relative, paths) if file]
    if prompt or len(files) < len(paths):
        return reasons
    listed = {each.record.id for each in reasons}
    held = [each for each in store.read(lambda index: pages.held_back(index, files)) if each.id not in listed]
    return [*reasons, *(Reason(each, False, "it is muted" if each.is_muted else "it is proposed") for each in held)]
