"""Signing in to Dropbox and out again. Only the functions that talk to Dropbox load its SDK."""

import json
import os
import re
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

import platformdirs

from mirror_gui.app.app import App
from mirror_gui.destinations.dropbox_api import GRANT
from mirror_gui.destinations.dropbox_api.place import records_folder
from mirror_gui.errors import UsageError
from mirror_gui.home import own_home
from mirror_gui.progress import Monitor
from mirror_gui.store.jsonfile import JsonFile

APP_KEY_VARIABLE = "MIRROR_GUI_DROPBOX_APP_KEY"
APP_CONSOLE = "https://www.dropbox.com/developers/apps"
# An administrator switches these on for the app key, and each sign-in asks for them.
SCOPES = (
    "account_info.read",
    "files.metadata.read",
    "files.content.read",
    "files.content.write",
    "sharing.read",
    "sharing.write",
)
_APP_KEY = "dropbox_app_key"


@dataclass(frozen=True, slots=True)
class Account:
    name: str
    email: str
    private_file: Path | None  # where the sign-in is kept, if not in the keyring


def app_key(app: App) -> str:
    """The user's own setting, or else what an administrator has preset. Empty if there is neither."""
    if key := app.preferences.get(_APP_KEY) or os.environ.get(APP_KEY_VARIABLE):
        return str(key).strip()
    try:
        return preset_file(app).read_text("utf-8-sig").strip()
    except (OSError, ValueError):
        return ""


def preset_file(app: App) -> Path:
    folder = app.home if own_home() else platformdirs.site_config_path("SiteMirror", appauthor=False)
    return folder / "dropbox-app-key.txt"


def set_app_key(app: App, key: str) -> None:
    """Stores the user's app key. An empty one goes back to the preset."""
    app.preferences.set(_APP_KEY, _checked_key(key) if key.strip() else None)


def account(app: App) -> Account | None:
    """Who is signed in. It asks neither Dropbox nor the keyring."""
    known = _details(app.home).get("account")
    if not (known and app.secrets.has(GRANT)):
        return None
    private_file = app.secrets.private_file if app.secrets.is_in_file(GRANT) else None
    return Account(known["name"], known["email"], private_file)


class PendingSignIn:
    """A sign-in under way. The user opens `address`, allows the app, and brings back Dropbox's code."""

    def __init__(self, app: App) -> None:
        if not (key := app_key(app)):
            raise UsageError(
                "Signing in to Dropbox needs an app key, and none is set.",
                f"Ask your administrator for it, or make one at {APP_CONSOLE}. Give it with --app-key.",
            )
        from mirror_gui.destinations.dropbox_api.authorisation import Authorisation

        self._app = app
        self._authorisation = Authorisation(_checked_key(key), SCOPES, app.secrets)
        self.address = self._authorisation.address

    def finish(self, code: str, monitor: Monitor, use_keyring: bool = True) -> Account:
        grant, name, email = self._authorisation.finish(code, monitor)
        app = self._app
        in_keyring = app.secrets.set(GRANT, json.dumps(asdict(grant)), use_keyring)
        shutil.rmtree(records_folder(app.home), ignore_errors=True)  # they may be another account's
        _details(app.home).set("account", {"name": name, "email": email})
        return Account(name, email, None if in_keyring else app.secrets.private_file)


def sign_out(app: App, monitor: Monitor, revoke: bool = True) -> None:
    """Revokes and forgets the sign-in. If it cannot be revoked it is kept, so the user can try again."""
    if revoke and app.secrets.has(GRANT):
        from mirror_gui.destinations.dropbox_api.authorisation import revoke_grant
        from mirror_gui.destinations.dropbox_api.connection import connect

        revoke_grant(connect(app.secrets, monitor))
    app.secrets.delete(GRANT)
    _details(app.home).set("account", None)
    shutil.rmtree(records_folder(app.home), ignore_errors=True)


def _checked_key(key: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9]{8,40}", key.strip()):
        advice = "It is a short run of letters and digits, shown as “App key” in Dropbox’s App Console."
        raise UsageError("That is not a Dropbox app key.", advice)
    return key.strip()


def _details(home: Path) -> JsonFile:
    return JsonFile(home / "dropbox-account.json")
