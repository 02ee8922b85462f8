"""The window, the tray and notifications say "Up to date" and "ready" only when that is known."""

import pytest

from mirror_gui.app import syncing
from mirror_gui.errors import Cancelled
from mirror_gui.progress import Monitor
from mirror_gui.ui.travel import TravelDialog
from tests.support.server import Reply, page
from tests.support.window import PATIENCE_MS, banner_text, dialogs, mirror, press, settle

HOUR = 3600
PATHS = [f"/{name}.html" for name in ("fees", "staff", "terms", "hours", "map")]
MENU = "".join(f'<a href="{path}">{path}</a>' for path in PATHS)
CLOSED = page(MENU, '<meta name="robots" content="none">', title="School")


@pytest.fixture
def school(site):
    site.routes |= {"/": page(MENU, title="School"), **{path: page(f"All about {path}") for path in PATHS}}
    return site


@pytest.fixture
def told(running):
    words = []
    running.messages.announced.connect(lambda _, said, __: words.append(said))
    return words


def shown(running):
    """The tray's icon and the site's line in its menu."""
    return running.tray.icon_name, running.tray.menu.actions()[0].text().partition(": ")[2].partition(", ")[0]


def sync(qtbot, running, site, **how):
    running.workspace.sync(site, **how)
    settle(qtbot, running.workspace)


def test_one_page_of_a_larger_site_is_never_up_to_date_until_it_is_mended(qtbot, running, school, told):
    school.routes["/"] = CLOSED
    briefs = []
    running.states.changed.connect(lambda: briefs.append(shown(running)[1]))
    mirror(qtbot, running, school.url)
    assert shown(running) == ("attention", "Most pages missing")
    assert "Up to date" not in briefs
    assert told == ["The copy has only 1 page of the site, and lacks at least 5. Copied 1 page."]
    press(running.window.banner, "It is my site…")
    press(dialogs()[0], "Copy them too")
    settle(qtbot, running.workspace)
    assert shown(running) == ("up-to-date", "Up to date")
    assert not banner_text(running.window)


def test_an_ignored_gap_stops_warning_but_is_not_called_up_to_date(qtbot, running, school):
    school.routes["/"] = CLOSED
    added = mirror(qtbot, running, school.url)
    press(running.window.banner, "No, thanks")
    sync(qtbot, running, added)
    assert shown(running) == ("info", "Most pages missing")
    assert not banner_text(running.window)


def test_ready_to_travel_and_problems_offer_the_remedy_for_a_blank_copy(qtbot, running, site):
    site.routes["/"] = page(MENU, title="Shop")
    site.routes |= dict.fromkeys(PATHS, page("<main></main><script>draw()</script>"))
    added = mirror(qtbot, running, site.url)
    running.window.tabs.go_to("problems")
    settle(qtbot, running.workspace)
    view = running.window.tab("problems").view
    assert (view.headline.text(), *view.buttons) == (
        "Pages in the copy look empty",
        "Open every page in the browser",
    )
    dialog = TravelDialog(running.workspace, added, running.window)
    dialog.open()
    settle(qtbot, running.workspace)
    assert dialog.headline.text() == "Not ready to travel"
    press(dialog, "Open every page in the browser")
    assert running.window.header.site.browser
    running.workspace.cancel_all()  # The browser has tests of its own.
    settle(qtbot, running.workspace)


def test_a_first_copy_that_lacks_a_page_is_not_announced_as_ready(qtbot, running, school, told, request):
    school.routes[PATHS[0]] = Reply(status=500)
    added = mirror(qtbot, running, school.url)
    assert shown(running) == ("attention", "1 problem")
    assert told == ["Part of the copy could not be brought up to date. Copied 5 pages."]
    request.getfixturevalue("no_network")
    sync(qtbot, running, added)
    assert shown(running) == ("offline", "No internet")
    assert "some files may be missing" in running.window.header.sentence.text()


def test_dismissing_a_held_sync_does_not_make_the_copy_up_to_date(qtbot, running, school):
    added = mirror(qtbot, running, school.url)
    school.routes["/"] = page("Closed for the summer", title="School")
    sync(qtbot, running, added)
    assert shown(running) == ("attention", "Needs your decision")
    syncing.dismiss_held(running.workspace.app, added, Monitor())
    running.states.reload()
    assert shown(running) == ("clock", "May be out of date")


def test_a_stopped_sync_and_a_partial_check_leave_a_doubt_until_the_next_sync(qtbot, running, school):
    added, good = mirror(qtbot, running, school.url), school.routes[PATHS[0]]
    school.take()
    school.routes[PATHS[0]] = page("Never arrives", fault="stall")
    task = running.workspace.sync(added)
    qtbot.waitUntil(lambda: any(seen.path == PATHS[0] for seen in school.requests), timeout=PATIENCE_MS)
    task.cancel()
    settle(qtbot, running.workspace)
    assert shown(running) == ("clock", "May be out of date")
    school.routes[PATHS[0]] = good
    sync(qtbot, running, added)
    assert shown(running) == ("up-to-date", "Up to date")
    school.routes[PATHS[0]] = Reply(status=500)
    running.workspace.check(added)
    settle(qtbot, running.workspace)
    assert shown(running) == ("clock", "May be out of date")


def test_a_sync_that_was_stopped_outside_this_window_leaves_the_doubt_too(qtbot, running, school, cli):
    added, monitor = mirror(qtbot, running, school.url), Monitor()
    school.routes[PATHS[0]] = lambda _: monitor.cancel() or page("New fees")
    with pytest.raises(Cancelled):
        syncing.sync_site(running.workspace.app, added, monitor, syncing.SyncOptions(thorough=True))
    running.states.reload()
    assert shown(running) == ("clock", "May be out of date")
    assert "has not finished" in cli.text("status").output


def test_a_check_that_is_dated_in_the_future_says_nothing_of_today(qtbot, running, school):
    mirror(qtbot, running, school.url)
    running.workspace.app.clock.now -= 900 * HOUR
    running.states.reload()
    assert shown(running) == ("clock", "Age unknown")
    assert "just now" not in running.window.header.sentence.text()


def test_a_quick_check_says_what_it_went_by(qtbot, running):
    running.window.show_sample()
    settle(qtbot, running.workspace)
    assert shown(running)[1] == "Up to date"
    running.workspace.app.clock.now += HOUR
    sync(qtbot, running, running.states.sites[0], automatic=True)
    assert shown(running)[1] == "Up to date as listed"
    assert "the site’s own list" in running.window.header.sentence.text()
