"""What teamlore asks of git, and the only place that starts it. Finding the repository needs no subprocess."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from teamlore.hints import TYPE_CHECKING
from teamlore.tuples import NamedTuple

if TYPE_CHECKING:
    from teamlore.system.processes import Ran

# The first group would turn a command on another repository, and git sets them for its hooks. The rest change output.
_DROPPED_VARIABLES = (
    "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_PREFIX", "GIT_QUARANTINE_PATH",
    "GIT_CEILING_DIRECTORIES", "GIT_REPLACE_REF_BASE", "GIT_CONFIG", "GIT_ATTR_SOURCE",

    "GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF", "GIT_PRINT_SHA1_ELLIPSIS", "GIT_NOTES_REF", "GIT_NOTES_DISPLAY_REF",
    "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
)  # fmt: skip
_DROPPED_PREFIXES = ("GIT_TRACE", "GIT_REDIRECT_")
# Every setting that shapes what git prints, at one value for all users.
_FIXED_SETTINGS = (
    "color.ui=false", "color.diff=false", "color.status=false", "color.grep=false", "color.branch=false",
    "core.quotePath=true", "core.abbrev=auto", "core.commentChar=#", "core.bigFileThreshold=512m",
    "diff.noprefix=false", "diff.mnemonicPrefix=false", "diff.srcPrefix=a/", "diff.dstPrefix=b/",
    "diff.relative=false", "diff.renames=true", "diff.renameLimit=1000", "diff.orderFile=/dev/null",
    "diff.algorithm=myers", "diff.indentHeuristic=true", "diff.context=3", "diff.interHunkContext=0",
    "diff.suppressBlankEmpty=false", "diff.submodule=short", "diff.ignoreSubmodules=untracked",
    "diff.autoRefreshIndex=true", "apply.ignoreWhitespace=no",
    "log.showSignature=false", "log.showRoot=true", "log.follow=false", "log.decorate=false", "log.mailmap=false",
    "log.date=default", "log.diffMerges=separate", "trailer.separators=:", "i18n.logOutputEncoding=UTF-8",
    "status.showUntrackedFiles=normal", "status.renames=true", "status.branch=false", "status.relativePaths=false",
    "grep.patternType=basic", "grep.lineNumber=false", "grep.column=false", "grep.fullName=false",
)  # fmt: skip
# Diff drivers have names of the user's choosing, so only an option turns them all off.
_NO_DRIVERS = ("--no-ext-diff", "--no-textconv")
_FIXED_OPTIONS = {"diff": _NO_DRIVERS, "log": (*_NO_DRIVERS, "--no-notes"), "show": (*_NO_DRIVERS, "--no-notes")}
# These run the user's hooks, signing program or credential helper, which must find the user's own settings and locale.
_AS_THE_USER = ("commit", "merge", "switch", "worktree", "fetch", "push", "ls-remote", "sparse-checkout")


class Done(NamedTuple):
    code: int
    output: bytes
    errors: str


def top_level(start: str) -> str | None:
    """The nearest folder at or above `start` that holds `.git`."""
    folder = start
    while not os.path.lexists(os.path.join(folder, ".git")):
        folder, child = os.path.dirname(folder), folder
        if folder == child:
            return None
    return folder


def git_dir(top: str) -> str:
    """The checkout's own git folder. In a linked worktree or a submodule, `.git` only names it."""
    dot_git = os.path.join(top, ".git")
    if os.path.isdir(dot_git):
        return dot_git
    return _real(os.path.join(top, line(dot_git).removeprefix("gitdir:").strip()))


def common_dir(top: str) -> str:
    """The git folder that all worktrees of a clone share."""
    own = git_dir(top)
    return _real(os.path.join(own, line(os.path.join(own, "commondir"))))


def checkouts(top: str) -> dict[str, str]:
    """The folder of each worktree by its git folder, the main one first. Nothing for a clone that has only one."""
    common = common_dir(top)
    try:
        names = sorted(os.listdir(os.path.join(common, "worktrees")))
    except OSError:
        return {}
    found = {common: os.path.dirname(common)}
    for own in (os.path.join(common, "worktrees", name) for name in names):
        found[own] = os.path.dirname(_real(os.path.join(own, line(os.path.join(own, "gitdir")))))
    # The way back must lead here too: a copy of a clone still names the worktrees of the original.
    return {
        own: folder
        for own, folder in found.items()
        if os.path.exists(os.path.join(folder, ".git")) and _real(git_dir(folder)) == own
    }


def fetched_namespace(common: str) -> str:
    """Where a clone keeps the branches that it fetches. Nothing, if it has no remote."""
    settings = _read(os.path.join(common, "config"))
    if b"[remote " not in settings:
        return ""
    return "refs/heads" if b"bare = true" in settings and b":refs/remotes/" not in settings else "refs/remotes"


def branch(start: str) -> str:
    """The branch that is checked out, or nothing on a detached HEAD or outside a repository."""
    top = top_level(start)
    head = line(os.path.join(git_dir(top), "HEAD")) if top else ""
    if head.endswith("/.invalid"):  # A repository whose references are in a reftable.
        head = "ref: " + os.fsdecode(run(start, "symbolic-ref", "-q", "HEAD") or b"").strip()
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else ""


def call(
    folder: str,
    *args: str,
    feed: bytes = b"",
    env: Mapping[str, str] | None = None,
    index: str = "",
    seconds: float | None = None,
) -> Done:
    """Run git, which never sees our own stdin or stdout. `env` is the whole environment, and `index` an index file."""
    import subprocess

    from teamlore.system import programs

    command, variables = _prepared(args, env)
    if index:
        variables["GIT_INDEX_FILE"] = index
    try:
        started = programs.startable(command, variables)
        done = subprocess.run(started, cwd=folder, env=variables, input=feed, capture_output=True, timeout=seconds)
    except OSError as error:
        return Done(-1, b"", f"git could not be started ({error.strerror})")
    except subprocess.TimeoutExpired:
        return Done(-1, b"", f"git gave no answer within {seconds} s")
    return Done(done.returncode, done.stdout, done.stderr.decode("utf-8", "replace"))


def supervise(
    folder: str,
    *args: str,
    env: Mapping[str, str],
    seconds: float,
    feed: bytes = b"",
    on_line: Callable[[str], object] | None = None,
    merge: bool = False,
) -> "Ran":
    """Run git with no terminal, and end all that it starts, such as a hook or SSH, when the time is up."""
    from teamlore.system import processes

    command, variables = _prepared(args, env)
    return processes.run(command, cwd=folder, env=variables, stdin=feed, seconds=seconds, on_line=on_line, merge=merge)


def _prepared(args: Sequence[str], env: Mapping[str, str] | None) -> tuple[list[str], dict[str, str]]:
    """The command line and the environment under which git prints the same for every user."""
    variables = {
        name: value
        for name, value in (os.environ if env is None else env).items()
        if name not in _DROPPED_VARIABLES and not name.startswith(_DROPPED_PREFIXES)
    }
    at = 0
    while args[at].startswith("-"):
        at += 2 if args[at] == "-c" else 1
    subcommand = args[at]
    command = ["git", "-c", "i18n.commitEncoding=UTF-8"]
    if os.name == "nt":  # A worktree in the private folder soon passes 260 characters.
        command += ["-c", "core.longpaths=true"]
    if subcommand not in _AS_THE_USER:
        command += ["--no-optional-locks", *(word for setting in _FIXED_SETTINGS for word in ("-c", setting))]
        variables["LC_ALL"] = "C"
    return [*command, *args[: at + 1], *_FIXED_OPTIONS.get(subcommand, ()), *args[at + 1 :]], variables


def run(folder: str, *args: str, feed: bytes = b"") -> bytes | None:
    """Git's output, or None when git is missing or says no."""
    done = call(folder, *args, feed=feed, seconds=60)
    return None if done.code else done.output


def names(folder: str, *args: str) -> list[str]:
    """The entries that a git command given `-z` prints."""
    return [os.fsdecode(name) for name in (run(folder, *args) or b"").split(b"\0") if name]


def is_blob(data: bytes, blob_id: str) -> bool:
    """Whether git gives these bytes that id, as they are or once it has turned their line endings."""
    import hashlib

    name = "sha256" if len(blob_id) == 64 else "sha1"
    blobs = (b"blob %d\0%b" % (len(each), each) for each in (data, data.replace(b"\r\n", b"\n")))
    return any(hashlib.new(name, blob, usedforsecurity=False).hexdigest() == blob_id for blob in blobs)


def person(folder: str) -> str:
    """The person at this checkout, as git's configuration names them."""
    pairs = (entry.partition("\n") for entry in names(folder, "config", "-z", "--get-regexp", r"^user\."))
    known = {key: value for key, _, value in pairs}
    found = (
        known.get("user.email"),
        known.get("user.name"),
        *map(os.environ.get, ("GIT_AUTHOR_EMAIL", "USER", "USERNAME")),
    )
    return next(filter(None, found), "unknown")


def _real(path: str) -> str:
    """Every read of the store resolves the same few folders of git's, many times over."""
    return _resolved(path) if os.path.isabs(path) else os.path.realpath(path)


@lru_cache(maxsize=512)
def _resolved(path: str) -> str:
    return os.path.realpath(path)


def line(path: str) -> str:
    return os.fsdecode(_read(path)).strip()


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return b""
