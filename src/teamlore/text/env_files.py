"""Env files and others that hold local settings, and which of their values must not spread."""

import re
from collections.abc import Iterable, Iterator

from teamlore.text import secrets
from teamlore.tuples import NamedTuple

_FILE = (
    r"(?i)\.env(?:rc)?(?:[._-].*)?|.+\.env|\.dev\.vars|\.flaskenv|\.pypirc|.+\.tfvars"
    r"|(?:.*[._-])?(?:secrets?|credentials|local|database)(?:\..+)?\.(?:ya?ml|toml|json|ini|cfg|properties)"
)
_SAMPLE = r"(?i)example|sample|template|\.dist$|\.defaults$"
_ASSIGNMENT = r"""(?m)^[ \t]*(?:export +)?"?([\w.-]+)"?[ \t]*[=:][ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|(.*))"""
_SECRET_NAME = r"(?i)(?:(?<!by)pass(?:word|wd|phrase)?|pwd?|secret|token|key(?:_base)?|salt|credentials?|signing|_pin)$"
# What people put under such a name on their own machines, or to say where the secret is.
_STAND_IN = (
    r"(?i)(?:~|\.{0,2})/[a-z._/-]*|(?:en|dis)abled|required|optional|default|bearer|mysql|redis|unset|empty"
    r"|(?:dev(?:elopment)?|local|test(?:ing)?|dummy|fake|mock)(?:[_-]?(?:secret|key|token|password))?"
)
_PUBLIC_NAME = r"(?i)(?:cache|primary|sort|partition|public|publishable)_key$"
# Numbers, words, paths, references and this machine's addresses say nothing about anyone.
_HARMLESS = (
    r"(?i)\d{1,7}|[\d.]+[a-z]{1,2}|[a-z]+|(?:~|\.{0,2})/[a-z._/-]*|\$\{?[a-z_]+\}?"
    r"|(?:[\w+]+://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::\d+)?[a-z/_-]*"
)


class Value(NamedTuple):
    name: str
    text: str
    is_secret: bool  # Otherwise it is only private, such as a host's name: masked in output, but it blocks no work.


def is_env_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    return bool(re.fullmatch(_FILE, name)) and not re.search(_SAMPLE, name)


def values(text: str) -> Iterator[Value]:
    for name, double, single, bare in re.findall(_ASSIGNMENT, text):
        whole = double or single or re.sub(r"\s+#.*", "", bare)
        for line in map(str.strip, re.split(r"\n|\\n", whole)):
            if _is_secret(name, line):
                yield Value(name, line, True)
            elif len(line) >= 8 and not re.fullmatch(_HARMLESS, line):
                yield Value(name, line, False)
            parts = (line[each.start : each.end] for each in secrets.find(line))
            yield from (Value(name, part, True) for part in parts if len(part) >= 6)


def found_in(text: str, among: Iterable[Value]) -> list[Value]:
    return [each for each in among if each.text in text and re.search(_pattern(each), text)]


def mask(text: str, among: Iterable[Value]) -> str:
    for each in sorted(found_in(text, among), key=lambda each: -len(each.text)):
        text = re.sub(_pattern(each), "[secret]", text)
    return text


def is_random(text: str) -> bool:
    """Whether it holds a long run of characters that no person would choose."""
    runs = re.findall(r"[A-Za-z0-9+]{16,}", text)
    return any(len(re.findall(r"\d+|[A-Z]+|[a-z]+", run)) > len(run) / 3 for run in runs)


def _is_secret(name: str, value: str) -> bool:
    if len(value) < 5 or value.startswith("-----") or secrets.is_placeholder(value) or re.search(_PUBLIC_NAME, name):
        return False
    if re.search(_SECRET_NAME, name):
        return not re.fullmatch(_STAND_IN, value)
    return is_random(value)


def _pattern(value: Value) -> str:
    """A short value counts only as a word of its own."""
    literal = re.escape(value.text)
    return literal if len(value.text) >= 12 else rf"(?<![A-Za-z0-9]){literal}(?![A-Za-z0-9])"
