"""The digest that binds an acceptance to what a record says, whatever a formatter does to it.

Version 1 is part of the stored format. A change to any rule here needs a new version beside it.
"""

import json
import re
import unicodedata

from teamlore.records.body import spec
from teamlore.records.kinds import BANS
from teamlore.records.record import Record
from teamlore.text.hashes import sha256
from teamlore.text.patterns import pattern

SEAL = "said_seal"

_FIRST_BANS = ("forbid", "forbid_commands")

_MARKERS = pattern(r"^(?:[ \t]*(?:>|(?:[-*+]|\d{1,9}[.)])(?=[ \t]|$)))*(?:[ \t]*#{1,6}(?=[ \t]|$))?", re.M)
_DOUBTFUL = pattern(r"\n[ \t>]*(?:\d+[.)]|[+*][ \t]*(?:\n|$))|#[ \t]*(?:\n|$)")
_SECTION = pattern(r"^ ?(?:ruled out|revisit)[ \t]*$", re.M | re.I)
_RULED_LINE = pattern(r"^[-=:|*_ \t]+$", re.M)
_CLOSING_HASHES = pattern(r"[ \t]#+[ \t]*$", re.M)
_CODE = pattern(r"^[ \t]*(`{3,}|~{3,})[ \t]*\w.*?^[ \t]*\1", re.M | re.S)
_DEFINITION = pattern(r"^ {0,3}(\[[^\]\n]+\]):[ \t]*\n?[ \t]*<?([^\s>]+)>?.*$", re.M)
_LABEL = pattern(r"\[[^\[\]]*\]")
_TARGET = pattern(r"\]\(<?([^()<>]*)>?\)")
_FENCE = pattern(r"`{3,}|~{3,}")
_ESCAPE = pattern(r"\\+(?![A-Za-z0-9\\])")
_SPAN = pattern(r"`[^`]+`")
_EMPHASIS = pattern(r"(?<![A-Za-z0-9/*])(\*{1,3})(?![\s*/.])([^*]+)(?<![\s/])\1(?![A-Za-z0-9/])")
_LITERAL = str.maketrans("*_|", "\x01\x02\x03")
_TYPOGRAPHY = str.maketrans("‘’“”\xa0", "''\"\" ")
_CODE_STYLE = str.maketrans(dict.fromkeys("\"';,()"))


def digest(record: Record) -> str:
    said = (
        record.id,
        normalise(record.title),
        normalise(spec(record.body) if record.kind == "task" else record.body),
        record.paths,
        record.task,
        *(sorted(getattr(record, name)) for name in _FIRST_BANS),
        sorted(record.supersedes),
        record.checks if record.kind == "task" else record.extra.get("checks", ()),
        # Other kinds of ban count only where they are used, so a record without them has the digest it always had.
        *sorted((name, sorted(bans)) for name in BANS if name not in _FIRST_BANS and (bans := getattr(record, name))),
    )
    text = unicodedata.normalize("NFC", json.dumps(said, ensure_ascii=False))
    return "v1:" + sha256(text.encode("utf-8", "replace")).hexdigest()[:12]


def quote_seal(record: Record, said: str) -> dict[str, str]:
    """The header key that ties a verified quote to the rule as it was worded then."""
    both = f"{digest(record)} {normalise(said)}"
    return {SEAL: "v1:" + sha256(both.encode("utf-8", "replace")).hexdigest()[:12]}


def normalise(markdown: str) -> str:
    """The words and signs of `markdown`, without white space, bullets, emphasis, escapes or table rules."""
    text = markdown if markdown.isascii() else markdown.translate(_TYPOGRAPHY)
    text = _RULED_LINE.sub("", _without_markers(text) if _DOUBTFUL.search(text) else _MARKERS.sub("", text))
    text = _SECTION.sub(lambda name: name[0].lower(), text)
    if "```" in text or "~~~" in text:
        # Prettier restyles the code in a block that names its language.
        text = _FENCE.sub("", _CODE.sub(lambda block: block[0].translate(_CODE_STYLE), text))
    if "\\" in text:
        text = re.sub(r"\\+", r"\\", _ESCAPE.sub("", text))
    if "[" in text:
        text = _links(text)
    if "&" in text:
        import html

        text = html.unescape(text)
    if "`" in text:
        text = _SPAN.sub(lambda span: span[0].translate(_LITERAL), text)
    # Formatters swap `_` and `*`. A pair of them around words is emphasis; any other is a sign, as in a glob.
    text, removed = text.replace("_", "*"), 1
    while removed and "*" in text:
        text, removed = _EMPHASIS.subn(r"\2", text)
    return "".join(text.replace("`", "").replace("|", "").replace("'", '"').split())


def _without_markers(markdown: str) -> str:
    """A number that a wrapped sentence happens to put first on a line is text, and so is a lone bullet there."""
    lines, in_paragraph, in_list = [], False, False
    for line in markdown.split("\n"):
        text = _MARKERS.sub("", line)
        markers = line[: len(line) - len(text)].split()
        item = next((marker for marker in markers if marker[0] not in "#>"), "")
        if item and in_paragraph and not in_list and not (text.strip() and item in ("-", "*", "+", "1.", "1)")):
            text, item = line.lstrip("> \t"), ""
        heading = any(marker[0] == "#" for marker in markers)
        in_list = bool(item) or (in_list and not heading and (in_paragraph or line[:1] in ("", " ", "\t")))
        in_paragraph = (
            bool(text.strip())
            and not heading
            and not _RULED_LINE.match(line)
            and "```" not in line
            and "~~~" not in line
        )
        lines.append(_CLOSING_HASHES.sub("", text) if heading else text)
    return "\n".join(lines)


def _links(text: str) -> str:
    """Formatters sort link definitions, drop the unused, lower-case labels and re-encode targets."""
    from urllib.parse import unquote

    text = _LABEL.sub(lambda label: label[0].casefold(), text)
    defined = dict(_DEFINITION.findall(text))
    text = _TARGET.sub(lambda link: f"]({unquote(link[1])})", _DEFINITION.sub("", text)).replace("][]", "]")
    return text + "".join(label + unquote(target) for label, target in sorted(defined.items()) if label in text)
