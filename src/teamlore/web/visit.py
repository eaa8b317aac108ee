"""One request, and the ways to answer it."""

import os
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

from starlette.responses import HTMLResponse, RedirectResponse, Response

from teamlore.inbox import items
from teamlore.inbox.pages import at_once
from teamlore.records.record import Record
from teamlore.store.store import Store
from teamlore.web.rendering import render
from teamlore.web.shown import Shown

# Parameters that belong to one showing of a page, and not to the next.
_PASSING = ("did", "on", "told", "part", "shown")
_DONE = ("Accepted", "Rejected", "Answered", "Decided", "Saved", "Kept", "Reopened", "Moved", "Added")


class Visit(NamedTuple):
    store: Store
    token: str
    shown: Shown
    path: str
    query: Mapping[str, str]
    form: Mapping[str, str]
    notices: list[str]  # What this request's change has to tell the person.

    def get(self, name: str) -> str:
        return self.form.get(name, self.query.get(name, "")).replace("\0", "").strip()

    @property
    def number(self) -> int:
        """Which page of a list is wanted."""
        return int(page) if re.fullmatch("[0-9]{1,9}", page := self.get("page")) else 1

    @property
    def back(self) -> str:
        """Where to go once something is done: where the form was sent from, or else here."""
        kept = urlencode({name: value for name, value in self.query.items() if name not in _PASSING})
        return self.get("back") or f"{self.path}?{kept}"

    def url(self, path: str, /, **parameters: object) -> str:
        given = {name: value for name, value in parameters.items() if value}
        return f"{path}?{urlencode({**given, 'token': self.token})}"

    def again(self, **changes: object) -> str:
        """The address of this page, with other parameters."""
        return self.url(self.path, **{**self.query, **dict.fromkeys(_PASSING), **changes})

    def returning(self, /, **parameters: object) -> str:
        path, _, query = self.back.partition("?")
        return self.url(path if re.fullmatch("/[a-z]*", path) else "/", **{**dict(parse_qsl(query)), **parameters})

    def page(self, template: str, look: Callable[[Store], Mapping[str, Any]], status: int = 200) -> Response:
        """Render what `look` finds. All of a page comes from one scan of the store, so `look` must be quick."""

        def everything(store: Store) -> dict[str, Any]:
            return {
                "waiting": items.count(store),
                "done": self._done(store),
                "told": self.shown.notices(self.get("told")),
                **look(store),
            }

        return self._html(template, at_once(self.store, everything), status)

    def done(self, verb: str, record: Record) -> Response:
        return RedirectResponse(self.returning(did=verb, on=record.id, told=self.shown.keep_notices(self.notices)), 303)

    def refusal(self, message: str, status: int) -> Response:
        """A page that needs nothing from the store, which may be what is wrong."""
        return self._html("refusal.html", {"message": message, "waiting": None, "done": None}, status)

    def _done(self, store: Store) -> tuple[str, Record] | None:
        verb = self.get("did")
        found = store.read(lambda index: index.with_ids([self.get("on")])) if verb in _DONE else []
        return (verb, found[0]) if found else None

    def _html(self, template: str, context: Mapping[str, Any], status: int) -> Response:
        frame = {"visit": self, "project": os.path.basename(self.store.place.root), "agent": self.store.actor.agent}
        return HTMLResponse(render(template, {**frame, **context}), status)
