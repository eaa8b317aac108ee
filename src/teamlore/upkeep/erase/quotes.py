"""Find a record's words where another file quotes them, and strike them out."""

import json
import re
from collections.abc import Iterator
from itertools import takewhile

from teamlore.records.record import Record

STRUCK = "(erased)"
# Anything shorter is as likely to be somebody else's words.
_SHORTEST_TITLE, _SHORTEST_LINE = 8, 12
_OPENING = 40  # A quotation is known by this much of its start, since it may have been cut short.


class Quotes:
    def __init__(self, *versions: Record) -> None:
        phrases = {phrase for version in versions for phrase in _phrases(version)}
        escaped = {json.dumps(each, ensure_ascii=plain)[1:-1] for each in phrases for plain in (True, False)}
        self._spellings = sorted(phrases | escaped, key=lambda each: (-len(each), each))
        self._openings = re.compile("|".join(re.escape(each[:_OPENING]) for each in self._spellings) or "(?!)", re.I)

    def are_in(self, data: bytes) -> bool:
        return bool(self._openings.search(data.decode("utf-8", "surrogateescape")))

    def struck_from(self, data: bytes) -> bytes:
        text, kept, at = data.decode("utf-8", "surrogateescape"), [], 0
        while found := self._openings.search(text, at):
            start = found.start()
            length = max(len(found[0]), *(_shared_length(text, start, each) for each in self._spellings))
            kept += [text[at:start], STRUCK]
            # A backslash at the end belongs to whatever it escapes.
            quoted = text[start : start + length]
            at = start + length - (len(quoted) - len(quoted.rstrip("\\"))) % 2
        return "".join([*kept, text[at:]]).encode("utf-8", "surrogateescape")


def _phrases(record: Record) -> Iterator[str]:
    if record.kind == "session":
        return  # Its title is only its first prompt, which any other conversation may share.
    if len(record.title) >= _SHORTEST_TITLE:
        yield record.title
    options = (part for option in record.ruled_out for part in option)
    lines = (line for line in record.body.splitlines() if not line.startswith("#"))
    said = "" if record.question else record.said  # A bare reply is said of many things.
    # It was verified whatever its apostrophes, so the person may have typed the other sort.
    quotes = (said, said.replace("'", "\u2019"), said.replace("\u2019", "'"))
    for line in (*lines, *options, *quotes):
        phrase = line.strip().lstrip("-*> ").rstrip(".")
        if len(phrase) >= _SHORTEST_LINE and any(map(str.isalnum, phrase)):
            yield phrase


def _shared_length(text: str, start: int, phrase: str) -> int:
    pairs = zip(text[start : start + len(phrase)], phrase, strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0].lower() == pair[1].lower(), pairs))
