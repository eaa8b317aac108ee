"""Set up and run the project with nothing but Python 3.11+ and git.

python3 dev.py demo     play the Monday-to-Friday story
python3 dev.py quick    run the tests that need no client, browser or install and are not slow; a path narrows them
python3 dev.py test     run all the tests; further arguments go to pytest
python3 dev.py lint     run ruff, mypy, import-linter and teamlore's own check-up
python3 dev.py bench    run the speed benchmarks
python3 dev.py windows  run the Windows tests on Windows Python under Wine; further arguments go to pytest
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parent
ENVIRONMENT = PROJECT / ".venv"
BIN = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
CLIENTS = PROJECT / ".clients"
# Tests also wait for clients, browsers and locks, so one more worker than cores keeps them all busy.
PYTEST = (BIN / "pytest", "-q", "-n", str((os.cpu_count() or 1) + 1), "--dist", "worksteal")


def main(task: str = "", *args: str) -> None:
    if task not in ("demo", "quick", "test", "lint", "bench", "windows"):
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"teamlore needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    install(tools=task != "demo")
    os.environ["PYTHONUTF8"] = "1"  # For the tests' own files on Windows. The commands that they start do not get it.
    if task == "demo":
        run(BIN / "teamlore", "demo")
    elif task == "quick":
        run(*PYTEST, "-m", "not (clients or browser or install or slow)", *map(tests_of, args))
    elif task == "test":
        install_clients()
        run(*PYTEST, *args)
    elif task == "lint":
        run(BIN / "ruff", "check", ".")
        run(BIN / "ruff", "format", "--check", ".")
        run(BIN / "mypy")
        run(BIN / "lint-imports")
        run(BIN / "teamlore", "check")
    elif task == "windows":
        run(BIN / "python", "tests/windows/wine.py", *args)
    else:
        run(BIN / "python", "benchmarks/speed.py", *args)


def tests_of(argument: str) -> str:
    """The tests mirror the source, so `memory` and `src/teamlore/memory` both mean `tests/memory`."""
    feature = Path(argument).as_posix().removeprefix("src/teamlore/").partition("/")[0]
    folder = {"mcp": "mcp_server"}.get(feature, feature)
    return f"tests/{folder}" if folder and (PROJECT / "tests" / folder).is_dir() else argument


def install(*, tools: bool) -> None:
    if not shutil.which("pip", path=BIN):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pins = ("-r" if tools else "-c", "requirements-dev.txt")
    once(ENVIRONMENT / f"installed{pins[0]}", BIN / "python", "-m", "pip", "install", "-q", *pins, "-e", ".")


def install_clients() -> None:
    """The real agent clients, Prettier and the SARIF schema come from npm. Without npm, their tests skip."""
    npm = shutil.which("npm")
    if npm and "TEAMLORE_TEST_CLIENTS" not in os.environ:
        CLIENTS.mkdir(exist_ok=True)
        packages = (PROJECT / "tests/clients/packages.txt").read_text().split()
        once(CLIENTS / "installed", npm, "install", "--prefix", CLIENTS, "--no-audit", "--no-fund", *packages)


def once(marker: Path, *command: str | Path) -> None:
    inputs = b"".join((PROJECT / name).read_bytes() for name in ("pyproject.toml", "requirements-dev.txt"))
    state = hashlib.sha256(inputs + repr(command).encode()).hexdigest()
    if not marker.exists() or marker.read_text() != state:
        print(f"Installing into {marker.parent.name}/ ...", flush=True)
        run(*command)
        marker.write_text(state)


def run(*command: str | Path) -> None:
    if status := subprocess.call(command, cwd=PROJECT):
        sys.exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
