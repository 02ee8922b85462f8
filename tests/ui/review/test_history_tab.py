from dataclasses import replace

import pytest

from mirror_gui.model.site import Pause
from mirror_gui.ui.preview.browser import FILES
from mirror_gui.ui.tabs.history import HistoryTab
from tests.support.review import answer, choose, listed, marked, mirror, reload, shown_tab, sync
from tests.support.server import page
from tests.support.window import settle


@pytest.fixture
def copy(tmp_path):
    return tmp_path / "copy"


@pytest.fixture
def tab(qtbot, workspace, site, copy):
    """Version 2 changed the rates, and version 3 the team."""
    site.routes["/"] = page('<a href="rates.html">Rates</a><a href="team.html">Team</a>', title="Home")
    site.routes |= {"/rates.html": page("900", title="Rates"), "/team.html": page("Ann", title="Team")}
    mirrored = mirror(workspace.app, site.url, copy)
    for path, reply in (
        ("/rates.html", page("950", title="Rates")),
        ("/team.html", page("Bo", title="Team")),
    ):
        site.routes[path] = reply
        sync(workspace.app, mirrored)
    made = shown_tab(qtbot, workspace, HistoryTab, mirrored)
    made.comparing.browser.views.setCurrentIndex(FILES)
    return made


def pick(tab, words):
    tab.comparing.menu.aboutToShow.emit()
    next(each for each in tab.comparing.menu.actions() if each.text().startswith(words)).trigger()


def test_any_two_versions_are_compared_with_previews(qtbot, workspace, tab):
    assert [row.what for row in tab.versions.rows.shown()] == ["Synced", "Synced", "First copy"]
    assert not tab.restore_button.isEnabled()
    tab.changes_button.click()
    settle(qtbot, workspace)
    browser = tab.comparing.browser
    assert listed(browser) == [("Changed", "Team")]
    assert marked(browser.preview.wording) == (["Ann"], ["Bo"])
    choose(tab.comparing.older, "Version 1")
    settle(qtbot, workspace)
    assert listed(browser) == [("Changed", "Rates"), ("Changed", "Team")]
    choose(tab.comparing.newer, "Version 1")
    settle(qtbot, workspace)
    assert browser.empty.isVisible()
    tab.comparing.back_button.click()
    assert tab.versions.isVisible()


def test_the_whole_copy_is_restored_only_once_confirmed(qtbot, workspace, tab, copy):
    tab.versions.selectRow(2)
    tab.restore_button.click()
    answer(qtbot, workspace, "Cancel")
    assert "950" in (copy / "rates.html").read_text()
    tab.restore_button.click()
    assert "Automatic sync will pause" in answer(qtbot, workspace, "Restore")
    assert "900" in (copy / "rates.html").read_text() and "Ann" in (copy / "team.html").read_text()
    assert workspace.app.sites.get(tab.site.id).paused_by is Pause.RESTORE
    assert tab.versions.rows.shown()[0].what == "Restored from an earlier version"


def test_failed_and_held_syncs_are_listed_too(qtbot, workspace, tab, site):
    workspace.app.limits = replace(workspace.app.limits, attempts=1)
    site.routes["/team.html"] = page("Down", status=500)
    for _ in range(3):
        sync(workspace.app, tab.site)
    site.routes["/"] = page("Sign in", status=401)
    workspace.sync(tab.site, automatic=True)
    settle(qtbot, workspace)
    failed, partial, *versions = tab.versions.rows.shown()
    assert failed.what.startswith("Could not sync: ") and partial.what.startswith(
        "Partly synced, 3 times until"
    )
    assert [each.version for each in versions] == [3, 2, 1]
    tab.versions.selectRow(0)
    assert not (tab.changes_button.isEnabled() or tab.restore_button.isEnabled())


def test_one_page_is_restored(qtbot, workspace, tab, copy):
    tab.versions.selectRow(2)
    tab.compare_button.click()
    settle(qtbot, workspace)
    pick(tab, "Restore as it was before")
    assert "“Rates”" in answer(qtbot, workspace, "Restore")
    assert "900" in (copy / "rates.html").read_text() and "Bo" in (copy / "team.html").read_text()


def test_a_page_is_removed_for_good(qtbot, workspace, tab, copy):
    tab.changes_button.click()
    settle(qtbot, workspace)
    pick(tab, "Remove for good")
    assert "cannot be undone" in answer(qtbot, workspace, "Remove for good")
    assert not (copy / "team.html").exists()
    assert ("Changed", "Team") not in listed(tab.comparing.browser)
    assert "removed for good" in tab.banner.label.text()


def test_the_budget_is_shown_and_a_smaller_one_asks_first(qtbot, workspace, tab):
    assert "bytes" in tab.budget.words.text()
    choose(tab.budget.limit, "50 GB")
    settle(qtbot, workspace)
    assert workspace.app.sites.get(tab.site.id).history_bytes == 50 * 1024**3
    tab.budget.chosen.emit(1)
    answer(qtbot, workspace, "Cancel")
    assert tab.versions.rows.total() == 3
    tab.budget.chosen.emit(1)
    answer(qtbot, workspace, "Delete old versions")
    assert tab.versions.rows.total() == 1


def test_another_site_shows_nothing_of_the_last(qtbot, workspace, tab, tmp_path):
    tab.changes_button.click()
    other = replace(tab.site, id=workspace.app.sites.new_id(), name="Other", folder=str(tmp_path / "other"))
    tab.set_site(workspace.app.sites.add(other))
    reload(qtbot, tab)
    assert tab.empty.isVisible()
    assert tab.empty.headline.text() == "No history yet"
