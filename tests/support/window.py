"""A real workspace for tests of screens."""

import pytest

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
    from PySide6.QtWidgets import QApplication, QDialog

    windows = QApplication.topLevelWidgets()
    return [each for each in windows if isinstance(each, kind or QDialog) and each.isVisible()]


@pytest.fixture
def workspace(qtbot, qapp, data_home):
    """`workspace.opened` lists the paths and addresses that were handed to the desktop."""
    from mirror_gui.app.core import App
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
