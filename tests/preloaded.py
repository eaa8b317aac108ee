"""Run the command in a fork of a process that has imported it already, since imports are most of a short run.

Each run is still a process of its own, with its own folder, environment, streams and exit code. Hosts, terminals,
installs and the tests of start-up start the real program, and so does every test where there is no `fork`.
"""

import atexit
import gc
import json
import os
import pkgutil
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import traceback
from contextlib import ExitStack
from functools import cache
from importlib import import_module

# These are optional, slow to import or start threads.
_NOT_PRELOADED = ("teamlore.web", "teamlore.recall.embedder", "teamlore.recall.meaning")


def can_run(env):
    """Python reads these variables as it starts, so a fork would miss them."""
    plain = env.get("LANG") == "C.UTF-8" and not any(name.startswith(("PYTHON", "LC_")) for name in env)
    return plain and sys.platform == "linux"


def run(args, *, cwd, env, stdin, timeout):
    with ExitStack() as stack:
        streams = [stack.enter_context(tempfile.TemporaryFile()) for _ in range(3)]
        streams[0].write(stdin.encode())
        streams[0].seek(0)
        connection = stack.enter_context(socket.socket(socket.AF_UNIX))
        connection.connect(_server())
        socket.send_fds(connection, [b"."], [stream.fileno() for stream in streams])
        request = {"args": args, "cwd": str(cwd), "env": env, "umask": _umask(), "timeout": timeout}
        connection.sendall(json.dumps(request).encode() + b"\n")
        code = int(connection.recv(16))
        return subprocess.CompletedProcess(args, code, *map(_text, streams[1:]))


def _text(stream):
    stream.seek(0)
    return stream.read().decode().replace("\r\n", "\n")


def _umask():
    with open("/proc/self/status") as status:
        return next(int(line.split()[1], 8) for line in status if line.startswith("Umask:"))


@cache
def _server():
    """The address of this worker's server, which ends when the worker does."""
    folder = tempfile.mkdtemp()
    address = os.path.join(folder, "socket")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen(64)
        command = [sys.executable, "-P", __file__, str(listener.fileno())]
        process = subprocess.Popen(command, pass_fds=[listener.fileno()], cwd=folder, env={"LANG": "C.UTF-8"})
    atexit.register(shutil.rmtree, folder)
    atexit.register(process.wait)
    atexit.register(process.kill)
    return address


def _serve(listener):
    import teamlore

    for module in pkgutil.walk_packages(teamlore.__path__, "teamlore."):
        if not module.name.startswith(_NOT_PRELOADED):
            import_module(module.name)
    for library in ("yaml", "tomllib", "markdown_it"):
        import_module(library)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        connection, _ = listener.accept()
        if not os.fork():
            listener.close()
            _answer(connection)
        connection.close()


def _answer(connection):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    _, streams, _, _ = socket.recv_fds(connection, 1, 3)
    request = json.loads(connection.makefile().readline())
    if not (child := os.fork()):
        os._exit(_command(streams, **request))
    connection.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    os._exit(0)


def _command(streams, args, cwd, env, umask, timeout):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(cwd)
    os.umask(umask)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    signal.alarm(timeout)
    sys.argv = args
    try:
        sys.modules["teamlore.__main__"].main()
    except SystemExit as stop:
        return stop.code or 0
    except BaseException:
        traceback.print_exc()
        return 1
    finally:
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
    return 0


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
