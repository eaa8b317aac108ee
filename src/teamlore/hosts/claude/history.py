"""Where Claude Code keeps past sessions."""

import os
import re
from collections.abc import Iterator

from teamlore.hosts.claude import HOST, transcript
from teamlore.hosts.history import Belongs, Past, entries, origin


def sessions(belongs: Belongs, root: str) -> Iterator[Past]:
    # A folder's name is a lossy spelling of a path, so only the transcript can say where it ran.
    for folder in entries(HOST.home("projects")):
        filed_here = os.path.basename(folder) == slug(root)
        for path in entries(folder):
            if path.endswith(".jsonl"):
                ran_in = origin(path, transcript)[1]
                if belongs(ran_in) if ran_in else filed_here:
                    yield Past(os.path.basename(path).removesuffix(".jsonl"), path)


def slug(path: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", path)
