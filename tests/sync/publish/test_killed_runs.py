import itertools
import json
import os
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.mirror import dead_links, links
from tests.support.server import page, png

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

CONNECTIONS = 2
END = b"</html>"


@pytest.fixture
def kill_at(data_home):
    """Returns whether the command was still running at that step."""
    script = Path(__file__).parents[2] / "support" / "dying_cli.py"
    with subprocess.Popen(
        [sys.executable, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as runner:

        def run(mirror, step, within=""):
            words = ["sync", mirror.address, str(mirror.folder), "--connections", str(CONNECTIONS)]
            print(json.dumps([words, step, within]), file=runner.stdin, flush=True)
            status = int(runner.stdout.readline())
            assert status in (0, -signal.SIGKILL)
            return status != 0

        yield run


def edition(number):
    """Each one changes every lasting page, and swaps a folder of pages and a picture for new ones."""
    passing = [f"/e{number}/p{n}" for n in range(2)]
    lasting = [f"/lasting{n}" for n in range(4)]
    body = links(*passing, *lasting) + f'<img src="/i{number}.png">' + f" edition {number}" * 200
    return {path: page(path + body) for path in ["/", *passing, *lasting]} | {
        f"/i{number}.png": png(number + 1)
    }


def assert_whole(mirror):
    for path in mirror.files():
        assert (
            (mirror.folder / path).read_bytes().endswith(END if path.endswith(".html") else b"IEND\xaeB`\x82")
        )
    if "index.html" in mirror.files():
        assert dead_links(mirror.folder) == []


def assert_next_run_finishes(mirror, number, most_repeats):
    had = set(mirror.downloaded)
    result = mirror.sync()
    assert len(had.intersection(mirror.downloaded) - {"/"}) <= most_repeats
    assert result["kept_aside"] == []
    assert len(mirror.files()) == len(edition(number))
    assert all(f"edition {number} " in mirror.text(path) for path in mirror.files() if path.endswith(".html"))
    assert (dead_links(mirror.folder), list(mirror.folder.rglob(".~*"))) == ([], [])


def test_killed_at_each_step_of_publishing_an_update(mirror, kill_at):
    mirror.site.routes = edition(0)
    mirror.sync()
    for step in itertools.count(1):
        before = mirror.contents()
        mirror.site.routes = edition(step)
        mirror.site.take()
        if not kill_at(mirror, step, str(mirror.folder)):
            break
        assert_whole(mirror)
        assert "index.html" in mirror.files()
        assert_next_run_finishes(mirror, step, most_repeats=0)
        last = before
    assert step > 20
    versions = [each["version"] for each in mirror.run("history")["versions"]]
    mirror.run("restore", versions[-3])
    assert mirror.contents() == last


def test_killed_at_each_step_of_publishing_a_first_copy(mirror, kill_at):
    mirror.site.routes = edition(0)
    for step in itertools.count(1):
        mirror.site.take()
        if not kill_at(mirror, step, str(mirror.folder)):
            break
        assert_whole(mirror)
        assert_next_run_finishes(mirror, 0, most_repeats=CONNECTIONS)
        mirror.run("remove")
        shutil.rmtree(mirror.folder)
    assert step > 20


def test_killed_at_fifty_random_moments(mirror, kill_at):
    moments = random.Random(7)
    mirror.site.routes = edition(0)
    mirror.sync()
    number = kills = 0
    while kills < 50:
        number += 1
        mirror.site.routes = edition(number)
        mirror.site.take()
        kills += kill_at(mirror, moments.randint(1, 140))
        assert_whole(mirror)
        # Only replies that were still on their way may be asked for again.
        assert_next_run_finishes(mirror, number, most_repeats=CONNECTIONS)
        assert number < 200
