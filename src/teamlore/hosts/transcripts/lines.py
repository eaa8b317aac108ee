"""The JSON objects in a transcript that may be huge, and still being written."""

import json
from collections.abc import Iterator
from itertools import chain

from teamlore.hints import BinaryIO
from teamlore.hosts.transcripts.said import Row

_CHUNK = 1 << 20
_LONGEST_STRING = 1 << 17
_LONGEST_LINE = 4 << 20  # After its strings have been shortened.
_LONGEST_DOCUMENT = 64 << 20


def rows(file: BinaryIO) -> Iterator[Row | None]:
    """Each line from the file's position on, or None for one that is no JSON object.

    At each yield, the file's position is the end of that line. A half-written last line is not yielded.
    A file that is one indented object counts as one line.
    """
    at_start = file.tell() == 0
    while line := file.readline(_CHUNK):
        ended = line.endswith(b"\n")
        line = line.removeprefix(b"\xef\xbb\xbf")
        if at_start and ended and line.strip() == b"{":
            line = _shrunk(chain([line], iter(lambda: file.read(_CHUNK), b"")), _LONGEST_DOCUMENT)
        elif not ended and len(line) >= _CHUNK - 3:
            line = _shrunk(chain([line], _rest_of_line(file)), _LONGEST_LINE)
            file.seek(-1, 1)
            ended = file.read(1) == b"\n"
        elif not line.strip():
            continue
        at_start = False
        row = _parsed(line)
        if row is None and not ended and (file.tell() > len(line) or line.startswith(b"{")):
            return
        yield row


def _parsed(line: bytes) -> Row | None:
    try:
        value = json.loads(line.decode("utf-8", "replace"))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _rest_of_line(file: BinaryIO) -> Iterator[bytes]:
    while chunk := file.readline(_CHUNK):
        yield chunk
        if len(chunk) < _CHUNK or chunk.endswith(b"\n"):
            return


def _shrunk(chunks: Iterator[bytes], limit: int) -> bytes:
    """The same JSON with its long strings cut, so that a pasted image costs no memory and loses no prompt."""
    kept, piece, quoted, held = bytearray(), bytearray(), False, b""
    for chunk in chunks:
        if len(kept) > limit:
            continue
        # With these two escapes respelled, every quote opens or closes a string.
        chunk = (held + chunk).replace(b"\\\\", b"\\u005c").replace(b'\\"', b"\\u0022")
        chunk, held = (chunk[:-1], b"\\") if chunk.endswith(b"\\") else (chunk, b"")
        for number, part in enumerate(chunk.split(b'"')):
            if number:
                if quoted and len(piece) > _LONGEST_STRING:
                    # A cut between words splits no escape, no character and no secret.
                    piece[max(piece.rfind(b" "), piece.rfind(b"\\n"), 0) :] = b"\\u2026"
                kept += piece + b'"'
                piece, quoted = bytearray(), not quoted
            piece += part[: (_LONGEST_STRING if quoted else limit) + 1 - len(piece)]
    return bytes(kept + piece) if len(kept) <= limit else b""
