"""The schedulers: cron, launchd, and the words for Windows, where a person sets the task up.

Each one's `put` installs or, for None, removes a repository's job, and returns whether anything changed.
"""

import glob
import os
import plistlib
import re
import shutil
import sys
from contextlib import suppress
from xml.parsers.expat import ExpatError

from teamlore.errors import BadUsage, LoreError
from teamlore.setup.schedule import crontab
from teamlore.setup.schedule.crontab import Job
from teamlore.setup.schedule.jobs import TICK_MINUTES, Entry, entry_in
from teamlore.store import files, modes, private
from teamlore.system import processes
from teamlore.text.ids import derived_id
from teamlore.text.plain import one_line

# How each cron says that a user has no table yet.
_NO_TABLE = re.compile(rb"\A\s*\Z|no crontab|no such file", re.I)
_BY_HAND = (
    "teamlore does not change or read Task Scheduler. `teamlore schedule` prints a `schtasks` command: run it "
    "in cmd.exe. To see or delete the task, open Task Scheduler, where its name starts with teamlore."
)
_LAUNCHER = """\
import os, subprocess, sys
environment = {{**os.environ, **{environment!a}}}
sys.exit(subprocess.call({command!a}, env=environment, creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0)))
"""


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
        log = os.path.expanduser("~/Library/Logs/teamlore.log")
        fields = {
            "Label": _label(root),
            "ProgramArguments": list(job.command),
            "EnvironmentVariables": dict(job.environment),
            # A calendar interval that passes during sleep fires on waking, which a plain interval does not.
            "StartCalendarInterval": [{"Minute": minute} for minute in job.minutes],
            "RunAtLoad": True,
            "StandardOutPath": log,
            "StandardErrorPath": log,
        }
        return plistlib.dumps(fields, sort_keys=False).decode().rstrip("\n")

    def entries(self) -> list[Entry]:
        found = []
        for file in sorted(glob.glob(os.path.join(glob.escape(self._folder()), "teamlore.*.plist"))):
            with suppress(ValueError, ExpatError, LookupError, TypeError, AttributeError):
                found.append(entry_in(plistlib.loads(files.read(file) or b"")["ProgramArguments"]))
        return list(filter(None, found))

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
            advice = f" {file} is written, and loads at your next login."
            _require(_call("launchctl", "bootstrap", domain, file), advice)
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
        raise LoreError(_BY_HAND)

    def put(self, root: str, job: Job | None) -> bool:
        raise LoreError(_BY_HAND)


System = _Cron | _Launchd | _Windows
_SYSTEMS: dict[str, System] = {"cron": _Cron(), "launchd": _Launchd(), "windows": _Windows()}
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
