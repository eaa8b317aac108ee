"""Any text reads back as it was written, and changing one field changes no other."""

import json

import mdformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import import_rows

from teamlore.records import body
from teamlore.records import file as record_format
from teamlore.records.record import Record
from teamlore.records.stamp import digest

HOSTILE = [
    *("# Title", "## Done when", "## Ruled out", "## Answer", "### Outcome", "## Other", "**Why**", "Next", "Title"),
    *("```", "````", "```sh", "~~~", "---", "===", "- item", "- [x] ticked", "1. first", "", "", "    code"),
    *("> quote", ">", "<!-- verbatim -->", "\\## Escaped", "<<<<<<< HEAD", "plain words", "a: b"),
]
text = st.lists(st.sampled_from(HOSTILE), min_size=1, max_size=7).map(lambda lines: "\n".join(lines).strip())
text = text.filter(bool)
items = st.lists(st.sampled_from([*filter(None, map(str.strip, HOSTILE)), "[ ] box"]), max_size=3, unique=True)
PROSE, LISTS = ("why", "question", "answer", "revisit", "evidence", "outcome"), ("next", "done_when")
change = st.one_of(st.tuples(st.sampled_from(PROSE), text), st.tuples(st.sampled_from(LISTS), items.map(tuple)))
WHY = "Customers ask\n\n## Done when\n- it opens\n\n## Ruled out\n- XML: too big\n\n```sh\nls"


def saved(kind, markdown):
    return record_format.read(record_format.write(Record("a1", kind, "Title", "open", body=markdown)), "", kind)[0]


@settings(max_examples=400)
@given(st.sampled_from(["decision", "task", "question", "handoff"]), text, st.lists(change, max_size=6))
def test_each_field_keeps_its_text_whatever_the_others_hold(kind, why, changes):
    record, wanted = saved(kind, ""), dict.fromkeys(PROSE, "") | dict.fromkeys(LISTS, ())
    for field, value in [("why", why), *changes]:
        before = digest(record)
        record, wanted[field] = saved(kind, body.with_parts(record.body, title="Title", **{field: value})), value
        assert {name: getattr(record, name) for name in wanted} == wanted
        assert record.title == "Title"
        assert (kind, field) != ("task", "outcome") or digest(record) == before


@settings(max_examples=12)
@given(first=text, second=text, third=text)
def test_edits_and_a_round_trip_keep_every_field(lore, first, second, third):
    rule = lore.decide("Title", first, revisit=second, ruled_out="XML: too big")
    edited = lore.edit(rule.id, why=third)
    assert (rule.why, edited.why, edited.revisit, edited.ruled_out) == (first, third, second, rule.ruled_out)
    assert (edited.title, edited.status, edited.edited) == ("Title", "accepted", False)

    task = lore.task_add("Title", why=first, evidence=second, done_when="It works")
    assert (task.why, task.evidence, task.done_when) == (first, second, ["It works"])
    same = lore.edit(task.id, text=f"## Plan\nSoon\n\n{task.body}")
    assert (same.title, same.evidence, same.done_when) == ("Title", second, ["It works"])


def test_an_answer_is_edited_and_replaced_without_touching_its_question(lore):
    asked = lore.ask("Which format do we export?").question
    answered = lore.answer(asked.id, "CSV")
    assert lore.edit(asked.id, text=answered.body.replace("CSV", "TSV")).answer == "TSV"
    assert lore.edit(asked.id, text=WHY).answer == WHY
    again = lore.answer(asked.id, "JSON\n```\n{}\n```")
    assert (again.title, again.answer, again.status) == (asked.title, "JSON\n```\n{}\n```", "answered")
    assert "too big" in again.body


def test_a_spec_with_no_why_keeps_its_title(lore):
    task = lore.task_add("Export invoices", done_when="It opens")
    edited = lore.edit(task.id, text=task.body + "\n- It closes")
    assert (edited.title, edited.done_when) == ("Export invoices", ["It opens", "It closes"])


def test_a_notes_own_title_outlives_its_text(lore):
    note = lore.note("# Deploys\n\nOn Mondays")
    assert lore.edit(note.id, text="## Days\nOn Tuesdays").title == "Deploys"
    assert lore.edit(lore.note("Ship on Mondays").id, text="Ship on Fridays").title == "Ship on Fridays"


def test_a_field_that_stands_twice_is_replaced_whole(repo, lore):
    repo.write(".lore/decisions/a.md", "---\nid: aaaa\n---\n# Use bun\n\nFast\n\n## Revisit\nOne\n\n## Revisit\nTwo\n")
    assert lore.edit("aaaa", revisit="Three").revisit == "Three"


def test_a_formatter_unconfirms_no_quoted_field(repo, lore):
    rule = lore.decide("Export CSV", WHY + "\n```", ruled_out="PDF: not data")
    header, _, rest = repo.read(rule.file).partition("\n---\n")
    repo.write(rule.file, f"{header}\n---\n{mdformat.text(rest)}")
    formatted = lore.show(rule.id)
    assert (formatted.edited, formatted.why.split(), formatted.ruled_out) == (False, rule.why.split(), rule.ruled_out)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("forbid: requests, urllib3", {"forbid": ["requests", "urllib3"]}),
        ("forbid: /a{1,2}, b/i, eval(, f(a, b)", {"forbid": ["/a{1,2}, b/i", "eval(", "f(a, b)"]}),
        ('forbid: "Hello, world"', {"forbid": ["Hello, world"]}),
        ('forbid: ["Hello, world"]', {"forbid": ["Hello, world"]}),
        ("forbid-command: npm,git push -f", {"forbid_commands": ["npm", "git push -f"]}),
        ('paths: "src/{a,b}/**, docs/"', {"paths": ["src/{a,b}/**", "docs/"]}),
        ('paths: ["docs/a, b.md", "a/\\\\*"]', {"paths": ["docs/a, b.md", "a/\\*"]}),
        ("paths: src\\billing\\**, src\\*.py", {"paths": ["src/billing/**", "src/*.py"]}),
        ('paths: "src\\billing\\**"', {"paths": ["src/billing/**"]}),
        ('paths: ["src\\billing"]', {"paths": ["src/billing"]}),
    ],
)
def test_a_header_is_read_as_it_was_meant(typed, meant):
    read = record_format.read(f"---\n{typed}\n---\n# Rule\n", "", "decision")[0].to_json()
    assert {key: read[key] for key in meant} == meant


def test_a_stamp_for_a_header_as_it_was_typed_still_holds(repo, lore):
    typed = Record("aaaa", "decision", "Use httpx", "", paths=("a/**, b/**",)).with_values(
        forbid=("requests, urllib3",)
    )
    stamp = json.dumps({"by": "dev", "at": "2026-03-02", "digest": digest(typed)})
    keys = 'paths:\n  - "a/**, b/**"\nforbid: requests, urllib3'
    file = f"---\nid: aaaa\nstatus: accepted\n{keys}\naccepted: {stamp}\n---\n"
    repo.write(".lore/decisions/a.md", file + "# Use httpx\n")
    rule = lore.show("aaaa")
    assert (rule.edited, rule.paths, rule.forbid) == (False, ["a/**", "b/**"], ["requests", "urllib3"])
    repo.write(".lore/decisions/a.md", file.replace(", urllib3", "") + "# Use httpx\n")
    assert lore.show("aaaa").edited


def test_a_scope_is_read_as_it_was_meant_and_an_empty_one_is_named(repo, lore, caplog):
    repo.write("src/web/a.py", "")
    repo.write("docs/a, b.md", "")
    note = lore.note("Pages are cached", paths=["src/web/*.py, src\\billing\\**", "docs/a, b.md"])
    assert note.paths == ["src/web/*.py", "src/billing/**", "docs/a, b.md"]
    assert caplog.messages == ["The scope src/billing/** matches no file here yet."]


def test_a_handoff_keeps_a_heading_in_its_summary(lore):
    left = lore.handoff(f"Stopped\n{WHY}", next="Go on", ruled_out="PDF: not data")
    assert (left.next, [each.option for each in left.ruled_out]) == (["Go on"], ["PDF"])
    assert body.parts(left.body).why == WHY


def test_an_import_keeps_each_field_and_an_export_adds_nothing(repo, lore):
    row = {"kind": "task", "title": "Export", "why": WHY, "done_when": ["It closes"]}
    (task,) = import_rows(repo, [row])
    assert (task["why"], task["done_when"], task["ruled_out"]) == (WHY, ["It closes"], [])
    assert import_rows(repo, lore.export()) == []


def test_names_with_commas_in_one_flag_are_each_banned(lore):
    rule = lore.decide("Use httpx", "Async", forbid=["requests, urllib3", "Hello, world"], forbid_commands=["npm,yarn"])
    assert (rule.forbid, rule.forbid_commands) == (["requests", "urllib3", "Hello, world"], ["npm", "yarn"])
