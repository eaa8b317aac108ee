"""A package manager that a guide orders, against the repository's lock files."""

import re
from collections.abc import Iterator
from functools import cache

from teamlore.checkup.rules.prose import corrected, named, quote, standing
from teamlore.checkup.survey import Survey, folder_of, upwards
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
    in_use = cache(lambda: _in_use(survey))
    for document in standing(survey):
        folder = folder_of(document.file)
        for line in document.lines:
            text = line.text
            hinted = any(map(text.lower().__contains__, _NODE + _PYTHON))
            order = re.search(_ORDER, text) if hinted else None
            if not order or re.search(_EXCUSED, text):
                continue
            group = 1 if order[1] else 2
            name = order[group].lower()
            family = _NODE if name in _NODE else _PYTHON
            at, within = in_use()
            above = ({tool: file for tool, file in at.get(up, {}).items() if tool in family} for up in upwards(folder))
            used = next(filter(None, above), {})
            if not used or name in used or name in within.get(folder, ()):
                continue
            right, source = next(iter(used.items()))
            if re.search(rf"(?i)\b{right}\b", text):
                continue
            # Only these commands are spelled alike by every manager.
            alike = len(used) == 1 and (group == 2 or order[0].endswith(" run" if right == "uv" else (" run", "all")))
            mended = re.sub(rf"(?i)\b{name}\b", right, text)
            yield Finding(
                "wrong-package-manager", "warning", document.file, line.number,
                f"It says {name}, but {source} shows that the project uses {right}.", quote(text),
                f"Give the command for {right}.",
                corrected(document, line.number, text, mended) if alike and text.lower().count(name) == 1 else None,
            )  # fmt: skip


def _in_use(survey: Survey) -> tuple[dict[str, dict[str, str]], dict[str, set[str]]]:
    """For each folder: its managers with the file that shows each, and the managers at or below it."""
    at: dict[str, dict[str, str]] = {}
    within: dict[str, set[str]] = {}
    for file in named(survey, "package.json", *_LOCKS):
        folder, _, name = file.rpartition("/")
        stated = None if name in _LOCKS else re.search(r'"packageManager"\s*:\s*"(\w+)@', survey.read(file) or "")
        if tool := stated[1] if stated else _LOCKS.get(name):
            at.setdefault(folder, {}).setdefault(tool, file)
            for each in upwards(folder):
                within.setdefault(each, set()).add(tool)
    return at, within
