"""What a path alone says about a decision record. It is generous: the content has the last word."""

import re

ASCIIDOC = (".adoc", ".asciidoc")
ENDINGS = (".md", ".markdown", ".mdx", ".rst", *ASCIIDOC)
_SHORT = r"(?:m?adr|agdr)s?"
_DECISIONS = r"(?:decisions?|décisions?|decisiones|decisoes|decisões|decisioni|entscheidungen|beslissingen)"
_FOLDER = (
    rf"(?:^|[/_. -])(?:{_SHORT}(?:[_. -][^/]*)?|[a-z]*{_DECISIONS}(?:[_. -]?(?:records?|logs?|docs?))?)/"
    r"|(?:决策|決策|意思決定)[^/]*/"
)
_PREFIXED = rf"(?:^|[_. -])(?:{_SHORT}|decision|dec|[a-z]?dr)[_. -]?(?:[a-z]+[_-])?\d|^{_SHORT}[_. -]|\.adr$"
_NUMBERED = r"(?:[a-z]{1,8}[_-]?)?\d{3}|\d+[_. -]"
_LOG = (
    rf"(?:^|[_. -])(?:[a-z]*{_DECISIONS}|{_SHORT})"
    r"(?:[_. -]?(?:logs?|records?|register|history|journal|made))?$"
    rf"|^(?:decisions|decision[_. -]?log)[_. -]|^(?:决策|決策|意思決定)"
)


def classify(file: str) -> bool:
    """Whether this path could be an ADR or a single-file decision log."""
    if not file[-9:].lower().endswith(ENDINGS) or "/.lore/" in f"/{file}":
        return False
    name = stem(file).lower()
    return bool(re.match(_NUMBERED, name)) or is_adr_name(file) or is_log_name(file) or in_adr_folder(file)


def stem(file: str) -> str:
    """The file's name without its ending, or its folder's name where each record has a folder."""
    folder, _, name = file.rpartition("/")
    name = name.rpartition(".")[0] or name
    parent = folder.rpartition("/")[2]
    if name.lower() in ("readme", "index") and re.match(r"(?i)(?:adr[_-]?)?\d+[_-]+[^\W\d]|adr[_-]?\d", parent):
        return parent
    return name


def in_adr_folder(file: str) -> bool:
    return bool(re.search(_FOLDER, file[: file.rfind("/") + 1].lower()))


def is_adr_name(file: str) -> bool:
    return bool(re.search(_PREFIXED, stem(file).lower()))


def is_log_name(file: str) -> bool:
    return bool(re.search(_LOG, stem(file).lower()))
