"""Dialogs that ask for a name or a place. A mistake is pointed out before it gets into the plan."""

from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

from PySide6.QtWidgets import QWidget

from mirror_gui.app.plan_outline import Outline, moves_into
from mirror_gui.errors import UsageError
from mirror_gui.links.paths import inside, name_of, parent_of
from mirror_gui.model.plan import Move
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui.tabs.move.sheet import Sheet
from mirror_gui.ui.tabs.move.tree import FolderTree
from mirror_gui.ui.widgets.controls import primary_button
from mirror_gui.ui.widgets.forms import line_edit, under_its_name
from mirror_gui.ui.widgets.layouts import column
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace


class DestinationDialog(Sheet):
    def __init__(
        self,
        workspace: Workspace,
        site: Site,
        parent: QWidget,
        outline: Outline,
        paths: Sequence[str],
        then: Callable[[list[Move]], object],
    ) -> None:
        what = f"“{name_of(paths[0])}”" if len(paths) == 1 else tr("{count:,} items").format(count=len(paths))
        purpose = tr("Choose a folder, or type a new one. You will see what it does before anything changes.")
        super().__init__(workspace, site, parent, tr("Move {what}").format(what=what), purpose)
        self._outline, self._paths, self._then = outline, paths, then
        self.folders = FolderTree(tr("Folders"), folders_only=True)
        self.folder = line_edit(tr("Into the folder"), example=tr("The top of the site"))
        self.folders.itemSelectionChanged.connect(self._picked)
        self.folders.set_outline(outline, site.name)
        self.folders.select_paths([parent_of(paths[0])])
        self.add_button = primary_button(tr("Add to the plan"), self._add)
        body = column(self.folders, under_its_name(self.folder), grow=self.folders)
        self.lay_out(body, self.add_button, lines=(32, 30))

    def _picked(self) -> None:
        for path in self.folders.selected_paths():
            self.folder.setText(path)

    def _add(self) -> None:
        typed, root = self.folder.text().strip().strip("/\\"), Path(self.site.folder)
        outline, paths = self._outline, self._paths

        def checked(_: Monitor) -> list[Move]:
            folder = outline.folder_named(typed, root)
            if all(parent_of(path) == folder for path in paths):
                raise UsageError(tr("It is in that folder already."), tr("Choose another one."))
            if not (moves := moves_into(paths, folder)):
                raise UsageError(
                    tr("A folder cannot be moved into itself."), tr("Choose a place outside it.")
                )
            outline.check(moves, root)
            return moves

        self.run(checked, self._checked)

    def _checked(self, moves: list[Move]) -> None:
        self.accept()
        self._then(moves)


class NameDialog(Sheet):
    """Renames `old` within `folder`, or, without `old`, names a new folder there. `then` gets the path."""

    def __init__(
        self,
        workspace: Workspace,
        site: Site,
        parent: QWidget,
        outline: Outline,
        folder: str,
        old: str,
        then: Callable[[str], object],
    ) -> None:
        if old:
            title = tr("Rename “{name}”").format(name=name_of(old))
            purpose = tr("You will see which links it updates before anything changes.")
        else:
            title = tr("New folder in “{name}”").format(name=folder or site.name)
            purpose = tr("It is made when you apply a plan that moves something into it.")
        super().__init__(workspace, site, parent, title, purpose)
        self._outline, self._folder, self._old, self._then = outline, folder, old, then
        self.name = line_edit(tr("New name") if old else tr("Name"), name_of(old))
        self.add_button = primary_button(tr("Add to the plan") if old else tr("Add folder"), self._add)
        self.lay_out(column(under_its_name(self.name)), self.add_button, lines=(30, 0))
        self.name.setFocus()
        self.name.setSelection(0, len(PurePosixPath(old).stem if old in outline.tree.files else name_of(old)))

    def _add(self) -> None:
        name, outline, old, root = self.name.text().strip(), self._outline, self._old, Path(self.site.folder)
        path = inside(self._folder, name)

        def checked(_: Monitor) -> str:
            if not name.strip("."):
                raise UsageError(tr("Type a name."))
            if "/" in name or "\\" in name:
                raise UsageError(tr("A name cannot have a slash in it."), tr("To move it, use “Move…”."))
            if (taken := outline.tree.spelling(path)) and (taken != old or path == old):
                raise UsageError(tr("{path} already exists.").format(path=taken), tr("Choose another name."))
            # The rules for a name are those of a move, so a new folder is tried as the place for any file.
            outline.check([Move(old or min(outline.tree.files), path if old else f"{path}/file")], root)
            return path

        self.run(checked, self._checked)

    def _checked(self, path: str) -> None:
        self.accept()
        self._then(path)
