"""The schedulers: cron, launchd, and the words for Windows, where a person sets the task up."""

import glob
import os
import re
import shutil
import sys
from typing import Protocol

from teamlore.errors import BadUsage, LoreError
from teamlore.setup.schedule import crontab, launchd
from teamlore.setup.schedule.crontab import Job
from teamlore.setup.schedule.jobs import TICK_MINUTES, Entry, entry_in
from teamlore.store import files, modes, private
from teamlore.system import processes
from teamlore.text.ids import derived_id
from teamlore.text.plain import one_line

# How each cron says that a user has no table yet.
_NO_TABLE = re.compile(rb"\A\s*\Z|no crontab|no such file", re.I)
_LAUNCHER = """\
import os, subprocess, sys
environment = {{**os.environ, **{environment!a}}}
sys.exit(subprocess.call({command!a}, env=environment, creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0)))
"""


class System(Protocol):
    name: str

    def text(self, root: str, job: Job) -> str: ...

    def entries(self) -> list[Entry]: ...

    def put(self, root: str, job: Job | None) -> bool:
        """Install or, for None, remove the repository's job. Returns whether anything changed."""


class _Cron:
    name = "cron"

    def text(self, root: str, job: Job) -> str:
        return crontab.line(job)

    def entries(self) -> list[Entry]:
        return list(filter(None, map(entry_in, crontab.commands(self._table()))))

    def put(self, root: str, job: Job | None) -> bool:
        def is_ours(words: list[str]) -> bool:
            return (entry := entry_in(words)) is not None and entry.root == root

        modes.make_folder(private.home())
        with files.locked(os.path.join(private.home(), "crontab.lock")):
            before = self._table()
            after = crontab.replaced(before, is_ours, crontab.line(job) if job else None)
            if after != before:
                _require(_call("crontab", "-", stdin=after))
        return after != before

    def _table(self) -> bytes:
        done = _call("crontab", "-l")
        # To take any other failure for an empty table would wipe the user's entries.
        return b"" if done.returncode == 1 and _NO_TABLE.search(done.stderr + done.stdout) else _require(done)


class _Launchd:
    name = "launchd"

    def text(self, root: str, job: Job) -> str:
        return launchd.plist(job, _label(root), os.path.expanduser("~/Library/Logs/teamlore.log")).rstrip("\n")

    def entries(self) -> list[Entry]:
        found = sorted(glob.glob(os.path.join(glob.escape(self._folder()), "teamlore.*.plist")))
        return [entry for file in found if (entry := entry_in(launchd.command(files.read(file) or b"")))]

    def put(self, root: str, job: Job | None) -> bool:
        file, domain = os.path.join(self._folder(), f"{_label(root)}.plist"), f"gui/{os.getuid()}"
        before, after = files.read(file), f"{self.text(root, job)}\n".encode() if job else None
        loaded = _call("launchctl", "print", f"{domain}/{_label(root)}").returncode == 0
        if before == after and loaded == bool(job):
            return False
        if loaded:
            _require(_call("launchctl", "bootout", f"{domain}/{_label(root)}"))
        if before != after:
            os.makedirs(self._folder(), exist_ok=True)
            files.replace(file, after, expect=before, scratch=self._folder())
        if job:
            os.chmod(file, 0o644)  # launchd refuses a file that a group can write.
            _require(
                _call("launchctl", "bootstrap", domain, file), f" {file} is written, and loads at your next login."
            )
        return True

    def _folder(self) -> str:
        return os.path.expanduser("~/Library/LaunchAgents")


class _Windows:
    name = "windows"

    def text(self, root: str, job: Job) -> str:
        # Python's windowless twin, or a console would open at every tick.
        python = os.path.join(os.path.dirname(sys.executable), "pythonw.exe")
        command = processes.windows_command_line([python, "-I", self._launcher(job)])
        when = ("/SC", "MINUTE", "/MO", str(TICK_MINUTES))
        return processes.windows_command_line(["schtasks", "/Create", "/F", "/TN", _label(root), *when, "/TR", command])

    def _launcher(self, job: Job) -> str:
        """A task takes no environment, and 261 characters. Named by its text, a new file alters no task that exists."""
        script = _LAUNCHER.format(command=list(job.command), environment=dict(job.environment))
        path = os.path.join(private.home(), f"job-{derived_id(script)}.py")
        modes.make_folder(private.home())
        files.replace(path, script.encode(), expect=files.read(path), scratch=private.home())
        return path

    def entries(self) -> list[Entry]:
        raise self._by_hand()

    def put(self, root: str, job: Job | None) -> bool:
        raise self._by_hand()

    def _by_hand(self) -> LoreError:
        return LoreError(
            "teamlore does not change or read Task Scheduler. `teamlore schedule` prints a `schtasks` command: run it "
            "in cmd.exe. To see or delete the task, open Task Scheduler, where its name starts with teamlore."
        )


_SYSTEMS: dict[str, System] = {each.name: each for each in (_Cron(), _Launchd(), _Windows())}
NAMES = tuple(_SYSTEMS)


def system(name: str = "") -> System:
    name = name or {"darwin": "launchd", "win32": "windows"}.get(sys.platform, "cron")
    if name not in _SYSTEMS:
        raise BadUsage(f"There is no scheduler named {name!r}. Choose from {', '.join(NAMES)}.")
    return _SYSTEMS[name]


def _label(root: str) -> str:
    return f"teamlore.{derived_id(root)}"


def _call(program: str, *args: str, stdin: bytes = b"") -> processes.Finished:
    if not shutil.which(program):
        raise LoreError(
            f"`{program}` is not on the PATH. Install it, or have another scheduler run the command that "
            f"`teamlore schedule` prints, every {TICK_MINUTES} minutes."
        )
    try:
        environment = {**os.environ, "LC_ALL": "C"}
        return processes.capture([program, *args], env=environment, stdin=stdin, seconds=60)
    except TimeoutError:
        raise LoreError(f"`{program} {args[0]}` did not answer in a minute. Check that it runs by hand.") from None


def _require(done: processes.Finished, advice: str = " Mend that, and try again.") -> bytes:
    if done.returncode:
        said = one_line(os.fsdecode(done.stderr or done.stdout), 300).rstrip(".") or f"exit {done.returncode}"
        raise LoreError(f"`{' '.join(done.args[:2])}` failed: {said}.{advice}")
    return done.stdout
