"""How Gemini CLI reads `@path`: it runs from one space to the next, anywhere but between backticks."""

import re

DEPTH = 5


def sent(text: str) -> str:
    """What the model is given of a file."""
    return text


def names(text: str) -> list[str]:
    outside = re.sub(r"(?s)(`++).*?\1", "`", text)
    return re.findall(r"(?<![^ \t\r\n])@([A-Za-z./][^ \t\r\n]*)", outside)
