"""Windows sign-in (Negotiate and NTLM): the handshake, and which servers may have the user's own account."""

import getpass
import hashlib
import json
import os
import sys
from base64 import b64decode, b64encode
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Self
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from spnego import ContextProxy
    from spnego.channel_bindings import GssChannelBindings

SCHEMES = {"negotiate": "Negotiate", "ntlm": "NTLM"}  # the better first
POLICY_FOLDERS = [Path(f"/etc/{each}/policies/managed") for each in ("opt/edge", "opt/chrome", "chromium")]
_ALLOWLIST = "AuthServerAllowlist"
_MOST_STEPS = 4


class Handshake:
    """One sign-in. It holds for the connection that carries it, and every step must use that one."""

    def __init__(self, scheme: str, context: "ContextProxy") -> None:
        self.scheme = scheme
        self.header = ""
        self._context = context
        self._steps = 0

    @classmethod
    def begin(
        cls, scheme: str, host: str, account: tuple[str, str] | None, certificate: bytes
    ) -> Self | None:
        """With no name and password it is the user's own account. None if this computer has no way to it."""
        import spnego

        username, password = account or (None, None)
        try:
            context = spnego.client(
                username,
                password,
                hostname=host,
                service="HTTP",
                channel_bindings=_bindings(certificate) if certificate else None,
                context_req=spnego.ContextReq.mutual_auth,
                protocol=scheme,
            )
        except Exception:  # each system's library has errors of its own
            return None
        handshake = cls(scheme, context)
        return handshake if handshake.step("") else None

    @property
    def has_proved_password(self) -> bool:
        """Whether a refusal now means a wrong password. The first step only opens the talk."""
        return self._steps > 1

    def step(self, token: str) -> bool:
        """Makes `header` the answer to the server's token. False if there is none."""
        if (self._steps and not token) or self._steps >= _MOST_STEPS:
            return False
        try:
            answer = self._context.step(b64decode(token) if token else None)
        except Exception:
            return False
        if answer:
            self.header = f"{SCHEMES[self.scheme]} {b64encode(answer).decode()}"
            self._steps += 1
        return bool(answer)


def own_account() -> str:
    """The name of the account that the user is logged on with."""
    try:
        name = getpass.getuser()
    except (OSError, KeyError):
        name = "user"
    return f"{domain}\\{name}" if (domain := os.environ.get("USERDOMAIN")) else name


def is_trusted(origin: str) -> bool:
    """Whether Edge and Chrome sign in there as the user without asking.

    The company's list of servers decides. With no list it is Windows' security zones, and elsewhere nobody.
    """
    if allowed := _allowlist().lower().replace(",", " ").split():
        return any(fnmatchcase(urlsplit(origin).hostname or "", pattern) for pattern in allowed)
    if sys.platform == "win32":
        from mirror_gui.fetch.windows import zone_allows_silent_logon

        return zone_allows_silent_logon(origin + "/")
    return False


def _allowlist() -> str:
    if sys.platform == "win32":
        from mirror_gui.fetch.windows import policy

        return policy(r"Microsoft\Edge", _ALLOWLIST) or policy(r"Google\Chrome", _ALLOWLIST)
    for folder in POLICY_FOLDERS:
        for file in sorted(folder.glob("*.json"), reverse=True):
            with suppress(OSError, ValueError, LookupError, TypeError):
                return str(json.loads(file.read_bytes())[_ALLOWLIST])
    return ""


def _bindings(certificate: bytes) -> "GssChannelBindings":
    """Ties the sign-in to the server's certificate by RFC 5929, as IIS's Extended Protection demands."""
    from cryptography import x509
    from cryptography.exceptions import UnsupportedAlgorithm
    from spnego.channel_bindings import GssChannelBindings

    name = "sha256"
    with suppress(ValueError, UnsupportedAlgorithm):
        algorithm = x509.load_der_x509_certificate(certificate).signature_hash_algorithm
        if algorithm and algorithm.name not in ("md5", "sha1"):
            name = algorithm.name
    digest = hashlib.new(name, certificate).digest()
    return GssChannelBindings(application_data=b"tls-server-end-point:" + digest)
