"""Get the standard streams ready for any script, and for colour."""

import io
import os
import sys

_TAKES_ESCAPES = 0x4


def prepare() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
            if stream.isatty():
                _allow_escapes(stream.fileno())


def _allow_escapes(descriptor: int) -> None:
    """Windows' own console prints escape sequences as they are, unless it is asked to act on them."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        kernel, mode = ctypes.windll.kernel32, ctypes.c_ulong()
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor))
        is_console = kernel.GetConsoleMode(handle, ctypes.byref(mode))
        if is_console and not kernel.SetConsoleMode(handle, mode.value | _TAKES_ESCAPES):
            os.environ["NO_COLOR"] = "1"
