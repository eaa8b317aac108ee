import codecs
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AGENT, posix_only
from terminal import in_a_terminal

from teamlore.checkup.promote import apply, promote, skill_text
from teamlore.errors import LoreError
from teamlore.inbox import verdicts
from teamlore.memory import add, brief, find, promoted
from teamlore.records import guides, header
from teamlore.records.actor import Actor
from teamlore.records.record import Record
from teamlore.text import marked_block
from teamlore.upkeep.lessons import lessons

TWICE = "Stripe sends each webhook twice"
STEPS = "Release the app\n\n1. Bump the version\n2. Run `make dist`\n3. Push the tag"


def gotcha(store, text=TWICE, **options):
    return add.note(store, text, type="gotcha", **options)


def test_a_note_becomes_one_line_and_is_served_once(repo, store):
    repo.write("AGENTS.md", "# Shop\n\n* Be brief\n")
    note = gotcha(store)
    assert TWICE in brief.brief(store).text
    done = promote(store, note.id)
    after = f"# Shop\n\n* Be brief\n* {TWICE}. (More: `teamlore show {note.id}`)\n"
    assert (repo.read("AGENTS.md"), done.written) == (after, True)
    assert "promoted: AGENTS.md\n" in repo.read(note.file)
    assert TWICE not in brief.brief(store).text + brief.brief(store, "stripe webhook twice").text
    assert note.id in [hit.record.id for hit in find.search(store, "webhook")]
    assert not promote(store, note.id, text="Other words").written
    assert repo.read("AGENTS.md") == after
    for session in ("s1", "s2", "s3"):
        gotcha(store._replace(actor=Actor("codex", session)), "Stripe sends every webhook twice")
    assert lessons.propose(store) == []


def test_a_rule_brings_its_reason_and_stays_in_force(repo, store):
    rule = add.decide(store, "Use bun", why="One lockfile", forbid_commands=["npm"])
    done = promote(store, rule.id)
    assert repo.read("AGENTS.md").startswith("- Use bun. Why: One lockfile. (More: ")
    assert (done.record.is_rule, done.record.edited, done.record.is_muted) == (True, False, False)


def test_a_rule_from_a_lesson_takes_its_notes_along(repo, store):
    for session in ("s1", "s2", "s3"):
        note = gotcha(store._replace(actor=Actor("codex", session)), f"{TWICE}\n\nIt retries after a slow reply.")
    (rule,) = lessons.propose(store)
    promote(store, verdicts.accept(store, rule.id).id)
    assert repo.read("AGENTS.md").startswith(f"- {TWICE}. Why: It retries after a slow reply. (")
    assert "promoted: AGENTS.md" in repo.read(note.file)


@pytest.mark.parametrize(
    ("paths", "file", "scope"),
    [
        (["src/billing/**"], "src/billing/AGENTS.md", ""),
        (["src/billing"], "src/billing/AGENTS.md", ""),
        (["src/billing/tax/vat.py"], "src/billing/AGENTS.md", "In `src/billing/tax/vat.py`: "),
        (["src/billing/**", "src/mail/**"], "src/agents.md", "In `src/billing/**`, `src/mail/**`: "),
        (["src/billing*/**"], "src/agents.md", "In `src/billing*/**`: "),
        (["*.sql"], "AGENTS.md", "In `*.sql`: "),
        (["docs/**"], "AGENTS.md", "In `docs/**`: "),
    ],
)
def test_the_nearest_file_above_every_path_takes_it(repo, store, paths, file, scope):
    for each in ("AGENTS.md", "src/agents.md", "src/billing/AGENTS.md"):
        repo.write(each, "# Guide\n")
    assert promote(store, gotcha(store, paths=paths).id).file == file
    assert repo.read(file).startswith(f"# Guide\n\n- {scope}{TWICE}")


@pytest.mark.parametrize(
    ("bom", "encoding", "newline", "ending"),
    [
        (codecs.BOM_UTF8, "utf-8", "\r\n", "\r\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n", "\r\n\r\n"),
        (b"", "utf-8", "\n", ""),
    ],
)
def test_the_file_is_saved_as_it_was(repo, store, bom, encoding, newline, ending):
    start = f"# Café{newline}{newline}- Be brief"
    path = repo.write("AGENTS.md", bom + (start + ending).encode(encoding))
    note = gotcha(store)
    promote(store, note.id)
    line = f"- {TWICE}. (More: `teamlore show {note.id}`)"
    assert path.read_bytes() == bom + (start + newline + line + ending).encode(encoding)


def test_it_joins_a_fitting_section_and_keeps_out_of_our_block(repo, store):
    text = marked_block.put(
        "# Shop\n\n## Gotchas\n- One that\n  wraps\n## Licence\n\nMIT\n", "Ours", marked_block.MARKDOWN
    )
    repo.write("AGENTS.md", text)
    promote(store, gotcha(store).id)
    assert f"  wraps\n- {TWICE}" in repo.read("AGENTS.md")
    repo.write("AGENTS.md", marked_block.put("", "Ours", marked_block.MARKDOWN))
    promote(store, gotcha(store).id)
    assert marked_block.content(repo.read("AGENTS.md")) == ["Ours"]
    assert TWICE in marked_block.remove(repo.read("AGENTS.md"))


@pytest.mark.parametrize("text", ["# Shop\n\n```sh\nmake\n", "# Shop\n\n<!-- later\n"])
def test_a_line_that_no_agent_would_read_is_not_added(repo, store, text):
    repo.write("AGENTS.md", text)
    with pytest.raises(LoreError, match="never closed"):
        promote(store, gotcha(store).id)
    assert repo.read("AGENTS.md") == text


@posix_only
def test_a_link_stays_a_link_and_never_leads_out(repo, store, tmp_path):
    repo.write("CLAUDE.md", "# Shop\n")
    os.symlink("CLAUDE.md", repo.path / "AGENTS.md")
    promote(store, gotcha(store).id)
    assert (repo.path / "AGENTS.md").is_symlink()
    assert TWICE in repo.read("CLAUDE.md")
    (tmp_path / "AGENTS.md").write_text("# Outside\n")
    os.symlink(tmp_path, repo.path / "vendor")
    with pytest.raises(LoreError, match="leads out"):
        promote(store, gotcha(store, paths=["vendor/**"]).id)
    assert (tmp_path / "AGENTS.md").read_text() == "# Outside\n"


def test_only_the_diff_that_was_shown_is_written(repo, store):
    repo.write("AGENTS.md", "# Shop\n")
    planned = promote(store, (note := gotcha(store)).id, dry_run=True)
    repo.write("AGENTS.md", "# Shop, edited\n")
    with pytest.raises(LoreError, match="changed"):
        apply(store, planned)
    assert "promoted" not in repo.read(note.file)


def test_a_procedure_becomes_a_skill_beside_the_others(repo, store):
    repo.write(".claude/skills/release-the-app/SKILL.md", "Someone else's\n")
    note = add.note(store, STEPS, cues=["deploy"])
    done = promote(store, note.id)
    assert (done.form, done.file) == ("skill", f".claude/skills/release-the-app-{note.id}/SKILL.md")
    skill = header.read(repo.read(done.file))
    assert skill.fields == {"name": f"release-the-app-{note.id}", "description": "Release the app. Use it for: deploy."}
    assert "1. Bump the version\n2. Run `make dist`\n3. Push the tag\n" in skill.rest
    assert repo.read(".claude/skills/release-the-app/SKILL.md") == "Someone else's\n"
    assert not promote(store, note.id).written
    assert promote(store, note.id, skill=False).file == "AGENTS.md"


def test_a_private_note_needs_consent_and_leaves_no_pointer(repo, store):
    note = gotcha(store, private=True)
    with pytest.raises(LoreError, match="--publish"):
        promote(store, note.id)
    assert repo.status() == ""
    assert "is private" in promote(store, note.id, publish=True).cautions[-1]
    assert not promote(store, note.id).written
    assert repo.read("AGENTS.md") == f"- {TWICE}.\n"


def test_what_does_not_hold_is_refused(repo, store):
    old = add.decide(store, "Use npm", why="It is there")
    add.decide(store, "Use bun", why="It is quick", supersedes=[old.id])
    proposal = add.decide(store._replace(actor=Actor("codex")), "Use tabs", why="They are short")
    repo.write(".lore/notes/key.md", "---\nid: key1\n---\nLog in with ghp_" + "a1B2c3D4e5F6" * 3)
    reasons = {old.id: "superseded", proposal.id: "accept it first", "key1": "looks like"}
    for name, reason in {**reasons, verdicts.reject(store, gotcha(store).id).id: "rejected"}.items():
        with pytest.raises(LoreError, match=reason):
            promote(store, name)
    assert not (repo.path / "AGENTS.md").exists()


def test_without_a_terminal_it_shows_the_diff_and_needs_yes(repo, store):
    note = gotcha(store)
    repo.commit()
    refused = repo.lore("promote", note.id, code=1)
    assert f"+- {TWICE}" in refused.stdout
    assert "--yes" in refused.stderr
    assert "Only a person" in repo.lore("promote", note.id, "--yes", env=AGENT, code=1).stderr
    assert repo.status() == ""
    assert repo.json("promote", note.id, "--yes")["written"]


@posix_only
def test_in_a_terminal_one_key_decides(repo, store):
    note = gotcha(store)
    assert f"+- {TWICE}" in in_a_terminal(repo, "promote", note.id, answers=["n"])
    assert not (repo.path / "AGENTS.md").exists()
    in_a_terminal(repo, "promote", note.id, answers=["y"])
    assert TWICE in repo.read("AGENTS.md")


PIECES = st.sampled_from(
    ["@~/notes.md", "@./a.txt", "<!--", "-->", "`", "``", "\n", " ", "(", "*", "# x", "word", "\x1b[2J"]
)


@given(st.lists(PIECES, max_size=8).map("".join), st.lists(PIECES, max_size=8).map("".join))
def test_a_records_text_stays_one_inert_line(title, body):
    record = Record("k3f9x2m7qa", "note", f"See {title}", "active", body=body)
    line = promoted.line(record, "")
    assert line.isprintable()
    assert "<!--" not in line
    assert guides.imports(f"- {line}") == []
    assert header.read(skill_text(record, "see", record.title)).fields["name"] == "see"


@pytest.mark.parametrize("verdict", ["reject", "supersede"])
def test_a_line_goes_when_its_rule_does(repo, store, verdict):
    repo.write("AGENTS.md", before := "# Shop\r\n\r\n* Be brief\r\n")
    rule = add.decide(store, "Money is whole cents", why="Floats drift", paths=["src/**"])
    assert promote(store, rule.id).written
    if verdict == "reject":
        verdicts.reject(store, rule.id)
    else:
        add.decide(store, "Money is a decimal", why="Three places in Kuwait", supersedes=[rule.id])
    assert repo.read("AGENTS.md") == before


def test_a_reworded_line_that_outlives_its_note_is_reported(repo, store):
    note = gotcha(store)
    promote(store, note.id, text="Expect repeats")
    assert repo.json("check", "--select", "overruled-line") == []
    verdicts.reject(store, note.id)
    (finding,) = repo.json("check", "--select", "overruled-line")
    assert (finding["file"], finding["line"]) == ("AGENTS.md", 1)
    assert "Expect repeats" in repo.read("AGENTS.md") and "rejected" in finding["message"]


def test_a_note_stays_in_briefs_while_a_host_does_not_load_agents_md(repo, store):
    repo.write("CLAUDE.md", "Be brief.\n")
    repo.lore("init", "--agents", "claude")
    assert "Claude Code does not load AGENTS.md" in promote(store, gotcha(store).id).cautions[0]
    assert TWICE in brief.brief(store, "stripe webhook twice").text
