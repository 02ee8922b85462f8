import shutil

import pytest

from mirror_gui.errors import Cancelled, Remedy
from mirror_gui.ui.travel import TravelDialog
from tests.support.review import choose, mirror
from tests.support.server import page
from tests.support.window import PATIENCE_MS, settle


@pytest.fixture
def mirrored(workspace, site, other_site, tmp_path):
    body = f'<form action="/send"></form><a href="{other_site.url}a">a</a><a href="{other_site.url}b">b</a>'
    site.routes["/"] = page(body, title="Home")
    return mirror(workspace.app, site.url, tmp_path / "copy")


def opened(workspace, mirrored):
    dialog = TravelDialog(workspace, mirrored, None)
    dialog.open()
    return dialog


def exceptions(dialog):
    return [
        (row.page.split("\n")[0], row.what.split("\n")[0]) for row in dialog.exceptions.table.rows.shown()
    ]


def test_one_verdict_with_the_exceptions_by_page(qtbot, workspace, mirrored):
    dialog = opened(workspace, mirrored)
    assert dialog.bar.isVisible() and dialog.cancel_button.isVisible()
    settle(qtbot, workspace)
    assert dialog.headline.text() == "Ready to travel"
    assert not dialog.bar.isVisible()
    assert not dialog.not_checked.isVisible() and not dialog.faults.isVisible()
    assert exceptions(dialog) == [("Home", "A form cannot be sent"), ("Home", "2 links need the internet")]
    choose(dialog.exceptions.kinds, "Forms")
    assert exceptions(dialog) == [("Home", "A form cannot be sent")]


def test_checking_again_notices_that_the_copy_has_gone(qtbot, workspace, mirrored, tmp_path):
    dialog = opened(workspace, mirrored)
    settle(qtbot, workspace)
    shutil.rmtree(tmp_path / "copy")
    dialog.again_button.click()
    settle(qtbot, workspace)
    assert dialog.headline.text() == "Not ready to travel"
    assert exceptions(dialog) == [("Home", "It is not on this computer")]
    with qtbot.waitSignal(workspace.remedy_wanted) as wanted:
        dialog.reason.buttons[0].click()
    assert wanted.args == [mirrored.id, Remedy.REBUILD]


@pytest.mark.parametrize("from_the_dialog", [True, False])
def test_cancel_stops_the_check(qtbot, workspace, mirrored, site, from_the_dialog):
    site.take()
    site.routes["/"] = page("slow", fault="stall")
    dialog = opened(workspace, mirrored)
    task = workspace.running(mirrored)
    qtbot.waitUntil(lambda: any(seen.path == "/" for seen in site.requests), timeout=PATIENCE_MS)
    dialog.cancel_button.click() if from_the_dialog else workspace.cancel(mirrored)
    settle(qtbot, workspace)
    assert isinstance(task.error, Cancelled)
    assert from_the_dialog or dialog.headline.text() == "The check was stopped"


def test_it_grows_about_its_middle_so_that_its_buttons_stay_on_screen(qtbot, workspace, mirrored):
    dialog = opened(workspace, mirrored)
    dialog.move(0, 300)
    before = dialog.geometry()
    settle(qtbot, workspace)
    assert dialog.height() > before.height() + 100
    assert abs(dialog.geometry().center().y() - before.center().y()) < 10
