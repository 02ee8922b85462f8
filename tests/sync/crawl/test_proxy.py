import socket
from contextlib import closing

import pytest

from mirror_gui.fetch.guard import Guard
from mirror_gui.sync.crawl.browser.proxy import Proxy
from tests.support.server import page


def through(proxy, *requests):
    with (
        socket.create_connection(("127.0.0.1", proxy.port)) as connection,
        connection.makefile("rb") as stream,
    ):
        for request in requests[:-1]:
            connection.sendall(request.encode())
            if not (stream.readline() and stream.readline()):
                return b""
        connection.sendall(requests[-1].encode())
        return stream.read()


def plain(proxy, site):
    return through(proxy, f"GET {site.url}?a HTTP/1.1\r\nHost: {site.host}\r\n\r\n")


def tunnelled(proxy, site):
    return through(
        proxy, f"CONNECT {site.host} HTTP/1.1\r\n\r\n", "GET /?a HTTP/1.1\r\nConnection: close\r\n\r\n"
    )


@pytest.mark.parametrize("ask", [plain, tunnelled])
def test_a_public_site_reaches_no_private_address(site, other_site, ask):
    if other_site.address[0] == site.address[0]:
        pytest.skip("needs a second loopback address")
    site.routes["/?a"] = other_site.routes["/?a"] = page("Hello")
    guard = Guard(site.url, is_private=lambda number: number == other_site.address[0])
    with closing(Proxy(guard, lambda _: True)) as proxy:
        assert b"Hello" in ask(proxy, site)
        assert ask(proxy, other_site) == b""
    assert other_site.connections == 0


def test_the_computers_own_proxy_is_used(site, other_site, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://ann:pw@{other_site.host}")
    other_site.routes["http://site.test/"] = page("By proxy")
    with closing(Proxy(Guard("http://site.test/", lambda _: False), lambda _: True)) as proxy:
        assert b"By proxy" in through(proxy, "GET http://site.test/ HTTP/1.1\r\nHost: site.test\r\n\r\n")
    assert other_site.requests[0].headers["Proxy-Authorization"] == "Basic YW5uOnB3"


@pytest.mark.parametrize(
    "line", ["nonsense", "GET file:///x HTTP/1.1", "GET / HTTP/1.1", "CONNECT [ HTTP/1.1"]
)
def test_anything_else_is_hung_up_on(site, line):
    with closing(Proxy(Guard(site.url, lambda _: False), lambda _: True)) as proxy:
        assert through(proxy, f"{line}\r\n\r\n") == b""
