"""What every screen is given: the app, work on other threads, and signals about what changed."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from mirror_gui.app.app import App
from mirror_gui.app.status import status_of
from mirror_gui.errors import Cancelled, MirrorError, Remedy
from mirror_gui.model.listing import Listing
from mirror_gui.model.report import Report
from mirror_gui.model.site import CopyIsRestored, Site
from mirror_gui.progress import Monitor, Progress
from mirror_gui.ui.widgets.dialogs import confirm, show_error

log = logging.getLogger(__name__)
T = TypeVar("T")
OnError = Callable[[Exception], object]
QUERY_THREADS = 4


@dataclass(frozen=True)
class _Callbacks:
    owner: QObject
    key: str  # For a job, the id of its site.
    on_result: Callable[[Any], object] | None
    on_error: OnError | None


class Task(QObject):
    """Work on another thread that ends, on the GUI thread, in a result, an error or cancellation.

    `finished` comes last, however the work ended. By then `result` or `error` is set.
    """

    progressed = Signal(object)
    finished = Signal()
    ended = Signal(object)  # The task itself, for whoever runs it.
    _reported = Signal(object)
    _returned = Signal()

    def __init__(self, label: str, work: Callable[[Monitor], Any]) -> None:
        super().__init__()
        self.label = label
        self.progress = Progress(label)
        self.result: Any = None
        self.error: Exception | None = None
        self._work = work
        self._monitor = Monitor(self._reported.emit)
        self._reported.connect(self._pass_on, Qt.ConnectionType.QueuedConnection)
        self._returned.connect(self._end, Qt.ConnectionType.QueuedConnection)

    def cancel(self) -> None:
        self._monitor.cancel()

    @property
    def is_cancelled(self) -> bool:
        return self._monitor.cancelled.is_set()

    def run(self) -> None:
        """Does the work. It is the only method that is called off the GUI thread."""
        try:
            self._monitor.check()
            self.result = self._work(self._monitor)
        except (Cancelled, MirrorError) as error:
            self.error = error
        except Exception as error:
            log.exception("%s failed", self.label or "A query")
            self.error = error
        self._returned.emit()

    def _pass_on(self, progress: Progress) -> None:
        self.progress = progress
        self.progressed.emit(progress)

    def _end(self) -> None:
        del self._work  # It may hold widgets, which must be let go of on this thread.
        self.ended.emit(self)


class Workspace(QObject):
    """Runs the screens' queries and jobs off the GUI thread.

    Callbacks run on the GUI thread. Work that was cancelled calls neither of them.
    """

    site_changed = Signal(str)
    sites_changed = Signal()
    looked = Signal(str)  # The user has seen a site's changes.
    busy_changed = Signal(str)
    navigate = Signal(str, str)  # A tab's name, and the file to select there.
    links_out_wanted = Signal(str)  # The Links tab, at what this file links to.
    plan_wanted = Signal(object)  # The Move tab, with a plan of these steps.
    site_wanted = Signal(str)
    settings_wanted = Signal(str)
    settings_saved = Signal(str)
    rules_wanted = Signal(str)  # The settings, open at what to copy.
    remedy_wanted = Signal(str, object)
    checked = Signal(str, object)  # A site's id, and the Report of a check for changes.
    synced = Signal(str, object)  # A site's id, and the Task of a sync that has ended in any way.

    def __init__(self, app: App) -> None:
        super().__init__()
        self.app = app
        self.window: QWidget | None = None
        self.being_read: set[str] = set()  # Ids of site folders whose watcher has not reported yet.
        self.open_plans: set[str] = set()  # Ids of sites with a plan that is not applied.
        self._pool = ThreadPoolExecutor(QUERY_THREADS, "query")
        self._queries: dict[Task, _Callbacks] = {}
        self._orders: dict[Task, _Callbacks] = {}
        self._syncs: set[Task] = set()
        self._jobs: dict[str, deque[Task]] = {}  # The first of each site is running.

    def query(
        self,
        owner: QObject,
        work: Callable[[Monitor], T],
        on_result: Callable[[T], object],
        on_error: OnError | None = None,
        key: str = "",
    ) -> Task:
        """Starts work that never waits for a sync.

        It replaces the owner's earlier query with the same key.
        """
        self.drop_query(owner, key)
        task = Task("", work)
        self._queries[task] = _Callbacks(owner, key, on_result, on_error)
        task.ended.connect(self._query_ended)
        self._pool.submit(task.run)
        return task

    def drop_query(self, owner: QObject, key: str | None = None) -> None:
        """Cancel the owner's query with this key, or all of its queries."""
        for task, order in self._queries.items():
            if order.owner is owner and key in (None, order.key):
                task.cancel()

    def start(
        self,
        site: Site,
        label: str,
        work: Callable[[Monitor], T],
        on_result: Callable[[T], object] | None = None,
        on_error: OnError | None = None,
    ) -> Task:
        """Starts a long or writing job. It waits for the site's earlier jobs, and shows in the header."""
        task = Task(label, work)
        self._orders[task] = _Callbacks(self, site.id, on_result, on_error)
        task.ended.connect(self._job_ended)
        queue = self._jobs.setdefault(site.id, deque())
        queue.append(task)
        if len(queue) == 1:
            _run_on_own_thread(task)
            self.busy_changed.emit(site.id)
        return task

    def is_busy(self, site: Site) -> bool:
        return site.id in self._jobs

    def running(self, site: Site) -> Task | None:
        return self._jobs[site.id][0] if site.id in self._jobs else None

    def is_idle(self) -> bool:
        return not (self._jobs or self._queries)

    def cancel(self, site: Site) -> None:
        for task in self._jobs.get(site.id, ()):
            task.cancel()

    def cancel_all(self) -> None:
        for task in (*self._queries, *self._orders):
            task.cancel()

    def sync(
        self,
        site: Site,
        allowed: Collection[Remedy] = (),
        *,
        automatic: bool = False,
        resume: bool = False,
        listing: Listing | None = None,
    ) -> Task:
        """Starts a sync, a thorough one if the user asked for it. The site's status says how it went."""
        app = self.app

        def work(monitor: Monitor) -> Report:
            from mirror_gui.app.syncing import SyncOptions, sync_site

            options = SyncOptions(
                thorough=not automatic, quick=automatic, resume=resume, allowed=allowed, listing=listing
            )
            return sync_site(app, site, monitor, options)

        def failed(error: Exception) -> None:
            in_header = isinstance(error, MirrorError) and error.headline == status_of(app, site).headline
            if automatic or in_header:
                return
            if isinstance(error, CopyIsRestored):
                self._offer_to_resume(site, allowed)
            else:
                self.show_error(error)

        task = self.start(site, self.tr("Syncing"), work, on_error=failed)
        self._syncs.add(task)
        return task

    def check(self, site: Site) -> Task:
        def work(monitor: Monitor) -> Report:
            from mirror_gui.app.syncing import check_site

            return check_site(self.app, self.app.sites.get(site.id), monitor, thorough=True)

        return self.start(site, self.tr("Checking for changes"), work, partial(self.checked.emit, site.id))

    def open_path(self, path: Path | str) -> None:
        self._open(QUrl.fromLocalFile(str(path)), str(path))

    def open_url(self, url: str) -> None:
        self._open(QUrl(url), url)

    def show_error(self, error: Exception) -> None:
        show_error(self.dialog_parent(), error)

    def dialog_parent(self) -> QWidget | None:
        return self.window if self.window and self.window.isVisible() else None

    def _offer_to_resume(self, site: Site, allowed: Collection[Remedy]) -> None:
        confirm(
            self.dialog_parent(),
            self.tr("Bring the restored copy up to date?"),
            self.tr("The copy will match the live site again. The restored version stays in History."),
            self.tr("Sync"),
            partial(self.sync, site, allowed, resume=True),
        )

    def _open(self, url: QUrl, shown: str) -> None:
        if not QDesktopServices.openUrl(url):
            headline = self.tr("No program on this computer would open {what}.").format(what=shown)
            self.show_error(MirrorError(headline, self.tr("Open it yourself in a browser or file manager.")))

    def _query_ended(self, task: Task) -> None:
        order = self._queries.pop(task)
        if not task.is_cancelled and isValid(order.owner):
            self._answer(task, order)
        task.finished.emit()

    def _job_ended(self, task: Task) -> None:
        order = self._orders.pop(task)
        queue = self._jobs[order.key]
        queue.popleft()
        if queue:
            _run_on_own_thread(queue[0])
        else:
            del self._jobs[order.key]
        try:
            self._answer(task, order)
        finally:
            task.finished.emit()
            if task in self._syncs:
                self._syncs.remove(task)
                self.synced.emit(order.key, task)
            self.busy_changed.emit(order.key)
            self.site_changed.emit(order.key)

    def _answer(self, task: Task, order: _Callbacks) -> None:
        if isinstance(task.error, Cancelled):
            return
        if task.error is not None:
            (order.on_error if _is_alive(order.on_error) and order.on_error else self.show_error)(task.error)
        elif order.on_result and _is_alive(order.on_result):
            order.on_result(task.result)


def _is_alive(callback: object) -> bool:
    """Whether a callback can be called. A dialog may have been closed while its job ran."""
    return bool(isValid(getattr(callback, "__self__", None)))


def _run_on_own_thread(task: Task) -> None:
    threading.Thread(target=task.run, name="job", daemon=True).start()
