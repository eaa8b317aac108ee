"""What a passage names: paths, links and scripts. Nothing here looks at the repository."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from teamlore.checkup import names
from teamlore.checkup.document import Passage
from teamlore.checkup.references import code_blocks
from teamlore.checkup.references.mention import Mention
from teamlore.text import markdown

_SHELLS = ("", "bash", "sh", "shell", "zsh", "fish", "console", "terminal", "powershell", "pwsh", "cmd")
# Most text names nothing, and is spared the parser.
MAY_NAME = re.compile(r"/|\.[a-z]|file[`.]|(?:npm|yarn|bun|make|just) ")
_LETTER = r"[^\s,;|()\"'“”、，。：（）]"
_DOTTED_WORD = re.compile(rf"(?<!{_LETTER})(?={_LETTER}*?\.\w)({_LETTER}+)")
# What may stand before the names that a list item, a table row or a heading is about.
_SUBJECT = re.compile(r"(?:\*\*[^*]{1,60}\*\*|[^·]{0,60}[(|]|\W)?(?:\W|and\b)*+")
_NEAR = 300


def mentions(passage: Passage) -> list[Mention]:
    if passage.kind != "code":
        found = list(_in_prose(passage)) if MAY_NAME.search(passage.text) else []
    elif passage.language in (*_SHELLS, "text", "tree", "txt", "plaintext"):
        found = code_blocks.drawing(passage.lines) or list(code_blocks.commands(passage.lines))
    else:
        found = []
    return [each._replace(lead=passage.lead, heading=passage.heading) for each in found]


def _in_prose(passage: Passage) -> Iterator[Mention]:
    pieces = list(_pieces(passage))
    # A word inside one name says nothing about another.
    words, at = "".join("·" if found else text for text, found in pieces), 0
    for text, found in pieces:
        for mention in found:
            before, after = words[max(at - _NEAR, 0) : at], words[at + 1 : at + _NEAR]
            subject = passage.kind != "paragraph" and bool(_SUBJECT.fullmatch(before))
            line = next((number for number, row in passage.lines if number >= mention.line and text in row), 0)
            yield mention._replace(line=line or mention.line, before=before, after=after, subject=subject)
        at += 1 if found else len(text)


def _pieces(passage: Passage) -> Iterator[tuple[str, list[Mention]]]:
    """The passage's text in order, each piece with what it names."""
    line, in_link = passage.line, False
    for token in markdown.spans("\n".join(row for _, row in passage.lines)):
        if token.type in ("link_open", "link_close", "image"):
            in_link = token.type == "link_open"
            target = unquote(str(token.attrs.get("href") or token.attrs.get("src") or "")).removeprefix("mdc:")
            path = re.split(r"[#?]|:\d", target)[0]
            is_file = re.fullmatch(r"(?!www\.|//)[^:~*{<$]*", path) and re.search(r"\w[./]", path)
            yield (path, [Mention("link", path, line)]) if is_file and path.isprintable() else ("", [])
        elif token.type.endswith("break"):
            line += 1
            yield " ", []
        elif token.type == "code_inline" and not in_link:
            code = token.content
            path = "" if code.startswith("@") else names.path_in(code)
            run = list(code_blocks.commands([(line, code)])) if " " in code else []
            yield code, [Mention("code", path, line)] if path else run
        elif token.type == "text" and not in_link:
            for word in _DOTTED_WORD.split(token.content):
                path = names.path_in(word.lstrip("*").rstrip("*.:?!"))
                is_import = word.lstrip("*").startswith("@") and names.ending(path) in names.PROSE
                yield word, [Mention("import" if is_import else "word", path, line)] if names.ending(path) else []
