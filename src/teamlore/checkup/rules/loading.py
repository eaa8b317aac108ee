"""Guides that a host in use never loads."""

import posixpath
import re
from collections.abc import Iterator

from teamlore import hosts
from teamlore.checkup import imports
from teamlore.checkup.document import Document, Spot
from teamlore.checkup.survey import Survey
from teamlore.checkup.tree import Tree, folder_of, join, upwards
from teamlore.hosts.protocol import Host
from teamlore.records import guides
from teamlore.records.finding import Finding
from teamlore.text import marked_block

_CODE = "never-loaded"
_MOSTLY = 0.7
_OPENING_LINES = 20


def never_loaded(survey: Survey) -> Iterator[Finding]:
    own_files = [file for host in hosts.every() for file in host.INSTRUCTION_FILES]
    yield from _wrong_case(survey.tree, own_files)
    yield from _untriggered(survey)
    yield from imports.unloaded(survey)
    written = [each for each in survey.standing if posixpath.basename(each.file) == "AGENTS.md"]
    for host in hosts.every():
        if host.AGENTS_MD_ONLY in survey.tree.files:
            yield from _not_in_agents_md(survey, host, own_files[0], written)
        is_told = host.INSTRUCTION_SETTINGS and "AGENTS.md" in (survey.tree.read(host.INSTRUCTION_SETTINGS) or "")
        for agents in written if host.INSTRUCTION_FILES and not is_told else ():
            yield from _passed_over(survey, agents, host) if agents.record else ()


def _wrong_case(tree: Tree, own_files: list[str]) -> Iterator[Finding]:
    for right in {"AGENTS.md", "SKILL.md", *map(posixpath.basename, own_files)}:
        for file in tree.ending_in(right):
            folder, _, name = file.rpartition("/")
            # Elsewhere, agents.md is most often a page about agents.
            is_sure = re.search(r"(?:^|/)\.\w+/skills/[^/]+$", folder) if right == "SKILL.md" else not folder
            if (is_sure or f"{folder}/{right}" in own_files) and join(folder, right) not in tree.files:
                message = f"Hosts look for {right}, and do not find {name} where letter case counts, as on Linux."
                fix = f"Rename it to {right} with `git mv`."
                yield Finding(_CODE, "error" if is_sure else "warning", file, 1, message, name, fix)


def _untriggered(survey: Survey) -> Iterator[Finding]:
    for record in (each.record for each in survey.of_type("skill", "rule") if each.record and not each.record.why):
        if record.type == "skill" and record.file.endswith("SKILL.md"):
            message = "The skill has no description, which is what an agent chooses a skill by."
            fix = "Add `description:` to its front matter, saying when to use it."
        elif "manual" in record.extra and not record.file.lower().endswith("/readme.md"):
            message = "Nothing triggers this Cursor rule, so it loads only when someone mentions it."
            fix = "Give it `globs`, a `description` or `alwaysApply: true`, in a file that ends in .mdc."
        else:
            continue
        # This is how its editor saves a rule that is meant to be manual.
        is_meant = record.type == "rule" and "\nalwaysApply: false" in survey.document(record.file).text
        yield Spot(record.file, 1, record.title).finding(_CODE, message, fix, None, "note" if is_meant else "warning")


def _not_in_agents_md(survey: Survey, host: Host, common: str, written: list[Document]) -> Iterator[Finding]:
    """For a host that reads nothing else."""
    if common in survey.tree.files and survey.tree.files.isdisjoint(("AGENTS.md", host.OVERRIDE_FILE)):
        message = f"{host.TITLE} is used here, and reads only AGENTS.md."
        fix = "Rename this file to AGENTS.md, and leave the line `@AGENTS.md` in its place."
        yield Spot(common, 1, f"{host.AGENTS_MD_ONLY}/").finding(_CODE, message, fix)
    names = [each.INSTRUCTION_FILES[0] for each in hosts.every() if each.INSTRUCTION_FILES]
    for agents in (each for each in written if not each.record):
        pointers = [(number, name) for number, line in agents.prose_lines for name in names if name in line]
        for number, target in pointers[:1]:
            message = f"{host.TITLE} follows neither links nor imports, so it starts without {target}."
            fix = f"Move the text to {join(folder_of(agents.file), 'AGENTS.md')}, and import that instead."
            yield agents.at(number).finding(_CODE, message, fix)


def _passed_over(survey: Survey, agents: Document, host: Host) -> Iterator[Finding]:
    """For a host that has a file of its own."""
    folder, name = posixpath.dirname(agents.file), host.INSTRUCTION_FILES[0]
    # A personal file is ignored by git, and hides AGENTS.md all the same.
    paths = [join(folder, each) for each in host.INSTRUCTION_FILES]
    beside = {file: text for file in paths if (text := survey.tree.read(file)) is not None}
    if beside:
        texts = beside.values()
        # `init` makes such a file. It hides nothing from a host that would not read AGENTS.md without it either.
        only_ours = all(marked_block.content(text) and not marked_block.remove(text).strip() for text in texts)
        yield from () if only_ours and host.INSTRUCTION_SETTINGS else _hidden_by(survey, agents, list(beside), host)
    elif _looks_elsewhere(survey, agents.file, host):
        message = f"{host.TITLE} is used here and looks only for {name}, so it never loads this file."
        fix = f"Add {join(folder, name)} with the one line `@AGENTS.md`."
        yield agents.at(1, "AGENTS.md").finding(_CODE, message, fix)


def _looks_elsewhere(survey: Survey, agents: str, host: Host) -> bool:
    """Whether the host is in use, and would neither fall back on this AGENTS.md nor be sent to it."""
    folder = posixpath.dirname(agents)
    if host.INSTRUCTION_SETTINGS:
        return not folder and host.INSTRUCTION_SETTINGS in survey.tree.files
    above = survey.tree.files.intersection(join(up, name) for up in upwards(folder) for name in host.INSTRUCTION_FILES)
    loaded = imports.reached(survey, host, above)
    # Under docs/, an AGENTS.md without a package beside it is as often a page about agents.
    if not above or folder.startswith("docs/") or any(agents in survey.document(file).text for file in loaded):
        return False
    return not imports.reached(survey, host, [agents]) <= loaded


def _hidden_by(survey: Survey, agents: Document, beside: list[str], host: Host) -> Iterator[Finding]:
    loaded, own = imports.reached(survey, host, beside), survey.document(beside[0])
    # An import that fails has a finding of its own.
    if agents.file in loaded or any(each.endswith("AGENTS.md") for each in guides.imports(own.text)):
        return
    wanted = [passage.text for passage in agents.prose if not passage.level]
    given = {passage.text for file in loaded for passage in survey.document(file).prose}
    if sum(text in given for text in wanted) >= _MOSTLY * len(wanted):
        return
    bridge = "@" + posixpath.relpath(f"/{agents.file}", posixpath.dirname(f"/{own.file}"))
    fix = f"Import it with the line `{bridge}`."
    lines = (line for passage in own.prose if not passage.level for line in passage.lines)
    number, line = next((line for line in lines if "AGENTS.md" in line[1]), (0, ""))
    if not number and posixpath.basename(own.file) not in agents.text:
        message = f"{host.TITLE} reads this file in place of {agents.file}, and never sees what that says."
        yield own.at(1, agents.file).finding(_CODE, message, fix)
    # A file with rules of its own may send the agent there for one subject, on purpose.
    elif number and not (number > _OPENING_LINES and re.search(r"AGENTS\.md\W* for ", line)):
        only_points = guides.read_guide(own.file, marked_block.remove(own.text)) is None
        message = f"{host.TITLE} does not load a file that is only linked or named, so it starts without {agents.file}."
        yield own.at(number, line).finding(_CODE, message, fix, bridge if only_points else None)
