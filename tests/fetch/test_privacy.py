"""Who may be reached, and who learns what."""

import socket

import pytest
from requests.cookies import create_cookie

from mirror_gui.fetch.guard import is_private_address
from mirror_gui.fetch.identity import Identity
from mirror_gui.fetch.messages import Request
from mirror_gui.model.cookies import PlainCookie, jar_cookie
from mirror_gui.model.reasons import Fault
from tests.support.server import Reply, redirect


@pytest.fixture
def intranet(other_site):
    if other_site.address[0] != "127.0.0.2":
        pytest.skip("This system has only one loopback address")
    other_site.routes["/"] = Reply(b"inside")
    return other_site


def is_intranet(number):
    return number == "127.0.0.2"


@pytest.mark.parametrize(
    ("numbers", "private"),
    [
        ("127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1", True),
        (":: ::1 fe80::1%eth0 fd00::1 fec0::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::", True),
        ("11.0.0.1 172.32.0.1 2a00::1 ::ffff:11.0.0.1 64:ff9b::b00:1", False),
    ],
)
def test_which_numbers_are_private(numbers, private):
    assert [number for number in numbers.split() if is_private_address(number) != private] == []


def test_a_public_site_cannot_lead_inside(site, intranet, make_client):
    site.routes["/"] = redirect(intranet.url)
    assert make_client(is_private=is_intranet).follow(Request(site.url))[1].fault is Fault.PRIVATE_ADDRESS
    link = Request(intranet.url, obey_robots=True)
    assert make_client(is_private=is_intranet).fetch(link).fault is Fault.PRIVATE_ADDRESS
    assert intranet.connections == 0


def test_a_name_that_turns_private_during_a_run_is_refused(site, intranet, make_client, monkeypatch):
    places = [site.address, intranet.address]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: [(socket.AF_INET, 1, 6, "", places.pop(0))])
    site.routes["/"] = Reply(b"public", headers={"Content-Length": None})
    client = make_client(site_url="http://site.test/", is_private=is_intranet)
    assert client.fetch(Request("http://site.test/")).size == 6
    assert client.fetch(Request("http://site.test/")).fault is Fault.PRIVATE_ADDRESS
    assert intranet.connections == 0


def test_a_private_site_may_lead_anywhere(site, intranet, make_client):
    assert make_client().fetch(Request(intranet.url)).size == 6
    assert make_client(site_url=intranet.url, is_private=is_intranet).fetch(Request(intranet.url)).size == 6


def test_neither_netrc_nor_a_link_supplies_a_password(site, make_client, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login ann password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    make_client().fetch(Request(f"http://bob:secret@{site.host}/"))
    assert "Authorization" not in site.requests[0].headers


@pytest.mark.parametrize(
    ("origin", "referer"),
    [
        ("https://site.test", "https://site.test/a?token=1"),
        ("https://cdn.test", "https://site.test/"),
        ("http://site.test", None),
    ],
)
def test_what_a_host_learns_of_the_referring_page(origin, referer):
    headers = Identity(()).headers(origin, "/", "https://ann:secret@site.test/a?token=1#part")
    assert headers.get("Referer") == referer


def test_cookies_stay_with_their_host(site, intranet, make_client):
    site.routes["/"] = Reply(headers={"Set-Cookie": "seen=1"})
    client = make_client(cookies=[create_cookie("session", "s", domain="127.0.0.1")])
    for url in (site.url, site.url, intranet.url):
        client.fetch(Request(url, referer=site.url))
    assert set(site.requests[1].headers["Cookie"].split("; ")) == {"session=s", "seen=1"}
    assert (intranet.requests[0].headers["Cookie"], intranet.requests[0].headers["Referer"]) == (
        None,
        site.url,
    )


@pytest.mark.parametrize("from_the_window", [False, True])
@pytest.mark.parametrize(
    ("origin", "cookies"),
    [("https://site.test", {"own=1", "wide=2"}), ("https://uploads.site.test", {"wide=2"})],
)
def test_only_a_cookie_that_names_a_domain_goes_to_subdomains(origin, cookies, from_the_window):
    identity = Identity(())
    if from_the_window:
        kept = [PlainCookie("site.test", "/", "own", "1"), PlainCookie(".site.test", "/", "wide", "2")]
        identity.add_cookies(map(jar_cookie, kept))
    else:
        identity.remember_cookies("https://site.test/", ["own=1", "wide=2; Domain=site.test"])
        identity.send_from_now_on({"own", "wide"})
    assert set(identity.headers(origin, "/", "")["Cookie"].split("; ")) == cookies
