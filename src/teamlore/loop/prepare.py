"""Make a worktree able to run the checks. `home` is the top of the person's checkout, and `top` the worktree's."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress

from teamlore.errors import LoreError
from teamlore.system import git, processes

_INSTALLS = {
    "uv.lock": "uv sync --frozen",
    "poetry.lock": "poetry install",
    "Pipfile.lock": "pipenv sync --dev",
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
    "yarn.lock": "yarn install --frozen-lockfile",
    "bun.lock": "bun install --frozen-lockfile",
    "package-lock.json": "npm ci",
    "Gemfile.lock": "bundle install",
    "composer.lock": "composer install",
}
# An installer that found the person's environment would point it at the worktree.
_ACTIVE = ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT")
_IN_PROJECT = {"POETRY_VIRTUALENVS_IN_PROJECT": "true", "PIPENV_VENV_IN_PROJECT": "1"}
# An editable install is a folder on the path, or a module that maps each package to its folder.
_IMPORT_FOLDERS = """
import os, sys
maps = [getattr(module, "MAPPING", {}) for name, module in sys.modules.items() if name.startswith("__editable__")]
print(*sys.path, *(os.path.dirname(path) for each in maps for path in each.values()), sep="\\n")
"""


def local_files(home: str) -> list[str]:
    """Untracked `.env*` files, and the ignored files that `.worktreeinclude` names."""
    untracked = git.names(home, "ls-files", "-z", "--others", "--directory")
    found = [file for file in untracked if _is_env(file)]
    if os.path.isfile(os.path.join(home, ".worktreeinclude")):
        named = git.run(home, "ls-files", "-z", "--others", "--ignored", "--exclude-from=.worktreeinclude")
        ignored = git.run(home, "check-ignore", "-z", "--stdin", feed=named or b"")
        found += os.fsdecode(ignored or b"").split("\0")[:-1]
    return [file for file in found if not file.endswith("/") and ".lore/local/" not in file]


def copy(home: str, top: str, names: Sequence[str]) -> None:
    """Copy those that the worktree lacks. An env file is never a link, through which an agent would write."""
    for file in names:
        if not os.path.lexists(target := os.path.join(top, file)):
            os.makedirs(os.path.dirname(target), exist_ok=True)
            with suppress(FileNotFoundError, IsADirectoryError):
                shutil.copy2(os.path.join(home, file), target, follow_symlinks=_is_env(file))


def installs(top: str, root: str) -> list[tuple[str, str]]:
    """Each lock file at the top or beside the store whose tool is installed, with the command that it implies."""
    return [
        (lock, command)
        for folder in dict.fromkeys((top, root))
        for name, command in _INSTALLS.items()
        if os.path.isfile(lock := os.path.join(folder, name)) and shutil.which(command.split()[0])
    ]


def set_up(folder: str, command: str, seconds: float) -> processes.Ran:
    env = {name: value for name, value in os.environ.items() if name not in _ACTIVE}
    return processes.run(command, cwd=folder, env=env | _IN_PROJECT, seconds=seconds, merge=True)


def environment(home: str, top: str, root: str) -> dict[str, str]:
    """The variables under which a command finds the worktree's code where the person's shell finds their own."""
    imported = [each for each in _import_folders(top) if not each.endswith("-packages")]
    first = {"PYTHONPATH": _moved(imported, home, top), "PATH": _moved(os.get_exec_path(), home, top)}
    added = {}
    for venv in (os.path.join(folder, ".venv") for folder in (top, root)):
        if os.path.isdir(venv):
            added = {"VIRTUAL_ENV": venv, "UV_PROJECT_ENVIRONMENT": venv}
            first["PATH"].insert(0, os.path.join(venv, "Scripts" if os.name == "nt" else "bin"))
    return added | {
        name: os.pathsep.join(filter(None, (*folders, os.environ.get(name))))
        for name, folders in first.items()
        if folders
    }


def _import_folders(top: str) -> list[str]:
    python = shutil.which("python") or shutil.which("python3")
    with suppress(LoreError):
        return processes.run([python, "-c", _IMPORT_FOLDERS], cwd=top, seconds=30).output.splitlines() if python else []
    return []


def _moved(folders: Sequence[str], home: str, top: str) -> list[str]:
    """The worktree's counterpart of each folder that is in the person's checkout."""
    inside = os.path.join(os.path.realpath(home), "")
    real = (os.path.join(os.path.realpath(each), "") for each in folders if os.path.isabs(each))
    return [os.path.normpath(os.path.join(top, each.removeprefix(inside))) for each in real if each.startswith(inside)]


def _is_env(file: str) -> bool:
    return file.rpartition("/")[2].startswith(".env")
