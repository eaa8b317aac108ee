"""What a name alone says: whether it is a path at all, what sort of file it is, and whether it is made up."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SOURCE = _words(
    "astro bash bat c cc cjs clj cpp cs css cts dart erl ex exs fs go gradle graphql h hpp hs java jl js jsx kt kts "
    "less lua m mjs mk ml mts nix php pl proto ps1 py pyi rb rs scala scss sh sql svelte swift tf ts tsx vue zig zsh"
)
PROSE = _words("adoc md mdc mdx rst")
DATA = _words(
    "cfg conf csproj csv example gif html ini ipynb j2 jpg json json5 jsonc jsonl lock mod plist png prisma "
    "properties sln svg template tmpl toml txt xml yaml yml"
)
ENDINGS = SOURCE | PROSE | DATA
# Made by a build or a run, whether or not the repository remembers to ignore them.
_MADE = _words(
    ".cache .git .next .venv __pycache__ artifacts build cache coverage dist generated htmlcov log logs node_modules "
    "obj out output outputs reports target temp tmp vendor venv worktrees"
)
# Names that documents use for a kind of file, more often than for one of their own.
CONVENTIONS = _words(
    "__init__.py agents.md changelog.md claude.md conftest.py gemini.md index.js index.ts layout.tsx lib.rs memory.md "
    "mod.rs page.tsx readme.md route.ts setup.py skill.md"
)
_BARE_FILE = re.compile(r"\.[a-z][\w-]{2,}(?:\.\w+)?|[A-Z][a-z]+file(?:\.[a-z]+)?")
_MADE_UP = re.compile(
    r"(?i:(?<![a-z])(?:foo|bar|baz|xyz|abc|xxx+|yyy+|nnn+|mm-dd|path/to|specific|example)(?![a-z])"
    r"|(?<![a-z])(?:my|your|some|new[_-]?(?!s))|[_/-]name(?![a-z])|(?:^|[/_])(?:file|filename|name|module|feature)\.)"
    r"|[a-z]Name\b|\b(?:Foo|Xxx)[A-Z]|(?:^|[/_.v-])(?:X+|N+)(?:[/_.-]|$)|\.\.\."
)


def path_in(word: str) -> str:
    """The path that a word spells, without a line or a symbol after it. For a pattern, the folder that it starts in."""
    path = re.sub(r"(?<=\w)(?:::.*|:[\w.,~-]*(?:\(\))?|#[\w-]+)$", "", word[:300].removeprefix("@"))
    path = path.replace("\\", "/") if ending(path) else path
    if pattern := re.match(r"([^*{<\[$]*/)?[^/]*?[*{<\[$]", path):
        path = pattern[1] or ""
    if not re.fullmatch(r"(?:[\w.][\w.+-]*/|\([\w-]+\)/)*[\w.+-]*", path) or not re.search(r"[^\W\d]", path):
        return ""
    if "/" in path:
        # `package.json/tsconfig.json` offers a choice, and `example.com/a.md` is an address.
        return "" if re.match(r"[\w-]+\.[\w.-]+/", path) else path
    return path if (ending(path) and path[0] not in "._") or _BARE_FILE.fullmatch(path) else ""


def ending(path: str) -> str:
    """The file ending, if it is one that files are known to have."""
    stem, _, end = path.rpartition("/")[2].rpartition(".")
    return end if stem and end in ENDINGS else ""


def is_made_up(name: str) -> bool:
    return bool(_MADE_UP.search(name))


def is_made(path: str) -> bool:
    """Whether it is something that a build makes, or that each person keeps for themselves."""
    private = re.search(r"(?:^|/)\.env|[._-](?:local|gen|generated|pb|min)\.", path)
    return bool(private) or not _MADE.isdisjoint(path.split("/"))
