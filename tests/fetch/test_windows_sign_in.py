"""Negotiate and NTLM: with a password at the site, and with the user's own account where browsers use it."""

import hashlib
import json
import ssl

import pytest
from spnego.channel_bindings import GssChannelBindings

from mirror_gui.app.app import App
from mirror_gui.fetch import windows_sign_in
from mirror_gui.fetch.auth import Credentials
from mirror_gui.fetch.messages import Request
from mirror_gui.model.reasons import Fault
from tests.support.proxies import WindowsGuard
from tests.support.server import LoopbackSite, Reply, page

USER, PASSWORD = "SALES\\ann", "hunter2"


@pytest.fixture
def trust(tmp_path, monkeypatch, domain):
    """Sets the browsers' policy, which at first names no server."""
    monkeypatch.setattr(windows_sign_in, "POLICY_FOLDERS", [folder := tmp_path / "policies"])
    folder.mkdir()
    return lambda hosts: (folder / "a.json").write_text(json.dumps({"AuthServerAllowlist": hosts}))


@pytest.mark.parametrize("scheme", ["NTLM", "Negotiate"])
def test_a_connection_is_signed_in_once_and_tied_to_the_certificate(authority, make_client, domain, scheme):
    certificate = authority.issue_cert("127.0.0.1")
    digest = hashlib.sha256(
        ssl.PEM_cert_to_DER_cert(certificate.cert_chain_pems[0].bytes().decode())
    ).digest()
    guard = WindowsGuard(scheme, GssChannelBindings(application_data=b"tls-server-end-point:" + digest))
    with LoopbackSite({"/": guard.before(Reply(b"inside"))}, certificate=certificate) as site:
        client = make_client(site_url=site.url, credentials=Credentials(site.origin, USER, PASSWORD))
        assert [client.fetch(Request(site.url)).size for _ in range(3)] == [6] * 3
    assert [seen.status for seen in site.requests] == [401, 401, 200, 200, 200]
    assert (site.connections, guard.accepted) == (1, [USER])


def test_a_wrong_password_does_not_lock_the_account_or_go_out_as_basic(site, make_client, domain):
    guard = WindowsGuard("NTLM")
    site.routes["/"] = lambda seen: Reply(
        status=401, headers={"WWW-Authenticate": f"{guard.challenge(seen.headers['Authorization'])}, Basic"}
    )
    client = make_client(credentials=Credentials(site.origin, USER, "wrong"))
    assert {client.fetch(Request(site.url)).fault for _ in range(9)} == {Fault.SIGN_IN}
    assert guard.rejected == 3
    assert not any("Basic" in str(seen.headers) for seen in site.requests)


@pytest.mark.parametrize("hosts", ["", "*.corp.test", "127.0.0.2"])
def test_the_users_own_account_stays_away_from_servers_that_are_not_trusted(site, client, trust, hosts):
    trust(hosts)
    site.routes["/"] = WindowsGuard("NTLM").before(Reply(b"inside"))
    failed = client.fetch(Request(site.url))
    assert (failed.fault, [seen.headers["Authorization"] for seen in site.requests]) == (
        Fault.SIGN_IN,
        [None],
    )
    assert "DOMAIN\\name" in failed.detail


def test_an_outside_site_cannot_have_the_account_used_at_a_trusted_one(site, make_client, trust):
    trust("*.corp.test, 127.0.0.1")
    site.routes["/"] = WindowsGuard("NTLM").before(Reply(b"inside"))
    options = {"is_private": lambda _: False}
    assert make_client(site_url="http://out.test/", **options).fetch(Request(site.url)).fault is Fault.SIGN_IN
    assert make_client(site_url="http://a.corp.test/", **options).fetch(Request(site.url)).size == 6


def test_an_intranet_is_copied_with_no_password_and_without_the_account(site, cli, tmp_path, trust):
    trust("127.0.0.1")
    guard, name = WindowsGuard("Negotiate"), windows_sign_in.own_account()
    words = f"<p>Welcome, {name}!</p><p>The rates of the year.</p><a href=a.html>More</a>"
    site.routes |= {"/": guard.before(page(words)), "/a.html": guard.before(page("Staff only"))}
    first = cli("sync", site.url, tmp_path / "copy").json
    assert (first["outcome"], first["pages"], App().sites.all()[0].username) == ("done", 2, name)
    assert f"Welcome, {name}" not in (tmp_path / "copy" / "index.html").read_text()
    assert cli("sync", tmp_path / "copy").status == 0
