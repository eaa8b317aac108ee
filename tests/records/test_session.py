from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore.errors import Unreadable
from teamlore.records import conversation_file
from teamlore.records.conversation import Turn
from teamlore.records.record import Record
from teamlore.text.plain import decode

RECORD = Record("k3f9x2m7qa", "session", "Prices", "active", "a.md", "2026-03-02", "codex", session="s1")._replace(
    source="private"
)
PIECES = [*'\n\r\0\x85\u2028\ud800>#&;"\\ \té', "## user", "\n## user\n", "---", "&#13;", "&#", "38;", " at ", "> "]
text = st.one_of(st.text(), st.lists(st.sampled_from(PIECES)).map("".join))

# As format 1 writes it. Every later release must read this.
FORMAT_1 = """\
---
id: "k3f9x2m7qa"
created: "2026-03-02"
author: "codex"
session: "s1"
---
# Prices

## user at 2026-03-02T09:14:00Z

> Use cents.
>
> ## user

## tool "shell"

> a&#13;b &#38;#13; &amp;
"""
TURNS = [Turn("user", "Use cents.\n\n## user", "", "2026-03-02T09:14:00Z"), Turn("tool", "a\rb &#13; &amp;", "shell")]


def test_format_1():
    assert conversation_file.read(FORMAT_1, "a.md") == (RECORD, TURNS)
    assert conversation_file.opening(RECORD) + "".join(map(conversation_file.section, TURNS)) == FORMAT_1


@given(text.filter(bool), st.lists(st.builds(Turn, text, text, text, text), max_size=4))
def test_any_turns_read_back_from_the_saved_bytes(title, turns):
    record = RECORD._replace(title=title)
    saved = (conversation_file.opening(record) + "".join(map(conversation_file.section, turns))).encode()
    assert conversation_file.read(decode(saved).text, "a.md") == (record, turns)


@given(text)
def test_any_text_is_read_or_refused(junk):
    with suppress(Unreadable):
        assert conversation_file.read(FORMAT_1 + junk, "a.md")[1][0] == TURNS[0]


def test_a_file_written_by_hand_needs_no_header_or_quotes():
    record, turns = conversation_file.read("## Ada\nUse cents.\n", "talks/monday.md")
    assert (record.title, turns) == ("monday", [Turn("Ada", "Use cents.")])


def test_a_heading_that_is_still_being_written_is_passed_over_and_a_bad_one_is_named():
    assert conversation_file.read(FORMAT_1 + '\n## tool "she', "a.md")[1] == TURNS
    with pytest.raises(Unreadable) as error:
        conversation_file.read(FORMAT_1.replace('"shell"', "and so on"), "a.md")
    assert error.value.line == 15
