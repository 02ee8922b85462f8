"""Turns what sockets, TLS and servers report into faults, by type and number and never by wording."""

import errno
import socket
import ssl
from collections.abc import Iterator

from urllib3.exceptions import TimeoutError as PoolTimeout

from mirror_gui.sync.fetch.messages import Explanation, Fault

# "Certificate has expired" in OpenSSL, Windows and macOS.
_EXPIRED_CODES = frozenset({10, 0x800B0101, -67818})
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


class Trouble(Exception):
    """Ends one attempt. Not an OSError, so it passes through urllib3 and is never taken for a full disk."""

    def __init__(
        self,
        fault: Fault,
        detail: str = "",
        *,
        unreached: bool = False,
        retry_after: float | None = None,
        explanation: Explanation | None = None,
    ) -> None:
        super().__init__(fault, detail)
        self.fault = fault
        self.detail = detail
        self.unreached = unreached  # the host as a whole seems to be at fault, not this one address
        self.retry_after = retry_after
        self.explanation = explanation


def trouble_from_status(status: int, retry_after: float | None) -> Trouble:
    other = Fault.SERVER_ERROR if 500 <= status < 600 else Fault.FORBIDDEN
    fault = _STATUS_FAULTS.get(status, other)
    return Trouble(fault, f"HTTP {status}", retry_after=retry_after if fault is Fault.BUSY else None)


def trouble_from_error(error: BaseException, *, connecting: bool = False) -> Trouble:
    """The detail is the system's own wording only: library messages can quote addresses and passwords."""
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, Trouble):
            return cause
    for cause in reversed(causes):
        if fault := _fault_of(cause, connecting):
            wording = getattr(cause, "verify_message", None) or getattr(cause, "strerror", None)
            return Trouble(fault, wording or type(cause).__name__, unreached=connecting)
    fault = Fault.CONNECTION_REFUSED if connecting else Fault.CUT_SHORT
    return Trouble(fault, type(causes[-1]).__name__, unreached=connecting)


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
