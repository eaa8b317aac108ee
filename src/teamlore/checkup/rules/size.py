"""Instruction files too long to be followed, or to be read at all."""

import os
from collections.abc import Iterator
from contextlib import suppress

from teamlore import hosts
from teamlore.checkup import loads
from teamlore.checkup.rules.prose import named, quote, standing
from teamlore.checkup.survey import Survey, folder_of, upwards
from teamlore.hosts.protocol import Host
from teamlore.records.finding import Finding
from teamlore.store.discover import is_the_teams
from teamlore.store.files import inside

_MOST_TOKENS = 10_000  # About where hosts themselves start to warn.


def too_long(survey: Survey) -> Iterator[Finding]:
    reported: set[str] = set()
    for folder in sorted({folder_of(document.file) for document in standing(survey)}):
        for host, sizes in loads.at_start(survey.root, folder):
            largest = sorted(sizes, key=sizes.__getitem__, reverse=True)
            if (total := sum(sizes.values())) > _MOST_TOKENS and reported.isdisjoint(sizes):
                reported.update(sizes)
                yield Finding(
                    "too-long", "warning", largest[0], 1,
                    f"{host} loads about {total:,} tokens before any work{f' in {folder}/' if folder else ''}.",
                    ", ".join(f"{file}: {sizes[file]:,}" for file in largest[:5]),
                    "Delete what the code already says, and move the rest to nested files, skills or decisions.",
                )  # fmt: skip


def cut_off(survey: Survey) -> Iterator[Finding]:
    for host in hosts.every():
        if host.INSTRUCTION_BYTES:
            yield from _cut_off_by(survey, host)


def _cut_off_by(survey: Survey, host: Host) -> Iterator[Finding]:
    # An override sorts after the AGENTS.md that it replaces.
    chain = {file.rpartition("/")[0]: file for file in named(survey, "AGENTS.md", host.OVERRIDE_FILE)}
    data = {file: _bytes(survey.root, file) for file in chain.values()}
    for folder, file in chain.items():
        above = [chain[each] for each in upwards(folder) if each != folder and each in chain]
        room = host.INSTRUCTION_BYTES - sum(len(data[each]) for each in above)
        # With no room at all, the cut is in a file above, and is reported there.
        if 0 <= room < len(data[file].rstrip()) and is_the_teams(file, survey.settings.existing_exclude):
            line = data[file].count(b"\n", 0, room)
            shared = f", counting {' and '.join(reversed(above))}" if above else ""
            yield Finding(
                "cut-off", "warning", file, line + 1,
                f"{host.TITLE} stops reading in this line, at {host.INSTRUCTION_BYTES // 1024} KiB{shared}. "
                f"It drops {len(data[file]) - room:,} bytes, and any AGENTS.md further down.",
                quote(data[file].split(b"\n")[line].decode("utf-8", "replace")),
                "Shorten the file or those above it, and put what matters most first.",
            )  # fmt: skip


def _bytes(root: str, file: str) -> bytes:
    """A host counts bytes as they are saved, line ends and all."""
    path = os.path.join(root, file)
    if os.path.isfile(path) and inside(root, path):
        with suppress(OSError), open(path, "rb") as opened:
            return opened.read()
    return b""
