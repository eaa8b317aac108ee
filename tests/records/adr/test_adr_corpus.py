"""Real records from public repositories, against a model-labelled table."""

import csv
import json

import pytest
from support import SHARED, needs_shared

from teamlore.records.adr.names import classify
from teamlore.records.adr.read import read_adrs
from teamlore.text.ids import derived_id
from teamlore.text.plain import decode

pytestmark = needs_shared
CORPUS = SHARED / "corpus"


def expected_rows():
    if not CORPUS.is_dir():
        return []
    lines = (CORPUS / "adr-expected.tsv").read_text("utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def name_of(sample):
    return "/".join(sample.relative_to(CORPUS).with_suffix("").parts[2:]).replace("dot-", ".")


def text_of(sample):
    return decode(sample.read_bytes()).text


def read(sample):
    def siblings():
        return {name_of(other): text_of(other) for other in sample.parent.glob("*.sample")}

    return read_adrs(name_of(sample), text_of(sample), siblings) if classify(name_of(sample)) else []


@pytest.mark.parametrize("row", expected_rows(), ids=lambda row: row["sample_path"])
def test_a_sample_matches_the_table(row):
    records = read(CORPUS / row["sample_path"])
    assert len(records) == int(row["records"])
    for record in records[:1]:
        successors = (derived_id(name_of(CORPUS / row["superseded_by"])),) if row["superseded_by"] else ()
        assert record.title == row["title"] or not row["title"]
        assert record.status in (("accepted", "proposed") if row["status"] == "unknown" else (row["status"],))
        assert record.created == row["date"]
        assert record.superseded_by == successors
        assert len(record.ruled_out) == int(row["options_not_chosen"] or 0)
    assert all(0 < len(record.why) <= 900 and "](" not in record.why for record in records)


def test_other_markdown_is_no_record_even_with_a_number():
    samples = [path for path in CORPUS.rglob("*.md*.sample") if CORPUS / "adr" not in path.parents]
    texts = {name_of(sample): text_of(sample) for sample in samples}
    for repository in (SHARED / "stale").glob("*.json"):
        files = json.loads(repository.read_text("utf-8"))["files"]
        texts |= {f"{repository.stem}/{name}": text for name, text in files.items() if name.endswith(".md")}
    assert len(texts) > 50
    assert [name for name, text in texts.items() if classify(name) and read_adrs(name, text, dict)] == []
    assert [name for name, text in texts.items() if read_adrs("docs/0007-page.md", text, dict)] == []
