"""Getting a lasting sign-in with PKCE, which needs no app secret, and revoking it."""

from collections.abc import Sequence
from contextlib import suppress

import requests
from dropbox import DropboxOAuth2FlowNoRedirect
from dropbox.exceptions import InternalServerError

from mirror_gui.destinations.dropbox_api.connection import (
    Connection,
    Grant,
    new_session,
    with_retries,
)
from mirror_gui.destinations.dropbox_api.failures import SignedOut
from mirror_gui.destinations.protocol import SecretStore
from mirror_gui.destinations.remote import TIMEOUT
from mirror_gui.errors import MirrorError, UsageError
from mirror_gui.progress import Monitor


class Authorisation:
    """One sign-in. The code is pasted, not redirected, so the browser may be on another computer."""

    def __init__(self, app_key: str, scopes: Sequence[str], secrets: SecretStore) -> None:
        self._app_key = app_key
        self._session = new_session(secrets)
        self._flow = DropboxOAuth2FlowNoRedirect(
            app_key, use_pkce=True, token_access_type="offline", scope=list(scopes), timeout=TIMEOUT
        )
        self._flow.requests_session = self._session
        self.address: str = self._flow.start()

    def finish(self, code: str, monitor: Monitor) -> tuple[Grant, str, str]:
        """Exchanges the code. Returns the grant, and the account's name and e-mail address."""
        if not code.strip():
            raise UsageError(
                "No code was given.", "Paste the code that Dropbox shows after you choose Allow."
            )
        grant = Grant(self._app_key, with_retries(lambda: self._exchange(code.strip()), monitor))
        connection = Connection(lambda: grant, self._session, monitor)
        account = connection.call(lambda api: api.users_get_current_account())
        return grant, account.name.display_name, account.email

    def _exchange(self, code: str) -> str:
        try:
            return str(self._flow.finish(code).refresh_token)
        except requests.HTTPError as error:
            status = error.response.status_code
            if status >= 500 or status == 429:
                raise InternalServerError(None, status, "") from None
            advice = (
                "Copy all of it. A code works once and only for a few minutes, so you may need a new one."
            )
            raise MirrorError("Dropbox did not accept that code.", advice, f"HTTP {status}") from None


def revoke_grant(connection: Connection) -> None:
    with suppress(SignedOut):  # it has been revoked already
        connection.call(lambda api: api.auth_token_revoke())
