"""`import` of many records into an empty store, beside a bare write and fsync of the files that it makes."""

import json
import sys

import corpus
from measure import Folder, Sample, expect
from repository import TEAMLORE

# It times itself, so that reading what it is to write does not count.
_BARE_WRITE = """
import glob, os, time
paths = glob.glob(".lore/decisions/*.md") + glob.glob(".lore/notes/*.md")
files = {os.path.basename(path): open(path, "rb").read() for path in paths}
os.mkdir("bare")
start = time.perf_counter()
for name, data in files.items():
    with open(os.path.join("bare", name), "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
print(len(files), time.perf_counter() - start)
"""


def against_bare(folder: Folder, size: int) -> tuple[Sample, float]:
    """The import, and the bare write's seconds."""
    keys = ("kind", "title", "body", "paths", "cues")
    rows = (json.dumps({key: getattr(record, key) for key in keys}) for record in corpus.records(size))
    (folder.path / "records.jsonl").write_text("\n".join(rows), "utf-8")
    folder.run("git", "init", "--quiet")
    folder.run(TEAMLORE, "init", "--agents", "none")
    ours = folder.run(TEAMLORE, "import", "records.jsonl")
    written, seconds = folder.run(sys.executable, "-c", _BARE_WRITE).output.split()
    expect(int(written) == size, f"The import wrote {written} files.")
    return ours, float(seconds)
