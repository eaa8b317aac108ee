import re
from pathlib import Path

import teamlore


def test_only_system_starts_processes():
    source = Path(teamlore.__file__).parent
    starts = re.compile(
        r"(import|from) (subprocess|multiprocessing)\b|\bos\.(system|popen|fork|exec|spawn|posix_spawn)"
    )
    found = [path for path in source.rglob("*.py") if starts.search(path.read_text("utf-8"))]
    assert {path.relative_to(source).parts[0] for path in found} == {"system"}
