"""Choosing a bucket and giving its keys. The store is moto's."""

import os
from collections.abc import Iterator
from contextlib import closing
from unittest.mock import patch

from PySide6.QtWidgets import QWidget

from mirror_gui.app.sites import change_folder
from mirror_gui.ui.s3.keys_dialog import S3KeysDialog
from mirror_gui.ui.settings.dialogs import SettingsDialog
from tests.support.s3_store import KEY_ID, SECRET, Server, environment
from tools.screenshots.stage import Stage


def scenes(stage: Stage) -> Iterator[tuple[str, QWidget]]:
    with patch.dict(os.environ, environment(stage.folder)), closing(Server()) as server:
        store, window = server.new_store(), stage.window()
        window.begin_adding()
        field = window.add_page.website.place
        field.in_bucket.click()
        field.s3.bucket.insert(store.bucket)
        yield "s3-add", window

        field.s3.keys_button.click()
        [dialog] = field.findChildren(S3KeysDialog)
        yield "s3-keys", dialog
        dialog.key_id.setText("AKIDMISTYPED")
        dialog.secret.setText(SECRET)
        dialog.endpoint.setText(store.endpoint)
        dialog.save_button.click()
        yield "s3-keys-refused", dialog
        dialog.key_id.setText(KEY_ID)
        dialog.save_button.click()
        stage.settle()

        site = change_folder(stage.workspace.app, stage.sample(), f"s3://{store.bucket}/sales/media-kit")
        settings = SettingsDialog(stage.workspace, site, window)
        yield "s3-settings", settings
        settings.close()
