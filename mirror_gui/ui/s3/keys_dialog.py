"""The dialog that takes the keys to a bucket."""

from PySide6.QtWidgets import QDialogButtonBox, QLineEdit, QWidget

from mirror_gui.app.s3 import s3_parts, save_keys, saved_keys
from mirror_gui.ui.service_dialog import ServiceDialog
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label, button, primary_button
from mirror_gui.ui.widgets.forms import labelled
from mirror_gui.ui.widgets.layouts import row
from mirror_gui.ui.workspace import Workspace


class S3KeysDialog(ServiceDialog):
    """It is accepted once the store has accepted the keys and they are saved. Saved keys are never shown."""

    def __init__(self, workspace: Workspace, place: str, parent: QWidget | None = None) -> None:
        super().__init__(workspace, parent)
        self._place = place
        saved = saved_keys(workspace.app, place)
        self.key_id = QLineEdit()
        self.secret = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.endpoint = QLineEdit(
            saved.endpoint if saved else "", placeholderText=self.tr("Empty for Amazon S3")
        )
        self.region = QLineEdit(saved.region if saved else "", placeholderText=self.tr("Usually not needed"))
        self.save_button = primary_button(self.tr("Save keys"), self._save)
        self.box.addButton(self.save_button, QDialogButtonBox.ButtonRole.ActionRole)
        self.box.addButton(button(self.tr("Cancel")), QDialogButtonBox.ButtonRole.RejectRole)
        bucket, _ = s3_parts(place) or ("", "")
        about = self.tr("The bucket’s administrator has them. They are used for every copy in this bucket.")
        self.lay_out(
            self.tr("Keys for the bucket “{name}”").format(name=bucket),
            Label(about, "muted", wrap=True),
            row(
                labelled(self.tr("Access key ID"), self.key_id),
                labelled(self.tr("Secret access key"), self.secret),
                spacing=Space.L,
            ),
            row(
                labelled(self.tr("Endpoint of a compatible store"), self.endpoint),
                labelled(self.tr("Region"), self.region),
                spacing=Space.L,
            ),
            self.banner,
        )
        self.key_id.setFocus()
        for field in (self.key_id, self.secret):
            field.textChanged.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        self.save_button.setEnabled(bool(self.key_id.text().strip() and self.secret.text().strip()))

    def _save(self) -> None:
        app, place = self.workspace.app, self._place
        key_id, secret, endpoint, region = (
            each.text() for each in (self.key_id, self.secret, self.endpoint, self.region)
        )
        self.save_button.setEnabled(False)
        self.banner.tell("info", self.tr("Trying the keys…"), icon_name="working")
        self.workspace.query(
            self,
            lambda monitor: save_keys(app, place, key_id, secret, endpoint, region, monitor),
            lambda _: self.accept(),
            self._failed,
        )

    def _failed(self, error: Exception) -> None:
        self.tell_of(error, self.banner)
        self._enable()
