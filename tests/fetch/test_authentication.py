"""A password goes to its own origin, when asked for, in a scheme that is offered."""

import hashlib
import logging
import threading
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from secrets import token_hex
from urllib.request import parse_http_list, parse_keqv_list

import pytest

from mirror_gui.errors import Remedy
from mirror_gui.fetch.auth import Authenticator, Credentials
from mirror_gui.fetch.challenges import Challenge, Dialogue, Unanswered
from mirror_gui.fetch.errors import error_for
from mirror_gui.fetch.messages import Downloaded, Request
from mirror_gui.model.reasons import Fault
from tests.support.server import Reply, redirect

USER, PASSWORD = "SALES\\zoë", "hünter2"
BASIC = "Basic " + b64encode(f"{USER}:{PASSWORD}".encode()).decode()


def challenge(offer):
    return Reply(status=401, headers={"WWW-Authenticate": offer})


class DigestGuard:
    """A route that checks answers by RFC 7616, and insists that a nonce's uses are counted in order."""

    def __init__(self, algorithm="MD5", before="", uses=1000):
        self.algorithm, self.before, self.most_uses = algorithm, before, uses
        self.uses = {}

    def hashed(self, *parts):
        return hashlib.new(self.algorithm.replace("-", ""), ":".join(parts).encode()).hexdigest()

    def __call__(self, seen):
        scheme, _, rest = seen.headers.get("Authorization", "").encode("latin-1").decode().partition(" ")
        said, stale = parse_keqv_list(parse_http_list(rest)) if scheme == "Digest" else {}, False
        if said.get("username") == USER and int(said["nc"], 16) == self.uses[said["nonce"]] + 1:
            self.uses[said["nonce"]] += 1
            secret, asked = self.hashed(USER, "Büro, north", PASSWORD), self.hashed("GET", seen.path)
            right = self.hashed(secret, said["nonce"], said["nc"], said["cnonce"], "auth", asked)
            stale = self.uses[said["nonce"]] > self.most_uses
            if said["response"] == right and not stale:
                return Reply(b"inside")
        self.uses[nonce := token_hex(8)] = 0
        return challenge(
            f'{self.before}Digest realm="Büro, north", nonce="{nonce}", qop="auth-int, auth", '
            f"algorithm={self.algorithm}, stale={stale}"
        )


@pytest.fixture
def client(site, make_client):
    return make_client(credentials=Credentials(site.origin, USER, PASSWORD))


def sent(site):
    return [(seen.headers["Authorization"] or "").partition(" ")[0] for seen in site.requests]


def test_basic_waits_for_a_challenge_and_is_then_remembered(site, client):
    refusal = challenge('Negotiate, NTLM, basic realm="a, Digest b"')
    site.routes["/"] = lambda seen: Reply(b"inside") if seen.headers["Authorization"] == BASIC else refusal
    client.fetch(Request(site.url + "public"))
    client.fetch(Request(site.url))
    with ThreadPoolExecutor() as other_thread:
        assert other_thread.submit(client.fetch, Request(site.url)).result().size == 6
    # The server ends the other two at their first step, which Wine cannot take.
    assert [each for each in sent(site) if each not in ("Negotiate", "NTLM")] == ["", "", "Basic", "Basic"]


@pytest.mark.parametrize(
    ("algorithm", "before"),
    [("MD5", ""), ("MD5", 'Basic realm="x", '), ("SHA-256", 'Digest realm="x", nonce="weaker", ')],
)
def test_digest_is_preferred_and_remembered(site, client, algorithm, before):
    paths = ["/", "/a;v=1?b=%20,c", "/d"]
    site.routes |= dict.fromkeys(paths, DigestGuard(algorithm, before))
    assert [client.fetch(Request(site.origin + path)).size for path in paths] == [6, 6, 6]
    assert sent(site) == ["", "Digest", "Digest", "Digest"]


def test_a_stale_nonce_is_replaced(site, client):
    site.routes["/"] = DigestGuard(uses=2)
    assert [client.fetch(Request(site.url)).size for _ in range(5)] == [6] * 5


def test_each_thread_is_challenged_once(site, client):
    site.routes["/"] = DigestGuard()
    together = threading.Barrier(4)

    def fetch_some(_):
        together.wait()
        return [client.fetch(Request(site.url)) for _ in range(10)]

    with ThreadPoolExecutor(4) as threads:
        assert all(
            isinstance(each, Downloaded) for some in threads.map(fetch_some, range(4)) for each in some
        )
    assert [seen.status for seen in site.requests].count(401) == 4


@pytest.mark.parametrize(("route", "scheme"), [(DigestGuard(), "Digest"), (challenge("Basic"), "Basic")])
def test_a_wrong_password_is_tried_once(site, make_client, route, scheme):
    site.routes["/"] = route
    reply = make_client(credentials=Credentials(site.origin, USER, "wrong")).fetch(Request(site.url))
    assert (error_for(reply).remedy, sent(site)) == (Remedy.SIGN_IN, ["", scheme])


def test_a_server_that_calls_every_nonce_stale_is_given_up(site, client):
    site.routes["/"] = DigestGuard(uses=0)
    assert (client.fetch(Request(site.url)).fault, len(site.requests)) == (Fault.SIGN_IN, 3)


@pytest.mark.parametrize(
    ("offer", "words"),
    [
        ("Bearer, HOBA", "cannot use here: Bearer or Hoba."),
        ('Digest realm="x", nonce="1", algorithm=SHA-512-256', "an unusual kind of Digest"),
        (None, "offers no way to send a password"),
    ],
)
def test_other_schemes_get_no_password(site, client, offer, words):
    site.routes["/"] = challenge(offer)
    error = error_for(client.fetch(Request(site.url)))
    assert words in error.headline + error.detail
    assert sent(site) == [""]


def test_a_redirect_to_another_host_leaves_the_password_behind_and_says_so(site, other_site, client, caplog):
    caplog.set_level(logging.DEBUG)
    away = redirect(other_site.url + "staff/?ticket=hush")
    site.routes["/"] = lambda seen: away if seen.headers["Authorization"] else challenge("Basic")
    other_site.routes["/staff/?ticket=hush"] = challenge("Basic")
    _, reply = client.follow(Request(site.url))
    error = error_for(reply)
    assert (sent(site), sent(other_site)) == (["", "Basic"], [""])
    assert "was not sent there" in error.headline
    assert f"give {other_site.url}staff/ as the address" in error.advice
    told = f"{reply!r} {Credentials(site.origin, USER, PASSWORD)!r} {caplog.text}"
    assert PASSWORD not in told
    assert BASIC not in told


@pytest.mark.parametrize(
    ("entered", "asked", "is_sent"),
    [
        ("http://site.test", "https://site.test", True),
        ("https://site.test", "http://site.test", False),
        ("https://site.test", "https://site.test:8443", False),
        ("https://site.test", "https://www.site.test", False),
    ],
)
def test_a_password_follows_only_a_move_to_https(entered, asked, is_sent):
    dialogue = Dialogue(Authenticator(Credentials(entered, USER, PASSWORD), entered).challenger(asked))
    with suppress(Unanswered):
        dialogue.answer([Challenge("basic", {})])
    assert dialogue.header("GET", "/") == (BASIC if is_sent else "")
