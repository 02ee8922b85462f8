"""What the window shows of pages that fail in the copy, and of the browser's settings."""

import sys

from mirror_gui.ui.settings.dialogs import SettingsDialog
from mirror_gui.ui.tabs.problems.groups import Section
from mirror_gui.ui.travel import TravelDialog
from tests.support.failing_site import FAILING_SITE
from tests.support.server import page
from tests.support.window import dialogs, mirror, press, settle


def test_a_failing_page_is_noticed_and_shown_beside_its_live_picture(qtbot, running, site):
    site.routes |= FAILING_SITE
    mirror(qtbot, running, site.url)
    window = running.window
    assert window.header.sentence.text().startswith("2 pages fail offline")
    window.tabs.go_to("problems")
    settle(qtbot, running.workspace)
    tab = window.tab("problems")
    groups = [(each.key, each.section) for each in tab.causes.groups.values()]
    assert groups[:2] == [("scripts-falls-back", Section.COPY), ("scripts-control-fails", Section.COPY)]
    assert "does not show the text" in tab.view.items.rows.shown()[0].text

    press(tab.view, "Compare with the live site…")
    settle(qtbot, running.workspace)
    (dialog,) = dialogs()
    assert dialog.headline.text() == "Not ready to travel" and "3 pages were tried" in dialog.sentence.text()
    assert dialog.faults.isVisible() and "as it looked" in dialog.faults.fault.text()
    live, copy = (frame.picture.image for frame in dialog.faults.frames)
    assert not live.isNull() and not copy.isNull() and live != copy

    stock = dialog.faults.table.rows.shown()[1]._replace(copy_picture=None)
    dialog.faults.show_pages([stock])
    settle(qtbot, running.workspace)
    assert dialog.faults.fault.text().startswith("“Depots”")
    assert [frame.picture.words for frame in dialog.faults.frames] == ["", "No picture could be taken."]


def test_a_browser_that_cannot_start_is_named(qtbot, running, site, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "no-such-python"))
    site.routes["/"] = page("<p>Open daily from nine until dusk.</p><script>self.visits = 1</script>")
    added = mirror(qtbot, running, site.url)
    running.window.tabs.go_to("problems")
    dialog = TravelDialog(running.workspace, added, running.window)
    dialog.open()
    settle(qtbot, running.workspace)
    assert running.window.tab("problems").view.headline.text() == "The embedded browser could not be started"
    assert dialog.headline.text() == "It is up to date, but not fully checked"
    assert "menus, search" in dialog.not_checked.text()


def test_clicking_while_signed_in_is_offered_only_with_a_sign_in(qtbot, running, site):
    site.routes["/"] = page("Open daily")
    added, workspace = mirror(qtbot, running, site.url), running.workspace
    for username in ("", "ann"):
        dialog = SettingsDialog(workspace, workspace.app.sites.update(added.id, username=username), None)
        assert dialog.copy.click_signed_in.isVisibleTo(dialog.copy) is bool(username)
    dialog.copy.click_signed_in.setChecked(True)
    dialog.save_button.click()
    settle(qtbot, workspace)
    assert workspace.app.sites.get(added.id).click_signed_in
