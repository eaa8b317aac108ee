"""Maven and Gradle, for Java and the other languages of its virtual machine."""

import re
from collections.abc import Iterator

from teamlore.bans import lexing, syntaxes
from teamlore.bans.ecosystems import import_names
from teamlore.bans.ecosystems.shapes import Entry, Import, Installer, Reader, is_under, sections, toml
from teamlore.bans.lexing import Source

_CONFIGURATION = (
    r"\b(?:\w*(?:[iI]mplementation|[cC]ompile(?:Only)?|[rR]untime(?:Only)?|[aA]nnotationProcessor|Api)"
    r"|api|kapt|ksp|classpath|developmentOnly)\b"
)

INSTALLERS = (Installer("mvn mvnw", "dependency:get, dependency:copy", "-f -pl -s"),)


def package(argument: str) -> str:
    return ":".join(argument.split(":")[:2])


def is_same(banned: str, name: str) -> bool:
    return banned.lower() in (name.lower(), name.lower().rpartition(":")[2])


def _pom(text: str) -> Iterator[Entry]:
    ignored = r"(?s)<!--.*?(?:-->|\Z)|<(exclusions|description)>.*?(?:</\1>|\Z)"
    text = re.sub(ignored, lambda found: " " * len(found[0]), text)
    for found in re.finditer(r"(?s)<dependency>.*?(?:</dependency>|\Z)", text):
        group, artifact = (re.search(rf"<{tag}>\s*([^<\s]*)", found[0]) for tag in ("groupId", "artifactId"))
        if artifact:
            yield Entry(f"{group[1] if group else ''}:{artifact[1]}", found.start() + artifact.start())


def _gradle(text: str) -> Iterator[Entry]:
    source = lexing.scan(syntaxes.KOTLIN, text)
    arguments = r'[\s(]*+(?:\w*[pP]latform[\s(]*+)?((?:(?:\w+\s*[:=]\s*)?"++(?:\s*,\s*)?)+)'
    for found in re.finditer(_CONFIGURATION + arguments, source.code):
        written = source.uncommented[found.start(1) : found.end(1)]
        named = dict(re.findall(r"""\b(group|name)\s*[:=]\s*["']([^"']*)""", written))
        strings = re.findall(r"""["']([^"'\s,]+)""", written)
        if "name" in named:
            yield Entry(f"{named.get('group', '')}:{named['name']}", found.start())
        elif strings and ":" not in strings[0]:
            yield Entry(":".join(strings[:2]), found.start())
        else:
            yield from (Entry(package(each), found.start()) for each in strings)


def _catalog(text: str) -> Iterator[Entry]:
    for section, at in sections(toml(text), "libraries", text):
        for library in section.values() if isinstance(section, dict) else ():
            if isinstance(library, dict):
                library = library.get("module") or f"{library.get('group')}:{library.get('name')}"
            yield Entry(package(str(library)), at)


MANIFESTS: dict[str, Reader] = {
    "pom.xml": _pom,
    "*.gradle": _gradle,
    "*.gradle.kts": _gradle,
    "*.versions.toml": _catalog,
}


def imports(source: Source) -> Iterator[Import]:
    """Imports and full names, other than those of the file's own organisation."""
    own = re.search(r"\bpackage\s+(\w+\.\w+)", source.code)
    named = (
        r"\bimport\s+(?:static\s+)?(\w+(?:\.\w+)*)(?:\.(\*)|\s+as\s+(\w+))?|(?<![\w.])(?:com|org|io|net)(?:\.\w+){2,}"
    )
    for found in re.finditer(named, source.code):
        module = found[1] or found[0]
        local = found[2] or found[3] or (found[1] or "").rpartition(".")[2]
        yield Import(found.start(), module, "", local, bool(own and is_under(module, own[1], ".")))


def provides(banned: str, imported: Import) -> bool:
    """Unless it is a well-known one, an artifact's packages have the words of its name, after its organisation."""
    group, _, artifact = banned.lower().rpartition(":")
    known = [
        (len(prefix), name)
        for name, prefixes in import_names.JAVA.items()
        for prefix in prefixes.split()
        if is_under(imported.module, prefix, ".")
    ]
    if artifact in import_names.JAVA:
        return bool(known) and (max(known)[0], artifact) in known
    parts = imported.module.split(".")
    words = [word for word in re.split("[-.]", artifact) if word not in import_names.FILLERS]
    if not words or imported.is_own or parts[0] in ("java", "javax"):
        return False
    starts = [at for at in range(3) if parts[at : at + len(words)] == words]
    return bool(starts) and ("." not in group or starts[0] == 0 or parts[:2] == group.split(".")[:2])
