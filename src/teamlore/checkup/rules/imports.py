"""Imports that a host does not load, by that host's own way of reading them."""

import os
import posixpath
from collections.abc import Iterator
from functools import partial

from teamlore import hosts
from teamlore.checkup import loads
from teamlore.checkup.references import history
from teamlore.checkup.references.names import PROSE, ending
from teamlore.checkup.references.tree import Tree
from teamlore.checkup.rules.prose import line_at, quote
from teamlore.checkup.survey import Survey
from teamlore.hosts.instruction_files import with_imports
from teamlore.hosts.protocol import Host
from teamlore.records import guides
from teamlore.records.finding import Finding


def reached(survey: Survey, host: Host, files: list[str]) -> set[str]:
    """These files and all that the host imports from them, by their real names."""
    paths = with_imports([os.path.join(survey.root, file) for file in files], host)
    return set(loads.within(survey.root, list(map(os.path.realpath, paths))))


def _followed(survey: Survey) -> Iterator[tuple[Host, set[str]]]:
    """Each host that follows imports, with the files in which it does."""
    found = sorted(file for file in survey.files if guides.classify(file))
    for host in (each for each in hosts.every() if each.part("imports")):
        own = tuple(f"/{name}" for name in host.INSTRUCTION_FILES)
        files = [file for file in found if f"/{file}".endswith(own) or f"/.{host.NAME}/rules/" in f"/{file}"]
        if host.INSTRUCTION_SETTINGS and host.reads_agents_md(survey.root):
            files.append("AGENTS.md")
        yield host, reached(survey, host, files)


def attempted(survey: Survey) -> Iterator[tuple[str, str]]:
    """Each file in which a host meets an import, and the name that it looks for."""
    for host, loaded in _followed(survey):
        yield from ((file, name) for file in loaded for name in host.part("imports").names(survey.read(file) or ""))


def unloaded(survey: Survey) -> Iterator[Finding]:
    for host, loaded in _followed(survey):
        for file in sorted(file for file in loaded if ending(file) in PROSE):
            text = survey.read(file) or ""
            read = set(host.part("imports").names(text))
            for name in guides.imports(text):
                if fix := _mend(survey, file, name, name in read, loaded):
                    line = line_at(text, max(text.find(f"@{name}"), 0))
                    # People also write `@` before a file of code only to point at it.
                    yield Finding(
                        "never-loaded", "error" if ending(name) in PROSE else "warning", file, line,
                        f"{host.TITLE} does not load `@{name}`.", quote(text.split("\n")[line - 1]), fix,
                    )  # fmt: skip


def _mend(survey: Survey, file: str, name: str, is_read: bool, loaded: set[str]) -> str:
    """What would bring in a file that is not loaded. In a guide, `stale-reference` tells of one that is gone."""
    place = partial(posixpath.join, posixpath.dirname(file))
    beside, from_the_top = posixpath.normpath(place(name)), posixpath.normpath(name.lstrip("/"))
    target = next((each for each in (beside, from_the_top) if each in survey.files and each not in survey.folders), "")
    if not target and is_read and file not in survey.texts and ending(name) in PROSE and name[0] not in "~/":
        is_gone = not Tree(survey).has(beside) and not history.ignored(survey.root, [beside])
        return "There is no such file. Correct the path, or remove it." if is_gone else ""
    if not target or not loaded.isdisjoint(loads.within(survey.root, [os.path.realpath(f"{survey.root}/{target}")])):
        return ""
    if target != beside:
        return (
            f"An import starts from its own file's folder: write `@{posixpath.relpath(f'/{target}', f'/{place()}')}`."
        )
    if is_read:
        return "It is too many imports deep. Import it from the first file."
    return "Put it on a line of its own, outside any tag. If it is so already, make it a .md file."
