import socket
from contextlib import closing

import pytest

from mirror_gui.sync.browser.messages import TAB_HEADER
from mirror_gui.sync.browser.proxy import Proxy, Served


def through(proxy, line, tab=None):
    header = "" if tab is None else f"{TAB_HEADER}: {tab} data\r\n"
    with socket.create_connection(("127.0.0.1", proxy.port)) as connection:
        connection.sendall(f"{line}\r\n{header}Connection: close\r\n\r\n".encode())
        connection.shutdown(socket.SHUT_WR)
        with connection.makefile("rb") as stream:
            return stream.read()


@pytest.fixture
def proxy():
    with closing(Proxy()) as running:
        yield running


def test_only_an_open_tab_is_answered(proxy, site):
    line = f"GET {site.url} HTTP/1.1"
    with proxy.answering("secret", lambda asked: Served(200, f"Stored {asked.url}".encode())):
        assert through(proxy, line, "secret").endswith(f"Stored {site.url}".encode())
        strangers = [through(proxy, line, tab) for tab in (None, "", "secre")]
    assert not any(b"Stored" in reply for reply in (*strangers, through(proxy, line, "secret")))
    assert site.connections == 0


@pytest.mark.parametrize("line", ["nonsense", "GET file:///x HTTP/1.1", "CONNECT {} HTTP/1.1"])
def test_nothing_is_passed_on(proxy, site, line):
    with proxy.answering("secret", lambda _: Served(200, b"Stored")):
        assert b"Stored" not in through(proxy, line.format(site.host))
    assert site.connections == 0
