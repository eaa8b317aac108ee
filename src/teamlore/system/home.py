"""The home folder of whoever is running teamlore."""

import os
import re


def without_home(text: str) -> str:
    """A home folder's path names its owner, and is wrong on every other machine."""
    home = os.path.expanduser("~").rstrip("/\\")
    return re.sub(rf"(?<![\w.-]){re.escape(home)}(?![\w-])", "~", text) if len(home) > 3 else text
