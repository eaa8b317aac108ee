"""The HTML that records use for their headers: tables, notices and badges."""

import re

_TABLE = re.compile(r"(?is)<table\b(?:(?!</?table\b).)*+</table>")
_LAYOUT = r"(?i)</?(?:table|t[rdh]|thead|tbody|div|p|blockquote|center|aside|details|summary|ul|li|h\d)\b[^<>]*>"


def join_tables(text: str) -> str:
    """Each table on one line, because Markdown would cut it at a blank one. Later lines keep their numbers."""
    return _TABLE.sub(lambda table: table[0].replace("\n", " ") + "\n" * table[0].count("\n"), text)


def table_rows(html: str) -> list[list[str]]:
    rows = (re.split(r"(?i)<t[dh]\b[^<>]*>", row)[1:] for row in re.split(r"(?i)<tr\b[^<>]*>", html))
    return [[_inline(re.split(r"(?i)</t[dh]>", cell)[0]) for cell in row] for row in rows if row]


def paragraphs(html: str) -> list[str]:
    if re.match(r"(?i)\s*<(?:!|\?|pre|script|style)", html):
        return []
    return [text for part in re.split(_LAYOUT, html) if (text := _inline(part))]


def _inline(html: str) -> str:
    html = re.sub(r"(?i)<img\b[^<>]*?src=[\"']([^\"'<>]*)[^<>]*>", r"![](\1)", html[:3000])
    html = re.sub(r"(?i)<a\b[^<>]*?href=[\"']([^\"'<>]*)[^<>]*>([^<>]*)</a>", r"[\2](\1)", html)
    return " ".join(re.sub(r"(?i)</?(?:b|strong)>", "**", re.sub(_LAYOUT, " ", html)).split())
