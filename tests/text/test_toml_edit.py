import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamlore.errors import Unreadable
from teamlore.text import toml_edit

AT = ("mcp_servers", "teamlore")
TABLE = {"command": "teamlore", "args": ["mcp"], "env": {"A b": "é"}, "wait": 1.5}
TOP = [
    "",
    "# [mcp_servers.teamlore]",
    'a = """\n[mcp_servers.teamlore]\n"""',
    "b = [\n[1],\n]",
    "c.d = inf  # x",
]
TABLES = ["", "  # note", "[mcp_servers.other]\ncommand = 'x'", "[mcp_servers]", "[[list]]\nteamlore = 1"]


@given(
    st.lists(st.sampled_from(TOP), unique=True),
    st.lists(st.sampled_from(TABLES), unique=True),
    st.sampled_from(["", "\n", "\n\n"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_removing_what_was_added_gives_back_every_byte(top, tables, ending, newline):
    text = ("\n".join(top + tables) + ending).replace("\n", newline)
    added = toml_edit.add(text, AT, TABLE, newline)
    before = tomllib.loads(text)
    assert tomllib.loads(added) == {
        **before,
        "mcp_servers": {**before.get("mcp_servers", {}), "teamlore": TABLE},
    }
    assert toml_edit.remove(added, AT) == text


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ('a = nan\n\n[ mcp_servers . "teamlore" ]\nargs = [\n  "mcp",\n]\n', "a = nan\n"),
        ('[mcp_servers]\nteamlore = { command = "teamlore" }\nb = {}\n', "[mcp_servers]\nb = {}\n"),
        ('a = 1\nmcp_servers.teamlore.command = "teamlore"\nb = 2\n', "a = 1\nb = 2\n"),
        ("[mcp_servers.teamlore]\na = 1\n\n[b]\n\n[mcp_servers.teamlore.env]\nC = 'd'\n", "[b]\n"),
        ("[mcp_servers.teamlore]\na = 1\n\n# About b\n[b]\n", "# About b\n[b]\n"),
    ],
)
def test_every_spelling_of_the_table_is_removed(text, rest):
    assert toml_edit.remove(text, AT) == rest


def test_an_inline_table_shared_with_others_is_refused():
    with pytest.raises(Unreadable):
        toml_edit.add("mcp_servers = { other = {} }\n", AT, TABLE)
    with pytest.raises(Unreadable):
        toml_edit.remove("mcp_servers = { other = {}, teamlore = {} }\n", AT)
