"""Calls to Dropbox with bounded retries. The SDK's own never end, and cannot be cancelled."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import dropbox
import requests
from dropbox import exceptions
from dropbox.common import PathRoot
from stone.backends.python_rsrc.stone_validators import ValidationError

from mirror_gui import __version__
from mirror_gui.destinations.dropbox_api import GRANT, failures
from mirror_gui.destinations.dropbox_api.failures import (
    TRANSIENT,
    JobLost,
    NoTeamSpace,
    Refused,
    SignedOut,
    tags_of,
)
from mirror_gui.destinations.protocol import SecretStore
from mirror_gui.destinations.remote import (
    ATTEMPTS,
    TIMEOUT,
    TRY_LATER,
    attempts,
    impostor,
    network_error,
    unless_cancelled,
    wait_to_poll,
)
from mirror_gui.destinations.session import service_session
from mirror_gui.errors import MirrorError, OfflineError
from mirror_gui.progress import Monitor

T = TypeVar("T")
LONGEST_WAIT = 330  # seconds; Dropbox is known to ask for 300
_CATCH_ALL = re.compile(rb'("(?:\.tag|error)"\s*:\s*)"other"')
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

    def __init__(
        self,
        grant: Callable[[], Grant | None],
        session: requests.Session,
        monitor: Monitor,
        in_team_space: bool = False,
    ):
        self.in_team_space = in_team_space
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
        """Waits for a batch that Dropbox has chosen to do in the background. Raises JobLost."""
        if not launch.is_async_job_id():
            return launch
        job = launch.get_async_job_id()

        def poll(client: Any) -> Any:
            try:
                return check(client, job)
            except exceptions.ApiError as error:  # asking about that job again would not help
                raise JobLost(error.error) from None

        for number in range(200):
            wait_to_poll(self.monitor, number)
            if not (status := self.call(poll)).is_in_progress():
                return status
        raise MirrorError("Dropbox is taking too long over a change.", TRY_LATER)

    @property
    def namespace(self) -> str:
        """The id of what paths start from, or "" for the member's own folder."""
        return str(self.team_root.root_namespace_id) if self.in_team_space else ""

    @cached_property
    def team_root(self) -> Any:
        """The SDK's RootInfo. Each job asks, since it changes when a team is reorganised."""
        client = self._home_client
        root = with_retries(client.users_get_current_account, self.monitor).root_info
        if root.root_namespace_id == root.home_namespace_id:
            raise NoTeamSpace(
                "This Dropbox account has no team space.",
                "Check that it is the work account. Team folders among its own are reached with dropbox:/",
            )
        return root

    @cached_property
    def _client(self) -> Any:
        if not self.in_team_space:
            return self._home_client
        return self._home_client.with_path_root(PathRoot.root(self.namespace))

    @cached_property
    def _home_client(self) -> Any:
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


def connect(secrets: SecretStore, monitor: Monitor, in_team_space: bool = False) -> Connection:
    """A connection with the stored sign-in. Paths start from the member's own folder, or the team space."""
    return Connection(lambda: _stored_grant(secrets), new_session(secrets), monitor, in_team_space)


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


def with_retries(work: Callable[[], T], monitor: Monitor) -> T:
    for attempt in attempts(monitor):
        try:
            return unless_cancelled(work, monitor)
        except exceptions.RateLimitError as error:
            failure = MirrorError("Dropbox is asking Site Mirror to slow down.", TRY_LATER, "HTTP 429")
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
    """What to say if this goes on. Raises at once what asking again cannot mend."""
    if isinstance(error, exceptions.AuthError):
        raise failures.sign_in_error(error.error) from None
    if isinstance(error, exceptions.ApiError):
        failures.stop_if_hopeless(tags := tags_of(error.error))
        if TRANSIENT.isdisjoint(tags):
            raise Refused(error.error, error.user_message_text or "") from None
        return MirrorError("Dropbox is too busy to take the changes.", TRY_LATER, "/".join(tags))
    if isinstance(error, exceptions.InternalServerError):
        return MirrorError("Dropbox is having trouble.", TRY_LATER, f"HTTP {error.status_code}")
    if isinstance(error, exceptions.BadInputError):
        raise failures.bad_request(str(error.message)) from None
    if isinstance(error, exceptions.PathRootError):
        advice = "Sync again. If this account has left the team, choose another folder."
        raise MirrorError(
            "The Dropbox team space has changed.", advice, "/".join(tags_of(error.error))
        ) from None
    if isinstance(error, exceptions.HttpError):
        raise Refused(None, detail=f"HTTP {error.status_code}") from None
    if isinstance(error, _NOT_DROPBOX):
        return impostor("Dropbox", type(error).__name__)
    return network_error("Dropbox", error)


def new_session(secrets: SecretStore) -> requests.Session:
    """An HTTP session for the SDK."""
    session = service_session(secrets.proxy_passwords)
    session.hooks["response"] += [_stop_if_forbidden, _rename_catch_all]
    return session


def _stop_if_forbidden(response: requests.Response, **_options: object) -> None:
    """Raises if the plan or the team forbids a call. The SDK would drop the tag that says so."""
    if response.status_code == 403 and _is_json(response):
        match answer := response.json():
            case {"error": {".tag": str(tag)}}:
                message = (answer.get("user_message") or {}).get("text", "")
                if tag == "invalid_account_type":
                    raise failures.plan_limit("/files/upload" in response.url, message)
                raise failures.forbidden(f"{tag} {message}".strip())


def _rename_catch_all(response: requests.Response, **_options: object) -> None:
    """Makes the tag "other" readable. The SDK rejects it as malformed, but reads an unknown tag as it."""
    if _is_json(response) and "Dropbox-API-Result" not in response.headers:
        response._content = _CATCH_ALL.sub(rb'\1"unspecified"', response.content)


def _is_json(response: requests.Response) -> bool:
    return "json" in response.headers.get("Content-Type", "")
