import hashlib
import os
import random
import subprocess
import sys
import time

import pytest

from mirror_gui.fetch.messages import NotModified, Request
from mirror_gui.model.reasons import Fault
from tests.support.server import Reply, in_turn

VIDEO = random.Random(1).randbytes(2**20)
OTHER_VIDEO = VIDEO[::-1]
HALF = len(VIDEO) // 2
ONE_TRY = {"attempts": 1}


def video(body=VIDEO, **options):
    return Reply(body, "video/mp4", **options)


def assert_whole(reply, body, scratch):
    assert (reply.digest, reply.size) == (hashlib.sha256(body).hexdigest(), len(body))
    assert reply.file.read_bytes() == body
    assert list(scratch.iterdir()) == [reply.file]


@pytest.fixture
def half_done(site, make_client):
    """An earlier run got half of the video."""
    site.routes["/"] = video(fault="cut", etag='"1"')
    assert make_client(ONE_TRY).fetch(Request(site.url)).fault is Fault.CUT_SHORT
    site.take()


def test_a_download_that_gets_on_outlasts_the_attempts(site, make_client, scratch):
    site.routes["/"] = in_turn(*[video(fault="cut")] * 4, video())
    assert_whole(make_client({"attempts": 2, "resume_bytes": 1000}).fetch(Request(site.url)), VIDEO, scratch)
    assert [seen.status for seen in site.requests] == [200, 206, 206, 206, 206]


def test_the_next_run_asks_only_for_the_rest(site, half_done, make_client, scratch):
    site.routes["/"] = Reply(VIDEO, "", etag='"1"')
    reply = make_client().fetch(Request(site.url))
    assert_whole(reply, VIDEO, scratch)
    assert reply.media_type == "video/mp4"
    (seen,) = site.requests
    assert (seen.headers["Range"], seen.headers["If-Range"]) == (f"bytes={HALF}-", '"1"')


def test_a_file_that_changed_meanwhile_starts_again(site, half_done, make_client, scratch):
    site.routes["/"] = video(OTHER_VIDEO, etag='"2"')
    assert_whole(make_client().fetch(Request(site.url)), OTHER_VIDEO, scratch)


@pytest.mark.parametrize(
    ("status", "headers"),
    [
        (206, {"ETag": '"2"', "Content-Range": f"bytes {HALF}-{2 * HALF - 1}/{2 * HALF}"}),
        (206, {"ETag": '"1"', "Content-Range": f"bytes 5-{HALF + 4}/{2 * HALF}"}),
        (206, {"Content-Range": f"bytes {HALF}-{2 * HALF - 1}/{2 * HALF}"}),
        (206, {}),
        (416, {}),
    ],
)
def test_halves_that_may_not_match_are_never_joined(site, half_done, make_client, scratch, status, headers):
    site.routes["/"] = in_turn(video(OTHER_VIDEO[HALF:], status=status, headers=headers), video(OTHER_VIDEO))
    assert_whole(make_client().fetch(Request(site.url)), OTHER_VIDEO, scratch)


@pytest.mark.parametrize("etag", [None, 'W/"1"'])
def test_two_versions_with_one_date_are_never_joined(site, make_client, scratch, etag):
    same = {"ETag": etag, "Last-Modified": "Tue, 03 Mar 2026 09:00:00 GMT"}
    site.routes["/"] = in_turn(video(fault="cut", headers=same), video(OTHER_VIDEO, headers=same))
    assert_whole(make_client().fetch(Request(site.url)), OTHER_VIDEO, scratch)


def test_the_half_is_dropped_when_the_stored_version_is_current_again(site, half_done, make_client, scratch):
    site.routes["/"] = video(OTHER_VIDEO, etag='"0"')
    assert isinstance(make_client().fetch(Request(site.url, etag='"0"')), NotModified)
    assert list(scratch.iterdir()) == []


def test_without_validators_nothing_is_kept(site, client, scratch):
    site.routes["/"] = video(fault="cut", validators=False)
    assert client.fetch(Request(site.url)).fault is Fault.CUT_SHORT
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("pattern", "content"), [("*.about", b'{"etag'), ("*.part", VIDEO)], ids=["note", "end"]
)
def test_a_kill_at_the_very_start_or_end_does_no_harm(
    site, half_done, make_client, scratch, pattern, content
):
    next(scratch.glob(pattern)).write_bytes(content)
    site.routes["/"] = video(etag='"1"')
    assert_whole(make_client().fetch(Request(site.url)), VIDEO, scratch)


def test_old_leftovers_are_removed_and_other_files_are_not(half_done, make_client, scratch):
    for name in ("0a1b-3.download", "notes.part"):
        (scratch / name).touch()
    for file in scratch.iterdir():
        os.utime(file, (1e9, 1e9))
    make_client()
    assert [file.name for file in scratch.iterdir()] == ["notes.part"]


DOWNLOAD = """
import sys, pathlib
from mirror_gui.progress import Monitor
from mirror_gui.fetch.client import Client
from mirror_gui.fetch.messages import Request
Client(pathlib.Path(sys.argv[1]), Monitor(), site_url=sys.argv[2]).fetch(Request(sys.argv[2]))
"""


def test_a_killed_process_leaves_its_half_for_the_next(site, make_client, scratch):
    site.routes["/"] = video(fault="stall")
    with subprocess.Popen([sys.executable, "-c", DOWNLOAD, scratch, site.url]) as process:
        try:
            while process.poll() is None and sum(f.stat().st_size for f in scratch.glob("*.part")) < HALF:
                time.sleep(0.02)
        finally:
            process.kill()
    site.routes["/"] = video()
    assert_whole(make_client().fetch(Request(site.url)), VIDEO, scratch)
    assert site.requests[-1].headers["Range"] == f"bytes={HALF}-"
