"""The one job that a repository schedules: a frequent tick, with all that it needs in a bare environment."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from teamlore import hosts
from teamlore.errors import BadUsage, LoreError
from teamlore.setup.schedule import crontab
from teamlore.setup.schedule.crontab import Job
from teamlore.store import private
from teamlore.store.store import Store

TICK_MINUTES = 15
_TIME = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])")
_SYSTEM = (os.path.expandvars(r"%SYSTEMROOT%\System32"),) if os.name == "nt" else ("/usr/bin", "/bin")


class Entry(NamedTuple):
    """What is scheduled for one repository. A tidy always is."""

    root: str
    build: str = ""  # HH:MM, by the machine's clock.
    follow_up: str = ""
    learn: bool = False

    @property
    def times(self) -> dict[str, str]:
        return {name: time for name, time in (("build", self.build), ("follow-up", self.follow_up)) if time}

    @property
    def flags(self) -> list[str]:
        timed = [word for name, time in self.times.items() for word in (f"--{name}", time)]
        return [*timed, "--learn"] if self.learn else timed

    def __str__(self) -> str:
        daily = "tidy and learn once a day" if self.learn else "tidy once a day"
        return ", ".join((daily, *(f"{name} at {time}" for name, time in self.times.items())))


def entry_for(root: str, build: str, follow_up: str, learn: bool = False) -> Entry:
    entry = Entry(root, _time(build, "--build"), _time(follow_up, "--follow-up"), learn)
    if entry.build and entry.build == entry.follow_up:
        raise BadUsage(f"The build and the follow-up are both at {entry.build}. Give the follow-up a later time.")
    return entry


def teamlore(root: str, *args: str) -> list[str]:
    # -P keeps a file in the working folder from standing in for one of Python's modules.
    return [sys.executable, "-P", "-m", "teamlore", "-C", root, *args]


def entry_in(words: Sequence[str]) -> Entry | None:
    """What a scheduled command does, if it is ours. A person may have put `nice` before it, or a redirection after."""
    for at in range(1, len(words)):
        match words[at - 1 :]:
            case [program, "-C", root, "schedule", "tick", *rest] if program.endswith("lore"):
                flags = dict(pairwise(rest))
                return Entry(root, flags.get("--build", ""), flags.get("--follow-up", ""), "--learn" in rest)
    return None


def job_for(store: Store, entry: Entry, *, fit: bool) -> tuple[Job, list[str]]:
    """The job, and what a person should know of it. With `fit`, PATH is cut until a crontab takes the line."""
    programs, notices = [shutil.which("git")], []
    if entry.times or entry.learn:
        from teamlore.hosts.headless import choose

        try:
            agent = choose(store.settings.run_agent)
        except LoreError as error:
            # Its advice may name a flag of `run`, which a scheduled run does not get.
            cause = str(error).replace(", or give --agent-command", "")
            raise LoreError(f"A scheduled {'build' if entry.times else 'learn'} needs an agent. {cause}") from None
        programs += [agent.command, shutil.which("teamlore"), shutil.which("node")]
        notices.append(f"Runs use your saved {agent.title} login. They do not see a key that only your shell sets.")
    needed = {*_SYSTEM, *(os.path.dirname(program) for program in programs if program)}
    # A task's checks may call any of the user's tools, so a build gets their whole PATH.
    folders = [
        folder
        for folder in dict.fromkeys((*os.get_exec_path(), *_SYSTEM))
        if os.path.isabs(folder) and os.path.isdir(folder) and (entry.times or os.path.normpath(folder) in needed)
    ]
    spare = [folder for folder in folders if os.path.normpath(folder) not in needed]
    dropped: list[str] = []
    while fit and len(os.fsencode(crontab.line(_job(entry, folders)))) > crontab.LONGEST_LINE:
        if not spare:
            raise LoreError(f"The line is too long for cron. Move the repository to a shorter path than {entry.root}.")
        dropped.insert(0, spare.pop())
        folders.remove(dropped[0])
    if dropped:
        notices.append(f"Cron limits a line's length, so runs have a PATH without {', '.join(dropped)}.")
    return _job(entry, folders), notices


def _job(entry: Entry, path: list[str]) -> Job:
    passed = ["TZ", "PYTHONPATH"]
    if entry.times or entry.learn:
        # Where agents keep their logins. Keys are never passed, since a crontab is no place for a secret.
        passed += [*(name for host in hosts.every() for name in host.HOME_VARIABLES), "LANG"]
    environment = {
        "HOME": os.path.expanduser("~"),
        "TEAMLORE_HOME": private.home(),
        **{name: os.environ[name] for name in passed if os.environ.get(name)},
        "PATH": os.pathsep.join(path),
    }
    command = teamlore(entry.root, "schedule", "tick", *entry.flags)
    for value in (*command, *environment.values()):
        if any(character < " " for character in value):
            raise LoreError(f"{value!r} holds a control character, which a scheduler cannot take. Rename it.")
    minutes = {*range(0, 60, TICK_MINUTES), *(int(time[3:]) for time in entry.times.values())}
    return Job(sorted(minutes), environment, command)


def _time(text: str, flag: str) -> str:
    if not text:
        return ""
    if not (parts := _TIME.fullmatch(text.strip())):
        raise BadUsage(f"{flag} takes a time on the 24-hour clock, such as 02:30, not {text!r}.")
    return f"{parts[1]:0>2}:{parts[2]}"
