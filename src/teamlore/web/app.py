"""The routes, and the one place where errors become pages."""

from collections.abc import Awaitable, Callable
from importlib.resources import files
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from teamlore.errors import LoreError
from teamlore.store.store import Store
from teamlore.system import changes
from teamlore.text.limits import RECORD_BYTES
from teamlore.text.plain import unix_lines
from teamlore.web import drafts
from teamlore.web.guard import guarded
from teamlore.web.pages import decisions, forms, health, needs, preview, priorities, record, review
from teamlore.web.shown import Shown
from teamlore.web.visit import Visit

Handler = Callable[[Visit], Response]


def _keep_drafts(visit: Visit) -> Response:
    drafts.keep(visit.store, visit.get("drafts"))
    return Response(status_code=204)


PAGES: dict[str, Handler] = {
    "/": needs.page,
    "/count": needs.count,
    "/decisions": decisions.page,
    "/decide": forms.new,
    "/edit": forms.existing,
    "/record": record.page,
    "/priorities": priorities.page,
    "/review": review.page,
    "/preview": preview.page,
    "/health": health.page,
}
ACTIONS: dict[str, Handler] = {
    "/settle": record.settle,
    "/undo": record.take_back,
    "/accept": needs.accept_ticked,
    "/decide": forms.decide,
    "/edit": forms.save,
    "/move": priorities.move,
    "/choose": review.choose,
    "/add-task": priorities.add,
    "/drafts": _keep_drafts,
}
# Named here, since Windows may know other types for these endings.
_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_LARGEST_FORM = 8 * RECORD_BYTES  # A form spells a byte in up to three, so a record over its limit still gets here.


def application(store: Store, token: str) -> ASGIApp:
    shown = Shown()
    # A person's look at a record is no sign that agents use it.
    store = store._replace(effort=store.effort._replace(counted=False))

    def visit(request: Request) -> Visit:
        query = {name: value for name, value in request.query_params.items() if name != "token"}
        notices: list[str] = []
        return Visit(store._replace(on_notice=notices.append), token, shown, request.url.path, query, {}, notices, {})

    def reading(handler: Handler) -> Callable[[Request], Response]:
        return lambda request: _answer(handler, visit(request))

    def writing(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            if (form := await _form(request)) is None:
                return visit(request).refusal(f"A record may hold {RECORD_BYTES // 1024} KiB. Shorten it.", 413)
            if store.actor.agent:
                advice = "Run `teamlore ui` in your own terminal."
                return visit(request).refusal(f"An agent started this page, so it only reads. {advice}", 403)
            return await run_in_threadpool(_answer, handler, visit(request)._replace(form=form))

        return endpoint

    def missing(request: Request, _: Exception) -> Response:
        return visit(request).refusal("There is no such page.", 404)

    def bug(request: Request, error: Exception) -> Response:
        advice = "Please report it, with the details that `teamlore ui` has printed."
        return visit(request).refusal(f"teamlore has a bug ({type(error).__name__}). {advice}", 500)

    routes = [
        *(Route(path, reading(handler)) for path, handler in PAGES.items()),
        *(Route(path, writing(handler), methods=["POST"]) for path, handler in ACTIONS.items()),
        *(_static(each.name, each.read_bytes()) for each in files(__package__).joinpath("static").iterdir()),
    ]
    return guarded(Starlette(routes=routes, exception_handlers={404: missing, 405: missing, 500: bug}), token)


def _answer(handler: Handler, visit: Visit) -> Response:
    try:
        with changes.recorded(visit.journal):
            return handler(visit)
    except LoreError as error:
        return visit.refusal(str(error), 400)
    except OSError as error:
        return visit.refusal(f"{error.filename or 'A file'}: {error.strerror or error}. Mend that, and try again.", 500)


async def _form(request: Request) -> dict[str, str] | None:
    """The fields that were sent, or None when there is too much."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_FORM:
            return None
    fields = parse_qsl(body.decode("utf-8", "replace"), keep_blank_values=True)
    return {name: unix_lines(value) for name, value in fields}


def _static(name: str, content: bytes) -> Route:
    async def endpoint(_: Request) -> Response:
        # The token in its address is new at each start, so a kept copy is never stale.
        kept = {"Cache-Control": "private, max-age=86400"}
        return Response(content, media_type=_TYPES.get(name.rpartition(".")[2]), headers=kept)

    return Route(f"/static/{name}", endpoint)
