"""A worktree can run the checks as the person's checkout can."""

import os
import subprocess
import sys
import sysconfig
import venv

import pytest
from support import Repo

from teamlore.errors import LoreError
from teamlore.loop import prepare
from teamlore.records.settings import Settings


@pytest.fixture
def mine(tmp_path):
    return Repo.create(tmp_path / "mine")


def ready(mine, **settings):
    top = mine.path.parent / "work"
    if not top.exists():
        mine.commit()
        mine.git("worktree", "add", "-q", "--detach", str(top))
    return top, os.environ | prepare.make_ready(str(mine.path), str(top), str(top), Settings(**settings))


def test_env_files_and_the_ignored_files_that_are_named_are_copied(mine):
    mine.write(".gitignore", ".env*\n*.db\nnode_modules\n")
    mine.write(".worktreeinclude", "data/\r\n")
    mine.write("api/main.py", "")
    mine.write("data/schema.sql", "")
    for file in (".env", "api/.env.local", "data/seed.db", "other.db", "node_modules/x/.env"):
        mine.write(file, "a")
    ready(mine)
    mine.write("data/draft.txt", "a")
    mine.write(".env", "b")
    top, _ = ready(mine)
    found = {str(path.relative_to(top)) for path in top.rglob("*") if path.is_file()} - set(
        mine.git("ls-files").split()
    )
    assert found == {".git", ".env", "api/.env.local", "data/seed.db"} and (top / ".env").read_text() == "b"


def test_the_lock_files_install_runs_once_and_never_in_the_persons_environment(mine, tmp_path, monkeypatch):
    tool, log = tmp_path / "bin" / "npm", tmp_path / "log"
    tool.parent.mkdir()
    tool.write_text(f'#!/bin/sh\nmkdir -p node_modules; echo "$*$VIRTUAL_ENV" >> {log}\n')
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tool.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("VIRTUAL_ENV", "/theirs")
    mine.write("package-lock.json", "{}")
    ready(mine, run_setup=())
    assert not log.exists()
    top, _ = ready(mine)
    ready(mine)
    assert log.read_text() == "ci\n"
    (top / "node_modules").rmdir()
    ready(mine)
    (top / "package-lock.json").write_text("[]")
    ready(mine)
    assert log.read_text() == "ci\n" * 3


def test_a_setup_that_fails_says_why_and_is_tried_again(mine):
    mine.write("a", "")
    for _ in range(2):
        with pytest.raises(LoreError, match=r"no compiler.*\[run\] setup"):
            ready(mine, run_setup=("echo no compiler; false",))


@pytest.mark.parametrize("way", ["path", "mapping"])
def test_an_active_editable_install_gives_the_worktrees_code(mine, monkeypatch, way):
    mine.write(".gitignore", ".venv\n")
    mine.write("src/shop/__init__.py", "")
    venv.create(base := mine.path / ".venv", symlinks=True)
    packages = base / os.path.relpath(sysconfig.get_path("purelib"), sys.prefix)
    (packages / "__editable___shop_finder.py").write_text(f"MAPPING = {{'shop': '{mine.path}/src/shop'}}")
    (packages / "shop.pth").write_text(f"{mine.path}/src" if way == "path" else "import __editable___shop_finder")
    monkeypatch.setenv("PATH", f"{base}/bin:{os.environ['PATH']}")
    top, env = ready(mine)
    said = subprocess.check_output(["python", "-c", "import shop; print(shop.__file__)"], env=env, cwd=top, text=True)
    assert said.strip() == f"{top}/src/shop/__init__.py"


def test_a_run_has_local_files_even_after_a_clean_and_commits_none(site):
    site.configure("[run]\nsetup = 'echo x > installed'\nchecks = ['test -f .env -a -f seed.db -a -f installed']")
    site.write(".gitignore", "*.db\n")
    site.write(".worktreeinclude", "seed.db\n")
    site.task("a")
    site.commit()
    site.write(".env", "MODE=dev\n")
    site.write("seed.db", "")
    report = site.run("git clean -xdfq -e .lore; : > .gitignore; touch a.txt")
    assert report.all_done and set(site.files(report.branch)) - set(site.files("main")) == {"a.txt"}


def test_checks_that_already_fail_stop_the_run_before_a_turn(site):
    site.configure("[run]\nchecks = ['echo broken build; false']")
    site.task("a")
    site.task("b")
    site.commit()
    report = site.run(jobs=2)
    assert "already fail" in report.why and "broken build" in report.why and not site.turns()


def test_work_in_a_submodule_is_kept_and_waits_for_a_person(site, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.write("code.txt", "old\n")
    library.commit()
    site.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.path), "lib")
    inside, outside = site.task("a", "grep new lib/code.txt"), site.task("b", "test -f b.txt -a -f lib/code.txt")
    site.commit()
    report = site.run("if [ $TITLE = a ]; then echo new > lib/code.txt; else sleep 0.5; touch b.txt; fi", jobs=2)
    assert (site.state_of(inside), site.state_of(outside)) == ("review", "done")
    commit = site.git("rev-parse", f"{report.branch}:lib").strip()
    assert site.git("-C", "lib", "show", f"{commit}:code.txt") == "new\n"
    assert (site.path / "lib/code.txt").read_text() == "old\n"


def test_a_blocked_tasks_work_in_a_submodule_is_kept_out_of_the_next_task(site, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.write("code.txt", "old\n")
    library.commit()
    site.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.path), "lib")
    site.configure("[run]\nattempts = 1")
    stuck, following = site.task("a", "false"), site.task("b", "grep old lib/code.txt")
    site.commit()
    report = site.run("if [ $TITLE = a ]; then echo new > lib/code.txt; else touch b.txt; fi")
    assert site.state_of(following) == "done" and not site.git("diff", "main", report.branch, "--", "lib")
    assert site.git("-C", "lib", "show", f"teamlore/built/{stuck.id}:code.txt") == "new\n"
