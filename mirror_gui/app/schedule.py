"""Pausing, and when a site is next synced by itself.

That is counted by the wall clock from the last attempt, so any number of runs missed during sleep become one.
"""

from mirror_gui.app.app import App
from mirror_gui.app.status import SiteStatus, if_past
from mirror_gui.errors import Outcome, Remedy
from mirror_gui.fetch.messages import Limits
from mirror_gui.model.site import Pause, Site

OFFLINE_RETRY_SECONDS = 5 * 60
DAY_SECONDS = 24 * 3600


def set_paused(app: App, site: Site, paused: bool) -> Site:
    """Pauses or resumes one site. Pausing a restored copy keeps the reason that guards it."""
    reason = app.sites.get(site.id).paused_by or Pause.USER
    return app.sites.update(site.id, paused_by=reason if paused else None)


def is_all_paused(app: App) -> bool:
    """Whether every automatic sync is paused. A sync on request still runs."""
    return bool(app.preferences.get("paused"))


def set_all_paused(app: App, paused: bool) -> None:
    app.preferences.set("paused", paused or None)


def sites_to_sync(app: App, include_paused: bool = False) -> list[Site]:
    """The sites that "sync all" means."""
    return [site for site in app.sites.all() if site.is_mirrored and (include_paused or not site.paused)]


def is_automatic(site: Site) -> bool:
    return site.is_mirrored and site.interval_minutes > 0 and not site.paused


def next_run(
    site: Site, status: SiteStatus, now: float, tried_at: float = 0, reconnected_at: float = 0
) -> float | None:
    """When the site is next synced: `now` if it is due, and None if it is synced only on request.

    `tried_at` is an attempt that left no status, such as a cancelled one. `reconnected_at` is when the
    network last came back.
    """
    if not is_automatic(site):
        return None
    last = max(if_past(status.attempted_at, now), if_past(tried_at, now))
    may_be_network = status.outcome in (Outcome.OFFLINE, Outcome.FAILED) and status.remedy is None
    earliest = max(now, asked_to_wait(status, now))
    if not last or (may_be_network and last < reconnected_at <= now):
        return earliest
    return max(earliest, last + _wait(site, status))


def asked_to_wait(status: SiteStatus, now: float) -> float:
    """Until when the site wants to be left alone, or 0. A time beyond the limit comes from a wrong clock."""
    return status.not_before if status.not_before <= now + Limits().longest_retry_after_seconds else 0


def _wait(site: Site, status: SiteStatus) -> float:
    interval = site.interval_minutes * 60
    if status.outcome is Outcome.OFFLINE:
        return min(interval, OFFLINE_RETRY_SECONDS)
    if status.remedy in (Remedy.SIGN_IN, Remedy.PROXY_SIGN_IN):
        # A wrong password every hour could lock the account.
        return max(interval, DAY_SECONDS)
    return interval
