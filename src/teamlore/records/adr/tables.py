"""Rows of cells as a Markdown table, for the converters."""

from collections.abc import Sequence


def markdown_table(rows: Sequence[Sequence[str]], height: int) -> list[str]:
    """Padded to `height` lines, so that what follows keeps its line number."""
    lines = ["| " + " | ".join(cell.strip().replace("|", "\\|") for cell in row) + " |" for row in rows]
    if rows:
        lines.insert(1, "|" + "-|" * len(rows[0]))
    return lines + [""] * (height - len(lines))
