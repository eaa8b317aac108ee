"""A sparse checkout leaves out every folder that it was not told of, and so the team's memory too."""

import os
import sys
from collections.abc import Sequence

from teamlore.errors import LoreError
from teamlore.system import git


def left_out(top: str, paths: Sequence[str]) -> list[str]:
    """The files under `paths` that git tracks and has not checked out. One stat, unless the checkout is sparse."""
    if not os.path.exists(os.path.join(git.git_dir(top), "info", "sparse-checkout")):
        return []
    entries = git.names(top, "--literal-pathspecs", "ls-files", "-tz", "--", *paths)
    return [entry[2:] for entry in entries if entry[0] == "S" and not os.path.lexists(os.path.join(top, entry[2:]))]


def bring_in(top: str, folders: Sequence[str], *, may_change: bool = True) -> bool:
    """Add to the checkout those of `folders` that it leaves out, and the ADRs too. Returns whether there were any."""
    files = left_out(top, folders)
    missing = [folder for folder in folders if any(file.startswith(f"{folder}/") for file in files)]
    if not missing:
        return False
    missing += _adr_folders(left_out(top, ["."]))
    if not may_change or git.call(top, "sparse-checkout", "add", "--", *missing).code:
        import shlex

        raise LoreError(
            f"This sparse checkout leaves out the team's {', '.join(missing)}. "
            f"In {top}, run: git sparse-checkout add {shlex.join(missing)}"
        )
    print(f"teamlore added {', '.join(missing)} to this sparse checkout.", file=sys.stderr)
    return True


def _adr_folders(files: list[str]) -> list[str]:
    from teamlore.records.adr import names

    adrs = (file for file in files if names.in_adr_folder(file) and names.classify(file))
    return sorted({file.rpartition("/")[0] for file in adrs})
