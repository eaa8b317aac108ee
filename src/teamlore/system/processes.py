"""Running someone's command with a time limit. When `run` returns or raises, all that the command started has ended."""

import os
import queue
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from typing import IO, NamedTuple

from teamlore.errors import LoreError
from teamlore.system import changes, process_guard, programs
from teamlore.text.plain import one_line

KEPT_BYTES = 1 << 20  # Of a stream's start, and as much again of its end.
_LONGEST_LINE = 8 << 20
_CHUNK = 1 << 16
_LINGER = 0.2  # For a `tee` that the command left to pass on its last lines.
_DRAIN = 1.0
_interruption = ContextVar[threading.Event | None]("interruption", default=None)

Finished = subprocess.CompletedProcess[bytes]


class Ran(NamedTuple):
    code: int  # Never 0 after a time-out. Negative for a signal.
    output: str
    errors: str
    timed_out: bool
    seconds: float


def run(
    command: str | Sequence[str],
    *,
    cwd: str | os.PathLike[str],
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    seconds: float,
    on_line: Callable[[str], object] | None = None,
    on_start: Callable[[int], object] | None = None,
    merge: bool = False,
) -> Ran:
    """Run `command`, through the shell if it is a string. `LoreError` if it cannot be started.

    `env` is the whole environment. `on_start` gets the process id, and `on_line` each line of both streams, in the
    caller's thread. With `merge`, errors are in `output`, in the order in which they were written.
    """
    began = time.monotonic()
    with ExitStack() as stack:
        stack.callback(changes.note)
        child = _start(stack, command, os.fspath(cwd), os.environ if env is None else env, stdin, merge)
        listener = _Listener(child, on_line)
        with listener:
            with stack:
                if on_start:
                    on_start(child.pid)
                timed_out = not listener.listen(began + seconds, lambda: listener.exited)
                if not timed_out:
                    listener.listen(time.monotonic() + _LINGER, listener.is_drained)
            listener.listen(time.monotonic() + _DRAIN, listener.is_drained)
    code = -1 if child.returncode is None or (timed_out and not child.returncode) else child.returncode
    return Ran(code, listener.output.finish(), listener.errors.finish(), timed_out, time.monotonic() - began)


@contextmanager
def interrupted_by(event: threading.Event) -> Iterator[None]:
    """Ctrl-C reaches only the main thread. In this one, `run` and `sleep` take `event` for it."""
    token = _interruption.set(event)
    try:
        yield
    finally:
        _interruption.reset(token)


def sleep(seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        _heed_interruption()
        time.sleep(min(left, 0.25))


def _heed_interruption() -> None:
    if (event := _interruption.get()) and event.is_set():
        raise KeyboardInterrupt


def capture(
    command: str | Sequence[str],
    *,
    cwd: str | os.PathLike[str] | None = None,
    env: Mapping[str, str],
    stdin: bytes = b"",
    seconds: float | None = None,
) -> Finished:
    """Run a program that we trust to leave nothing behind, and keep its exact bytes. `TimeoutError` if it is late."""
    shell = isinstance(command, str)
    command = command if shell else programs.startable(command, env)
    try:
        return subprocess.run(command, shell=shell, cwd=cwd, env=env, input=stdin, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise TimeoutError from None


def edit(editor: str | None, file: str, *, in_terminal: bool) -> int:
    """Wait for a person's editor, and return its exit code. As in git, the shell reads the editor's name."""
    command: str | list[str] = ["sh", "-c", f'{editor or "vi"} "$1"', "sh", file]
    if os.name == "nt":
        command = f'{editor or "notepad"} "{file}"'
    if in_terminal:
        return subprocess.call(command)
    return subprocess.call(command, stdin=subprocess.DEVNULL, stdout=2)


def windows_command_line(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words)


def _start(
    stack: ExitStack, command: str | Sequence[str], cwd: str, env: Mapping[str, str], stdin: bytes, merge: bool
) -> process_guard.Child:
    name = command if isinstance(command, str) else command[0]
    try:
        # A file, unlike a pipe, blocks nobody when the command does not read it.
        with tempfile.TemporaryFile() as source:
            source.write(stdin)
            source.seek(0)
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT if merge else subprocess.PIPE}
            shell = isinstance(command, str)
            command = command if shell else programs.startable(command, env)
            return stack.enter_context(
                process_guard.started(command, env, shell=shell, cwd=cwd, bufsize=0, stdin=source, **pipes)
            )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", "") or error
        raise LoreError(f"Cannot start `{one_line(name, 200)}` in {cwd}: {cause}. Check that it runs there.") from None


class _Stream:
    """The start and the end of what a command prints, however much that is."""

    def __init__(self, on_line: Callable[[str], object] | None) -> None:
        self.on_line = on_line
        self.kept, self.line = bytearray(), bytearray()
        self.dropped = 0
        self.is_open = False

    def add(self, chunk: bytes) -> None:
        self.kept += chunk
        if len(self.kept) > 4 * KEPT_BYTES:
            self._trim()
        if self.on_line:
            first, *others = chunk.split(b"\n")
            self.line += first[: max(0, _LONGEST_LINE - len(self.line))]
            for piece in others:
                self.on_line(_text(self.line).removesuffix("\r"))
                self.line = bytearray(piece)

    def finish(self) -> str:
        if self.on_line and self.line:
            self.on_line(_text(self.line))
        self._trim()
        if self.dropped:
            self.kept[KEPT_BYTES:KEPT_BYTES] = f"\n[{self.dropped:,} bytes left out]\n".encode()
        return _text(self.kept)

    def _trim(self) -> None:
        self.dropped += max(0, len(self.kept) - 2 * KEPT_BYTES)
        del self.kept[KEPT_BYTES:-KEPT_BYTES]


def _text(data: bytearray) -> str:
    return data.decode("utf-8", "replace")


class _Listener:
    """Threads wait on the pipes and the process, since Windows cannot select on either."""

    def __init__(self, child: process_guard.Child, on_line: Callable[[str], object] | None) -> None:
        self.child = child
        self.output, self.errors = _Stream(on_line), _Stream(on_line)
        self.exited = self.gone = False
        self.news: queue.Queue[tuple[_Stream | None, bytes]] = queue.Queue(8)

    def __enter__(self) -> None:
        threading.Thread(target=self._wait, daemon=True).start()
        for stream, pipe in ((self.output, self.child.stdout), (self.errors, self.child.stderr)):
            if pipe:
                stream.is_open = True
                threading.Thread(target=self._read, args=(stream, pipe), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.gone = True

    def is_drained(self) -> bool:
        return not (self.output.is_open or self.errors.is_open)

    def listen(self, deadline: float, enough: Callable[[], bool]) -> bool:
        while not enough() and (left := deadline - time.monotonic()) > 0:
            _heed_interruption()
            try:
                stream, chunk = self.news.get(timeout=min(left, 0.25))  # Windows sees Ctrl-C only between waits.
            except queue.Empty:
                continue
            if stream:
                stream.is_open = bool(chunk)
                stream.add(chunk)
            else:
                self.exited = True
        return enough()

    def _wait(self) -> None:
        process_guard.wait(self.child)
        self._post(None, b"")

    def _read(self, stream: _Stream, pipe: IO[bytes]) -> None:
        with pipe, suppress(OSError):
            while not self.gone and (chunk := pipe.read(_CHUNK)):
                self._post(stream, chunk)
        self._post(stream, b"")

    def _post(self, stream: _Stream | None, chunk: bytes) -> None:
        while not self.gone:
            with suppress(queue.Full):
                return self.news.put((stream, chunk), timeout=0.25)
        return None
