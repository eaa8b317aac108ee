"""Properties of the record, header and row formats."""

import json
from contextlib import suppress

import mdformat
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from teamlore.errors import Unreadable
from teamlore.recall.query import parse
from teamlore.recall.words import synonyms
from teamlore.records import body, header, settings_file
from teamlore.records import file as record_format
from teamlore.records.fields import RuledOut
from teamlore.records.record import Record
from teamlore.records.stamp import normalise
from teamlore.text import globs, secrets
from teamlore.text.plain import decode, one_line
from teamlore.text.terms import indexed
from teamlore.transfer import json_lines

TRICKY = st.sampled_from([*"-:#*[]{}\"'\\,&!|>`é数", " ", ": ", "---", "null", "no", "1.10", "a", "word"])
line = st.one_of(st.text(max_size=20), st.lists(TRICKY, max_size=8).map("".join)).map(one_line).filter(bool)
lines = st.lists(line, max_size=3, unique=True).map(tuple)
junk = st.lists(st.one_of(TRICKY, st.sampled_from(["\n", "\n---\n", "id", "paths:", "\n  - ", "accepted: "]))).map(
    "".join
)


@given(
    title=line,
    why=line,
    paths=lines,
    cues=lines,
    forbid=lines,
    task=line,
    options=st.lists(st.tuples(line, line), max_size=3),
)
def test_what_is_written_reads_back(title, why, paths, cues, forbid, task, options):
    assume(
        not any(mark in name for name, _ in options for mark in ("**", "__"))
        and not any(n.endswith(":") for n, _ in options)
    )
    paths = globs.as_meant(paths)
    ruled_out = tuple(RuledOut(f"x{name}", f"y{reason}") for name, reason in options)
    text = body.with_parts(f"As {why}", ruled_out=ruled_out)
    record = Record(
        "0123456789", "decision", title, "proposed", body=text, paths=paths, cues=cues, task=task
    ).with_values(forbid=forbid)
    read, problems = record_format.read(record_format.write(record), "", "decision")
    assert read._replace(attention="").with_values(why="", ruled_out=()) == record
    assert (read.ruled_out, problems) == (ruled_out, [])
    assert json_lines.from_row(json.loads(json.dumps(json_lines.to_row(read)))).with_values(
        why=read.why
    ) == record.with_values(why=read.why)


@given(
    st.dictionaries(st.sampled_from(["a", "b", "paths", "cues"]), lines.filter(bool)),
    st.sampled_from(["a", "paths", "z"]),
    lines,
)
def test_a_splice_changes_one_key_and_keeps_the_comments(fields, key, value):
    text = header.write(fields).replace("---\n", "---\n# first\n", 1).replace("\ncues", "\n# why\ncues") + "Body\n"
    spliced = header.splice(text, {key: value})
    assert header.read(spliced).fields == {k: list(v) for k, v in {**fields, key: value}.items() if v}
    assert [each for each in spliced.split("\n") if each.startswith("#")] == [
        each for each in text.split("\n") if each.startswith("#")
    ]
    assert spliced.endswith("---\nBody\n")


LINES = [
    "id: a1",
    "a: b c",
    "a: b: c",
    "at: 09:14",
    "x: null",
    "cues: [a, b c]",
    "cues: [a:b]",
    "paths:",
    '  - "a/**"',
    'm: {by: a@b.c, d: "v1:9"}',
    "b: 1 # c",
    "c: -",
    "d: a -",
    'e: "null"',
    'f: " 0 # a: [b] "',
    r'g: "a\tb"',
    'h: ""',
    'path: "a, b"',
]


@given(st.lists(st.sampled_from(LINES), max_size=5))
def test_the_quick_reader_agrees_with_yaml(lines):
    source = "".join(f"{line}\n" for line in lines)
    if quick := header.as_written(source, 1):
        # A comment sends the same header the slow way.
        slow = header.read(f"---\n{source}# comment\n---\n")
        assert quick == (slow.fields, slow.spans)


@given(junk)
def test_any_text_is_read_or_refused_with_a_line(text):
    for reader in (
        lambda: record_format.read("---\n" + text, "a.md", "decision"),
        lambda: settings_file.read(text.encode()),
        lambda: [json_lines.from_row(row) for _, row in json_lines.objects(text)],
    ):
        try:
            reader()
        except Unreadable as error:
            assert 1 <= error.line <= text.count("\n") + 2


@given(st.binary(max_size=40))
def test_decoding_loses_no_byte(data):
    with suppress(Unreadable):
        saved = decode(data)
        assert saved.encode(saved.raw) == data


INLINE = "word,a_b,*it*,__bold__,`x * y`,<b>,a & b,[x],[a](b),5 > 3,-1,#3,1.,25.,+,\\*,|,~"
BLOCKS = "\n,\n\n,\n\n* item,\n\n3) item,\n\n## Head,\n\n> quote,\n\n***\n\n,\n\n~~~sh\nls *\n~~~\n\n"
MARKDOWN = st.sampled_from(f"{INLINE},{BLOCKS}".split(","))


@given(st.lists(MARKDOWN, max_size=12).map(" ".join), st.sampled_from(["keep", "no", 20]))
def test_mdformat_changes_no_digest(text, wrap):
    assert normalise(mdformat.text(text, options={"wrap": wrap})) == normalise(text)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("x > 5", "x < 5"),
        ("-5", "5"),
        ("`rm b/*.o`", "`rm b/.o`"),
        ("rm b/*", "rm b/"),
        ("`_own`", "`own`"),
        ("`**/*.ts`", "`*/*.ts`"),
        ("2*3", "2**3"),
        ("`a|b`", "`ab`"),
        ("a limit of\n100. Or so", "a limit of\n200. Or so"),
        ("1.5", "15"),
        ("userId", "userid"),
        ("[a](b)", "[a](c)"),
    ],
)
def test_a_change_of_meaning_changes_the_digest(a, b):
    assert normalise(f"Use {a}") != normalise(f"Use {b}")


@pytest.mark.parametrize("same", ["It's *very* fast", "It's __very__  fast", "It’s\xa0***very*** `fast`"])
def test_emphasis_and_typography_change_no_digest(same):
    assert normalise(same) == normalise("It's very fast")


@pytest.mark.parametrize(
    ("text", "option", "why"),
    [
        ("__init__.py: magic", "__init__.py", "magic"),
        ("`a: b` syntax: odd", "`a: b` syntax", "odd"),
        ("node:test", "node:test", ""),
        ("**Redis** - slow", "Redis", "slow"),
    ],
)
def test_an_option_is_split_from_its_reason(text, option, why):
    assert body.option(text) == (option, why)


@given(st.one_of(st.text(), st.text("aB1/.\\:@-_'+#… ")))
@example("projects/.../memory")
def test_terms_never_hold_query_syntax(text):
    assert all(term and term not in synonyms(term) for term in parse(text).with_pairs())
    assert all(char.isalnum() or not char.isascii() for char in indexed(text).replace(" ", ""))


SECRETS = [
    ("export DB_PASSWORD={}", "hunter2" + "hunter"),
    ("Authorization: Bearer {}", "f3a9" * 8),
    ("postgres://app:{}@db.example.com/shop", "s3cr" + "etpw"),
    ('{{"api_key": "{}"}}', "9f8e7d6c" * 3),
    ("key {}", "sk-ant-api03-" + "Ab3_" * 8),
    ("-----BEGIN RSA PRIVATE KEY-----\\n{}\\n", "MIIEow" * 10),
]
HARMLESS = [
    "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b, run 123e4567-e89b-12d3-a456-426614174000",
    "Set API_KEY=$STRIPE_KEY or token: <your-token>; password: os.environ['PW']",
    "The token: refreshed hourly. Use bearer authentication, and postgres://user:password@localhost/db",
    "cache_key: user-profile-v2 and the task-scheduler-for-background-jobs",
]


@pytest.mark.parametrize(("around", "secret"), SECRETS, ids=range(len(SECRETS)))
def test_a_secret_is_masked(around, secret):
    masked = secrets.mask(around.format(secret))
    assert "[secret]" in masked
    assert secret[-8:] not in masked


@pytest.mark.parametrize("text", HARMLESS)
def test_hashes_and_placeholders_are_not_secrets(text):
    assert secrets.mask(text) == text
