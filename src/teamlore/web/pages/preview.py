"""What the agent sees: the exact brief for a prompt, a path or a session's start, and why."""

from typing import Any

from starlette.responses import Response

from teamlore.memory import brief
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
        # To explain a prompt's brief is to rank the store three more times, so that comes separately.
        explained = not prompt or visit.get("part") == "reasons"
        return {
            "brief": made,
            "tokens": tokens(made.text),
            "budget": settings.budget_prompt if prompt else settings.budget_edit if paths else settings.budget_session,
            "reasons": brief.explain(store, made, prompt, paths=paths, task=task) if explained else None,
            "outside": bool(paths) and store.relative(path) is None,
        }

    return visit.page("preview.html", look)
