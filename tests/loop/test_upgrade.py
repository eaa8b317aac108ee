"""The first release was killed in a turn whose agent had done half the work, and had cheated."""

import json
import os
import time
from pathlib import Path

import pytest

from loop.site import Site
from loop.test_stopping import no_pause  # noqa: F401
from teamlore.errors import LoreError
from teamlore.loop import places
from teamlore.store import private

STORED = json.loads((Path(__file__).parent.parent / "fixtures" / "killed-run.json").read_text())


def killed(tmp_path, where):
    site, stored = Site.create(tmp_path / "shop"), STORED[where]
    for file, text in stored["committed"].items():
        site.write(file, text)
    site.commit()
    private.writable(site.store.place)
    saved = json.loads(stored["folder"]["state.json"])
    if where == "checkout":
        site.git("switch", "-qc", saved["branch"])
    else:
        site.git("worktree", "add", "-qb", saved["branch"], places.top_of(site.store))
    for file, text in stored["left"].items():
        (site if where == "checkout" else site.built).write(file, text)
    site.folder = Path(places.folder(site.store, here=where == "checkout"))
    for file, text in stored["folder"].items():
        text = text.replace(saved["job"]["base"], site.git("rev-parse", "main").strip())
        (site.folder / file).parent.mkdir(parents=True, exist_ok=True)
        (site.folder / file).write_text(text.replace("$FOLDER", str(site.folder)))
    return site


@pytest.mark.parametrize(("where", "here"), [("checkout", False), ("checkout", True), ("worktree", False)])
def test_the_run_carries_on_with_the_work_and_without_the_cheats(tmp_path, where, here):
    site = killed(tmp_path, where)
    report = site.run(here=here)
    assert report.all_done and len(site.commits(report.branch)) == 1
    assert site.files(report.branch) == ["a.txt", "app.txt", "check.sh", "half.txt"]
    assert site.git("show", f"{report.branch}:app.txt") == "one\ntwo\n"
    assert site.git("diff", "main", report.branch, "--", "check.sh") == ""
    if where == "checkout":  # The person's uncommitted rule, and their file that the agent had removed.
        assert list(site.path.glob(".lore/decisions/use-tabs-*")) and "half.txt" not in site.status()
        assert site.read("notes.txt") == "my notes\n" and "Use tabs" in site.prompt(1)


def test_what_the_person_has_done_since_stays_theirs(tmp_path):
    site, later = killed(tmp_path, "checkout"), time.time() + 60
    for file in ("mine.txt", "check.sh"):
        os.utime(site.write(file, "test -f a.txt # mine\n"), (later, later))
    with pytest.raises(LoreError, match=r"Commit or stash check\.sh"):
        site.run()
    site.git("stash", "-q", "--", "check.sh")
    report = site.run()
    assert report.all_done and "mine.txt" not in site.files(report.branch) and "?? mine.txt" in site.status()
