import base64
from pathlib import Path

import pytest
from PySide6.QtCore import Qt

from mirror_gui.app.folders import add_site_folder
from mirror_gui.app.watcher import FolderWatcher
from mirror_gui.model.site import Source
from tests.support.server import Reply, page, png
from tests.support.window import PATIENCE_MS, banner_text, dialogs, mirror, press, settle

GO = "Make my offline copy"


@pytest.fixture
def kit(site):
    site.routes["/"] = page(f'<a href="{site.url}rates/">Rates</a><img src="/logo.png">', title="Media Kit")
    site.routes["/rates/"] = page('<a href="/">Home</a> $900', title="Rates")
    site.routes["/logo.png"] = png(3)
    return site


@pytest.fixture
def form(running):
    return running.window.add_page.website


def test_one_pasted_address_and_one_click_give_a_working_copy(qtbot, qapp, running, form, kit, tmp_path):
    window, workspace = running.window, running.workspace
    assert window.focusWidget() is form.address
    qapp.clipboard().setText(f"  {kit.url} ")
    form.address.paste()
    press(form, GO)
    settle(qtbot, workspace)

    assert window.header.title.text() == "Media Kit"
    assert window.header.sentence.text() == (
        "Up to date. Checked just now, next at 10:00. Last thorough check at 9:00 today."
    )
    assert window.tabs.tabText(0) == "Changes"
    assert window.header.site.reader_pages
    press(window.header, "Open copy")
    settle(qtbot, workspace)
    start = tmp_path / "Documents" / "Site Mirror" / "Media Kit" / "index.html"
    assert workspace.opened == [start]
    assert 'href="rates/index.html"' in start.read_text()
    assert (start.parent / "logo.png").is_file()


@pytest.mark.parametrize(("seconds_later", "times_read", "pages"), [(5, 1, 1), (3600, 2, 2)])
def test_the_first_sync_takes_a_listing_that_was_just_read(
    qtbot, running, form, kit, seconds_later, times_read, pages
):
    def sitemap(*paths):
        entries = "".join(f"<url><loc>{kit.url}{path}</loc></url>" for path in paths)
        return Reply(f"<urlset>{entries}</urlset>".encode(), "application/xml")

    kit.routes["/"] = kit.routes["/late.html"] = page("No links")
    kit.routes["/pages.xml"] = sitemap("")
    form.address.insert(kit.url + "pages.xml")
    settle(qtbot, running.workspace)
    kit.routes["/pages.xml"] = sitemap("", "late.html")
    running.workspace.app.clock.now += seconds_later
    press(form, GO)
    settle(qtbot, running.workspace)
    assert [each.path for each in kit.requests].count("/pages.xml") == times_read
    assert running.states.status(running.states.sites[0]).pages == pages


def test_a_half_typed_address_is_not_contacted_and_enter_submits(qtbot, running, form, kit):
    qtbot.keyClicks(form.address, kit.url)
    settle(qtbot, running.workspace)
    assert not kit.requests
    qtbot.keyClick(form.address, Qt.Key.Key_Return)
    settle(qtbot, running.workspace)
    assert running.states.status(running.states.sites[0]).pages == 2


@pytest.mark.parametrize(("choice", "pages"), [("This section: /rates/", 1), ("The whole site", 2)])
def test_an_address_from_inside_the_site_is_a_question(qtbot, running, form, kit, choice, pages):
    form.address.insert(kit.url + "rates/")
    press(form, GO)
    settle(qtbot, running.workspace)
    assert not running.states.sites
    press(form, choice)
    press(form, GO)
    settle(qtbot, running.workspace)
    assert running.states.status(running.states.sites[0]).pages == pages


def test_the_suggested_folder_is_named_after_what_is_chosen(qtbot, running, form, kit):
    form.address.insert(kit.url + "rates/")
    settle(qtbot, running.workspace)
    assert Path(form.place.place()).name == "Rates"
    press(form, "The whole site")
    assert Path(form.place.place()).name == "Media Kit"


def test_a_castlist_that_is_found_is_used_without_a_second_click(qtbot, running):
    running.sample._server.start()
    site = mirror(qtbot, running, running.sample._server.address.removesuffix("castlist.xml"))
    assert site.source is Source.CASTLIST


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("", "address"),
        ("htp://kit.test", "htp"),
        ("no-such-site.test", "Check the spelling"),
        ("{site}missing", "has nothing at /missing"),
        ("{site}castlist.xml", "castlist"),
    ],
)
def test_a_bad_address_is_explained_beside_the_field(qtbot, running, form, site, address, words):
    site.routes["/castlist.xml"] = page("Sorry, an error")
    form.address.insert(address.format(site=site.url))
    press(form, GO)
    settle(qtbot, running.workspace)
    assert form.trouble.isVisible()
    assert words in form.trouble.label.text()
    assert form.go_button.isEnabled()
    assert not running.states.sites
    assert not dialogs()


def test_no_network_is_said_plainly(qtbot, running, form, no_network):
    form.address.insert("kit.test")
    settle(qtbot, running.workspace)
    assert form.trouble.label.text().startswith("No internet.")


def test_a_folder_that_cannot_be_made_can_be_changed(qtbot, running, form, kit, tmp_path):
    (tmp_path / "file").write_text("mine")
    form.place.set_place(str(tmp_path / "file" / "copy"))
    form.address.insert(kit.url)
    press(form, GO)
    settle(qtbot, running.workspace)
    assert str(tmp_path / "file") in form.trouble.label.text()
    form.place.set_place(str(tmp_path / "copy"))
    press(form, GO)
    settle(qtbot, running.workspace)
    assert (tmp_path / "copy" / "index.html").is_file()


def test_a_site_that_wants_a_password_asks_for_it(qtbot, running, form, site):
    right = "Basic " + base64.b64encode(b"ann:open sesame").decode()
    refusal = Reply(status=401, headers={"WWW-Authenticate": 'Basic realm="staff"'})
    site.routes["/"] = lambda seen: page("Staff") if seen.headers.get("Authorization") == right else refusal
    form.address.insert(site.url)
    settle(qtbot, running.workspace)
    assert form.password.isVisible()
    form.password.username.insert("ann")
    form.password.password.insert("open")
    press(form, GO)
    settle(qtbot, running.workspace)
    assert "did not accept" in form.trouble.label.text()
    form.password.password.insert(" sesame")
    press(form, GO)
    settle(qtbot, running.workspace)
    assert "Staff" in Path(running.states.sites[0].folder, "index.html").read_text()
    assert "a file that only you can read" in dialogs()[0].labels[1].text()


@pytest.mark.qt_log_ignore("QRhi|RHI|Vulkan|OpenGL|GBM|EGL|GPU", extend=True)
def test_a_sign_in_page_is_used_to_add_a_site_and_again_when_it_expires(qtbot, running, form, site):
    door = page('<form><input type="password"></form>', headers={"Set-Cookie": "pass=1"})

    def members_only(cookie, words):
        site.routes["/"] = lambda seen: page(words) if cookie in seen.headers.get("Cookie", "") else door

    def sign_in():
        (browser,) = dialogs()
        qtbot.waitUntil(
            lambda: bool(browser.view.title()) and not browser.view.page().isLoading(), timeout=60_000
        )
        press(browser, "I am signed in")
        qtbot.waitUntil(lambda: browser not in dialogs(), timeout=60_000)
        settle(qtbot, running.workspace)

    members_only("pass=1", "Members")
    qtbot.keyClicks(form.address, site.url)
    press(form, "More options")
    press(form, "Sign in to this site…")
    sign_in()
    press(form, GO)
    settle(qtbot, running.workspace)
    press(dialogs()[0], "OK")
    start = Path(running.states.sites[0].folder, "index.html")
    assert "Members" in start.read_text()

    door = page('<form><input type="password"></form>', headers={"Set-Cookie": "new=2"}, status=401)
    members_only("new=2", "News")
    press(running.window.header, "Sync")
    settle(qtbot, running.workspace)
    assert "Members" in start.read_text()
    press(running.window.banner, "Sign in…")
    sign_in()
    assert "News" in start.read_text()


def test_more_options_become_the_settings(qtbot, running, form, kit):
    press(form, "More options")
    form.name.insert("Our kit")
    form.rules.exclude.setPlainText("/rates/")
    press(form, "Keep it up to date every hour")
    site = mirror(qtbot, running, kit.url)
    assert (site.name, Path(site.folder).name, site.interval_minutes) == ("Our kit", "Our kit", 0)
    assert not Path(site.folder, "rates").exists()


def test_the_sample_can_be_edited_and_outlasts_a_restart(qtbot, launch, running, workspace):
    press(running.window, "Try it on a sample site")
    settle(qtbot, workspace)
    copy = Path(running.states.sites[0].folder)
    assert not (copy / "rates" / "spring.html").exists()

    window = launch().window
    press(window.banner, "Edit the sample")
    assert "Spring rates" in banner_text(window)
    press(window.header, "Sync")
    settle(qtbot, workspace)
    assert (copy / "rates" / "spring.html").is_file()
    assert "Spring rates" not in banner_text(window)
    window.show_sample()
    settle(qtbot, workspace)
    assert window.site_list.count() == 1


def test_a_site_folder_is_watched_and_a_move_in_it_is_offered_for_repair(qtbot, running, tmp_path):
    window, root = running.window, tmp_path / "web"
    (root / "staff").mkdir(parents=True)
    (root / "index.html").write_text('<a href="staff/phones.html">Phones</a>')
    (root / "staff" / "phones.html").write_text("<p>Phones")
    press(window, "I look after a site folder instead")
    window.add_page.folder.folder.set_folder(root / "nowhere")
    press(window, "Add this folder")
    settle(qtbot, running.workspace)
    assert "There is no folder" in window.add_page.folder.trouble.label.text()
    window.add_page.folder.folder.set_folder(root)
    press(window, "Add this folder")
    qtbot.waitUntil(lambda: "2 files, with no broken links" in window.header.sentence.text(), timeout=60_000)
    assert not window.header.sync_button.isVisible()
    assert [window.tabs.isTabVisible(each) for each in range(7)] == [
        False,
        True,
        False,
        False,
        True,
        True,
        True,
    ]

    (root / "staff").rename(root / "people")
    qtbot.waitUntil(lambda: "was moved" in banner_text(window), timeout=60_000)
    press(window.banner, "Repair links")
    assert window.tabs.current_name() == "move"


def test_the_tabs_do_not_ask_for_a_sync_while_the_first_one_runs(qtbot, running, form, kit):
    kit.routes["/rates/"] = page("Never arrives", fault="stall")
    window = running.window
    form.address.insert(kit.url)
    press(form, GO)
    qtbot.waitUntil(lambda: window.add_page is None, timeout=PATIENCE_MS)
    empty = window.tab("changes").browser.empty
    qtbot.waitUntil(lambda: empty.headline.text() == "Making your copy…", timeout=PATIENCE_MS)
    press(window.header, "Cancel")
    settle(qtbot, running.workspace)
    assert empty.headline.text() == "No changes yet"


def test_a_folder_is_not_called_empty_before_it_has_been_read(qtbot, running, tmp_path, monkeypatch):
    watchers, start = [], FolderWatcher.start
    monkeypatch.setattr(FolderWatcher, "start", lambda watcher: watchers.append(watcher))
    (tmp_path / "web").mkdir()
    site = add_site_folder(running.workspace.app, tmp_path / "web")
    running.workspace.sites_changed.emit()
    running.window.show_site(site.id)
    empty = running.window.tab("links").empty
    settle(qtbot, running.workspace)
    headline = empty.headline.text()
    start(*watchers)
    assert headline == "Reading the site…"
    qtbot.waitUntil(lambda: empty.headline.text() == "No files have been found yet", timeout=PATIENCE_MS)
