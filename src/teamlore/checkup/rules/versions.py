"""A version that a guide states, against the one that the repository's own files set."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from teamlore.checkup.rules.prose import corrected, named, quote, standing
from teamlore.checkup.survey import Document, Survey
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


class _Fact(NamedTuple):
    version: tuple[int, ...]
    least: bool
    file: str


def wrong_versions(survey: Survey) -> Iterator[Finding]:
    facts = cache(lambda tool: list(_dependencies(survey, tool) if tool in _PACKAGES else _settings(survey, tool)))
    for document in standing(survey):
        for number, line in document.prose_lines:
            for claim in _claims(line):
                # It may speak of any part of the repository, so it is wrong only if every fact is against it.
                known = facts(claim[1].lower())
                if known and not any(_bears_out(fact, claim) for fact in known):
                    yield _finding(document, number, claim, min(known, key=lambda fact: fact.file.count("/")))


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


def _finding(document: Document, number: int, claim: re.Match[str], fact: _Fact) -> Finding:
    line, actual = claim.string, ".".join(map(str, fact.version))
    right = ".".join(map(str, fact.version[: len(_parts(claim[3]))]))
    return Finding(
        "wrong-version", "warning", document.file, number,
        f"It says {claim[1]} {claim[3]}, but {fact.file} {'needs' if fact.least else 'has'} {actual}.",
        quote(line), f"Correct the version, or leave it to {fact.file}.",
        corrected(document, number, line, line[: claim.start(3)] + right + line[claim.end(3) :]),
    )  # fmt: skip


def _bears_out(fact: _Fact, claim: re.Match[str]) -> bool:
    stated = _parts(claim[3])
    ours, theirs = stated[: len(fact.version)], fact.version[: len(stated)]
    # Either side may give only the least that works, and then a higher version on the other side agrees.
    return ours == theirs or (ours > theirs if fact.least else bool(claim[2] or claim[4]) and ours < theirs)


def _settings(survey: Survey, tool: str) -> Iterator[_Fact]:
    for name, pattern, least in _LANGUAGES[tool]:
        for file in named(survey, name):
            for number in re.findall(pattern, survey.read(file) or "", re.M):
                yield _Fact(_parts(number), least, file)


def _dependencies(survey: Survey, tool: str) -> Iterator[_Fact]:
    package = _PACKAGES[tool]
    for file in named(survey, "package.json"):
        text = survey.read(file) or ""
        try:
            manifest = json.loads(text) if f'"{package}"' in text else {}
            wanted = {**manifest.get("devDependencies", {}), **manifest.get("dependencies", {})}.get(package)
        except (ValueError, TypeError, AttributeError, RecursionError):
            continue
        # A range leaves the minor version to the lock file.
        if major := re.fullmatch(r"[~^]?(\d+)[\w.-]*", str(wanted)):
            yield _Fact(_parts(major[1]), False, file)


def _parts(number: str) -> tuple[int, ...]:
    return tuple(int(part[:9]) for part in number.split("."))
