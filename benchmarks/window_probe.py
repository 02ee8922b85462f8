"""Runs mirror-gui with no display, measures one thing inside it, writes the figures and quits."""

import json
import os
import sys
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mirror_gui.ui.running_app import RunningApp

BEAT_MS = 5
IDLE_SECONDS = 90
Figures = dict[str, float]


def appear(running: "RunningApp", name: str, launched_at: str) -> Figures:
    return {name: time.time() - float(launched_at)}


def sync(running: "RunningApp", address: str, folder: str) -> Figures:
    assert running.window.add_page
    form = running.window.add_page.website
    form.place.set_place(folder)
    form.rules.this_host_only.setChecked(True)
    form.address.setText(address)
    form.submit()
    _run_until(lambda: running.board.sites and running.workspace.is_busy(running.board.sites[0]))
    _run_until(lambda: running.window.tabs.currentWidget().children()[1:])  # Opening a tab is measured apart.
    (site,) = running.board.sites
    stall = _run_until(lambda: not running.workspace.is_busy(site))
    assert running.board.status(site).pages > 10_000
    return {"Longest stall during a first sync": stall}


def tabs(running: "RunningApp") -> Figures:
    """Until the tab shows what it has read."""
    figures = {}
    _run_until(running.workspace.is_idle)
    for name in ("links", "map", "move", "problems", "history", "changes"):
        running.window.tabs.invalidate()
        _run_until(running.workspace.is_idle)
        started = time.perf_counter()
        running.window.tabs.go_to(name)
        _run_until(running.workspace.is_idle)
        figures[f"Opening the {name.title()} tab"] = 1000 * (time.perf_counter() - started)
    return figures


def idle(running: "RunningApp") -> Figures:
    from PySide6.QtCore import QEventLoop, QTimer

    _run_until(running.workspace.is_idle)
    running.window.hide()
    loop, before = QEventLoop(), time.process_time()
    QTimer.singleShot(IDLE_SECONDS * 1000, loop.quit)
    loop.exec()
    return {"Idle, share of one core": 100 * (time.process_time() - before) / IDLE_SECONDS}


def _run_until(is_done: Callable[[], object]) -> float:
    """Returns the longest time for which the event loop did not turn, in milliseconds."""
    from PySide6.QtCore import QEventLoop, QTimer

    loop, timer, beats = QEventLoop(), QTimer(interval=BEAT_MS), [time.perf_counter()]

    def beat() -> None:
        beats.append(time.perf_counter())
        if is_done():
            loop.quit()

    timer.timeout.connect(beat)
    timer.start()
    loop.exec()
    timer.stop()
    return 1000 * max(later - earlier for earlier, later in pairwise(beats))


def main(output: str, what: str, *words: str) -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from PySide6.QtCore import QTimer

    from mirror_gui.ui.main import main as mirror_gui
    from mirror_gui.ui.running_app import RunningApp

    start = RunningApp.start

    def start_and_measure(running: RunningApp, in_tray: bool = False) -> None:
        def measure() -> None:
            try:
                Path(output).write_text(json.dumps(globals()[what](running, *words)))
            finally:
                running.quit_wanted.emit()

        start(running, in_tray)
        QTimer.singleShot(0, measure)

    RunningApp.start = start_and_measure
    mirror_gui([])


if __name__ == "__main__":
    main(*sys.argv[1:])
