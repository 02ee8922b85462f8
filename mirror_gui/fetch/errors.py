"""Turns what sockets, TLS and servers report into faults, and faults into plain words."""

import errno
import socket
import ssl
from collections.abc import Iterator

from urllib3.exceptions import TimeoutError as PoolTimeout

from mirror_gui.errors import MirrorError, OfflineError, Remedy, UnknownHostError
from mirror_gui.fetch.messages import Explanation, Failed
from mirror_gui.links.addresses import host_of, origin_of, path_of
from mirror_gui.model.agent import ROBOT_NAME
from mirror_gui.model.reasons import Fault

# "Certificate has expired" in OpenSSL, Windows and macOS.
_EXPIRED_CODES = frozenset({10, 0x800B0101, -67818})
_OTHER_NAME_CODES = frozenset({62, 64, 0x800B010F, -67602})
_NO_ISSUER_CODES = frozenset({2, 20, 21, 0x800B010A})
_NO_ROUTE = frozenset({errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTUNREACH, errno.EADDRNOTAVAIL})
_NO_NAME_SERVER = frozenset({socket.EAI_AGAIN, socket.EAI_FAIL})
_STATUS_FAULTS = {
    202: Fault.BUSY,  # "not ready yet": its body is most often a waiting room
    304: Fault.UNREADABLE,  # when nothing was offered to compare
    401: Fault.SIGN_IN,
    404: Fault.NOT_FOUND,
    407: Fault.PROXY,
    408: Fault.BUSY,
    410: Fault.NOT_FOUND,
    429: Fault.BUSY,
    503: Fault.BUSY,
}

_AGAIN = "Sync again in a while."
_TELL = "Tell whoever looks after the site."

_OTHER_NAME = Explanation(
    "The site’s security certificate is made out to another name.",
    "On hotel or guest Wi-Fi, sign in to the network first. Otherwise try with and without www.",
)
_NO_ISSUER = Explanation(
    "The site’s certificate chain is incomplete, or comes from an issuer that this computer does not trust.",
    "If a browser opens the site, ask its owner to have the server send the intermediate certificate. "
    "On a company network, ask for the company’s certificate to be installed on this computer.",
)
_OLD_TLS = Explanation(
    "The site offers no encryption that is still safe to use.",
    "Ask its owner to switch on TLS 1.2 or later, with a cipher suite that browsers accept.",
)
_NO_TLS = Explanation(
    "The site does not answer with encryption at this address.", "Try the address with http:// in front."
)
_HANDSHAKE_FAILURES = {
    "WRONG_VERSION_NUMBER": _NO_TLS,
    "RECORD_LAYER_FAILURE": _NO_TLS,
    "SSLV3_ALERT_HANDSHAKE_FAILURE": _OLD_TLS,
    "TLSV1_ALERT_INSUFFICIENT_SECURITY": _OLD_TLS,
    "TLSV1_ALERT_PROTOCOL_VERSION": _OLD_TLS,
    "UNSUPPORTED_PROTOCOL": _OLD_TLS,
    "TLSV13_ALERT_CERTIFICATE_REQUIRED": Explanation(
        "The site asks for a personal certificate, which Site Mirror cannot present.",
        "Ask whoever looks after the site for a user name and password instead.",
    ),
}

# The cause as the heading for a group of files, the cause for one address, and the next step.
_WORDS: dict[Fault, tuple[str, str, str]] = {
    Fault.NOT_FOUND: (
        "Not found on the live site",
        "{host} has nothing at {path} (not found).",
        "Check the address in a browser. If a link on the site leads there, tell whoever looks after it.",
    ),
    Fault.SIGN_IN: (
        "A user name and password are needed",
        "{host} asks for a user name and password, or did not accept the ones given.",
        "Enter the right ones in the site’s settings, then sync again. They go to the site’s own host alone.",
    ),
    Fault.FORBIDDEN: (
        "The server refused access",
        "{host} refused access to {path}.",
        "Check that it opens in a browser. If it does, ask the site’s owner to let Site Mirror in.",
    ),
    Fault.BUSY: (
        "The server is busy or closed for maintenance",
        "{host} is busy or closed for maintenance.",
        "Sync again in a while. If it keeps happening, use fewer connections.",
    ),
    Fault.SERVER_ERROR: (
        "The server reported an error",
        "{host} answered with a server error.",
        f"{_AGAIN} If it keeps happening, tell whoever looks after the site.",
    ),
    Fault.UNKNOWN_HOST: (
        "The server’s name was not found",
        "No site called {host} was found.",
        "Check the spelling of the address, and that this computer is online.",
    ),
    Fault.NO_NETWORK: (
        "No network connection",
        "{host} cannot be reached: this computer seems to be offline.",
        "Connect to the internet, then sync again.",
    ),
    Fault.UNREACHABLE: (
        "Another server could not be reached, though the site itself answered",
        "{host} cannot be reached from this network.",
        "It may be down, or blocked on this network. Sync again in a while, or from another network.",
    ),
    Fault.CONNECTION_REFUSED: (
        "The server refused the connection",
        "{host} refused the connection.",
        "Check the address. If it is right, the site may be down: sync again in a while.",
    ),
    Fault.PROXY: (
        "The proxy server did not pass the request on",
        "{host} could not be reached through this computer’s proxy server.",
        "Check the proxy settings of this computer, or ask whoever looks after your network.",
    ),
    Fault.PROXY_SIGN_IN: (
        "The proxy server needs a user name and password",
        "The proxy on the way to {host} asks for a user name and password, or did not accept the ones given.",
        "Sign in to the proxy, then sync again. They are often those of your computer’s account.",
    ),
    Fault.BOT_PROTECTION: (
        "The site’s bot protection turns programs away",
        "The bot protection of {host} turns programs away, Site Mirror among them.",
        f"Ask the site’s owner to let in requests from your network whose User-Agent has “{ROBOT_NAME}”.",
    ),
    Fault.TIMEOUT: (
        "The server took too long to answer",
        "{host} took too long to answer.",
        "Check the network connection, and sync again in a while.",
    ),
    Fault.NEVER_ENDS: (
        "The download has no end, like a live stream",
        "{path} on {host} has no end, like a live stream.",
        "A stream cannot be copied. Leave its address out under “What to copy”.",
    ),
    Fault.CUT_SHORT: (
        "The download was cut short",
        "The download from {host} was cut short.",
        "Check the network connection, and sync again.",
    ),
    Fault.UNREADABLE: (
        "The server’s answer could not be read",
        "{host} sent an answer that could not be read.",
        f"Check that the address opens in a browser. {_TELL}",
    ),
    Fault.CERTIFICATE_EXPIRED: (
        "The security certificate has expired",
        "The security certificate of {host} has expired.",
        "Check this computer’s date. If it is right, ask the site’s owner to renew the certificate.",
    ),
    Fault.CERTIFICATE: (
        "No secure connection, or a certificate that is not trusted",
        "{host} offers no secure connection with a certificate that this computer trusts.",
        "On hotel or guest Wi-Fi, sign in to the network first. Otherwise check the address in a browser.",
    ),
    Fault.TOO_LARGE: (
        "Larger than the size limit",
        "{path} on {host} is larger than the size limit.",
        "If you need it in the copy, set a higher file size limit in the site’s settings.",
    ),
    Fault.ROBOTS: (
        "The site’s robots.txt asks programs to stay out",
        "The robots.txt of {host} asks programs not to copy {path}.",
        "If the site is yours, choose to ignore robots.txt in the site’s settings. "
        f"Otherwise ask its owner for rules under “User-agent: {ROBOT_NAME}”.",
    ),
    Fault.PRIVATE_ADDRESS: (
        "Leads to this computer or a private network",
        "{host} is on this computer or a private network, where a public site may not lead.",
        "If you want a copy of it, add it as a site of its own.",
    ),
    Fault.UNWANTED_PAGE: (
        "A web page came instead of a file",
        "{host} sent a web page instead of the file {path}.",
        "Open the address in a browser: it may ask you to sign in, or the file may be gone.",
    ),
    Fault.REDIRECT_LOOP: (
        "The redirects never end",
        "{host} keeps redirecting {path} without arriving anywhere.",
        _TELL,
    ),
    Fault.ACCOUNT: (
        "Pages about your own account were left out",
        "{path} on {host} is about your own account.",
        "So the copy can be shared. If a real page is among them, add its address under “What to copy”.",
    ),
    Fault.WRONG_REPLY: (
        "The server sent something else in place of these",
        "{host} sent something else in place of {path}.",
        "Your last good versions stay. It may be a firewall or maintenance: sync again in a while.",
    ),
}
_KINDS: dict[Fault, type[MirrorError]] = {
    Fault.NO_NETWORK: OfflineError,
    Fault.UNKNOWN_HOST: UnknownHostError,
}
_REMEDIES = {
    Fault.SIGN_IN: Remedy.SIGN_IN,
    Fault.PROXY_SIGN_IN: Remedy.PROXY_SIGN_IN,
    Fault.ROBOTS: Remedy.IGNORE_ROBOTS,
}
_NO_SERVER = (Fault.CONNECTION_REFUSED, Fault.TIMEOUT, Fault.CUT_SHORT, Fault.PROXY)


class NoServer(MirrorError):
    """Nothing answers at an origin in the way that its scheme asks for."""

    origin = ""


class FetchError(Exception):
    """Ends one attempt. Not an OSError, so it passes through urllib3 and is never taken for a full disk."""

    def __init__(
        self,
        fault: Fault,
        detail: str = "",
        *,
        host_down: bool = False,
        retry_after: float | None = None,
        status: int = 0,
        explanation: Explanation | None = None,
    ) -> None:
        super().__init__(fault, detail)
        self.fault = fault
        self.detail = detail
        self.host_down = host_down  # the host as a whole seems to be at fault, not this one address
        self.retry_after = retry_after
        self.status = status
        self.explanation = explanation


class IssuerUnknown(FetchError):
    """The server's certificates do not lead to one that this computer trusts."""


def from_status(status: int, retry_after: float | None) -> FetchError:
    other = Fault.SERVER_ERROR if 500 <= status < 600 else Fault.FORBIDDEN
    fault = _STATUS_FAULTS.get(status, other)
    wait = retry_after if fault is Fault.BUSY else None
    if not wait or wait < 120:
        return FetchError(fault, f"HTTP {status}", retry_after=wait, status=status)
    span = f"{wait / 3600:,.0f} hours" if wait >= 7200 else f"{wait / 60:.0f} minutes"
    explanation = Explanation(
        f"The site is busy or closed for maintenance, and asks to be left alone for {span}.",
        "Automatic syncs wait until then.",
    )
    detail = f"HTTP {status}, asking to wait {span}"
    return FetchError(fault, detail, retry_after=wait, status=status, explanation=explanation)


def from_exception(error: BaseException, *, connecting: bool = False) -> FetchError:
    """Names the fault behind an error, in the system's words only: a library's may quote a password."""
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, FetchError):
            return cause
    for cause in reversed(causes):
        if fault := _fault_of(cause, connecting):
            wording = getattr(cause, "verify_message", None) or getattr(cause, "strerror", None)
            explanation = _explain_tls(cause)
            kind = IssuerUnknown if explanation is _NO_ISSUER else FetchError
            fault = Fault.CERTIFICATE if explanation and (connecting or explanation is not _NO_TLS) else fault
            explanation = explanation if fault is Fault.CERTIFICATE else None
            return kind(fault, wording or type(cause).__name__, host_down=connecting, explanation=explanation)
    fault = Fault.CONNECTION_REFUSED if connecting else Fault.CUT_SHORT
    return FetchError(fault, type(causes[-1]).__name__, host_down=connecting)


def describe(fault: Fault) -> tuple[str, str]:
    """The cause and the next step, to head a group of files."""
    cause, _, next_step = _WORDS[fault]
    return cause, next_step


def error_for(failed: Failed) -> MirrorError:
    """The error for an address that a run cannot do without. It omits the query, which may hold a token."""
    _, headline, advice = _WORDS[failed.fault]
    url = failed.request.url
    detail = f"{origin_of(url)}{path_of(url)}: {failed.detail or failed.fault}"
    has_no_server = failed.fault in _NO_SERVER or failed.explanation is _NO_TLS
    kind = NoServer if has_no_server else _KINDS.get(failed.fault, MirrorError)
    if failed.explanation:
        error = kind(*failed.explanation, detail)
    else:
        headline = headline.format(host=host_of(url), path=path_of(url))
        error = kind(headline, advice, detail, _REMEDIES.get(failed.fault))
    if isinstance(error, NoServer):
        error.origin = origin_of(url)
    return error


def _explain_tls(error: BaseException) -> Explanation | None:
    if isinstance(error, ssl.SSLCertVerificationError):
        code = getattr(error, "verify_code", None)
        return _NO_ISSUER if code in _NO_ISSUER_CODES else _OTHER_NAME if code in _OTHER_NAME_CODES else None
    return _HANDSHAKE_FAILURES.get(getattr(error, "reason", "")) if isinstance(error, ssl.SSLError) else None


def _causes(error: BaseException) -> Iterator[BaseException]:
    """From the outermost wrapper to the first cause."""
    cause: BaseException | None = error
    for _ in range(10):
        if cause is None:
            return
        yield cause
        wrapped = (argument for argument in cause.args if isinstance(argument, BaseException))
        cause = cause.__cause__ or next(wrapped, None)


def _fault_of(error: BaseException, connecting: bool) -> Fault | None:
    if isinstance(error, ssl.SSLCertVerificationError):
        expired = getattr(error, "verify_code", None) in _EXPIRED_CODES
        return Fault.CERTIFICATE_EXPIRED if expired else Fault.CERTIFICATE
    if isinstance(error, ssl.SSLError):
        hung_up = isinstance(error, ssl.SSLEOFError | ssl.SSLZeroReturnError)
        return Fault.CERTIFICATE if connecting and not hung_up else Fault.CUT_SHORT
    if isinstance(error, socket.gaierror):
        return Fault.NO_NETWORK if error.errno in _NO_NAME_SERVER else Fault.UNKNOWN_HOST
    if isinstance(error, TimeoutError | PoolTimeout):
        return Fault.TIMEOUT
    if isinstance(error, ConnectionRefusedError):
        return Fault.CONNECTION_REFUSED
    if isinstance(error, ConnectionError):
        return Fault.CUT_SHORT
    if isinstance(error, OSError) and error.errno in _NO_ROUTE:
        return Fault.NO_NETWORK
    return None
