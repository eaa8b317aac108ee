"""Guides that a host in use never loads."""

import os
import posixpath
import re
from collections.abc import Iterator

from teamlore.checkup.rules.prose import passages, quote
from teamlore.checkup.survey import Document, Survey, folder_of, upwards
from teamlore.records import guides
from teamlore.records.finding import Finding
from teamlore.text import marked_block

_SPELLED = {name.lower(): name for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "CLAUDE.local.md", "SKILL.md")}
_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod")
# Each host that reads a file of its own in place of AGENTS.md.
_OWN_FILES = {"Claude Code": ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), "Gemini CLI": ("GEMINI.md",)}
_MOSTLY = 0.7
_OPENING_LINES = 20
_IMPORT_DEPTH = 5


def wrong_case(survey: Survey) -> Iterator[Finding]:
    for file in survey.files:
        if not file.endswith((".md", ".MD", ".Md")):
            continue
        folder, _, name = file.rpartition("/")
        right = _SPELLED.get(name.lower(), name)
        if name == right or posixpath.join(folder, right) in survey.files:
            continue
        # Elsewhere, agents.md is most often a page about agents.
        if right == "SKILL.md":
            meant = bool(re.search(r"(?:^|/)\.\w+/skills/[^/]+$", folder))
        else:
            package = any(f"{folder}/{each}" in survey.files for each in _MANIFESTS) and "doc" not in folder
            meant = folder in ("", ".claude") or package
        if meant:
            yield Finding(
                "never-loaded", "warning" if folder and right != "SKILL.md" else "error", file, 1,
                f"Hosts look for {right}, and do not find {name} where letter case counts, as on Linux.", name,
                f"Rename it to {right} with `git mv`.",
            )  # fmt: skip


def untriggered(survey: Survey) -> Iterator[Finding]:
    for document in survey.documents:
        record = document.record
        if not record or record.kind != "guide" or record.why:
            continue
        if document.type == "skill" and document.file.endswith("SKILL.md"):
            yield Finding(
                "never-loaded", "warning", document.file, 1,
                "The skill has no description, which is what an agent chooses a skill by.", quote(record.title),
                "Add `description:` to its front matter, saying when to use it.",
            )  # fmt: skip
        elif "manual" in record.extra and not document.file.lower().endswith("/readme.md"):
            yield Finding(
                "never-loaded", "warning", document.file, 1,
                "Nothing triggers this Cursor rule, so it loads only when someone mentions it.", quote(record.title),
                "Give it `globs`, a `description` or `alwaysApply: true`, in a file that ends in .mdc.",
            )  # fmt: skip


def hidden_agents_files(survey: Survey) -> Iterator[Finding]:
    hosts = dict(_OWN_FILES)
    if "AGENTS.md" in (survey.read(".gemini/settings.json") or ""):
        del hosts["Gemini CLI"]
    if {".codex", "CLAUDE.md"} <= survey.files and survey.files.isdisjoint(("AGENTS.md", "AGENTS.override.md")):
        yield Finding(
            "never-loaded", "warning", "CLAUDE.md", 1, "Codex is used here, and reads only AGENTS.md.", ".codex/",
            "Rename this file to AGENTS.md, and leave the line `@AGENTS.md` in its place.",
        )  # fmt: skip
    for document in survey.documents:
        folder, _, name = document.file.rpartition("/")
        if name != "AGENTS.md":
            continue
        if not document.record:
            yield from _pointer_for_codex(survey, document)
            continue
        for host, names in hosts.items():
            # CLAUDE.local.md is ignored by git, and hides AGENTS.md all the same.
            beside = [file for each in names if survey.read(file := posixpath.join(folder, each)) is not None]
            if beside:
                yield from _hidden_by(survey, document, beside, host)
            elif _looks_elsewhere(survey, folder, host):
                yield Finding(
                    "never-loaded", "warning", document.file, 1,
                    f"{host} is used here and looks only for {names[0]}, so it never loads this file.", name,
                    f"Add {posixpath.join(folder, names[0])} with the one line `@AGENTS.md`.",
                )  # fmt: skip


def _looks_elsewhere(survey: Survey, folder: str, host: str) -> bool:
    """Whether the host is in use, and would not fall back on the AGENTS.md in `folder`."""
    if host == "Gemini CLI":
        return not folder and ".gemini/settings.json" in survey.files
    above = [file for up in upwards(folder) for name in _OWN_FILES[host] if (file := posixpath.join(up, name))]
    above = [file for file in above if file in survey.files]
    # Under docs/, an AGENTS.md without a package beside it is as often a page about agents.
    page = folder.startswith("docs/")
    return bool(above) and not page and _real(survey, f"{folder}/AGENTS.md") not in _loaded(survey, above)


def _hidden_by(survey: Survey, agents: Document, own: list[str], host: str) -> Iterator[Finding]:
    loaded = _loaded(survey, own)
    if _real(survey, agents.file) in loaded:
        return
    wanted = [passage.text for passage in passages(agents) if not passage.level]
    given = {passage.text for text in loaded.values() for passage in passages(Document("", text, ""))}
    if sum(text in given for text in wanted) >= _MOSTLY * len(wanted):
        return
    file, text = own[0], survey.read(own[0]) or ""
    bridge = "@" + posixpath.relpath(f"/{agents.file}", posixpath.dirname(f"/{file}"))
    fix = f"Import it with the line `{bridge}`."
    mention = next((each for each in Document(file, text, "").prose_lines if _mentions(each[1])), None)
    # A file with rules of its own may send the agent there for one subject, on purpose.
    if mention and mention[0] > _OPENING_LINES and re.search(r"AGENTS\.md\W* for ", mention[1]):
        return
    if mention:
        only_points = guides.read_guide(file, marked_block.remove(text)) is None
        yield Finding(
            "never-loaded", "warning", file, mention[0],
            f"{host} does not load a file that is only linked or named, so it starts without {agents.file}.",
            quote(mention[1]), fix, bridge if only_points else None,
        )  # fmt: skip
    elif posixpath.basename(file) not in agents.text:
        yield Finding(
            "never-loaded", "warning", file, 1,
            f"{host} reads this file in place of {agents.file}, and never sees what that says.", agents.file, fix,
        )  # fmt: skip


def _mentions(line: str) -> bool:
    return "AGENTS.md" in line and not line.startswith("#")


def _pointer_for_codex(survey: Survey, agents: Document) -> Iterator[Finding]:
    for number, line in agents.prose_lines if ".codex" in survey.files else ():
        if target := re.search(r"(?:CLAUDE|GEMINI)\.md", line):
            yield Finding(
                "never-loaded", "warning", agents.file, number,
                f"Codex follows neither links nor imports, so it starts without {target[0]}.", quote(line),
                f"Move the text to {posixpath.join(folder_of(agents.file), 'AGENTS.md')}, and import that instead.",
            )  # fmt: skip
            return


def _loaded(survey: Survey, files: list[str]) -> dict[str, str]:
    """The text of these files and of all that they import, by real path."""
    texts: dict[str, str] = {}
    for _ in range(_IMPORT_DEPTH + 1):
        fresh = {file: survey.read(file) or "" for file in files if _real(survey, file) not in texts}
        texts |= {_real(survey, file): text for file, text in fresh.items()}
        files = [
            posixpath.normpath(posixpath.join(posixpath.dirname(file), name))
            for file, text in fresh.items()
            for name in (guides.imports(text) if "@" in text else ())
        ]
    return texts


def _real(survey: Survey, file: str) -> str:
    return os.path.realpath(os.path.join(survey.root, file))
