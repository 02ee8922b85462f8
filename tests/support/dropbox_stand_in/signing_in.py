"""Signing in to the stand-in as a user would."""

from mirror_gui.app import dropbox_account
from mirror_gui.progress import Monitor
from tests.support.dropbox_stand_in.account import APP_KEY


def sign_in(app, stand_in, use_keyring=True):
    dropbox_account.set_app_key(app, APP_KEY)
    pending = dropbox_account.PendingSignIn(app)
    return pending.finish(stand_in.allow(pending.address), Monitor(), use_keyring)
