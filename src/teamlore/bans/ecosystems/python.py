"""PyPI and conda."""

import re
from collections.abc import Iterator

from teamlore.bans.ecosystems import import_names
from teamlore.bans.ecosystems.shapes import Entry, Import, Installer, Reader, is_under, matches, sections, toml
from teamlore.bans.lexing import Source

_TABLES = """project.dependencies project.optional-dependencies.* dependency-groups.* build-system.requires
    tool.poetry.dependencies tool.poetry.dev-dependencies tool.poetry.group.*.dependencies tool.uv.dev-dependencies
    tool.pdm.dev-dependencies.* tool.rye.dev-dependencies tool.hatch.envs.*.dependencies
    tool.hatch.envs.*.extra-dependencies tool.pixi.dependencies tool.pixi.pypi-dependencies
    packages dev-packages dependencies pypi-dependencies"""
_NAMESPACES = ("google", "azure", "zope", "opentelemetry", "ruamel", "jaraco", "backports", "sphinxcontrib")
_PIP_FLAGS = """-r --requirement --requirements -c --constraint --constraints -t --target -i --index-url --index
    --extra-index-url -f --find-links --prefix --root --src --no-binary --only-binary --platform --python -p --proxy
    --cache-dir --log --trusted-host --group -G --optional --extra --extras -E --package --project --directory -C
    --source --script --branch --tag --rev --marker --suffix --timeout --retries -P --upgrade-package"""

INSTALLERS = (
    Installer("pip pipenv", "install", _PIP_FLAGS),
    Installer("pipx", "install, inject *", _PIP_FLAGS),
    Installer("uv", "add, pip install, tool install, run pip install", _PIP_FLAGS),
    Installer("poetry pdm rye pixi", "add, run pip install", _PIP_FLAGS),
    Installer("conda mamba micromamba", "install, create", "-n --name -c --channel -p --prefix -f --file"),
)


def package(argument: str) -> str:
    """The name in a requirement. A path has none, and a repository goes by its own."""
    found = (
        re.match(r"\s*(?:[\w-]+::)?([A-Za-z0-9][\w.-]*+)\s*(?:[\[(<>=!~;@,]|--|\\|$)", argument)
        or re.search(r"[#&]egg=([\w.-]+)", argument)
        or re.search(r"git\+\S*/([\w-]+)(?:\.git)?(?:@|$)", argument)
        or re.search(r"(?:^|/)(\w+)-\d[^/]*\.whl$", argument)
    )
    return found[1] if found else ""


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def is_same(banned: str, name: str) -> bool:
    return _normal(banned) == _normal(name)


def _requirements(text: str, start: int = 0) -> Iterator[Entry]:
    for line, at in matches(r"^[ \t]*(?:(?:-e|--editable)[ =]+)?(\w.*)", text):
        yield Entry(package(re.split(r"\s#", line)[0].strip()), start + at)


def _toml(text: str) -> Iterator[Entry]:
    for section, at in sections(toml(text), _TABLES, text):
        yield from (Entry(package(each), at) for each in section if isinstance(each, str) and each != "python")


def _setup_cfg(text: str) -> Iterator[Entry]:
    value = r"[ \t]*=(.*(?:\n(?:[ \t#].*|\r?$))*)"
    values = list(matches(r"^(?:install_requires|setup_requires|tests_require|deps)" + value, text))
    for extras, start in matches(r"^\[options\.extras_require\](.*(?:\n(?!\[).*)*)", text):
        values += [Entry(each, start + at) for each, at in matches(r"^[\w.-]+" + value, extras)]
    for each, at in values:
        yield from _requirements(each, at)


def _setup_py(text: str) -> Iterator[Entry]:
    """The strings given for requirements, directly or through a variable."""
    import ast
    import warnings

    with warnings.catch_warnings(action="ignore"):
        nodes = list(ast.walk(ast.parse(text)))
    assigned = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    keywords = ("install_requires", "extras_require", "setup_requires", "tests_require")
    values: list[ast.AST] = [node.value for node in nodes if isinstance(node, ast.keyword) and node.arg in keywords]
    starts = [0, *(found.end() for found in re.finditer("\r\n?|\n", text))]
    while values:
        node = values.pop()
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from _requirements(node.value, starts[node.lineno - 1])
        elif isinstance(node, ast.Name) and node.id in assigned:
            values.append(assigned.pop(node.id))
        elif not isinstance(node, ast.Call):
            values += node.values if isinstance(node, ast.Dict) else ast.iter_child_nodes(node)


def _conda(text: str) -> Iterator[Entry]:
    for block, start in matches(r"^dependencies:(.*(?:\n(?!\w).*)*)", text):
        yield from (Entry(package(each), start + at) for each, at in matches(r"""^[ \t]*- +["']?([^\s"']+)""", block))


def inline_requirements(script: str) -> Iterator[Entry]:
    """PEP 723."""
    for block, start in matches(r"^# dependencies *=(.*(?:\n#(?! ///| \w+ *=| \[).*)*)", script):
        yield from (Entry(package(each), start + at) for each, at in matches(r"""[\[,#]\s*["']([^"']+)""", block))


MANIFESTS: dict[str, Reader] = {
    "pyproject.toml": _toml,
    "pixi.toml": _toml,
    "pipfile": _toml,
    "*requirements*.txt": _requirements,
    "*requirements*.in": _requirements,
    "requirements/*.txt": _requirements,
    "requirements/*.in": _requirements,
    "setup.py": _setup_py,
    "setup.cfg": _setup_cfg,
    "tox.ini": _setup_cfg,
    "environment*.y*ml": _conda,
}


def imports(source: Source) -> Iterator[Import]:
    statements = r"(?:from\b([. \t]*+(?:\w++(?:[ \t]*+\.[ \t]*+\w++)*+)??)[ \t]*+)?\bimport\b[ \t]*(\([^()]*|[^\n;]*)"
    for found in re.finditer(r"(?=[fi])(?<![\w.])" + statements, source.code):
        module = "".join((found[1] or "").split())
        for each in re.finditer(r"([\w.]+|\*)(?:\s+as\s+(\w+))?", found[2]):
            name, local = each[1], each[2] or each[1]
            if module:
                yield Import(found.start(), module, name.strip("*"), local)
            else:
                yield Import(found.start(), name, "", local)
    for found in re.finditer(r'(?:import_module|__import__)\s*\(\s*(?:name\s*=\s*)?("+)\s*[,)]', source.code):
        yield Import(found.start(), source.literal(found, 1))


def provides(banned: str, imported: Import) -> bool:
    name, path = _normal(banned), f"{imported.module}.{imported.member}"
    if name in import_names.PYTHON:
        return any(is_under(path, module, ".") for module in import_names.PYTHON[name].split())
    if "." in banned or name.partition("-")[0] in _NAMESPACES:
        return is_under(_normal(path), name, "-")
    return _normal(path.partition(".")[0]) in (name, name.removeprefix("python-"))
