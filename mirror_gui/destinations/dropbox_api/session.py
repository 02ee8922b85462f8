"""The HTTP session that Dropbox's SDK is given."""

import ssl
from typing import Any

import requests
from requests.adapters import HTTPAdapter

from mirror_gui.destinations.dropbox_api import failures


class _TrustingAdapter(HTTPAdapter):
    """Checks certificates against one context, in place of the bundle that requests would load."""

    def __init__(self, context: ssl.SSLContext) -> None:
        self._context = context
        super().__init__()

    def build_connection_pool_key_attributes(self, *arguments: Any, **options: Any) -> Any:
        host, _ = super().build_connection_pool_key_attributes(*arguments, **options)
        return host, {"ssl_context": self._context, "cert_reqs": "CERT_REQUIRED"}

    def cert_verify(self, *_arguments: Any, **_options: Any) -> None:
        """The pool has been told already."""


def session_trusting(context: ssl.SSLContext) -> requests.Session:
    session = requests.Session()
    session.auth = lambda request: request  # or a .netrc entry would replace the token
    session.mount("https://", _TrustingAdapter(context))
    session.hooks["response"].append(_stop_at_plan_limit)
    return session


def _stop_at_plan_limit(response: requests.Response, **_options: object) -> None:
    """The SDK would drop the tag that tells this answer from others."""
    if response.status_code == 403 and "json" in response.headers.get("Content-Type", ""):
        match answer := response.json():
            case {"error": {".tag": "invalid_account_type"}}:
                message = (answer.get("user_message") or {}).get("text", "")
                raise failures.plan_limit("/files/upload" in response.url, message)
