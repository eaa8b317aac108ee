"""`teamlore hook HOST EVENT`. Whatever goes wrong, it exits 0 and leaves a line for `doctor`."""

import _thread
import json
import os
import time
from contextlib import suppress

from teamlore import hosts
from teamlore.errors import Unreadable
from teamlore.hints import Any, NoReturn
from teamlore.records.settings import is_off
from teamlore.text.plain import decode

_INPUT_SECONDS = 2.0


def run(args: list[str], folder: str | None) -> NoReturn:
    started = time.monotonic()
    payload: dict[str, Any] = {}
    try:
        if len(args) < 2:
            raise ValueError("usage: teamlore hook HOST EVENT")
        payload = _payload(args[0])
        # cmd knows no `;`, and passes on the rest of the command as arguments.
        output = _answer(args[0], args[1].removesuffix(";"), payload, folder, started).encode("utf-8", "replace")
        while output:
            output = output[os.write(1, output) :]
    except BaseException as error:
        with suppress(BaseException):
            from teamlore.store import hook_log, place

            hook_log.note_error(place.find(folder or str(payload.get("cwd") or ".")), f"hook {' '.join(args)}", error)
    # The reader may still be waiting on stdin, and tearing down the interpreter would only cost time.
    os._exit(0)


def _answer(owner: str, name: str, payload: dict[str, Any], folder: str | None, started: float) -> str:
    if hosts.PROBE in payload:
        return json.dumps(payload)
    if is_off(os.environ.get("TEAMLORE_HOOKS")):
        return ""
    host = hosts.answering(owner, payload)
    if owner != host.NAME:
        name = hosts.host(owner).EVENTS.get(name, name)  # Every host knows an event by its moment.
    event = host.read_event(name, payload)
    if not event:
        return ""
    from teamlore.hooks import moments

    return moments.answer(host, name, event, folder, started)


def _payload(host_name: str) -> dict[str, Any]:
    """The JSON object on stdin. A host that leaves stdin open does not hang us."""
    chunks: list[bytes] = []
    closed = _thread.allocate_lock()

    def read() -> None:
        with suppress(OSError):
            while chunk := os.read(0, 1 << 16):
                chunks.append(chunk)
        closed.release()

    closed.acquire()
    _thread.start_new_thread(read, ())
    deadline = time.monotonic() + _INPUT_SECONDS
    while True:
        last_try = closed.acquire(timeout=0.1) or time.monotonic() > deadline
        data = b"".join(chunks)
        if not data and hosts.may_get_no_payload(host_name):
            os._exit(0)
        try:
            payload = json.loads(decode(data, "replace").raw)
        except (ValueError, Unreadable) as error:
            if last_try:
                raise ValueError(f"stdin is not JSON ({error})" if data.strip() else "stdin is empty") from None
        else:
            if not isinstance(payload, dict):
                raise ValueError("stdin is not a JSON object")
            return payload
