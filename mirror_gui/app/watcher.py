"""Keeping a site folder's index current while the app runs.

Events only say that something may have happened. What did is found by comparing the folder with the
index, so atomic saves, bursts, lost events and the app's own writes need no cases of their own.
"""

import logging
import re
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Self

from mirror_gui.app.app import App
from mirror_gui.app.folders import IndexReport, refresh_index
from mirror_gui.errors import BusyError, Cancelled, MirrorError
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor

if TYPE_CHECKING:
    from watchdog.observers.api import BaseObserver

QUIET_SECONDS = 0.7
POLL_SECONDS = 60.0
_LONGEST_BURST = 15  # times the quiet spell
_LOOK_ANYWAY = 30  # times the polling interval, in case events were lost with no word of it
_SHARES = re.compile(r"cifs|smb.*|nfs.*|afs|9p|ceph|davfs|vboxsf|virtiofs|fuse\..*")
_WINDOWS_REMOTE_DRIVE = 4

log = logging.getLogger(__name__)


class FolderWatcher:
    """Indexes a site folder whenever it changes. Both callbacks come on the watcher's own thread.

    `on_update` comes after the first look, and then whenever the folder has changed.
    `on_error` comes once for each trouble; the watcher keeps trying, and an update follows when it is over.
    """

    def __init__(
        self,
        app: App,
        site: Site,
        on_update: Callable[[IndexReport], None],
        on_error: Callable[[MirrorError], None],
        *,
        quiet_seconds: float = QUIET_SECONDS,
        poll_seconds: float = POLL_SECONDS,
    ) -> None:
        self._app = app
        self._site = site
        self._on_update = on_update
        self._on_error = on_error
        self._quiet_seconds = quiet_seconds
        self._poll_seconds = poll_seconds
        self._monitor = Monitor()
        self._stirred = threading.Event()
        self._observer: BaseObserver | None = None
        self._watched: tuple[int, int] | None = None
        self._trouble = ""
        self._state = ""
        self._thread = threading.Thread(target=self._run, name=f"watch {site.name}", daemon=True)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._monitor.cancel()
        self._stirred.set()
        self._thread.join()

    def _run(self) -> None:
        try:
            while True:
                self._watch()
                self._look()
                is_told = self._observer is not None and not self._trouble
                self._stirred.wait(self._poll_seconds * (_LOOK_ANYWAY if is_told else 1))
                self._let_settle()
        except Cancelled:
            pass
        finally:
            self._unwatch()

    def _let_settle(self) -> None:
        deadline = time.monotonic() + self._quiet_seconds * _LONGEST_BURST
        while self._stirred.is_set() and time.monotonic() < deadline:
            self._stirred.clear()
            self._monitor.sleep(self._quiet_seconds)
        self._monitor.check()

    def _look(self) -> None:
        try:
            self._site = self._app.sites.get(self._site.id)
            report = refresh_index(self._app, self._site, self._monitor)
        except BusyError:
            self._stirred.set()
        except MirrorError as error:
            self._complain(error)
        except Cancelled:
            raise
        except Exception as bug:  # or the thread would end with nobody told
            log.exception("Watching %s", self._site.folder)
            headline = f"The links of “{self._site.name}” could not be brought up to date."
            self._complain(MirrorError(headline, "This is a fault in Site Mirror.", type(bug).__name__))
        else:
            if report.state != self._state or report.recovered or self._trouble:
                self._state, self._trouble = report.state, ""
                self._on_update(report)

    def _complain(self, error: MirrorError) -> None:
        if error.headline != self._trouble:
            self._trouble = error.headline
            self._on_error(error)

    def _watch(self) -> None:
        """Starts afresh when the folder is another one than before, as after a drive was plugged in again."""
        root = Path(self._site.folder)
        try:
            status = root.stat()
            if self._watched != (status.st_dev, status.st_ino):
                self._unwatch()
                self._watched = (status.st_dev, status.st_ino)
                self._observer = None if is_on_share(root) else _observe(root, self._stirred)
        except OSError as error:
            log.info("Polling %s, since it cannot be watched: %s", root, error)
            self._unwatch()

    def _unwatch(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer.join()
        self._observer = self._watched = None


def _observe(root: Path, stirred: threading.Event) -> "BaseObserver | None":
    from watchdog.events import FileSystemEvent, FileSystemEventHandler
    from watchdog.observers import Observer

    class Stir(FileSystemEventHandler):
        def dispatch(self, event: FileSystemEvent) -> None:
            if not event.event_type.startswith(("opened", "closed")):  # reading a file is no news
                stirred.set()

    observer = Observer()
    try:
        observer.schedule(Stir(), str(root), recursive=True)
        observer.start()
    except OSError as error:  # as when the system has no more watches to give
        log.info("Polling %s, since it cannot be watched: %s", root, error)
        observer.stop()  # or its threads would stay
        return None
    return observer


def is_on_share(folder: Path, mounts: Path = Path("/proc/mounts")) -> bool:
    """A share sends no event for what other computers do to it."""
    if sys.platform == "win32":
        import ctypes

        drive_type = ctypes.windll.kernel32.GetDriveTypeW(folder.anchor)
        return folder.drive.startswith("\\\\") or drive_type == _WINDOWS_REMOTE_DRIVE
    if not mounts.exists():
        return folder.is_relative_to("/Volumes")
    kinds = {}
    for line in mounts.read_text("utf-8", "replace").splitlines():
        _, place, kind, *_ = line.split()
        kinds[Path(place.replace("\\040", " "))] = kind
    kind = next((kinds[place] for place in (folder, *folder.parents) if place in kinds), "")
    return _SHARES.fullmatch(kind) is not None
