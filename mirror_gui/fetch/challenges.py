"""Answers the challenges of one server or proxy: Negotiate, NTLM, Digest and Basic, in that order."""

import re
import threading
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple
from urllib.request import parse_http_list

from requests.auth import HTTPDigestAuth

from mirror_gui.fetch.windows_sign_in import SCHEMES, Handshake

# One item of the header's comma-separated list: a scheme, a parameter, or a scheme and its first parameter.
_ITEM = re.compile(r"(?:([\w-]++)(?:\s++|$)(?!=))?(?:([\w-]++)\s*=\s*(.*))?", re.ASCII)
_WITH_TOKEN = re.compile(r"(negotiate|ntlm)\s+([\w+/]+=*)", re.ASCII | re.IGNORECASE)
_DIGEST_ALGORITHMS = ("SHA-256", "MD5", "MD5-SESS")  # the strongest first
_MOST_DIGESTS = 2  # for one request: the first, and one for a stale nonce


@dataclass(frozen=True, slots=True)
class Credentials:
    origin: str
    username: str
    password: str = field(repr=False)


class Challenge(NamedTuple):
    scheme: str  # in lower case, as the names of the parameters are
    parameters: dict[str, str]
    token: str = ""  # of Negotiate or NTLM, in Base64


class Reason(Enum):
    NO_PASSWORD = auto()
    REJECTED = auto()
    UNSUPPORTED = auto()  # nothing that is offered can be used


class Unanswered(Exception):
    """A challenge that cannot be met."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


class Challenger:
    """What a run knows about one server or proxy that may ask for a sign-in. Shared by all threads.

    `credentials` and `may_use_own_account` are called only once it has asked. If it rejects `most_rejections`
    sign-ins and has accepted none, it gets no more, since wrong passwords lock accounts.
    """

    def __init__(
        self,
        host: str,
        credentials: Callable[[], Credentials | None],
        may_use_own_account: Callable[[], bool],
        most_rejections: int,
    ) -> None:
        self.host = host
        self.credentials = credentials
        self.may_use_own_account = may_use_own_account
        self.rejections_left: float = most_rejections
        self.basic: Credentials | None = None  # if it last asked for Basic
        # Each thread gets a nonce of its own, since servers may insist that its uses are counted in order.
        self.thread = _ThreadDigest()


class Dialogue:
    """The challenges to one request, and their answers."""

    def __init__(self, challenger: Challenger) -> None:
        self._challenger = challenger
        self._handshake: Handshake | None = None
        self._tried: tuple[str, ...] = ()  # schemes
        self._sent = ""

    def header(self, method: str, target: str) -> str:
        """The value of Authorization or Proxy-Authorization for the next try; empty before a challenge."""
        if self._handshake:
            self._sent = self._handshake.header
        elif digest := self._challenger.thread.digest:
            self._sent = digest.authorization(method, target)
        elif who := self._challenger.basic:
            self._sent = f"Basic {b64encode(f'{who.username}:{who.password}'.encode()).decode()}"
        return self._sent

    def answer(self, challenges: list[Challenge], certificate: bytes = b"") -> None:
        """Prepares the next try, or raises Unanswered. `certificate` is that of the TLS connection."""
        challenger, offered = self._challenger, {each.scheme: each.token for each in challenges}
        if handshake := self._handshake:
            if handshake.step(offered.get(handshake.scheme, "")):
                return
            if handshake.has_proved_password:
                raise self._rejected()
            self._handshake = None
        digest = _best_digest(challenges)
        if not (digest or offered.keys() & {"basic", *SCHEMES}):
            raise Unanswered(Reason.UNSUPPORTED)
        if challenger.rejections_left <= 0:
            raise Unanswered(Reason.REJECTED)
        if "basic" in self._tried or (self._sent.startswith("Basic ") and "basic" in offered and not digest):
            raise self._rejected()
        who = challenger.credentials()
        is_past_handshakes = digest and self._sent.startswith("Digest ")
        if not is_past_handshakes and self._begin_handshake(offered, who, certificate):
            return
        if not who:
            raise Unanswered(Reason.NO_PASSWORD)
        if digest:
            is_stale = digest.get("stale", "").lower() == "true"
            if self._tried.count("digest") >= (_MOST_DIGESTS if is_stale else 1):
                raise self._rejected()
            self._tried += ("digest",)
            challenger.basic, challenger.thread.digest = None, _Digest(who, digest)
        elif "basic" in offered:
            self._tried += ("basic",)
            challenger.basic, challenger.thread.digest = who, None
        else:
            raise Unanswered(Reason.UNSUPPORTED)

    def accepted(self) -> None:
        """Notes that the last try was not challenged."""
        if self._sent:
            self._challenger.rejections_left = float("inf")

    def _begin_handshake(self, offered: dict[str, str], who: Credentials | None, certificate: bytes) -> bool:
        challenger = self._challenger
        for scheme in SCHEMES:
            if scheme in offered and scheme not in self._tried and (who or challenger.may_use_own_account()):
                self._tried += (scheme,)
                account = (who.username, who.password) if who else None
                if handshake := Handshake.begin(scheme, challenger.host, account, certificate):
                    self._handshake, challenger.basic, challenger.thread.digest = handshake, None, None
                    return True
        return False

    def _rejected(self) -> Unanswered:
        challenger = self._challenger
        challenger.rejections_left -= 1
        if challenger.rejections_left <= 0:
            challenger.basic = challenger.thread.digest = None
        return Unanswered(Reason.REJECTED)


class _Digest(HTTPDigestAuth):
    """requests' Digest for one challenge and thread, without the hooks that need a requests.Session."""

    _thread_local: threading.local

    def __init__(self, credentials: Credentials, challenge: dict[str, str]) -> None:
        super().__init__(credentials.username, credentials.password)
        self.init_per_thread_state()
        self._thread_local.chal = challenge | ({"qop": "auth"} if "qop" in challenge else {})
        self._quoted = credentials.username, challenge["realm"]

    def authorization(self, method: str, target: str) -> str:
        # Under the http scheme, requests would drop a path's ";parameters". CONNECT's target is no path.
        url = f"target://host{target}" if target.startswith("/") else f"target:{target}"
        header: str = self.build_digest_header(method, url)  # type: ignore[no-untyped-call]
        for value in self._quoted:  # requests escapes nothing, not even DOMAIN\name
            header = header.replace(f'="{value}"', '="' + re.sub(r'(["\\])', r"\\\1", value) + '"', 1)
        return header.encode().decode("latin-1")


class _ThreadDigest(threading.local):
    digest: _Digest | None = None


def parse_challenges(headers: list[str]) -> list[Challenge]:
    """Reads WWW-Authenticate or Proxy-Authenticate headers, each of which may hold several challenges."""
    challenges: list[Challenge] = []
    for item in parse_http_list(", ".join(headers).encode("latin-1").decode(errors="replace")):
        if with_token := _WITH_TOKEN.fullmatch(item):
            challenges.append(Challenge(with_token[1].lower(), {}, with_token[2]))
            continue
        scheme, name, value = found.groups() if (found := _ITEM.match(item)) else (None, None, "")
        if scheme:
            challenges.append(Challenge(scheme.lower(), {}))
        if name and challenges:
            challenges[-1].parameters[name.lower()] = value[1:-1] if value.startswith('"') else value
    return challenges


def _best_digest(challenges: list[Challenge]) -> dict[str, str] | None:
    usable = {
        parameters.get("algorithm", "MD5").upper(): parameters
        for scheme, parameters, _ in challenges
        if scheme == "digest"
        and {"realm", "nonce"} <= parameters.keys()
        and "auth" in re.split(r"[,\s]+", parameters.get("qop", "auth"))
    }
    return next((usable[name] for name in _DIGEST_ALGORITHMS if name in usable), None)
