"""The overview, the digest, Ready to travel for all, and the calm of the whole window."""

import ast
import email
import email.policy
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import PySide6
import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

import mirror_gui.ui
from mirror_gui.app import history
from mirror_gui.app.stars import set_stars
from mirror_gui.progress import Monitor
from tests.support.documents import pdf_of
from tests.support.server import page
from tests.support.window import banner_text, choose, dialogs, mirror, press, settle


@pytest.fixture
def two(qtbot, running, site, other_site, tmp_path):
    for server, name in ((site, "Pumps"), (other_site, "Handbook")):
        server.routes["/"] = page('<a href="/prices">Our prices</a>', title=f"Welcome | {name}")
        server.routes["/prices"] = page("It costs $549.", title="Prices")
    return [
        mirror(qtbot, running, each.url, tmp_path / name) for each, name in ((site, "a"), (other_site, "b"))
    ]


def sync(qtbot, running, site):
    running.workspace.sync(site)
    settle(qtbot, running.workspace)


def tab_titles(window):
    return [window.tabs.tabText(each) for each in range(3)]


def test_the_window_opens_on_the_overview_with_one_count_everywhere(qtbot, two, launch, site):
    running = launch()
    window, overview = running.window, running.window.overview
    assert overview.isVisible() and [each.name for each in two] == ["Pumps", "Handbook"]
    site.routes["/prices"] = page("It costs $560.", title="Prices")
    press(overview, "Sync all")
    settle(qtbot, running.workspace)
    assert {row.site.name: row.unread for row in overview.table.rows.shown()} == {"Pumps": 1, "Handbook": 0}
    lines = [each.text() for each in running.tray.menu.actions() if each.menu()]
    assert sorted(lines) == ["Handbook: Up to date", "Pumps: Up to date, 1 edit unread"]

    window.tabs.go_to("history")
    window.show_site(two[0].id)
    window.tabs.go_to("history")
    assert tab_titles(window)[0] == "Changes  1" and site.url[7:-1] == window.header.address.text()
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    window.tabs.go_to("changes")
    settle(qtbot, running.workspace)
    assert (tab_titles(window)[0], running.states.unread.of(two[0])) == ("Changes", 0)


def test_the_digest_is_shown_saved_and_drafted(qtbot, running, two, site, other_site, tmp_path):
    running.workspace.app.clock.now += 3600
    site.routes["/prices"] = page("It costs $560.", title="Prices")
    other_site.routes["/"] = page("Sign in", status=401)
    for each in two:
        sync(qtbot, running, each)
    running.window.show_site("")
    press(running.window.overview, "What changed…")
    settle(qtbot, running.workspace)
    (digest,) = dialogs()
    said = " ".join(row.text for row in digest.table.rows.shown())
    assert "Prices: $549 → $560" in said and "Later syncs did not go through" in said

    digest.save(tmp_path / "week.html")
    press(digest, "Draft an e-mail")
    settle(qtbot, running.workspace)
    assert "<del>$549</del> → <ins>$560</ins>" in (tmp_path / "week.html").read_text("utf-8")
    draft = email.message_from_bytes(running.workspace.opened[-1].read_bytes(), policy=email.policy.default)
    assert draft["X-Unsent"] == "1" and "- Prices: $549 → $560" in draft.get_body(("plain",)).get_content()


def test_ready_to_travel_for_all_names_the_one_that_is_not(qtbot, running, two, other_site):
    other_site.routes["/prices"] = page("Down", status=500)
    running.window.show_site("")
    press(running.window.overview, "Ready to travel?")
    settle(qtbot, running.workspace)
    (dialog,) = dialogs()
    assert dialog.headline.text() == "1 of 2 copies are ready to travel"
    assert {row.site.name: row.icon for row in dialog.table.rows.shown()} == {
        "Pumps": "good",
        "Handbook": "warning",
    }


def test_the_tray_warns_of_what_the_user_can_act_on_until_it_is_ignored(qtbot, running, site, other_site):
    told = []
    running.messages.announced.connect(
        lambda _, words, is_trouble: told.append(words) if is_trouble else None
    )
    outside = other_site.url.replace("127.0.0.1", "localhost")
    site.routes["/"] = page(f'<a href="/prices">Prices</a><a href="{outside}a.pdf">Theirs</a>', title="Kit")
    site.routes["/prices"], other_site.routes["/a.pdf"] = page("$5", title="Prices"), pdf_of(["Theirs"])
    added, window = mirror(qtbot, running, site.url), running.window
    other_site.routes["/a.pdf"] = page("Down", status=500)
    sync(qtbot, running, added)
    assert (running.tray.state, tab_titles(window)[1], told) == ("up-to-date", "Problems  1", [])

    set_stars(running.workspace.app, added, ["prices.html"])
    site.routes["/prices"] = page("Down", status=500)
    sync(qtbot, running, added)
    assert (running.tray.state, tab_titles(window)[1]) == ("attention", "Problems  2")
    assert running.states.summary(added).brief == "2 problems"
    assert told == ["Starred, and not right in your copy: Prices."]

    window.tabs.go_to("problems")
    settle(qtbot, running.workspace)
    assert window.tab("problems").view.items.rows.shown()[0].icon == "starred"
    press(window.tab("problems"), "Ignore")
    settle(qtbot, running.workspace)
    sync(qtbot, running, added)
    assert (running.tray.state, tab_titles(window)[1]) == ("up-to-date", "Problems")
    assert not window.header.sentence.text().startswith("Up to date")
    press(window.tab("problems"), "Stop ignoring")
    settle(qtbot, running.workspace)
    assert running.tray.state == "attention"


def test_a_restore_with_the_server_down_shows_one_banner_that_goes(qtbot, running, two, site):
    app, pumps = running.workspace.app, two[0]
    app.clock.now += 3600
    site.routes["/prices"] = page("It costs $560.", title="Prices")
    sync(qtbot, running, pumps)
    start, site.routes["/"] = site.routes["/"], page("Sign in", status=401)
    sync(qtbot, running, pumps)
    history.restore_version(app, pumps, 1, Monitor())
    running.window.show_site(pumps.id)
    running.states.reload()
    assert banner_text(running.window).startswith("An earlier version was restored.")
    assert "Your copy from 9:00 today" in running.window.header.sentence.text()
    site.routes["/"] = start
    running.workspace.sync(pumps, resume=True)
    settle(qtbot, running.workspace)
    assert banner_text(running.window) == ""


def test_a_copy_that_was_moved_within_dropbox_is_found(qtbot, running, site, tmp_path):
    site.routes["/"] = page("Hello", title="Kit")
    (tmp_path / "Dropbox" / "Sales" / "2026").mkdir(parents=True)
    (tmp_path / "Dropbox" / ".dropbox").touch()
    added = mirror(qtbot, running, site.url, tmp_path / "Dropbox" / "Kit")
    assert "written here" in running.window.header.sentence.text()
    moved = Path(shutil.move(added.folder, tmp_path / "Dropbox" / "Sales" / "2026"))
    sync(qtbot, running, added)
    assert f"moved to {moved}" in banner_text(running.window)
    press(running.window.banner, "Keep it there")
    settle(qtbot, running.workspace)
    assert (running.window.header.site.folder, banner_text(running.window)) == (str(moved), "")


def test_a_copy_that_is_left_behind_is_named(qtbot, running, two, tmp_path):
    choose(running.window.header.more_menu, "Site settings…")
    (settings,) = dialogs()
    settings.general.place.set_place(str(tmp_path / "elsewhere"))
    press(settings, "Save")
    settle(qtbot, running.workspace)
    assert f"old copy in {tmp_path / 'b'} is no longer kept up to date" in banner_text(running.window)


def test_right_click_find_and_the_guide(qtbot, running, two):
    window = running.window
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    window.tabs.go_to("links")
    settle(qtbot, running.workspace)
    qtbot.keyClick(window, Qt.Key.Key_F, Qt.KeyboardModifier.ControlModifier)
    assert window.focusWidget() is window.tab("links").search

    table = window.tab("links").table
    table.customContextMenuRequested.emit(QPoint(9, 9))
    (menu,) = table.findChildren(QMenu)
    assert {"Open", "Star"} <= {each.text() for each in menu.actions()}
    choose(menu, "Copy text")
    menu.close()
    assert "index.html" in QGuiApplication.clipboard().text()

    qtbot.keyClick(window, Qt.Key.Key_F1)
    (guide,) = dialogs()
    assert guide.text.toPlainText().startswith("Guide")
    guide.follow(QUrl("command-line.md"))
    assert "mirror-cli" in guide.text.toPlainText() and not running.workspace.opened


def test_the_translators_tool_finds_every_string(tmp_path):
    files = sorted(Path(mirror_gui.ui.__file__).parent.rglob("*.py"))
    tool = Path(PySide6.__file__).with_name("lupdate")
    subprocess.run([tool, *files, "-ts", tmp_path / "all.ts"], check=True, capture_output=True)
    found = {each.text for each in ElementTree.parse(tmp_path / "all.ts").iter("source")}
    calls = (
        each
        for file in files
        for each in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(each, ast.Call)
    )
    asked = {
        each.args[0].value
        for each in calls
        if ast.unparse(each.func).split(".")[-1] == "tr" and isinstance(each.args[0], ast.Constant)
    }
    assert asked - found == set()
