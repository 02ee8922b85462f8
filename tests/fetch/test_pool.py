import queue
import socket
import sys
import threading
import time

import pytest

from mirror_gui.errors import Cancelled
from mirror_gui.fetch import pool as pool_module
from mirror_gui.fetch.deadline import Deadline
from mirror_gui.fetch.errors import FetchError
from mirror_gui.fetch.messages import Crashed, Limits, Request
from mirror_gui.fetch.pool import FetchPool
from mirror_gui.fetch.throttle import Throttle
from mirror_gui.model.reasons import Fault
from tests.support.server import Reply, in_turn

# Only ever reached by a failing test. The client's own waits are far longer, so they cannot end one.
PATIENCE = 20
NEVER = dict.fromkeys(("connect_seconds", "answer_seconds", "stall_seconds", "drip_seconds"), 600)


def take(replies, count):
    return [replies.get(timeout=PATIENCE) for _ in range(count)]


def wait_until(condition):
    until = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < until
        time.sleep(0.01)


def fetch_threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("fetch")]


def test_each_request_gets_one_reply_over_exactly_the_allowed_connections(site, client, monitor, monkeypatch):
    monkeypatch.setattr(pool_module, "_IDLE_SECONDS", 600)
    site.routes["/robots.txt"] = Reply()
    together = threading.Barrier(4, timeout=PATIENCE)
    site.routes.update({f"/{n}": lambda _: (together.wait(), Reply(b"x"))[1] for n in range(40)})
    replies = queue.SimpleQueue()
    with FetchPool(client, monitor, 4, replies.put) as pool:
        for n in range(40):
            pool.submit(Request(f"{site.url}{n}", ticket=n, obey_robots=True))
        got = take(replies, 40)
    assert sorted(reply.request.ticket for reply in got) == list(range(40))
    assert len({reply.file for reply in got}) == 40
    assert (site.connections, len(site.requests), replies.empty()) == (4, 41, True)


def test_awaited_and_hurried_requests_go_first_and_early_ones_next(site, client, monitor):
    is_asked, may_answer, replies = threading.Event(), threading.Event(), queue.SimpleQueue()
    site.otherwise = lambda _: (is_asked.set(), may_answer.wait(PATIENCE), Reply(b"x"))[2]
    with FetchPool(client, monitor, 1, replies.put) as pool:
        for n in range(8):
            pool.submit(Request(f"{site.url}{n}", ticket=n, is_awaited=n == 4), early=n in (2, 7))
            assert is_asked.wait(PATIENCE)
        pool.hurry(3)
        pool.hurry(0)  # under way already
        may_answer.set()
        assert [reply.request.ticket for reply in take(replies, 8)] == [0, 3, 4, 2, 7, 1, 5, 6]


def test_a_silent_host_holds_up_no_other_and_leaving_ends_the_threads(site, other_site, make_client, monitor):
    site.routes["/"], other_site.routes["/"] = Reply(b"ok"), Reply(fault="hang")
    replies, client = queue.SimpleQueue(), make_client(NEVER)
    with FetchPool(client, monitor, 2, replies.put) as pool:
        for url in [other_site.url] * 50 + [site.url] * 5:
            pool.submit(Request(url))
        assert [reply.size for reply in take(replies, 5)] == [2] * 5
    wait_until(lambda: not fetch_threads())
    assert replies.empty()
    assert client.fetch(Request(site.url)).size == 2


def test_more_hosts_than_threads_all_get_their_turn(client, monitor, monkeypatch):
    monkeypatch.setattr(pool_module, "_ROOMY_THREADS", 1)
    monkeypatch.setattr(pool_module, "_MOST_THREADS", 2)
    monkeypatch.setattr(pool_module, "_IDLE_SECONDS", 0.01)
    replies = queue.SimpleQueue()
    with FetchPool(client, monitor, 6, replies.put) as pool:
        for n in range(60):
            pool.submit(Request(f"http://host{n % 20}.test/{n}"))
        assert {reply.fault for reply in take(replies, 60)} == {Fault.UNKNOWN_HOST}


def test_an_error_in_the_receiver_comes_back_as_a_crash(site, client, monitor):
    replies = queue.SimpleQueue()
    with FetchPool(client, monitor, 1, lambda r: replies.put(r) if isinstance(r, Crashed) else 1 / 0) as pool:
        pool.submit(Request(site.url))
        assert isinstance(take(replies, 1)[0].error, ZeroDivisionError)


def test_a_dead_host_is_given_up_and_tried_again_after_a_rest(other_site, make_client):
    other_site.routes["/"] = Reply(fault="hang")
    limits = {"answer_seconds": 0.01, "host_failures": 2, "attempts": 1}
    for rest, requests in ((600, 2), (0, 4)):
        client = make_client(limits | {"host_rest_seconds": rest})
        assert {client.fetch(Request(other_site.url)).fault for _ in range(4)} == {Fault.TIMEOUT}
        wait_until(lambda requests=requests: len(other_site.requests) >= requests)
        assert len(other_site.take()) == requests


def test_when_every_page_fails_each_is_still_asked_for_but_only_once(site, make_client):
    site.routes.update({"/bad": Reply(status=503), "/": Reply(b"ok")})
    client = make_client({"site_failures": 6})
    for _ in range(10):
        client.fetch(Request(site.url + "bad"))
    assert len(site.requests) == 3 + 3 + 8
    assert client.fetch(Request(site.url)).size == 2


def test_retry_after_is_waited_for(site, client):
    site.routes["/"] = in_turn(Reply(status=429, headers={"Retry-After": "0.3"}), Reply(b"ok"))
    began = time.monotonic()
    assert client.fetch(Request(site.url)).size == 2
    assert time.monotonic() - began >= 0.3


def test_a_long_retry_after_is_left_for_the_next_run(site, make_client):
    site.routes["/"] = Reply(status=503, headers={"Retry-After": "3600"})
    client = make_client()
    assert {client.fetch(Request(site.url)).fault for _ in range(9)} == {Fault.BUSY}
    assert len(site.requests) == 2


def places_free(host):
    """How many requests the host lets begin at once, up to 20."""

    class Impatient(Deadline):
        looks = 0

        def check(self):
            self.looks += 1
            if self.looks > 1:
                raise Cancelled

    entered = []
    try:
        while len(entered) < 20:
            entered.append(host.enter(Impatient(Limits(), ())))
    except Cancelled:
        pass
    return entered


def test_a_busy_host_gets_half_the_connections_and_wins_them_back():
    host, deadline = Throttle(Limits(), 30), Deadline(Limits(), ())
    for entered_at in [host.enter(deadline) for _ in range(8)]:
        host.leave(entered_at, FetchError(Fault.BUSY))
    running = places_free(host)
    assert len(running) == 4
    for entered_at in running:
        host.leave(entered_at, None)
    for _ in range(16):
        host.leave(host.enter(deadline), None)
    assert len(places_free(host)) == 6


@pytest.fixture(params=["hang", "stall", "drip", "retry-after", "handshake", "look-up"])
def stuck(request, site, monkeypatch):
    """An address at which a request gets stuck, and a way to tell that it has."""
    if request.param == "look-up":
        reached, released = threading.Event(), threading.Event()
        monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: (reached.set(), released.wait(), [])[2])
        yield "http://slow.test/", reached.is_set
        released.set()
        wait_until(lambda: not fetch_threads())
        return
    if request.param == "handshake":
        with socket.create_server(("127.0.0.1", 0)) as mute:
            accepted = []
            yield (
                f"https://127.0.0.1:{mute.getsockname()[1]}/",
                lambda: accepted.append(mute.accept()[0]) is None,
            )
            if sys.platform == "win32":  # where the abandoned thread waits until the server hangs up too
                accepted[0].shutdown(socket.SHUT_WR)
            wait_until(lambda: not fetch_threads())
            accepted[0].close()
        return
    busy = Reply(status=429, headers={"Retry-After": "59"})
    site.routes["/"] = busy if request.param == "retry-after" else Reply(bytes(99_999), fault=request.param)
    yield site.url, lambda: site.requests


def test_cancel_ends_any_wait(stuck, make_client, monitor, scratch):
    url, is_stuck = stuck
    client, ended = make_client(NEVER), queue.SimpleQueue()

    def fetch():
        try:
            ended.put(client.fetch(Request(url)))
        except Cancelled:
            ended.put("cancelled")

    threading.Thread(target=fetch, daemon=True).start()
    wait_until(is_stuck)
    monitor.cancel()
    assert take(ended, 1) == ["cancelled"]
    assert list(scratch.iterdir()) == []
