"""Instruction files, rules and skills: the user's own guides, read in place."""

import re
from itertools import pairwise

from teamlore.records.record import Record
from teamlore.records.settings import is_yes
from teamlore.text import front_matter
from teamlore.text.ids import derived_id
from teamlore.text.plain import one_line

_INSTRUCTIONS = ("agents.md", "claude.md", "gemini.md", "agents.override.md", "claude.local.md")
_BY_NAME = {**dict.fromkeys(_INSTRUCTIONS, "instructions"), "skill.md": "skill", ".cursorrules": "rule"}
# What is in one of these folders applies to the folder that holds it.
_HOST_FOLDERS = (".claude", ".cursor", ".codex", ".gemini", ".agents")
_RULE_FOLDERS = ("/.cursor/rules/", "/.claude/rules/")
# In these, `agents.md` or `gemini.md` is a page about its subject, or a host's command.
_PAGES = r"/(?:docs?|documentation|manual|wiki|site|website|content|pages|blog|guides?|references?|\.\w+/[^/]+)(?:/|$)"
_POINTER_WORDS = (
    "a agent agents ai all and any are at canonical claude code coding context contents details development "
    "do file find first follow for found from full gemini guidance guide guidelines here imports in "
    "information instead instructions is it its live lives located look maintained more moved of please "
    "project provides read refer repo repository root rules same see shared single source the there these "
    "this to truth use uses when with working"
)
_TITLE_BYTES = 200
_WHY_BYTES = 400


def classify(file: str) -> str | None:
    """`instructions`, `rule` or `skill`, by the path alone."""
    path = file.lower()
    if not path.endswith((".md", ".mdc", ".cursorrules")):
        return None
    path = "/" + path
    if "/.cursor/rules/" in path or ("/.claude/rules/" in path and path.endswith(".md")):
        return "rule"
    if path.endswith("/.github/copilot-instructions.md"):
        return "instructions"
    folder, _, name = path.rpartition("/")
    kind = _BY_NAME.get(name)
    is_a_page = kind and name.endswith(".md") and not is_in_capitals(file) and re.search(_PAGES, folder)
    return None if is_a_page and not re.search(r"/skills/[^/]+/skill\.md$", path) else kind


def is_in_capitals(file: str) -> bool:
    """As hosts spell the names that they look for."""
    return file.rpartition("/")[2].partition(".")[0].isupper()


def read_guide(file: str, text: str) -> Record | None:
    """The guide in a file, or None if it says nothing of its own."""
    kind = classify(file)
    header, body = _split(text)
    description = one_line(" ".join(header.get("description", ())), _WHY_BYTES)
    if not kind or (not description and _says_nothing(body)):
        return None
    folder = _folder(file, kind)
    paths: tuple[str, ...] = (f"/{folder}/",) if folder else ()
    always = is_yes(" ".join(header.get("alwaysapply", ())))
    globs = _listed_globs(header)
    if kind == "skill":
        # A skill's folder is where it is kept, not where it applies.
        paths = ()
    elif kind == "rule" and globs and not always:
        paths = tuple(dict.fromkeys(_under(folder, glob) for glob in globs))
    manual = "/.cursor/rules/" in f"/{file.lower()}" and not always and not globs
    name = " ".join(header.get("name", ())) if kind == "skill" else ""
    return Record(
        id=derived_id(file),
        kind="guide",
        title=one_line(name or _heading(body) or _name(file, kind), _TITLE_BYTES),
        status="active",
        file=file,
        body=body,
        type=kind,
        paths=paths,
        source="guide",
        extra={"manual": "true"} if manual else {},
    ).with_values(why=description)


def scope(text: str) -> tuple[str, ...]:
    """The globs in a file's front matter, from the top of the repository."""
    return tuple(dict.fromkeys(_under("", glob) for glob in _listed_globs(_split(text)[0])))


def _listed_globs(header: dict[str, list[str]]) -> list[str]:
    return [glob for key in ("paths", "globs") for value in header.get(key, ()) for glob in _globs(value)]


def imports(text: str) -> list[str]:
    """The files that `@path` pulls in. Code, e-mail addresses, packages and mentions are not imports."""
    outside = re.sub(r"(?<!`)(`++)[^`\n]++\1", " ", "\n".join(prose(text)))
    words = (word.rstrip(".,;:!?") for word in re.findall(r"(?<![^\s(*])@((?:\\ |[^\s()*<>\"'#])+)", outside))
    return list(dict.fromkeys(word.replace("\\ ", " ") for word in words if _is_path(word)))


def _is_path(word: str) -> bool:
    if word.startswith(("./", "../", "~/", "/")) or word in ("README", "CONTRIBUTING", "Makefile"):
        return True
    endings = r"md|mdc|mdx|markdown|txt|rst|json|ya?ml|toml"
    # `@app.route` is a decorator and `@scope/package@1.2` a package, but `@src/app.py` is a file.
    ending = r"[a-z]\w{0,9}" if "/" in word else endings
    return "@" not in word and bool(re.search(rf"(?i)\.(?:{ending})$", word))


def prose(text: str) -> list[str]:
    """The lines outside code fences and comments. Hooks follow imports, and must not wait for the parser to load."""
    lines = []
    fence = ""
    for line in re.sub(r"(?ms)^ *<!--.*?(?:-->|\Z)", "", text).split("\n"):
        mark = re.match(r"\s*(`{3,}+(?!.*`)|~{3,})", line)
        if mark and not fence:
            fence = mark[1]
        elif mark and line.strip().startswith(fence) and not line.strip().strip(fence[0]):
            fence = ""
        elif not fence:
            lines.append(line)
    return lines


def _split(text: str) -> tuple[dict[str, list[str]], str]:
    """Front matter is read by line, since Cursor's only looks like YAML: `globs: *.ts` is an alias there."""
    head = front_matter.of(text)
    header = {key: front_matter.items(lines) for key, lines in front_matter.entries(front_matter.inside(head))}
    return header, text[len(head) :].strip()


def _globs(value: str) -> list[str]:
    # `[a, b]` is a list, but `[ab]*.ts` is a glob.
    if re.fullmatch(r"\[(?:\s*[\"'].*|(?:[^\[\]]|\[[^\[\]]*\])*)\]", value):
        value = value[1:-1]
    parts = re.findall(r"(?:\{[^{}]*\}|[^,])+", value)
    return [glob for part in parts if (glob := part.strip().strip("\"'").strip())]


def _under(folder: str, glob: str) -> str:
    sign, glob = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
    glob = glob[1:] if glob.startswith("./") else glob
    if not folder:
        return sign + glob
    # As in gitignore, a glob with no slash before its end matches at any depth.
    return f"{sign}/{folder}/{'' if '/' in glob.rstrip('/') else '**/'}{glob.lstrip('/')}"


def _folder(file: str, kind: str) -> str:
    """The folder that a guide speaks for, as a glob that matches only itself."""
    parts = file.split("/")[:-1]
    if kind == "rule":
        pairs = (f"/{outer}/{inner}/".lower() for outer, inner in pairwise(parts))
        parts = parts[: next((at for at, pair in enumerate(pairs) if pair in _RULE_FOLDERS), None)]
    elif parts and (parts[-1].lower() in _HOST_FOLDERS or file.lower().endswith("copilot-instructions.md")):
        parts.pop()
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", "/".join(parts))


def _heading(body: str) -> str:
    lines = [line.strip() for line in prose(body) if line.strip()][:20]
    for at, line in enumerate(lines):
        title = line[2:].rstrip("# ") if line.startswith("# ") else lines[at - 1] if at == 1 else ""
        # "# CLAUDE.md" says less than the file's path does.
        if (line.startswith("# ") or not line.strip("=")) and title.lower() not in _INSTRUCTIONS:
            return title.replace("**", "").strip()
    return ""


def _name(file: str, kind: str) -> str:
    folder, _, name = file.rpartition("/")
    if kind == "skill":
        return folder.rpartition("/")[2] or file
    return (name.rpartition(".")[0] if kind == "rule" else "") or file


def _says_nothing(body: str) -> bool:
    """True for no text, or text that only sends the reader to another file."""
    if len(body) > 600 or "```" in body:
        return False
    lines = [line for line in prose(body) if not re.match(r"# |\s*$", line)]
    if not lines:
        return not _heading(body)
    text = " ".join(lines).lower().replace("claude.ai/code", "")
    rest, pointers = re.subn(r"\S*(?:\.mdc?|\.cursorrules)\b\S*", " ", text)
    words = re.findall(r"\w+", rest)
    if words and not any(name in text for name in _INSTRUCTIONS):
        return False
    return pointers > 0 and set(words) <= set(_POINTER_WORDS.split())
