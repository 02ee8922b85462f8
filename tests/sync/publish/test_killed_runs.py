import itertools
import random
import shutil

from tests.support.killing import command_is_killed
from tests.support.mirror import dead_links, links
from tests.support.server import page, png

CONNECTIONS = 2
END = b"</html>"


def kill_at(mirror, step, within=""):
    """Returns whether the sync was still running at that step."""
    return command_is_killed(
        ["sync", mirror.address, mirror.folder, "--connections", CONNECTIONS], step, within
    )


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


def test_killed_at_each_step_of_publishing_an_update(mirror):
    mirror.site.routes = edition(0)
    mirror.sync()
    for step in itertools.count(1):
        before = mirror.contents()
        mirror.site.routes = edition(step)
        mirror.site.take()
        if not kill_at(mirror, step, mirror.folder):
            break
        assert_whole(mirror)
        assert "index.html" in mirror.files()
        assert_next_run_finishes(mirror, step, most_repeats=0)
        last = before
    assert step > 20
    versions = [each["version"] for each in mirror.run("history")["versions"]]
    mirror.run("restore", versions[-3])
    assert mirror.contents() == last


def test_killed_at_each_step_of_publishing_a_first_copy(mirror):
    mirror.site.routes = edition(0)
    for step in itertools.count(1):
        mirror.site.take()
        if not kill_at(mirror, step, mirror.folder):
            break
        assert_whole(mirror)
        assert_next_run_finishes(mirror, 0, most_repeats=CONNECTIONS)
        mirror.run("remove")
        shutil.rmtree(mirror.folder)
    assert step > 20


def test_killed_at_fifty_random_moments(mirror):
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
