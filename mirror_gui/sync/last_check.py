"""The one tiny file that tells readers when the site was last checked.

It is in neither the manifest nor history, so that refreshing it writes nothing else.
"""

import hashlib

from mirror_gui.destinations.protocol import Delivery, Receipt
from mirror_gui.errors import MirrorError
from mirror_gui.links.media import media_type_for
from mirror_gui.model.report import Report, Side
from mirror_gui.offline.reader.files import FOLDER, data_script, published_page
from mirror_gui.store.site_store import SiteStore
from mirror_gui.sync.claim import Copy
from mirror_gui.sync.job import Job

NOTE = FOLDER + "checked.js"
REFRESH_EVERY_SECONDS = 24 * 3600
MOST_BEHIND = 0.1  # one file that keeps failing is no reason to alarm every reader
_DECORATION = ("image/", "font/", "text/css", "text/javascript")


def note_check(job: Job, copy: Copy, report: Report, online: bool) -> None:
    """Refreshes or removes the note after a run that may publish. `online`: whether it asked the site."""
    store, now = job.store, int(job.clock())
    noted = store.state.check_noted_at
    if not published_page(store):
        if NOTE in copy.found:
            removal = Delivery(removed={NOTE: hashlib.sha256(_note(noted)).hexdigest()})
            job.destination.deliver(removal, Receipt(), job.monitor)
    elif (
        online
        and _has_checked(report, job.site.reader_pages)
        and not (NOTE in copy.found and 0 <= now - noted < REFRESH_EVERY_SECONDS)
    ):
        try:
            job.destination.write(NOTE, _note(now))
        except MirrorError as error:
            report.notices.append(f"Readers may be warned that the copy is out of date. {error.headline}")
            return
        store.state.check_noted_at = now
        store.database.commit()


def note_for_archive(store: SiteStore) -> dict[str, bytes]:
    """The note for a ZIP, marked as frozen, so that its page does not blame the syncing computer."""
    return {NOTE: _note(store.state.check_noted_at, frozen=True)} if published_page(store) else {}


def _note(time: int, frozen: bool = False) -> bytes:
    return data_script({"time": time, "frozen": frozen})


def _has_checked(report: Report, names_those_behind: bool) -> bool:
    behind = [item.address for each in report.problems if each.side is Side.COPY for item in each.items]
    if not (names_those_behind or all(media_type_for(each).startswith(_DECORATION) for each in behind)):
        return False
    return report.complete and not report.held and len(behind) <= report.files * MOST_BEHIND
