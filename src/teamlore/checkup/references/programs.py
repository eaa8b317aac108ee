"""Whether the word after a package manager is a script, one of its own commands, or a dependency's program."""

import re
from collections.abc import Iterable

USUAL = re.compile(r"build|clean|coverage|dev|e2e|format|fmt|generate|lint|preview|start|test|type-?check|\w+:.+")
_OWN = {"bun": ("build", "test"), "pnpm": ("clean",)}
# Of pnpm and of every Yarn, with the words that follow those names in a sentence.
_BUILT_IN = (
    r"access|add|adduser|approve-builds|audit|autoclean|bin|bugs|c|cache|cat-\w+|catalogs?|check|ci|completion|config"
    r"|constraints|create|dedupe|deploy|deprecate|dist-tag|dlx|docs|doctor|env|exec|explain|fetch|find-hash|get|global"
    r"|generate-lock-entry|help|home|i|ignored-builds|import|info|init|install(?:-\w+)?|it|la|licenses|link|list|ll|ln"
    r"|login|logout|ls|m|multi|node|npm|outdated|owner|pack|patch(?:-\w+)?|ping|pkg|plugin|policies|prefix|profile"
    r"|prune|publish|rb|rebuild|recursive|remove|repo|restart|rm|root|runtime|sbom|search|self-update|server|set|setup"
    r"|show|stage|stop|store|t|tag|team|token|un|uninstall|unlink|unplug|unpublish|up|update|upgrade(?:-\w+)?|v|view"
    r"|versions?|whoami|why|with|workspaces?"
    r"|and|berry|classic|for|is|lock(?:file)?|monorepo|only|or|pnp|v\d+|.*[A-Z]{2}.*"
)
# Common ones, and those whose package has another name.
_PROGRAMS = (
    r"biome|eslint|jest|next|nx|oxlint|playwright|prettier|prisma|tsc|tsx|turbo|vite|vitest|env"
    r"|attw|changeset|cz|depcruise|ncu|ng|nuxi|run-[ps]|rw|sb|svelte-kit|tsgo|ts-node"
)


def may_be_a_script(program: str, with_run: bool, name: str) -> bool:
    if with_run:
        return name != "env" and (program in ("npm", "pnpm") or not re.fullmatch(_PROGRAMS, name))
    if program == "npm":
        return name in ("test", "start")
    if USUAL.fullmatch(name):
        return name not in _OWN.get(program, ())
    return program != "bun" and not re.fullmatch(f"{_BUILT_IN}|{_PROGRAMS}", name)


def is_brought_by(name: str, dependencies: Iterable[str]) -> bool:
    """A program's name mostly starts that of its package or scope, as `nest` does `@nestjs/cli`."""
    return any(part.startswith(name) for each in dependencies for part in each.lstrip("@").split("/"))
