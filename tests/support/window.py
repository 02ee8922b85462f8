"""A real workspace for tests of screens."""

from datetime import datetime

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog
from shiboken6 import delete

PATIENCE_MS = 60_000


def settle(qtbot, workspace):
    """Wait until every query and job has ended, and those that their callbacks started."""
    while True:
        qtbot.waitUntil(workspace.is_idle, timeout=PATIENCE_MS)
        qtbot.wait(1)
        if workspace.is_idle():
            return


def dialogs(kind=None):
    """The dialogs that are open, of one class if given."""
    windows = QApplication.topLevelWidgets()
    return [each for each in windows if isinstance(each, kind or QDialog) and each.isVisible()]


@pytest.fixture
def workspace(qtbot, qapp, data_home):
    """`workspace.opened` lists the paths and addresses that were handed to the desktop."""
    from mirror_gui.app.app import App
    from mirror_gui.ui.theme import apply_theme
    from mirror_gui.ui.workspace import Workspace

    apply_theme(qapp, dark=False)
    made = Workspace(App(data_home))
    made.opened = []
    made.open_path = made.open_url = made.opened.append
    yield made
    made.cancel_all()
    settle(qtbot, made)
    for dialog in dialogs():
        dialog.close()


class Clock:
    def __init__(self):
        self.now = datetime(2026, 3, 3, 9, 0).timestamp()

    def __call__(self):
        return self.now


@pytest.fixture
def launch(qtbot, workspace, tmp_path, monkeypatch):
    """Starts or restarts the whole app. Its clock stands at 9:00 until `workspace.app.clock.now` is set."""
    from mirror_gui.fetch.messages import Limits
    from mirror_gui.ui.running_app import RunningApp

    monkeypatch.setattr("platformdirs.user_documents_path", lambda: tmp_path / "Documents")
    monkeypatch.setattr("PySide6.QtNetwork.QNetworkInformation.loadDefaultBackend", lambda: False)
    workspace.app.clock = Clock()
    workspace.app.limits = Limits(attempts=1)
    started = []

    def end():
        for each in started:
            each.stop()
            for part in (each.window, each.tray.menu, each.states):
                delete(part)
        started.clear()
        workspace.window = None

    def start(in_tray=False):
        end()
        started.append(RunningApp(workspace))
        started[0].start(in_tray)
        settle(qtbot, workspace)
        return started[0]

    yield start
    end()


@pytest.fixture
def running(launch):
    return launch()


def press(parent, words):
    """Click the one button on show that has these words."""
    (found,) = [
        each
        for each in parent.findChildren(QAbstractButton)
        if each.text() == words and each.isVisibleTo(parent)
    ]
    assert found.isEnabled()
    QTest.mouseClick(found, Qt.MouseButton.LeftButton, pos=QPoint(8, found.height() // 2))


def choose(menu, words):
    menu.aboutToShow.emit()
    (found,) = [each for each in menu.actions() if each.text() == words]
    assert found.isEnabled()
    found.trigger()


def banner_text(window):
    """The words of the one banner that the window shows."""
    from mirror_gui.ui.widgets.notices import Banner

    QApplication.sendPostedEvents()
    shown = [each.label.text() for each in window.findChildren(Banner) if each.isVisibleTo(window)]
    assert len(shown) <= 1, shown
    return "".join(shown)


def mirror(qtbot, running, address, folder=None):
    """Adds a site as a user does, and waits for its first sync."""
    window = running.window
    window.begin_adding()
    form = window.add_page.website
    if folder:
        form.place.set_place(str(folder))
    form.address.insert(address)
    press(form, "Make my offline copy")
    settle(qtbot, running.workspace)
    assert window.add_page is None, form.trouble.label.text()
    return window.header.site
