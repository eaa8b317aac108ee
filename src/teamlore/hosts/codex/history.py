"""Where Codex keeps past sessions."""

import os
from collections.abc import Iterator

from teamlore.hosts.codex import HOST, transcript
from teamlore.hosts.history import Belongs, Past, origin


def sessions(belongs: Belongs, root: str) -> Iterator[Past]:
    for name in ("archived_sessions", "sessions"):
        walk = os.walk(HOST.home(name))
        for path in sorted(os.path.join(folder, each) for folder, _, names in walk for each in names):
            if path.endswith(".jsonl"):
                session, ran_in = origin(path, transcript)
                if belongs(ran_in):
                    yield Past(session, path)
