"""Keeping a trial out of git: which files are tracked, and hiding the ones that we create."""

import os
import re

from teamlore.hosts.settings import Hook, Server
from teamlore.setup.wiring import edit
from teamlore.setup.wiring.edit import Change, Edit
from teamlore.setup.wiring.parts import Block, Part
from teamlore.store.place import Place
from teamlore.system import git
from teamlore.text import marked_block


def is_tracked(place: Place, file: str) -> bool:
    return bool(git.names(place.root, "--literal-pathspecs", "ls-files", "-z", "--", file, _real(place, file)))


def is_ignored(place: Place, file: str) -> bool:
    return git.run(place.root, "check-ignore", "-q", "--", _real(place, file)) is not None


def adding(place: Place, file: str, wanted: list[Part]) -> Edit:
    """The edit, or for a tracked file what to say in its place."""
    planned = edit.adding(place, file, wanted)
    if planned.before == planned.after or not is_tracked(place, file):
        return planned
    commands = [part.command for part in wanted if isinstance(part, Server) and part.command]
    instead = f"Run this instead: {commands[0]}" if commands else f"It would get:\n{edit.by_hand(wanted)}"
    if commands and any(isinstance(part, Hook) for part in wanted):
        instead += "\nThat adds the server. The hooks in this file are left out of the trial."
    why = "Git tracks it, so only `teamlore init` without --local changes it."
    return Edit(Change(file, "skipped", f"{why} {instead}"))


def hiding(place: Place, hide: list[str], show: list[str]) -> list[Edit]:
    """The edit to git's exclude file, if any. Lines for other hosts, or another store in the repository, stay."""
    exclude = edit.exclude_file(place)
    if not exclude:
        return []
    old = marked_block.content(edit.text_of(place, exclude))
    shown = {_pattern(place, file) for file in show}
    new = [*dict.fromkeys([*(line for line in old if line not in shown), *(_pattern(place, f) for f in hide)])]
    if new == old:
        return []
    part = Block(exclude, "\n".join(new or old), marked_block.IGNORE_FILE, ("\n".join(old),))
    return [edit.adding(place, exclude, [part]) if new else edit.removing(place, exclude, [part])]


def _real(place: Place, file: str) -> str:
    return os.path.relpath(os.path.realpath(place.path(file)), place.root)


def _pattern(place: Place, file: str) -> str:
    path = os.path.relpath(place.path(_real(place, file)), git.top_level(place.root)).replace(os.sep, "/")
    return "/" + re.sub(r"[\\*?\[\]]", r"\\\g<0>", path)
