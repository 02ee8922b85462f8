"""Asking where to save something, and saying that it was saved."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from mirror_gui.ui.tabs.base import SiteTab
from mirror_gui.ui.widgets import Banner


def ask_where(parent: QWidget, title: str, name: str, on_chosen: Callable[[Path], object]) -> None:
    """`name` is the file's suggested name; with none, a folder is asked for.

    The dialog asks before it lets an existing file be chosen.
    """
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    dialog = QFileDialog(parent, title, documents)
    if name:
        ending = name.rpartition(".")[2]
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setNameFilter(f"{ending.upper()} (*.{ending})")
        dialog.setDefaultSuffix(ending)
        dialog.selectFile(re.sub(r'[<>:"/\\|?*\s]+', " ", name).strip(" ."))
    else:
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(lambda chosen: on_chosen(Path(chosen)))
    dialog.open()


def tell_saved(tab: SiteTab, banner: Banner, place: Path, *notes: str) -> None:
    folder = place if place.is_dir() else place.parent
    actions = [
        (tab.tr("Open folder"), lambda: tab.workspace.open_path(folder)),
        (tab.tr("Close"), banner.hide),
    ]
    banner.tell("good", " ".join([tab.tr("Saved “{name}”.").format(name=place.name), *notes]), actions)
