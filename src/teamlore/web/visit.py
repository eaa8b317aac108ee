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
from teamlore.system.changes import Journal
from teamlore.web import drafts
from teamlore.web.rendering import render
from teamlore.web.shown import Shown

# Parameters that belong to one showing of a page, and not to the next.
_PASSING = ("did", "part", "shown")


class Visit(NamedTuple):
    store: Store
    token: str
    shown: Shown
    path: str
    query: Mapping[str, str]
    form: Mapping[str, str]
    notices: list[str]  # What this request's change has to tell the person.
    journal: Journal  # The files that this request has changed.

    def get(self, name: str) -> str:
        return self.form.get(name, self.query.get(name, "")).replace("\0", "").strip()

    def number(self, name: str = "page") -> int:
        """Which page of a list is wanted."""
        return max(int(page), 1) if re.fullmatch("[0-9]{1,9}", page := self.get(name)) else 1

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
            found = look(store)
            waiting = sum(found["needs"].counts.values()) if "needs" in found else items.count(store)
            return {**found, "waiting": waiting, "done": self.shown.deed(self.get("did")), "drafts": drafts.kept(store)}

        return self._html(template, at_once(self.store, everything), status)

    def with_archive(self) -> "Visit":
        return self._replace(store=self.store.with_archive())

    def done(self, verb: str, *records: Record, unchanged: str = "No change to") -> Response:
        """Go back, and say what was done. All that this request has written can be undone from there."""
        # An operation may return a record without the standing that the others give it.
        now = {each.id: each for each in self.store.read(lambda index: index.with_ids(each.id for each in records))}
        left = [now.get(each.id, each) for each in records]
        deed = self.shown.keep_deed(verb if self.journal else unchanged, left, " ".join(self.notices), self.journal)
        return RedirectResponse(self.returning(did=deed), 303)

    def refusal(self, message: str, status: int, *, of_record: bool = False) -> Response:
        """A page that needs nothing from the store, which may be what is wrong."""
        context = {"message": message, "of_record": of_record, "waiting": None, "done": None, "drafts": None}
        return self._html("refusal.html", context, status)

    def _html(self, template: str, context: Mapping[str, Any], status: int) -> Response:
        frame = {"visit": self, "project": os.path.basename(self.store.place.root), "agent": self.store.actor.agent}
        return HTMLResponse(render(template, {**frame, **context}), status)
