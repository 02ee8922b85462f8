"""Answers the challenges of one server or proxy: Negotiate, NTLM, Digest and Basic, in that order."""

import math
import re
import threading
import time
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple
from urllib.request import parse_http_list

from mirror_gui.fetch.windows_sign_in import SCHEMES, Handshake

if TYPE_CHECKING:
    from mirror_gui.fetch.digest import Digest

# One item of the header's comma-separated list: a scheme, a parameter, or a scheme and its first parameter.
_ITEM = re.compile(r"(?:([\w-]++)(?:\s++|$)(?!=))?(?:([\w-]++)\s*=\s*(.*))?", re.ASCII)
_WITH_TOKEN = re.compile(r"(negotiate|ntlm)\s+([\w+/]+=*)", re.ASCII | re.IGNORECASE)
_DIGEST_ALGORITHMS = ("SHA-256", "MD5", "MD5-SESS")  # the strongest first
_TRIAL_SECONDS = 10  # after which a trial that broke off no longer holds up the others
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
        self.sends_basic_unasked = False
        self._trial = threading.Condition()
        self._trial_ends_at = -math.inf

    @property
    def has_accepted(self) -> bool:
        return self.rejections_left == math.inf

    def begin_trial(self) -> None:
        """Until a sign-in has been accepted, threads try it one at a time."""
        with self._trial:
            while not self.has_accepted and (left := self._trial_ends_at - time.monotonic()) > 0:
                self._trial.wait(left)
            self._trial_ends_at = time.monotonic() + _TRIAL_SECONDS

    def end_trial(self) -> None:
        with self._trial:
            self._trial_ends_at = -math.inf
            self._trial.notify_all()


class Dialogue:
    """The challenges to one request, and their answers."""

    def __init__(self, challenger: Challenger) -> None:
        self._challenger = challenger
        self._handshake: Handshake | None = None
        self._tried: tuple[str, ...] = ()  # schemes
        self._sent = ""
        self._is_on_trial = False

    def header(self, method: str, target: str) -> str:
        """The value of Authorization or Proxy-Authorization for the next try; empty before a challenge."""
        if self._handshake:
            self._sent = self._handshake.header
        elif digest := self._challenger.thread.digest:
            self._sent = digest.authorization(method, target)
        elif (who := self._challenger.basic) and (self._challenger.sends_basic_unasked or self._is_on_trial):
            self._sent = f"Basic {b64encode(f'{who.username}:{who.password}'.encode()).decode()}"
        return self._sent

    def answer(self, challenges: list[Challenge], certificate: bytes = b"") -> None:
        """Prepares the next try, or raises Unanswered. `certificate` is that of the TLS connection."""
        if not self._is_on_trial:
            self._challenger.begin_trial()
            self._is_on_trial = True
        try:
            self._answer(challenges, certificate)
        except BaseException:
            self._challenger.end_trial()
            raise

    def _answer(self, challenges: list[Challenge], certificate: bytes) -> None:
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
            from mirror_gui.fetch.digest import Digest  # brings in requests

            self._tried += ("digest",)
            challenger.basic, challenger.thread.digest = None, Digest(who.username, who.password, digest)
        elif "basic" in offered:
            self._tried += ("basic",)
            challenger.basic, challenger.thread.digest = who, None
        else:
            raise Unanswered(Reason.UNSUPPORTED)

    def accepted(self) -> None:
        """Notes that the last try was not challenged."""
        if self._sent:
            self._challenger.rejections_left = math.inf
            self._challenger.sends_basic_unasked = True
        if self._is_on_trial:
            self._challenger.end_trial()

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


class _ThreadDigest(threading.local):
    digest: "Digest | None" = None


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
