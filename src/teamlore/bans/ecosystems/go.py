"""Go modules."""

import re
from collections.abc import Iterator

from teamlore.bans.ecosystems.shapes import Entry, Import, Installer, Reader, is_under, matches
from teamlore.bans.lexing import Source

_MAJOR = r"[/.]v\d+(?=/|$)"

INSTALLERS = (Installer("go", "get, install, mod edit", "-C -tags -modfile -droprequire -replace -exclude -module"),)


def package(argument: str) -> str:
    return "" if argument.endswith("@none") else argument.partition("@")[0]


def is_same(banned: str, name: str) -> bool:
    """A ban covers a module's packages, and every major version unless it names one. It may leave out the host."""
    banned, name = banned.lower(), name.lower()
    if not re.search(_MAJOR, banned):
        name = re.sub(_MAJOR, "", name)
    host, *module = name.split("/")[:3]
    return is_under(name, banned, "/") or ("." in host.strip(".") and banned in ("/".join(module), *module[-1:]))


def _go_mod(text: str) -> Iterator[Entry]:
    for block, start in matches(r"^[ \t]*require\b[ \t]*(\((?://.*|[^)])*+|.*)", text):
        for name, at in matches(r'^[( \t]*"?([\w.~/-]+)"?[ \t]+v(?!.*//\s*indirect)', block):
            yield Entry(name, start + at)


MANIFESTS: dict[str, Reader] = {"go.mod": _go_mod}


def imports(source: Source) -> Iterator[Import]:
    each = re.compile(r'(?:([\w.]+)[ \t]*)?("+)')
    for statement in re.finditer(r"import\b(?<!\wimport)\s*(\([^()]*|.*)", source.code):
        for found in each.finditer(source.code, *statement.span(1)):
            module = source.literal(found, 2)
            local = found[1] or module.rpartition("/")[2]
            yield Import(found.start(), module, "", "*" if local == "." else local)


def provides(banned: str, imported: Import) -> bool:
    return is_same(banned, imported.module)
