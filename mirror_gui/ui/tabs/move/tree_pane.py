"""The tree with its search, and the same commands by button, key and menu as by dragging."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from mirror_gui.app import plans
from mirror_gui.app.plan_outline import Outline, outermost
from mirror_gui.links.paths import parent_of
from mirror_gui.model.plan import Delete, Move
from mirror_gui.ui.icons import icon
from mirror_gui.ui.tabs.move.draft import Draft
from mirror_gui.ui.tabs.move.path_dialogs import DestinationDialog, NameDialog
from mirror_gui.ui.tabs.move.tree import FolderTree
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import button, plain_tooltip
from mirror_gui.ui.widgets.dialogs import confirm
from mirror_gui.ui.widgets.forms import SearchField
from mirror_gui.ui.widgets.layouts import column
from mirror_gui.ui.workspace import Workspace


class TreePane(QWidget):
    """The folder tree with its search and its commands.

    `buttons` are for the tab to lay out: "move", "rename", "folder", "delete" and "lock".
    """

    _draft: Draft

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._wanted: Sequence[str] = ()
        self.search = SearchField(self.tr("Find a file or folder"))
        self.tree = FolderTree(self.tr("Files and folders"))
        self.search.searched.connect(self.tree.set_search)
        self.tree.moves_dropped.connect(self._add)
        self.tree.itemSelectionChanged.connect(self.update_commands)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.customContextMenuRequested.connect(self._show_menu)
        self.setLayout(column(self.search, self.tree, spacing=Space.S))
        self.menu = QMenu(self)
        self.buttons: dict[str, QPushButton] = {}
        self._commands: dict[str, QAction] = {}
        self._command("move", self.tr("Move…"), "Ctrl+Shift+M", self._move)
        self._command("rename", self.tr("Rename…"), "F2", self._rename)
        self._command("folder", self.tr("New folder…"), "Ctrl+Shift+N", self._new_folder)
        self._command("delete", self.tr("Delete"), "Del", self._delete)
        self._command("lock", self.tr("Lock"), "Ctrl+Shift+L", self._toggle_lock)
        about_locks = self.tr("A locked address is permanent: moving it takes an override.")
        self.buttons["lock"].setToolTip(plain_tooltip(about_locks))
        self.menu.addSeparator()
        self._links = self.menu.addAction(icon("link"), self.tr("Show what links here"))
        self._links.triggered.connect(self._show_links)

    def set_draft(self, draft: Draft) -> None:
        self._draft, self._wanted = draft, ()
        self.tree.forget()
        self.search.clear()
        self.update_commands()

    def show_outline(self, outline: Outline) -> None:
        self.tree.set_outline(outline, self._draft.site.name)
        self.tree.select_paths(self._wanted)
        self._wanted = ()
        self.update_commands()

    def select(self, path: str) -> None:
        """Selects a path: now, or else in the outline that is on its way."""
        self.search.clear()
        self.tree.select_paths([path])
        self._wanted = () if self.tree.selected_paths() == [path] else [path]

    def update_commands(self) -> None:
        outline, paths, draft = self.tree.outline, self._chosen(), self._draft
        is_ready = outline is not None and bool(outline.tree.files) and not draft.is_writing
        on_disk = outline is not None and bool(paths) and all(path in outline.origins for path in paths)
        is_locked = outline is not None and on_disk and all(map(outline.is_locked, paths))
        is_unfilled = outline is not None and outline.unfilled.issuperset(paths)
        self._commands["lock"].setText(self.tr("Unlock") if is_locked else self.tr("Lock"))
        for name, is_possible in (
            ("move", bool(paths)),
            ("rename", len(paths) == 1),
            ("folder", True),
            ("delete", bool(paths) and (is_unfilled or not draft.site.is_mirrored)),
            ("lock", on_disk),
        ):
            self._commands[name].setEnabled(is_ready and is_possible)
            self.buttons[name].setEnabled(is_ready and is_possible)
            self.buttons[name].setText(self._commands[name].text())
        self.buttons["delete"].setVisible(not draft.site.is_mirrored)  # A copy follows its website.
        self._links.setEnabled(on_disk and outline is not None and paths[0] in outline.tree.files)
        self.tree.setDragEnabled(is_ready)

    def _command(self, name: str, words: str, keys: str, do: Callable[[], None]) -> None:
        action = self._commands[name] = self.menu.addAction(words)
        action.setShortcut(QKeySequence(keys))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: do())
        self.tree.addAction(action)
        self.buttons[name] = button(words, action.trigger)

    def _show_menu(self, point: QPoint) -> None:
        self.menu.popup(self.tree.viewport().mapToGlobal(point))

    def _chosen(self) -> list[str]:
        return outermost(self.tree.selected_paths())

    def _outline(self) -> Outline:
        assert self.tree.outline
        return self.tree.outline

    def _add(self, steps: Sequence[Move | Delete]) -> None:
        draft, unfilled = self._draft, self._outline().unfilled
        if draft.is_writing:
            return
        self._wanted = [step.new for step in steps if isinstance(step, Move)]
        self.search.clear()
        real = []
        for step in steps:
            if (step.old if isinstance(step, Move) else step.path) in unfilled:
                draft.change_new_folder(step)
            else:
                real.append(step)
        if real and draft.stands_alone:
            cause = self.tr("A repair or a publication cannot share a plan with other moves.")
            question, action = self.tr("Discard the plan that is open?"), self.tr("Start a new plan")
            confirm(self, question, cause, action, lambda: draft.set_steps(real))
        elif real:
            draft.add(real)

    def _move(self) -> None:
        site, paths = self._draft.site, self._chosen()
        DestinationDialog(self._workspace, site, self, self._outline(), paths, self._add).open()

    def _rename(self) -> None:
        (old,) = self._chosen()
        self._ask_name(parent_of(old), old, lambda new: self._add([Move(old, new)]))

    def _new_folder(self) -> None:
        def add(path: str) -> None:
            self.select(path)
            self._draft.add_folder(path)

        near = next(iter(self._chosen()), "")
        self._ask_name(near if near in self._outline().tree.folders else parent_of(near), "", add)

    def _ask_name(self, folder: str, old: str, then: Callable[[str], object]) -> None:
        NameDialog(self._workspace, self._draft.site, self, self._outline(), folder, old, then).open()

    def _delete(self) -> None:
        self._add([Delete(path) for path in self._chosen()])

    def _toggle_lock(self) -> None:
        outline, draft, app = self._outline(), self._draft, self._workspace.app
        paths = [outline.origins[path] for path in self._chosen()]
        change = plans.unlock_address if outline.locks.issuperset(paths) else plans.lock_address

        def changed(_: object) -> None:
            if draft.steps and not draft.is_writing:
                draft.set_steps(draft.steps)
            else:
                draft.reshaped.emit()

        self._workspace.query(
            draft, lambda _: [change(app, draft.site, path) for path in paths], changed, key=f"lock {paths}"
        )

    def _show_links(self) -> None:
        self._workspace.navigate.emit("links", self._outline().origins[self._chosen()[0]])
