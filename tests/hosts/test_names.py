"""A host's name appears only in its own folder, so that a new host is one folder and one line."""

import ast
import re
import shutil
import subprocess
import sys
from pathlib import Path

import teamlore
from teamlore import hosts

SOURCE = Path(teamlore.__file__).parent
GUIDE_FILES = r"(?:claude|gemini)(?:\.local)?\.md|copilot-instructions|\.cursorrules|\.(?:claude|codex|cursor|gemini)\b"
# Where, what, and why it may stand there.
EXCEPTIONS = (
    ("hosts/__init__.py", r"^NAMES.*", "The one line."),
    (".*", GUIDE_FILES, "Formats of instruction files and rules. Several tools read each, and every store holds them."),
    ("checkup/references/.*", r"\(\?:claude\|[\w|]+\)", "The folders of those formats, in a pattern."),
    ("checkup/rules/loading.py|records/guides.py", r"Cursor rule|Cursor's", "What users call the .mdc format."),
    ("records/guides.py", r" claude code | gemini |claude\.ai/code", "Words that people's own guides hold."),
    ("records/adr/.*", r"\|claude\|gemini\|", "A guide in a folder of ADRs is no ADR."),
    ("cli/commands/.*", r"teamlore [\w ./-]*(?:--agents?|hook) \w+", "An example in the help has to pick a host."),
    ("cli/demo_story.py", r".+", "The demo is a story about two hosts."),
    ("checkup/codes.py", r"that Codex reads", "The published meaning of a check's code."),
    (r"recall/common-stems\.txt|.*\.css", r".+", "Ordinary words, such as cursor."),
)


def named_out_of_place(file, text):
    """A host's folder may also name the hosts that it imitates, which come before it."""
    folder = re.match(r"hosts/(\w+)/", file)
    others = hosts.NAMES
    if folder and folder[1] in others:
        others = others[others.index(folder[1]) + 1 :]
    for where, what, _ in EXCEPTIONS:
        if re.fullmatch(where, file):
            text = re.sub(what, "", text, flags=re.I | re.M)
    return [line.strip() for line in text.splitlines() if any(name in line.lower() for name in others)]


def test_no_host_is_named_outside_its_folder():
    found = {}
    for path in SOURCE.rglob("*"):
        if path.is_file() and "__pycache__" not in path.parts:
            file = path.relative_to(SOURCE).as_posix()
            if lines := named_out_of_place(file, f"{file}\n{path.read_text('utf-8', 'replace')}"):
                found[file] = lines
    assert found == {}


def test_the_rule_sees_a_name_out_of_place():
    line = 'if host == "codex":'
    assert named_out_of_place("loop/steps.py", line) == named_out_of_place("hosts/claude/wiring.py", line) == [line]
    assert named_out_of_place("hosts/codex/wiring.py", line) == []


NEW_HOST = {
    "__init__.py": """
from teamlore.hosts.protocol import Host

class Otter(Host):
    NAME = "otter"
    TITLE = "Otter"
    MARKERS = ("OTTER",)

    def startup_files(self, folder):
        return []

HOST = Otter()
""",
    "wiring.py": """
from teamlore.hosts import hook_settings

SETTINGS = hook_settings.hooks(".otter/hooks.json", "otter", {})
TRUST_PROMPTS = "Otter asks nothing."
obstacles = lambda root: []
""",
}


def test_a_new_host_is_one_folder_and_one_line(repo, tmp_path_factory):
    copy = tmp_path_factory.mktemp("source") / "teamlore"
    shutil.copytree(SOURCE, copy)
    (copy / "hosts/otter").mkdir()
    for name, text in NEW_HOST.items():
        (copy / "hosts/otter" / name).write_text(text)
    listing = copy / "hosts/__init__.py"
    listing.write_text(listing.read_text().replace(f'"{hosts.NAMES[-1]}")', f'"{hosts.NAMES[-1]}", "otter")'))
    env = {"PYTHONPATH": str(copy.parent)}

    repo.lore("init", "--agents", "otter", env=env)
    assert "teamlore hook otter SessionStart" in (repo.path / ".otter/hooks.json").read_text()
    repo.lore("decide", "Deploys wait a day", "--why", "Agreed")
    assert "Deploys wait a day" in str(repo.hook("SessionStart", host="otter", env=env))
    proposed = repo.json("decide", "Use bun", "--why", "Fast", env={**env, "OTTER": "1"})
    assert (proposed["status"], proposed["author"]) == ("proposed", "otter")


def test_knowing_every_host_loads_none_of_their_other_modules():
    script = "import sys; from teamlore import hosts; hosts.every(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert [name for name in loaded if re.match(r"teamlore\.hosts\.(\w+\.|settings|config)", name)] == []


def test_whatever_opens_a_store_says_who_is_calling():
    """The store knows no host, so it would take an agent for the person."""
    texts = [text for path in SOURCE.rglob("*.py") if "Store.open(" in (text := path.read_text("utf-8"))]
    calls = [node for text in texts for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Call)]
    openings = [call for call in calls if ast.unparse(call.func) == "Store.open"]
    assert openings and [ast.unparse(call) for call in openings if len(call.args) < 2] == []
