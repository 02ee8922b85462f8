"""Runs mirror-cli in this process."""

import contextlib
import io
import json
import logging
from typing import NamedTuple

import pytest

from mirror_gui.cli.main import main


class Ran(NamedTuple):
    status: int
    output: str  # standard output, then standard error

    @property
    def json(self):
        return json.loads(self.output)


class CommandLine:
    def __call__(self, *words):
        return self.text(*words, "--json")

    def text(self, *words):
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            status = main([str(word) for word in words])
        for handler in logging.getLogger("mirror_gui").handlers:  # as at the end of a process
            handler.close()
        return Ran(status, out.getvalue() + err.getvalue())


@pytest.fixture
def cli():
    return CommandLine()
