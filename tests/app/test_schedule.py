from dataclasses import replace

import pytest

from mirror_gui.app.schedule import next_run
from mirror_gui.app.status import SiteStatus
from mirror_gui.errors import Outcome, Remedy
from mirror_gui.model.site import Pause, Site, Source

MINUTE, HOUR, DAY = 60, 3600, 86400
THEN = 1_000_000_000
SITE = Site("a", "Kit", Source.CRAWL, "http://kit.test/", "/copy")
DONE = SiteStatus(Outcome.DONE, attempted_at=THEN)
OFFLINE = replace(DONE, outcome=Outcome.OFFLINE)


@pytest.mark.parametrize(
    ("site", "status", "wait"),
    [
        (SITE, DONE, HOUR),
        (replace(SITE, interval_minutes=15), DONE, 15 * MINUTE),
        (SITE, replace(DONE, outcome=Outcome.FAILED), HOUR),
        (SITE, OFFLINE, 5 * MINUTE),
        (replace(SITE, interval_minutes=2), OFFLINE, 2 * MINUTE),
        (SITE, replace(DONE, outcome=Outcome.FAILED, remedy=Remedy.SIGN_IN), DAY),
    ],
)
def test_the_wait_is_counted_from_the_last_attempt(site, status, wait):
    assert next_run(site, status, THEN + 10) == THEN + wait


@pytest.mark.parametrize(
    "change", [{"interval_minutes": 0}, {"paused_by": Pause.USER}, {"source": Source.FOLDER}]
)
def test_some_sites_never_run_by_themselves(change):
    assert next_run(replace(SITE, **change), DONE, THEN + DAY) is None


def test_a_new_site_and_one_that_slept_are_due_at_once():
    assert next_run(SITE, SiteStatus(), THEN) == THEN
    assert next_run(SITE, DONE, THEN + 3 * DAY) == THEN + 3 * DAY


def test_a_cancelled_run_is_not_started_again_at_once():
    assert next_run(SITE, SiteStatus(), THEN + 30, tried_at=THEN) == THEN + HOUR


def test_a_clock_that_went_back_causes_one_run():
    now = THEN - 30 * DAY
    assert next_run(SITE, DONE, now, tried_at=THEN) == now
    assert next_run(SITE, DONE, now + 30, tried_at=now) == now + HOUR
    assert next_run(SITE, DONE, THEN - 5) == THEN + HOUR


def test_the_network_coming_back_retries_only_what_it_may_mend():
    now = THEN + MINUTE
    assert next_run(SITE, OFFLINE, now, reconnected_at=now) == now
    assert next_run(SITE, OFFLINE, now, reconnected_at=THEN - 1) > now
    assert next_run(SITE, DONE, now, reconnected_at=now) > now
