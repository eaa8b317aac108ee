"""The versions and package managers that a guide states, against those that the repository's own files set."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from teamlore.checkup.survey import Survey
from teamlore.checkup.tree import Tree
from teamlore.records.finding import Finding

_NUMBER = r"(\d+(?:\.\d+){0,2})"
# For each language: a file, where its version stands, and whether that is only the least that works.
_LANGUAGES = {
    "node": (
        (".nvmrc", rf"\Av?{_NUMBER}", False),
        (".node-version", rf"\Av?{_NUMBER}", False),
        (".tool-versions", rf"^nodejs +{_NUMBER}", False),
        ("package.json", rf'"engines"\s*:\s*\{{[^}}]*"node"\s*:\s*"(?:>=|\^|~)? ?{_NUMBER}', True),
    ),
    "python": (
        (".python-version", rf"^{_NUMBER}", False),
        (".tool-versions", rf"^python +{_NUMBER}", False),
        ("pyproject.toml", rf"""^(?:requires-)?python *= *["'](?:>=|~=|\^) ?{_NUMBER}""", True),
    ),
    "go": (("go.mod", rf"^go {_NUMBER}", True),),
    "ruby": ((".ruby-version", rf"\A(?:ruby-)?{_NUMBER}", False), (".tool-versions", rf"^ruby +{_NUMBER}", False)),
    "rust": (
        ("rust-toolchain.toml", rf'^channel *= *"{_NUMBER}', False),
        ("Cargo.toml", rf'^rust-version *= *"{_NUMBER}', True),
    ),
    "pnpm": (("package.json", rf'"packageManager"\s*:\s*"pnpm@{_NUMBER}', False),),
    "yarn": (("package.json", rf'"packageManager"\s*:\s*"yarn@{_NUMBER}', False),),
}
_PACKAGES = {
    "react": "react", "next.js": "next", "vue": "vue", "nuxt": "nuxt", "svelte": "svelte", "angular": "@angular/core",
    "typescript": "typescript", "tailwind": "tailwindcss", "vite": "vite", "express": "express", "eslint": "eslint",
    "electron": "electron", "astro": "astro", "prisma": "prisma", "jest": "jest", "vitest": "vitest", "zod": "zod",
}  # fmt: skip
_CLAIM = (
    rf"(?i)(?<![\w/@.-])({'|'.join(map(re.escape, (*_LANGUAGES, *_PACKAGES)))})(?:\.?js| ?css)?[*`:]* [*`(]*"
    rf"(?:version )?(>= ?|≥ ?)?v?{_NUMBER}(?:\.x)?(?!\.?\w|-)(\+| or (?:higher|later|newer|above))?"
)
# A line about the past, the future or someone else's set-up names other versions on purpose.
_ELSEWHEN = (
    r"(?i)\b(?:not|no|never|avoid|since|before|until|was|were|if|when|from|legacy|old|older|e\.g|example|bad|good"
    r"|(?:drop|migrat|upgrad|introduc|add|remov|deprecat|compatib|break|broke|fail|bug|support)\w*)\b|n't"
    r"|\b(?:(?:another|other|separate|sibling|different|their|external)(?: \w+)? (?:repo|project|service|system|team)"
    r"|upstream|downstream|third-party|elsewhere|(?:its|their) own repo|in the (?!same|main|current|root)[\w-]+ repo)"
    r"|\d(?:,| and| or| to| ?[-–/]) ?v?\d"
)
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


class _Fact(NamedTuple):
    version: tuple[int, ...]
    least: bool
    file: str


def wrong_versions(survey: Survey) -> Iterator[Finding]:
    facts = cache(lambda tool: list(_facts(survey.tree, tool)))
    for document in survey.standing:
        for number, claim in ((at, each) for at, text in document.prose_lines for each in _claims(text)):
            # It may speak of any part of the repository, so it is wrong only if every fact is against it.
            line, known = claim.string, facts(claim[1].lower())
            if not known or any(_bears_out(fact, claim) for fact in known):
                continue
            fact = min(known, key=lambda fact: fact.file.count("/"))
            parts, verb = list(map(str, fact.version)), "needs" if fact.least else "has"
            right = ".".join(parts[: len(_parts(claim[3]))])
            mended = document.corrected(number, line, line[: claim.start(3)] + right + line[claim.end(3) :])
            message = f"It says {claim[1]} {claim[3]}, but {fact.file} {verb} {'.'.join(parts)}."
            fix = f"Correct the version, or leave it to {fact.file}."
            yield document.at(number, line).finding("wrong-version", message, fix, mended)


def _claims(line: str) -> Iterator[re.Match[str]]:
    """Each tool for which the line states one release."""
    claims = list(re.finditer(_CLAIM, line))
    if not claims or re.search(_ELSEWHEN, line):
        return
    tools = [claim[1].lower() for claim in claims]
    for tool, claim in zip(tools, claims, strict=True):
        # "Go 2 levels up" and "Python 3" name no release.
        if tools.count(tool) == 1 and (tool not in ("go", "rust", "python", "ruby") or "." in claim[3]):
            yield claim


def _bears_out(fact: _Fact, claim: re.Match[str]) -> bool:
    stated = _parts(claim[3])
    ours, theirs = stated[: len(fact.version)], fact.version[: len(stated)]
    # Either side may give only the least that works, and then a higher version on the other side agrees.
    return ours == theirs or (ours > theirs if fact.least else bool(claim[2] or claim[4]) and ours < theirs)


def _facts(tree: Tree, tool: str) -> Iterator[_Fact]:
    # A range leaves the minor version to the lock file.
    declared = rf'"(?:devD|d)ependencies"\s*:\s*\{{[^}}]*"{_PACKAGES.get(tool)}"\s*:\s*"[~^]?(\d+)[\w.-]*"'
    for name, pattern, least in _LANGUAGES.get(tool, [("package.json", declared, False)]):
        for file in tree.named(name):
            for number in re.findall(pattern, tree.read(file) or "", re.M):
                yield _Fact(_parts(number), least, file)


def _parts(number: str) -> tuple[int, ...]:
    return tuple(int(part[:9]) for part in number.split("."))


def wrong_managers(survey: Survey) -> Iterator[Finding]:
    in_use = dict(_managers(survey.tree))
    for document in survey.standing if in_use else ():
        for number, text in (line for passage in document.passages for line in passage.lines):
            # What stands in brackets is a remark, and no order.
            if not (order := re.search(_ORDER, re.sub(r" \([^()]*\)", "", text))) or re.search(_EXCUSED, text):
                continue
            name = (order[1] or order[2]).lower()
            used = [tool for tool in (_NODE if name in _NODE else _PYTHON) if tool in in_use]
            if len(used) != 1 or used[0] in re.findall(r"\w+", f"{name} {text.lower()}"):
                continue
            # Only these commands are spelled alike by every manager.
            alike = order[2] or order[0].endswith(" run" if used == ["uv"] else (" run", "all"))
            swapped = re.sub(rf"(?i)\b{name}\b", used[0], text)
            mended = document.corrected(number, text, swapped) if alike and text.lower().count(name) == 1 else None
            message = f"It says {name}, but {in_use[used[0]]} shows that the project uses {used[0]}."
            fix = f"Give the command for {used[0]}."
            yield document.at(number, text).finding("wrong-package-manager", message, fix, mended)


def _managers(tree: Tree) -> Iterator[tuple[str, str]]:
    """Each manager that any part of the repository uses, with a file that shows it."""
    for file in tree.named("package.json", *_LOCKS):
        if tool := _LOCKS.get(file.rpartition("/")[2]):
            yield tool, file
        elif stated := re.search(r'"packageManager"\s*:\s*"(\w+)@', tree.read(file) or ""):
            yield stated[1], file
