import base64
import shutil
import zipfile
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from mirror_gui.app import history
from mirror_gui.progress import Monitor
from tests.support.server import Reply, page, script
from tests.support.window import banner_text, choose, dialogs, mirror, press, settle


@pytest.fixture
def kit(site):
    names = [f"/news/{number}.html" for number in range(4)]
    site.routes["/"] = page("".join(f'<a href="{name}">More</a>' for name in names), title="Kit")
    site.routes |= {name: page(f"Story {name}") for name in names}
    return site


@pytest.fixture
def copy(qtbot, running, kit, tmp_path):
    return Path(mirror(qtbot, running, kit.url, tmp_path / "copy").folder)


@pytest.fixture
def window(running):
    return running.window


@pytest.fixture
def click(qtbot, workspace):
    def press_and_wait(parent, words):
        press(parent, words)
        settle(qtbot, workspace)

    return press_and_wait


def settings_of(window):
    choose(window.header.more_menu, "Site settings…")
    return dialogs()[0]


def test_existing_files_are_replaced_only_on_request_and_kept(qtbot, running, window, kit, click, tmp_path):
    start = tmp_path / "old" / "index.html"
    start.parent.mkdir()
    start.write_text("mine")
    mirror(qtbot, running, kit.url, start.parent)
    assert start.read_text() == "mine"
    assert not dialogs()
    click(window.banner, "Use this existing copy")
    assert "More" in start.read_text()
    click(window.header, "Sync")  # The notice outlasts later syncs.
    click(window.banner, "Show kept files")
    assert [file.read_text() for file in running.workspace.opened[0].rglob("index.html")] == ["mine"]
    click(window.banner, "Dismiss")
    assert not banner_text(window)


def test_cancel_leaves_the_copy_as_it_was(qtbot, window, kit, copy, click):
    kit.routes["/news/0.html"] = page("New")
    kit.routes["/news/1.html"] = page("Never arrives", fault="stall")
    kit.take()
    press(window.header, "Sync")
    qtbot.waitUntil(lambda: " of " in window.header.progress.step.text(), timeout=60_000)
    assert window.tabs.isEnabled()
    assert not window.header.sync_button.isEnabled()
    click(window.header, "Cancel")
    assert "Story" in (copy / "news" / "0.html").read_text()
    assert window.header.sync_button.isEnabled()
    assert not dialogs()


def test_checking_finds_changes_and_writes_none(window, kit, copy, click):
    click(window.tab("changes"), "Check for changes")
    assert window.header.sentence.text() == "Checked just now: nothing new."
    kit.routes["/news/0.html"] = page("New")
    click(window.tab("changes"), "Check for changes")
    assert window.header.sentence.text().startswith("Changes are waiting.")
    assert "Story" in (copy / "news" / "0.html").read_text()


def test_being_offline_is_normal(request, window, copy, click):
    request.getfixturevalue("no_network")
    click(window.header, "Sync")
    assert window.header.sentence.text() == "No internet. Your copy from 9:00 today is ready to use."
    assert not banner_text(window)
    assert not dialogs()


def test_a_held_run_leads_to_where_it_is_decided(window, kit, copy, click):
    kit.routes = {"/": page("Closed")}
    click(window.header, "Sync")
    assert "would be removed" in banner_text(window)
    click(window.banner, "Review and decide")
    assert window.tabs.current_name() == "problems"


def test_a_deleted_copy_is_made_again_on_request(window, copy, click):
    shutil.rmtree(copy)
    click(window.header, "Sync")
    assert "ready to use" not in window.header.sentence.text()
    click(window.banner, "Make the copy again")
    assert (copy / "news" / "3.html").is_file()


def test_a_copy_is_taken_over_from_another_computer(workspace, window, copy, click):
    (workspace.app.home / "identity.json").unlink()
    click(window.header, "Sync")
    assert "Another computer" in banner_text(window)
    click(window.banner, "Take over")
    assert window.header.sentence.text().startswith("Up to date.")


def test_the_owner_can_disregard_robots(qtbot, running, window, kit, click):
    kit.routes["/robots.txt"] = Reply(b"User-agent: *\nDisallow: /", "text/plain")
    site = mirror(qtbot, running, kit.url)
    click(window.banner, "It is my site…")
    click(dialogs()[0], "Copy them too")
    assert running.states.status(site).pages == 5


def test_a_site_that_begins_to_want_a_password(window, kit, copy, click):
    right = "Basic " + base64.b64encode(b"ann:sesame").decode()
    refusal = Reply(status=401, headers={"WWW-Authenticate": 'Basic realm="staff"'})
    home = kit.routes["/"]
    kit.routes["/"] = lambda seen: home if seen.headers.get("Authorization") == right else refusal
    click(window.header, "Sync")
    click(window.banner, "Sign in…")
    (dialog,) = dialogs()
    dialog.form.username.insert("ann")
    dialog.form.password.insert("sesame")
    click(dialog, "Sign in and sync")
    assert window.header.sentence.text().startswith("Up to date.")


@pytest.mark.parametrize(
    ("answer", "browser"), [("Open every page in the browser", True), ("No, thanks", False)]
)
def test_opening_every_page_is_offered_when_pages_look_empty(qtbot, running, window, site, answer, browser):
    site.routes["/"] = page("".join(f'<a href="/{name}">{name}</a>' for name in "abc"), title="App")
    site.routes |= {f"/{name}": page('<div id="app"></div><script src="/app.js"></script>') for name in "abc"}
    site.routes["/app.js"] = script("app.textContent = ''")
    mirror(qtbot, running, site.url)
    assert "look empty" in banner_text(window)
    press(window.banner, answer)
    assert window.header.site.browser is running.workspace.is_busy(window.header.site) is browser
    running.workspace.cancel_all()  # The browser has tests of its own.
    settle(qtbot, running.workspace)
    assert "Opening every page" not in banner_text(window)


def test_a_restored_copy_stays_until_the_user_agrees(running, window, kit, copy, click):
    kit.routes["/news/0.html"] = page("New")
    click(window.header, "Sync")
    history.restore_version(running.workspace.app, window.header.site, 1, Monitor())
    running.scheduler.tick()
    assert banner_text(window).count("restored") == 1
    click(window.header, "Sync")
    assert "Story" in (copy / "news" / "0.html").read_text()
    click(dialogs()[0], "Sync")
    assert "New" in (copy / "news" / "0.html").read_text()
    assert "restored" not in banner_text(window)


def test_no_screen_can_undo_a_restore_without_asking(qtbot, workspace, window, kit, copy, click):
    kit.routes["/news/0.html"] = page("New")
    click(window.header, "Sync")
    history.restore_version(workspace.app, window.header.site, 1, Monitor())
    workspace.sync(window.header.site, automatic=True)
    settle(qtbot, workspace)
    assert not dialogs()
    workspace.sync(window.header.site)  # as the tabs do
    settle(qtbot, workspace)
    click(dialogs()[0], "Cancel")
    assert "Story" in (copy / "news" / "0.html").read_text()
    assert "restored" in banner_text(window)


def test_verify_repairs_the_copy(qtbot, workspace, window, copy):
    (copy / "news" / "2.html").unlink()
    choose(window.header.more_menu, "Verify the copy")
    settle(qtbot, workspace)
    assert dialogs()[0].labels[0].text() == "Repaired 1 file."
    assert (copy / "news" / "2.html").is_file()


def test_the_copy_is_saved_as_a_zip(qtbot, workspace, window, copy, tmp_path):
    choose(window.header.more_menu, "Save as ZIP…")
    dialogs()[0].findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / "kit.zip"))
    dialogs()[0].accept()
    settle(qtbot, workspace)
    with zipfile.ZipFile(tmp_path / "kit.zip") as archive:
        assert "Kit/news/3.html" in archive.namelist()


@pytest.mark.parametrize("words", ["Ready to travel?", "Share with colleagues…"])
def test_the_header_opens_its_dialogs(qtbot, workspace, window, copy, words):
    press(window.header, words) if words.endswith("?") else choose(window.header.more_menu, words)
    settle(qtbot, workspace)
    (dialog,) = dialogs()
    assert "Copy details" not in [each.text() for each in dialog.findChildren(QPushButton)]


def test_rules_are_previewed_and_then_applied(qtbot, window, copy, click):
    dialog = settings_of(window)
    dialog.rules.exclude.setPlainText("/news/0")
    qtbot.waitUntil(lambda: dialog.preview.label.text() == "This would skip 1 page of 5.", timeout=60_000)
    dialog.general.name.setText("<b>Press</b> & more")
    dialog.general.interval.setCurrentText("Every 4 hours")
    dialog.budget.setValue(50)
    dialog.connections.setValue(2)
    click(dialog, "Save")
    site = window.header.site
    assert (site.name, site.connections, site.history_bytes) == ("<b>Press</b> & more", 2, 50 << 20)
    assert "next at 13:00" in window.header.sentence.text()
    assert not (copy / "news" / "0.html").exists()


def test_saving_untouched_settings_changes_nothing(running, window, kit, copy, click, cli):
    cli(
        "set", "Kit", "--max-file-size", "1500KB", "--every", "7", "--max-depth", "0", "--history-size", "5KB"
    )
    running.states.look_for_outside_changes()
    before = window.header.site
    assert before.interval_minutes == 7
    kit.take()
    click(settings_of(window), "Save")
    assert running.workspace.app.sites.get(before.id) == before
    assert not kit.requests


def test_bad_settings_are_explained_and_the_dialog_stays(window, copy, click, tmp_path):
    dialog = settings_of(window)
    dialog.rules.extra.setPlainText("not an address")
    click(dialog, "Save")
    assert "not an address" in dialog.trouble.label.text()
    dialog.rules.extra.clear()
    dialog.general.place.set_place(str(copy / "index.html" / "inside"))
    click(dialog, "Save")
    assert "index.html" in dialog.trouble.label.text()
    dialog.general.place.set_place(str(tmp_path / "elsewhere"))
    click(dialog, "Save")
    assert (tmp_path / "elsewhere" / "news" / "1.html").is_file()


@pytest.mark.parametrize("delete", [False, True])
def test_removing_a_site_keeps_its_copy_unless_asked(running, window, copy, click, delete):
    choose(window.header.more_menu, "Remove site…")
    if delete:
        press(dialogs()[0], "Delete the copy too")
    click(dialogs()[0], "Remove site")
    assert (copy / "index.html").exists() is not delete
    assert window.add_page.is_first
    assert not dialogs()


def test_several_sites_by_keyboard_and_one_with_damaged_settings(qtbot, running, window, copy, other_site):
    other_site.routes["/"] = page("Prices", title="Prices")
    prices = mirror(qtbot, running, other_site.url)
    qtbot.keyClick(window.site_list, Qt.Key.Key_Up)
    assert window.header.title.text() == window.tab("changes").site.name == "Kit"
    (running.workspace.app.site_folder(prices) / "site.json").write_text("{")
    running.scheduler.tick()
    assert window.site_list.count() == 1
    assert window.unreadable.isVisible()
    assert "damaged" in window.unreadable.label.text()


def test_every_field_has_a_name_and_the_window_fits_a_small_screen(qtbot, workspace, window, copy):
    for name in ("links", "map", "move", "problems", "history"):
        workspace.navigate.emit(name, "index.html")
        settle(qtbot, workspace)
    assert window.layout().minimumSize().width() <= 1024
    assert window.layout().minimumSize().height() <= 640
    window.begin_adding()
    kinds = (QLineEdit, QPlainTextEdit, QAbstractSpinBox, QComboBox, QAbstractItemView)
    for screen in (window.add_page, settings_of(window)):
        fields = [each for each in screen.findChildren(QWidget) if isinstance(each, kinds)]
        inner = [part for each in fields for part in each.findChildren(QWidget)]
        assert all(each.accessibleName() for each in fields if each not in inner)


def test_details_for_support_name_the_site(qtbot, qapp, workspace, window, kit, copy):
    choose(window.app_menu, "Copy details for support")
    settle(qtbot, workspace)
    assert f"{kit.url}: Up to date" in qapp.clipboard().text()


def test_a_problem_with_the_rules_opens_the_settings_at_the_rules(workspace, window, copy):
    workspace.rules_wanted.emit(window.header.site.id)
    [settings] = dialogs()
    assert settings.rules.this_host_only.isVisible()


def test_the_search_page_opens_from_the_header(qtbot, workspace, window, copy):
    press(window.header, "Search")
    settle(qtbot, workspace)
    assert workspace.opened == [copy / "_Kit - start here.html"]
    workspace.opened.pop().unlink()
    press(window.header, "Search")
    settle(qtbot, workspace)
    assert dialogs() and not workspace.opened
