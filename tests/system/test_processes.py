"""A command ends with all that it started, and with nothing else."""

import os
import signal
import socket
import subprocess
import sys
import tracemalloc
from contextlib import suppress

import pytest
from support import posix_only

from teamlore.errors import LoreError
from teamlore.system import processes

PATIENCE = 60

# Holds a connection for as long as it lives, so a test learns of its end without naming a process id.
STUBBORN = """
import os, signal, socket, sys
signal.signal(signal.SIGTERM, signal.SIG_IGN)
line = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
open("ready", "w").close()
print("ready", flush=True)
while line.recv(1):
    line.send(b"!")
"""
AGENT = """
import os, subprocess, sys, time
port, how, stay = sys.argv[1:]
subprocess.Popen(
    [sys.executable, "stubborn.py", port],
    start_new_session="session" in how,
    env={"SYSTEMROOT": os.environ.get("SYSTEMROOT", "")} if "bare" in how else None,
)
while stay == "stay" or not os.path.exists("ready"):
    time.sleep(0.01)
"""
LOOP = """
import signal, sys
from teamlore.system.processes import run
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
run(sys.argv[1:], cwd=".", seconds=600)
"""


class Tree:
    def __init__(self, folder, server):
        self.folder, self.server, self.line = folder, server, None
        (folder / "stubborn.py").write_text(STUBBORN)

    def agent(self, how, stay):
        return [sys.executable, "-c", AGENT, str(self.server.getsockname()[1]), how, stay]

    def is_alive(self):
        self.line = self.line or self.server.accept()[0]
        self.line.settimeout(PATIENCE)
        with suppress(ConnectionError):
            self.line.send(b"?")
            return bool(self.line.recv(1))
        return False

    def wait_for_its_end(self):
        with suppress(ConnectionError):
            assert self.line.recv(1) == b""


@pytest.fixture
def tree(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(PATIENCE)
        tree = Tree(tmp_path, server)
        yield tree
        if tree.line:
            tree.line.close()


@pytest.fixture(autouse=True)
def short_grace(monkeypatch):
    monkeypatch.setattr("teamlore.system.process_guard._GRACE", 0.2)


def python(code, tmp_path, **options):
    return processes.run([sys.executable, "-c", code], cwd=tmp_path, **{"seconds": PATIENCE, **options})


def test_a_string_runs_through_the_shell_in_the_folder_given(tmp_path):
    ran = processes.run("echo one> made && echo two&& exit 3", cwd=tmp_path, seconds=PATIENCE)
    assert (ran.code, ran.output.strip(), ran.timed_out) == (3, "two", False)
    assert (tmp_path / "made").read_text().strip() == "one"


def test_lines_come_whole_and_bytes_that_are_not_text_do_no_harm(tmp_path):
    code = r"import os; os.write(1, 'é'.encode() * 100_000 + b'\r\n\xff\x00\nlast'); os.write(2, b'oops')"
    lines = []
    ran = python(code, tmp_path, on_line=lines.append)
    assert lines == ["é" * 100_000, "\ufffd\0", "last", "oops"]
    assert (ran.output[-4:], ran.errors) == ("last", "oops")


def test_merged_streams_keep_their_order(tmp_path):
    ran = python("import os; os.write(1, b'a'); os.write(2, b'b'); os.write(1, b'c')", tmp_path, merge=True)
    assert (ran.output, ran.errors) == ("abc", "")


def test_a_large_input_arrives_whole_or_may_be_ignored(tmp_path):
    data = os.urandom(3_000_000)
    assert python("import sys; open('got', 'wb').write(sys.stdin.buffer.read())", tmp_path, stdin=data).code == 0
    assert (tmp_path / "got").read_bytes() == data
    assert python("print('deaf')", tmp_path, stdin=data).output.strip() == "deaf"
    assert python("import sys; print(len(sys.stdin.read()))", tmp_path).output.strip() == "0"


def test_a_flood_keeps_its_start_and_its_end_in_bounded_memory(tmp_path):
    code = "import os\nos.write(2, b'first')\nfor _ in range(2000): os.write(2, b'x' * 100_000)\nos.write(2, b'last')"
    tracemalloc.start()
    try:
        ran = python(code, tmp_path, on_line=len)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (ran.errors[:5], ran.errors[-4:]) == ("first", "last")
    assert f"[{200_000_009 - 2 * processes.KEPT_BYTES:,} bytes left out]" in ran.errors
    assert peak < 50_000_000


def test_endless_output_does_not_put_off_the_time_limit(tmp_path):
    assert python("while True: print('more')", tmp_path, seconds=0.3, on_line=len).timed_out


@pytest.mark.parametrize("command", [["no-such-program"], "echo \0"])
def test_what_cannot_start_is_named(tmp_path, command):
    with pytest.raises(LoreError, match=r"Cannot start `(no-such-program|echo)`"):
        processes.run(command, cwd=tmp_path, seconds=PATIENCE)


@pytest.mark.parametrize("how", ["plain", "session", "bare"])
def test_a_child_left_behind_neither_hangs_us_nor_lives_on(tree, how):
    ran = processes.run(tree.agent(how, "leave"), cwd=tree.folder, seconds=PATIENCE)
    assert (ran.code, ran.timed_out, ran.output.strip()) == (0, False, "ready")
    assert not tree.is_alive()


def test_a_time_out_ends_a_grandchild_that_hides_and_ignores_the_signal(tree):
    def wait_until_ready(_):
        assert tree.is_alive()

    ran = processes.run(tree.agent("bare session", "stay"), cwd=tree.folder, seconds=0.1, on_start=wait_until_ready)
    assert ran.timed_out
    assert not tree.is_alive()


def test_a_fault_in_the_caller_ends_the_tree(tree):
    with pytest.raises(ZeroDivisionError):
        processes.run(tree.agent("session", "stay"), cwd=tree.folder, seconds=PATIENCE, on_line=lambda _: 1 / 0)
    assert not tree.is_alive()


@posix_only
def test_a_command_may_tidy_up_but_not_pass_once_it_is_out_of_time(tmp_path, monkeypatch):
    def wait_for_the_trap(_):
        (tmp_path / "trapped").read_text()

    monkeypatch.setattr("teamlore.system.process_guard._GRACE", PATIENCE)
    os.mkfifo(tmp_path / "trapped")
    command = "trap 'echo tidied; exit 0' TERM; echo > trapped; while :; do :; done"
    ran = processes.run(command, cwd=tmp_path, seconds=0, on_start=wait_for_the_trap)
    assert (ran.timed_out, ran.output) == (True, "tidied\n")
    assert ran.code != 0


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_the_tree_ends_however_its_parent_does(tree, name):
    command = [sys.executable, "-c", LOOP, *tree.agent("session", "stay")]
    with subprocess.Popen(command, cwd=tree.folder, stderr=subprocess.DEVNULL, start_new_session=True) as loop:
        try:
            assert tree.is_alive()
        finally:
            os.killpg(loop.pid, getattr(signal, name))  # To the group, as a terminal sends it.
    tree.wait_for_its_end()


def test_another_commands_tree_is_left_alone(tree):
    def run_another(_):
        assert tree.is_alive()
        assert python("while True: pass", tree.folder, seconds=0.05).timed_out
        assert tree.is_alive()

    processes.run(tree.agent("session", "stay"), cwd=tree.folder, seconds=0, on_start=run_another)
    assert not tree.is_alive()


@posix_only
def test_an_id_that_was_given_out_again_is_not_ours():
    from teamlore.system import process_tree

    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        (seen,) = process_tree.members("NO_MARK", [bystander.pid], [])
        assert process_tree.members("NO_MARK", [], [seen]) == [seen]
        assert process_tree.members("NO_MARK", [], [seen._replace(started="earlier")]) == []


@posix_only
@pytest.mark.skipif(not os.path.exists("/bin/ps"), reason="ps is not installed")
def test_without_proc_the_tree_is_found_with_ps(tree, monkeypatch):
    from teamlore.system import process_tree

    monkeypatch.setattr(process_tree, "_from_proc", lambda mark, _: process_tree._from_ps(mark))
    assert processes.run(tree.agent("session", "leave"), cwd=tree.folder, seconds=PATIENCE).code == 0
    assert not tree.is_alive()
