import shutil
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import Qt
from shiboken6 import delete

from mirror_gui.app import history, sites
from mirror_gui.app.sample.server import SampleSite
from mirror_gui.progress import Monitor
from mirror_gui.ui.preview.browser import EDITS, FILES
from mirror_gui.ui.preview.change_preview import Pane
from mirror_gui.ui.preview.pictures_view import PictureFrame
from mirror_gui.ui.tabs.changes import ChangesTab
from tests.support.documents import pdf_of
from tests.support.review import choose, edits_listed, follow, listed, marked, mirror, reload, shown_tab, sync
from tests.support.server import css, page, png
from tests.support.window import PATIENCE_MS, press, settle


@pytest.fixture
def sample(tmp_path):
    served = SampleSite(tmp_path / "sample")
    served.start()
    yield served
    served.stop()


@pytest.fixture
def edited(qtbot, workspace, site, tmp_path):
    """Syncs a start page, then another, and gives the tab with that page selected."""

    def show(before, after, pane=Pane.WORDING):
        site.routes["/"] = before
        mirrored = mirror(workspace.app, site.url, tmp_path / "copy")
        site.routes["/"] = after
        sync(workspace.app, mirrored)
        tab = shown_tab(qtbot, workspace, ChangesTab, mirrored)
        tab.browser.views.setCurrentIndex(FILES)
        tab.select("index.html")
        settle(qtbot, workspace)
        tab.browser.preview.panes.setCurrentIndex(pane)
        settle(qtbot, workspace)
        return tab

    return show


def test_a_check_lists_the_castlist_diff_and_a_sync_brings_it_in(qtbot, workspace, sample, tmp_path):
    mirrored = mirror(workspace.app, sample.address, tmp_path / "copy")
    tab = shown_tab(qtbot, workspace, ChangesTab, mirrored)
    assert tab.browser.empty.headline.text() == "Your copy is ready"
    assert " pages, " in tab.browser.empty.sentence.text()
    tab.browser.views.setCurrentIndex(FILES)

    sample.edit()
    files = sorted((tmp_path / "copy").rglob("*"))
    workspace.check(mirrored)
    settle(qtbot, workspace)
    waiting = listed(tab.browser)
    assert tab.periods.currentText() == "Waiting to be synced"
    assert {kind for kind, _ in waiting} >= {"New", "Changed", "Moved", "Removed"}
    assert any("12 Jan → 13 Jan 2026" in row.text for row in tab.browser.files.table.rows.shown())
    assert sorted((tmp_path / "copy").rglob("*")) == files
    assert not tab.file_buttons

    choose(tab.browser.files.kinds, "Removed")
    assert {kind for kind, _ in listed(tab.browser)} == {"Removed"}
    choose(tab.browser.files.kinds, "All")
    qtbot.keyClicks(tab.browser.search, "spring rates\r")
    assert [kind for kind, _ in listed(tab.browser)] == ["New"]
    tab.browser.search.clear()

    workspace.sync(mirrored)
    settle(qtbot, workspace)
    assert tab.periods.currentText() == "Last sync"
    assert listed(tab.browser) == waiting
    tab.select("rates/index.html")
    settle(qtbot, workspace)
    press(tab, "Open")
    assert workspace.opened[0].is_file()

    assert tab.browser.files.templates.text() == ""
    sample.edit()
    workspace.sync(mirrored)
    settle(qtbot, workspace)
    assert "footer" in tab.browser.files.templates.text().lower()


def looking_at(qtbot, workspace, site):
    tab = shown_tab(qtbot, workspace, ChangesTab, site)
    tab.activateWindow()
    qtbot.waitUntil(tab.isActiveWindow)
    settle(qtbot, workspace)
    return tab


def test_since_i_last_looked_gathers_the_syncs_that_were_missed(qtbot, workspace, site, tmp_path):
    def edit(name, price):
        site.routes[f"/{name}.html"] = page(f"Costs ${price}", title=name)
        sync(workspace.app, mirrored)

    site.routes["/"] = page('<a href="a.html">a</a><a href="b.html">b</a>', title="Home")
    site.routes |= {f"/{name}.html": page("Costs $1", title=name) for name in "ab"}
    mirrored = mirror(workspace.app, site.url, tmp_path / "copy")
    edit("a", 2)
    edit("b", 3)
    tab = looking_at(qtbot, workspace, mirrored)
    assert (tab.periods.currentText(), edits_listed(tab.browser)) == (
        "Since I last looked",
        ["a: $1 → $2", "b: $1 → $3"],
    )
    reload(qtbot, tab)
    assert len(edits_listed(tab.browser)) == 2

    tab.hide()
    edit("a", 4)
    edit("a", 5)
    tab.invalidate()
    tab.show()
    settle(qtbot, workspace)
    assert edits_listed(tab.browser) == ["a: $2 → $5"]

    site.routes["/a.html"] = page("Costs $6", title="a")
    tab.check_button.click()
    assert not tab.check_button.isEnabled()
    settle(qtbot, workspace)
    assert (tab.periods.currentText(), edits_listed(tab.browser)) == ("Waiting to be synced", ["a: $5 → $6"])


def test_a_shared_edit_unfolds_and_a_document_has_a_preview_and_a_star(qtbot, workspace, site, tmp_path):
    def publish(menu, days):
        site.routes |= {f"/{name}": page(f"<p>{menu}</p>{name}", title=name) for name in "ab"}
        site.routes |= {
            "/": page('<a href="a"></a><a href="b"></a><a href="z.pdf"></a>Hi'),
            "/z.pdf": pdf_of([f"{days} days"]),
        }

    publish("News", 30)
    mirrored = mirror(workspace.app, site.url, tmp_path / "copy")
    publish("Newsroom", 35)
    sync(workspace.app, mirrored)
    tab = shown_tab(qtbot, workspace, ChangesTab, mirrored)
    edits = tab.browser.edits
    assert edits_listed(tab.browser) == ["z.pdf, page 1: 30 → 35 days", "On 2 pages: News → Newsroom"]
    tab.select("z.pdf")
    settle(qtbot, workspace)
    assert marked(tab.browser.preview.wording) == (["30"], ["35"])
    press(tab, "Open")
    assert workspace.opened == [tmp_path / "copy" / "z.pdf"]
    press(tab, "Star")
    assert workspace.app.sites.get(mirrored.id).starred == ("z.pdf",)
    settle(qtbot, workspace)

    tab.browser.preview.panes.currentChanged.emit(Pane.WORDING)  # rather than start a browser
    press(tab, "Next edit")
    qtbot.keyClick(edits, Qt.Key.Key_Right)
    assert edits_listed(tab.browser)[2:] == ["a", "b"]
    qtbot.keyClick(edits, Qt.Key.Key_Down)
    qtbot.keyClick(edits, Qt.Key.Key_Down)
    assert tab.browser.preview.title.text() == "b"
    qtbot.keyClick(edits, Qt.Key.Key_Left)
    assert len(edits_listed(tab.browser)) == 2


def test_before_the_first_sync_it_says_what_will_appear(qtbot, workspace, site, tmp_path):
    site.routes["/"] = page("Hello")
    chosen = sites.look_at(workspace.app, site.url, Monitor()).choices[0]
    tab = shown_tab(qtbot, workspace, ChangesTab, sites.add_site(workspace.app, chosen, str(tmp_path / "c")))
    assert tab.browser.empty.isVisible()
    assert "Click Sync" in tab.browser.empty.sentence.text()


def test_wording_is_marked_folded_and_stays_text(edited):
    filler = "".join(f"<p>Line {number}</p>" for number in range(30))
    title = "&lt;b&gt;Rates"
    tab = edited(
        *(page(f"{filler}<p>&lt;i&gt; costs {price} now", title=title) for price in ("$900", "$950"))
    )
    preview = tab.browser.preview
    assert marked(preview.wording) == (["$900"], ["$950"])
    assert preview.title.text() == "<b>Rates"
    assert "<i> costs" in preview.wording.toPlainText()
    assert "Line 3\n" not in preview.wording.toPlainText()
    follow(preview.wording, "28 unchanged lines")
    assert "Line 3\n" in preview.wording.toPlainText()


def test_a_huge_comparison_comes_a_part_at_a_time(edited):
    head = f"<style>{' ' * 200_000}</style>"  # large enough to be compared in another process
    rows = ("".join(f"<p>Row {row} is {state}" for row in range(3000)) for state in ("open", "shut"))
    pages = (page(body, head) for body in rows)
    view = edited(*pages).browser.preview.wording
    first = len(marked(view)[0])
    assert 20 < first < 1000
    follow(view, "Show the next part")
    assert view.toPlainText().split("\n")[1].startswith(f"Row {first} is")
    follow(view, "Show the part before")
    assert view.toPlainText().startswith("Row 0 is")


def test_a_change_of_markup_alone_is_called_so(edited):
    preview = edited(page("<p>Hello</p>"), page('<p class="big">Hello</p>')).browser.preview
    assert "Only the markup changed" in preview.note.text()
    assert marked(preview.wording) == ([], [])


def test_pictures_are_shown_before_and_after(edited, site):
    site.routes |= {"/old.png": png(3), "/new.png": png(7), "/logo.png": png(5)}
    pages = (page(f'<img src="logo.png"><img src="{name}.png">') for name in ("old", "new"))
    frames = edited(*pages, Pane.PICTURES).browser.preview.pictures.findChildren(PictureFrame)
    assert [frame.picture.image.width() for frame in frames] == [3, 7]


def test_link_fixes_are_shown_in_context(edited, site):
    site.routes["/rates/"] = page("Rates")
    tab = edited(page("Hello"), page('\n<a href="/rates/#print">Our rates</a>'), Pane.FIXES)
    view = tab.browser.preview.fixes
    assert 'Line 2:  <a href="/rates/#print">Our rates' in view.toPlainText()
    assert marked(view) == ([f"{site.url}rates/#print"], ["rates/index.html#print"])


def test_the_chosen_pane_is_kept_from_one_page_to_the_next(qtbot, workspace, edited, site):
    site.routes["/logo.png"] = png(3)
    tab = edited(page("one"), page('<img src="/logo.png">'), Pane.FIXES)
    preview = tab.browser.preview
    for path, view in (("logo.png", preview.pictures), ("index.html", preview.fixes)):
        tab.select(path)
        settle(qtbot, workspace)
        assert view.isVisible()
    assert preview.panes.tabRect(Pane.PAGE).left() == 0


def test_the_tabs_open_without_importing_the_network_or_the_browser():
    code = """import sys
from mirror_gui.ui.tabs import changes, history
from mirror_gui.ui.tabs.links import tab
from mirror_gui.ui.tabs.map import tab
from mirror_gui.ui.tabs.move import tab
from mirror_gui.ui.tabs.problems import tab
print([name for name in ("requests", "bs4", "PySide6.QtWebEngineCore") if name in sys.modules])"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_version_that_is_lost_is_said_to_be(qtbot, workspace, edited):
    tab = edited(page("one"), page("two"), Pane.FIXES)
    shutil.rmtree(workspace.app.site_folder(tab.site) / "content")
    tab.browser.preview.panes.setCurrentIndex(Pane.WORDING)
    settle(qtbot, workspace)
    assert "no longer stored" in tab.browser.preview.message.headline.text()


def test_without_a_browser_the_other_panes_remain(edited, monkeypatch):
    monkeypatch.setitem(sys.modules, "mirror_gui.ui.preview.web_view", None)
    message = edited(page("one"), page("two"), Pane.PAGE).browser.preview.message
    assert message.isVisible()
    assert message.headline.text() == "Pages cannot be drawn on this computer."


def test_a_browser_that_cannot_run_is_never_started_in_the_window(edited, monkeypatch):
    monkeypatch.setattr("mirror_gui.app.embedded_browser._proven", threading.Event())
    monkeypatch.setattr(sys, "frozen", True, raising=False)  # Python itself refuses the helper's flag
    preview = edited(page("one"), page("two"), Pane.PAGE).browser.preview
    assert preview.message.headline.text() == "Pages cannot be drawn on this computer."
    assert preview.page.browser is None


# With no graphics card, WebEngine says that it draws in software.
@pytest.mark.qt_log_ignore("QRhi|RHI|Vulkan|OpenGL|GBM|EGL|GPU", extend=True)
def test_the_page_is_drawn_from_the_store_with_no_script_and_no_network(
    qtbot, workspace, edited, site, other_site, tmp_path
):
    outside = other_site.url
    sheet = css(f"@import url({outside}more.css); p {{ width: 123px; background: url({outside}back.png) }}")
    site.routes |= {"/a%20b.css": sheet, "/logo.png": png(7)}
    head = f"""<link rel=stylesheet href="a%20b.css"><link rel=preconnect href="{outside}">
        <link rel=prefetch href="{outside}next"><meta http-equiv=refresh content="0; url={outside}">"""
    rest = f"""<img src="logo.png"><img src="{outside}spy.png"><iframe src="{outside}frame"></iframe>
        <script>document.querySelector("p").textContent = "script ran"</script>"""
    tab = edited(page(f"<p>old</p>{rest}", head), page(f"<p>new</p>{rest}", head))
    preview = tab.browser.preview
    shutil.rmtree(tmp_path / "copy")
    connections = site.connections
    preview.panes.setCurrentIndex(Pane.PAGE)
    settle(qtbot, workspace)
    # The app's own world can still ask the page what it shows.
    question = """{ const p = document.querySelector("p");
        p && document.readyState == "complete"
            ? [p.textContent, p.offsetWidth, document.images[0].naturalWidth].join() : "" }"""

    def wait_for(expected):
        answers = []

        def drawn():
            preview.page.browser.page().runJavaScript(question, 1, answers.append)
            assert expected in answers[-5:]

        qtbot.waitUntil(drawn, timeout=PATIENCE_MS)

    wait_for("new,123,7")
    assert preview.panes.tabRect(Pane.PAGE).left() == 0
    preview.sides.setCurrentIndex(0)
    wait_for("old,123,7")

    question = "[...document.querySelectorAll('del, ins')].map(it => it.localName + it.textContent).join()"
    preview.sides.setCurrentIndex(1)
    tab.browser.views.setCurrentIndex(EDITS)
    tab.select("index.html")
    wait_for("delold,insnew")
    assert (other_site.connections, site.connections) == (0, connections)
    delete(preview.page.browser)  # now, as no event loop may run again before Python ends


def test_after_a_restore_the_last_sync_is_not_passed_off_as_the_copy(qtbot, workspace, edited):
    tab = edited(page("$900"), page("$950"))
    assert tab.file_buttons
    history.restore_version(workspace.app, tab.site, 1, Monitor())
    reload(qtbot, tab)
    assert tab.summary.text().endswith("see History.")
    assert not tab.file_buttons
