"""Bytes as people save them, and text that stays text."""

import codecs
import re

from teamlore.errors import Unreadable
from teamlore.text.limits import head, size
from teamlore.tuples import NamedTuple

_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
# Control characters, and those that reorder or hide text. Joiners stay: scripts and emoji need them.
_HIDDEN = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u00ad\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e01ef]"
)
_SENTENCE_END = (
    r"(?<!\b\w\.\w)(?<!\b[vV]s|\bcf|\bNo|\.\.)(?<![:;.] \d)(?<!\bincl|\bresp)(?<!\bapprox)[.!?][\"”')]?(?= )|[。！？]"
)


class Saved(NamedTuple):
    """A file's text, line endings untouched, and what it takes to save it the same way."""

    raw: str
    encoding: str = "utf-8"
    bom: bytes = b""

    @property
    def text(self) -> str:
        return unix_lines(self.raw)

    @property
    def newline(self) -> str:
        return "\r\n" if "\r\n" in self.raw else "\r" if "\r" in self.raw and "\n" not in self.raw else "\n"

    def encode(self, raw: str) -> bytes:
        return self.bom + raw.encode(self.encoding, "replace")


def decode(data: bytes, errors: str = "strict") -> Saved:
    """UTF-8, or what a byte order mark says. `errors="replace"` is for text that is only searched, never kept."""
    bom = next(filter(data.startswith, _BOMS), b"")
    encoding = _BOMS.get(bom, "utf-8")
    try:
        raw = data[len(bom) :].decode(encoding, errors)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding).count("\n") + 1
        raise Unreadable("this is not UTF-8 text; open it in your editor and save it as UTF-8", line) from None
    if "\0" in raw:
        line = raw.count("\n", 0, raw.index("\0")) + 1
        raise Unreadable("it holds a NUL byte; save it as UTF-8, or if it is damaged restore it from git", line)
    return Saved(raw, encoding, bom)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def visible(text: str) -> str:
    """`text` without escape codes or invisible characters, safe for a terminal or a model."""
    return text if text.replace("\n", "").isprintable() else re.sub(_HIDDEN, "", text)


def one_line(text: str, limit: int | None = None) -> str:
    """Visible text on a single line, cut at a word to `limit` bytes."""
    line = " ".join(visible(" ".join(text.split())).split())
    if limit is None or size(line) <= limit:
        return line
    start = head(line, limit - size("…"))
    words = start.rpartition(" ")[0]
    return (words if len(words) > len(start) * 0.7 else start).rstrip(" ,;:") + "…"


def sentences(text: str, limit: int) -> str:
    """The whole sentences of one line that fit in `limit` bytes, and the first even if it does not."""
    ends = [match.end() for match in re.finditer(_SENTENCE_END, text) if _is_closed(text[: match.end()])]
    ends.append(len(text))
    return text[: max((end for end in ends if size(text[:end]) <= limit), default=ends[0])]


def _is_closed(text: str) -> bool:
    return text.count("(") <= text.count(")")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
