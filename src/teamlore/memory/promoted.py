"""The line that a promoted record has in an instruction file. It goes when the record is retired."""

import posixpath
import re
from contextlib import suppress

from teamlore.errors import LoreError
from teamlore.records import guides
from teamlore.records.record import Record
from teamlore.store.store import Store
from teamlore.text.limits import size
from teamlore.text.plain import decode, one_line

LESSON_WHY = "It came up in three separate sessions or tasks."  # It tells an agent nothing, so no line has it.
_LONGEST_LINE, _LONGEST_REASON = 400, 160


def pointer(record: Record) -> str:
    """Where to read more. An id outlasts a move to the archive, and nobody else can open a private record."""
    return "" if is_private(record) else f"`teamlore show {record.id}`"


def is_private(record: Record) -> bool:
    return record.source in ("private", "personal")


def line(record: Record, folder: str, wording: str = "") -> str:
    """The line, without its bullet, for the instruction file in `folder`."""
    said = [one_line(wording or record.title, _LONGEST_LINE)]
    reason = "" if wording else one_line(detail(record))
    if reason and (size(reason) <= _LONGEST_REASON or not pointer(record)):
        said.append(("Why: " if record.kind == "decision" else "") + one_line(reason, _LONGEST_LINE))
    text = " ".join(each if each[-1:] in ".!?:…" else f"{each}." for each in said)
    text = _inert(text.replace("`", "'") if text.count("`") % 2 else text)
    whole_folder = all(glob.strip("/") in (folder, f"{folder}/**", "**") for glob in record.paths)
    if not whole_folder:
        text = f"In {', '.join(map(_glob_in_words, record.paths))}: {text}"
    return f"{text} (More: {pointer(record)})" if pointer(record) else text


def _glob_in_words(glob: str) -> str:
    path = one_line(glob.lstrip("!")).replace("`", "")
    return f"not `{path}`" if glob.startswith("!") else f"`{path}`"


def detail(record: Record) -> str:
    if record.kind == "decision":
        return "" if record.why == LESSON_WHY else record.why
    return record.body.removeprefix(record.title).strip()


def _inert(text: str) -> str:
    """In an instruction file, `@path` loads that file and `<!--` hides what follows it."""
    text = text.replace("<!--", "&lt;!--")
    if not guides.imports(text):
        return text
    # Its own backticks could pair with the new ones, and leave the path outside them.
    return re.sub(r"(?<![^\s(*])@[^\s()]*[^\s().,;:!?]", r"`\g<0>`", text.replace("`", "'"))


def withdraw(store: Store, record: Record) -> None:
    """Take a retired record's line out again, unless a person has reworded it. The caller holds the lock."""
    file = str(record.extra["promoted"])
    ours = line(record, posixpath.dirname(file))
    # The verdict is saved and stands. `check` reports a line that stays.
    with suppress(LoreError, OSError):
        before = store.place.read(file) or b""
        saved = decode(before)
        for found in re.finditer(r"([^\r\n]+)(?:\r\n|\r|\n)?", saved.raw):
            if found[1].lstrip("-*+ ") == ours:
                rest = saved.raw[: found.start()] + saved.raw[found.end() :]
                store.place.write(file, saved.bom + rest.encode(saved.encoding), expect=before)
                return
