"""npm, for JavaScript and TypeScript."""

import json
import re
from collections.abc import Iterator

from teamlore.bans import lexing, syntaxes
from teamlore.bans.ecosystems.shapes import Entry, Import, Installer, Reader, sections
from teamlore.bans.lexing import Source

_TABLES = "dependencies devDependencies peerDependencies optionalDependencies"
_FLAGS = "--prefix --registry --tag --cwd --dir -C --filter -F --cache --omit --include --loglevel --scope"

INSTALLERS = (
    Installer("npm", "install, i, in, add, install-test, it", _FLAGS + " -w --workspace"),
    Installer("pnpm bun deno expo", "add, install, i, a", _FLAGS),
    Installer("yarn", "add, global add, workspace * add", _FLAGS),
)


def package(argument: str) -> str:
    """The name in `name@1`, `alias@npm:name`, `@scope/name/part` or `node:name`."""
    found = re.match(r"(?:@[\w.-]+/)?\w[\w.-]*", re.sub(r"^(?:.*npm|node|jsr):", "", argument))
    return found[0] if found else ""


def is_same(banned: str, name: str) -> bool:
    return banned.lower() == name.lower()


def _package_json(text: str, tables: str = _TABLES) -> Iterator[Entry]:
    for section, at in sections(json.loads(text), tables, text):
        for name, version in section.items() if isinstance(section, dict) else ():
            yield Entry(package(version) if str(version).startswith(("npm:", "jsr:")) else name, at)


def _deno_json(text: str) -> Iterator[Entry]:
    return _package_json(lexing.scan(syntaxes.JAVASCRIPT, text).uncommented, "imports")


MANIFESTS: dict[str, Reader] = {"package.json": _package_json, "deno.json": _deno_json, "deno.jsonc": _deno_json}


def imports(source: Source) -> Iterator[Import]:
    forms = (
        r"(?:import|export)\b\s*+(?:(?P<names>(?:type\b\s*+)?(?:[\w$]++\s*+,?\s*+)?"
        r'(?:\*\s*+(?:as\s++[\w$]++\s*+)?|\{[^{}]*+\}\s*+)?)from\s*+)?(?P<module>"+)',
        r"(?:(?:const|let|var|import)\b\s*(?P<names>[\w$]+|\{[^{}]*\})\s*=\s*(?:await\s+)?)?"
        r'(?:require|import)\s*\(\s*(?P<module>"++)\s*[,)](?:\.(?P<member>\w+))?',
    )
    for form in forms:
        for found in re.finditer(r"(?=[icelvr])(?<![\w$])(?<![^.]\.)" + form, source.code):
            at, module = found.start("module"), source.literal(found, "module").removeprefix("node:")
            whole, _, members = re.sub(r"\btype\b", "", found["names"] or "").partition("{")
            local = "".join(re.findall(r"[\w$]+", whole)[-1:])
            yield Import(at, module, found.groupdict().get("member") or "", local)
            for member, alias in re.findall(r"([\w$]+)(?:(?:\s+as\s|\s*:)\s*([\w$]+))?", members):
                yield Import(at, module, member, alias or member)


def provides(banned: str, imported: Import) -> bool:
    return is_same(banned, package(imported.module)) or banned == imported.module
