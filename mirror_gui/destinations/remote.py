"""What the backends that talk to a service have in common: HTTPS, waiting, Cancel and network errors."""

import errno
import random
import socket
import ssl
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import requests
from requests.adapters import HTTPAdapter

from mirror_gui.disk import write_atomically
from mirror_gui.errors import MirrorError, OfflineError
from mirror_gui.fetch.tls import tls_context
from mirror_gui.progress import Monitor

T = TypeVar("T")
ATTEMPTS = 6
FIRST_WAIT = 1.0  # seconds, doubled each time
TIMEOUT = (15, 100)  # to connect, and for each read
TRY_LATER = "Try again in a few minutes. What is already there is not sent again."
_NO_ROUTE = (errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTUNREACH)


def attempts(monitor: Monitor) -> Iterator[int]:
    """Counts attempts, and waits a little longer before each but the first."""
    for attempt in range(ATTEMPTS):
        if attempt:
            monitor.sleep(FIRST_WAIT * 2 ** (attempt - 1) * random.uniform(0.5, 1))
        yield attempt


def wait_to_poll(monitor: Monitor, polls_so_far: int) -> None:
    monitor.sleep(FIRST_WAIT * min(3, (polls_so_far + 1) / 4))


def unless_cancelled(work: Callable[[], T], monitor: Monitor) -> T:
    """Runs a request on a thread that Cancel can leave behind, since it cannot be interrupted."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    monitor.check()
    threading.Thread(target=run, name="request", daemon=True).start()
    return monitor.wait_for(future)


def network_error(service: str, error: Exception) -> MirrorError:
    """What to say if a connection goes on failing. Raises at once what asking again cannot mend.

    Details never quote a library's message, which could hold a token.
    """
    cause: BaseException = error
    while deeper := cause.__cause__ or cause.__context__:
        cause = deeper
    detail = type(cause).__name__
    if isinstance(cause, ssl.SSLCertVerificationError):
        advice = "Check this computer’s date, and whether the network wants you to sign in first."
        raise MirrorError(
            f"The security certificate of {service} could not be verified.", advice, detail
        ) from None
    if isinstance(error, requests.exceptions.ProxyError):
        advice = "Check this computer’s proxy settings, or ask whoever runs the network."
        return MirrorError(f"The proxy does not let Site Mirror through to {service}.", advice, detail)
    if isinstance(cause, socket.gaierror) or getattr(cause, "errno", None) in _NO_ROUTE:
        return OfflineError(f"{service} cannot be reached.", "This computer seems to be offline.", detail)
    return MirrorError(f"The connection to {service} keeps failing.", TRY_LATER, detail)


def impostor(service: str, detail: str) -> MirrorError:
    """The error for an answer that the service would not give, such as a web page."""
    advice = "If this network has a sign-in page, open a browser and sign in. A firewall may also do this."
    return MirrorError(f"Something other than {service} answered.", advice, detail)


def keep_record(file: Path, data: bytes) -> None:
    """Writes a cache file. It only saves calls, so a failure is no error."""
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, data)


def trusting_session(more_authorities: str = "") -> requests.Session:
    """An HTTP session that trusts what the system trusts, and the certificates in one more file."""
    context = tls_context()
    if more_authorities:
        with suppress(OSError):  # the server's certificate is then refused, and that is reported
            context.load_verify_locations(more_authorities)
    session = requests.Session()
    session.auth = lambda request: request  # or a .netrc entry would replace the token
    session.mount("https://", _TrustingAdapter(context))
    return session


class _TrustingAdapter(HTTPAdapter):
    """Checks certificates against one context, in place of the bundle that requests would load."""

    def __init__(self, context: ssl.SSLContext) -> None:
        self._context = context
        super().__init__()

    def build_connection_pool_key_attributes(self, *arguments: Any, **options: Any) -> Any:
        host, _ = super().build_connection_pool_key_attributes(*arguments, **options)
        return host, {"ssl_context": self._context, "cert_reqs": "CERT_REQUIRED"}

    def cert_verify(self, *_arguments: Any, **_options: Any) -> None:
        """Does nothing, since the pool has the context already."""
