"""Real processes that are killed at a chosen moment, on every system."""

import contextlib
import io
import itertools
import multiprocessing
import os
import sqlite3
import sys

from mirror_gui.cli.main import main

_KILL = 9  # SIGKILL. Windows ends the process at once too, and makes this its status.
_EVENTS = {"os.rename", "os.remove", "os.rmdir", "os.mkdir", "socket.connect", "commit"}

if sys.platform == "win32":
    _PROCESSES = multiprocessing.get_context("spawn")
else:  # With the engine loaded once, each process starts at once.
    _PROCESSES = multiprocessing.get_context("forkserver")
    _PROCESSES.set_forkserver_preload([__name__, "mirror_gui.app.history", "mirror_gui.app.plans", "pytest"])


def die():
    os.kill(os.getpid(), _KILL)


def is_killed(work, *arguments):
    """Calls `work` in a process of its own. Returns whether it died before it was done."""
    process = _PROCESSES.Process(target=_call, args=(dict(os.environ), work, arguments))
    process.start()
    process.join()
    assert abs(process.exitcode) in (0, _KILL)
    return process.exitcode != 0


def command_is_killed(words, step, within=""):
    """Runs mirror-cli, and kills it at a step that names `within`.

    A step is any change to a file, a request, or a commit, so the kills fall between all that leaves a trace.
    """
    return is_killed(_run_command, [str(word) for word in words], step, str(within))


def _call(environment, work, arguments):
    os.environ.update(environment)  # the fork server has that of the first test
    os._exit(work(*arguments) or 0)


class _Connection(sqlite3.Connection):
    def commit(self):
        sys.audit("commit")
        super().commit()


def _run_command(words, step, within):
    counter, connect = itertools.count(1), sqlite3.connect
    sqlite3.connect = lambda *arguments, **options: connect(*arguments, factory=_Connection, **options)

    def watch(event, arguments):
        counts = event in _EVENTS or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if counts and within in " ".join(map(str, arguments)) and next(counter) == step:
            die()

    sys.addaudithook(watch)
    with contextlib.redirect_stdout(io.StringIO()):
        return main(words)
