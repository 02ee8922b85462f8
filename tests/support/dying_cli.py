"""Runs mirror-cli in forked children that are killed at a chosen step. Reads one JSON order per line.

A step is any change to a file, a request, or a commit, so the kills fall between all that leaves a trace.
"""

import contextlib
import io
import itertools
import json
import os
import signal
import sqlite3
import sys

import mirror_gui.app.history
import mirror_gui.app.sites  # noqa: F401  loaded once here, so that each child starts at once
from mirror_gui.cli.main import main

_EVENTS = {"os.rename", "os.remove", "os.rmdir", "os.mkdir", "socket.connect", "commit"}


class _Connection(sqlite3.Connection):
    def commit(self):
        sys.audit("commit")
        super().commit()


def _run(words, step, within):
    counter, connect = itertools.count(1), sqlite3.connect
    sqlite3.connect = lambda *arguments, **options: connect(*arguments, factory=_Connection, **options)

    def watch(event, arguments):
        counts = event in _EVENTS or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if counts and within in repr(arguments) and next(counter) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)
    with contextlib.redirect_stdout(io.StringIO()):
        os._exit(main(words))


if __name__ == "__main__":
    for line in sys.stdin:
        if not (child := os.fork()):
            _run(*json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
