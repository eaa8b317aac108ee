"""What each host really loads from a repository at the start of a session."""

import os
from collections.abc import Iterator

from teamlore import hosts
from teamlore.checkup.survey import text_within
from teamlore.text.limits import TOKEN_BYTES, head, tokens


def at_start(root: str, folder: str = "") -> Iterator[tuple[str, dict[str, int]]]:
    """The title of each host in use, with the tokens of each file, imports included. Files outside do not count."""
    for host in hosts.every():
        reader, sizes = host.part("imports"), dict[str, int]()
        for file in within(root, host.startup_files(root, os.path.join(root, folder))):
            text = text_within(root, file) or ""
            if host.INSTRUCTION_BYTES:
                text = head(text, host.INSTRUCTION_BYTES - sum(sizes.values()) * TOKEN_BYTES)
            sizes[file] = tokens(reader.sent(text) if reader else text)
        # A host shows that it is in use by a file or a folder with its name.
        is_used = host.NAME in " ".join(sizes).lower() or os.path.isdir(os.path.join(root, f".{host.NAME}"))
        if any(sizes.values()) and (is_used or host.AGENTS_MD_ONLY):
            yield host.TITLE, sizes


def within(root: str, paths: list[str]) -> list[str]:
    """Those that are in the repository, by their names there."""
    start = os.path.join(os.path.realpath(root), "")
    return [path[len(start) :].replace(os.sep, "/") for path in paths if path.startswith(start)]
