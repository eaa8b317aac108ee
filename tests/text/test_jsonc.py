import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore.errors import Unreadable
from teamlore.text import jsonc

TRIVIA = st.lists(
    st.sampled_from([" ", "\n", "\r\n", "\t", "\n    ", '// a, "b" } \n', "/* ] // */", "/*\n*/"]), max_size=3
).map("".join)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "é", "http://x/*", '"}\\']),
    lambda inner: (
        st.lists(inner, min_size=1, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner, min_size=1, max_size=3)
    ),
    max_leaves=6,
)


@st.composite
def spelled(draw, value):
    """`value` as a person might type it."""
    if not isinstance(value, dict | list):
        return json.dumps(value)
    keys = [f'"{key}"{draw(TRIVIA)}:{draw(TRIVIA)}' for key in value] if isinstance(value, dict) else None
    members = [
        draw(TRIVIA) + (keys[i] if keys else "") + draw(spelled(inner)) + draw(TRIVIA)
        for i, inner in enumerate(value.values() if keys else value)
    ]
    inside = ",".join(members) + ("," + draw(TRIVIA) if draw(st.booleans()) else "")
    return "{" + inside + "}" if keys else "[" + inside + "]"


@st.composite
def documents(draw):
    value = {"list": draw(st.lists(VALUES, min_size=1, max_size=3)), "table": {"a": draw(VALUES)}}
    return value, draw(TRIVIA) + draw(spelled(value)) + draw(TRIVIA)


@given(documents(), VALUES, st.sampled_from(["\n", "\r\n"]))
def test_removing_what_was_added_gives_back_every_byte(document, new, newline):
    value, text = document
    assert jsonc.loads(text) == value
    for path, found_at, expected in (
        (("x", "y", -1), ("x", "y", 0), {**value, "x": {"y": [new]}}),
        (("table", "x"), ("table", "x"), {**value, "table": {**value["table"], "x": new}}),
        (("list", -1), ("list", len(value["list"])), {**value, "list": [*value["list"], new]}),
    ):
        added = jsonc.add(text, path, new, newline)
        assert jsonc.loads(added) == expected
        assert jsonc.remove(added, found_at) == text


@given(documents(), st.integers(0, 2))
def test_any_element_can_be_removed_without_harm_to_the_rest(document, index):
    value, text = document
    rest = [element for i, element in enumerate(value["list"]) if i != index]
    assert jsonc.loads(jsonc.remove(text, ("list", index), keep=[("list",)])) == {**value, "list": rest}


def test_an_addition_follows_the_files_layout():
    text = '{\r\n\t"a": 1 // mine\r\n}'
    added = jsonc.add(text, ("b", "c"), ["x"], "\r\n")
    assert added == '{\r\n\t"a": 1, // mine\r\n\t"b": {\r\n\t\t"c": ["x"]\r\n\t}\r\n}'


def test_strict_json_stays_strict():
    assert json.loads(jsonc.add('{"a":[1]}', ("a", -1), 2)) == {"a": [1, 2]}


def test_a_file_that_holds_only_our_entry_is_emptied_but_a_comment_keeps_it():
    assert jsonc.remove(jsonc.add("", ("a", "b"), 1), ("a", "b")) == ""
    assert jsonc.remove(jsonc.add("{\n  // mine\n}", ("a",), 1), ("a",)) == "{\n  // mine\n}"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('{\n"a": 1\n"b": 2}', 3),
        ('{"a": ', 1),
        ("{a: 1}", 1),
        ("{,}", 1),
        ("{}\n{}", 2),
        ("{ /* open", 1),
        ("{\n<<<<<<< HEAD\n}", 2),
        ("[]", 1),
        ('{\n"hooks": null}', 2),
        ('{"hooks": {},\n"hooks": {}}', 2),
        pytest.param("[" * 5000, 1, id="deep"),
    ],
)
def test_what_cannot_be_edited_is_refused_with_its_line(text, line):
    with pytest.raises(Unreadable) as refusal:
        jsonc.add(text, ("hooks", "x"), 1)
    assert refusal.value.line == line
