"""A clock that is wrong for one sync costs no version, then or later."""

from datetime import datetime, timedelta

import pytest

from mirror_gui.app.app import App
from mirror_gui.app.syncing import sync_site
from mirror_gui.progress import Monitor
from tests.support.server import page

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


@pytest.fixture
def sync_at(mirror):
    """Syncs at a moment counted from a morning to come, and returns the versions that there then are."""
    mirror.routes["/"] = page("first")
    mirror.sync()
    morning = datetime(datetime.now().year + 2, 3, 10, 8)

    def sync(later, edit=True):
        if edit:
            mirror.routes["/"] = page(f"as of {later}")
        app = App(clock=(morning + later).timestamp)
        sync_site(app, app.sites.all()[0], Monitor())
        return [each["version"] for each in mirror.run("history")["versions"]]

    return sync


@pytest.mark.parametrize("error", [2 * DAY, 45 * DAY, 4000 * DAY, -3 * DAY, -400 * DAY])
def test_the_versions_of_the_last_day_stay(sync_at, error):
    for hours in range(3):
        sync_at(hours * HOUR)
    assert sync_at(3 * HOUR + error) == [1, 2, 3, 4, 5]
    assert sync_at(4 * HOUR) == [1, 2, 3, 4, 5, 6]


def test_version_dated_back_does_not_take_the_place_of_that_days_last(sync_at):
    sync_at(0 * HOUR)
    sync_at(3 * DAY, edit=False)
    sync_at(2 * HOUR)  # really on the fourth day
    sync_at(5 * DAY)
    assert sync_at(7 * DAY) == [1, 2, 3, 4, 5]


def test_version_dated_ahead_does_not_give_way_to_that_days_last(sync_at):
    sync_at(2 * DAY)  # really on the first day
    sync_at(1 * HOUR, edit=False)
    sync_at(2 * DAY + HOUR)
    sync_at(5 * DAY)
    assert sync_at(7 * DAY) == [1, 2, 3, 4, 5]


def test_versions_are_thinned_once_a_second_sync_confirms_their_age(sync_at):
    for hours in range(3):
        sync_at(hours * HOUR)
    sync_at(3 * DAY)
    assert sync_at(3 * DAY + HOUR) == [1, 4, 5, 6]
