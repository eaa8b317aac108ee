"""JSON-RPC over stdio, on the standard library. Nothing heavy is imported until a tool is called."""

import _thread
import json
import os
import time
from _queue import Empty, SimpleQueue  # `queue` would load `threading`, a twentieth of our start.
from contextlib import suppress
from typing import Any, BinaryIO

from teamlore.mcp.catalogue import INSTRUCTIONS, TOOLS
from teamlore.version import __version__

Message = dict[str, Any]

_FALLBACK_VERSION = "2025-06-18"
_ROOTS_REQUEST = "teamlore-roots"
_ROOTS_SECONDS = 1.0
_PARSE_ERROR, _BAD_REQUEST, _NO_METHOD, _BAD_PARAMS = -32700, -32600, -32601, -32602


def serve(folder: str | None) -> None:
    # Only protocol messages may reach the client, so anything else that is printed goes to stderr.
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    lines: SimpleQueue[bytes] = SimpleQueue()
    _thread.start_new_thread(_read, (lines,))
    with suppress(BrokenPipeError, KeyboardInterrupt):
        Server(lines, output, folder).run()
    os._exit(0)


def _read(lines: SimpleQueue[bytes]) -> None:
    with suppress(OSError), open(0, "rb", closefd=False) as source:
        for line in source:
            lines.put(line)
    lines.put(b"")


class Server:
    def __init__(self, lines: SimpleQueue[bytes], output: BinaryIO, folder: str | None) -> None:
        self._lines, self._output, self._folder = lines, output, folder
        self._held: list[bytes] = []  # Lines that arrived while we waited for the client's roots.
        self._client = ""
        self._has_roots = self._awaits_roots = False
        self._roots: list[str] = []

    def run(self) -> None:
        while line := self._held.pop(0) if self._held else self._lines.get():
            if not line.strip():
                continue
            try:
                message = json.loads(line)
            except (ValueError, RecursionError):
                self._send(_error(None, _PARSE_ERROR, "That line is not valid JSON."))
                continue
            batch = isinstance(message, list) and message
            if reply := list(filter(None, map(self._handle, message))) if batch else self._handle(message):
                self._send(reply)

    def _handle(self, message: object) -> Message | None:
        if not isinstance(message, dict):
            return _error(None, _BAD_REQUEST, "A message must be a JSON object.")
        method, params = message.get("method"), _object(message.get("params"))
        if method is None and ("result" in message or "error" in message):
            self._take_roots(message)
        elif "id" in message:
            return self._answer(message["id"], method, params)
        elif method in ("notifications/initialized", "notifications/roots/list_changed") and self._has_roots:
            self._awaits_roots = True
            self._send({"jsonrpc": "2.0", "id": _ROOTS_REQUEST, "method": "roots/list"})
        return None

    def _answer(self, request: object, method: object, params: Message) -> Message:
        result: Message
        if method == "initialize":
            self._client = str(_object(params.get("clientInfo")).get("name") or "")
            self._has_roots = "roots" in _object(params.get("capabilities")) and not self._folder
            result = {
                "protocolVersion": params.get("protocolVersion") or _FALLBACK_VERSION,
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "teamlore", "version": __version__},
                "instructions": INSTRUCTIONS,
            }
        elif method == "ping":
            result = {}
        elif method == "tools/list":
            result = {"tools": TOOLS}
        elif method == "tools/call":
            tool = next((tool for tool in TOOLS if tool["name"] == params.get("name")), None)
            if tool is None:
                return _error(request, _BAD_PARAMS, f"The tools are: {', '.join(each['name'] for each in TOOLS)}.")
            from teamlore.mcp.calls import call

            self._wait_for_roots()
            result = call(tool, params, self._client, [self._folder] if self._folder else [*self._roots, "."])
        else:
            return _error(request, _NO_METHOD, "Method not found")
        return {"jsonrpc": "2.0", "id": request, "result": result}

    def _wait_for_roots(self) -> None:
        """The client may work in another checkout than the one we started in, and a write must land there."""
        deadline = time.monotonic() + _ROOTS_SECONDS
        with suppress(Empty):
            while self._awaits_roots and self._held[-1:] != [b""]:
                self._held.append(line := self._lines.get(timeout=max(0, deadline - time.monotonic())))
                with suppress(ValueError, RecursionError):
                    self._take_roots(_object(json.loads(line)))
        self._awaits_roots = False

    def _take_roots(self, message: Message) -> None:
        if message.get("id") == _ROOTS_REQUEST and "method" not in message:
            roots = _object(message.get("result")).get("roots")
            self._roots = [str(_object(root).get("uri")) for root in roots] if isinstance(roots, list) else []
            self._awaits_roots = False

    def _send(self, message: object) -> None:
        self._output.write(json.dumps(message, separators=(",", ":")).encode() + b"\n")
        self._output.flush()


def _object(value: object) -> Message:
    return value if isinstance(value, dict) else {}


def _error(request: object, code: int, message: str) -> Message:
    return {"jsonrpc": "2.0", "id": request, "error": {"code": code, "message": message}}
