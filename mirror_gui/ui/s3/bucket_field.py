"""The field for a folder in an S3 bucket."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mirror_gui.app.places import place_of
from mirror_gui.app.s3 import forget_keys, s3_parts, s3_place, saved_keys, suggested_s3_folder
from mirror_gui.errors import UsageError
from mirror_gui.ui.s3.keys_dialog import S3KeysDialog
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import IconLabel, Label, button, quiet_button
from mirror_gui.ui.widgets.dialogs import confirm, show_error
from mirror_gui.ui.widgets.forms import line_edit
from mirror_gui.ui.widgets.layouts import column, row
from mirror_gui.ui.workspace import Workspace


class BucketField(QWidget):
    """A bucket, a folder in it, and whether its keys have been given."""

    changed = Signal()
    chosen = Signal()  # The user has changed the folder.

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.bucket = line_edit(self.tr("Bucket"), example=self.tr("Bucket"))
        self.folder = line_edit(self.tr("Folder in the bucket"), example=self.tr("Folder in the bucket"))
        self._icon = IconLabel("lock")
        self.state = Label(wrap=True)
        self.where_kept = Label(
            self.tr("The keys are kept in a file that only you can read, not in a keyring."),
            "muted",
            wrap=True,
        )
        self.keys_button = button("", self._ask_for_keys)
        self.forget_button = quiet_button(self.tr("Forget…"), self._offer_to_forget)
        for each in (self.keys_button, self.forget_button):
            each.setAutoDefault(False)
        keys = row(self._icon, self.state, self.forget_button, self.keys_button, grow=self.state)
        self.setLayout(
            column(row(self.bucket, Label("/"), self.folder), keys, self.where_kept, spacing=Space.S)
        )
        self.setFocusProxy(self.bucket)
        self.bucket.textChanged.connect(self._refresh)
        self.bucket.textEdited.connect(self._split_pasted)
        self.folder.textEdited.connect(self.chosen)
        for edit in (self.bucket, self.folder):
            edit.textChanged.connect(self.changed)

    def place(self) -> str:
        return s3_place(self.bucket.text(), self.folder.text())

    def take(self, place: str) -> bool:
        """Shows a place if it is of this kind. Returns whether it is."""
        if parts := s3_parts(place):
            self.bucket.setText(parts[0])
            self.folder.setText(parts[1])
        return bool(parts)

    def suggest(self, name: str) -> None:
        self.folder.setText(suggested_s3_folder(self._workspace.app, name))

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _split_pasted(self, text: str) -> None:
        """Spreads a whole place over both fields."""
        if (parts := s3_parts(s3_place(text))) and parts[1]:
            self.take(s3_place(text))
            self.folder.setFocus()
            self.chosen.emit()

    def _refresh(self, _result: object = None) -> None:
        saved = saved_keys(self._workspace.app, self.place())
        self._icon.set_icon("good" if saved else "lock")
        if saved:
            self.state.setText(self.tr("Keys saved for {store}").format(store=saved.endpoint or "Amazon S3"))
        else:
            self.state.setText(self.tr("No keys for this bucket yet"))
        self.keys_button.setText(self.tr("Change keys…") if saved else self.tr("Enter keys…"))
        self.keys_button.setEnabled(bool(self.bucket.text().strip()))
        self.forget_button.setVisible(bool(saved))
        self.where_kept.setVisible(bool(saved and saved.private_file))

    def _ask_for_keys(self) -> None:
        try:
            dialog = S3KeysDialog(self._workspace, place_of(self.place()), self)
        except UsageError as error:
            show_error(self, error)
            return
        dialog.accepted.connect(self._refresh)
        dialog.open()

    def _offer_to_forget(self) -> None:
        app, bucket = self._workspace.app, self.bucket.text()
        confirm(
            self,
            self.tr("Forget the keys to this bucket?"),
            self.tr("Its copies stay there, but are not updated until you enter keys again."),
            self.tr("Forget keys"),
            lambda: self._workspace.query(self, lambda _: forget_keys(app, bucket), self._refresh),
        )
