"""Installed outside the checkout, it works the same."""

import os
import shutil
import subprocess
import sys
import venv

import pytest
from support import MACHINE, PROJECT, Repo


@pytest.mark.install
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_story_plays_from_an_installed_copy(tmp_path, source):
    copy = Repo.create(tmp_path / "source")
    shutil.copytree(PROJECT / "src", copy.path / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(PROJECT / name, copy.path)
    copy.commit()
    wanted = f"git+{copy.path.as_uri()}"
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=copy.path, check=True)
        wanted = shutil.move(next(copy.path.glob("dist/*.whl")), tmp_path)

    venv.create(tmp_path / "env", with_pip=True)
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run([programs / "python", "-m", "pip", "install", "-q", wanted], env=MACHINE, check=True)
    shutil.rmtree(copy.path / "src")

    played = subprocess.run([programs / "lore", "demo"], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert "Ruled out: The account owner's time zone" in played.stdout.partition("Friday")[2], played.stderr
