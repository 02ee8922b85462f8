"""Calls to Dropbox with bounded retries. The SDK's own never end, and cannot be cancelled."""

import errno
import json
import random
import socket
import ssl
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import dropbox
import requests
from dropbox import exceptions
from requests.adapters import HTTPAdapter
from stone.backends.python_rsrc.stone_validators import ValidationError

from mirror_gui import __version__
from mirror_gui.destinations.dropbox_api import GRANT, failures
from mirror_gui.destinations.dropbox_api.failures import TRANSIENT, Refused, SignedOut, tags_of
from mirror_gui.destinations.protocol import SecretStore
from mirror_gui.errors import MirrorError, OfflineError
from mirror_gui.fetch.transport import Environment
from mirror_gui.progress import Monitor

T = TypeVar("T")
ATTEMPTS = 6
FIRST_WAIT = 1.0  # seconds, doubled each time
LONGEST_WAIT = 330  # Dropbox is known to ask for 300
TIMEOUT = (15, 100)  # to connect, and for each read
_LOOK_FOR_CANCEL_EVERY = 0.1
_NO_ROUTE = (errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTUNREACH)
_TRY_LATER = "Try again in a few minutes. What is already there is not sent again."
# What the SDK raises when a web page arrives in place of JSON.
_NOT_DROPBOX = (AssertionError, ValueError, KeyError, ValidationError)


@dataclass(frozen=True, slots=True)
class Grant:
    app_key: str
    refresh_token: str = field(repr=False)


class HashMismatch(Exception):
    """An upload or a download does not match its content hash."""


class Connection:
    """The SDK's client, for any number of threads. The sign-in is not asked for until the first call."""

    def __init__(self, grant: Callable[[], Grant | None], session: requests.Session, monitor: Monitor):
        self.monitor = monitor
        self._grant = grant
        self._session = session

    def call(self, work: Callable[[Any], T]) -> T:
        """Runs `work` with the SDK's client. It must be safe to repeat. Raises MirrorError or Cancelled."""
        client = self._client
        return with_retries(lambda: work(client), self.monitor)

    @contextmanager
    def uninterrupted(self) -> Iterator[None]:
        """Puts Cancel off, for calls that leave the copy broken if only some are made."""
        monitor = self.monitor
        monitor.check()
        self.monitor = Monitor()
        try:
            yield
        finally:
            self.monitor = monitor

    def outcome_of(self, launch: Any, check: Callable[[Any, str], Any]) -> Any:
        """Waits for a batch that Dropbox has chosen to do in the background."""
        if not launch.is_async_job_id():
            return launch
        job = launch.get_async_job_id()
        for number in range(200):
            self.monitor.sleep(FIRST_WAIT * min(3, (number + 1) / 4))
            if not (status := self.call(lambda client: check(client, job))).is_in_progress():
                return status
        raise MirrorError("Dropbox is taking too long over a change.", _TRY_LATER)

    @cached_property
    def _client(self) -> Any:
        if (grant := self._grant()) is None:
            raise SignedOut("Site Mirror is not signed in to Dropbox.")
        return dropbox.Dropbox(
            oauth2_refresh_token=grant.refresh_token,
            app_key=grant.app_key,
            session=self._session,
            timeout=TIMEOUT,
            max_retries_on_error=0,
            max_retries_on_rate_limit=0,
            user_agent=f"SiteMirror/{__version__}",
        )


def connect(secrets: SecretStore, monitor: Monitor) -> Connection:
    """A connection with the stored sign-in."""
    return Connection(lambda: _stored_grant(secrets), new_session(), monitor)


def _stored_grant(secrets: SecretStore) -> Grant | None:
    try:
        return Grant(**json.loads(secrets.get(GRANT) or ""))
    except (ValueError, TypeError):
        return None
    except MirrorError as locked:
        advice = (
            "Unlock it and try again. For a scheduled command, run: mirror-cli dropbox login --no-keyring"
        )
        headline = "The keyring that holds your Dropbox sign-in is locked, or cannot be reached."
        raise MirrorError(headline, advice, locked.detail) from None


def attempts(monitor: Monitor) -> Iterator[int]:
    """Counts attempts, and waits a little longer before each but the first."""
    for attempt in range(ATTEMPTS):
        if attempt:
            monitor.sleep(FIRST_WAIT * 2 ** (attempt - 1) * random.uniform(0.5, 1))
        yield attempt


def with_retries(work: Callable[[], T], monitor: Monitor) -> T:
    for attempt in attempts(monitor):
        try:
            return _unless_cancelled(work, monitor)
        except exceptions.RateLimitError as error:
            failure = MirrorError("Dropbox is asking Site Mirror to slow down.", _TRY_LATER, "HTTP 429")
            if (error.backoff or 0) > LONGEST_WAIT:
                break
            if attempt < ATTEMPTS - 1:
                monitor.report("Waiting, as Dropbox has asked")
                monitor.sleep(error.backoff or 0)
        except (exceptions.DropboxException, requests.RequestException, HashMismatch, *_NOT_DROPBOX) as error:
            failure = _transient_error(error)
            if isinstance(failure, OfflineError) and attempt:
                break
    raise failure


def _transient_error(error: Exception) -> MirrorError:
    """What to say if this goes on. Raises at once what asking again cannot mend.

    Details never quote a library's message, which could hold a token.
    """
    if isinstance(error, exceptions.AuthError):
        raise failures.sign_in_error(tags_of(error.error)) from None
    if isinstance(error, exceptions.ApiError):
        failures.stop_if_hopeless(tags := tags_of(error.error))
        if TRANSIENT.isdisjoint(tags):
            raise Refused(error.error, error.user_message_text or "") from None
        return MirrorError("Dropbox is too busy to take the changes.", _TRY_LATER, "/".join(tags))
    if isinstance(error, exceptions.InternalServerError):
        return MirrorError("Dropbox is having trouble.", _TRY_LATER, f"HTTP {error.status_code}")
    if isinstance(error, exceptions.HttpError):
        raise Refused(None, f"HTTP {error.status_code}") from None
    if isinstance(error, _NOT_DROPBOX):
        advice = (
            "If this network has a sign-in page, open a browser and sign in. A firewall may also do this."
        )
        return MirrorError("Something other than Dropbox answered.", advice, type(error).__name__)
    cause: BaseException = error
    while deeper := cause.__cause__ or cause.__context__:
        cause = deeper
    detail = type(cause).__name__
    if isinstance(cause, ssl.SSLCertVerificationError):
        advice = "Check this computer’s date, and whether the network wants you to sign in first."
        raise MirrorError("Dropbox’s security certificate could not be verified.", advice, detail) from None
    if isinstance(cause, socket.gaierror) or getattr(cause, "errno", None) in _NO_ROUTE:
        return OfflineError("Dropbox cannot be reached.", "This computer seems to be offline.", detail)
    return MirrorError("The connection to Dropbox keeps failing.", _TRY_LATER, detail)


def _unless_cancelled(work: Callable[[], T], monitor: Monitor) -> T:
    """Runs a request on a thread that Cancel can leave behind, since it cannot be interrupted."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    monitor.check()
    threading.Thread(target=run, name="dropbox", daemon=True).start()
    while not wait([future], _LOOK_FOR_CANCEL_EVERY).done:
        monitor.check()
    return future.result()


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


def new_session() -> requests.Session:
    """An HTTP session for the SDK, which trusts the certificates that the system trusts."""
    session = requests.Session()
    session.auth = lambda request: request  # or a .netrc entry would replace the token
    session.mount("https://", _TrustingAdapter(Environment().tls_context()))
    session.hooks["response"].append(_stop_at_plan_limit)
    return session


def _stop_at_plan_limit(response: requests.Response, **_options: object) -> None:
    """Raises if the plan forbids a call. The SDK would drop the tag that tells this answer from others."""
    if response.status_code == 403 and "json" in response.headers.get("Content-Type", ""):
        match answer := response.json():
            case {"error": {".tag": "invalid_account_type"}}:
                message = (answer.get("user_message") or {}).get("text", "")
                raise failures.plan_limit("/files/upload" in response.url, message)
