"""A memory bank's decisionLog.md, or another log of decisions, from outside the repository."""

from teamlore.records.adr import names
from teamlore.records.adr.read import read_adrs
from teamlore.transfer.memories.entry import Entry


def read(name: str, text: str) -> list[Entry]:
    """Nothing for a file that is not such a log."""
    file = f"{name.partition('.')[0]}.md"
    entries, at = [], 0
    for record in read_adrs(file, text, dict) if names.is_log_name(file) else ():
        # The reader keeps no line numbers, so the entry is found again by its words.
        starts = (text.find(words[:30], at) for words in (record.title, record.body.partition("\n")[0]) if words)
        at = next((start for start in starts if start >= 0), at)
        entries.append(Entry(text.count("\n", 0, at) + 1, record.title, record.body, "decision", date=record.created))
    return entries
