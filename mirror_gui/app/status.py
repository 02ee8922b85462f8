"""How each site stands. It is a small file of its own, so it is quick to read and outlives the catalog."""

import json
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from mirror_gui.app.core import App
from mirror_gui.app.jsonfile import write_json
from mirror_gui.errors import MirrorError, Outcome, Remedy
from mirror_gui.store.site import Site

STATUS_FORMAT = 1
_FILE = "status.json"


@dataclass(frozen=True, slots=True)
class SiteStatus:
    """Times are seconds since 1970; 0 means never."""

    outcome: Outcome | None = None  # of the last sync that was not cancelled
    attempted_at: float = 0
    synced_at: float = 0  # the last sync that published, wholly or in part
    up_to_date_at: float = 0  # the last sync that left nothing unchecked
    thorough_at: float = 0
    changed_at: float = 0
    files: int = 0
    pages: int = 0
    changes: int = 0  # brought by the last sync
    waiting: int = 0  # found by a check or a held run, and not published yet
    behind: int = 0  # files that could not be brought up to date
    broken: int = 0  # addresses that are broken on the live site too
    held: str = ""
    costly: bool = False  # the site sends no validators, so a thorough check downloads all of it
    notices: tuple[str, ...] = ()
    locked_files: tuple[tuple[str, str], ...] = ()  # (path, why) that could not be replaced
    headline: str = ""  # these four: the error that ended the last sync
    advice: str = ""
    detail: str = ""
    remedy: Remedy | None = None

    @property
    def error(self) -> MirrorError | None:
        return MirrorError(self.headline, self.advice, self.detail, self.remedy) if self.headline else None


def status_of(app: App, site: Site) -> SiteStatus:
    try:
        stored = json.loads((app.site_folder(site) / _FILE).read_bytes())
        status = SiteStatus(
            **{each.name: stored[each.name] for each in fields(SiteStatus) if each.name in stored}
        )
        return replace(
            status,
            outcome=status.outcome and Outcome(status.outcome),
            remedy=status.remedy and Remedy(status.remedy),
            notices=tuple(status.notices),
            locked_files=tuple((path, why) for path, why in status.locked_files),
        )
    except (OSError, ValueError, TypeError):
        return SiteStatus()


def update_status(app: App, site: Site, **changes: Any) -> None:
    status = replace(status_of(app, site), **changes)
    write_json(app.site_folder(site) / _FILE, {"format": STATUS_FORMAT, **asdict(status)})
