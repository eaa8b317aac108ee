"""What goes into the Python interface, and what comes out."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from teamlore.records import fields, kinds
from teamlore.records.fields import RuledOut
from teamlore.records.record import Record

Path = str | os.PathLike[str]
Texts = str | Iterable[str]
Options = str | Iterable[str | Mapping[str, str] | tuple[str, str]]


class Result(dict[str, Any]):
    """What `--json` prints, as a dictionary whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"This result has no {name!r}. It has: {', '.join(self)}.") from None


Results = list[Result]


def parts(given: Mapping[str, Any]) -> dict[str, Any]:
    """The parts of a record, with a single text standing for a list of one."""
    return {key: _part(key, value) for key, value in given.items() if value is not None}


def _part(key: str, value: Any) -> Any:
    field = kinds.FIELDS.get(key)
    if key in ("paths", "cues") or isinstance(field, fields.Texts):
        return texts(value)
    return options(value) if isinstance(field, fields.Options) else value


def result(data: Mapping[str, Any]) -> Result:
    return Result((key, _wrapped(value)) for key, value in data.items())


def _wrapped(value: Any) -> Any:
    if isinstance(value, dict):
        return result(value)
    return [_wrapped(item) for item in value] if isinstance(value, list) else value


def one_record(record: Record) -> Result:
    return result(record.to_json(body=True))


def all_records(records: Iterable[Record]) -> Results:
    return [result(record.to_json()) for record in records]


def texts(value: Texts) -> Sequence[str]:
    return [os.fspath(each) for each in ([value] if isinstance(value, str | os.PathLike) else value)]


def options(value: Options) -> Sequence[str | RuledOut]:
    def option(each: str | Mapping[str, str] | tuple[str, str]) -> str | RuledOut:
        if isinstance(each, Mapping):
            return RuledOut(each["option"], each.get("why", ""))
        return each if isinstance(each, str) else RuledOut(*each)

    return [value] if isinstance(value, str) else [option(each) for each in value]
