"""Real memory files. Entries are counted here by plain line patterns, apart from the readers."""

import json
import re

import pytest
from support import SHARED, copy_samples, needs_shared

from teamlore.store.store import Store
from teamlore.transfer.importing import import_files

pytestmark = needs_shared


def count_lines(pattern):
    return lambda text: len(re.findall(pattern, text, re.M))


def count_sections(text):
    return len(re.findall(r"^#+ .*\n+[^#\n]", re.sub(r"(?s)```.*?```", "code", text), re.M))


@pytest.mark.parametrize(
    ("pattern", "count"),
    [
        ("MEMORY.md", count_lines(r"^- \[")),
        ("memories.md", count_lines("^### mem-")),
        ("memory.jsonl", count_lines(r"^\{")),
        ("*NOTES.md", count_sections),
        ("memory-bank/*.md", count_lines(r"^(?:- )?\[20\d\d-|^- \*\*")),
    ],
)
def test_every_sample_imports_with_no_entry_dropped(repo, pattern, count):
    copy_samples(SHARED / "corpus/memory", repo.path)
    store, paths = Store.open(str(repo.path)), list(repo.path.rglob(pattern))
    assert paths
    for path in paths:
        text, records = path.read_text("utf-8"), import_files(store, [str(path)])
        assert len(records) == count(text) > 0
        assert import_files(store, [str(path)]) == []
        said = " ".join(" ".join(f"{record.title} {record.body}" for record in records).split())
        if path.suffix == ".jsonl":
            sayings = [each for line in text.splitlines() for each in json.loads(line).get("observations", [])]
        else:
            lines = re.sub(r"(?m)^(?:#|<!--|This file|It is optional|.*Log of updates).*", "", text).splitlines()
            sayings = [re.sub(r"^[-*> ]*(?:\[.*?\](?:\(.*?\))? [-—] )?|:?\*\*$", "", line) for line in lines]
        assert [each for each in sayings if " ".join(each.split()) not in said] == []
