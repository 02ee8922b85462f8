import errno
import hashlib
import socket
from dataclasses import replace
from types import SimpleNamespace

import pytest

from mirror_gui.errors import OfflineError, Remedy, UnknownHostError
from mirror_gui.fetch import deadline as deadlines
from mirror_gui.fetch.errors import FetchError, describe, error_for
from mirror_gui.fetch.messages import Crashed, Failed, Limits, NotModified, Redirected, Request
from mirror_gui.model.reasons import Fault
from tests.support.server import Reply, in_turn, page, png, redirect


def test_a_download_is_a_whole_file_with_its_facts(site, client):
    headers = {"X-Robots-Tag": "noindex, nofollow"}
    site.routes["/"] = Reply(b"<p>Hi", 'Text/HTML; Charset="KOI8-R"', etag='"1"', headers=headers)
    request = Request(site.url, ticket=7)
    reply = client.fetch(request)
    assert reply.request is request
    assert reply.file.read_bytes() == b"<p>Hi"
    assert (reply.digest, reply.size) == (hashlib.sha256(b"<p>Hi").hexdigest(), 5)
    assert (reply.media_type, reply.charset, reply.etag, reply.nofollow) == (
        "text/html",
        "koi8-r",
        '"1"',
        True,
    )
    assert "Site Mirror" in site.requests[0].headers["User-Agent"]


@pytest.mark.parametrize(
    "target",
    [
        "/%7euser/%41%2f",
        "/men%FC.pdf?q=%fc",
        "/50%.png",
        "/a%20b%zz",
        "//a//b",
        "/a?x[]=1|2^{}`",
        "/c++",
        "/a?",
    ],
)
def test_an_address_is_sent_as_it_stands(site, client, target):
    client.fetch(Request(site.origin + target))
    assert [seen.path for seen in site.requests] == [target]


def test_what_cannot_stand_in_a_request_line_is_quoted(site, client):
    client.fetch(Request(site.url + "a b\r\nX: é#part"))
    assert site.requests[0].path == "/a%20b%0D%0AX:%20%C3%A9"


def test_one_connection_serves_every_kind_of_reply(site, client, monkeypatch):
    monkeypatch.setattr("mirror_gui.fetch.transport._DRAIN_SECONDS", 600)
    site.routes.update({"/": page("a"), "/old": redirect("/"), "/empty": Reply()})
    site.routes["/round"] = Reply(bytes(128 * 1024))
    etag = client.fetch(Request(site.url)).etag
    for path in ("old", "missing", "empty", "round", "", ""):
        client.fetch(Request(site.url + path, etag=etag))
    assert [seen.status for seen in site.requests] == [200, 301, 404, 200, 200, 304, 304]
    assert site.connections == 1


def test_either_validator_gives_not_modified(site, client):
    site.routes["/"] = page("a")
    first = client.fetch(Request(site.url))
    for request in (Request(site.url, etag=first.etag), Request(site.url, last_modified=first.last_modified)):
        assert client.fetch(request) == NotModified(request)


def test_apaches_gzip_tag_is_also_offered_plain(site, client):
    site.routes["/"] = page("a", etag='"k9"')
    assert isinstance(client.fetch(Request(site.url, etag='"k9-gzip"')), NotModified)
    assert site.requests[0].headers["If-None-Match"] == '"k9-gzip", "k9"'


@pytest.mark.parametrize(
    ("status", "fault", "attempts"),
    [
        (404, Fault.NOT_FOUND, 1),
        (410, Fault.NOT_FOUND, 1),
        (401, Fault.SIGN_IN, 1),
        (403, Fault.FORBIDDEN, 1),
        (204, Fault.FORBIDDEN, 1),
        (304, Fault.UNREADABLE, 1),
        (302, Fault.UNREADABLE, 1),
        (202, Fault.BUSY, 3),
        (429, Fault.BUSY, 3),
        (503, Fault.BUSY, 3),
        (500, Fault.SERVER_ERROR, 3),
    ],
)
def test_an_error_reply_is_never_saved(site, client, scratch, status, fault, attempts):
    site.routes["/"] = page("Sorry", status=status)
    reply = client.fetch(Request(site.url))
    assert (reply.fault, len(site.requests)) == (fault, attempts)
    assert f"HTTP {status}" in reply.detail
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize("bad", [page("x", status=502), page("x", fault="drop"), page("x", fault="cut")])
def test_a_passing_fault_is_tried_again(site, client, bad):
    site.routes["/"] = in_turn(bad, bad, Reply(b"whole"))
    assert client.fetch(Request(site.url)).file.read_bytes() == b"whole"


@pytest.mark.parametrize(
    ("misbehaviour", "limit", "fault"),
    [
        ("drop", {}, Fault.CUT_SHORT),
        ("cut", {}, Fault.CUT_SHORT),
        ("hang", {"answer_seconds": 0.05}, Fault.TIMEOUT),
        ("stall", {"stall_seconds": 0.05}, Fault.TIMEOUT),
        ("drip", {"drip_seconds": 0.1}, Fault.TIMEOUT),
    ],
)
def test_a_broken_reply_leaves_no_file(site, make_client, scratch, misbehaviour, limit, fault):
    site.routes["/"] = Reply(bytes(200_000), fault=misbehaviour)
    assert make_client(limit).fetch(Request(site.url)).fault is fault
    assert list(scratch.iterdir()) == []


def test_a_slow_video_may_take_hours_but_must_keep_moving(monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(deadlines, "time", SimpleNamespace(monotonic=lambda: clock.now))
    waiting, buffer = deadlines.Deadline(Limits(), ()), bytearray(2000)
    near, far = socket.socketpair()

    def receive_each_second(count, seconds):
        for _ in range(seconds):
            clock.now += 1
            far.sendall(bytes(count))
            waiting.receive(near, buffer)

    with near, far:
        receive_each_second(1000, seconds=3 * 3600)
        with pytest.raises(FetchError) as caught:
            receive_each_second(10, seconds=120)
    assert caught.value.fault is Fault.TIMEOUT


def test_a_stream_without_end_is_given_up(site, make_client):
    site.routes["/"] = Reply(bytes(10_000), "audio/mpeg", fault="drip", headers={"Content-Length": None})
    assert make_client({"endless_seconds": 0.05}).fetch(Request(site.url)).fault is Fault.NEVER_ENDS
    assert len(site.requests) == 1


@pytest.mark.parametrize(
    ("media_type", "headers"), [("audio/mpeg", {"icy-name": "Radio"}), ("multipart/x-mixed-replace", {})]
)
def test_a_live_stream_is_refused_unread(site, client, media_type, headers):
    site.routes["/"] = Reply(bytes(100), media_type, headers={"Content-Length": None, **headers})
    assert client.fetch(Request(site.url)).fault is Fault.NEVER_ENDS


def test_a_stalled_reply_gets_two_attempts(site, make_client):
    site.routes["/"] = page("a", fault="stall")
    make_client({"stall_seconds": 0.05}).fetch(Request(site.url))
    assert len(site.requests) == 2


@pytest.mark.parametrize("status", [201, 206])
def test_other_replies_that_a_browser_shows_are_saved(site, client, status):
    site.routes["/"] = Reply(b"<p>whole", status=status)
    assert client.fetch(Request(site.url)).file.read_bytes() == b"<p>whole"


STEADY = Reply(b"<p>steady", status=202)


@pytest.mark.parametrize(
    ("replies", "saved", "is_the_file"),
    [
        ([STEADY], "", True),
        ([STEADY], hashlib.sha256(STEADY.body).hexdigest(), True),
        ([STEADY], "another version", False),
        ([Reply(b"ticket %d" % number, status=202) for number in range(3)], "", False),
        ([Reply(b"wait", status=202, headers={"Refresh": "5"})], "", False),
        ([Reply(status=202)], "", False),
    ],
)
def test_a_202_is_the_file_only_if_it_is_steady_and_replaces_nothing(
    site, client, scratch, replies, saved, is_the_file
):
    site.routes["/"] = in_turn(*replies)
    reply = client.fetch(Request(site.url, saved_digest=saved))
    assert (reply.file.read_bytes() == STEADY.body) if is_the_file else (reply.fault is Fault.BUSY)
    assert len(list(scratch.iterdir())) == is_the_file


def test_another_host_that_cannot_be_reached_is_not_being_offline(site, client):
    elsewhere = Request("https://files.example/a.pdf")  # no name server answers for it in tests
    assert client.fetch(elsewhere).fault is Fault.NO_NETWORK
    client.fetch(Request(site.url))
    error = error_for(client.fetch(elsewhere))
    assert error.headline == "files.example cannot be reached from this network."
    assert not isinstance(error, OfflineError)


@pytest.mark.parametrize(("end", "whole"), [(b"0\r\n\r\n", True), (b"", False)])
def test_a_chunked_reply_needs_its_last_chunk(site, client, end, whole):
    site.routes["/"] = Reply(
        b"2\r\nab\r\n" + end, headers={"Transfer-Encoding": "chunked", "Content-Length": None}
    )
    reply = client.fetch(Request(site.url))
    assert reply.file.read_bytes() == b"ab" if whole else reply.fault is Fault.CUT_SHORT


def test_early_hints_are_not_the_reply(site, client):
    site.routes["/"] = Reply(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok", status=103)
    assert client.fetch(Request(site.url)).file.read_bytes() == b"ok"


@pytest.mark.parametrize("headers", [{}, {"Content-Length": None}])
def test_the_size_limit_holds_with_and_without_a_stated_length(site, client, headers):
    site.routes["/"] = Reply(bytes(1000), headers=headers)
    assert client.fetch(Request(site.url, max_bytes=999)).fault is Fault.TOO_LARGE
    assert client.fetch(Request(site.url, max_bytes=1000)).size == 1000


def test_an_unwanted_page_is_dropped_unread(site, client):
    site.routes.update({"/a": page("x", fault="stall"), "/b": page("x", type=""), "/c": png()})
    a, b, c = (client.fetch(Request(site.url + name, accept_page=False)) for name in "abc")
    assert (a.fault, b.fault, c.media_type) == (Fault.UNWANTED_PAGE, Fault.UNWANTED_PAGE, "image/png")


@pytest.mark.parametrize(
    ("written", "path"),
    [("../b#q3", "b#q3"), ("/voilà", "voil%C3%A0"), ("/men\udcfc", "men%FC"), ("/a b", "a%20b")],
)
def test_fetch_reports_a_redirect_without_following_it(site, client, written, path):
    site.routes["/a/"] = redirect(written, 302)
    request = Request(site.url + "a/")
    assert client.fetch(request) == Redirected(request, site.url + path, temporary=True)
    assert len(site.requests) == 1


@pytest.mark.parametrize("written", ["file:///notes.txt", "mailto:a@site.test", "http://[", ""])
def test_a_redirect_leads_only_to_the_web(site, client, written):
    site.routes["/"] = redirect(written)
    assert client.fetch(Request(site.url)).fault is Fault.UNREADABLE


def test_follow_gives_the_final_address(site, other_site, client):
    site.routes["/"] = redirect(other_site.url + "end#part")
    other_site.routes["/end"] = page("end", etag='"same"')
    address, reply = client.follow(Request(site.url, etag='"same"'))
    assert (address, reply.media_type) == (other_site.url + "end", "text/html")


def test_a_redirect_that_sets_a_cookie_is_no_loop(site, client):
    gate = redirect("/", 302, **{"Set-Cookie": "ok=1"})
    site.routes["/"] = lambda seen: Reply(b"in") if seen.headers["Cookie"] == "ok=1" else gate
    assert client.follow(Request(site.url))[1].file.read_bytes() == b"in"


@pytest.mark.parametrize(("headers", "requests"), [({}, 2), ({"Set-Cookie": "a=1"}, 6)])
def test_a_true_loop_ends(site, client, headers, requests):
    site.routes.update({"/x": redirect("/y", **headers), "/y": redirect("/x")})
    assert client.follow(Request(site.url + "x"))[1].fault is Fault.REDIRECT_LOOP
    assert len(site.requests) == requests


def test_a_chain_of_redirects_is_bounded(site, make_client):
    site.routes.update({f"/{n}": redirect(f"/{n + 1}") for n in range(4)} | {"/4": Reply(b"end")})
    client = make_client({"redirects": 3})
    assert client.follow(Request(site.url + "0"))[1].fault is Fault.REDIRECT_LOOP
    assert client.follow(Request(site.url + "1"))[1].size == 3


def test_unreachable_hosts_are_told_apart(site, client):
    site.stop()
    assert client.fetch(Request(site.url)).fault is Fault.CONNECTION_REFUSED
    assert isinstance(error_for(client.fetch(Request("http://mistyped.test/"))), UnknownHostError)


def test_no_network_is_an_offline_error(client, no_network):
    error = error_for(client.fetch(Request("https://site.test/list?token=secret")))
    assert isinstance(error, OfflineError)
    assert "site.test" in error.headline
    assert "secret" not in repr(error)


def test_the_next_address_of_a_host_is_tried(site, client, monkeypatch):
    site.routes["/"] = Reply(b"ok")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        found = [
            (socket.AF_INET, socket.SOCK_STREAM, 6, "", at) for at in (closed.getsockname(), site.address)
        ]
        monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: found)
        assert client.fetch(Request("http://two.test/")).size == 2


def test_a_full_disk_is_not_blamed_on_the_site(site, client, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    site.routes["/"] = page("a")
    monkeypatch.setattr("mirror_gui.fetch.download.write_whole", full)
    reply = client.fetch(Request(site.url))
    assert isinstance(reply, Crashed)
    assert (reply.error.errno, len(site.requests)) == (errno.ENOSPC, 1)


def test_every_fault_has_its_own_cause_and_a_next_step():
    failed = Failed(Request("https://ann:secret@site.test/{x}"), Fault.SIGN_IN, "HTTP 401")
    errors = [error_for(replace(failed, fault=fault)) for fault in Fault]
    assert len({describe(fault)[0] for fault in Fault}) == len({e.headline for e in errors}) == len(Fault)
    assert all("site.test" in e.headline and e.advice and "secret" not in repr(e) for e in errors)
    assert error_for(failed).remedy is Remedy.SIGN_IN
