"""`.lore/config.toml` as settings."""

import re
import tomllib
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

from teamlore.errors import Unreadable
from teamlore.records.settings import GATES, Settings
from teamlore.text.plain import decode, one_line

_DEFAULTS = {name: value for name, value in Settings()._asdict().items() if name != "unknown"}
_KEYS = [name.replace("_", ".", 1) for name in _DEFAULTS]
_TABLES = {key.partition(".")[0] for key in _KEYS if "." in key}
_RETIRED = ("check_enable",)  # Stored files may hold it. It never had an effect.
_ALIKE = 0.7


def read(data: bytes, *, only: Sequence[str] = ()) -> Settings:
    """Given `only`, every other setting keeps its default, whatever the file says."""
    text = decode(data).text
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"line (\d+)", str(error))
        raise Unreadable(f"this is not valid TOML: {error}", int(found[1]) if found else 1) from None
    values: dict[str, Any] = {}
    unknown, stops_capture = [], False
    for key, value in _flattened(document):
        name = key.lower().replace(".", "_").replace("-", "_")
        if name in _RETIRED or (only and name not in only):
            continue
        line = _line_of(key, text)
        if name in _DEFAULTS:
            values[name] = _checked(key, value, _DEFAULTS[name], line)
            continue
        message = f"`{one_line(key, 80)}` is not a setting; the nearest is `{_nearest(key)}`"
        if _may_stop_capture(key, value):
            stops_capture = True
            message += ". Capture is off until that is mended"
        unknown.append((line, message))
    if stops_capture:
        values["capture_enabled"] = False
    return Settings(**values, unknown=tuple(unknown))


def changed(data: bytes, table: str, key: str, value: str | Sequence[str]) -> bytes:
    import tomlkit

    saved = decode(data)
    document = tomlkit.parse(saved.text)
    section = document.setdefault(next((name for name in document if name.lower() == table), table), tomlkit.table())
    spelled = next((name for name in section if name.lower() == key), key)
    section[spelled] = value if isinstance(value, str) else list(value)
    return saved.encode(tomlkit.dumps(document).replace("\n", saved.newline))


def _flattened(document: dict[str, Any]) -> list[tuple[str, Any]]:
    pairs: list[tuple[str, Any]] = []
    for key, value in document.items():
        if isinstance(value, dict) and (value or key.lower() in _TABLES):
            pairs += [(f"{key}.{name}", each) for name, each in value.items()]
        else:
            pairs.append((key, value))
    return pairs


def _line_of(key: str, text: str) -> int:
    """Where a key is set. The TOML reader keeps no positions, so each of its names is looked for in turn."""
    at = 0
    for name in key.split("."):
        if found := re.compile(rf"(?m)^[^#\n]*?\b{re.escape(name)}\W*?[=.\]]").search(text, at):
            at = found.start()
    return text.count("\n", 0, at) + 1


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.lower(), other).ratio()


def _nearest(key: str) -> str:
    """The last name counts by itself too, since a key is often right and under the wrong table."""
    last = key.rpartition(".")[2]

    def closeness(known: str) -> float:
        return _likeness(key, known) + max(_likeness(last, name) for name in known.split("."))

    return max(_KEYS, key=closeness)


def _may_stop_capture(key: str, value: Any) -> bool:
    """Whether an unknown key may be a try at turning capture off. What is kept by mistake cannot be unsaid."""
    names = re.split("[._-]", key)
    if _likeness(names[-1], "enabled") >= _ALIKE:
        return str(value).lower() != "true"
    return any(_likeness(name, "capture") >= _ALIKE or "captur" in name.lower() for name in names)


def _checked(key: str, value: Any, default: Any, line: int) -> Any:
    if isinstance(default, tuple):
        items = [value] if isinstance(value, str) else value
        if isinstance(items, list) and all(isinstance(item, str) for item in items):
            return tuple(items)
        wanted = 'a list of text, such as ["a", "b"]'
    elif isinstance(default, bool):
        if str(value).lower() in ("true", "false"):
            return str(value).lower() == "true"
        wanted = "true or false"
    elif isinstance(default, int):
        if str(value).isdecimal() and int(value) > 0:
            return int(value)
        wanted = "a whole number above 0"
    elif isinstance(default, float):
        if re.fullmatch(r"\d+(\.\d+)?", str(value)) and float(value) > 0:
            return float(value)
        wanted = "a number above 0"
    elif default in GATES:
        if str(value).lower() in GATES:
            return value.lower()
        wanted = f"one of {', '.join(GATES)}"
    else:
        if isinstance(value, str):
            return value
        wanted = 'text in "quotes"'
    raise Unreadable(f"`{key}` must be {wanted}, not {value!r}", line)
