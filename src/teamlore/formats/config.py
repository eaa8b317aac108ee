"""`.lore/config.toml` as settings."""

import re
import tomllib
from collections.abc import Sequence
from typing import Any

from teamlore.formats.text import decode
from teamlore.model.errors import Unreadable
from teamlore.model.settings import GATES, Settings

_DEFAULTS = {name: value for name, value in Settings()._asdict().items() if name != "unknown"}


def read(data: bytes, *, only: Sequence[str] = ()) -> Settings:
    """Given `only`, every other setting keeps its default, whatever the file says."""
    text = decode(data).text
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        raise Unreadable(f"this is not valid TOML: {error}", int(line[1]) if line else 1) from None
    values: dict[str, Any] = {}
    unknown = []
    for key, value in _flattened(document):
        name = key.lower().replace(".", "_").replace("-", "_")
        if only and name not in only:
            continue
        if name not in _DEFAULTS:
            unknown.append(key)
            continue
        place = re.search(rf"^\s*{re.escape(key.rpartition('.')[2])}\s*=", text, re.M)
        values[name] = _checked(key, value, _DEFAULTS[name], text.count("\n", 0, place.end() if place else 0) + 1)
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
        pairs += [(f"{key}.{k}", v) for k, v in value.items()] if isinstance(value, dict) else [(key, value)]
    return pairs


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
