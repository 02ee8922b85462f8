"""A real app in a scratch folder, for scenes to set up."""

import os
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QApplication

from mirror_gui.app.app import App
from mirror_gui.model.site import Site
from mirror_gui.ui.frame.window import MainWindow
from mirror_gui.ui.running_app import RunningApp
from mirror_gui.ui.workspace import Workspace

USUAL_SIZE = (1200, 760)
_PATIENCE_SECONDS = 600


class Stage:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        os.environ["MIRROR_GUI_HOME"] = str(folder / "data")
        self.workspace = Workspace(App())
        self.is_held = False  # Set by a scene that shows work under way.

    @cached_property
    def running(self) -> RunningApp:
        """With site folders watched, and no schedule."""
        running = RunningApp(self.workspace)
        running.watchers.start()
        return running

    def sample(self) -> Site:
        added: list[Site] = []
        self.running.sample.add(added.append)
        self.settle()
        return added[0]

    def edit_sample(self) -> None:
        self.running.sample.edit()

    def sync(self, site: Site) -> None:
        self.workspace.sync(site)
        self.settle()

    def window(self, site: Site | None = None, tab: str = "changes") -> MainWindow:
        window = self.running.window
        self.workspace.sites_changed.emit()
        window.resize(*USUAL_SIZE)
        window.show()
        if site:
            window.show_site(site.id)
            window.tabs.go_to(tab)
            window.tab(window.tabs.current_name())
        self.settle()
        return window

    def settle(self) -> None:
        for _ in range(3):
            self.wait_until(lambda: self.is_held or self.workspace.is_idle())

    def wait_until(self, is_done: Callable[[], object]) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            time.sleep(0.02)
            QCoreApplication.processEvents()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if is_done():
                return
            if time.monotonic() > deadline:
                raise TimeoutError("The scene was not ready in time.")

    def clear(self) -> None:
        self.running.stop()
        for widget in QApplication.topLevelWidgets():
            widget.hide()
