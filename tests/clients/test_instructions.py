"""Which files each real client loads decides where the block has to go."""

import pytest
from support import posix_only

from clients import claude, codex
from clients.runner import run
from teamlore.setup.wiring.install import wire
from teamlore.store.place import Place

pytestmark = pytest.mark.clients

BLOCK = "Only a person accepts a decision.\nWithout teamlore"
RULES = "# Shop\n\nPrices are in cents.\n"


def wired(repo, **options):
    (repo.path / ".lore").mkdir()
    wire(Place(str(repo.path.resolve())), ["claude", "codex"], **options)


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"CLAUDE.md": "Be brief.\n"},
        {"CLAUDE.md": "@AGENTS.md\n"},
        {"CLAUDE.md": "See [AGENTS.md](AGENTS.md).\n"},
        {"CLAUDE.md": RULES},
        {".claude/CLAUDE.md": "Be brief.\n"},
        {"CLAUDE.local.md": "Be brief.\n"},
        {"../CLAUDE.md": "Be brief.\n"},
    ],
    ids=["none", "own", "stub", "markdown-link", "copy", "in-folder", "personal", "parent"],
)
def test_claude_gets_the_block_once(bare, files):
    for name, text in {"AGENTS.md": RULES, **files}.items():
        bare.write(name, text)
    wired(bare)
    (request,) = run(claude, bare, "Hello").requests
    loaded_before = not files or files.get("CLAUDE.md") in ("@AGENTS.md\n", RULES)
    assert (request.count(BLOCK), request.count("Prices are in cents.")) == (1, loaded_before)


@posix_only
@pytest.mark.parametrize("client", [claude, codex], ids=["claude", "codex"])
def test_linked_files_give_the_block_once(bare, client):
    bare.write("CLAUDE.md", RULES)
    (bare.path / "AGENTS.md").symlink_to("CLAUDE.md")
    wired(bare)
    assert run(client, bare, "Hello").requests[0].count(BLOCK) == 1
