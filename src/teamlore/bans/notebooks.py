"""The code in a Jupyter notebook."""

import json
from typing import Any


def code(notebook: str) -> list[tuple[int, str]]:
    """Each line of the code cells, with the line of the file that holds it."""
    stored = [line.strip().removesuffix(",") for line in notebook.split("\n")]
    numbers = {line: number for number, line in enumerate(stored, 1)}
    sources = (_source(cell) for cell in _cells(notebook) if cell.get("cell_type") == "code")
    lines = (line for source in sources for line in source.splitlines(keepends=True))
    return [(numbers.get(json.dumps(line, ensure_ascii=False), 1), line.rstrip("\r\n")) for line in lines]


def with_cell(notebook: str, source: str, name: str, kind: str) -> tuple[str, str]:
    """Two notebooks of one cell each: the cell that an edit replaces, if it names one, and what it writes."""
    cells = enumerate(_cells(notebook))
    old = next((cell for at, cell in cells if name in (cell.get("id"), f"cell-{at}")), {})
    return _alone(old.get("cell_type", "code"), _source(old)), _alone(kind or old.get("cell_type", "code"), source)


def _alone(kind: str, source: str) -> str:
    # The indent gives each line of the source a line of its own, as Jupyter does.
    cell = {"cell_type": kind, "source": source.splitlines(keepends=True)}
    return json.dumps({"cells": [cell]}, indent=1, ensure_ascii=False)


def _source(cell: dict[str, Any]) -> str:
    return "".join(map(str, cell.get("source") or ()))


def _cells(notebook: str) -> list[dict[str, Any]]:
    try:
        return [cell for cell in json.loads(notebook)["cells"] if isinstance(cell, dict)]
    except (ValueError, TypeError, KeyError):
        return [{"cell_type": "code", "source": notebook.replace('"', "")}]  # A fragment, or a damaged file.
