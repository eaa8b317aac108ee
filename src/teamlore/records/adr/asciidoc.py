"""AsciiDoc as the Markdown that the reader takes, line for line."""

import re
from collections.abc import Mapping, Sequence

from teamlore.records.adr.tables import markdown_table
from teamlore.records.adr.words import role_of

_DELIMITER = r"-{4,}|\.{4,}|/{4,}|\+{4,}|```.*|\|={3,}"
_SILENT = r"//.*|\[[^\[\]]*\]|\[\[[^\[\]]*\]\]|={4,}|\*{4,}|_{4,}|--|\+|<<<|(?:include|ifn?def|ifeval|endif|toc)::.*"


def to_markdown(text: str) -> str:
    lines = [line.rstrip() for line in text.split("\n")]
    attributes: dict[str, str] = {}
    out: list[str] = []
    at = 0
    while at < len(lines):
        line, end = lines[at], at
        above = lines[at - 1] if at else ""
        if re.fullmatch(r"={3,}|-{3,}|~{3,}", line) and re.match(r"\w", above) and abs(len(above) - len(line)) < 2:
            # The older way to write a heading.
            out[-1:] = [f"{'#' * ('=-~'.index(line[0]) + 1)} {out[-1]}", ""]
        elif re.fullmatch(_DELIMITER, line):
            closer = "```" if line[0] == "`" else line
            end = next((index for index in range(at + 1, len(lines)) if lines[index] == closer), len(lines))
            out += _delimited(line, above, lines[at + 1 : end], attributes)
        elif entry := re.fullmatch(r":([\w-]+):(?: +(.*))?", line):
            attributes[entry[1]] = _inline(entry[2] or "", attributes)
            out.append(_attribute(entry[1], attributes[entry[1]]))
        elif len(out) and above.startswith("= ") and re.fullmatch(r"[^:<>]+ <[^<>]+@[^<>]+>", line):
            out.append(f"- Author: {line.partition(' <')[0]}")
        else:
            out.append(_line(line, attributes))
        at = end + 1
    return "\n".join(out)


def _attribute(name: str, value: str) -> str:
    name = re.sub(r"^(?:page|adr)-|^rev(?=date)", "", name)
    if name == "draft" and value != "false":
        return "- Status: draft"
    # The others are settings for the renderer.
    return f"- {name.capitalize()}: {value}" if role_of(name) else ""


def _delimited(opener: str, above: str, inside: Sequence[str], attributes: Mapping[str, str]) -> list[str]:
    if opener[0] == "/":
        return [""] * (len(inside) + 2)
    if opener[0] != "|":
        return ["~~~~~~", *inside, "~~~~~~"]
    bar = r"(?<!\\)(?:(?<!\S)[ahms])?\|"
    cells = [_inline(" ".join(cell.split()), attributes) for cell in re.split(bar, "\n".join(inside))[1:]]
    width = next((line.count("|") for line in inside if "|" in line), 1)
    if columns := re.search(r'cols=(?:"([^"]*)"|(\d))', above):
        spec = columns[1] or columns[2] or ""
        count = re.fullmatch(r"(\d\d?)(?:\*[^,]*)?", spec)
        width = int(count[1]) if count else len(re.split("[,;]", spec))
    elif width == 1:
        width = max("\n".join(inside).strip().partition("\n\n")[0].count("|"), 2)
    width = max(width, 1)
    return markdown_table([cells[at : at + width] for at in range(0, len(cells), width)], len(inside) + 2)


def _line(line: str, attributes: Mapping[str, str]) -> str:
    if re.fullmatch(_SILENT, line):
        return ""
    if heading := re.match(r"(={1,6}) +(.*)", line):
        return f"{'#' * len(heading[1])} {_inline(heading[2], attributes)}"
    if item := re.match(r" *(\*{1,5}|\.{1,5}|-) +(.*)", line):
        text = re.sub(r"^\[\*\]", "[x]", item[2])
        return f"{'   ' * (len(item[1]) - 1)}{'1.' if item[1][0] == '.' else '-'} {_inline(text, attributes)}"
    if term := re.fullmatch(r"(\S.{0,80}?)::(?: +(.*))?", line):
        name, rest = term[1].strip("*"), _inline(term[2] or "", attributes)
        return f"**{name}:** {rest}" if role_of(name) else f"- **{name}**: {rest}"
    if caption := re.match(r"\.(\w.*)", line):
        return f"**{caption[1]}**"
    return _inline(line, attributes)


def _inline(text: str, attributes: Mapping[str, str]) -> str:
    text = re.sub(r"\{([\w-]+)\}", lambda name: attributes.get(name[1], name[0]), text[:3000])[:3000]
    text = re.sub(r"\[\.?line-through\][#*]{1,2}([^#*]*)[#*]{1,2}", r"~~\1~~", text.removesuffix(" +"))
    text = re.sub(r"\[\.?[\w.-]+\]#([^#]*)#", r"\1", text)
    text = re.sub(r"(?<![\w*])\*(?=[^\s*])([^*]+)\*(?![\w*])", r"**\1**", text)
    text = re.sub(r"\bimage::?([^\s\[]+)\[([^\[\]]*)\]", r"![\2](\1)", text)
    link = r"\b(?:link:|xref:|(?=https?://))([^\s\[]+)\[([^\[\]]*)\]"
    text = re.sub(link, lambda found: f"[{found[2] or found[1]}]({found[1]})", text)
    return re.sub(r"<<([^\s,<>]+)(?:, *([^<>]*))?>>", lambda found: f"[{found[2] or found[1]}]({found[1]})", text)
