"""Several agents at once: one commit for each task, and a branch that is always green."""

import io
import os
import signal
import subprocess
import sys

import pytest

from loop.site import HONEST, Site, finish, is_alive, until
from loop.test_stopping import KILLER, STUBBORN, no_pause  # noqa: F401
from teamlore.cli.run_lines import RunLines
from teamlore.loop.run_context import Event

TOGETHER = 'touch "$OUT/at-$TITLE"; until [ -f "$OUT/at-a" ] && [ -f "$OUT/at-b" ]; do sleep 0.02; done'
# TEAMLORE_TEST_KILL_STEP=1 tries every point.
_STEP = int(os.environ.get("TEAMLORE_TEST_KILL_STEP", "17"))
AFTER_A = '[ "$TITLE" = a ] || until git log --branches --format=%s | grep -qx a; do sleep 0.02; done'


def changed_by(site, commit):
    return site.git("show", "--name-only", "--format=", commit).split()


def test_tasks_are_built_side_by_side_and_what_one_learns_reaches_the_next(site):
    first, second = site.task("a", paths=["web/**"]), site.task("b", paths=["api/**"])
    last = site.task("c", "test -f a.txt -a -f b.txt -a -f c.txt", after=[first.id, second.id], paths=["api/**"])
    learn = """[ "$TITLE" != b ] || teamlore note 'The API caches for an hour' --type gotcha --path 'api/**'"""
    report = site.run(f'{TOGETHER}; {learn}; {HONEST}; teamlore task done "$TEAMLORE_TASK" > "$OUT/$TITLE"', jobs=2)

    assert report.all_done and not report.notices and sorted(site.commits()) == sorted([first.id, second.id, last.id])
    assert "caches for an hour" in site.prompt(3) and "The loop finishes it" in (site.out / "a").read_text()
    files = {item.title: changed_by(site, item.commit) for item in report.done}
    assert (
        files["a"] == [first.file, "a.txt"] and files["b"][-2:] == [second.file, "b.txt"] and "notes" in files["b"][0]
    )


def test_a_task_whose_paths_are_free_goes_first(site):
    site.task("a", paths=["web/**"])
    held_back = site.task("c", paths=["web/cart.js"])
    site.task("b", paths=["api/**"])
    assert site.run(f"{TOGETHER}; {HONEST}", jobs=2).all_done and site.turns()[2] == held_back.id


def test_a_conflict_goes_back_to_an_agent_and_costs_no_attempt(site):
    site.configure("[run]\nattempts = 1")
    site.write("menu", "")
    site.commit()
    ids = [site.task(title, f"grep -qx {title} menu").id for title in "ab"]
    report = site.run(f'{TOGETHER}; {AFTER_A}; echo "$TITLE" >> menu; {HONEST}', jobs=2)
    assert report.all_done and site.commits() == ids and site.built.read("menu") == "a\nb\n"
    assert "conflict with theirs in menu" in site.prompt(3) and "+b" in site.prompt(3)


@pytest.mark.parametrize("shared", [True, False], ids=["a shared check", "the other task's check"])
def test_tasks_that_pass_alone_and_fail_together_leave_the_branch_green(site, shared):
    apart = "test ! -f a.txt -o ! -f b.txt"
    site.configure(f'[run]\nattempts = 1\nchecks = ["{apart if shared else "true"}"]')
    first, second = site.task("a", None if shared else apart), site.task("b")
    site.run(f"{TOGETHER}; {AFTER_A}; {HONEST}", jobs=2)
    assert site.commits() == [first.id] and site.state_of(second) == "blocked" and "passed alone" in site.prompt(3)


def test_limits_hold_for_the_whole_run_and_fewer_jobs_carry_on(site):
    site.configure("[run]\nmax_cost = 1")
    for title in "abc":
        site.task(title)
    report = site.run(f"""{TOGETHER}; touch "half-$TITLE"; echo '{{"total_cost_usd": 1}}'""", jobs=2)
    assert (report.ended, report.iterations) == ("cost", 2)
    assert site.run().all_done and site.files() == ["a.txt", "b.txt", "c.txt", "half-a", "half-b"]


def test_a_job_cannot_cheat_in_its_own_worktree_or_in_the_runs(site):
    site.write("check.sh", "test -f a.txt\n")
    task = site.task("a", "sh check.sh")
    site.commit()
    cheat = f"""sed 's/status: todo/status: done/' {task.file} > ../build/{task.file}; echo true > check.sh"""
    report = site.run(cheat, jobs=2, max_iterations=1)
    assert not report.done and site.state_of(task) == "todo"
    assert task.file in " ".join(report.notices) and "check.sh" in " ".join(report.notices)


def test_jobs_with_here_leave_another_runs_unfinished_work_alone_and_are_cleaned_up(site):
    site.write("menu", "")
    first, second = site.task("a"), site.task("b")
    site.commit()
    site.run("echo half > menu", jobs=2, tasks=[first.id], max_iterations=1)
    assert site.run(jobs=2, tasks=[second.id], here=True).all_done
    site.git("switch", "-q", "main")
    site.lore("land")
    assert ".here" not in site.git("worktree", "list")
    report = site.run(jobs=2)
    assert report.all_done and site.git("show", f"{report.branch}:menu") == "half\n"


def test_a_signal_ends_every_job(site):
    site.task("a")
    site.task("b")
    process = site.start(f'echo $$ > "$OUT/pid-$TITLE"; {TOGETHER}; {STUBBORN}', "--jobs=2")
    site.wait_for("pid")
    process.send_signal(signal.SIGTERM)
    assert finish(process)["ended"] == "interrupted"
    until(lambda: not any(is_alive(int((site.out / f"pid-{title}").read_text())) for title in "ab"))


@pytest.mark.slow
def test_a_kill_at_any_point_loses_nothing(tmp_path):
    script = f'{TOGETHER}; {HONEST}; [ -f "said-$TITLE" ] || touch "said-$TITLE"'

    def run_until(point):
        site = Site.with_store(tmp_path / f"at-{point}")
        site.ids = sorted(site.task(title).id for title in "ab")
        command = [sys.executable, "-c", KILLER, str(point), site.agent(script), "2"]
        return site, subprocess.run(command, cwd=site.path, capture_output=True, text=True)

    for point in range(1, int(run_until(0)[1].stdout), _STEP):
        site, _ = run_until(point)
        assert site.run(script, jobs=2).all_done and sorted(site.commits()) == site.ids, point
        assert site.files() == ["a.txt", "b.txt", "said-a", "said-b"] and not site.built.status(), point
        assert [len(changed_by(site, site.branch() + back)) for back in ("", "~")] == [3, 3], point


def test_a_terminal_has_one_live_line_for_each_job(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", "1")
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    with RunLines(terminal) as lines:
        for event in (("task", "Refunds", 1), ("task", "Icons", 2), ("step", "checking", 1), ("agent", "edit a", 2)):
            lines.show(Event(*event))
        assert terminal.getvalue().rpartition("\x1b[2F\x1b[J")[2] == "job 1 Refunds: checking\njob 2 Icons: edit a\n"
    assert terminal.getvalue().endswith("\x1b[2F\x1b[J")


def test_a_committed_task_that_one_job_blocks_stays_blocked_and_its_repeated_note_is_saved_once(site):
    site.configure("[run]\nattempts = 2")
    task = site.task("a", "false")
    site.commit()
    report = site.run(f"teamlore note 'The API caches for an hour' --type gotcha; {HONEST}", jobs=2)
    assert (report.iterations, report.notices, site.state_of(task)) == (2, (), "blocked")
    assert len(report.learned) == len(list(site.built.path.glob(".lore/notes/*.md"))) == 1
