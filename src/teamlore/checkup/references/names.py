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
# Folders that hold a project's own work, so that a path which starts with one is a path in this repository.
CODE_FOLDERS = _words("apps cmd crates internal lib libs packages pkg scripts src")
USUAL_FOLDERS = CODE_FOLDERS | _words("app backend client doc docs frontend server test tests")
# Made by a build or a run, whether or not the repository remembers to ignore them.
MADE = _words(
    ".cache .git .next .venv __pycache__ artifacts build cache coverage dist generated htmlcov log logs node_modules "
    "obj out output outputs reports target temp tmp vendor venv worktrees"
)
# Names that documents use for a kind of file, more often than for one of their own.
CONVENTIONS = _words(
    "__init__.py agents.md agents.override.md changelog.md claude.md conftest.py copilot-instructions.md error.tsx "
    "gemini.md index.js index.ts layout.tsx lib.rs loading.tsx memory.md mod.rs page.tsx readme.md route.ts setup.py "
    "skill.md"
)

_PATH = re.compile(r"[\w.*/{<\[$(@+-][\w.*/{}<>\[\]$(),@+-]*")
# Settings that have no ending, or nothing before it.
_SETTINGS = re.compile(
    r"\.[a-z][\w-]*(?:rc|ignore|config|-versions?|attributes)|\.flake8"
    r"|\.[a-z][\w.-]{3,}\.(?:[cm]?js|\w*json\w?|ya?ml|toml)"
    r"|(?:Docker|Container|Make|Proc|Gem|Pip|Rake|Brew|Caddy|Jenkins|Tilt|Vagrant|[Jj]ust)file(?:\.[a-z]+)?"
)
_CHOICE = re.compile(r"([^{}*<\[$]*[^{}*<\[$.])\{([\w./-]+(?:,[\w./-]+)+)\}([^{}*<\[$]*)")
_SUFFIX = re.compile(r"(?<=\w)(?:::.*|:[\w.,~-]*(?:\(\))?|#[\w-]+)$")
_HOST = re.compile(r"(?:[\w-]+\.)+(?:com|org|io|net|dev|ai|in|co|app|sh|rs)/")
_MADE_UP = re.compile(
    r"(?i:(?<![a-z])(?:foo|bar|baz|qux|xyz|abc|xxx+|yyy+|nnn+|mm-dd|path/to|my|your|some|specific|whatever)(?![a-z]))"
    r"|(?i:(?<![a-z])(?:my|your|some)(?:app|file|module|feature|component|service|test|project|package|tool|thing))"
    r"|(?i:[a-z][_-]name(?![a-z])|(?:^|[/_])(?:file|filename|name|example|something|module|feature)\.)"
    r"|(?i:(?<![a-z])new[_-]?(?:feature|file|module|component|service|tool|page|command))"
    r"|[a-z]Name\b|\b(?:My|Your|Foo|Xxx)[A-Z]|(?:^|[/_.v-])(?:X+|N+)(?:[/_.-]|$)|\.\.\.|…"
)
VARIABLE = re.compile(r"\$\{[^{}]*\}|\$\w+|\{\{[^{}]*\}\}|\{[^{},]*\}|<[^<>]*>|\[[^\[\]]*\]")


def path_in(word: str) -> str:
    """The path that a word spells, without a line number or a symbol after it. Empty if it is not a path."""
    if len(word) > 300 or "://" in word:
        return ""
    path = _SUFFIX.sub("", word.replace("\\_", "_").removeprefix("@/"))
    path = path.replace("\\", "/") if ending(path) else path
    if not _PATH.fullmatch(path) or path[0] in "$@-(" or "//" in path or _HOST.match(path):
        return ""
    if not re.search(r"[^\W\d]", path) or path.count("(") != path.count(")") or re.search(r"\w\(", path):
        return ""
    if "/" in path:
        # `package.json/tsconfig.json` offers a choice.
        return "" if any(ending(part) for part in path.rstrip("/").split("/")[:-1] if part[:1] != ".") else path
    if _SETTINGS.fullmatch(path):
        return path
    is_product = re.fullmatch(r"(?:[A-Z]\w*|node|next|vue|nuxt|three|d3|chart|express|highlight)\.js", path)
    return path if ending(path) and path[0] not in ".*_" and not is_product else ""


def spelled_out(path: str) -> list[str]:
    """`db/{read,write}.go` names two files. A glob, or a choice of endings, is content with one."""
    choice = _CHOICE.fullmatch(path) if "{" in path else None
    return [choice[1] + each + choice[3] for each in choice[2].split(",")] if choice else [path]


def ending(path: str) -> str:
    """The file ending, if it is one that files are known to have."""
    stem, _, end = path.rpartition("/")[2].rpartition(".")
    return end if stem and end in ENDINGS else ""


def is_made_up(name: str) -> bool:
    return bool(_MADE_UP.search(name))


def is_made(path: str) -> bool:
    """Whether it is something that a build makes, or that each person keeps for themselves."""
    *folders, name = path.split("/")
    private = name.startswith(".env") or re.search(r"[._-](?:local|gen|generated|pb|min)\.", name)
    return bool(private) or not MADE.isdisjoint((*folders, name))


def fixed_folder(pattern: str) -> str:
    """The folders before a pattern's first wildcard."""
    return re.split(r"[*{<\[$]", pattern)[0].rpartition("/")[0]


def is_pattern(path: str) -> bool:
    return any(char in path for char in "*{<[$")
