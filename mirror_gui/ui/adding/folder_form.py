"""Adding a site folder."""

from PySide6.QtWidgets import QLineEdit

from mirror_gui.errors import UsageError
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui.adding.form import AddForm
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets import FolderField, column
from mirror_gui.ui.widgets.forms import labelled
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace


class FolderForm(AddForm):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, tr("Add this folder"))
        self.folder = FolderField(self.tr("Folder with the site’s pages"))
        self.address = QLineEdit(placeholderText="www.example.com")
        hint = self.tr("Links that spell out this address are then kept right too.")
        self.setLayout(
            column(
                labelled(self.tr("Folder with the site’s pages"), self.folder),
                labelled(self.tr("Website address, if it has one"), self.address, hint),
                self.trouble,
                Space.XS,
                self.go_button,
            )
        )
        self.setFocusProxy(self.folder)

    def submit(self) -> None:
        app, folder, address = self.workspace.app, self.folder.folder(), self.address.text()
        if folder is None:
            self.show_trouble(UsageError(self.tr("Choose the folder that holds the site’s pages.")))
            return

        def add(_: Monitor) -> Site:
            from mirror_gui.app.folders import add_site_folder

            return add_site_folder(app, folder, address)

        self.trouble.hide()
        self.go_button.setEnabled(False)
        self.workspace.query(self, add, self.added.emit, self.show_trouble)
