"""Let in only the person who has the printed address, and tell the browser to trust nothing else.

The token travels in each address and never in a cookie, which a browser would send to every port on this machine.
"""

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, since a tunnel may change it. It is the name that another site would have to get past.
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::[0-9]{1,5})?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With no referrer at all, a browser would send our own forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def guarded(app: ASGIApp, token: str) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = _refusal(HTTPConnection(scope), token)
        await (PlainTextResponse(refusal, 403) if refusal else app)(scope, receive, with_headers)

    return guard


def _refusal(request: HTTPConnection, token: str) -> str:
    host = request.headers.get("host", "").lower()
    if not _LOOPBACK.fullmatch(host):
        return "teamlore answers only at 127.0.0.1 or localhost. Open the address that `teamlore ui` printed.\n"
    if any(origin.lower() != f"http://{host}" for origin in request.headers.getlist("origin")):
        return "teamlore takes no request from another site. Open the address that `teamlore ui` printed.\n"
    if not secrets.compare_digest(request.query_params.get("token", "").encode(), token.encode()):
        return "The token is missing or out of date. Open the whole address that `teamlore ui` printed last.\n"
    return ""
