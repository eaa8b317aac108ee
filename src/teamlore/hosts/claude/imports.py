"""How Claude Code reads `@path`, as seen in what it sends. Hooks come here, so there is no Markdown parser."""

import re

from teamlore.records.guides import prose
from teamlore.text import front_matter

DEPTH = 4
# It takes only the kinds of text that it knows. These were tried, and left out.
_REFUSED = (
    r"(?i)\.(?:md[cx]|markdown|json[c5l]|tsv|ipynb|csproj|sln|example|prisma|mk|svg|pdf|png|jpe?g|gif|webp|tf|nix|zig"
    r"|mod|j2|tmpl|template|mmd|puml|feature|jl|gd|sol)$"
)
_TAG = r"</?[A-Za-z][\w-]*+(?:\s[^<>]*+)?/?>"
# Each of these ends one run of text and starts another.
_MARKUP = rf"(?<!`)(`++)[^`]++\1|<!--.*?-->|{_TAG}|\*++|\[(?=@[^\]]*+\]\()|\]\([^()]*+\)|(?<!\S)_+(?=@)|_+(?!\S)"
_HTML_BLOCK = rf" {{0,3}}(?:{_TAG} *(?:\n|$)|</?(?:div|details|summary|p|table|section|ul|ol|li|h\d)\b)"


def sent(text: str) -> str:
    """What the model is given of a file."""
    return re.sub(r"(?ms)^ {0,3}<!--.*?-->", "", text[len(front_matter.of(text)) :])


def names(text: str) -> list[str]:
    found, in_list = list[str](), False
    for block in re.split(r"\n(?:[ \t]*\n)+", "\n".join(prose(sent(text)))):
        is_indented = block.startswith(("    ", "\t"))
        if (is_indented and not in_list) or re.match(_HTML_BLOCK, block):
            continue
        in_list = bool(re.search(r"(?m)^\s*(?:[-*+]|\d+[.)]) ", block)) or (in_list and block.startswith(" "))
        words = re.findall(r"(?<!\S)@((?a:[\w.~/-])(?:\\ |[^\s\\])*)", re.sub(_MARKUP, " ", block))
        found += (word.partition("#")[0].rstrip(".,;:!?)]}").replace("\\ ", " ") for word in words)
    return [name for name in found if not re.search(_REFUSED, name)]
