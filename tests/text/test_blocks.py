import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore.text import marked_block
from teamlore.text.marked_block import IGNORE_FILE, MARKDOWN

BODY = "Memory is in `.lore/`.\nLook there first.\n"
BLOCK = f"{MARKDOWN.begin}\n\n{BODY}\n{MARKDOWN.end}"
LINES = [
    "# Title",
    "",
    " ",
    "text",
    "---",
    "a: b",
    "```",
    "<!-- other:begin -->",
    "<!-- other:end -->",
    "@x.md",
]
TEXTS = st.lists(st.tuples(st.sampled_from(LINES), st.sampled_from(["\n", "\r\n"])), max_size=8).flatmap(
    lambda lines: st.sampled_from(["", "end", "# End"]).map(lambda last: "".join(map("".join, lines)) + last)
)


def put(text, newline="\n"):
    return marked_block.put(text, BODY, MARKDOWN, newline)


@given(TEXTS, st.sampled_from([MARKDOWN, IGNORE_FILE]), st.sampled_from(["\n", "\r\n"]))
def test_a_block_is_put_once_and_removed_without_trace(text, style, newline):
    added = marked_block.put(text, BODY, style, newline)
    assert marked_block.content(added) == BODY.splitlines()
    assert marked_block.put(added, BODY, style, newline) == added
    assert marked_block.remove(added) == text


@given(TEXTS, st.sampled_from([[MARKDOWN.begin], [MARKDOWN.end], [MARKDOWN.begin, MARKDOWN.end]]))
def test_missing_markers_are_mended_and_cost_no_text(text, markers):
    damaged = added = put(text)
    for marker in markers:
        damaged = damaged.replace(f"{marker}\n\n" if marker == MARKDOWN.begin else f"\n\n{marker}", "")
    assert put(damaged) == added
    assert marked_block.remove(damaged, [BODY]) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Shop\n\nRules\n", f"# Shop\n\n{BLOCK}\n\nRules\n"),
        ("---\na: b\n---\n\nRules\n", f"---\na: b\n---\n\n{BLOCK}\n\nRules\n"),
        ("---\na: b\n---\n# Shop\n", f"---\na: b\n---\n# Shop\n\n{BLOCK}\n"),
        ("<!-- other -->\n# Theirs\n", f"{BLOCK}\n\n<!-- other -->\n# Theirs\n"),
    ],
)
def test_the_block_goes_below_front_matter_and_title_and_outside_other_blocks(text, expected):
    assert put(text) == expected


def test_older_wording_is_replaced_where_it_stands():
    assert put(f"Mine\n\n{MARKDOWN.begin}\nOld words\n{MARKDOWN.end}\n") == f"Mine\n\n{BLOCK}\n"


def test_a_rewrapped_block_is_left_alone():
    text = BLOCK.replace(BODY, textwrap.fill(BODY, 12) + "\n")
    assert put(text) == text


def test_a_line_that_the_user_added_inside_the_block_survives():
    text = BLOCK.replace(BODY, BODY + "Mine.\n") + "\n"
    assert put(text) == text
    assert marked_block.remove(text, [BODY]).strip() == "Mine."


def test_a_lone_begin_marker_does_not_pair_with_a_later_block():
    mended = put(f"{MARKDOWN.begin}\n\nMine.\n\n{BLOCK}\n")
    assert mended == f"{BLOCK}\n\nMine.\n"


def test_an_example_in_a_code_fence_is_not_ours():
    text = f"Like this:\n\n```\n{BLOCK}\n```\n"
    assert marked_block.remove(text, [BODY]) == text
