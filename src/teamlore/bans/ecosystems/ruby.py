"""RubyGems and Bundler."""

import re
from collections.abc import Iterator

from teamlore.bans import lexing, syntaxes
from teamlore.bans.ecosystems import import_names
from teamlore.bans.ecosystems.shapes import Entry, Import, Installer, Reader
from teamlore.bans.lexing import Source

_FLAGS = "-v --version -g --group -s --source -r --require --git --github --branch --ref --path -i --install-dir -n"

INSTALLERS = (Installer("gem", "install, i", _FLAGS), Installer("bundle bundler", "add", _FLAGS))


def package(argument: str) -> str:
    return argument.partition(":")[0]


def is_same(banned: str, name: str) -> bool:
    return banned.lower() == name.lower()


def _gems(text: str) -> Iterator[Entry]:
    source = lexing.scan(syntaxes.RUBY, text)
    for found in re.finditer(r'\b(?:gem|add_(?:runtime_|development_)?dependency)[ \t]*(?:\(\s*)?("+)', source.code):
        yield Entry(source.literal(found, 1), found.start())


MANIFESTS: dict[str, Reader] = dict.fromkeys(("gemfile", "*.gemfile", "gems.rb", "*.gemspec"), _gems)


def imports(source: Source) -> Iterator[Import]:
    for found in re.finditer(r'(?:(?<![\w.])|Kernel\.)(?:require|autoload[ (]+:\w+,)[ \t]*(?:\(\s*)?("+)', source.code):
        yield Import(found.start(), source.literal(found, 1))


def provides(banned: str, imported: Import) -> bool:
    """The gem `net-http` is required as `net/http`, and `activerecord` as `active_record`."""
    names = {re.sub("[-_]", "", name) for name in (banned.lower(), import_names.RUBY.get(banned.lower())) if name}
    parts = re.sub("[-_]", "", imported.module.lower().removesuffix(".rb")).split("/")
    return bool(parts[0]) and any("".join(parts[: count + 1]) in names for count in range(len(parts)))
