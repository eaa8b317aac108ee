"""Cargo."""

import re
from collections.abc import Iterator

from teamlore.bans.ecosystems.shapes import Entry, Import, Installer, Reader, sections, toml
from teamlore.bans.lexing import Source

_TABLES = " ".join(
    f"{parent}{kind}dependencies" for parent in ("", "workspace.", "target.*.") for kind in ("", "dev-", "build-")
)
_FLAGS = """-F --features -p --package --rename --path --git --branch --tag --rev --registry --target --manifest-path
    --version --root --bin --config -C -Z"""

INSTALLERS = (Installer("cargo", "add, install, binstall", _FLAGS),)


def package(argument: str) -> str:
    return argument.partition("@")[0]


def is_same(banned: str, name: str) -> bool:
    return banned.lower().replace("-", "_") == name.lower().replace("-", "_")


def _cargo_toml(text: str) -> Iterator[Entry]:
    for section, at in sections(toml(text), _TABLES, text):
        for name, source in section.items() if isinstance(section, dict) else ():
            yield Entry(str(source.get("package", name)) if isinstance(source, dict) else name, at)


MANIFESTS: dict[str, Reader] = {"cargo.toml": _cargo_toml}


def imports(source: Source) -> Iterator[Import]:
    """A crate needs no `use`: any path that starts with its name reaches it, unless the file has its own such name."""
    statement = re.compile(r"\b(?:use|extern\s+crate)\s([^;]*)")
    used = [each for found in statement.finditer(source.code) for each in _use_tree(found)]
    modules = set(re.findall(r"\bmod\s+(\w+)", source.code))
    yield from (each for each in used if each.module.partition("::")[0] not in modules)
    own = modules | {each.local for each in used if each.local != each.module}
    rest = statement.sub(lambda found: " " * len(found[0]), source.code)
    for found in re.finditer(r"(?<![\w.$])(?<![\w>]::)(\w++)(?:::\w+)+", rest):
        if found[1] not in own:
            yield Import(found.start(), found[0])


def _use_tree(statement: re.Match[str]) -> Iterator[Import]:
    parents: list[list[str]] = [[]]
    for found in re.finditer(r"([\w:*]*+)(?:\s+as\s+(\w+)|\s*(\{))?(?<=\S)|\}", statement[1]):
        path = parents[-1] + [part for part in (found[1] or "").split("::") if part]
        if found[3]:
            parents.append(path)
        elif found[0] == "}":
            parents = parents[:-1] or parents
        elif found[1] and path:
            named = path[:-1] if path[-1] in ("self", "*") and path[1:] else path
            local = found[2] or ("*" if path[-1] == "*" else named[-1])
            yield Import(statement.start(1) + found.start(), "::".join(named), "", local)


def provides(banned: str, imported: Import) -> bool:
    return banned.lower().replace("-", "_") == imported.module.partition("::")[0]
