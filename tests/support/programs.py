"""Outside programs that some tests drive."""

import os

import pytest

from run import find_program


def program(name: str) -> str:
    """The path of a program such as "chromium" or "nginx". Without it the test skips, or fails in CI."""
    path = find_program(name)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
        give_up(f"{name} is not installed; `python3 run.py test` says how to install it")
    return path
