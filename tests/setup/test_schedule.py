"""Scheduled jobs, against stand-ins for `crontab` and `launchctl`."""

import json
import os
import plistlib
import re
import shutil
import subprocess
import time
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AGENT, Repo, context, posix_only

from teamlore import Lore
from teamlore.errors import BadUsage, LoreError
from teamlore.setup import installation
from teamlore.setup.schedule import crontab, jobs, last_runs, scheduling, tick
from teamlore.setup.schedule.jobs import Entry
from teamlore.store import files
from teamlore.store.store import Store
from teamlore.tasks import task_list

pytestmark = posix_only

CRON = {"scheduler": "cron"}
THEIRS = b"MAILTO=me\r\n# caf\xe9, and an odd ' quote\n\n\n@daily  backup 'half\n#0 * * * * lore -C /x schedule tick\n"


@pytest.fixture(autouse=True)
def tools(tmp_path, monkeypatch):
    folder = tmp_path / "my tools"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    listing = 'cat "$here/table" 2>/dev/null || { echo "no crontab for dev" >&2; exit 1; }'
    program(folder, "crontab", f'if [ "$1" = -l ]; then {listing}; else cat > "$here/table"; fi')
    actions = 'print) test -e "$here/loaded";; bootstrap) echo "$3" > "$here/loaded";; bootout) rm "$here/loaded";;'
    program(folder, "launchctl", f"case $1 in {actions} esac")
    program(folder, "claude", "exit 1")
    yield folder
    monkeypatch.undo()
    time.tzset()


@pytest.fixture
def store(bare):
    return store_in(bare)


def store_in(repo):
    installation.init(str(repo.path), agents=[])
    repo.commit()
    return Store.open(str(repo.path))


def program(folder, name, script):
    (folder / name).write_text(f'#!/bin/sh\nhere="${{0%/*}}"\n{script}\n')
    (folder / name).chmod(0o755)


def as_cron_reads(line):
    """The command ends at a `%`, unless a backslash is before it. That backslash is dropped."""
    command = re.match(r"(?:\\.|[^%])*", line.split(" ", 5)[5], re.S)[0]
    return re.sub(r"\\(.)", lambda pair: "%" if pair[1] == "%" else pair[0], command, flags=re.S)


def in_cron(line, now):
    command = ["/usr/bin/env", "-i", f"TEAMLORE_NOW={now}", "/bin/sh", "-c", as_cron_reads(line)]
    return subprocess.run(command, cwd="/", capture_output=True, text=True)


def test_the_line_works_in_a_bare_environment_and_leaves_the_branch_clean(tmp_path, tools, monkeypatch):
    repo = Repo.create(tmp_path / 'Ann\'s "100%" $HOME \\% shop')
    store = store_in(repo)
    monkeypatch.setenv("TEAMLORE_NOW", "2026-01-01T12:00:00Z")
    lore = Lore.open(repo.path)
    shared, mine = lore.note("The importer is done", type="done"), lore.note("VPN set up", type="done", private=True)
    repo.commit()
    (line,) = repo.lore("schedule", "--scheduler", "cron").stdout.splitlines()
    assert not (tools / "table").exists()

    first = in_cron(line, "2026-06-01T09:00:00Z")
    assert (first.returncode, first.stderr) == (0, "") and "shared part is due" in first.stdout
    assert repo.status() == "" and (repo.path / shared.file).exists() and not os.path.exists(mine.file)
    assert in_cron(line, "2026-06-01T09:15:00Z").stdout == ""

    monkeypatch.setenv("TEAMLORE_NOW", "2026-06-01T10:00:00Z")
    assert "Last scheduled tidy: 2026-06-01" in repo.lore("doctor").stdout
    greeting = repo.hook("SessionStart", source="startup")
    assert "shared part is due" in greeting["systemMessage"] and "shared part" not in context(greeting)
    assert scheduling.health(store)[1] == []
    monkeypatch.setenv("TEAMLORE_NOW", "2026-06-09T10:00:00Z")
    assert "has not started teamlore since 2026-06-01" in scheduling.health(store)[1][0]


@pytest.mark.slow
def test_a_scheduled_build_finds_the_agent_and_works_in_a_worktree(bare, store, tools, monkeypatch):
    monkeypatch.setenv("TEAMLORE_NOW", "2026-06-01T12:00:00Z")
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    result = json.dumps({"type": "result", "subtype": "success", "is_error": False, "result": "Done."})
    program(tools, "claude", f"touch hello.txt; echo '{result}'")
    task_list.add(store, "Write hello.txt", checks=["test -e hello.txt"])
    bare.write("AGENTS.md", "Read [the guide](docs/gone.md).\n")
    guide = bare.write("docs/gone.md", "# Guide\n")
    bare.commit()
    guide.unlink()
    bare.commit()
    line = scheduling.schedule(store, build="1:05", install=True, **CRON).text
    assert line.startswith("0,5,15,30,45 * * * * ")

    done = in_cron(line, "2026-06-02T01:05:00Z")
    assert done.returncode == 0 and "1 task done on teamlore/" in done.stdout, done
    assert "`teamlore check` found 1 error" in done.stdout
    assert bare.status() == "" and bare.git("branch", "--show-current") == "main\n"
    assert bare.git("log", "--all", "--format=%h", "--", "hello.txt") and not (bare.path / "hello.txt").exists()
    assert "Last scheduled build: 2026-06-02 01:05: 1 task done" in scheduling.health(store)[0][-1]


@pytest.mark.parametrize("theirs", [THEIRS, THEIRS + b"* * * * * no-line-end", b""], ids=["ended", "unended", "empty"])
def test_other_entries_keep_their_bytes(store, tmp_path, tools, theirs):
    other = store_in(Repo.create(tmp_path / "shop 2"))
    if theirs:
        (tools / "table").write_bytes(theirs)
    scheduling.schedule(other, install=True, **CRON)
    with_other = (tools / "table").read_bytes()

    assert scheduling.schedule(store, install=True, build="02:00", **CRON).changed
    assert not scheduling.schedule(store, install=True, build="02:00", **CRON).changed
    changed = scheduling.schedule(store, install=True, follow_up="12:30", **CRON)
    assert "The build at 02:00 is gone" in changed.notices[-1]
    assert scheduling.listed(**CRON).entries == (Entry(other.place.root), Entry(store.place.root, "", "12:30"))

    assert scheduling.remove(store, **CRON).changed and not scheduling.remove(store, **CRON).changed
    assert (tools / "table").read_bytes() == with_other and "Nothing is scheduled" in scheduling.health(store)[0][0]
    scheduling.remove(other, **CRON)
    assert (tools / "table").read_bytes() == theirs


def test_the_job_of_a_deleted_clone_is_quiet_and_can_be_removed(bare, store, tmp_path, tools):
    line = scheduling.schedule(store, install=True, **CRON).text
    shutil.rmtree(bare.path)
    assert in_cron(line, "").stderr == "" and "has no store now" in scheduling.listed(**CRON).notices[0]
    Repo(tmp_path).lore("-C", store.place.root, "schedule", "remove", "--scheduler", "cron")
    assert (tools / "table").read_bytes() == b"" and not bare.path.exists()


def test_refusals_change_nothing(bare, store, tools):
    (tools / "table").write_bytes(THEIRS)
    assert "Only a person" in bare.lore("schedule", "install", "--scheduler", "cron", env=AGENT, code=1).stderr
    for bad in ("24:00", "2pm", "2:5", "٠٢:٠٠"):
        with pytest.raises(BadUsage, match="24-hour clock"):
            scheduling.schedule(store, build=bad, install=True, **CRON)
    with pytest.raises(LoreError, match="schtasks"):
        scheduling.schedule(store, install=True, scheduler="windows")
    assert scheduling.schedule(store, scheduler="windows").text.startswith("schtasks /Create")
    program(tools, "crontab", '[ "$1" = -l ] || : > "$here/table"; echo "Permission denied" >&2; exit 1')
    with pytest.raises(LoreError, match="Permission denied"):
        scheduling.schedule(store, install=True, **CRON)
    assert (tools / "table").read_bytes() == THEIRS and "Nothing is scheduled" in scheduling.health(store)[0][0]


def test_a_long_path_is_cut_to_fit_but_keeps_the_agent(store, tmp_path, tools, monkeypatch):
    folders = [tmp_path / f"toolchain-{number}" for number in range(40)]
    for folder in folders:
        folder.mkdir()
    monkeypatch.setenv("PATH", os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    shown = scheduling.schedule(store, build="02:00", **CRON)
    assert len(shown.text) < 1000 and str(tools) in shown.text and "toolchain-39" in shown.notices[-1]


def test_launchd_gets_one_file_for_each_repository(store, home, tools):
    theirs = home / "Library/LaunchAgents/com.example.plist"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("theirs")
    assert scheduling.schedule(store, install=True, scheduler="launchd").changed
    assert not scheduling.schedule(store, install=True, scheduler="launchd").changed
    job = plistlib.loads(Path((tools / "loaded").read_text().strip()).read_bytes())
    ran = subprocess.run([*job["ProgramArguments"], "--json"], env=job["EnvironmentVariables"], capture_output=True)
    assert [(run["job"], run["failed"]) for run in json.loads(ran.stdout)["runs"]] == [("tidy", False)]

    scheduling.schedule(store, install=True, build="02:00", scheduler="launchd")
    assert scheduling.listed(scheduler="launchd").entries == (Entry(store.place.root, "02:00"),)
    scheduling.remove(store, scheduler="launchd")
    assert list(theirs.parent.iterdir()) == [theirs] and not (tools / "loaded").exists()


@pytest.fixture
def ticks(store, monkeypatch):
    """Tick every quarter of an hour, with jobs that do nothing. Gives each run's job and wall-clock time."""
    monkeypatch.setattr(tick, "_tidy", lambda _: "")
    monkeypatch.setattr(tick, "_check_and_run", lambda _: "")

    def ticking(zone, start, hours, **times):
        monkeypatch.setenv("TZ", zone)
        time.tzset()
        runs = []
        for step in range(int(hours * 4)):
            monkeypatch.setenv(
                "TEAMLORE_NOW", (datetime.fromisoformat(start) + timedelta(minutes=15 * step)).isoformat()
            )
            ran = tick.tick(store, **times)
            runs += [f"{run.job} {last_runs.wall_clock(run.started):%d %H:%M}" for run in ran]
        return runs

    return ticking


@pytest.mark.parametrize(
    ("zone", "start", "build", "expected"),
    [
        ("America/New_York", "2026-03-07T20:00Z", "02:30", ["08 03:00", "09 02:30"]),  # 02:30 is skipped.
        ("America/New_York", "2026-10-31T20:00Z", "01:30", ["01 01:30", "02 01:30"]),  # 01:30 comes twice.
        ("America/Havana", "2026-10-31T20:00Z", "00:30", ["01 00:30", "02 00:30"]),  # So does midnight.
        ("Pacific/Kiritimati", "2026-06-01T00:00Z", "23:45", ["01 23:45", "02 23:45"]),
    ],
)
def test_each_day_has_one_build_and_one_tidy_of_its_own(ticks, zone, start, build, expected):
    runs = ticks(zone, start, 40, build=build)
    assert [run.removeprefix("build ") for run in runs if run.startswith("build")] == expected
    assert all(runs[runs.index(f"build {when}") - 1] == f"tidy {when}" for when in expected)
    daily = [run for run in runs[1:] if run.startswith("tidy") and run[5:] not in expected]
    assert [run[8:] for run in daily] == ["00:00", "00:00"] and daily[0] != daily[1]


def test_missed_runs_are_made_up_once_and_a_wrong_clock_is_forgotten(ticks):
    times = {"build": "02:00", "follow_up": "12:00"}
    assert ticks("UTC", "2026-06-01T15:00Z", 1, **times) == ["tidy 01 15:00"]
    assert ticks("UTC", "2026-06-20T09:00Z", 2, **times) == ["tidy 20 09:00", "build 20 09:00"]
    assert ticks("UTC", "2026-06-20T12:00Z", 1, **times) == ["tidy 20 12:00", "follow-up 20 12:00"]
    assert ticks("UTC", "2026-06-20T12:50Z", 0.25) == ticks("UTC", "2026-06-20T12:55Z", 0.25, build="09:00") == []
    ticks("UTC", "2031-01-01T09:00Z", 0.25, **times)
    assert ticks("UTC", "2026-06-21T01:45Z", 1, **times) == ["tidy 21 01:45", "tidy 21 02:00", "build 21 02:00"]


def test_a_tick_waits_for_no_other_and_a_failure_is_shown_and_tried_again(store, ticks, monkeypatch):
    def fail(_):
        raise LoreError("The disk is full.")

    def die(_):
        assert "still running" in scheduling.health(store)[0][-1]
        raise KeyboardInterrupt

    monkeypatch.setattr(tick, "_tidy", fail)
    assert ticks("UTC", "2026-06-01T08:00Z", 5) == ["tidy 01 08:00", "tidy 01 12:00"]
    assert scheduling.health(store)[1] == ["Last scheduled tidy: 2026-06-01 12:00, failed: The disk is full."]
    with files.locked(last_runs.lock(store.place)):
        assert ticks("UTC", "2026-06-02T08:00Z", 0.25) == []
    monkeypatch.setattr(tick, "_tidy", die)
    with pytest.raises(KeyboardInterrupt):
        ticks("UTC", "2026-06-02T08:00Z", 0.25)
    assert "cut short" in scheduling.health(store)[1][0]
    monkeypatch.setattr(tick, "_tidy", lambda _: "")
    assert ticks("UTC", "2026-06-02T08:15Z", 1) == ["tidy 02 08:15"]


@given(st.text("ab %\\'\"$`#;&<é=*~", max_size=12))
def test_any_path_reaches_the_command_as_it_is(root):
    job = crontab.Job([0], {"HERE": root}, ["printf", "%s", root])
    line = crontab.line(job)
    for command in (as_cron_reads(line), line.split(" ", 5)[5]):
        assert subprocess.run(["/bin/sh", "-c", command], capture_output=True, encoding="utf-8").stdout == root
    job = job._replace(command=jobs.teamlore(root, "schedule", "tick"))
    assert [jobs.entry_in(words).root for words in crontab.commands(crontab.line(job).encode())] == [root]
