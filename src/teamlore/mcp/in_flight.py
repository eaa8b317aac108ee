"""The tool calls that have no answer yet. They run off the thread that reads, so the server always listens."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from teamlore.system import cancelling

_PATIENCE = 2.0  # Calls run in the order of their arrival, but a slow one holds up the next no longer than this.


class InFlight:
    def __init__(self, send: Callable[[object], None]) -> None:
        self._send = send
        self._cancelled: dict[str, threading.Event] = {}
        self._starter = ThreadPoolExecutor(1)
        self._threads: list[threading.Thread] = []

    def add(self, request: object, answer: Callable[[], object]) -> None:
        cancelled = self._cancelled[repr(request)] = threading.Event()

        def work() -> None:
            cancelling.is_cancelled.set(cancelled.is_set)
            reply = None if cancelled.is_set() else answer()
            self._cancelled.pop(repr(request), None)
            if reply and not cancelled.is_set():
                self._send(reply)

        self._starter.submit(self._start, threading.Thread(target=work))

    def cancel(self, request: object) -> None:
        if cancelled := self._cancelled.get(repr(request)):
            cancelled.set()

    def finish(self) -> None:
        self._starter.shutdown()
        for thread in self._threads:
            thread.join()

    def _start(self, thread: threading.Thread) -> None:
        self._threads = [*(each for each in self._threads if each.is_alive()), thread]
        thread.start()
        thread.join(_PATIENCE)
