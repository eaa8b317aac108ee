"""Listen on loopback until interrupted."""

import os
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from teamlore.errors import LoreError
from teamlore.store.store import Store
from teamlore.web.app import application

_LOOPBACK = "127.0.0.1"
_LONGEST_HEAD = 1024 * 1024  # A prompt to preview travels in the address.


def serve(store: Store, port: int, announce: Callable[[str], None]) -> None:
    """`announce` is given the address as soon as a request to it would be answered."""
    token = secrets.token_hex(20)
    with listen(port) as listener, suppress(KeyboardInterrupt):
        announce(address(listener, token))
        server(store, token).run([listener])


def listen(port: int) -> socket.socket:
    # Named as TCP, or asyncio leaves Nagle's algorithm on and each reply waits 40 ms.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if os.name == "posix":  # On Windows this option would let another program share the port.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((_LOOPBACK, port))
        listener.listen()
    except OSError as error:
        listener.close()
        raise LoreError(f"Port {port} cannot be used: {error.strerror}. Give --port 0 for a free one.") from None
    return listener


def address(listener: socket.socket, token: str) -> str:
    return f"http://{_LOOPBACK}:{listener.getsockname()[1]}/?token={token}"


def server(store: Store, token: str) -> uvicorn.Server:
    config = uvicorn.Config(
        application(store, token),
        access_log=False,  # Every address holds the token.
        log_level="error",
        lifespan="off",
        ws="none",
        http="h11",
        h11_max_incomplete_event_size=_LONGEST_HEAD,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=3,
        workers=1,
    )
    return uvicorn.Server(config)
