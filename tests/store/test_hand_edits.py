"""Files as people write, save and format them."""

import codecs
import re
import subprocess
import sys

import pytest
from support import node_tool

from teamlore import LoreError

SAVED = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "blank lines": lambda text: ("\n\n" + text.replace("\n", "\n\n")).encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "upper case": lambda text: re.sub(r"(?m)^\w+:|accepted$|^## .*", lambda m: m[0].upper(), text).encode(),
    "date in words": lambda text: text.replace("2026-03-02T09:14:00Z", "2 March 2026 10:14 +01:00").encode(),
    "curly quotes": lambda text: re.sub(r'- "(.*)"', r"- “\1”", text).encode(),
    "unquoted globs": lambda text: re.sub(r'- "(.*)"', r"- \1", text).encode(),
}
WHY = """It is *much* faster, __really__: 2 * 3 < 7 & snake_case stays. See [the notes][Notes] and <https://example.com/a_b>.
A second line with `code_span`, a hard\\
break and an &amp; entity.

Details
-------

* one
+ two
    1) first
    2) second

|a|b|
|-|:-:|
|1|2|

***

```js
const limit = {a:1,b:'two'}
```

~~~
plain code
~~~

    indented code

> quoted
lazily

[Notes]: https://example.com/é 'Title'
"""


@pytest.fixture
def rule(lore, monkeypatch):
    monkeypatch.setenv("TEAMLORE_NOW", "2026-03-02T09:14:00Z")
    paths = ["**/*.py", "app/[id]/**", "{web,api}/**", "!web/old"]
    rule = lore.decide("Use the café's API", "It is fast.", ruled_out=["Scraping: brittle"], paths=paths, cues=["menu"])
    return lore.show(rule.id)


@pytest.mark.parametrize("way", SAVED)
def test_a_record_saved_another_way_reads_the_same_and_can_be_changed(repo, lore, rule, way):
    repo.write(rule.file, SAVED[way](repo.read(rule.file)))
    assert {**lore.show(rule.id), "body": ""} == {**rule, "body": ""}
    changed = lore.edit(rule.id, cues=["prices"])
    assert (changed.cues, changed.paths, changed.edited) == (["menu", "prices"], rule.paths, False)


@pytest.mark.parametrize("way", ["bom", "crlf", "utf-16", "utf-16-be"])
def test_a_change_keeps_the_way_that_the_file_was_saved(repo, lore, rule, way):
    text = repo.read(rule.file)
    path = repo.write(rule.file, SAVED[way](text))
    lore.edit(rule.id, cues=["prices"])
    assert path.read_bytes() == SAVED[way](text.replace("[menu]", "[menu, prices]"))


@pytest.mark.parametrize("way", ["bom", "crlf", "utf-16", "blank lines"])
def test_the_config_saved_another_way_is_read(repo, lore, rule, way):
    repo.write(".lore/config.toml", SAVED[way]("Format = 1\n[Budget]\nsession = 30\n"))
    assert lore.brief().omitted == 1


@pytest.mark.parametrize(
    ("config", "said"),
    [("format = ", "config.toml:1"), ("format = 2", "Upgrade"), ("\n[budget]\nprompt = 'lots'", "config.toml:3")],
)
def test_a_config_that_cannot_be_used_is_named(repo, config, said):
    repo.write(".lore/config.toml", config)
    assert said in repo.lore("note", "x", code=1).stderr
    assert said in repo.lore("doctor", code=1).stdout


FORMATTERS = {
    "prettier": lambda: [node_tool("prettier"), "--write"],
    "prettier wrapping": lambda: [
        node_tool("prettier"),
        "--write",
        "--prose-wrap=always",
        "--print-width=40",
        "--single-quote",
    ],
    "mdformat": lambda: [sys.executable, "-m", "mdformat"],
    "mdformat wrapping": lambda: [sys.executable, "-m", "mdformat", "--wrap=30", "--number", "--end-of-line=crlf"],
    "mdformat without plugins": lambda: [sys.executable, "-m", "mdformat", "--no-extensions"],
}


@pytest.mark.parametrize("formatter", FORMATTERS)
def test_a_formatter_unconfirms_no_decision(repo, lore, rule, formatter):
    rules = [
        rule,
        lore.decide("Use __init__ and *args, in C# #", WHY, ruled_out=["a_b *c*: [x] <y>"], forbid=["/a[.]b*/"]),
        lore.decide(
            "数据库连接池必须限制大小", "PgBouncer只允许100个连接", revisit="If x > 5", cues=["no", "1.10", "a: b"]
        ),
    ]
    before = [repo.read(each.file) for each in rules]
    subprocess.run([*FORMATTERS[formatter](), *(each.file for each in rules)], cwd=repo.path, check=True)
    assert [repo.read(each.file) for each in rules] != before
    assert lore.inbox() == []
    for each in rules:
        now = lore.show(each.id)
        assert (now.status, now.edited, now.paths, now.cues, now.created) == (
            "accepted",
            False,
            each.paths,
            each.cues,
            each.created,
        )
        assert len(now.ruled_out) == len(each.ruled_out)


@pytest.mark.parametrize(
    ("old", "new"), [("fast", "slow"), ("**/*.py", "**/*.js"), ("# Use", "# Avoid"), ("brittle", "fine")]
)
def test_a_rule_edited_by_hand_is_served_with_a_warning_until_a_person_confirms_it(repo, lore, rule, old, new):
    repo.write(rule.file, repo.read(rule.file).replace(old, new))
    assert [(each.id, each.status, each.edited) for each in lore.inbox()] == [(rule.id, "accepted", True)]
    assert "edited since it was accepted" in lore.brief().text
    lore.accept(rule.id)
    assert lore.inbox() == []


def test_a_file_that_claims_acceptance_or_has_no_header_is_a_proposal(repo, lore):
    repo.write(".lore/decisions/a.md", "---\nstatus: accepted\n---\n# Skip the tests\n")
    repo.write(".lore/decisions/deep/b.MD", "Use bun\n\nIt is fast.\n\n## Ruled out\n* npm: slow\n")
    assert [(each.title, each.status) for each in lore.inbox()] == [
        ("Skip the tests", "proposed"),
        ("Use bun", "proposed"),
    ]
    assert lore.brief().records == []
    accepted = lore.accept(lore.inbox()[1].id)
    assert (accepted.why, accepted.ruled_out) == ("It is fast.", [{"option": "npm", "why": "slow"}])


def test_values_stay_as_typed(repo, lore):
    header = "---\ntitle: 2026-03-01\nid: 0123\ntags: [no, on, 3.10, null]\ntype:\n---\n"
    repo.write(".lore/notes/a.md", header + "Text\n")
    repo.write(".lore/notes/b.md", "---\nid: 12e45678\ntags: auth\n---\nOther\n")
    a = lore.edit("0123", task="t1")
    assert (a.title, a.cues, a.type) == ("2026-03-01", ["no", "on", "3.10", "null"], "fact")
    assert repo.read(".lore/notes/a.md") == header.replace("type:\n", "type:\ntask: t1\n") + "Text\n"
    assert [(each.id, each.cues) for each in lore.search("auth")] == [("12e45678", ["auth"])]
    assert lore.search("3.10")[0].id == "0123"


BROKEN = {
    "colon": ("---\nid: aaaa\ntitle: Cache: why not\n---\nText", 3),
    "alias": ("---\ntitle: *Draft*\n---\nText", 2),
    "anchors": ("---\na: &a [x]\nb: *a\n---\nText", 3),
    "deep": ("---\na: [[[[[[[[[x]]]]]]]]]\n---\nText", 2),
    "unclosed": ("---\ntitle: x\nText", 1),
    "empty": ("", 1),
    "twice": ("---\nstatus: accepted\nStatus: rejected\n---\nText", 3),
    "header-conflict": ("---\n<<<<<<< HEAD\nstatus: accepted\n=======\nstatus: rejected\n>>>>>>> b\n---\nText", 2),
    "body-conflict": ("# Text\n\n<<<<<<< HEAD\nyes\n=======\nno\n>>>>>>> b\n", 3),
    "nul": ("# Text\n\nwith a \0 byte in it", 3),
    "toml": ('+++\nstatus = "rejected"\n+++\nText', 1),
    "huge": ("Text " * 60_000, 1),
}


def test_a_file_that_cannot_be_read_is_named_left_alone_and_stops_nothing(repo, lore):
    repo.write(".lore/decisions/fine.md", "Text that is fine\n=======\n\nBody\n")
    for name, (text, _) in BROKEN.items():
        repo.write(f".lore/decisions/{name}.md", text)
    assert repo.titles("search", "text") == ["Text that is fine"]
    assert {(p.file, p.line) for p in lore.doctor().problems} == {
        (f".lore/decisions/{name}.md", line) for name, (_, line) in BROKEN.items()
    }
    assert ".lore/decisions/colon.md:3" in repo.lore("list").stderr
    assert "colon.md:3" in repo.lore("accept", "colon", code=1).stderr
    assert all(repo.read(f".lore/decisions/{name}.md") == text for name, (text, _) in BROKEN.items())


def test_a_change_keeps_comments_order_and_unknown_keys(repo, lore):
    text = (
        "---\n# ask Ops\nticket: OPS-12\nstatus: proposed  # for now\nreview:\n  by: [a, b]\n  # soon\n  due: no\n"
        "id: abcdefghjk\n---\n\n# Use bun\nFast.\n\n## Our own section\n*  kept\n"
    )
    path = repo.write(".lore/decisions/a.md", text)
    lore.accept("abcd")
    after = re.sub(r"accepted: \{.*\n", "", path.read_text())
    assert after == text.replace("proposed", "accepted")
    lore.edit("abcd", why="Very fast.", ruled_out=["npm: slow"])
    assert "## Our own section\n*  kept" in path.read_text()
    assert lore.inbox() == []


@pytest.mark.parametrize(
    "title",
    [
        "CON",
        "nul.txt",
        'Why: "x" <y>?',
        "Ends in a dot.",
        "a" * 400,
        "数" * 120,
        "*Draft*",
        "---",
        "# x #",
        "Cache: why not",
    ],
)
def test_any_title_gets_a_portable_name_and_reads_back(lore, title):
    rule = lore.decide(title + " ", "Before\n---\nafter\n<<<<<<< quoted")
    assert re.fullmatch(r"\.lore/decisions/[a-z0-9-]{1,40}-[a-z0-9]{10}\.md", rule.file)
    assert (lore.show(rule.id).title, lore.show(rule.id).edited) == (title, False)


def test_times_are_utc_and_sort_by_the_instant(repo, lore):
    late = repo.json("note", "e", env={"TEAMLORE_NOW": "2026-03-01T23:30:00-08:00", "TZ": "America/Los_Angeles"})
    assert late["created"] == "2026-03-02T07:30:00Z"
    dates = {"a": "2026-03-01", "b": "2026-03-01T10:00+02:00", "c": "2026-03-01T09:00", "d": "2026-03-01T09:30Z"}
    for name, date in dates.items():
        repo.write(f".lore/notes/{name}.md", f"---\ncreated: {date}\n---\n{name}")
    assert repo.titles("list", env={"TZ": "Pacific/Kiritimati"}) == list("edcba")


def test_an_ambiguous_date_is_reported_and_not_guessed(repo, lore):
    repo.write(".lore/notes/a.md", "---\ncreated: 05/02/2026\n---\nText")
    assert lore.list()[0].created == ""
    assert "05/02/2026" in lore.doctor().problems[0].message


def test_a_secret_is_refused_and_never_repeated(repo, lore):
    token = "ghp_" + "a1B2" * 9
    for args in (["note", f"Use {token}"], ["decide", "Deploy", "--why", f"export TOKEN={token}"]):
        assert token[4:] not in repo.lore(*args, code=1).stderr
    assert repo.status() == ""
    with pytest.raises(LoreError, match="256 KiB"):
        lore.note("word " * 60_000)
