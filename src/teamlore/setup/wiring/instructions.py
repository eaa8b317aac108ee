"""What agents are told of teamlore: the block in AGENTS.md, a bridge for a host that skips that, and the skill."""

import os
import re
from collections.abc import Sequence

from teamlore import hosts
from teamlore.hosts.instruction_files import agents_file
from teamlore.hosts.protocol import Host
from teamlore.hosts.settings import File
from teamlore.setup.wiring.edit import text_of
from teamlore.setup.wiring.parts import Block, packaged
from teamlore.store import files
from teamlore.store.place import Place
from teamlore.system import git
from teamlore.text import marked_block

AGENTS_MD = "AGENTS.md"
SKILL = "teamlore-save-ask-handoff"  # A host may list a skill by its name alone, so the name says when to use it.
_IMPORT_DEPTH = 4


def block(place: Place, file: str) -> Block:
    body = packaged("templates/agents-block.md")
    if " ".join(body.split()) in " ".join(text_of(place, file).split()):
        return Block(file, body, marked_block.MARKDOWN, (body,))
    # In a file that was wired earlier, our markers may hold an import of AGENTS.md in place of our lines.
    agents = agents_file(place.root)
    old_import = "@" + "../" * file.count("/") + agents
    is_imported = marked_block.content(text_of(place, file)) == [old_import]
    # Promoted notes are in no brief, so they reach this host only through the import.
    stays = is_imported and "(More: `teamlore show " in text_of(place, agents)
    return Block(file, old_import if stays else body, marked_block.MARKDOWN, (body, old_import))


def existing(place: Place, host: Host) -> list[Block]:
    """The blocks that the host's own files hold already."""
    return [block(place, file) for file in host.INSTRUCTION_FILES if _is_bridged(place, file)]


def loads_agents_md(place: Place, file: str) -> bool:
    return _reaches(place, file, agents_file(place.root))


def bridge(place: Place, host: Host, *, local: bool) -> Block | None:
    """What gives `host` the block, if it would not read AGENTS.md.

    It is a copy of our lines, never an import, which would make the host load all of AGENTS.md as well.
    Otherwise we make no file: a new one could stop the host loading nested AGENTS.md files.
    """
    if host.reads_agents_md(place.root):
        return None
    main = host.INSTRUCTION_FILES[0]
    personal = host.PERSONAL.get(main)
    if not personal:
        return None if loads_agents_md(place, main) else block(place, main)
    here = [file for file in host.INSTRUCTION_FILES if os.path.lexists(place.path(file))]
    shared = [file for file in here if file != personal]
    above = host.own_files(os.path.dirname(place.root))
    top = git.top_level(place.root) or place.root
    # A file in a parent folder of the same repository is there for every teammate too.
    for_team = not local and bool(
        shared or any(files.inside(top, path) and os.path.basename(path) != personal for path in above)
    )
    file = (shared[0] if shared else main) if for_team else personal
    loaded = shared if for_team else here
    if any(loads_agents_md(place, other) or (other != file and _is_bridged(place, other)) for other in loaded):
        return None
    return block(place, file)


def warnings(place: Place) -> list[str]:
    found = []
    if (name := agents_file(place.root)) != AGENTS_MD:
        found.append(f"On Linux no agent loads {name}. Rename it: git mv {name} {AGENTS_MD}")
    for host in hosts.every():
        if host.OVERRIDE_FILE and os.path.exists(place.path(host.OVERRIDE_FILE)):
            found.append(
                f"{host.TITLE} reads {host.OVERRIDE_FILE} in place of AGENTS.md, so it will not see the block."
            )
    return found


def _reaches(place: Place, file: str, target: str, depth: int = _IMPORT_DEPTH) -> bool:
    """Whether loading `file` loads `target`, through a link or the user's own `@path` imports."""
    path = os.path.realpath(place.path(file))
    if os.path.normcase(path) == os.path.normcase(os.path.realpath(place.path(target))):
        return True
    own = marked_block.remove(text_of(place, file), block(place, file).known)
    prose = "\n".join(line[0] for line in marked_block.outside_code(own)) if depth else ""
    imports = set(re.findall(r"(?<!\S)@([^\s#]+)", re.sub(r"(?s)<!--.*?-->|`[^`\n]*`", "", prose)))
    return any(_reaches(place, os.path.join(os.path.dirname(path), i), target, depth - 1) for i in imports)


def _is_bridged(place: Place, file: str) -> bool:
    return bool(marked_block.content(text_of(place, file), block(place, file).known))


def skill_in(folder: str) -> File:
    return File(f"{folder}/{SKILL}/SKILL.md", "templates/skill.md")


def skills(place: Place, chosen: Sequence[Host]) -> list[File]:
    """The skill, in as few folders as reach the hosts."""
    folders: list[str] = []
    # A host that can read several folders goes last, and makes do with one that is needed anyway.
    for host in sorted(chosen, key=lambda host: len(host.SKILL_FOLDERS)):
        if set(folders).isdisjoint(host.SKILL_FOLDERS):
            installed = (f for f in host.SKILL_FOLDERS if os.path.exists(place.path(skill_in(f).file)))
            folders.append(next(installed, host.SKILL_FOLDERS[0]))
    return [skill_in(folder) for folder in folders]
