"""JSON-RPC over stdio, on the standard library. Nothing heavy is imported until a tool is called.

Up to 2025-11-25 a client opens with `initialize`. From 2026-07-28 each request says who asks, and in which version.
"""

import _thread
import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

from teamlore.hosts.introduction import INSTRUCTIONS
from teamlore.mcp.catalogue import TOOLS
from teamlore.version import __version__

if TYPE_CHECKING:
    from teamlore.mcp.in_flight import InFlight

Message = dict[str, Any]

_WITH_HANDSHAKE = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
_VERSIONS = ("2026-07-28", *_WITH_HANDSHAKE)
_META = "io.modelcontextprotocol/"
_US = {"name": "teamlore", "version": __version__}
_OFFER = {"capabilities": {"tools": {}}, "instructions": INSTRUCTIONS}
_UNCACHED = {"ttlMs": 0, "cacheScope": "public"}  # Asking again costs nothing, and an upgrade may change the answer.
_ROOTS_REQUEST = "teamlore-roots"
_ROOTS_SECONDS = 1.0
_PARSE_ERROR, _BAD_REQUEST, _NO_METHOD, _BAD_PARAMS, _BAD_VERSION = -32700, -32600, -32601, -32602, -32022


class _Refusal(Exception):
    """Its arguments are a JSON-RPC error's code, message and any data."""


def serve(folder: str | None) -> None:
    # Only protocol messages may reach the client, so anything else that is printed goes to stderr. On Windows a
    # library that looks at stdin as it loads would wait for our read to end, so that is moved aside too.
    source, output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    with suppress(KeyboardInterrupt):
        Server(output, folder).run(source)
    os._exit(0)


class Server:
    def __init__(self, output: BinaryIO, folder: str | None) -> None:
        self._output, self._folder = output, folder
        self._sending = _thread.allocate_lock()
        self._calls: InFlight | None = None
        self._client = ""
        self._has_roots = self._awaits_roots = False
        self._roots: list[str] = []

    def run(self, lines: Iterable[bytes]) -> None:
        with suppress(OSError):
            for line in filter(bytes.strip, lines):
                self._receive(line)
        self._awaits_roots = False
        if self._calls:
            self._calls.finish()

    def _receive(self, line: bytes) -> None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            self._send(_error(None, _PARSE_ERROR, "That line is not valid JSON."))
            return
        if isinstance(message, list) and message:
            self._in_flight().add(None, lambda: list(filter(None, map(self._handle, message))))
        elif _object(message).get("method") == "tools/call":
            self._in_flight().add(message.get("id"), partial(self._handle, message))
        elif reply := self._handle(message):
            self._send(reply)

    def _in_flight(self) -> "InFlight":
        from teamlore.mcp.in_flight import InFlight

        self._calls = self._calls or InFlight(self._send)
        return self._calls

    def _handle(self, message: object) -> Message | None:
        if not isinstance(message, dict):
            return _error(None, _BAD_REQUEST, "A message must be a JSON object.")
        method, params = message.get("method"), _object(message.get("params"))
        if method is None and ("result" in message or "error" in message):
            if message.get("id") == _ROOTS_REQUEST:
                self._roots, self._awaits_roots = _roots_in(message.get("result")), False
        elif "id" in message:
            try:
                return {"jsonrpc": "2.0", "id": message["id"], "result": self._answer(method, params)}
            except _Refusal as refusal:
                return _error(message["id"], *refusal.args)
        elif method == "notifications/cancelled" and "requestId" in params:
            self._in_flight().cancel(params["requestId"])
        elif method in ("notifications/initialized", "notifications/roots/list_changed") and self._has_roots:
            self._awaits_roots = True
            self._send({"jsonrpc": "2.0", "id": _ROOTS_REQUEST, "method": "roots/list"})
        return None

    def _answer(self, method: object, params: Message) -> Message:
        if method == "initialize":
            self._client = _name(params.get("clientInfo"))
            self._has_roots = self._wants_roots(params.get("capabilities"))
            version = params.get("protocolVersion")
            agreed = version if version in _WITH_HANDSHAKE else _WITH_HANDSHAKE[0]
            return {"protocolVersion": agreed, "serverInfo": _US, **_OFFER}
        meta = _object(params.get("_meta"))
        if method == "server/discover" or meta.get(f"{_META}protocolVersion") not in (None, *_WITH_HANDSHAKE):
            result = self._answer_alone(method, params, meta)
            return {"resultType": "complete", **result, "_meta": {f"{_META}serverInfo": _US}}
        if method == "ping":
            return {}
        if method == "tools/list":
            return {"tools": TOOLS}
        if method == "tools/call":
            return self._call(params, self._client, self._awaited_roots())
        raise _Refusal(_NO_METHOD, "Method not found")

    def _answer_alone(self, method: object, params: Message, meta: Message) -> Message:
        """A request that depends on none before it."""
        version, capabilities = meta.get(f"{_META}protocolVersion"), meta.get(f"{_META}clientCapabilities")
        if isinstance(version, str) and version not in _VERSIONS:
            raise _Refusal(_BAD_VERSION, "Unsupported protocol version", {"supported": _VERSIONS, "requested": version})
        if not isinstance(version, str) or not isinstance(capabilities, dict):
            raise _Refusal(_BAD_PARAMS, f"`_meta` needs {_META}protocolVersion and {_META}clientCapabilities.")
        if method == "server/discover":
            return {"supportedVersions": _VERSIONS, **_OFFER, **_UNCACHED}
        if method == "tools/list":
            return {"tools": TOOLS, **_UNCACHED}
        if method != "tools/call":
            raise _Refusal(_NO_METHOD, "Method not found")
        if self._wants_roots(capabilities) and "inputResponses" not in params:
            return {"resultType": "input_required", "inputRequests": {_ROOTS_REQUEST: {"method": "roots/list"}}}
        roots = _roots_in(_object(params.get("inputResponses")).get(_ROOTS_REQUEST))
        return self._call(params, _name(meta.get(f"{_META}clientInfo")), roots)

    def _call(self, params: Message, client: str, roots: list[str]) -> Message:
        from teamlore.mcp.calls import call

        tool = next((tool for tool in TOOLS if tool["name"] == params.get("name")), None)
        if tool is None:
            raise _Refusal(_BAD_PARAMS, f"The tools are: {', '.join(each['name'] for each in TOOLS)}.")
        return call(tool, params, client, [self._folder] if self._folder else [*roots, "."])

    def _wants_roots(self, capabilities: object) -> bool:
        """The client may work in another checkout than the one we started in, and a write must land there."""
        return "roots" in _object(capabilities) and not self._folder

    def _awaited_roots(self) -> list[str]:
        deadline = time.monotonic() + _ROOTS_SECONDS
        while self._awaits_roots and time.monotonic() < deadline:
            time.sleep(0.002)
        self._awaits_roots = False
        return self._roots

    def _send(self, message: object) -> None:
        with self._sending, suppress(OSError):  # A client that has gone has closed our input too.
            self._output.write(json.dumps(message, separators=(",", ":")).encode() + b"\n")
            self._output.flush()


def _object(value: object) -> Message:
    return value if isinstance(value, dict) else {}


def _name(client: object) -> str:
    return str(_object(client).get("name") or "")


def _roots_in(result: object) -> list[str]:
    roots = _object(result).get("roots")
    return [str(_object(root).get("uri")) for root in roots] if isinstance(roots, list) else []


def _error(request: object, code: int, message: str, data: object = None) -> Message:
    error = {"code": code, "message": message} | ({"data": data} if data else {})
    return {"jsonrpc": "2.0", "id": request, "error": error}
