"""The "Keep the copy in" control."""

from pathlib import Path, PurePath

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QWidget

from mirror_gui.app.dropbox.places import dropbox_folders
from mirror_gui.app.places import FOLDER_FOR_COPIES, suggested_folder
from mirror_gui.model.dropbox import ClientFolder
from mirror_gui.ui.dropbox.path_field import DropboxPathField
from mirror_gui.ui.s3.bucket_field import BucketField
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label
from mirror_gui.ui.widgets.forms import FolderField
from mirror_gui.ui.widgets.layouts import FlowLayout, column
from mirror_gui.ui.workspace import Workspace


class PlaceField(QWidget):
    """A folder on this computer, in the Dropbox client's folder, in Dropbox's cloud, or in a bucket."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._app = workspace.app
        self._site_name = ""
        self._is_users_choice = False
        clients = dropbox_folders()
        self.on_computer = QRadioButton(self.tr("On this computer"))
        self.in_client = {QRadioButton(self._name_of(each, clients)): each for each in clients}
        self.through_api = QRadioButton(self.tr("In Dropbox, without its app"))
        self.in_bucket = QRadioButton(self.tr("In S3"))
        self.folder_field = FolderField(self.tr("Keep the copy in"))
        self.dropbox = DropboxPathField(workspace)
        self.s3 = BucketField(workspace)
        self._services: dict[QRadioButton, DropboxPathField | BucketField] = {
            self.through_api: self.dropbox,
            self.in_bucket: self.s3,
        }
        words = self.tr("Share this folder, and colleagues get every update without installing Site Mirror.")
        self.hint = Label(words, "muted", wrap=True)

        choices = [self.on_computer, *self.in_client, *self._services]
        self._choices = QButtonGroup(self)
        for choice in choices:
            self._choices.addButton(choice)
        parts = (self.folder_field, self.hint, *self._services.values())
        self.setLayout(column(FlowLayout(*choices, spacing=Space.L), *parts, spacing=Space.S))

        self._choices.buttonClicked.connect(self._switched)
        self.folder_field.chosen.connect(self._folder_chosen)
        self.folder_field.changed.connect(self.changed)
        for service in self._services.values():
            service.chosen.connect(self._keep_choice)
            service.changed.connect(self.changed)
        self._show_choice(self.on_computer)
        self._fill_in()

    def place(self) -> str:
        """The chosen place; empty while the field is."""
        service = self._services.get(self._shown)
        return service.place() if service else str(self.folder_field.folder() or "")

    def set_place(self, place: str) -> None:
        self._is_users_choice = bool(place)
        for choice, service in self._services.items():
            if service.take(place):
                self._show_choice(choice)
                return
        self.folder_field.set_folder(place)
        self._show_choice(self._choice_for(Path(place)))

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
        if self._is_users_choice and not self._site_name:
            self._site_name = PurePath(self.place()).name
        self._is_users_choice = False
        self._show_choice(choice)
        self._fill_in()

    def _fill_in(self) -> None:
        name = self._site_name or self.tr("Website")
        if service := self._services.get(self._shown):
            service.suggest(name)
        else:
            dropbox = self.in_client.get(self._shown)
            self.folder_field.set_folder(
                suggested_folder(self._app, name, dropbox.folder / FOLDER_FOR_COPIES if dropbox else None)
            )

    def _keep_choice(self) -> None:
        self._is_users_choice = True

    def _folder_chosen(self) -> None:
        self._keep_choice()
        self._show_choice(self._choice_for(self.folder_field.folder() or Path()))

    def _choice_for(self, folder: Path) -> QRadioButton:
        around = (choice for choice, dropbox in self.in_client.items() if folder.is_relative_to(dropbox.top))
        return next(around, self.on_computer)

    def _show_choice(self, choice: QRadioButton) -> None:
        self._shown = choice
        choice.setChecked(True)
        for each, service in self._services.items():
            service.setVisible(each is choice)
        self.folder_field.setVisible(choice not in self._services)
        self.setFocusProxy(self._services.get(choice, self.folder_field))
        self.hint.setVisible(choice in self.in_client)
        self.changed.emit()
