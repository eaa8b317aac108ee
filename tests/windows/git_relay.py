"""Under Wine, `git.exe` hands each call to Linux's git. So Git for Windows itself is not tested.

Wine can start a Linux program, but can neither wait for it nor give it a Windows pipe, so files carry everything.
"""

import _winapi
import msvcrt
import os
import sys
import time
import types


def unix(word):
    """Drive Z is Linux's root."""
    before, drive, path = word.replace("Z:/", "Z:\\").partition("Z:\\")
    return before + "/" + path.replace("\\", "/") if drive else word


def quoted(word):
    return "'" + unix(word).replace("'", "'\\''") + "'"


def main():
    base = os.path.join(os.environ["TEMP"], f"git-{os.urandom(6).hex()}")
    files = {name: f"{base}.{name}" for name in ("sh", "in", "out", "err", "code", "done")}
    named = {name: quoted(path) for name, path in files.items()}
    passed = [f"{name}={quoted(value)}" for name, value in os.environ.items() if name.startswith(("GIT_", "LC_"))]
    command = " ".join(("env -i PATH=/usr/bin:/bin", f"HOME={quoted(os.path.expanduser('~'))}", *passed, "git"))
    script = f"cd {quoted(os.getcwd())} && {command} {' '.join(map(quoted, sys.argv[1:]))}"
    script += " <{in} >{out} 2>{err}; echo $? >{code}; mv {code} {done}\n".format(**named)
    for stream in range(3):
        msvcrt.setmode(stream, os.O_BINARY)
    for name, data in (("sh", script.encode()), ("in", sys.stdin.buffer.read())):
        with open(files[name], "wb") as file:
            file.write(data)
    plain = types.SimpleNamespace(dwFlags=0, wShowWindow=0, lpAttributeList=None)
    plain.hStdInput = plain.hStdOutput = plain.hStdError = None
    _winapi.CreateProcess("Z:\\bin\\sh", f'sh "{unix(files["sh"])}"', None, None, False, 0, None, None, plain)
    while not os.path.exists(files["done"]):
        time.sleep(0.004)
    for name, stream in (("out", sys.stdout), ("err", sys.stderr)):
        with open(files[name], "rb") as file:
            stream.buffer.write(file.read())
    with open(files["done"], "rb") as file:
        sys.exit(int(file.read()))
