"""Run tests on Windows Python under Wine. It needs Debian's `wine64` and `micromamba`, and keeps the rest in .wine/."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
HOME = PROJECT / ".wine"
CONDA, WHEELS = HOME / "conda", HOME / "wheels"
PYTHON = CONDA / "python.exe"
VERSION = "3.12"
# pip reads markers for the system that it runs on, so what only Windows needs is named here.
PACKAGES = ("click", "colorama", "markdown-it-py", "pyyaml", "tomlkit", "tzdata")
TOOLS = ("hypothesis", "mdformat", "mdformat-frontmatter", "mdformat-gfm", "pip", "pytest")
TESTS = ("tests/windows", "tests/hosts/test_shells.py")
# pip makes a real `.exe` for each command, as it does for a user.
MAKE_COMMANDS = """
from pip._vendor.distlib.scripts import ScriptMaker
maker = ScriptMaker(None, "Scripts")
maker.variants, maker.clobber = {""}, True
maker.make_multiple(["teamlore = teamlore.__main__:main"])
maker.target_dir, maker.script_template = "Git", "import git_relay; git_relay.main()"
maker.make("git = git_relay:main")
"""
# Linux's git can be told only of folders on drive Z.
RUN_TESTS = """
import os, sys
os.environ["TEMP"] = os.environ["TMP"] = sys.argv[1]
import pytest
sys.exit(pytest.main(sys.argv[2:]))
"""


def in_wine(path):
    return "Z:" + str(path).replace("/", "\\")


ENVIRONMENT = {
    **{name: os.environ[name] for name in ("PATH", "HOME")},
    "LANG": "C.UTF-8",
    "TEAMLORE_TEST_SHELLS": "cmd",  # Wine has only a stub of PowerShell.
    "WINEPREFIX": str(HOME / "prefix"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe,winemenubuilder.exe=",
    "WINEPATH": ";".join(in_wine(CONDA / folder) for folder in ("", "Library/bin", "Git")),
}


def wine(*command, cwd=PROJECT):
    """Wine's Python cannot start on streams that are files, so it gets pipes."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(["wine", *command], cwd=cwd, env=ENVIRONMENT, **pipes) as process:
        process.stdin.close()
        for line in process.stdout:
            print(line.decode("utf-8", "replace").rstrip(), flush=True)
    if process.returncode:
        sys.exit(process.returncode)


def set_up():
    if not PYTHON.exists():
        create = ["micromamba", "create", "-y", "-p", CONDA, "-c", "conda-forge", "--platform", "win-64"]
        subprocess.run([*create, f"python={VERSION}"], check=True)
    for_windows = ["--platform", "win_amd64", "--python-version", VERSION, "--only-binary", ":all:", "--no-compile"]
    install = [sys.executable, "-m", "pip", "install", "-q", "--upgrade", "--target", WHEELS, *for_windows]
    subprocess.run([*install, "-c", PROJECT / "requirements-dev.txt", *PACKAGES, *TOOLS], check=True)
    site = CONDA / "Lib" / "site-packages"
    (site / "teamlore.pth").write_text("\n".join(map(in_wine, (PROJECT / "src", WHEELS, Path(__file__).parent))))
    # Python's `platform` asks WMI, which ends the process on Wine 8. Without the module it asks otherwise.
    (site / "no_wmi.pth").write_text("import sys; sys.modules['_wmi'] = None")
    wine("winecfg", "-v", "win10")
    wine(PYTHON, "-c", MAKE_COMMANDS, cwd=CONDA)


if __name__ == "__main__":
    if missing := [name for name in ("wine", "micromamba") if not shutil.which(name)]:
        sys.exit(
            f"Install {' and '.join(missing)} first. On Debian: apt-get install --no-install-recommends wine wine64"
        )
    if not (CONDA / "Git" / "git.exe").exists():
        set_up()
    with tempfile.TemporaryDirectory() as scratch:
        wine(
            PYTHON,
            "-Xutf8",
            "-c",
            RUN_TESTS,
            in_wine(scratch),
            "-q",
            "-p",
            "no:cacheprovider",
            *(sys.argv[1:] or TESTS),
        )
