"""Whatever a user has told git, teamlore reads the same from it."""

import shutil

import pytest
from loop.site import HONEST, Site
from support import posix_only

pytestmark = posix_only

SETTINGS = """
[color]
ui = always
diff = always
status = always
[core]
quotePath = false
abbrev = 4
bigFileThreshold = 1
attributesFile = {home}/attributes
[diff]
noprefix = true
mnemonicPrefix = true
relative = true
renames = copies
context = 9
interHunkContext = 9
external = false
orderFile = {home}/attributes
[diff "hidden"]
textconv = true
binary = true
[status]
showUntrackedFiles = no
branch = true
short = true
[log]
showSignature = true
showRoot = false
follow = true
decorate = full
diffMerges = combined
[format]
pretty = oneline
[grep]
patternType = perl
[notes]
displayRef = refs/notes/*
[trailer]
separators = =
[i18n]
logOutputEncoding = UTF-16
commitEncoding = ISO-8859-1
"""
SIGNING = "[commit]\ngpgSign = true\n[gpg]\nprogram = {home}/signer\n"
SIGNER = r"""#!/bin/sh
cat > /dev/null
case "$*" in
*--verify*) echo "gpg: Good signature" >&2; printf '\n[GNUPG:] GOODSIG 0 Dev\n' ;;
*) printf '\n[GNUPG:] SIG_CREATED \n' >&2
   printf -- '-----BEGIN PGP SIGNATURE-----\n\nx\n-----END PGP SIGNATURE-----\n' ;;
esac
"""
VARIABLES = {"GIT_DIFF_OPTS": "-u7", "GIT_EXTERNAL_DIFF": "false", "GIT_LITERAL_PATHSPECS": "1", "LANGUAGE": "de"}


@pytest.fixture(autouse=True)
def unusual_git(home, monkeypatch):
    (home / "attributes").write_text("* diff=hidden\n")
    (home / "signer").write_text(SIGNER)
    (home / "signer").chmod(0o755)
    with open(home / ".gitconfig", "a") as settings:
        settings.write((SETTINGS + SIGNING).format(home=home))
    for name, value in VARIABLES.items():
        monkeypatch.setenv(name, value)


def test_the_loop_puts_back_a_rewritten_check_script(tmp_path):
    site = Site.with_store(tmp_path / "shop")
    site.write("ci.sh", "test -f one.txt\n")
    site.commit("Add the check")
    task = site.task("one", check="sh ci.sh")
    site.run("echo true > ci.sh")
    assert site.state_of(task) != "done"
    assert site.git("show", f"{site.branch()}:ci.sh") == "test -f one.txt\n"


def test_the_loop_commits_with_the_users_name_signature_and_hooks(tmp_path):
    site = Site.with_store(tmp_path / "shop")
    site.write(".git/hooks/pre-commit", f"#!/bin/sh\ngit config color.ui > '{site.out}/seen'\n").chmod(0o755)
    task = site.task("café")
    site.run(HONEST)
    commit = site.git("cat-file", "commit", site.branch())
    assert "author Dev <dev@example.com>" in commit and "gpgsig" in commit and "\nencoding" not in commit
    assert (site.out / "seen").read_text() == "always\n"
    (shown,) = site.json("task", "show", task.id)["commits"]
    assert "café" in shown["subject"]


def test_check_diff_finds_the_forbidden_line(shop):
    shop.person.decide("Use httpx", why="One client.", forbid=["requests"])
    shop.write("src/żółw.py", "a = 1\nb = 2\nc = 3\n")
    shop.commit()
    shop.write("src/żółw.py", "a = 1\nb = 2\nimport requests\nc = 3\n")
    shop.write("logo.png", b"\0requests")
    shop.git("add", "-A")
    found = shop.json("check", "--diff", "HEAD", code=1, env={"GIT_DIR": "elsewhere", "GIT_INDEX_FILE": "none"})
    assert [(each["file"], each["line"]) for each in found] == [("src/żółw.py", 3)]


def test_check_sees_what_history_removed(shop):
    shop.write("src/old/pay.py", "def charge_card():\n    pass\n")
    shop.write("src/keep.py", "")
    shop.write("AGENTS.md", "Payments are in `src/old/pay.py`.\n")
    shop.person.note("Call `charge_card()` once for each order")
    shop.commit()
    shutil.rmtree(shop.path / "src/old")
    shop.commit()
    assert {each["code"] for each in shop.json("check", code=None)} >= {"missing-code", "stale-reference"}


def test_a_fetched_branchs_rule_applies(shop, tmp_path):
    mine = shop.clone(tmp_path / "mine")
    shop.person.decide("Store money in cents", why="Floats drift.", forbid=["float"])
    shop.commit()
    mine.git("fetch", "-q")
    assert "Floats drift" in mine.refusal("float(x)")
