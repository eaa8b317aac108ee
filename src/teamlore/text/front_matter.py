"""The block of settings that may open a Markdown file."""

import re

COMMENTS = r"\s*+(?:#.*\n\s*+)*+"
KEY = r"[\w-]+ *:"
EOL = r"(?:\r\n|\r(?!\n)|\n)"


def of(text: str, opening: str = rf"{COMMENTS}(?:{KEY}|---|\.\.\.)") -> str:
    """The front matter with its marks and its last line break, or nothing.

    Prose may stand between two rules as well, so what follows the first mark must match `opening`.
    """
    first = rf"\s*+(---|\+\+\+)[ \t]*{EOL}(?={opening})"
    last = rf"(?:\1|\.\.\.)[ \t]*(?:{EOL}|\Z)"
    found = re.match(rf"{first}(?:[^\r\n]*+{EOL})*?{last}", text)
    return found[0] if found else ""


def inside(head: str) -> list[str]:
    """The lines between the marks. Readers go by line, since what people write there is often not valid YAML."""
    return head.strip().split("\n")[1:-1]


def entries(lines: list[str]) -> list[tuple[str, list[str]]]:
    """Each key that is not indented, in lower case, with the rest of its line and the lines below it."""
    below = [""]
    found = [("", below)]
    for line in lines:
        if key := re.match(r"(\w[\w -]{0,40})[:=](?!//)(.*)", line):
            below = [re.sub(r"^[>|][+-]?$", "", key[2].strip())]
            found.append((key[1].strip().lower(), below))
        elif not line.lstrip().startswith("#"):
            below.append(line.strip())
    return found


def items(lines: list[str]) -> list[str]:
    """A key's value: the items of a list, or else its one text."""
    text = "\n".join(filter(None, lines))
    written = re.split(r"(?m)^- ", text) if text.startswith("- ") else [text]
    return [value for item in written if (value := _scalar(item.replace("\n", " ").strip()))]


def _scalar(value: str) -> str:
    if quoted := re.fullmatch(r"""(?:"((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)')(?: +#.*)?""", value):
        if quoted[1] is None:
            return quoted[2].replace("''", "'")
        return re.sub(r'\\([n"\\])', lambda escape: escape[1].replace("n", " "), quoted[1])
    return "" if value in ("null", "~") else f" {value}".partition(" # ")[0].strip()
