"""A package manager that a guide orders, against the repository's lock files."""

import re
from collections.abc import Iterator

from teamlore.checkup.rules.prose import corrected, named, quote, standing
from teamlore.checkup.survey import Survey
from teamlore.records.finding import Finding

_LOCKS = {
    "package-lock.json": "npm", "npm-shrinkwrap.json": "npm", "yarn.lock": "yarn", "pnpm-lock.yaml": "pnpm",
    "bun.lock": "bun", "bun.lockb": "bun",
    "uv.lock": "uv", "poetry.lock": "poetry", "Pipfile.lock": "pipenv", "pdm.lock": "pdm",
}  # fmt: skip
_NODE = ("npm", "yarn", "pnpm", "bun")
_PYTHON = ("uv", "poetry", "pipenv", "pdm")
_NAME = "|".join(_NODE + _PYTHON)
# Installing a named package may be advice to the project's users. Bun and uv also run what others installed.
_ORDER = (
    rf"(?<![\w/.-])({_NAME}) (?:(?:install|ci|sync)(?= *(?:$|[`#&;]|--frozen))"
    r"|(?<!bun )(?<!uv )(?:run|test|build|dev|lint|start)\b)"
    rf"|(?i:\buses? |package manager\W{{1,5}}(?:is )?)[*`]*((?i:{_NAME}))[*`]*(?=$|[.,;]| (?:for|as|to|only)\b)"
)
_EXCUSED = r"(?i)\b(?:not|never|no|avoid|instead|if|or|e\.g|was|formerly|global\w*|publish\w*|users?)\b|n't|❌"


def wrong_managers(survey: Survey) -> Iterator[Finding]:
    in_use = dict(_in_use(survey))
    for document in standing(survey) if in_use else ():
        for number, text in (line for passage in document.passages for line in passage.lines):
            if not (order := re.search(_ORDER, text)) or re.search(_EXCUSED, text):
                continue
            name = (order[1] or order[2]).lower()
            used = [tool for tool in (_NODE if name in _NODE else _PYTHON) if tool in in_use]
            if len(used) != 1 or used[0] in re.findall(r"\w+", f"{name} {text.lower()}"):
                continue
            # Only these commands are spelled alike by every manager.
            alike = order[2] or order[0].endswith(" run" if used == ["uv"] else (" run", "all"))
            mended = corrected(document, number, text, re.sub(rf"(?i)\b{name}\b", used[0], text))
            yield Finding(
                "wrong-package-manager", "warning", document.file, number,
                f"It says {name}, but {in_use[used[0]]} shows that the project uses {used[0]}.", quote(text),
                f"Give the command for {used[0]}.", mended if alike and text.lower().count(name) == 1 else None,
            )  # fmt: skip


def _in_use(survey: Survey) -> Iterator[tuple[str, str]]:
    """Each manager that any part of the repository uses, with a file that shows it."""
    for file in named(survey, "package.json", *_LOCKS):
        if tool := _LOCKS.get(file.rpartition("/")[2]):
            yield tool, file
        elif stated := re.search(r'"packageManager"\s*:\s*"(\w+)@', survey.read(file) or ""):
            yield stated[1], file
