"""Starts the app as mirror-gui does, works it from inside, and prints what it timed as JSON."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

IDLE_SECONDS = 30
Steps = Iterator[Callable[[], object]]  # each yields what to wait for
results: dict[str, float] = {}


def sync(running: Any) -> Steps:
    (site,) = running.workspace.app.sites.all()
    running.workspace.app.sites.update(site.id, rules=replace(site.rules, max_depth=None))
    yield running.workspace.is_idle
    beats = [time.perf_counter()]
    task = running.workspace.sync(site)
    yield lambda: beats.append(time.perf_counter()) or running.workspace.is_idle()
    if task.error or task.result.pages < 10_000:
        raise SystemExit(f"The sync did not copy the manual: {task.error!r}")
    results["Longest stall during a first sync"] = 1000 * max(
        later - earlier for earlier, later in pairwise(beats)
    )


def changes(running: Any) -> Steps:
    beats = [time.perf_counter()]

    def longest_stall() -> float:
        stall, beats[:] = max(later - earlier for earlier, later in pairwise(beats)), beats[-1:]
        return 1000 * stall

    def built() -> Any:
        beats.append(time.perf_counter())
        return running.window.tabs.currentWidget().findChild(SiteTab)

    from mirror_gui.ui.tabs.base import SiteTab

    yield lambda: (tab := built()) and tab.browser.edits.rows.total() > 10_000
    running.window.repaint()
    results["First rows of Changes"] = 1000 * (time.perf_counter() - beats[0])
    yield lambda: built() and running.workspace.is_idle()
    results["Longest stall until then"] = longest_stall()
    browser, marked = built().browser, []
    browser.preview.page.marked.connect(marked.append)
    browser.edits.select_next()
    yield lambda: built() and marked
    results["Longest stall while the first page is drawn"] = longest_stall()


def tabs(running: Any) -> Steps:
    from PySide6.QtWidgets import QAbstractItemView, QGraphicsView

    window, workspace = running.window, running.workspace

    def shows_content(tab: Any) -> bool:
        lists = (view.model() for view in tab.findChildren(QAbstractItemView) if view.isVisible())
        maps = (view.scene() for view in tab.findChildren(QGraphicsView) if view.isVisible())
        filled = any(model and model.rowCount() for model in lists) or any(scene.items() for scene in maps)
        return filled or workspace.is_idle()

    results["Window appears"] = 1000 * (time.time() - float(sys.argv[2]))
    first, *others = sys.argv[3:]
    started = time.perf_counter()
    yield lambda: shows_content(window.tab(first))
    window.repaint()
    results[f"Fill the {first} tab at launch"] = 1000 * (time.perf_counter() - started)
    for name in [*others, first]:
        yield workspace.is_idle
        if name == first:  # as after choosing another site: nothing of its list is kept
            window.tab(first).browser.clear()
            window.tab(first).invalidate()
        started = time.perf_counter()
        window.tabs.go_to(name)
        yield lambda name=name: shows_content(window.tab(name))
        window.repaint()
        results[f"Open the {name} tab"] = 1000 * (time.perf_counter() - started)
    rested_at = time.monotonic() + 2  # the first pause is used to import the engine
    yield lambda: time.monotonic() > rested_at and workspace.is_idle()
    running._tray_timer.stop()  # As when a tray is found; with none, the window would come back.
    window.hide()


def drive(running: Any) -> None:
    from PySide6.QtCore import QTimer

    running.window.repaint()
    steps = {"sync": sync, "tabs": tabs, "changes": changes}[sys.argv[1]](running)
    timer, is_ready = QTimer(running.window, interval=5), next(steps)

    def tick() -> None:
        nonlocal is_ready
        if is_ready() and (is_ready := next(steps, None)) is None:
            timer.stop()
            used = time.process_time()
            QTimer.singleShot(IDLE_SECONDS * 1000 if sys.argv[1] == "tabs" else 0, lambda: finish(used))

    def finish(used: float) -> None:
        if sys.argv[1] == "tabs":
            results[f"CPU in {IDLE_SECONDS} idle seconds"] = 1000 * (time.process_time() - used)
        running.quit_wanted.emit()

    timer.timeout.connect(tick)
    timer.start()


def main() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from PySide6.QtCore import QTimer

    from mirror_gui.ui import main as entry
    from mirror_gui.ui.running_app import RunningApp

    real_start = RunningApp.start

    def start(running: RunningApp, in_tray: bool) -> None:
        real_start(running, in_tray=in_tray)
        QTimer.singleShot(0, lambda: drive(running))

    RunningApp.start = start
    entry.main([])
    print(json.dumps(results))


if __name__ == "__main__":
    main()
