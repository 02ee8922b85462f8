import socket
from datetime import UTC, datetime

import pytest
import trustme

from mirror_gui.fetch.messages import Request
from mirror_gui.model.reasons import Fault
from tests.support.server import LoopbackSite, Reply


def test_a_trusted_certificate_and_a_reply_that_pauses(authority, make_client):
    routes = {"/": Reply(b"safe"), "/stall": Reply(b"safe", fault="stall")}
    with LoopbackSite(routes, certificate=authority.issue_cert("127.0.0.1")) as secure:
        client = make_client()
        assert [client.fetch(Request(secure.url)).size for _ in range(2)] == [4, 4]
        assert secure.connections == 1
        impatient = make_client({"stall_seconds": 0.15, "attempts": 1})
        assert impatient.fetch(Request(secure.url + "stall")).fault is Fault.TIMEOUT


@pytest.mark.parametrize("flaw", ["expired", "other name", "other authority"])
def test_a_bad_certificate_is_refused_before_anything_is_sent(authority, make_client, flaw):
    dates = {"not_before": datetime(2020, 1, 1, tzinfo=UTC), "not_after": datetime(2021, 1, 1, tzinfo=UTC)}
    issuer = trustme.CA() if flaw == "other authority" else authority
    name = "other.test" if flaw == "other name" else "127.0.0.1"
    with LoopbackSite(certificate=issuer.issue_cert(name, **(dates if flaw == "expired" else {}))) as secure:
        fault = make_client().fetch(Request(secure.url)).fault
    assert fault is (Fault.CERTIFICATE_EXPIRED if flaw == "expired" else Fault.CERTIFICATE)
    # An unknown issuer costs one more connection, to read where the certificate says that it is.
    assert secure.connections <= (2 if flaw == "other authority" else 1)
    assert secure.requests == []


def test_http_goes_through_the_proxy_with_its_address_unchanged(site, make_client, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://ann:secret@{site.host}")
    monkeypatch.setenv("no_proxy", "direct.test")
    site.routes.update({"http://a.test/%7e": Reply(b"a"), "http://b.test/": Reply(b"bb"), "/": Reply(b"ccc")})
    client = make_client()
    urls = ("http://a.test/%7e", "http://b.test/", site.url)
    assert [client.fetch(Request(url)).size for url in urls] == [1, 2, 3]
    assert [seen.headers["Host"] for seen in site.requests] == ["a.test", "b.test", site.host]
    assert ["Proxy-Authorization" in seen.headers for seen in site.requests] == [True, True, False]
    assert client.fetch(Request("http://direct.test/")).fault is Fault.UNKNOWN_HOST


@pytest.mark.parametrize("proxy", ["http://a:secret@{}", "http://a:secret@[", "socks5://a:secret@{}"])
@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_broken_proxy_is_named_without_its_password(site, make_client, monkeypatch, proxy, scheme):
    if scheme == "http":
        site.stop()  # while it runs, it refuses to tunnel
    monkeypatch.setenv(f"{scheme}_proxy", proxy.format(site.host))
    reply = make_client({"answer_seconds": 0.2, "attempts": 1}).fetch(Request(f"{scheme}://site.test/"))
    assert reply.fault is Fault.PROXY
    assert "secret" not in reply.detail


def test_a_proxy_is_no_way_round_the_guard(site, make_client, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url)
    inside = [(socket.AF_INET, 1, 6, "", ("127.0.0.2", 0))]
    real = socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda name, *a, **k: inside if name == "inside.test" else real(name, *a, **k)
    )
    client = make_client(site_url="http://site.test/", is_private=lambda number: number == "127.0.0.2")
    assert client.fetch(Request("http://site.test/")).fault is Fault.NOT_FOUND
    assert client.fetch(Request("http://inside.test/")).fault is Fault.PRIVATE_ADDRESS
    assert len(site.requests) == 1
