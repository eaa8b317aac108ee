"""`teamlore hook HOST EVENT`. Whatever goes wrong, it exits 0 and leaves a line for `doctor`."""

import _thread
import json
import os
import time
from contextlib import suppress

from teamlore import hosts
from teamlore.hints import TYPE_CHECKING, Any, NoReturn
from teamlore.records.settings import is_off

if TYPE_CHECKING:
    from teamlore.hosts.events import Event
    from teamlore.hosts.protocol import Host

_INPUT_SECONDS = 2.0
_INDEX_SECONDS = 5.0
_EMBED_SECONDS = 0.5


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
            _log(args, error, folder or str(payload.get("cwd") or "."))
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
    return _respond(host, name, event, folder, started) if event else ""


def _respond(host: "Host", name: str, event: "Event", folder: str | None, started: float) -> str:
    from teamlore.errors import LoreError
    from teamlore.hooks.moments import respond
    from teamlore.hosts.events import Reply
    from teamlore.records.actor import Actor
    from teamlore.store import hook_log
    from teamlore.store.effort import Effort
    from teamlore.store.place import NoStore
    from teamlore.store.store import Store
    from teamlore.text.plain import one_line

    try:
        store = Store.open(
            folder or (event.folder if os.path.isdir(event.folder) else "."),
            Actor(host.AUTHOR, event.session),
            quickly=event.moment != "start",
        )
    except NoStore:
        return ""
    effort = Effort(discover=event.moment == "start", deadline=started + _INDEX_SECONDS, embed_seconds=_EMBED_SECONDS)
    try:
        reply = respond(store.for_one_call()._replace(effort=effort), host, event)
    except LoreError as error:
        # Memory that has stopped in silence is the worst case, so the person hears of it once in a session.
        _log([host.NAME, name], error, store.place.root)
        notice = f"teamlore is giving no memory: {one_line(str(error), 300)}"
        return host.write_reply(name, Reply(notice=notice if event.moment == "start" else ""))
    hook_log.note_run(store.place, host.NAME, name if name.isalnum() else event.moment)
    return host.write_reply(name, reply)


def _payload(host_name: str) -> dict[str, Any]:
    """The JSON object on stdin. A host that leaves stdin open does not hang us."""
    from teamlore.errors import Unreadable
    from teamlore.text.plain import decode

    chunks: list[bytes] = []
    closed = _thread.allocate_lock()

    def read() -> None:
        with suppress(OSError):
            while chunk := os.read(0, 1 << 20):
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


def _log(args: list[str], error: BaseException, folder: str) -> None:
    from teamlore.errors import LoreError
    from teamlore.store import hook_log, place
    from teamlore.text.secrets import mask

    cause = str(error)
    if type(error) is not ValueError and not isinstance(error, LoreError):
        import traceback

        frame = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{type(error).__name__}: {error} ({os.path.basename(frame.filename)}:{frame.lineno})"
    hook_log.note_fault(place.find(folder), mask(f"hook {' '.join(args)}: {cause}"))
