"""A version that a guide states, against the one that the repository's own files set."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from teamlore.checkup.rules.prose import corrected, folder_of, named, quote, standing
from teamlore.checkup.survey import Survey, upwards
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
    facts = cache(lambda tool: _facts(survey, tool))
    for document in standing(survey):
        for number, line in document.prose_lines:
            claims = list(re.finditer(_CLAIM, line)) if re.search(r" [*`(v>=≥]*\d", line) else []
            for claim in claims if claims and not re.search(_ELSEWHEN, line) else ():
                tool, stated, least = claim[1].lower(), _parts(claim[3]), bool(claim[2] or claim[4])
                # "Go 2 levels up" and "Python 3" name no release.
                if tool in ("go", "rust", "python", "ruby") and len(stated) < 2:
                    continue
                if sum(other[1].lower() == tool for other in claims) > 1:
                    continue
                folder = folder_of(document.file)
                at, within = facts(tool)
                nearest = next((at[each] for each in upwards(folder) if each in at), [])
                groups = [nearest, *within.get(folder, {}).values()] if nearest else within.get(folder, {}).values()
                against = [_against(stated, least, group) for group in groups]
                if against and all(against) and (fact := against[0]):
                    actual = ".".join(map(str, fact.version))
                    right = ".".join(map(str, fact.version[: len(stated)]))
                    yield Finding(
                        "wrong-version", "warning", document.file, number,
                        f"It says {claim[1]} {claim[3]}, but {fact.file} {'needs' if fact.least else 'has'} {actual}.",
                        quote(line), f"Correct the version, or leave it to {fact.file}.",
                        corrected(document, number, line, line[: claim.start(3)] + right + line[claim.end(3) :]),
                    )  # fmt: skip


def _against(stated: tuple[int, ...], least: bool, facts: list[_Fact]) -> _Fact | None:
    """The fact that contradicts a stated version, unless another bears it out."""
    wrong = None
    for fact in facts:
        ours, theirs = stated[: len(fact.version)], fact.version[: len(stated)]
        if ours == theirs:
            return None
        if ours < theirs if fact.least else (ours > theirs or not least):
            wrong = wrong or fact
    return wrong


def _facts(survey: Survey, tool: str) -> tuple[dict[str, list[_Fact]], dict[str, dict[object, list[_Fact]]]]:
    """The facts in each folder, and the distinct sets of facts at or below each folder."""
    at: dict[str, list[_Fact]] = {}
    for fact in _dependencies(survey, _PACKAGES[tool]) if tool in _PACKAGES else _settings(survey, tool):
        at.setdefault(fact.file.rpartition("/")[0], []).append(fact)
    within: dict[str, dict[object, list[_Fact]]] = {}
    for folder, facts in at.items():
        for each in upwards(folder):
            within.setdefault(each, {}).setdefault(tuple(fact[:2] for fact in facts), facts)
    return at, within


def _settings(survey: Survey, tool: str) -> Iterator[_Fact]:
    for name, pattern, least in _LANGUAGES[tool]:
        for file in named(survey, name):
            for number in re.findall(pattern, survey.read(file) or "", re.M):
                yield _Fact(_parts(number), least, file)


def _dependencies(survey: Survey, package: str) -> Iterator[_Fact]:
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
