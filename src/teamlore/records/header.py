"""The YAML header of a record. Every value is read as text, and changes are spliced in."""

import json
import re
from collections.abc import Mapping

from teamlore.errors import Unreadable
from teamlore.hints import Any
from teamlore.text.globs import split_list
from teamlore.text.patterns import pattern
from teamlore.tuples import NamedTuple

_OPENING = pattern(r"\s*---[ \t]*(?:\n|\Z)")
_CLOSING = pattern(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.M)
_PATHS = r"(?mi)^(paths?[ \t]*:)(.*(?:\n(?:[ \t]+.*|-.*|#.*|\].*|(?=\n)))*)"
_ALL_QUOTED = r"""(?:[\s,\[\]-]|"(?:[^"\\]|\\.)*"|'[^']*'|(?<=\s)#.*)*+"""
_NO_ESCAPE = r'"[^"\n]*(?<!\\)\\(?![\\"/abtnvfre0 NLP_]|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2})'
_COMMENT = r"(?:^|[ \t]+)#.*"
_PLAIN = pattern(r"[^\W_](?:[\w .@+/-]*[\w.])?|\d{4}-\d\d-\d\dT[\d:]+Z")
_OTHER_TYPE = pattern(r"[\d._eE+-]+|0[xob]\w+|true|false|null|yes|no|on|off|y|n", re.I)
_STRAIGHT = str.maketrans("‘’“”", "''\"\"")
_DATE = pattern(r"\d{4}-\d\d-\d\d")
_WORDS = r"[A-Za-z0-9][\w@.+/-]*+(?:[ :][\w@.+/-]++)*+"
_PAIR = rf'[a-z]+: (?:{_WORDS}|"[\w:]*")'
_AS_WRITTEN = pattern(
    rf"([a-z_]+):(?: ({_WORDS})| \[({_WORDS}(?:, {_WORDS})*+)\]| \{{({_PAIR}(?:, {_PAIR})*+)\}}"
    r'| "([ !#-\[\]-~]++)"|((?:\n  - "[ !#-\[\]-~]*")++))\n',
    re.A,
)
_UNPRINTABLE = pattern("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class Header(NamedTuple):
    fields: dict[str, Any]  # Keys are in lower case, with `_` for `-`.
    spans: dict[str, tuple[int, int]]  # The file's lines that each key takes, counted from 0.
    closing: int  # The line of the closing `---`, or -1 when there is no header.
    rest: str

    def line(self, key: str) -> int:
        return self.spans.get(key, (0, 0))[0] + 1


def read(text: str) -> Header:
    opening = _OPENING.match(text)
    if not opening:
        if text.startswith("+++"):
            raise Unreadable("the header is TOML; write it as YAML, between lines of ---")
        return Header({}, {}, -1, text)
    first = opening[0].count("\n")
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        raise Unreadable("the header opens with --- and never closes; add a line of --- after it", first or 1)
    source = text[opening.end() : closing.start()]
    fields, spans = as_written(source, first) or _as_yaml(source, first)
    return Header(fields, spans, first + source.count("\n"), text[closing.end() :])


def write(fields: Mapping[str, Any]) -> str:
    return "---\n" + "".join(_entry(key, value) for key, value in fields.items() if value) + "---\n"


def splice(text: str, changes: Mapping[str, Any]) -> str:
    """Set each key, or remove it for an empty value. Comments, order and other keys stay as they are."""
    header = read(text)
    if header.closing < 0:
        return write(changes) + text
    lines = [line + "\n" for line in text.split("\n")]
    indent = next((re.split(r"\S", lines[start])[0] for start, _ in header.spans.values()), "")
    for key, value in changes.items():
        if header.fields.get(key, "") == (list(value) if isinstance(value, tuple) else value):
            continue
        entry = "".join(indent + line for line in _entry(key, value).splitlines(True)) if value else ""
        if key not in header.spans:
            lines[header.closing - 1] += entry
            continue
        start, end = header.spans[key]
        comment = re.search(r"""[ \t]+#[^"']*$""", lines[start][:-1])
        if comment and entry:
            entry = entry.replace("\n", comment[0] + "\n", 1)
        for number in range(start, end):
            own, _, added = lines[number].partition("\n")
            kept = own + "\n" if own.lstrip().startswith("#") else ""
            lines[number] = (entry if number == start else kept) + added
    return "".join(lines)[:-1]


def as_written(source: str, first: int) -> tuple[dict[str, Any], dict[str, tuple[int, int]]] | None:
    """Read a header in the plain form that `write` gives, seven times faster than YAML. None for any other."""
    fields: dict[str, Any] = {}
    spans: dict[str, tuple[int, int]] = {}
    at, line = 0, first
    while at < len(source):
        if not (entry := _AS_WRITTEN.match(source, at)):
            return None
        key, text, items, pairs, in_quotes, quoted = entry.groups()
        if key in fields or text == "null" or (key in ("path", "paths") and not quoted):
            return None
        if pairs:
            fields[key] = {name: value.strip('"') for name, value in (pair.split(": ") for pair in pairs.split(", "))}
        else:
            fields[key] = text or in_quotes or (items.split(", ") if items else quoted.split('"')[1::2])
        end = line + entry[0].count("\n")
        spans[key], at, line = (line, end), entry.end(), end
    return fields, spans


def _as_yaml(source: str, first: int) -> tuple[dict[str, Any], dict[str, tuple[int, int]]]:
    from teamlore.records import yaml_header

    return yaml_header.read(re.sub(_PATHS, _quote_globs, source), first)


def _quote_globs(match: re.Match[str]) -> str:
    """Quote the globs that a person left bare, where `*`, `[`, `{` and `!` would mean something to YAML."""
    key, value = match.groups()
    value = value.translate(_STRAIGHT) if "“" in value or "‘" in value else value
    if re.fullmatch(_ALL_QUOTED, value) and re.search(_NO_ESCAPE, value):
        return key + value.replace("\\", "/")  # A path as Windows spells it, which YAML would refuse.
    if re.fullmatch(_ALL_QUOTED, value) or value.strip() in ("~", "null"):
        return key + value
    lines = [re.sub(_COMMENT, "", line).strip() for line in value.split("\n")]
    text = ",".join(line.removeprefix("- ") for line in lines if line not in ("", "-", "|", ">"))
    globs = split_list(text[1:-1] if text.startswith("[") and text.endswith("]") else text)
    # The lines are kept, so that spans and error messages still count the file's own.
    used = max(number for number, line in enumerate(lines) if line or not number)
    return f"{key} [{', '.join(map(_quoted, globs))}" + "\n " * used + "]" + "\n" * (len(lines) - 1 - used)


def _entry(key: str, value: Any) -> str:
    if key == "paths":
        return "paths:\n" + "".join(f"  - {_quoted(glob)}\n" for glob in value)
    return f"{_flow(key)}: {_flow(value)}\n"


def _flow(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_flow, value)) + "]"
    text = value if isinstance(value, str) else json.dumps(value)
    # Other tools read these files too, and must not take an id for a number.
    plain = _PLAIN.fullmatch(text) and (_DATE.fullmatch(text) or not _OTHER_TYPE.fullmatch(text))
    return text if plain else _quoted(text)


def _quoted(text: str) -> str:
    return _UNPRINTABLE.sub(lambda char: f"\\u{ord(char[0]):04x}", json.dumps(text, ensure_ascii=False))
