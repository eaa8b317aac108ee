"""reStructuredText as the Markdown that the reader takes, line for line."""

import re
from collections.abc import Sequence
from itertools import pairwise

from teamlore.records.adr.tables import markdown_table
from teamlore.records.adr.words import role_of

_RULE = re.compile(r"([=\-~^\"'`#*+_.:])\1{2,}")
_CODE = ("code", "code-block", "sourcecode", "parsed-literal", "math", "uml", "mermaid", "graphviz")
_SILENT = ("toctree", "contents", "include", "literalinclude", "raw", "index", "sectnum")


def to_markdown(text: str) -> str:
    lines = [line.rstrip().expandtabs() for line in text.split("\n")]
    targets = {name.lower(): url for name, url in re.findall(r"(?m)^\.\. _([^:\n]+): +(\S+)$", text)}
    styles: list[tuple[str, bool]] = []
    out: list[str] = []
    in_list = False
    while (at := len(out)) < len(lines):
        line = _named_links(lines[at], targets)
        below = lines[at + 1] if at + 1 < len(lines) else ""
        if _RULE.fullmatch(line):
            out.append("")
        elif line and _RULE.fullmatch(below) and not line.startswith(".. "):
            # A heading's level is the order in which its style first appears.
            style = (below[0], bool(at and lines[at - 1] == below and (at < 2 or not lines[at - 2])))
            styles += [] if style in styles else [style]
            out.append(f"{'#' * min(styles.index(style) + 1, 6)} {_inline(line.strip())}")
        elif re.fullmatch(r"\+[-+]+\+|=+(?: +=+)+", line):
            end = next((index for index in range(at, len(lines)) if not lines[index]), len(lines))
            out += markdown_table(_drawn_rows(lines[at:end]), end - at)[: end - at]
        elif re.match(r" *\.\.(?: |$)", line):
            out += _directive(line.strip(), _indented(lines, at))
        elif line.endswith("::"):
            out += [_line(line[:-1].rstrip(" :") + ":" * (line.strip() != "::")), *_code(_indented(lines, at))]
        else:
            listed = bool(re.match(r" *(?:[-*+]|#\.|\d+\.) ", line))
            in_list = listed or (in_list and line[:1] in ("", " "))
            term = re.fullmatch(r"\w[^:.]{0,60}", line) and re.match(r" +\w", below)
            # Outside a list, Markdown would take an indented line for code.
            out.append(_line(f"- **{line}**:" if term else line if in_list else line.lstrip()))
    return "\n".join(out)


def _indented(lines: Sequence[str], at: int) -> Sequence[str]:
    margin = " " * (len(lines[at]) - len(lines[at].lstrip()) + 1)
    ends = (index for index in range(at + 1, len(lines)) if lines[index] and not lines[index].startswith(margin))
    return lines[at + 1 : next(ends, len(lines))]


def _code(lines: Sequence[str]) -> list[str]:
    if len(lines) > 2 and not lines[0] and not lines[-1]:
        return ["~~~~~~", *(line.removeprefix("   ") for line in lines[1:-1]), "~~~~~~"]
    return [""] * len(lines)


def _directive(line: str, inside: Sequence[str]) -> list[str]:
    directive = re.match(r"\.\. +(?:\|[^|]*\| )?([\w:-]+):: *(.*)", line)
    if not directive or directive[1] in _SILENT:
        return [""] * (len(inside) + 1)
    name, argument = directive[1], _inline(directive[2])
    if name in _CODE:
        return ["", *_code(inside)]
    if name == "list-table":
        rows = re.split(r"(?m)^ *\* +(?=-)", "\n".join(inside))[1:]
        cells = [[_inline(" ".join(cell.split())) for cell in re.split(r"(?m)^ *-(?: |$)", row)[1:]] for row in rows]
        return markdown_table(cells, len(inside) + 1)[: len(inside) + 1]
    opening = {"image": f"![]({argument})", "deprecated": "Deprecated."}.get(name, argument)
    options = (re.match(r" *:([\w -]+):(?: |$)", text) for text in inside)
    body = ("" if key and not role_of(key[1]) else text for key, text in zip(options, inside, strict=True))
    return [opening, *(_line(text.strip()) for text in body)]


def _drawn_rows(lines: Sequence[str]) -> list[list[str]]:
    if lines[0][0] == "=":
        edges = [*(column.start() for column in re.finditer("=+", lines[0])), None]
        return [[_inline(line[a:b]) for a, b in pairwise(edges)] for line in lines if line.strip("=- ")]
    rows = []
    for group in re.split(r"(?m)^\+[-=+]+$", "\n".join(lines)):
        parts = [line.strip("|").split("|") for line in group.split("\n") if line]
        rows.append([_inline(" ".join(" ".join(cell).split())) for cell in zip(*parts, strict=False)])
    return [row for row in rows if row]


def _line(line: str) -> str:
    line = re.sub(r"^:([^:`]{1,40}):(?: +|$)", r"- \1: ", line)
    return _inline(re.sub(r"^( *)#\. ", r"\g<1>1. ", line))


def _named_links(line: str, targets: dict[str, str]) -> str:
    def inline(link: re.Match[str]) -> str:
        name = link[1] or link[2]
        return f"`{name} <{targets[name.lower()]}>`_" if name.lower() in targets else link[0]

    return re.sub(r"`([^`<>]+)`_\b|(?<![\w-])([\w-]+)_\b", inline, line[:3000])


def _inline(text: str) -> str:
    text = re.sub(r":(?:strike|del):`([^`]*)`", r"~~\1~~", text[:3000])
    text = re.sub(r":(doc|ref):`(?:([^`<>]*)<)?([^`<>]+)>?`", _reference, text)
    text = re.sub(r"`([^`<>]*)<([^`<>]+)>`__?", lambda link: f"[{link[1].strip() or link[2]}]({link[2]})", text)
    text = re.sub(r"`([^`]+)`__?(?!\w)", r"\1", text)
    return re.sub(r"(?<!\w):[\w-]+:(?=`)", "", text).replace("``", "`")


def _reference(role: re.Match[str]) -> str:
    target = role[3].replace(" ", "-") + (".rst" if role[1] == "doc" else "")
    return f"[{(role[2] or role[3]).strip()}]({target})"
