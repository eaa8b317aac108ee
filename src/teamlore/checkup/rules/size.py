"""What each host loads at the start of a session: too much to be followed, or to be read at all."""

import os
from collections.abc import Iterator

from teamlore import hosts
from teamlore.checkup.document import Spot
from teamlore.checkup.imports import within
from teamlore.checkup.survey import Survey
from teamlore.checkup.tree import bytes_within, folder_of, text_within, upwards
from teamlore.records.finding import Finding
from teamlore.text.limits import TOKEN_BYTES, head, tokens

_MOST_TOKENS = 10_000  # About where hosts themselves start to warn.


def at_start(root: str, folder: str = "") -> Iterator[tuple[str, dict[str, int]]]:
    """The title of each host in use, with the tokens of each file, imports included. Files outside do not count."""
    for host in hosts.every():
        reader, sizes = host.part("imports"), dict[str, int]()
        for file in within(root, host.startup_files(os.path.join(root, folder))):
            text = text_within(root, file) or ""
            if host.INSTRUCTION_BYTES:
                text = head(text, host.INSTRUCTION_BYTES - sum(sizes.values()) * TOKEN_BYTES)
            sizes[file] = tokens(reader.sent(text) if reader else text)
        # A host shows that it is in use by a file or a folder with its name.
        is_used = host.NAME in " ".join(sizes).lower() or os.path.isdir(os.path.join(root, f".{host.NAME}"))
        if any(sizes.values()) and (is_used or host.AGENTS_MD_ONLY):
            yield host.TITLE, sizes


def too_long(survey: Survey) -> Iterator[Finding]:
    reported: set[str] = set()
    for folder in sorted({folder_of(document.file) for document in survey.standing}):
        for host, sizes in at_start(survey.root, folder):
            if (total := sum(sizes.values())) > _MOST_TOKENS and reported.isdisjoint(sizes):
                reported.update(sizes)
                largest = sorted(sizes, key=sizes.__getitem__, reverse=True)[:5]
                message = f"{host} loads about {total:,} tokens before any work{f' in {folder}/' if folder else ''}."
                evidence = ", ".join(f"{file}: {sizes[file]:,}" for file in largest)
                fix = "Delete what the code already says, and move the rest to nested files, skills or decisions."
                yield Finding("too-long", "warning", largest[0], 1, message, evidence, fix)


def cut_off(survey: Survey) -> Iterator[Finding]:
    for host in (each for each in hosts.every() if each.INSTRUCTION_BYTES):
        # An override sorts after the AGENTS.md that it replaces.
        chain = {file.rpartition("/")[0]: file for file in survey.tree.named("AGENTS.md", host.OVERRIDE_FILE)}
        # A host counts bytes as they are saved, line ends and all.
        data = {file: bytes_within(survey.root, file) or b"" for file in chain.values()}
        for folder, file in chain.items():
            above = [chain[each] for each in upwards(folder)[1:] if each in chain]
            room = host.INSTRUCTION_BYTES - sum(len(data[each]) for each in above)
            # With no room at all, the cut is in a file above, and is reported there.
            if 0 <= room < len(data[file].rstrip()) and file in survey.guides:
                line = data[file].count(b"\n", 0, room)
                spot = Spot(file, line + 1, data[file].split(b"\n")[line].decode("utf-8", "replace"))
                shared = f", counting {' and '.join(reversed(above))}" if above else ""
                stops = f"{host.TITLE} stops reading in this line, at {host.INSTRUCTION_BYTES // 1024} KiB{shared}."
                message = f"{stops} It drops {len(data[file]) - room:,} bytes, and any AGENTS.md further down."
                fix = "Shorten the file or those above it, and put what matters most first."
                yield spot.finding("cut-off", message, fix)
