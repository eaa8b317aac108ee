"""A backup's file: an ordinary zip, with a manifest that gives the SHA-256 of everything in it."""

import hashlib
import json
import os
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import IO, NamedTuple

from teamlore.errors import LoreError
from teamlore.upkeep.backup import store_files

MANIFEST = "teamlore-backup.json"
FORMAT = 1
# Text shrinks about five times. A zip that claims far more than that is made to fill a disk.
_ALWAYS_BYTES = 32 << 20
_MOST_GROWTH = 50
_CHUNK = 1 << 20
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, ValueError, OverflowError, RuntimeError)


class TooDense(LoreError):
    pass


class Member(NamedTuple):
    name: str
    data: bytes
    executable: bool = False


class Contents(NamedTuple):
    """An open backup."""

    zip: zipfile.ZipFile
    created: str
    hashes: dict[str, str]

    def size(self, name: str) -> int:
        return self.zip.getinfo(name).file_size

    def read(self, name: str) -> Member:
        data = b"".join(_chunks(self.zip, name))
        if hashlib.sha256(data).hexdigest() != self.hashes[name]:
            raise _refusal(self.zip.filename, f"it is damaged: {name} does not match its checksum")
        return Member(name, data, bool(self.zip.getinfo(name).external_attr >> 16 & stat.S_IXUSR))


def write(file: IO[bytes], members: Iterable[Member], created: str, *, compress: bool = True) -> None:
    when = datetime.fromisoformat(min(max(created, "1980-01-01"), "2100-01-01")).timetuple()[:6]
    hashes = {}

    def add(member: Member) -> None:
        info = zipfile.ZipInfo(member.name, when)
        info.external_attr = (stat.S_IFREG | (0o700 if member.executable else 0o600)) << 16
        archive.writestr(info, member.data, zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED)

    with zipfile.ZipFile(file, "w") as archive:
        for member in members:
            add(member)
            hashes[member.name] = hashlib.sha256(member.data).hexdigest()
        add(Member(MANIFEST, json.dumps({"format": FORMAT, "created": created, "files": hashes}, indent=1).encode()))


@contextmanager
def opened(path: str) -> Iterator[Contents]:
    """A backup whose names and sizes are safe and match its manifest. Each file is checked as it is read."""
    with open(path, "rb") as file:
        try:
            archive = zipfile.ZipFile(file)
        except _DAMAGE:
            raise _refusal(path, "it is damaged, or is not a zip") from None
        names = _safe_names(archive, os.fstat(file.fileno()).st_size)
        created, hashes = _manifest(archive, names)
        if odd := sorted(names ^ {MANIFEST, *hashes}):
            fault = "is not in its manifest" if odd[0] in names else "is missing from it"
            raise _refusal(path, f"it is damaged: {odd[0]!r} {fault}")
        yield Contents(archive, created, hashes)


def verify(contents: Contents) -> None:
    for name in contents.hashes:
        contents.read(name)


def _safe_names(archive: zipfile.ZipFile, zip_bytes: int) -> set[str]:
    names: set[str] = set()
    for info in archive.infolist():
        name = info.orig_filename
        # A zip that was packed again by another tool lists its folders too.
        is_folder = name.endswith("/")
        if name != MANIFEST and not store_files.belongs(f"{name}file" if is_folder else name):
            raise _refusal(archive.filename, f"it holds {name!r}, which is outside the store")
        if stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
            raise _refusal(archive.filename, f"{name!r} in it is a link or a device, not a file")
        # The other methods can unpack without a bound.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or info.flag_bits & 1:
            raise _refusal(archive.filename, f"{name!r} in it is encrypted, or packed in a way that backups never are")
        if name in names:
            raise _refusal(archive.filename, f"it holds {name!r} twice")
        if not is_folder:
            names.add(info.filename)
    for name in names:
        folder = name
        while folder := folder.rpartition("/")[0]:
            if folder in names:
                raise _refusal(archive.filename, f"it holds {folder!r} both as a file and as a folder")
    unpacked = sum(info.file_size for info in archive.infolist())
    if unpacked > max(_ALWAYS_BYTES, _MOST_GROWTH * zip_bytes):
        reason = f"it would unpack to {unpacked >> 20:,} MiB, far more than a backup of its size holds"
        raise TooDense(_refusal(archive.filename, reason))
    return names


def _manifest(archive: zipfile.ZipFile, names: set[str]) -> tuple[str, dict[str, str]]:
    if MANIFEST not in names:
        raise _refusal(archive.filename, f"it has no {MANIFEST}, so `teamlore backup` did not write it")
    try:
        manifest = json.loads(b"".join(_chunks(archive, MANIFEST)))
    except (ValueError, RecursionError):
        manifest = None
    match manifest:
        case {"format": int(number)} if number > FORMAT:
            raise LoreError(f"{archive.filename} was written by a later teamlore. Upgrade teamlore to restore it.")
        case {"created": str(created), "files": dict(hashes)} if MANIFEST not in hashes:
            return created, hashes
    raise _refusal(archive.filename, f"it is damaged: {MANIFEST} cannot be read")


def _chunks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """Read in pieces, an entry never gives more than the size that it declares."""
    try:
        with archive.open(name) as entry:
            while chunk := entry.read(_CHUNK):
                yield chunk
    except _DAMAGE:
        raise _refusal(archive.filename, f"it is damaged: {name} cannot be unpacked") from None


def _refusal(path: str | None, reason: str) -> LoreError:
    return LoreError(f"{path} is refused: {reason}. Use another backup: `teamlore backup --list` shows them.")
