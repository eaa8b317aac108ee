"""The manual's examples run, its reference is current, and its links lead somewhere."""

import os
import re
import runpy
import shlex
import subprocess

import pytest
from support import AGENT, PROJECT, context, posix_only

from teamlore import Lore
from teamlore.records.settings import Settings

MANUAL = sorted((PROJECT / "docs").glob("*.md"))
PAGES = [*MANUAL, *PROJECT.glob("*.md"), PROJECT / "benchmarks/README.md"]
ID = r"\b(?=[a-z]*\d)[0-9a-z]{10}\b"


def read(name):
    return (PROJECT / name).read_text("utf-8")


def fenced(name, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", read(name), re.M | re.S)).replace("\\\n", "")


@posix_only
def test_the_tutorial_runs_and_prints_what_it_shows(tmp_path):
    steps = re.split(r"^\$ ", fenced("docs/tutorial.md", "console"), flags=re.M)[1:]
    assert len(steps) > 10
    folder, real_ids = tmp_path, {}
    for step in steps:
        command, *shown = step.splitlines()
        command = re.sub(ID, lambda match: real_ids[match[0]], command)
        script = f'{command}\nstatus=$?; pwd > "$LAST_FOLDER"; exit $status'
        env = {**os.environ, "LAST_FOLDER": str(tmp_path / "folder")}
        done = subprocess.run(["sh", "-c", script], cwd=folder, env=env, input="", capture_output=True, text=True)
        folder, printed = (tmp_path / "folder").read_text().strip(), done.stdout + done.stderr
        assert done.returncode == int("error[" in step), f"{command}\n{printed}"
        for line in shown:
            found = re.search(re.sub(ID, "([0-9a-z]{10})", re.escape(line)), printed)
            assert found, f"{command}\ndid not print {line!r}, but:\n{printed}"
            real_ids.update(zip(re.findall(ID, line), found.groups(), strict=True))


def test_the_readmes_story_is_what_happens(bare):
    for command in re.findall(r"^teamlore (.*)$", fenced("README.md", "sh"), re.M):
        bare.lore(*shlex.split(command, comments=True))
    (said,) = re.findall(r"^> (.*)$", read("README.md"), re.M)
    bare.hook("UserPromptSubmit", prompt=said, session_id="monday")
    worded = ("Times shown to a person use that person's time zone", "--cue", "calendar invite")
    bare.lore("decide", *worded, "--said", said, env=AGENT)
    (rule,) = bare.json("inbox")
    given = context(bare.hook("UserPromptSubmit", prompt="Calendar invites are an hour off"))
    assert re.sub(ID, rule["id"], fenced("README.md", "text")) in given


def test_the_python_example_runs(repo, monkeypatch, capsys):
    monkeypatch.chdir(repo.path)
    exec(fenced("docs/reference.md", "python"), {})
    assert "Floats drifted" in capsys.readouterr().out


def test_the_list_of_commands_is_current():
    updated = runpy.run_path(str(PROJECT / "docs/update_reference.py"))["updated"]
    page = read("docs/reference.md")
    assert page == updated(page), "Run: .venv/bin/python docs/update_reference.py"


def test_the_reference_names_every_setting_and_method():
    page = read("docs/reference.md")
    settings = [name.replace("_", ".", 1) for name in Settings._fields if name != "unknown"]
    assert [name for name in settings if f"`{name}`" not in page] == []
    python = page.partition("\n## Python\n")[2].partition("\n## MCP\n")[0]
    methods = [name for name in dir(Lore) if not name.startswith("_")]
    assert [name for name in methods if f"`{name}`" not in python and f"Lore.{name}(" not in python] == []


def test_the_architecture_names_every_folder():
    folders = [f"`{file.parent.name}/`" for file in PROJECT.glob("src/teamlore/*/__init__.py")]
    assert [folder for folder in folders if folder not in read("docs/architecture.md")] == []


@pytest.mark.parametrize("page", ["docs/architecture.md", "CONTRIBUTING.md"])
def test_pages_for_contributors_name_only_files_that_exist(page):
    named = re.findall(r"`([a-z_][a-z_/]*(?:/|\.py))`", read(page))
    assert [
        name for name in named if not (PROJECT / "src/teamlore" / name).exists() and not (PROJECT / name).exists()
    ] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in MANUAL if f"(docs/{page.name})" not in read("README.md")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(PROJECT).as_posix())
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", "\n".join(read(page).split("```")[::2]))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(file), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], target
