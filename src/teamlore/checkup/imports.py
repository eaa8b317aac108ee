"""Imports as each host follows them, and those that it does not load."""

import os
import posixpath
from collections.abc import Iterable, Iterator

from teamlore import hosts
from teamlore.checkup.names import PROSE, ending
from teamlore.checkup.survey import Survey
from teamlore.checkup.tree import join
from teamlore.hosts.instruction_files import with_imports
from teamlore.hosts.protocol import Host
from teamlore.records import guides
from teamlore.records.finding import Finding


def within(root: str, paths: Iterable[str]) -> list[str]:
    """Those that are in the repository, by their names there."""
    start = os.path.join(os.path.realpath(root), "")
    return [path[len(start) :].replace(os.sep, "/") for path in paths if path.startswith(start)]


def reached(survey: Survey, host: Host, files: Iterable[str]) -> set[str]:
    """These files and all that the host imports from them, by their real names."""
    paths = with_imports([os.path.join(survey.root, file) for file in sorted(files)], host)
    return set(within(survey.root, map(os.path.realpath, paths)))


def followed(survey: Survey) -> Iterator[tuple[Host, dict[str, list[str]]]]:
    """Each host that follows imports, with the files in which it does, and the names that it looks for in each."""
    for host in (each for each in hosts.every() if each.part("imports")):
        own = tuple(f"/{name}" for name in host.INSTRUCTION_FILES)
        files = [file for file in survey.guides if f"/{file}".endswith(own) or f"/.{host.NAME}/rules/" in f"/{file}"]
        if host.INSTRUCTION_SETTINGS and host.reads_agents_md(survey.root):
            files.append("AGENTS.md")
        loaded = reached(survey, host, files)
        yield host, {file: list(host.part("imports").names(survey.document(file).text)) for file in loaded}


def unloaded(survey: Survey) -> Iterator[Finding]:
    for host, loaded in followed(survey):
        for document in (survey.document(file) for file in loaded if ending(file) in PROSE):
            for name in guides.imports(document.text):
                # People write `@` before a file of code only to point at it.
                if ending(name) in PROSE and (fix := _mend(survey, document.file, name, loaded)):
                    spot = document.at(document.line_with(f"@{name}"))
                    yield spot.finding("never-loaded", f"{host.TITLE} does not load `@{name}`.", fix, None, "error")


def _mend(survey: Survey, file: str, name: str, loaded: dict[str, list[str]]) -> str:
    """What would bring in a file that is not loaded. In a guide, `stale-reference` tells of one that is gone."""
    tree, folder, is_read = survey.tree, posixpath.dirname(file), name in loaded[file]
    beside = posixpath.normpath(posixpath.join(folder, name))
    target = next((each for each in (beside, join("", name)) if each in tree.files and each not in tree.folders), "")
    if not target:
        is_due = is_read and not survey.document(file).type and name[0] not in "~/"
        is_gone = is_due and not tree.has(beside) and not tree.ignored([beside])
        return "There is no such file. Correct the path, or remove it." if is_gone else ""
    if loaded.keys() & within(survey.root, [os.path.realpath(f"{survey.root}/{target}")]):
        return ""
    if target != beside:
        return f"An import starts from its own file's folder: write `@{posixpath.relpath(f'/{target}', f'/{folder}')}`."
    if is_read:
        return "It is too many imports deep. Import it from the first file."
    return "Put it on a line of its own, outside any tag. If it is so already, make it a .md file."
