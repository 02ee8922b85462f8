"""A site's state as a shape and in words."""

from dataclasses import dataclass
from enum import StrEnum

from mirror_gui.app.schedule import is_automatic
from mirror_gui.app.status import SiteStatus
from mirror_gui.errors import MirrorError, Outcome, Remedy
from mirror_gui.store.site import Site
from mirror_gui.ui import wording
from mirror_gui.ui.wording import HOUR, tr

_FRESH_FOR_AT_LEAST = 2 * HOUR


class State(StrEnum):
    """The tray's icons, the most pressing first."""

    WORKING = "working"
    ATTENTION = "attention"
    PAUSED = "paused"
    UP_TO_DATE = "up-to-date"


@dataclass(frozen=True)
class Standing:
    state: State
    brief: str  # For the list of sites and the tray's menu.
    sentence: str
    sign: str = ""  # An icon that says more than the state's own.

    @property
    def icon_name(self) -> str:
        return self.sign or self.state.value


@dataclass(frozen=True)
class Timing:
    now: float
    next_run: float | None = None
    all_paused: bool = False
    metered: bool = False


@dataclass(frozen=True)
class FolderNews:
    """What the watcher of a site folder last found."""

    files: int = 0
    pages: int = 0
    broken_links: int = 0
    unreadable: int = 0
    noticed: int = 0
    error: MirrorError | None = None


def mirror_standing(site: Site, status: SiteStatus, timing: Timing, doing: str = "") -> Standing:
    now = timing.now
    ready = _ready(status, now)
    if doing:
        return Standing(State.WORKING, f"{doing}…", ready)
    if status.held:
        return Standing(
            State.ATTENTION, tr("Needs your decision"), f"{tr('The last sync is on hold.')} {ready}"
        )
    is_paused = bool(site.paused) or (timing.all_paused and is_automatic(site))
    if status.outcome is Outcome.OFFLINE and not is_paused:
        state = State.UP_TO_DATE if status.synced_at else State.ATTENTION
        return Standing(state, tr("No internet"), f"{tr('No internet.')} {ready}", "offline")
    if status.error and status.outcome is not Outcome.OFFLINE:
        return Standing(State.ATTENTION, tr("Could not sync"), f"{tr('The last sync did not work.')} {ready}")
    if is_paused:
        return Standing(State.PAUSED, tr("Paused"), f"{tr('Paused.')} {ready}")
    if not status.synced_at:
        return Standing(State.PAUSED, tr("No copy yet"), f"{ready} {tr('Click Sync to make one.')}", "clock")
    checked = _checked(site, status, timing)
    if status.outcome is Outcome.PARTIAL:
        brief = wording.problems(status.behind) if status.behind else tr("Partly checked")
        lack = tr("{files} could not be brought up to date.").format(files=wording.files(status.behind))
        lack = lack if status.behind else tr("Only part of the site could be checked.")
        return Standing(State.ATTENTION, brief, f"{lack} {checked}")
    if status.waiting:
        brief = tr("{changes} waiting").format(changes=wording.changes(status.waiting))
        return Standing(
            State.ATTENTION, brief, f"{brief}. {tr('Click Sync to update your copy.')}", "changed"
        )
    if now - status.up_to_date_at > max(_FRESH_FOR_AT_LEAST, 2 * 60 * site.interval_minutes):
        brief = tr("Checked {ago}").format(ago=wording.ago(status.synced_at, now))
        return Standing(State.UP_TO_DATE, brief, f"{tr('Ready to use.')} {checked}", "clock")
    return Standing(State.UP_TO_DATE, tr("Up to date"), f"{tr('Up to date.')} {checked}")


def folder_standing(news: FolderNews | None, doing: str = "") -> Standing:
    if doing or news is None:
        brief = f"{doing or tr('Reading the folder')}…"
        return Standing(State.WORKING, brief, brief)
    if news.error:
        return Standing(State.ATTENTION, tr("Cannot be read"), tr("The folder cannot be read at the moment."))
    broken = wording.count(news.broken_links, tr("broken link"), tr("broken links"))
    sentence = tr("Watching {files}, with {broken}.").format(
        files=wording.files(news.files), broken=broken if news.broken_links else tr("no broken links")
    )
    if news.noticed:
        return Standing(State.ATTENTION, tr("Links to repair"), sentence)
    return Standing(State.UP_TO_DATE, tr("Site folder"), sentence, "folder")


def _ready(status: SiteStatus, now: float) -> str:
    if not status.synced_at:
        return tr("There is no copy yet.")
    if status.remedy is Remedy.REBUILD:
        return ""
    if not status.up_to_date_at:  # Restored, or never whole: no one moment describes it.
        return tr("Your copy is ready to use.")
    return tr("Your copy from {moment} is ready to use.").format(moment=wording.moment(status.synced_at, now))


def _checked(site: Site, status: SiteStatus, timing: Timing) -> str:
    now, due = timing.now, timing.next_run
    ago = wording.ago(status.synced_at, now)
    if due is not None:
        when = (
            wording.clock(due) if wording.day(due, now) == wording.day(now, now) else wording.moment(due, now)
        )
        pattern = (
            tr("Checked {ago}, next at {when}.") if due > now else tr("Checked {ago}, next in a moment.")
        )
        words = pattern.format(ago=ago, when=when)
    elif timing.metered and is_automatic(site):
        words = tr("Checked {ago}, next when you are off this metered connection.").format(ago=ago)
    else:
        words = tr("Checked {ago}.").format(ago=ago)
    if status.thorough_at:
        thorough = tr("Last thorough check at {moment}.").format(
            moment=wording.moment(status.thorough_at, now)
        )
        return f"{words} {thorough}"
    return words
