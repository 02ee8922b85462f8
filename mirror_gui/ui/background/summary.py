"""Sums up a site's state as an icon, a few words and a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from mirror_gui.app.schedule import is_automatic
from mirror_gui.app.status import SiteStatus, Unfinished
from mirror_gui.errors import MirrorError, Outcome, Remedy
from mirror_gui.model.gap import Gap, GapKind
from mirror_gui.model.signals import Method
from mirror_gui.model.site import Pause, Site
from mirror_gui.ui import wording
from mirror_gui.ui.wording import HOUR, MINUTE, tr
from mirror_gui.words import named, shortened

_FRESH_FOR_AT_LEAST = 2 * HOUR
_CLOCK_SLACK = 2 * MINUTE


class State(StrEnum):
    """The tray's icons, the most pressing first."""

    WORKING = "working"
    ATTENTION = "attention"
    PAUSED = "paused"
    UP_TO_DATE = "up-to-date"


@dataclass(frozen=True)
class Summary:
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


@dataclass(frozen=True)
class Caveats:
    """What is known of a copy's gap."""

    gap: Gap | None = None
    is_gap_ignored: bool = False
    is_gap_pending: bool = False  # The copy has yet to be looked at.


def mirror_summary(
    site: Site, status: SiteStatus, timing: Timing, caveats: Caveats, doing: str = ""
) -> Summary:
    ready = tr("Your copy does not show the whole site.") if caveats.gap else _ready(status, timing.now)
    if doing:
        return Summary(State.WORKING, f"{doing}…", ready)
    if status.held:
        return Summary(
            State.ATTENTION, tr("Needs your decision"), wording.joined(tr("The last sync is on hold."), ready)
        )
    if status.error and status.outcome is not Outcome.OFFLINE and site.paused_by is not Pause.RESTORE:
        return Summary(
            State.ATTENTION, tr("Could not sync"), wording.joined(tr("The last sync did not work."), ready)
        )
    checked = _checked(site, status, timing)
    if caveats.gap and not caveats.is_gap_ignored:
        return Summary(State.ATTENTION, gap_words(caveats.gap), f"{ready} {checked}")
    if site.paused or (timing.all_paused and is_automatic(site)):
        return Summary(State.PAUSED, tr("Paused"), wording.joined(tr("Paused."), ready))
    if status.outcome is Outcome.OFFLINE:
        state = State.UP_TO_DATE if status.synced_at else State.ATTENTION
        return Summary(state, tr("No internet"), wording.joined(tr("No internet."), ready), "offline")
    if not status.synced_at:
        return Summary(
            State.PAUSED, tr("No copy yet"), wording.joined(ready, tr("Click Sync to make one.")), "clock"
        )
    if behind := _behind(status, checked):
        return behind
    if caveats.gap:
        return Summary(State.UP_TO_DATE, gap_words(caveats.gap), f"{ready} {checked}", "info")
    fresh = _freshness(site, status, timing.now, caveats, checked)
    if status.problems:  # No sync mends it, so the tray does not warn.
        brief = wording.count(status.problems, tr("page fails offline"), tr("pages fail offline"))
        sentence = wording.joined(
            tr("{pages}: see Problems.").format(pages=brief), starred_words(status), fresh.sentence
        )
        return Summary(State.UP_TO_DATE, brief, sentence, "info")
    return fresh


def with_dropbox(summary: Summary, is_running: bool) -> Summary:
    """Says of a copy in the Dropbox folder no more than is known: that it is written here."""
    if is_running:
        return replace(
            summary,
            sentence=wording.joined(summary.sentence, tr("It is written here, in your Dropbox folder.")),
        )
    words = tr("It is written here only: start Dropbox, so that colleagues get it.")
    if summary.state is State.UP_TO_DATE:
        summary = replace(summary, brief=tr("Dropbox is not running"), sign="info")
    return replace(summary, sentence=wording.joined(summary.sentence, words))


def summary_of_all(summaries: Sequence[Summary], unread: int) -> Summary:
    news = tr("{edits} not looked at yet.").format(edits=wording.edits(unread)) if unread else ""
    if needy := sum(each.state is State.ATTENTION for each in summaries):
        brief = wording.count(needy, tr("site needs you"), tr("sites need you"))
        return Summary(State.ATTENTION, brief, wording.joined(f"{brief}.", news), "all-sites")
    brief = wording.count(len(summaries), tr("site"), tr("sites"))
    return Summary(State.UP_TO_DATE, brief, wording.joined(tr("None of them needs you."), news), "all-sites")


def gap_words(gap: Gap) -> str:
    return {
        GapKind.SIGN_IN_FORM: tr("Only a sign-in page"),
        GapKind.BLOCKED: tr("Only a block page"),
        GapKind.FORWARDS: tr("Start page leads away"),
        GapKind.BLANK: tr("Pages look empty"),
        GapKind.PAGES_LEFT_OUT: tr("Most pages missing"),
        GapKind.UNSTYLED: tr("Styles missing"),
    }[gap.kind]


def folder_summary(news: FolderNews | None, doing: str = "") -> Summary:
    if doing or news is None:
        brief = (doing or tr("Reading the folder")) + "…"
        return Summary(State.WORKING, brief, brief)
    if news.error:
        return Summary(State.ATTENTION, tr("Cannot be read"), tr("The folder cannot be read at the moment."))
    broken = wording.count(news.broken_links, tr("broken link"), tr("broken links"))
    sentence = tr("Watching {files}, with {broken}.").format(
        files=wording.files(news.files), broken=broken if news.broken_links else tr("no broken links")
    )
    if news.noticed:
        return Summary(State.ATTENTION, tr("Links to repair"), sentence)
    return Summary(State.UP_TO_DATE, tr("Site folder"), sentence, "folder")


def starred_words(status: SiteStatus) -> str:
    names = named([shortened(each, 40) for each in status.starred_failing], 3)
    return tr("Starred, and not right in your copy: {names}.").format(names=names) if names else ""


def _behind(status: SiteStatus, checked: str) -> Summary | None:
    if status.behind or status.locked_files:
        if not status.problems:
            return Summary(
                State.UP_TO_DATE,
                tr("Some files not updated"),
                wording.joined(
                    tr("Some files could not be brought up to date."), starred_words(status), checked
                ),
                "info",
            )
        brief = wording.count(status.problems, tr("problem"), tr("problems"))
        lack = tr("{problems}: not everything could be brought up to date.").format(problems=brief)
        state, sign = (State.ATTENTION, "") if status.needs_user else (State.UP_TO_DATE, "info")
        return Summary(state, brief, wording.joined(lack, starred_words(status), checked), sign)
    if status.outcome is Outcome.PARTIAL:
        lack = tr("Only part of the site could be checked.")
        return Summary(State.ATTENTION, tr("Partly checked"), f"{lack} {checked}")
    if status.waiting:
        brief = tr("Changes are waiting")
        return Summary(
            State.ATTENTION,
            brief,
            wording.joined(f"{brief}.", tr("Click Sync to update your copy.")),
            "changed",
        )
    return None


def _freshness(site: Site, status: SiteStatus, now: float, caveats: Caveats, checked: str) -> Summary:
    """Sums up a copy with nothing against it. It is up to date only if a recent, whole sync found so."""
    if _lies_ahead(status.synced_at, now):
        return Summary(
            State.UP_TO_DATE, tr("Age unknown"), wording.joined(tr("Ready to use."), checked), "clock"
        )
    if status.unfinished or status.outcome is not Outcome.DONE:  # There is no outcome after Dismiss.
        why = {
            Unfinished.SYNC: tr("The last sync has not finished."),
            Unfinished.CHECK: tr("Part of the site could not be checked."),
            None: tr("The changes that were held are not in your copy."),
        }[status.unfinished]
        return Summary(State.UP_TO_DATE, tr("May be out of date"), f"{why} {_ready(status, now)}", "clock")
    brief = tr("Checked {ago}").format(ago=wording.ago(status.synced_at, now))
    if caveats.is_gap_pending:
        return Summary(State.UP_TO_DATE, brief, checked, "clock")
    if now - status.up_to_date_at > max(_FRESH_FOR_AT_LEAST, 2 * 60 * site.interval_minutes):
        return Summary(State.UP_TO_DATE, brief, wording.joined(tr("Ready to use."), checked), "clock")
    if status.thorough_at != status.synced_at:
        going_by = {
            Method.FEED: tr("Up to date, going by the site’s news feed."),
            Method.WORDPRESS: tr("Up to date, going by what WordPress says is new."),
            Method.WIKI: tr("Up to date, going by the wiki’s recent changes."),
            None: tr("Up to date, going by the site’s own list of changes."),
        }
        sentence = going_by.get(status.method, going_by[None])
        return Summary(State.UP_TO_DATE, tr("Up to date as listed"), f"{sentence} {checked}")
    return Summary(State.UP_TO_DATE, tr("Up to date"), wording.joined(tr("Up to date."), checked))


def _ready(status: SiteStatus, now: float) -> str:
    if not status.synced_at:
        return tr("There is no copy yet.")
    if status.remedy is Remedy.REBUILD:
        return ""
    if status.behind:
        return tr("Your copy is ready to use, but some files may be missing or out of date.")
    # Restored, never whole, or dated by a wrong clock: no one moment describes it.
    if not status.up_to_date_at or _lies_ahead(status.up_to_date_at, now):
        return tr("Your copy is ready to use.")
    moment = wording.moment(status.up_to_date_at, now)
    return tr("Your copy from {moment} is ready to use.").format(moment=moment)


def _lies_ahead(moment: float, now: float) -> bool:
    return moment > now + _CLOCK_SLACK


def _checked(site: Site, status: SiteStatus, timing: Timing) -> str:
    now, due = timing.now, timing.next_run
    if _lies_ahead(status.synced_at, now):
        return tr("The last check is dated in the future, so this computer’s clock is or was wrong.")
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
    if status.thorough_at and not _lies_ahead(status.thorough_at, now):
        thorough = tr("Last thorough check at {moment}.").format(
            moment=wording.moment(status.thorough_at, now)
        )
        return f"{words} {thorough}"
    return words
