"""The "Keep the copy in" control."""

from pathlib import Path, PurePath

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QWidget

from mirror_gui.app.dropbox.places import api_path, api_place, dropbox_folders, suggested_api_path
from mirror_gui.app.places import FOLDER_FOR_COPIES, suggested_folder
from mirror_gui.model.dropbox import ClientFolder
from mirror_gui.ui.dropbox.account import AccountRow
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label
from mirror_gui.ui.widgets.forms import FolderField, line_edit
from mirror_gui.ui.widgets.layouts import FlowLayout, column
from mirror_gui.ui.workspace import Workspace


class PlaceField(QWidget):
    """A folder on this computer, in the Dropbox client's folder, or in Dropbox through its API."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._app = workspace.app
        self._site_name = ""
        self._is_users_choice = False
        clients = dropbox_folders()
        self.on_computer = QRadioButton(self.tr("On this computer"))
        self.in_client = {QRadioButton(self._name_of(each, clients)): each.folder for each in clients}
        self.through_api = QRadioButton(self.tr("In Dropbox, without its app"))
        self.folder_field = FolderField(self.tr("Keep the copy in"))
        self.api_edit = line_edit(self.tr("Folder in Dropbox"), example=self.tr("Folder in Dropbox"))
        self.hint = Label(role="muted", wrap=True)
        self.account_row = AccountRow(workspace)

        choices = [self.on_computer, *self.in_client, self.through_api]
        self._choices = QButtonGroup(self)
        for choice in choices:
            self._choices.addButton(choice)
        parts = (self.folder_field, self.api_edit, self.hint, self.account_row)
        self.setLayout(column(FlowLayout(*choices, spacing=Space.L), *parts, spacing=Space.S))

        self._choices.buttonClicked.connect(self._switched)
        self.folder_field.chosen.connect(self._folder_chosen)
        self.folder_field.changed.connect(self.changed)
        self.api_edit.textEdited.connect(self._keep_choice)
        self.api_edit.textChanged.connect(self.changed)
        self._show_choice(self.on_computer)
        self._fill_in()

    def place(self) -> str:
        """The chosen place; empty while the field is."""
        if not self.through_api.isChecked():
            return str(self.folder_field.folder() or "")
        typed = self.api_edit.text().strip()
        return typed if not typed or api_path(typed) is not None else api_place(typed)

    def set_place(self, place: str) -> None:
        self._is_users_choice = bool(place)
        if (path := api_path(place)) is None:
            self.folder_field.set_folder(place)
            self._show_choice(self._choice_for(Path(place)))
        else:
            self.api_edit.setText(path)
            self._show_choice(self.through_api)

    def suggest(self, site_name: str) -> None:
        """Names the folder after the site, unless the user has chosen one."""
        self._site_name = site_name
        if not self._is_users_choice:
            self._fill_in()

    def _name_of(self, client: ClientFolder, clients: list[ClientFolder]) -> str:
        if len(clients) == 1:
            return self.tr("In my Dropbox")
        return self.tr("In my work Dropbox") if client.is_business else self.tr("In my personal Dropbox")

    def _switched(self, choice: QRadioButton) -> None:
        if choice is self._shown:
            return
        before = self.api_edit.text() if self._shown is self.through_api else self.folder_field.edit.text()
        if self._is_users_choice and not self._site_name:
            self._site_name = PurePath(before).name
        self._is_users_choice = False
        self._show_choice(choice)
        self._fill_in()

    def _fill_in(self) -> None:
        name = self._site_name or self.tr("Website")
        if self.through_api.isChecked():
            self.api_edit.setText(suggested_api_path(self._app, name))
        else:
            dropbox = self.in_client.get(self._shown)
            self.folder_field.set_folder(
                suggested_folder(self._app, name, dropbox / FOLDER_FOR_COPIES if dropbox else None)
            )

    def _keep_choice(self) -> None:
        self._is_users_choice = True

    def _folder_chosen(self) -> None:
        self._keep_choice()
        self._show_choice(self._choice_for(self.folder_field.folder() or Path()))

    def _choice_for(self, folder: Path) -> QRadioButton:
        around = (choice for choice, dropbox in self.in_client.items() if folder.is_relative_to(dropbox))
        return next(around, self.on_computer)

    def _show_choice(self, choice: QRadioButton) -> None:
        self._shown = choice
        choice.setChecked(True)
        is_api = choice is self.through_api
        self.folder_field.setVisible(not is_api)
        self.api_edit.setVisible(is_api)
        self.account_row.setVisible(is_api)
        self.setFocusProxy(self.api_edit if is_api else self.folder_field)
        self.hint.setText(
            self.tr("The copy goes straight to Dropbox, for a computer that does not have the Dropbox app.")
            if is_api
            else self.tr("Share this folder, and colleagues get every update without installing Site Mirror.")
        )
        self.hint.setVisible(choice is not self.on_computer)
        self.changed.emit()
