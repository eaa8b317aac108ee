"""Make a worktree able to run the checks. `home` is the top of the person's checkout, and `top` the worktree's."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from zlib import crc32

from teamlore.errors import LoreError
from teamlore.loop import submodules
from teamlore.records.settings import Settings
from teamlore.store import files, known_secrets, state_files
from teamlore.system import git, processes
from teamlore.text.plain import one_line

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


def make_ready(home: str, top: str, root: str, settings: Settings) -> dict[str, str]:
    """`root` is the store's root in the worktree. Returns the variables to add for commands that run there."""
    submodules.check_out(home, top)
    if home != top:
        _copy_local_files(home, top)
    _set_up(home, top, root, settings)
    return _environment(home, top, root) if home != top else {}


def _copy_local_files(home: str, top: str) -> None:
    """Untracked `.env*` files, and the ignored files that `.worktreeinclude` names."""
    found = list(filter(is_env, git.names(home, "ls-files", "-z", "--others", "--directory")))
    if os.path.isfile(os.path.join(home, ".worktreeinclude")):
        named = git.run(home, "ls-files", "-z", "--others", "--ignored", "--exclude-from=.worktreeinclude")
        found += os.fsdecode(git.run(home, "check-ignore", "-z", "--stdin", feed=named or b"") or b"").split("\0")[:-1]
    tracked = set(git.names(top, "ls-files", "-z")) if found else ()
    for file in (file for file in found if file not in tracked and ".lore/local/" not in file):
        target = os.path.join(top, file)
        os.makedirs(os.path.dirname(target), exist_ok=True)
        with suppress(FileNotFoundError, IsADirectoryError):
            if os.path.lexists(target):
                os.remove(target)
            # An env file is never a link, through which an agent would write to the person's own.
            shutil.copy2(os.path.join(home, file), target, follow_symlinks=is_env(file))


def _set_up(home: str, top: str, root: str, settings: Settings) -> None:
    """Once for a worktree, and again when the commands or a lock file have changed, or what they made is gone."""
    locks = _locks(top, root) if home != top else []  # With --here, the checkout is set up already.
    implied = [(folder, _INSTALLS[name]) for folder, name in locks if shutil.which(_INSTALLS[name].split()[0])]
    steps = [step for each in settings.run_setup if each for step in (implied if each == "auto" else [(root, each)])]
    note = os.path.join(git.git_dir(top), "teamlore-setup.json")
    inputs = repr([steps, *versions_of_locks(top, root)])
    last = state_files.load_dict(note)
    if not steps or (last.get("inputs") == inputs and all(map(os.path.lexists, last.get("made", ())))):
        return
    before = _untracked(top) - set(last.get("made", ()))
    env = {name: value for name, value in os.environ.items() if name not in _ACTIVE} | _IN_PROJECT
    for folder, command in steps:
        ran = processes.run(command, cwd=folder, env=env, seconds=settings.run_check_minutes * 60, merge=True)
        if ran.code:
            said = known_secrets.mask(top, ran.output[-4000:], known_secrets.env_values(top))[-600:]
            raise LoreError(f'`{command}` failed in {folder}: "{one_line(said)}". Mend it, or change [run] setup.')
    state_files.save(note, {"inputs": inputs, "made": sorted(_untracked(top) - before)})


def versions_of_locks(top: str, root: str) -> list[int]:
    return [crc32(files.read(os.path.join(*lock)) or b"") for lock in _locks(top, root)]


def _locks(top: str, root: str) -> list[tuple[str, str]]:
    folders = dict.fromkeys((top, root))
    return [(folder, name) for folder in folders for name in _INSTALLS if os.path.isfile(os.path.join(folder, name))]


def _untracked(top: str) -> set[str]:
    found = git.names(top, "ls-files", "-z", "--others", "--directory", "--exclude=.lore")
    return {os.path.join(top, each) for each in found}


def _environment(home: str, top: str, root: str) -> dict[str, str]:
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


def is_env(file: str) -> bool:
    return file.rpartition("/")[2].startswith(".env")
