"""Guides that a host in use never loads."""

import posixpath
import re
from collections.abc import Iterator

from teamlore import hosts
from teamlore.checkup.rules.imports import reached
from teamlore.checkup.rules.prose import quote
from teamlore.checkup.survey import Document, Survey, folder_of, upwards
from teamlore.hosts.protocol import Host
from teamlore.records import guides
from teamlore.records.finding import Finding
from teamlore.text import marked_block

_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod")
_MOSTLY = 0.7
_OPENING_LINES = 20


def wrong_case(survey: Survey) -> Iterator[Finding]:
    spelled = {name.lower(): name for name in ("AGENTS.md", "SKILL.md", *map(posixpath.basename, _own_files()))}
    for file in survey.files:
        if not file.endswith((".md", ".MD", ".Md")):
            continue
        folder, _, name = file.rpartition("/")
        right = spelled.get(name.lower(), name)
        if name == right or posixpath.join(folder, right) in survey.files:
            continue
        # Elsewhere, agents.md is most often a page about agents.
        if right == "SKILL.md":
            meant = bool(re.search(r"(?:^|/)\.\w+/skills/[^/]+$", folder))
        else:
            package = any(f"{folder}/{each}" in survey.files for each in _MANIFESTS) and "doc" not in folder
            meant = not folder or f"{folder}/{right}" in _own_files() or package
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
    plain = [host for host in hosts.every() if host.AGENTS_MD_ONLY and host.AGENTS_MD_ONLY in survey.files]
    with_own = [host for host in hosts.every() if host.INSTRUCTION_FILES and not _is_told_to_read(survey, host)]
    for host in plain:
        yield from _no_agents_md(survey, host)
    for document in survey.documents:
        if posixpath.basename(document.file) != "AGENTS.md":
            continue
        if not document.record:
            for host in plain:
                yield from _only_a_pointer(document, host)
            continue
        for host in with_own:
            yield from _passed_over(survey, document, host)


def _own_files() -> list[str]:
    return [file for host in hosts.every() for file in host.INSTRUCTION_FILES]


def _is_told_to_read(survey: Survey, host: Host) -> bool:
    return bool(host.INSTRUCTION_SETTINGS) and "AGENTS.md" in (survey.read(host.INSTRUCTION_SETTINGS) or "")


def _no_agents_md(survey: Survey, host: Host) -> Iterator[Finding]:
    common = _own_files()[0]
    if common in survey.files and survey.files.isdisjoint(("AGENTS.md", host.OVERRIDE_FILE)):
        yield Finding(
            "never-loaded", "warning", common, 1,
            f"{host.TITLE} is used here, and reads only AGENTS.md.", f"{host.AGENTS_MD_ONLY}/",
            "Rename this file to AGENTS.md, and leave the line `@AGENTS.md` in its place.",
        )  # fmt: skip


def _passed_over(survey: Survey, agents: Document, host: Host) -> Iterator[Finding]:
    folder, names = posixpath.dirname(agents.file), host.INSTRUCTION_FILES
    # A personal file is ignored by git, and hides AGENTS.md all the same.
    beside = [file for name in names if survey.read(file := posixpath.join(folder, name)) is not None]
    # `init` makes such a file. It hides nothing from a host that would not read AGENTS.md without it either.
    if beside and host.INSTRUCTION_SETTINGS and all(_is_only_ours(survey.read(file) or "") for file in beside):
        return
    if beside:
        yield from _hidden_by(survey, agents, beside, host)
    elif _looks_elsewhere(survey, folder, host):
        yield Finding(
            "never-loaded", "warning", agents.file, 1,
            f"{host.TITLE} is used here and looks only for {names[0]}, so it never loads this file.", "AGENTS.md",
            f"Add {posixpath.join(folder, names[0])} with the one line `@AGENTS.md`.",
        )  # fmt: skip


def _is_only_ours(text: str) -> bool:
    return bool(marked_block.content(text)) and not marked_block.remove(text).strip()


def _looks_elsewhere(survey: Survey, folder: str, host: Host) -> bool:
    """Whether the host is in use, and would not fall back on the AGENTS.md in `folder`."""
    if host.INSTRUCTION_SETTINGS:
        return not folder and host.INSTRUCTION_SETTINGS in survey.files
    above = [file for up in upwards(folder) for name in host.INSTRUCTION_FILES if (file := posixpath.join(up, name))]
    above = [file for file in above if file in survey.files]
    # Under docs/, an AGENTS.md without a package beside it is as often a page about agents.
    page = folder.startswith("docs/")
    return (
        bool(above) and not page and not reached(survey, host, [f"{folder}/AGENTS.md"]) <= reached(survey, host, above)
    )


def _hidden_by(survey: Survey, agents: Document, own: list[str], host: Host) -> Iterator[Finding]:
    loaded = reached(survey, host, own)
    # An import that fails has a finding of its own.
    if agents.file in loaded or any(each.endswith("AGENTS.md") for each in guides.imports(survey.read(own[0]) or "")):
        return
    wanted = [passage.text for passage in agents.prose if not passage.level]
    given = {passage.text for file in loaded for passage in Document(file, survey.read(file) or "", "").prose}
    if sum(text in given for text in wanted) >= _MOSTLY * len(wanted):
        return
    file, text = own[0], survey.read(own[0]) or ""
    bridge = "@" + posixpath.relpath(f"/{agents.file}", posixpath.dirname(f"/{file}"))
    fix = f"Import it with the line `{bridge}`."
    lines = (line for passage in Document(file, text, "").prose if not passage.level for line in passage.lines)
    mention = next((line for line in lines if "AGENTS.md" in line[1]), None)
    # A file with rules of its own may send the agent there for one subject, on purpose.
    if mention and mention[0] > _OPENING_LINES and re.search(r"AGENTS\.md\W* for ", mention[1]):
        return
    if mention:
        only_points = guides.read_guide(file, marked_block.remove(text)) is None
        yield Finding(
            "never-loaded", "warning", file, mention[0],
            f"{host.TITLE} does not load a file that is only linked or named, so it starts without {agents.file}.",
            quote(mention[1]), fix, bridge if only_points else None,
        )  # fmt: skip
    elif posixpath.basename(file) not in agents.text:
        yield Finding(
            "never-loaded", "warning", file, 1,
            f"{host.TITLE} reads this file in place of {agents.file}, and never sees what that says.", agents.file, fix,
        )  # fmt: skip


def _only_a_pointer(agents: Document, host: Host) -> Iterator[Finding]:
    names = "|".join(re.escape(each.INSTRUCTION_FILES[0]) for each in hosts.every() if each.INSTRUCTION_FILES)
    for number, line in agents.prose_lines:
        if target := re.search(names, line):
            yield Finding(
                "never-loaded", "warning", agents.file, number,
                f"{host.TITLE} follows neither links nor imports, so it starts without {target[0]}.", quote(line),
                f"Move the text to {posixpath.join(folder_of(agents.file), 'AGENTS.md')}, and import that instead.",
            )  # fmt: skip
            return
