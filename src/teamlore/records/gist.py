"""The text that stands for a record or a turn when it is compared by meaning."""

from zlib import adler32, crc32

from teamlore.records.record import Record

_LONGEST = 1000


def of_record(record: Record) -> str:
    detail = record.why or record.body.removeprefix(record.title).strip()
    options = ", ".join([each.option for each in record.ruled_out])
    parts = (record.title, record.question, detail[:250], options, ", ".join(record.cues))
    return ". ".join(filter(None, parts))[:_LONGEST]


def of_turn(name: str, text: str) -> str:
    return f"{name}: {text[:_LONGEST]}" if name else text[:_LONGEST]


def key(gist: str) -> int:
    """Names the gist's vector, so that only changed text is embedded again."""
    data = gist.encode("utf-8", "replace")
    return crc32(data) << 31 ^ adler32(data)
