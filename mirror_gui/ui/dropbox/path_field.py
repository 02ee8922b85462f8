"""The field for a folder that is reached through Dropbox's API."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from mirror_gui.app.dropbox.account import account
from mirror_gui.app.dropbox.places import api_parts, api_place, suggested_api_path, team_folders
from mirror_gui.errors import MirrorError
from mirror_gui.ui.dropbox.account import AccountRow
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label
from mirror_gui.ui.widgets.forms import combo_box, line_edit
from mirror_gui.ui.widgets.layouts import column, row
from mirror_gui.ui.workspace import Workspace


class DropboxPathField(QWidget):
    """A path, the folder that it starts from if the account has a team space, and the sign-in."""

    changed = Signal()
    chosen = Signal()  # The user has changed it.

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.inside = combo_box(self.tr("Your own folder or a team folder"))
        self.inside.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.inside.setMinimumContentsLength(14)
        self.edit = line_edit(self.tr("Folder in Dropbox"), example=self.tr("Folder in Dropbox"))
        self.hint = Label(role="muted", wrap=True)
        self.account_row = AccountRow(workspace)
        path = row(self.inside, self.edit, grow=self.edit)
        self.setLayout(column(path, self.hint, self.account_row, spacing=Space.S))
        self.setFocusProxy(self.edit)
        self._offer([])
        self.edit.textEdited.connect(self.chosen)
        self.edit.textChanged.connect(self.changed)
        self.inside.currentIndexChanged.connect(self.changed)
        self.account_row.looked.connect(self._list_team_folders)

    def place(self) -> str:
        typed = self.edit.text().strip()
        return typed if not typed or api_parts(typed) else api_place(typed, self._team_folder())

    def take(self, place: str) -> bool:
        """Shows a place if it is of this kind. Returns whether it is."""
        if parts := api_parts(place):
            self.edit.setText(parts[0])
            self._fill_list([], parts[1])
        return bool(parts)

    def suggest(self, name: str) -> None:
        self.edit.setText(suggested_api_path(self._workspace.app, name, self._team_folder()))

    def _team_folder(self) -> str:
        return str(self.inside.currentData() or "")

    def _list_team_folders(self) -> None:
        app = self._workspace.app
        if account(app):
            self._workspace.query(
                self, lambda monitor: team_folders(app, monitor), self._offer, self._not_listed
            )
        else:
            self._workspace.drop_query(self)
            self._offer([])

    def _offer(self, names: list[str]) -> None:
        self._fill_list(names, self._team_folder())
        self.hint.setText(
            self.tr("The copy goes straight to Dropbox, for a computer that does not have the Dropbox app.")
        )

    def _not_listed(self, error: Exception) -> None:
        if not isinstance(error, MirrorError):
            self._workspace.show_error(error)
            return
        self.hint.setText(self.tr("Team folders could not be listed. {why}").format(why=error.headline))

    def _fill_list(self, names: list[str], chosen: str) -> None:
        """The chosen folder stays on offer, so that a missing answer never moves a copy."""
        self.inside.clear()
        self.inside.addItem(self.tr("My own folder"), "")
        for name in sorted({*names, chosen} - {""}, key=str.casefold):
            self.inside.addItem(self.tr("{name} (team)").format(name=name), name)
        self.inside.setCurrentIndex(self.inside.findData(chosen))
        self.inside.setVisible(self.inside.count() > 1)
