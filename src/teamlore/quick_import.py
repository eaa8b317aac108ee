"""Load our own modules straight from their bytecode.

A hook loads some ninety. For each, Python's importer asks every finder and lists folders, which takes longer than the
module takes to run. Whatever is not a source file with current bytecode beside it is left to that importer.
"""

import marshal
import os
import sys
from _frozen_importlib import ModuleSpec  # `importlib` has these too, but is itself slow to load.
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader
from collections.abc import Sequence
from types import CodeType

_LARGEST = 100_000


class _Compiled(SourceFileLoader):
    code: CodeType

    def get_code(self, fullname: str) -> CodeType:
        return self.code


class Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not path or not name.startswith("teamlore."):
            return None
        stem = name.rpartition(".")[2]
        for folder, file in ((path[0], stem), (f"{path[0]}{os.sep}{stem}", "__init__")):
            try:
                return _spec(name, folder, file)
            except OSError:
                continue
        return None


def _spec(name: str, folder: str, stem: str) -> ModuleSpec | None:
    source = f"{folder}{os.sep}{stem}.py"
    status = os.stat(source)
    compiled = f"{folder}{os.sep}__pycache__{os.sep}{stem}.{sys.implementation.cache_tag}.pyc"
    descriptor = os.open(compiled, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        data = os.read(descriptor, _LARGEST)  # `open` would take twice the system calls.
    finally:
        os.close(descriptor)
    # The header is that of PEP 552: the version, no flags, and the source's time and size.
    header = MAGIC_NUMBER + bytes(4) + _field(int(status.st_mtime)) + _field(status.st_size)
    if len(data) == _LARGEST or not data.startswith(header):
        return None
    loader = _Compiled(name, source)
    loader.code = marshal.loads(data[len(header) :])
    spec = ModuleSpec(name, loader, origin=source)
    spec.has_location, spec.cached = True, compiled
    spec.submodule_search_locations = [folder] if stem == "__init__" else None
    return spec


def _field(number: int) -> bytes:
    return (number & 0xFFFFFFFF).to_bytes(4, "little")
