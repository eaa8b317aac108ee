"""A backup's file: an ordinary zip, with a manifest that gives the SHA-256 of everything in it."""

import hashlib
import json
import os
import stat
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import NamedTuple

from teamlore.errors import LoreError
from teamlore.store import files, modes
from teamlore.upkeep.backup import store_files

MANIFEST = "teamlore-backup.json"
FORMAT = 1
# Text shrinks about five times. A zip that claims far more than that is made to fill a disk.
_ALWAYS_BYTES = 32 << 20
_MOST_GROWTH = 50
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, ValueError, OverflowError, RuntimeError)


class Member(NamedTuple):
    name: str
    data: bytes
    executable: bool = False


class _Refusal(LoreError):
    def __init__(self, path: str | None, reason: str) -> None:
        super().__init__(f"{path} is refused: {reason}. Use another backup: `teamlore backup --list` shows them.")


class Contents(NamedTuple):
    """An open backup."""

    zip: zipfile.ZipFile
    created: str
    hashes: dict[str, str]

    def read(self, name: str) -> Member:
        data = _unpacked(self.zip, name)
        if hashlib.sha256(data).hexdigest() != self.hashes[name]:
            raise _Refusal(self.zip.filename, f"it is damaged: {name} does not match its checksum")
        return Member(name, data, bool(self.zip.getinfo(name).external_attr >> 16 & stat.S_IXUSR))

    def members(self) -> Iterator[Member]:
        return map(self.read, self.hashes)

    def verify(self) -> int:
        """Returns how many files it holds."""
        return sum(1 for _ in self.members())


def write(path: str, members: Callable[[], Iterable[Member]], created: str) -> int:
    """Write a zip and verify it. Returns how many files it holds."""
    when = datetime.fromisoformat(min(max(created, "1980-01-01"), "2100-01-01")).timetuple()[:6]
    # A store so repetitive that its zip looks like a bomb must still be restorable.
    for method in (zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED):
        files.discard(path)
        with open(path, "xb", opener=modes.opener) as file:
            with zipfile.ZipFile(file, "w") as archive:
                for member in _with_manifest(members(), created):
                    info = zipfile.ZipInfo(member.name, when)
                    info.external_attr = (stat.S_IFREG | (0o700 if member.executable else 0o600)) << 16
                    archive.writestr(info, member.data, method)
            file.flush()
            os.fsync(file.fileno())
        if not _swelling(archive, path):
            break
    with opened(path) as contents:
        return contents.verify()


@contextmanager
def opened(path: str) -> Iterator[Contents]:
    """A backup whose names and sizes are safe and match its manifest. Each file is checked as it is read."""
    with open(path, "rb") as file:
        try:
            archive = zipfile.ZipFile(file)
        except _DAMAGE:
            raise _Refusal(path, "it is damaged, or is not a zip") from None
        # A zip that was packed again by another tool lists its folders too.
        names = {name for name in archive.namelist() if not name.endswith("/")}
        if fault := next(_dangers(archive, names), "") or _swelling(archive, path):
            raise _Refusal(path, fault)
        yield _by_manifest(archive, names)


def _with_manifest(members: Iterable[Member], created: str) -> Iterator[Member]:
    hashes = {}
    for member in members:
        hashes[member.name] = hashlib.sha256(member.data).hexdigest()
        yield member
    yield Member(MANIFEST, json.dumps({"format": FORMAT, "created": created, "files": hashes}, indent=1).encode())


def _dangers(archive: zipfile.ZipFile, names: set[str]) -> Iterator[str]:
    for info in archive.infolist():
        name = folder = info.orig_filename
        if name != MANIFEST and not store_files.belongs(f"{name}file" if name.endswith("/") else name):
            yield f"it holds {name!r}, which is outside the store"
        if stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
            yield f"{name!r} in it is a link or a device, not a file"
        # The other methods can unpack without a bound.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or info.flag_bits & 1:
            yield f"{name!r} in it is encrypted, or packed in a way that backups never are"
        if info.filename in names and archive.getinfo(info.filename) is not info:
            yield f"it holds {name!r} twice"
        while folder := folder.rpartition("/")[0]:
            if folder in names:
                yield f"it holds {folder!r} both as a file and as a folder"


def _swelling(archive: zipfile.ZipFile, path: str) -> str:
    unpacked = sum(info.file_size for info in archive.infolist())
    if unpacked <= max(_ALWAYS_BYTES, _MOST_GROWTH * os.path.getsize(path)):
        return ""
    return f"it would unpack to {unpacked >> 20:,} MiB, far more than a backup of its size holds"


def _by_manifest(archive: zipfile.ZipFile, names: set[str]) -> Contents:
    if MANIFEST not in names:
        raise _Refusal(archive.filename, f"it has no {MANIFEST}, so `teamlore backup` did not write it")
    with suppress(ValueError, RecursionError):
        match json.loads(_unpacked(archive, MANIFEST)):
            case {"format": int(number)} if number > FORMAT:
                raise LoreError(f"{archive.filename} was written by a later teamlore. Upgrade teamlore to restore it.")
            case {"created": str(created), "files": dict(hashes)} if MANIFEST not in hashes:
                if odd := sorted(names ^ {MANIFEST, *hashes}):
                    fault = "is not in its manifest" if odd[0] in names else "is missing from it"
                    raise _Refusal(archive.filename, f"it is damaged: {odd[0]!r} {fault}")
                return Contents(archive, created, hashes)
    raise _Refusal(archive.filename, f"it is damaged: {MANIFEST} cannot be read")


def _unpacked(archive: zipfile.ZipFile, name: str) -> bytes:
    """Asked for the size that it declares, an entry never unpacks to more."""
    try:
        with archive.open(name) as entry:
            return entry.read(archive.getinfo(name).file_size)
    except _DAMAGE:
        raise _Refusal(archive.filename, f"it is damaged: {name} cannot be unpacked") from None
