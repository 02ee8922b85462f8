"""From a broken link in Problems to the plan that mends it, in the whole window."""

import pytest
from PySide6.QtWidgets import QPushButton

from tests.support.move_screen import cells, site_folder
from tests.support.site_folder import links
from tests.support.window import dialogs, press, settle

FILES = {
    "index.html": links("zoo.html", "langg.html", "b.html"),
    "b.html": links("langg.html"),
    "lang.html": "",
}


@pytest.fixture
def view(qtbot, workspace, tmp_path, running):
    site = site_folder(workspace.app, tmp_path / "www", FILES)
    workspace.sites_changed.emit()
    running.window.show_site(site.id)
    running.window.tabs.go_to("problems")
    view = running.window.tab("problems").view
    qtbot.waitUntil(lambda: view.headline.text() == "Broken links", timeout=60_000)
    settle(qtbot, workspace)
    return view


def mend(qtbot, running, view, typed=None):
    view.items.row_activated.emit(view.items.current_row())
    (dialog,) = dialogs()
    if typed is not None:
        dialog.new.setText(typed)
    press(dialog, "Show the plan")
    settle(qtbot, running.workspace)
    return dialog


def test_mend_opens_a_plan_with_the_suggestion(qtbot, running, view, tmp_path):
    assert [row[0].partition("\n")[0] for row in cells(view.items)] == ["langg.html → lang.html", "zoo.html"]
    assert cells(view.pages) == [("b.html, line 1", "langg.html"), ("index.html, line 2", "langg.html")]
    mend(qtbot, running, view)
    plan = running.window.tab("move").plan
    assert plan.isVisible() and plan.summary.text() == "Updates 2 links in 2 pages, breaks none"
    press(plan, "Apply")
    settle(qtbot, running.workspace)
    assert (tmp_path / "www/b.html").read_text() == links("lang.html")


def test_a_target_that_is_not_there_is_named_in_the_dialog(qtbot, running, view):
    dialog = mend(qtbot, running, view, "nowhere.html")
    assert "no file or folder named nowhere.html" in dialog.banner.label.text()
    dialog.reject()


def test_a_page_with_a_broken_link_opens_on_its_links_out(qtbot, running, view):
    view.pages.row_activated.emit(view.pages.current_row())
    settle(qtbot, running.workspace)
    details = running.window.tab("links").details
    assert (details.path.text(), [row.tone for row in details.table.rows.shown()]) == ("b.html", ["bad"])


def test_quitting_asks_about_an_open_plan(qtbot, running, view):
    mend(qtbot, running, view)
    with qtbot.assertNotEmitted(running.quit_wanted):
        running.window.quit_wanted.emit()
    with qtbot.waitSignal(running.quit_wanted):
        press(dialogs()[0], "Quit")


def test_the_buttons_fit_a_small_window(qtbot, running, view):
    mend(qtbot, running, view)
    tab = running.window.tab("move")
    tab.outbox_button.show()
    running.window.resize(960, 480)
    settle(qtbot, running.workspace)
    shown = [each for each in tab.findChildren(QPushButton) if each.isVisible()]
    assert running.window.width() == 960
    assert [each.text() for each in shown if each.width() < each.sizeHint().width()] == []
