"""The program that becomes a kernel, or on Linux forks one for each request.

It is a new interpreter with an environment of its own, and nothing about a student, a case or a
key reaches it before the fork. So a kernel inherits nothing worth finding.
"""

import gc
import json
import os
import random
import signal
import socket
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NoReturn

from course_lib.checks.engine.tampering import guarded
from course_lib.grading.kernel import refusals, sandbox, users
from course_lib.grading.kernel.semaphores import use_unnamed_semaphores
from course_lib.grading.kernel.shell import Shell, observe, prepare, run

LARGEST_FILE = 100 * 10**6
ACTIONS: dict[str, Any] = {"run": run}


def main() -> None:
    mode, *imports = sys.argv[1:]
    requests, replies = os.dup(0), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    shell = prepare()
    ACTIONS["observe"] = guarded(observe)
    if mode == "single":
        _preload(imports)
        _serve(shell, requests, replies)
    os.close(replies)
    _fork_on_request(shell, socket.socket(fileno=requests))


def _fork_on_request(shell: Shell, control: socket.socket) -> None:
    """Answer "import NAME...", "fork", which comes with two pipes, and "end PID"."""
    sandbox.call_filter()
    use_unnamed_semaphores()
    kernels: set[int] = set()
    try:
        while True:
            message, pipes, _, _ = socket.recv_fds(control, 2**16, 2)
            if not message:
                return
            verb, *words = message.decode().split()
            if verb == "import":
                _preload(words)
                continue
            if verb == "end":
                kernels.remove(pid := int(words[0]))
                _end(pid)
            elif pid := os.fork():
                kernels.add(pid)
            else:
                control.close()
                os.setsid()
                _serve(shell, *pipes)
            for pipe in pipes:
                os.close(pipe)
            control.send(b"%d" % pid)
    finally:  # however the grader ended
        for pid in kernels:
            _end(pid)
        os._exit(0)


def _preload(names: list[str]) -> None:
    """Modules, and names in them, which a package may load only when they are asked for."""
    for name in names:
        with suppress(Exception):  # the notebook's own import will say what is wrong
            resolve_name(name.removesuffix(".*"))
    gc.freeze()  # or each kernel's first collection would copy all the memory that they share


def _end(pid: int) -> None:
    os.kill(pid, signal.SIGKILL)
    with suppress(ProcessLookupError):  # it had no time to make a group
        os.killpg(pid, signal.SIGKILL)
    os.waitpid(pid, 0)


def _serve(shell: Shell, requests: int, replies: int) -> NoReturn:
    """Answer each line of JSON with one."""
    actions: dict[str, Any] = {"enter": _enter, **ACTIONS}
    for pipe in requests, replies:
        os.set_inheritable(pipe, False)
    pid, loads, dumps = os.getpid(), json.loads, json.dumps
    try:
        with open(requests, "rb") as reader, open(replies, "wb") as writer:
            for line in reader:
                action, seconds, arguments = loads(line)
                with _alarm(seconds) if sys.platform == "win32" else nullcontext():
                    reply = actions[action](shell, **arguments)
                reply["refused"] = refusals.take()
                if os.getpid() != pid:
                    break  # a student's `os.fork()` has returned twice
                writer.write(dumps(reply).encode() + b"\n")
                writer.flush()
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """Interrupt this process just after the grader's limit, where the grader cannot."""
    timer = threading.Timer(seconds + 0.5, signal.raise_signal, [signal.SIGINT])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _enter(
    shell: Shell, folder: str, confinement: sandbox.Confinement | None, memory: int, user: int
) -> dict[str, Any]:
    os.chdir(folder)
    os.environ.update(dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"], folder))
    tempfile.tempdir = folder
    sys.path.insert(0, folder)
    random.seed(0)  # so that a regrade repeats
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    if sys.platform == "linux":
        import resource

        # The first is a backstop for what the grader's own watch is too slow to catch. It is
        # higher because it counts the unused stack of every thread.
        limits = {"DATA": memory + 2**31, "FSIZE": LARGEST_FILE, "CORE": 0}
        for name, most in limits.items():
            with suppress(ValueError):  # it is lower already
                resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))
        with suppress(OSError):  # if memory runs out, Linux is to kill this and not the grader
            Path("/proc/self/oom_score_adj").write_bytes(b"1000")
    sys.meta_path.append(refusals.MissingModules(folder))
    refusals.notice_missing_variables(folder)
    if confinement:
        if confinement["landlock"]:
            sandbox.confine(folder, confinement["may_read"], confinement["seccomp"])
        if confinement["own_user"]:
            users.become(user, Path(folder), confinement)
        refusals.Access(folder, confinement["may_read"], refuse=confinement["imitate"]).install()
    os.dup2(1, 2)  # until here, the instructor should see what goes wrong
    return {}
