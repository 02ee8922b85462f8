import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtNetwork import QNetworkInformation
from PySide6.QtWidgets import QSystemTrayIcon

from mirror_gui.app import autostart
from mirror_gui.model.site import Pause
from mirror_gui.ui import running_app
from mirror_gui.ui.background.single_instance import SingleInstance
from tests.support.server import Reply, page
from tests.support.window import PATIENCE_MS, banner_text, choose, dialogs, mirror, press, settle

MINUTE, HOUR = 60, 3600
COMMAND = [sys.executable, "-m", "mirror_gui.ui"]


@pytest.fixture
def tray_host(monkeypatch):
    """The offscreen platform has no tray. This says there is one, and lists the notifications."""
    notifications = []
    monkeypatch.setattr(QSystemTrayIcon, "isSystemTrayAvailable", lambda: True)
    monkeypatch.setattr(QSystemTrayIcon, "show", lambda _: None)
    monkeypatch.setattr(
        QSystemTrayIcon, "showMessage", lambda _, name, words, icon: notifications.append(words)
    )
    return notifications


@pytest.fixture
def start_page(qtbot, running, site):
    site.routes["/"] = page('<a href="/rates.html">Rates</a> $900', title="Kit")
    site.routes["/rates.html"] = page("Rates")
    added = mirror(qtbot, running, site.url)
    site.take()
    return Path(added.folder, "index.html")


@pytest.fixture
def after(qtbot, running, site):
    """Lets time pass, and says how many syncs asked for the start page."""

    def passing(seconds):
        running.workspace.app.clock.now += seconds
        for _ in range(3):
            running.scheduler.tick()
            settle(qtbot, running.workspace)
        return sum(seen.path == "/" for seen in site.take())

    return passing


def test_an_hourly_sync_in_the_tray(tray_host, running, site, start_page, after):
    running.window.close_wanted.emit()
    press(dialogs()[0], "OK")
    assert not running.window.isVisible()
    assert autostart.is_enabled()
    tray_host.clear()

    assert after(59 * MINUTE) == 0
    assert after(MINUTE) > 0
    assert tray_host == []
    site.routes["/"] = page('<a href="/rates.html">Rates</a> $950', title="Kit")
    one_sync = after(HOUR)
    assert "$950" in start_page.read_text()
    assert tray_host == ["Kit: $900 → $950"]
    assert 0 < after(72 * HOUR) <= one_sync
    assert 0 < after(-500 * HOUR) <= one_sync
    assert running.tray.state == "up-to-date"

    choose(running.tray.menu, "Open Site Mirror")
    running.window.close_wanted.emit()
    assert not dialogs()
    assert not running.window.isVisible()


def test_the_same_trouble_is_announced_once(qtbot, tray_host, launch, running, site, start_page, after):
    running.window.hide()
    tray_host.clear()
    site.routes["/"] = Reply(status=500)
    assert after(HOUR) and after(HOUR)
    assert running.tray.state == "attention"
    running.workspace.app.clock.now += HOUR
    assert not launch(in_tray=True).window.isVisible()
    assert site.take()
    assert len(tray_host) == 1


def test_a_bug_in_an_automatic_sync_does_not_pass_for_up_to_date(monkeypatch, running, start_page, after):
    monkeypatch.setattr("mirror_gui.sync.pipeline.sync", lambda *_, **__: 1 / 0)
    after(HOUR)
    assert running.tray.state == "attention"
    assert not dialogs()
    press(running.window.banner, "Details")
    assert "Copy details" in dialogs()[0].buttons


def test_only_one_automatic_sync_a_day_is_thorough(qtbot, running, workspace):
    running.window.show_sample()
    settle(qtbot, workspace)
    thorough = []
    workspace.synced.connect(lambda _, task: thorough.append(task.result.thorough))
    for hours in (1, 22, 1, 1):
        workspace.app.clock.now += hours * HOUR
        running.scheduler.tick()
        settle(qtbot, workspace)
    assert thorough == [False, False, True, False]


def test_pause_and_metered_connections_hold_syncs_back(running, start_page, after):
    choose(running.tray.menu, "Pause automatic sync")
    assert after(2 * HOUR) == 0
    assert running.tray.state == "paused"
    assert "paused for all sites" in banner_text(running.window)
    running.scheduler.set_metered(True)
    press(running.window.banner, "Resume")
    assert after(0) == 0
    assert "metered" in running.window.header.sentence.text()
    running.workspace.app.sites.update(running.states.sites[0].id, allow_metered=True)
    assert after(0) > 0


def test_the_icon_says_paused_only_when_no_copy_is_kept_up_to_date(
    running, start_page, other_site, cli, tmp_path
):
    other_site.routes["/"] = page("Prices", title="Prices")
    cli("sync", other_site.url, tmp_path / "prices")
    states = []
    for each in running.workspace.app.sites.all():
        running.workspace.app.sites.update(each.id, paused_by=Pause.USER)
        running.workspace.site_changed.emit(each.id)
        states.append(running.tray.state)
    assert states == ["up-to-date", "paused"]


def test_a_sync_that_found_no_network_is_retried_when_it_is_back(monkeypatch, running, start_page, after):
    def offline(*_arguments, **_options):
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")

    with monkeypatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", offline)
        assert after(HOUR) == 0
    assert running.tray.state == "up-to-date"
    assert after(MINUTE) == 0
    running.scheduler.set_reachability(QNetworkInformation.Reachability.Online)
    assert after(0) > 0


def test_quitting_during_a_sync_leaves_the_copy_whole(qtbot, running, site, start_page, cli):
    site.routes["/rates.html"] = page("Never arrives", fault="stall")
    choose(running.tray.menu, "Sync now")
    assert running.tray.state == "working"
    qtbot.waitUntil(lambda: " of " in running.window.header.progress.step.text(), timeout=PATIENCE_MS)
    running.stop()
    assert running.workspace.is_idle()
    assert "Rates" in start_page.with_name("rates.html").read_text()
    assert cli("verify", "Kit").status == 0


def test_what_the_command_line_does_is_noticed(running, site, cli, after, tmp_path):
    site.routes["/"] = page("Prices", title="Prices")
    cli("sync", site.url, tmp_path / "copy")
    after(0)
    assert running.window.add_page is None
    assert running.tray.menu.actions()[0].text() == "Prices: Up to date"


def test_with_no_tray_the_window_stays(qtbot, monkeypatch, launch, start_page):
    monkeypatch.setattr(running_app, "TRAY_LOOK_MS", 1)
    running = launch(in_tray=True)
    qtbot.waitUntil(running.window.isVisible, timeout=PATIENCE_MS)
    running.window.close_wanted.emit()
    assert running.window.isVisible()
    with qtbot.waitSignal(running.quit_wanted):
        press(dialogs()[0], "Quit")


def test_a_click_on_the_dock_brings_the_window_back(running):
    running.window.hide()
    running.answer_dock(Qt.ApplicationState.ApplicationInactive)
    assert not running.window.isVisible()
    running.answer_dock(Qt.ApplicationState.ApplicationActive)
    assert running.window.isVisible()


def test_a_second_launch_hands_over_to_the_first(qtbot, data_home):
    first = SingleInstance(data_home)
    assert first.claim("window")
    with qtbot.waitSignal(first.asked, timeout=PATIENCE_MS) as asked:
        second = subprocess.Popen([*COMMAND, "--demo"])
    assert (second.wait(60), asked.args) == (0, ["demo"])
    first.release()
    third = SingleInstance(data_home)
    assert third.claim("window")
    third.release()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no signal that asks a program to end")
def test_the_program_makes_the_sample_copy_and_ends_cleanly(qtbot, data_home):
    with subprocess.Popen([*COMMAND, "--demo"], stderr=subprocess.PIPE, text=True) as program:
        try:
            qtbot.waitUntil(lambda: any(data_home.glob("sample/*/index.html")), timeout=PATIENCE_MS)
        finally:
            program.terminate()
        errors = program.communicate(timeout=60)[1]
    log = (data_home / "logs" / "mirror-gui.log").read_text("utf-8")
    assert program.returncode == 0, errors
    assert "ERROR" not in log
    assert "Site Mirror ended" in log


def test_worker_processes_can_import_the_entry_point_cheaply():
    code = (
        "import sys, mirror_gui.ui.main; print({'PySide6', 'requests', 'mirror_gui.app'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
