"""A dialog that saves in the background, and stays open to say why if it cannot."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLayout, QWidget

from mirror_gui.errors import MirrorError
from mirror_gui.model.site import Site
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets import Banner, button, column, primary_button, tell
from mirror_gui.ui.workspace import Workspace


class FormDialog(QDialog):
    saved = Signal(object)  # The site as it now is.

    def __init__(self, workspace: Workspace, site: Site, parent: QWidget | None, title: str, action: str):
        super().__init__(parent)
        self.workspace = workspace
        self.site = site
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.trouble = Banner()
        self.save_button = primary_button(action, self._save)
        self.buttons = QDialogButtonBox()
        self.buttons.addButton(self.save_button, QDialogButtonBox.ButtonRole.AcceptRole)
        self.buttons.addButton(button(self.tr("Cancel")), QDialogButtonBox.ButtonRole.RejectRole)
        self.buttons.rejected.connect(self.reject)

    def set_body(self, body: QWidget | QLayout) -> None:
        self.setLayout(column(body, self.trouble, self.buttons, margin=Space.XL))
        self.save_button.setDefault(True)

    def prepare(self) -> Callable[[], str]:
        """Reads the fields, and returns the work that saves them, which may have a notice for the user."""
        raise NotImplementedError

    def _save(self) -> None:
        try:
            work = self.prepare()
        except MirrorError as error:
            self._failed(error)
            return
        self.save_button.setEnabled(False)
        self.workspace.query(self, lambda _: work(), self._saved, self._failed, "save")

    def _saved(self, notice: str) -> None:
        self.workspace.site_changed.emit(self.site.id)
        self.accept()
        self.saved.emit(self.workspace.app.sites.get(self.site.id))
        if notice:
            tell(self.parentWidget(), "lock", self.tr("Saved."), notice)

    def _failed(self, error: Exception) -> None:
        self.save_button.setEnabled(True)
        if isinstance(error, MirrorError):
            self.trouble.tell("bad", str(error))
        else:
            self.workspace.show_error(error)
