"""What the dialogs that talk to Dropbox have in common."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLayout, QWidget

from mirror_gui.errors import MirrorError
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label
from mirror_gui.ui.widgets.dialogs import show_error
from mirror_gui.ui.widgets.layouts import column
from mirror_gui.ui.widgets.notices import Banner
from mirror_gui.ui.workspace import Workspace

WIDTH_IN_LINES = 34


class DropboxDialog(QDialog):
    """Steps in a column of fixed width, and a banner for how they went. Closing it stops its work."""

    def __init__(self, workspace: Workspace, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.banner = Banner()
        self.box = QDialogButtonBox()
        self.box.rejected.connect(self.reject)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def step(self, words: str, *parts: QWidget | QLayout) -> QLayout:
        return column(Label(words, "strong", wrap=True), *parts, spacing=Space.S)

    def lay_out(self, title: str, *parts: QWidget | QLayout) -> None:
        self.setWindowTitle(title)
        heading = Label(title, "heading", wrap=True)
        heading.setFixedWidth(WIDTH_IN_LINES * self.fontMetrics().height())
        whole = column(heading, *parts, self.box, spacing=Space.L, margin=Space.XL)
        whole.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(whole)

    def tell_of(self, error: Exception, banner: Banner) -> None:
        if isinstance(error, MirrorError):
            banner.tell("warning", str(error))
        else:
            banner.hide()
            show_error(self, error)

    def done(self, result: int) -> None:
        self.workspace.drop_query(self)
        super().done(result)
