"""Questions, errors, and the system's dialogs for files and folders.

They return at once and answer through a callback, so no event loop is nested.
"""

import traceback
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QLayout, QPushButton, QWidget

from mirror_gui import __version__
from mirror_gui.app.logs import without_secrets
from mirror_gui.errors import MirrorError, OfflineError
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import IconLabel, Label, OnClick, button, primary_button
from mirror_gui.ui.widgets.layouts import STRETCH, column, row
from mirror_gui.ui.widgets.notices import Details
from mirror_gui.ui.wording import tr

_Role = QDialogButtonBox.ButtonRole
_parentless: set[QDialog] = set()  # Nothing else keeps these alive while they are open.


class MessageDialog(QDialog):
    """An icon, a headline and sentences over a row of buttons. It deletes itself when closed.

    `body` is the layout under the headline, `labels` hold the words, and `buttons` are found by their words.
    """

    def __init__(self, parent: QWidget | None, icon_name: str, headline: str, *sentences: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Site Mirror"))
        self.setAccessibleName(headline)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.labels = [Label(headline, "heading", wrap=True, selectable=True)]
        self.labels += [Label(each, wrap=True, selectable=True) for each in sentences if each]
        for label in self.labels:
            label.setFixedWidth(28 * self.fontMetrics().height())
        self.buttons: dict[str, QPushButton] = {}
        self.body = column(*self.labels, spacing=Space.S)
        self._box = QDialogButtonBox()
        self._box.accepted.connect(self.accept)
        self._box.rejected.connect(self.reject)
        message = row(column(IconLabel(icon_name, 32), STRETCH), self.body, spacing=Space.L)
        whole = column(message, self._box, spacing=Space.XL, margin=Space.XL)
        whole.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(whole)

    def add_button(self, made: QPushButton, role: QDialogButtonBox.ButtonRole) -> QPushButton:
        self._box.addButton(made, role)
        self.buttons[made.text()] = made
        return made

    def ask(self, default: QPushButton) -> None:
        default.setDefault(True)
        default.setFocus()
        if self.parent() is None:
            _parentless.add(self)
            self.destroyed.connect(lambda: _parentless.discard(self))
        self.open()


def tell(parent: QWidget | None, icon_name: str, headline: str, *sentences: str) -> MessageDialog:
    dialog = MessageDialog(parent, icon_name, headline, *sentences)
    dialog.ask(dialog.add_button(primary_button(tr("OK")), _Role.AcceptRole))
    return dialog


def confirm(
    parent: QWidget | None,
    question: str,
    consequence: str,
    action: str,
    on_confirm: OnClick,
    *,
    danger: bool = False,
    extra: QWidget | None = None,
) -> MessageDialog:
    """Ask before acting. `action` is a verb, such as "Remove site"; `extra` may be a check box.

    With `danger` the button is red, and Enter cancels.
    """
    dialog = MessageDialog(parent, "warning" if danger else "info", question, consequence)
    if extra is not None:
        dialog.body.addWidget(extra)
    yes = primary_button(action)
    if danger:
        yes.setProperty("role", "danger")
    dialog.add_button(yes, _Role.AcceptRole)
    no = dialog.add_button(button(tr("Cancel")), _Role.RejectRole)
    dialog.accepted.connect(lambda: on_confirm())
    dialog.ask(no if danger else yes)
    return dialog


def show_error(
    parent: QWidget | None, error: BaseException, *, safe: str = "", remedy: tuple[str, OnClick] | None = None
) -> MessageDialog:
    """Say what happened, what is `safe` ("Your copy is untouched.": only the caller knows) and what to do.

    `remedy` is a button's words and what it does. Anything but a MirrorError is shown as a bug.
    """
    if isinstance(error, MirrorError):
        icon_name = "offline" if isinstance(error, OfflineError) else "warning"
        dialog = MessageDialog(parent, icon_name, error.headline, safe, error.advice)
        detail = error.detail
    else:
        advice = tr("This is a fault in Site Mirror. If it happens again, send the details to your support.")
        dialog = MessageDialog(parent, "bad", tr("Something went wrong."), safe, advice)
        detail = "".join([f"Site Mirror {__version__}\n", *traceback.format_exception(error)])
    if detail := without_secrets(detail):
        dialog.body.addWidget(Details(detail))
        copy = button(tr("Copy details"), lambda: QGuiApplication.clipboard().setText(detail), "copy")
        dialog.add_button(copy, _Role.ActionRole)
    default = dialog.add_button((button if remedy else primary_button)(tr("Close")), _Role.RejectRole)
    if remedy:
        words, on_click = remedy
        dialog.add_button(primary_button(words), _Role.AcceptRole)
        dialog.accepted.connect(lambda: on_click())
    dialog.ask(default)
    return dialog


def choose_file(parent: QWidget, title: str, kinds: str, then: Callable[[Path], object]) -> None:
    dialog = _file_dialog(parent, title, then)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilters([kinds, parent.tr("All files (*)")])
    dialog.open()


def choose_folder(
    parent: QWidget, title: str, then: Callable[[Path], object], start: Path | None = None
) -> None:
    dialog = _file_dialog(parent, title, then, start)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def choose_where_to_save(parent: QWidget, title: str, name: str, then: Callable[[Path], object]) -> None:
    dialog = _file_dialog(parent, title, then)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.selectFile(name)
    dialog.open()


def _file_dialog(
    parent: QWidget, title: str, then: Callable[[Path], object], start: Path | None = None
) -> QFileDialog:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    dialog = QFileDialog(parent, title, str(start or documents))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(lambda: then(Path(dialog.selectedFiles()[0])))
    return dialog
