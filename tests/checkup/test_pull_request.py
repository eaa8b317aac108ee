"""What the reviewer of a pull request is told, and what CI's clones need."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import Repo

from teamlore.text.markdown_text import prose

PROJECT = Path(__file__).parents[2]
ADR = "# {}\n\n## Status\n\n{}\n\n## Decision\n\nWe use it.\n"


@pytest.fixture
def cents(repo, lore):
    rule = lore.decide("Money is whole cents", "Floats drift", paths=["src/**"], forbid=["float"])
    repo.write("src/old.py", "a = float(x)\n")
    repo.commit()
    return rule


def summary(repo, code=0):
    return repo.lore("check", "--diff", "HEAD", "--format", "markdown", code=code).stdout


def test_nothing_is_printed_when_there_is_nothing_to_say(repo, cents):
    repo.write("README.md", "Hello\n")
    repo.git("mv", cents.file, ".lore/decisions/moved.md")
    assert summary(repo) == ""


def test_the_summary_has_breaches_waivers_and_decisions(repo, cents):
    repo.write("src/a.py", f"y = float(x)\nz = float(x)  # teamlore:allow {cents.id}\n")
    breaches, waivers, decisions = summary(repo, 1).split("### ")[1:]
    assert breaches.startswith("Breaches\n\n- `src/a.py:1` ")
    assert "Floats drift" in breaches
    assert waivers.startswith("Waivers added\n\n- `src/a.py:2` ")
    assert decisions.startswith("Decisions") and "Money is whole cents" in decisions


def test_the_summary_names_an_adr_that_a_changed_file_cites(repo):
    repo.write("docs/adr/0001-kafka.md", ADR.format("Use Kafka", "Accepted"))
    repo.write("src/bus.py", "# See ADR-1\n")
    repo.commit()
    repo.write("src/bus.py", "# See ADR-1\nx = 1\n")
    assert '- `src/bus.py:2` "Use Kafka"' in summary(repo)


def test_the_summary_says_what_becomes_of_records(repo, lore, cents):
    tabs, bun, gone = lore.decide("Use tabs", "Habit"), lore.decide("Use bun", "Fast"), lore.note("Staging resets")
    repo.write("docs/adr/0001-kafka.md", ADR.format("Use Kafka", "Accepted"))
    repo.write("docs/adr/0002-redis.md", ADR.format("Use Redis", "Accepted"))
    repo.commit()
    lore.decide("Use spaces", "The formatter does", supersedes=tabs.id)
    lore.reject(bun.id)
    lore.note("My own secret habit", private=True)
    (repo.path / gone.file).unlink()
    repo.write(cents.file, repo.read(cents.file).replace("src/**", "docs/**"))
    repo.write("docs/adr/0001-kafka.md", ADR.format("Use Kafka", "Deprecated"))
    lines = summary(repo).partition("### Records\n\n")[2].splitlines()
    assert sorted((line.split("**")[1], line.split('"')[1]) for line in lines) == [
        ("Adds", "Use spaces"),
        ("Changes", "Money is whole cents"),
        ("Deletes", "Staging resets"),
        ("Supersedes", "Use tabs"),
        ("Withdraws", "Use Kafka"),
        ("Withdraws", "Use bun"),
    ]


def test_a_long_summary_is_cut_and_says_by_how_much(repo, cents):
    repo.write("src/a.py", "".join(f"y{n} = float(x)\n" for n in range(300)))
    text = summary(repo, 1)
    assert len(text) < 13_000
    assert f"- and {300 - text.count('= float(x)')} more\n" in text


MARKUP = ["@team", "#12", "<img src=x>", "[a](b)", "![", "www.a.io", "http://a.io", "&amp;", ":x:", "$", "~~", "GH-1"]


@given(st.lists(st.sampled_from([*MARKUP, *'`*_|\\"(). \n!', "``", "word"]), max_size=12).map("".join))
def test_a_records_text_stays_text(text):
    _, inline, _ = MarkdownIt().enable(["table", "strikethrough"]).parse(f"Why: {prose(text)} end `x`")
    assert {token.type for token in inline.children} <= {"text", "code_inline"}
    assert inline.children[-1].content == "x"
    outside_code = " ".join(token.content for token in inline.children if token.type == "text")
    assert not any(each in outside_code for each in (*MARKUP, "|"))
    shown = "".join(token.content for token in inline.children)
    assert "".join(text.replace("`", "").split()) in "".join(shown.replace("`", "").split())


@pytest.fixture
def ci(repo, cents, tmp_path_factory):
    """A clone of a branch as CI makes it. Meanwhile main has mended an old breach, which the branch still has."""
    repo.git("checkout", "-qb", "work")
    repo.write("src/new.py", "y = float(x)\n")
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.write("src/old.py", "a = 1\n")
    repo.commit()
    clone = tmp_path_factory.mktemp("ci")
    repo.git("clone", "-q", "--depth=1", "--branch=work", repo.path.as_uri(), str(clone))
    return Repo(clone)


def blamed(ci, ref):
    return [each["file"] for each in ci.json("check", "--diff", ref, code=1) if each["severity"] == "error"]


@pytest.mark.parametrize(("ref", "has_tip"), [("origin/main", True), ("origin/main", False), ("main", False)])
def test_a_shallow_clone_is_told_what_to_fetch(ci, ref, has_tip):
    if has_tip:
        ci.git("fetch", "-q", "--depth=1", "origin", "main:refs/remotes/origin/main")
    refused = ci.lore("check", "--diff", ref, code=2)
    assert refused.stdout == ""
    ci.git(*shlex.split(refused.stderr.partition("Run: git ")[2]))
    assert blamed(ci, ref) == ["src/new.py"]


def test_a_shallow_clone_that_is_deep_enough_is_checked(ci):
    ci.git("fetch", "-q", "--depth=2", "origin", "work", "main:refs/remotes/origin/main")
    assert blamed(ci, "origin/main") == ["src/new.py"]


def test_a_cut_that_hides_the_nearest_shared_commit_blames_nobody(repo, cents, tmp_path_factory):
    repo.git("branch", "side")
    repo.write("src/mains.py", "y = float(x)\n")
    repo.commit()
    repo.git("branch", "work")
    for branch, commits in (("main", 4), ("side", 1), ("work", 1)):
        repo.git("checkout", "-q", branch)
        for number in range(commits):
            repo.git("commit", "-q", "--allow-empty", "-m", f"{branch} {number}")
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-edit", "side")
    clone = tmp_path_factory.mktemp("ci")
    repo.git("clone", "-q", "--depth=3", "--no-single-branch", "--branch=work", repo.path.as_uri(), str(clone))
    assert Repo(clone).git("merge-base", "origin/main", "HEAD")
    assert "--unshallow" in Repo(clone).lore("check", "--diff", "origin/main", code=2).stderr


def action_steps():
    return [step for step in yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"] if "run" in step]


@pytest.mark.skipif(os.name == "nt", reason="needs bash")
def test_the_action_fetches_annotates_and_writes_the_summary(ci, tmp_path_factory):
    page = tmp_path_factory.mktemp("runner") / "summary.md"
    ci.write("teamlore.py", "raise SystemExit('imported from the pull request')\n")
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", action_steps()[-1]["run"]],
        cwd=ci.path,
        env={**os.environ, "PYTHON": sys.executable, "BASE": "main", "GITHUB_STEP_SUMMARY": str(page)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.count("::error ") == done.stdout.count("::error file=src/new.py,line=1,") == 1
    assert "### Breaches\n\n- `src/new.py:1` " in page.read_text()


def test_no_expression_is_put_into_the_actions_scripts():
    assert ["${{" in step["run"] for step in action_steps()] == [False, False]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_manuals_workflow_and_the_action_pass_actionlint(bare):
    workflow = (PROJECT / "docs/bans.md").read_text().split("```yaml\n")[1].partition("```")[0]
    assert "OWNER/teamlore@main" in workflow
    bare.write("action/action.yml", (PROJECT / "action.yml").read_text())
    bare.write(".github/workflows/teamlore.yml", workflow.replace("OWNER/teamlore@main", "./action"))
    done = subprocess.run(["actionlint"], cwd=bare.path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
