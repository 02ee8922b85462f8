"""Requests through HTTP, HTTPS and SOCKS proxies, with every kind of proxy sign-in."""

import hashlib
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.request import parse_http_list, parse_keqv_list

import pytest

from mirror_gui.app.app import App
from mirror_gui.errors import Remedy
from mirror_gui.fetch.errors import error_for
from mirror_gui.fetch.messages import Request
from mirror_gui.model.cookies import SignIn
from mirror_gui.model.reasons import Fault
from tests.support.proxies import HttpProxy, SocksProxy, WindowsGuard, basic
from tests.support.server import LoopbackSite, Reply, page

USER, PASSWORD = "SALES\\ann", "hunter2"


@pytest.fixture(params=["http", "https"])
def far(request, authority):
    """A site whose name only a proxy knows."""
    certificate = authority.issue_cert("site.test") if request.param == "https" else None
    with LoopbackSite({"/": page("far")}, certificate=certificate) as site:
        site.name = f"{request.param}://site.test/"
        yield site


def digest(authorization):
    scheme, _, rest = (authorization or "").partition(" ")
    said = parse_keqv_list(parse_http_list(rest)) if scheme == "Digest" else {}

    def hashed(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    asked = hashed("GET", "/") if said.get("uri") == "/" else hashed("CONNECT", "site.test:443")
    is_right = said.get("response") == hashed(hashed(USER, "proxy", PASSWORD), "1", asked)
    return None if is_right else 'Digest realm="proxy", nonce="1"'


def guard_for(kind):
    return {"Basic": basic(USER, PASSWORD), "Digest": digest}.get(kind) or WindowsGuard(kind).challenge


def kept(proxy, password):
    sign_ins = App().proxy_sign_ins
    sign_ins.keep(proxy, SignIn(USER, password))
    return sign_ins


@pytest.mark.parametrize("hangs_up", [False, True])
@pytest.mark.parametrize("kind", ["Basic", "Digest", "NTLM", "Negotiate"])
def test_the_proxy_gets_its_password_and_the_site_none(far, make_client, monkeypatch, domain, kind, hangs_up):
    with HttpProxy(far, guard_for(kind), hangs_up) as proxy:
        monkeypatch.setenv("all_proxy", proxy.host)
        client = make_client(proxy_passwords=kept(proxy.host, PASSWORD))
        assert [client.fetch(Request(far.name)).status for _ in range(3)] == [200] * 3
    assert proxy.authorizations[0] is None
    assert proxy.authorizations[1].startswith(kind)
    assert len(proxy.authorizations) <= 5
    assert not any("authorization" in str(seen.headers).lower() for seen in far.requests)


@pytest.mark.parametrize(("kind", "steps"), [("Basic", 1), ("Digest", 1), ("NTLM", 2)])
def test_a_wrong_password_is_tried_once_a_day(far, make_client, monkeypatch, domain, kind, steps):
    with HttpProxy(far, guard_for(kind)) as proxy:
        monkeypatch.setenv("all_proxy", proxy.host)
        client = make_client(proxy_passwords=kept(proxy.host, "wrong"))
        with ThreadPoolExecutor(4) as threads:
            errors = list(map(error_for, threads.map(client.fetch, [Request(far.name)] * 8)))
    assert App().proxy_sign_ins.get(proxy.host) is None
    assert App(clock=lambda: time.time() + 24 * 3600).proxy_sign_ins.get(proxy.host) == (USER, "wrong")
    assert {error.remedy for error in errors} == {Remedy.PROXY_SIGN_IN}
    assert f"{proxy.host} did not accept" in errors[0].detail
    assert len(list(filter(None, proxy.authorizations))) == steps


def test_a_proxy_gets_the_users_own_account_unasked(far, make_client, monkeypatch, domain):
    guard = WindowsGuard("Negotiate")
    with HttpProxy(far, guard.challenge) as proxy:
        monkeypatch.setenv("all_proxy", proxy.host)
        assert make_client().fetch(Request(far.name)).status == 200
    assert guard.accepted == [USER]


def test_another_proxys_password_is_not_sent(far, make_client, monkeypatch):
    with HttpProxy(far, guard_for("Basic")) as proxy:
        monkeypatch.setenv("all_proxy", proxy.host)
        sign_ins = kept("office.test:8080", PASSWORD)
        assert make_client(proxy_passwords=sign_ins).fetch(Request(far.name)).fault is Fault.PROXY_SIGN_IN
    assert (proxy.authorizations, sign_ins.wanted) == ([None], proxy.host)


def test_a_site_that_poses_as_a_proxy_gets_nothing(site, make_client, domain):
    site.routes["/"] = Reply(status=407, headers={"Proxy-Authenticate": "NTLM, Basic"})
    assert (
        make_client(proxy_passwords=kept(site.host, PASSWORD)).fetch(Request(site.url)).fault is Fault.PROXY
    )
    assert not any("authorization" in str(seen.headers).lower() for seen in site.requests)


def test_a_proxy_that_speaks_tls(far, authority, make_client, monkeypatch):
    for name, works in (("127.0.0.1", True), ("other.test", False)):
        with HttpProxy(far, certificate=authority.issue_cert(name)) as proxy:
            monkeypatch.setenv("all_proxy", f"https://{proxy.host}")
            client = make_client()
            replies = [client.fetch(Request(far.name)) for _ in range(2)]
        assert [getattr(each, "fault", None) for each in replies] == [None if works else Fault.PROXY] * 2


@pytest.mark.parametrize("address", ["socks5://{}", "socks4://{}", "socks5h://ann:a%40b@{}"])
def test_socks_proxies_look_the_name_up(far, make_client, monkeypatch, address):
    with SocksProxy(far, ("ann", "a@b") if "ann" in address else None) as proxy:
        monkeypatch.setenv("all_proxy", address.format(proxy.host))
        assert make_client().fetch(Request(far.name)).status == 200
    assert proxy.asked == ["site.test:443" if far.name.startswith("https") else "site.test:80"]
    assert [(seen.path, seen.headers["Host"]) for seen in far.requests] == [("/", "site.test")]


def test_a_socks_proxy_that_wants_a_password(site, make_client, monkeypatch):
    with SocksProxy(site, (USER, PASSWORD)) as proxy:
        monkeypatch.setenv("all_proxy", f"socks5://{proxy.host}")
        clients = [make_client(proxy_passwords=kept(proxy.host, "wrong")), make_client()]
        assert {each.fetch(Request("http://site.test/")).fault for each in clients} == {Fault.PROXY_SIGN_IN}
        client = make_client(proxy_passwords=kept(proxy.host, PASSWORD))
        assert client.fetch(Request("http://site.test/")).fault is Fault.NOT_FOUND


def test_a_pac_files_next_proxy_stands_in_for_a_dead_one(site, make_client, monkeypatch):
    with socket.socket() as dead, HttpProxy(site) as proxy:
        dead.bind(("127.0.0.1", 0))
        answer = f"PROXY 127.0.0.1:{dead.getsockname()[1]}; PROXY {proxy.host}"
        script = f'function FindProxyForURL(url, host) {{ return host == "a.test" ? "{answer}" : "DIRECT"; }}'
        site.routes |= {"/a.pac": Reply(script.encode()), "/": page("far")}
        monkeypatch.setenv("auto_proxy", site.url + "a.pac")
        client = make_client()
        assert client.fetch(Request("http://a.test/")).status == 200
        assert client.fetch(Request("http://b.test/")).fault is Fault.UNKNOWN_HOST
    assert proxy.asked == ["http://a.test/"]


def test_signing_in_from_the_command_line(far, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("MIRROR_GUI_PASSWORD", PASSWORD)
    assert cli("proxy", "login", "--user", USER).status == 2
    assert cli("proxy", "login", "no-port.test", "--user", USER).status == 2
    with HttpProxy(far, guard_for("Basic")) as proxy:
        monkeypatch.setenv("all_proxy", proxy.host)
        refused = cli.text("sync", far.name, tmp_path / "copy")
        assert "mirror-cli proxy login --user NAME" in refused.output
        assert cli("proxy", "login", "--user", USER).json["proxy"] == proxy.host
        assert cli("sync", far.name, tmp_path / "copy").status == 0
        status = cli("proxy", "status", far.name).json
        assert (status["sign_ins"], status["ways"]) == ({proxy.host: USER}, [f"http://{proxy.host}"])
        cli("proxy", "logout")
        assert cli("sync", tmp_path / "copy").json["error"]["remedy"] == "proxy-sign-in"
    assert not any(PASSWORD.encode() in file.read_bytes() for file in App().home.rglob("*") if file.is_file())
