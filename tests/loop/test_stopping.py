"""B50: however a run ends, nothing outlives it, and the next run goes on with nothing done twice."""

import os
import signal
import subprocess
import sys

import pytest

from loop.site import HONEST, Site, finish, is_alive, until
from teamlore.errors import LoreError
from teamlore.loop import progress, recovery
from teamlore.tasks import task_views

STUBBORN = """echo half > half.txt
    sh -c 'trap "" TERM INT HUP; echo $$ > "$0/pid.new"; mv "$0/pid.new" "$0/pid"; while :; do sleep 1; done' "$OUT" &
    wait"""

# Runs the loop, and kills it outright just before its Nth write or git command. With 0, it prints how many there are.
KILLER = """
import os, sys
from teamlore.hosts import headless
from teamlore.loop import checkout, runs
from teamlore.store import files, store
seen, point, turned = 0, int(sys.argv[1]), []
# Until its first write after a turn, the loop cannot know that the turn ended.
turn = headless.turn
headless.turn = lambda *args, **options: (turn(*args, **options), turned.append(1))[0]
def counted(function, counts):
    def call(*args, **options):
        global seen
        seen += counts(*args)
        if seen == point > 0:
            os.kill(os.getpid(), 9)
        return function(*args, **options)
    return call
files.replace = counted(files.replace, lambda path, data: not (turned and turned.pop()))
checkout.Checkout.git = counted(checkout.Checkout.git, lambda self, *words: words[0] != "status")
runs.run(store.Store.open("."), agent_command=sys.argv[2], jobs=int(sys.argv[3]))
print(seen)
"""
# TEAMLORE_TEST_KILL_STEP=1 tries every point.
_STEP = int(os.environ.get("TEAMLORE_TEST_KILL_STEP", "11"))


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(recovery, "_ORPHAN_SECONDS", 0)


def grandchild(site):
    site.wait_for("pid")
    return int((site.out / "pid").read_text())


def killed(site, script):
    process = site.start(script)
    pid = grandchild(site)
    process.kill()
    process.communicate()
    until(lambda: not is_alive(pid))


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_the_whole_tree_and_the_task_resumes(site, name):
    task = site.task("a")
    number = getattr(signal, name)
    inherited = signal.signal(number, signal.SIG_DFL)  # A test run in the background ignores some.
    process = site.start(f"echo > .lore/config.toml; {STUBBORN}")
    signal.signal(number, inherited)
    pid = grandchild(site)
    process.send_signal(number)
    assert finish(process)["ended"] == "interrupted" and process.returncode == 1 and not is_alive(pid)
    assert site.state_of(task) == "todo" and "format = 1" in site.built.read(".lore/config.toml")
    assert site.run().all_done and site.files() == ["a.txt", "half.txt"] and "interrupted" in site.prompt(2)


def test_a_turn_that_runs_out_of_time_is_ended_and_tried_again(site):
    site.task("a")
    site.configure("[run]\nturn_minutes = 0.03")
    assert site.run(f"if [ $N = 1 ]; then {STUBBORN}; fi; {HONEST}").all_done
    assert not is_alive(grandchild(site)) and "time limit" in site.prompt(2)


def test_a_wait_can_be_interrupted(site):
    site.task("a")
    process = site.start("echo 'Error: rate limit exceeded, retry in 1h' >&2; exit 1")
    until(lambda: (running := progress.current(site.store)) and running.doing.startswith("waiting"))
    process.terminate()
    assert finish(process)["ended"] == "interrupted"


def test_a_live_run_refuses_a_second_and_a_dead_one_does_not(site):
    first, second = site.task("a"), site.task("b")
    process = site.start(f"[ $N = 1 ] || {{ {STUBBORN}; }}; {HONEST}")
    pid = grandchild(site)
    assert progress.current(site.store)[:3] == (second.id, "b", "the agent is working")
    with pytest.raises(LoreError, match="Another run"):
        site.run()
    process.kill()
    process.communicate()
    until(lambda: not is_alive(pid))
    assert not progress.current(site.store) and "killed" in site.lore("run", "--report").stdout

    (site.path / ".git/worktrees/build/index.lock").touch()
    report = site.run()
    assert [item.id for item in report.done] == site.commits() == [first.id, second.id]
    assert site.turns() == [first.id, second.id, second.id]


def test_tampering_does_not_survive_a_kill(site):
    site.write("check.sh", "test -f a.txt\n")
    site.task("a", "sh check.sh")
    site.commit()
    killed(site, f"echo true > check.sh; echo '[[[' > .lore/config.toml; git commit -qam Mine; {STUBBORN}")
    report = site.run("true", max_iterations=1)
    assert not report.done and site.commits() == [] and site.built.status() == "?? half.txt\n"


def test_what_a_person_does_after_a_kill_stays_theirs(site):
    task = site.task("a")
    site.commit()
    killed(site, STUBBORN)
    site.write("mine.txt", "mine\n")
    site.commit()
    assert site.run().all_done and site.commits() == [task.id] and site.files() == ["a.txt", "half.txt"]


@pytest.mark.parametrize("has_hook", [False, True])
@pytest.mark.slow
def test_a_kill_at_any_point_loses_nothing_and_repeats_no_finished_turn(tmp_path, has_hook):
    script = f"""{HONEST}; echo "$TITLE" >> "$OUT/finished"; echo Did it.
        [ "$TITLE" = a ] || echo '# more' >> tests/b.sh"""

    def run_until(point):
        site = Site.with_store(tmp_path / f"at-{point}")
        site.configure("[run]\nattempts = 1")
        site.write("tests/b.sh", "test -f b.txt\n")
        site.ids = [site.task("a", "false").id, site.task("b", "for t in tests/*; do sh $t; done").id]
        site.commit()
        if has_hook:  # The work is then committed before its task is marked.
            site.write(".git/hooks/pre-commit", "#!/bin/sh\n").chmod(0o755)
        command = [sys.executable, "-c", KILLER, str(point), site.agent(script), "1"]
        return site, subprocess.run(command, cwd=site.path, capture_output=True, text=True)

    points = int(run_until(0)[1].stdout)
    for point in range(points, points - 12 if has_hook else 0, -_STEP):
        site, first = run_until(point)
        assert first.returncode == -9, first.stderr
        report, (failing, passing) = site.run(script), site.ids
        assert ([each.id for each in report.blocked], site.commits()) == ([failing], [passing]), point
        assert site.files() == ["b.txt", "tests/b.sh"] and "# more" in site.built.read("tests/b.sh"), point
        assert not site.changes() and "status: done" in site.built.git("show", "HEAD", "--", ".lore/tasks"), point
        assert "a.txt" in site.files(f"teamlore/tried/{failing}"), point
        assert len(task_views.dossier(site.store, failing).records) == 1, point
        assert (site.out / "finished").read_text().split() == ["a", "b"], point
