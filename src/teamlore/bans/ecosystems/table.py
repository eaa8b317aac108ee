"""Which ecosystem a file belongs to."""

from collections.abc import Iterable

from teamlore.bans import lexing, syntaxes
from teamlore.bans.ecosystems import go, java, javascript, python, ruby, rust
from teamlore.bans.ecosystems.shapes import Ecosystem, Import

ALL: tuple[Ecosystem, ...] = (python, javascript, go, rust, ruby, java)
_BY_SYNTAX: dict[syntaxes.Syntax | None, Ecosystem] = {
    syntaxes.PYTHON: python,
    syntaxes.JAVASCRIPT: javascript,
    syntaxes.GO: go,
    syntaxes.RUST: rust,
    syntaxes.RUBY: ruby,
    syntaxes.JAVA: java,
    syntaxes.KOTLIN: java,
}


def of_source(path: str, text: str) -> Ecosystem | None:
    return _BY_SYNTAX.get(syntaxes.BY_SUFFIX.get(lexing.suffix(path, text)))


def imports(path: str, text: str) -> Iterable[Import]:
    ecosystem = of_source(path, text)
    return ecosystem.imports(lexing.read(path, text)) if ecosystem else ()
