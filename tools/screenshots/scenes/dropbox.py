"""Choosing Dropbox, signing in, and sharing. Dropbox is the tests' stand-in."""

import json
import os
from collections.abc import Iterator
from unittest.mock import patch

from PySide6.QtWidgets import QDialog, QWidget

from mirror_gui.app.sites import change_folder
from mirror_gui.ui.dropbox.account import DropboxSignInDialog
from mirror_gui.ui.dropbox.share import ShareDialog
from mirror_gui.ui.place_field import PlaceField
from mirror_gui.ui.settings.dialogs import SettingsDialog
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label
from mirror_gui.ui.widgets.dialogs import MessageDialog
from mirror_gui.ui.widgets.layouts import column
from tests.support.dropbox_stand_in.account import APP_KEY
from tests.support.dropbox_stand_in.server import Server, StandIn
from tests.support.dropbox_stand_in.wire import refusal, tag
from tools.screenshots.stage import Stage

Scenes = Iterator[tuple[str, QWidget]]


def scenes(stage: Stage) -> Scenes:
    client, record = stage.folder / "Dropbox", stage.workspace.app.home / ".dropbox" / "info.json"
    client.mkdir()
    record.parent.mkdir()
    record.write_text(json.dumps({"personal": {"path": str(client)}}))
    site = change_folder(stage.workspace.app, stage.sample(), str(client / "Media Kit"))
    yield "dropbox-share-by-hand", ShareDialog(stage.workspace, site)

    authority = stage.folder / "authority.pem"
    with Server() as server, patch.dict(os.environ, server.environment, SSL_CERT_FILE=str(authority)):
        server.start(authority)
        addresses: list[str] = []
        try:
            with patch.object(stage.workspace, "open_url", addresses.append):
                yield from _signing_in(stage, server.stand_in, addresses)
                yield from _sharing(stage, server.stand_in)
                yield from _in_a_team(stage, server.stand_in)
        finally:
            server.shutdown()


def _signing_in(stage: Stage, stand_in: StandIn, addresses: list[str]) -> Scenes:
    field, form = PlaceField(stage.workspace), QDialog()
    form.setLayout(column(Label("Keep the copy in", "strong"), field, spacing=Space.S, margin=Space.XL))
    form.setFixedWidth(620)
    field.suggest("Price list")
    next(iter(field.in_client)).click()
    form.resize(620, form.heightForWidth(620))
    yield "dropbox-place-in-client", form
    form.hide()

    dialog = DropboxSignInDialog(stage.workspace)
    yield "dropbox-sign-in-first", dialog
    dialog.key_edit.insert(APP_KEY)
    dialog.open_button.click()
    stage.settle()
    dialog.close()
    dialog = DropboxSignInDialog(stage.workspace)
    dialog.open_button.click()
    stage.settle()
    dialog.code_edit.setText("half a code")
    dialog.sign_in_button.click()
    yield "dropbox-sign-in-wrong-code", dialog
    dialog.code_edit.setText(stand_in.allow(addresses[-1]))
    dialog.sign_in_button.click()
    stage.settle()
    field.through_api.click()
    stage.settle()
    form.resize(620, form.heightForWidth(620))
    yield "dropbox-place-through-api", form


def _in_a_team(stage: Stage, stand_in: StandIn) -> Scenes:
    stand_in.join_team()
    [site] = stage.workspace.app.sites.all()
    site = change_folder(stage.workspace.app, site, "dropbox-team:/Sales/Media Kit")
    stage.sync(site)
    settings = SettingsDialog(stage.workspace, site, None)
    yield "dropbox-team-settings", settings
    settings.close()
    dialog = ShareDialog(stage.workspace, site)
    dialog.emails_edit.setText("ann@example.com")
    dialog.invite_button.click()
    yield "dropbox-team-share", dialog
    dialog.close()


def _sharing(stage: Stage, stand_in: StandIn) -> Scenes:
    site = change_folder(stage.workspace.app, stage.workspace.app.sites.all()[0], "dropbox:/Sales/Media Kit")
    stage.sync(site)
    dialog = ShareDialog(stage.workspace, site)
    yield "dropbox-share", dialog
    stand_in.inject("sharing/add_folder_member", refusal(tag("insufficient_plan")))
    dialog.emails_edit.setText("ann@example.com, bo@example.com")
    dialog.invite_button.click()
    yield "dropbox-share-refused", dialog
    dialog.link_button.click()
    [question] = dialog.findChildren(MessageDialog)
    yield "dropbox-link-warning", question
    question.accept()
    yield "dropbox-link", dialog
    dialog.close()
