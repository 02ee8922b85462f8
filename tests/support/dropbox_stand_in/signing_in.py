"""Signing in to the stand-in as a user would."""

from mirror_gui.app.dropbox import account
from mirror_gui.progress import Monitor
from tests.support.dropbox_stand_in.account import APP_KEY


def sign_in(app, stand_in, use_keyring=True):
    account.set_app_key(app, APP_KEY)
    pending = account.PendingSignIn(app)
    return pending.finish(stand_in.allow(pending.address), Monitor(), use_keyring)
