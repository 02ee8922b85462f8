"""Calls to a store, with bounded retries that can be cancelled."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
import urllib3
from botocore import exceptions
from botocore.parsers import ResponseParserError

from mirror_gui.destinations.remote import TRY_LATER, attempts, impostor, network_error, unless_cancelled
from mirror_gui.destinations.s3.client import new_client
from mirror_gui.destinations.s3.failures import DAMAGED, TRANSIENT, NotS3, Refused, stop_if_hopeless
from mirror_gui.destinations.s3.keys import Keys
from mirror_gui.errors import MirrorError, OfflineError, Remedy
from mirror_gui.fetch.auth import ProxyPasswords
from mirror_gui.progress import Monitor

T = TypeVar("T")
_NETWORK = (
    requests.RequestException,
    urllib3.exceptions.HTTPError,
    exceptions.ConnectionError,
    exceptions.HTTPClientError,
    exceptions.IncompleteReadError,
)
# What a status means where it comes with no body, and so with no code.
_BARE = {304: "NotModified", 412: "PreconditionFailed", 413: "EntityTooLarge", 501: "NotImplemented"}
_BARE_HEAD = _BARE | {301: "PermanentRedirect", 400: "BadRequest", 403: "AccessDenied", 404: "NoSuchKey"}


class Connection:
    """boto3's client for one bucket, for any number of threads. Keys are asked for at the first call."""

    def __init__(
        self,
        bucket: str,
        keys: Callable[[], Keys | None],
        monitor: Monitor,
        proxy_passwords: ProxyPasswords | None,
    ) -> None:
        self.bucket = bucket
        self.monitor = monitor
        self._keys = keys
        self._proxy_passwords = proxy_passwords

    def call(self, work: Callable[[Any], T]) -> T:
        """Runs `work` with the client. It must be safe to repeat. Raises MirrorError or Cancelled."""
        client = self._client
        for attempt in attempts(self.monitor):
            try:
                return unless_cancelled(lambda: work(client), self.monitor)
            except exceptions.ClientError as error:
                failure = self._transient_refusal(error)
            except (NotS3, ResponseParserError) as error:
                failure = impostor("an S3 store", type(error).__name__)
            except _NETWORK as error:
                failure = network_error(urlsplit(client.meta.endpoint_url).hostname or "S3", error)
                if isinstance(failure, OfflineError) and attempt:
                    break
            except exceptions.BotoCoreError as error:
                raise self._set_up_error(error) from None
        raise failure

    @property
    def endpoint(self) -> str:
        return str(self._client.meta.endpoint_url)

    @cached_property
    def _client(self) -> Any:
        keys = self._keys()
        try:
            return unless_cancelled(lambda: new_client(keys, self._proxy_passwords), self.monitor)
        except (exceptions.BotoCoreError, exceptions.ClientError, ValueError, OSError) as error:
            raise self._set_up_error(error) from None

    def _transient_refusal(self, error: Any) -> MirrorError:
        """What to say if this goes on. Raises at once what asking again cannot mend."""
        status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
        code = error.response.get("Error", {}).get("Code") or str(status)
        if error.operation_name.startswith("AssumeRole"):
            raise self._set_up_error(error) from None
        if code.isdigit():
            code = (_BARE_HEAD if error.operation_name.startswith("Head") else _BARE).get(status, code)
        stop_if_hopeless(code, self.bucket)
        if code in DAMAGED:
            return Refused(code, status)
        if code in TRANSIENT or status == 429 or (status >= 500 and status != 501):
            return MirrorError("The store is busy, or having trouble.", TRY_LATER, f"{code}, HTTP {status}")
        if code.isdigit():
            return impostor("an S3 store", f"HTTP {status}")
        raise Refused(code, status) from None

    def _set_up_error(self, error: Exception) -> MirrorError:
        """Names the fault by its class, since a message may quote a settings file."""
        if isinstance(error, exceptions.NoCredentialsError):
            headline = f"No credentials were found for the bucket “{self.bucket}”."
            advice = "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or give its keys."
            return MirrorError(headline, advice, remedy=Remedy.S3_KEYS)
        if isinstance(error, exceptions.ProfileNotFound):
            headline = "The AWS profile that is named in AWS_PROFILE does not exist."
        elif isinstance(error, exceptions.PartialCredentialsError):
            headline = "Only one half of the AWS keys is set."
        elif isinstance(error, exceptions.SSOError | exceptions.TokenRetrievalError):
            headline = "The sign-in to AWS is missing or has expired."
        else:
            headline = f"The credentials, region or endpoint for the bucket “{self.bucket}” cannot be used."
        advice = "Check the AWS_ variables and the files in ~/.aws, or the keys that you gave."
        return MirrorError(headline, advice, type(error).__name__)
