import json
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore.checkup import ageing
from teamlore.errors import Unreadable
from teamlore.text.statements import statements
from teamlore.transfer.memories import bank, choices, daily, decision_log, detect, graph, index, notes, tagged, topic

READERS = {
    "notes": notes.read,
    "index": index.read,
    "tagged": tagged.read,
    "bank": bank.read,
    "topic": lambda text: topic.read(f"---\nname: a\ndescription: b\n---\n{text}"),
    "daily": lambda text: daily.read("2026-03-02.md", text),
}
SAYING = ("{}", "- {}", "  - {}", "1. {}", "> {}", "[2026-03-02 10:00] - {}", "- [x] {}", "- [{}](a.md) — b", "**{}:**")
SHAPING = ("", "-", "```", "# Title", "## Part", "### mem-1-a", "\n---", "<!-- tags: a | created: 2026-01-02 -->")
documents = st.lists(st.sampled_from(SAYING + SHAPING), max_size=14).map(
    lambda lines: "\n".join(line.format(f"word{n}") for n, line in enumerate(lines))
)
pieces = st.sampled_from([*SAYING, *SHAPING, "\n", "`", "Never use ", ", not ", " because ", ". ", "Use ", "├ a/", "{"])
noise = st.lists(pieces | st.text(max_size=4), max_size=14).map("".join)


@pytest.mark.parametrize("name", READERS)
@given(documents)
def test_no_word_of_a_markdown_file_is_lost_or_doubled(name, text):
    entries = READERS[name](text)
    said = " ".join(f"{entry.title} {entry.body}" for entry in entries)
    assert sorted(re.findall(r"word\d+", said)) == sorted(re.findall(r"word\d+", text))


@given(st.sampled_from(["MEMORY.md", "NOTES.md", "progress.md", "2026-03-02.md", "a.jsonl"]), noise)
def test_any_text_is_read_or_refused(name, text):
    with suppress(Unreadable):
        for entry in detect.read(name, text) + decision_log.read("decisionLog.md", text):
            assert 1 <= entry.line <= text.count("\n") + 1


@given(st.lists(st.lists(st.text('ab "é{', min_size=1).map(str.strip), max_size=3), max_size=4))
def test_a_graph_keeps_every_observation(entities):
    rows = [{"TYPE": "Entity", "Name": f"E{n}", "observations": said} for n, said in enumerate(entities)]
    entries = graph.read("\n".join(map(json.dumps, rows)))
    assert [[line[2:] for line in entry.body.splitlines()] for entry in entries] == [
        list(filter(None, said)) for said in entities
    ]


@given(noise)
def test_what_is_picked_from_a_rules_file_lies_within_it(text):
    for first, last, _ in (*ageing.figures(text), *ageing.repeats(text, {"test"})):
        assert 1 <= first <= last <= text.count("\n") + 1
    for _, statement in statements(text):
        choice = choices.choice(statement)
        assert choice is None or (choice.title and "\ue000" not in choice.title + choice.why)
