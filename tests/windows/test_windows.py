"""A day on Windows. `python3 dev.py windows` runs this under Wine."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import TEAMLORE, Repo, Server, context

from teamlore import Lore
from teamlore.errors import LoreError
from teamlore.system import git, processes

pytestmark = pytest.mark.skipif(os.name != "nt", reason="needs Windows, or `python3 dev.py windows`")

RULE = "Größen are stored in 毫米, never inches ✓"


@pytest.fixture
def bare(tmp_path):
    return Repo.create(tmp_path / "Zoë's shop & 店")


def test_a_rule_reaches_hooks_the_server_and_the_check(bare):
    bare.write("src/size.py", "width = 3\r\n")
    bare.lore("init", "--agents", "claude,codex")
    rule = bare.json("decide", RULE, "--why", "Suppliers do", "--path", "src/**", "--forbid", "inches")
    assert "\\" not in rule["file"] and "\r" not in bare.read(rule["file"])
    bare.commit()
    assert RULE in context(bare.hook("UserPromptSubmit", prompt="How are Größen stored, inches?"))
    assert "1 rule in force" in json.dumps(bare.hook("SessionStart", source="startup", session_id="s2"))
    edit = {"file_path": str(bare.path / "src" / "size.py").lower(), "content": "inches = 3"}
    assert "deny" in json.dumps(bare.hook("PreToolUse", tool_name="Write", tool_input=edit))
    with Server(bare.path) as server:
        assert RULE in server.call("brief", paths=["src\\size.py"])
        server.call("remember", text="Ünits differ in 日本")
    assert "Ünits differ in 日本" in bare.titles("search", "differ")
    bare.write("src/size.py", "inches = 3\r\n")
    assert "src/size.py" in bare.lore("check", "--diff", "HEAD", code=1).stdout


def test_writers_at_once_lose_nothing(repo, lore):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: repo.lore("note", f"Note {n}"), range(6)))
    assert len(lore.list()) == 6


def test_a_write_gets_past_a_reader(repo, lore):
    note = lore.note("The first and longer wording")
    with open(repo.path / note.file, "rb"):
        lore.edit(note.id, text="Second wording")
    assert lore.show(note.id).title == "Second wording"
    with ThreadPoolExecutor(1) as pool:
        reader = open(repo.path / lore.show(note.id).file, "rb")  # noqa: SIM115
        pool.submit(lambda: (time.sleep(0.7), reader.close()))
        lore.forget(note.id)
    assert lore.list() == []


def test_a_console_shows_any_script(repo, lore, tmp_path):
    lore.note("Größe Привет")
    script = """
import _winapi, ctypes, msvcrt, os, subprocess, sys
handle = _winapi.CreateFile("CONOUT$", _winapi.GENERIC_READ | _winapi.GENERIC_WRITE, 3, 0, _winapi.OPEN_EXISTING, 0, 0)
console = msvcrt.open_osfhandle(handle, os.O_RDWR)
subprocess.run([sys.argv[1], "list"], stdout=console, stderr=console, check=True)
screen, count = ctypes.create_unicode_buffer(1001), ctypes.c_ulong()
ctypes.windll.kernel32.ReadConsoleOutputCharacterW(ctypes.c_void_p(handle), screen, 1000, 0, ctypes.byref(count))
mode = ctypes.c_ulong()
ctypes.windll.kernel32.GetConsoleMode(ctypes.c_void_p(handle), ctypes.byref(mode))
assert mode.value & 4, "the console would print our colours as escape sequences"
open(sys.argv[2], "wb").write(screen.value.encode())
"""
    command = [sys.executable, "-c", script, TEAMLORE, tmp_path / "screen"]
    done = subprocess.run(command, cwd=repo.path, capture_output=True, creationflags=subprocess.CREATE_NO_WINDOW)
    assert done.returncode == 0, done.stderr
    screen = (tmp_path / "screen").read_text("utf-8")
    assert "Größe Привет" in screen


def test_a_batch_file_gets_its_words_and_the_checkout_supplies_no_program(bare, tmp_path, monkeypatch):
    (tmp_path / "agent").write_text("#!/bin/sh\n")
    (tmp_path / "agent.cmd").write_text(f'@"{sys.executable}" -c "import sys; print(ascii(sys.argv[1:]))" %*\n')
    monkeypatch.setenv("PATH", f"{tmp_path};{os.environ['PATH']}")
    for name in ("agent.cmd", "git.exe"):
        bare.write(name, "@echo planted")
    monkeypatch.chdir(bare.path)
    words = [json.dumps({"command": "C:\\R & D\\python.exe"}), "Bash(a | b)", "", "ends\\"]
    assert processes.run(["agent", *words], cwd=bare.path, seconds=60).output.strip() == ascii(words)
    assert git.run(str(bare.path), "version")
    with pytest.raises(LoreError, match="%PATH%"):
        processes.run(["agent", "%PATH%"], cwd=bare.path, seconds=60)


def test_a_command_that_is_late_ends_with_all_that_it_started(tmp_path):
    child = "import time; held = open('held', 'w'); time.sleep(100)"
    script = f"import subprocess, sys; subprocess.call([sys.executable, '-c', {child!r}])"
    assert processes.run([sys.executable, "-c", script], cwd=tmp_path, seconds=5).timed_out
    time.sleep(0.5)
    (tmp_path / "held").unlink()


def test_a_scheduled_job_keeps_its_environment(repo, tmp_path):
    private = tmp_path / "private"
    printed = repo.lore("schedule", env={"TEAMLORE_HOME": str(private)}).stdout
    (launcher,) = private.glob("job-*.py")
    assert printed.startswith("schtasks /Create") and str(launcher) in printed
    scheduler = {name: os.environ[name] for name in ("SYSTEMROOT", "TEMP", "USERPROFILE")}
    subprocess.run([sys.executable, "-I", launcher], env=scheduler, capture_output=True, check=True)
    assert "Last scheduled tidy" in repo.lore("doctor", env={"TEAMLORE_HOME": str(private)}, code=None).stdout


@pytest.mark.slow
def test_the_loop_builds_a_task(repo, tmp_path):
    task = Lore.open(repo.path).task_add("Make the Größe file", checks="type made.txt")
    repo.commit()
    (tmp_path / "agent.py").write_text("import sys; open('made.txt', 'wb').write(sys.stdin.buffer.read())")
    report = repo.json("run", "--agent-command", f'"{sys.executable}" "{tmp_path / "agent.py"}"')
    assert report["ended"] == "done", report
    assert task.title in repo.git("show", f"{report['branch']}:made.txt")
