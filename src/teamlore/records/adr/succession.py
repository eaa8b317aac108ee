"""Which records a record replaces, and which replace it. Only whole supersessions count."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from urllib.parse import unquote

from teamlore.records.adr.fields import is_blank
from teamlore.records.adr.names import ENDINGS, stem
from teamlore.records.adr.outline import Block, plain
from teamlore.records.adr.sections import Section, find
from teamlore.records.adr.words import IN_PART

Siblings = Callable[[], Mapping[str, str]]
Reference = re.Match[str]

_VERB = re.compile(
    r"(?i)\b(?:(?P<superseded_by>(?:super[sc]ee?ded|replaced|obsoleted)(?: (?:on|in) [\d-]+)? by|ersetzt durch"
    r"|remplacée? par|(?:reemplazad|substitu[ií]d|sustituid)[oa] por)"
    r"|(?P<supersedes>super[sc]edes|replaces|obsoletes))\b"
)
_REFERENCE = re.compile(
    r"\[[^\[\]]*\]\(<?(?P<link>[^()\s>]+)[^()]*\)|\[\[(?P<wiki>[^\[\]|]+)[^\[\]]*\]\]"
    r"|(?P<file>(?<![\w./-])[\w./-]+\.(?:md|markdown|mdx|rst|adoc|asciidoc))\b"
    r"|(?P<number>(?:\b[A-Za-z]{1,8}[-_]?|\b(?i:adr|decision) #?|#|\b)\d{1,8}(?!\d|[-/.]\d)(?:-[a-z][\w-]*)?)"
)
# What may stand between the verb and a reference, or between two references.
_JOINER = re.compile(r"(?i)(?:[\W_]|\b(?:and|the|both|adrs?|decisions?|records?|in|see|und|et|y|e)\b)*+")


def claims(sections: Sequence[Section], opening: Sequence[Block], role: str) -> list[Reference]:
    """What follows each "supersedes" or "superseded by" that a record says of itself."""
    fields = [block.source for blocks in find(sections, role) for block in blocks[:10]]
    found = [text for text in fields if not is_blank(re.split(r"[(—–]", plain(text))[0])]
    statuses = [block for blocks in find(sections, "status")[:4] for block in blocks[:12]]
    links = [block for blocks in find(sections, "meta")[:4] for block in blocks[:30]]
    for block in (*statuses, *opening[:12], *links):
        found += _after_verbs(block.source, role, anywhere=block in statuses)
    if role == "superseded_by":
        found += [match[1] for block in statuses if (match := re.match(r"(?i)\W*super[sc]eded\b(.+)", block.source))]
    return [each for text in dict.fromkeys(found) if not _is_partial(text) for each in _references(text)]


def _after_verbs(source: str, role: str, anywhere: bool) -> Iterator[str]:
    for verb in _VERB.finditer(source):
        before = re.split(r"[.;]\s|\n", source[: verb.start()])[-1]
        # Outside the status, "X was superseded by Y" is about X.
        own = re.fullmatch(
            r"(?i)(?:[\W_]|\b(?:note|warning|important|update|this|adr|decision|record|document|it|is|was|has"
            r"|been|now|fully|and)\b)*+",
            before,
        )
        other = re.search(r"(?i)\b(?:not|be|which|that)\W*$", before)
        if verb.lastgroup == role and (own or anywhere) and not other and not re.search(IN_PART, before):
            yield source[verb.end() :]


def _is_partial(text: str) -> bool:
    clause = re.split(r"[.;]\s|\n", re.sub(r"\[[^\[\]]*\]\([^()]*\)", "link", text))[0]
    return bool(re.search(IN_PART, clause) or re.search(r"(?i)\bonly\b|\w['’]s\b", clause[:60]))


def _references(text: str) -> Iterator[Reference]:
    end = 0
    for match in _REFERENCE.finditer(text):
        if not _JOINER.fullmatch(text, end, match.start()):
            return
        end = match.end()
        yield match


def number_in(text: str) -> int | None:
    match = re.search(r"\d{1,14}", text)
    return int(match[0]) if match else None


def file_named(file: str, match: Reference, siblings: Siblings) -> str:
    link = unquote(re.split(r"[#?]", match["link"] or match["file"] or "")[0])
    if "://" not in link and link.lower().endswith(ENDINGS):
        folder = posixpath.dirname(file)
        rooted = link.startswith(("/", f"{folder}/"))
        path = posixpath.normpath(link.lstrip("/") if rooted else posixpath.join(folder, link))
        return "" if path.startswith("../") else path
    name = posixpath.basename((link or match["wiki"] or match["number"] or "").rstrip("/"))
    named = [path for path in siblings() if name in (stem(path), posixpath.basename(path))]
    if not named and "://" not in link and (number := number_in(name)) is not None:
        named = [path for path in siblings() if number_in(stem(path)) == number]
    # Numbers repeat, and a wrong guess would retire a rule that stands.
    return named[0] if len(named) == 1 else ""
