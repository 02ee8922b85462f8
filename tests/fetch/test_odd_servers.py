"""Servers that a browser opens though they are not quite right, and those that nobody should."""

import socket
import ssl
import sys
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from typing import NamedTuple

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

from mirror_gui.fetch import dialling
from mirror_gui.fetch.errors import error_for
from mirror_gui.fetch.messages import Request
from mirror_gui.model.reasons import Fault
from tests.support.server import LoopbackSite, Reply, page, redirect


class Issued(NamedTuple):
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey

    @property
    def der(self):
        return Reply(self.certificate.public_bytes(Encoding.DER), "application/pkix-cert")

    def configure_cert(self, context):
        plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        pem = self.key.private_bytes(Encoding.PEM, *plain) + self.certificate.public_bytes(Encoding.PEM)
        with trustme.Blob(pem).tempfile() as file:
            context.load_cert_chain(file)


def issue(name, issuer=None, issuer_at="", issuer_name=""):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject, named = (x509.Name.from_rfc4514_string(f"CN={each}") for each in (name, issuer_name or name))
    dates = now - timedelta(1), now + timedelta(1)
    above = issuer.certificate.subject if issuer else named
    made = x509.CertificateBuilder(above, subject, key.public_key(), x509.random_serial_number(), *dates)
    made = made.add_extension(x509.BasicConstraints(name != "leaf", None), True)
    made = made.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    if issuer_at:
        where = x509.AuthorityInformationAccessOID.CA_ISSUERS, x509.UniformResourceIdentifier(issuer_at)
        made = made.add_extension(x509.AuthorityInformationAccess([x509.AccessDescription(*where)]), False)
    return Issued(made.sign(issuer.key if issuer else key, hashes.SHA256()), key)


@pytest.fixture
def root(tmp_path, monkeypatch):
    if sys.platform in ("win32", "darwin"):
        pytest.skip("This system completes chains itself")
    made = issue("root")
    (tmp_path / "root.pem").write_bytes(made.certificate.public_bytes(Encoding.PEM))
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "root.pem"))
    return made


def test_missing_intermediates_are_fetched_once(site, root, client):
    upper = issue("upper", root)
    lower = issue("lower", upper, site.url + "upper.p7c")
    site.routes["/upper.p7c"] = Reply(pkcs7.serialize_certificates([upper.certificate], Encoding.DER))
    site.routes |= {"/old.crt": redirect("/lower.crt"), "/lower.crt": lower.der}
    routes = {"/": Reply(b"safe", headers={"Content-Length": None})}
    with LoopbackSite(routes, certificate=issue("leaf", lower, site.url + "old.crt")) as secure:
        assert [client.fetch(Request(secure.url)).size for _ in range(2)] == [4, 4]
    assert [seen.path for seen in site.requests] == ["/old.crt", "/lower.crt", "/upper.p7c"]


@pytest.mark.parametrize("flaw", ["own root", "root in disguise", "untrusted above", "gone", "nonsense"])
def test_what_is_fetched_is_never_trusted_for_itself(site, root, client, flaw):
    stranger = issue("stranger", issuer_name="STRANGER" if flaw == "root in disguise" else "")
    issuer = issue("middle", stranger, site.url + "above") if flaw == "untrusted above" else stranger
    served = {"gone": Reply(status=404), "nonsense": page("Hello")}.get(flaw, issuer.der)
    site.routes |= {"/issuer": served, "/above": stranger.der}
    with LoopbackSite(certificate=issue("leaf", issuer, site.url + "issuer")) as secure:
        failed = client.fetch(Request(secure.url))
    assert (failed.fault, secure.requests) == (Fault.CERTIFICATE, [])
    assert "chain is incomplete" in error_for(failed).headline


def test_a_certificate_cannot_lead_into_the_private_network(other_site, root, make_client):
    middle = issue("middle", root)
    other_site.routes["/"] = middle.der
    with LoopbackSite(certificate=issue("leaf", middle, other_site.url)) as secure:
        client = make_client(site_url=secure.url, is_private=lambda number: number == "127.0.0.2")
        assert client.fetch(Request(secure.url)).fault is Fault.CERTIFICATE
    assert other_site.connections == 0


@pytest.mark.parametrize(
    ("cipher", "is_opened"),
    [
        ("AES128-GCM-SHA256", True),
        ("ECDHE-RSA-AES128-SHA", True),
        ("AES256-SHA", True),
        ("NULL-SHA256", False),
    ],
)
def test_the_cipher_suites_of_browsers(authority, client, cipher, is_opened):
    class OldServer:
        def configure_cert(self, context):
            authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA).configure_cert(context)
            context.maximum_version = ssl.TLSVersion.TLSv1_2
            context.set_ciphers(f"@SECLEVEL=0:{cipher}")

    with LoopbackSite({"/": Reply(b"old")}, certificate=OldServer()) as secure:
        reply = client.fetch(Request(secure.url))
    assert reply.size == 3 if is_opened else "no encryption that is still safe" in error_for(reply).headline


def test_broken_ipv6_does_not_hold_up_ipv4(site, make_client, monkeypatch):
    monkeypatch.setattr(dialling, "HEAD_START_SECONDS", 0.01)
    with ExitStack() as stack:
        try:
            hole = stack.enter_context(socket.create_server(("::1", 0), family=socket.AF_INET6, backlog=0))
        except OSError:  # this computer has no IPv6, so a dead IPv4 address has to do
            hole = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=0))
        for _ in range(3):  # once its queue is full, it answers nobody
            filler = stack.enter_context(socket.socket(hole.family))
            filler.setblocking(False)
            filler.connect_ex(hole.getsockname())
        found = [(hole.family, 1, 6, "", hole.getsockname()), (socket.AF_INET, 1, 6, "", site.address)]
        monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: found)
        site.routes["/"] = Reply(b"near")
        client = make_client({"connect_seconds": 3600, "attempts": 1}, site_url="http://site.test/")
        assert client.fetch(Request("http://site.test/")).size == 4


def test_the_family_that_answered_is_dialled_first(monkeypatch):
    six, four = socket.AF_INET6, socket.AF_INET
    found = [(family, 1, 6, "", (number, 80)) for family, number in ((six, "a"), (six, "b"), (four, "c"))]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: found)
    orders = ["".join(each[1][0] for each in dialling.look_up("a.test", 80, first)) for first in (None, four)]
    assert orders == ["acb", "cab"]


def test_a_name_typed_with_no_scheme_falls_back_to_http(site, cli, tmp_path, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        places = {443: closed.getsockname()}
        monkeypatch.setattr(
            socket, "getaddrinfo", lambda _, port, **__: [(2, 1, 6, "", places.get(port, site.address))]
        )
        monkeypatch.setenv("MIRROR_GUI_PASSWORD", "secret")
        site.routes["/"] = page("Plain")
        assert "refused" in cli("sync", "https://www.acme.test", tmp_path / "a").json["error"]["headline"]
        with_password = cli("sync", "www.acme.test", tmp_path / "a", "--user", "ann").json["error"]
        assert ("http://" in with_password["advice"], site.requests) == (True, [])
        assert cli("sync", "www.acme.test", tmp_path / "a").json["pages"] == 1
