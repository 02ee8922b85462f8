"""How each site stands. It is a small file of its own, so it is quick to read and outlives the catalog."""

import json
import zlib
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Annotated, Any

import msgspec

from mirror_gui.app.app import App
from mirror_gui.errors import MirrorError, Outcome, Remedy
from mirror_gui.model.gap import Gap
from mirror_gui.model.signals import Method
from mirror_gui.model.site import CopyRules, Count, Site
from mirror_gui.moves.history import has_unfinished_plan
from mirror_gui.store.jsonfile import changing, what_is_wrong, write_json

STATUS_FORMAT = 1
_FILE = "status.json"
_CLOCK_SLACK_SECONDS = 120  # a clock that is being set right may go back this far

Time = Annotated[float, msgspec.Meta(ge=0, le=32e9)]  # Windows cannot show a date after the year 3000


class Unfinished(StrEnum):
    """Why the copy may be out of date, whatever the outcome of the last whole sync."""

    SYNC = "sync"  # one began, and was stopped or killed, or is still running
    CHECK = "check"  # one could ask about only part of the site


@dataclass(frozen=True, slots=True)
class RulesChange:
    before: CopyRules
    after: CopyRules


@dataclass(frozen=True, slots=True)
class SiteStatus:
    """How the last syncs of a site went. Times are seconds since 1970; 0 means never."""

    outcome: Outcome | None = None  # of the last sync that was not cancelled
    attempted_at: Time = 0
    synced_at: Time = 0  # the last sync that published, wholly or in part
    up_to_date_at: Time = 0  # the last sync that left nothing unchecked
    thorough_at: Time = 0
    not_before: Time = 0  # the site has asked to be left alone until then
    changed_at: Time = 0
    files: Count = 0
    pages: Count = 0
    changes: Count = 0  # brought by the last sync
    waiting: Count = 0  # found by a check or a held run, and not published yet
    behind: Count = 0  # files that could not be brought up to date
    broken: Count = 0  # addresses that are broken on the live site too
    failing: Count = 0  # pages that do not work offline as they do on the site
    problems: Count = 0  # those of `behind` and `failing` that the user has not ignored
    needs_user: bool = False  # and can do something about
    starred_failing: tuple[str, ...] = ()  # titles
    brought_changes: bool = True  # the last sync that published made a version
    needs_search: bool = False  # the site's own search box relies on the copy's search page
    held: str = ""
    moved_to: str = ""  # the site's new address, if that is why it is held
    held_rules: RulesChange | None = None  # made by the held run's own options
    unfinished: Unfinished | None = None
    gap: Gap | None = None
    gap_settings: str = ""  # the settings that the gap was judged under; empty if it has to be judged
    gap_drift: Count = 0  # files and problems that came, changed or went since the gap was judged
    troubled: Count = 0  # addresses with a problem of any kind
    method: Method | None = None  # how it is checked between thorough checks
    notices: tuple[str, ...] = ()
    locked_files: tuple[tuple[str, str], ...] = ()  # (path, why) that could not be replaced
    headline: str = ""  # these four: the error that ended the last sync
    advice: str = ""
    detail: str = ""
    remedy: Remedy | None = None

    @property
    def error(self) -> MirrorError | None:
        return MirrorError(self.headline, self.advice, self.detail, self.remedy) if self.headline else None

    def knows_gap(self, site: Site) -> bool:
        return self.gap_settings == gap_settings_of(site)


def gap_settings_of(site: Site) -> str:
    """A checksum of the settings on which a gap and its advice depend."""
    return f"{zlib.crc32(ascii((site.browser, site.rules)).encode()):08x}"


def status_of(app: App, site: Site) -> SiteStatus:
    """A damaged file gives the status of a site that was never synced, with an error that names the cause."""
    try:
        return _read(app, site)
    except MirrorError as error:
        return SiteStatus(headline=error.headline, advice=error.advice, detail=error.detail)


def update_status(app: App, site: Site, **changes: Any) -> None:
    file = app.site_folder(site) / _FILE
    app.sites.get(site.id)  # taking the lock would make a removed site's folder again
    with changing(file.with_suffix(".lock")):
        try:
            status = _read(app, site)
        except MirrorError:
            status = SiteStatus()
        write_json(file, {"format": STATUS_FORMAT, **asdict(replace(status, **changes))})


def has_interrupted_plan(app: App, site: Site) -> bool:
    return has_unfinished_plan(app.site_folder(site))


def if_past(moment: float, now: float) -> float:
    """The moment, or 0 if it lies ahead: a clock was wrong, and nobody knows how long ago it really was."""
    return moment if moment <= now + _CLOCK_SLACK_SECONDS else 0


def is_recent(moment: float, now: float, seconds: float) -> bool:
    return bool(if_past(moment, now)) and now - moment < seconds


def _read(app: App, site: Site) -> SiteStatus:
    file = app.site_folder(site) / _FILE
    try:
        return msgspec.convert(json.loads(file.read_bytes()), SiteStatus)
    except FileNotFoundError:
        return SiteStatus()
    except (OSError, ValueError, RecursionError) as error:
        headline = f"The status file {file} is damaged: {what_is_wrong(error)}."
        raise MirrorError(headline, "Sync the site, and it is written again.", str(error)) from None
