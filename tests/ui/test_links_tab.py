import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment

from mirror_gui.app.map import link_map as link_maps
from mirror_gui.moves.notices.register import NewLink, Register
from mirror_gui.ui.tabs.links.details import OUTGOING
from mirror_gui.ui.tabs.links.tab import LinksTab, Show
from mirror_gui.ui.widgets.dialogs import MessageDialog
from tests.support.server import page
from tests.support.surveys import answer_file_dialog, linking, mirrored, shop, site_folder
from tests.support.window import dialogs, settle


@pytest.fixture
def wait(qtbot, workspace):
    return lambda: settle(qtbot, workspace)


@pytest.fixture
def bare_tab(qtbot, workspace):
    made = LinksTab(workspace)
    qtbot.addWidget(made)
    workspace.site_changed.connect(made.invalidate)
    made.resize(900, 600)
    made.show()
    return made


@pytest.fixture
def tab(bare_tab, workspace, tmp_path, wait):
    bare_tab.set_site(site_folder(workspace.app, tmp_path / "shop", shop(), "https://shop.test/"))
    wait()
    return bare_tab


def cells(table):
    model = table.model()
    return [[model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())]


def listed(tab):
    return [file.path for file in tab.table.rows.shown()]


def click_row(qtbot, table, row):
    point = table.visualRect(table.model().index(row, 0)).center()
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=point)


def export(tab, words, place):
    next(action for action in tab.export_button.menu().actions() if words in action.text()).trigger()
    answer_file_dialog(place)


def test_every_file_is_listed_with_its_counts(tab):
    rows = cells(tab.table)
    assert len(rows) == 10
    assert rows[0] == ["Home\nindex.html", "6", "3", ""]
    assert ["Green\ntea/green.html", "1", "4", "1"] in rows
    assert ["Sale\nOrphan · old/sale.html", "0", "3", ""] in rows
    assert tab.details.name.text() == "Home"


def test_filters_and_search(tab, qtbot):
    for show, expected in (
        (Show.OTHER_FILES, ["cups/mug.png", "cups/order.bat"]),
        (Show.BROKEN, ["tea/green.html"]),
        (Show.ORPHANS, ["old/sale.html", "old/terms.html"]),
    ):
        tab.filter.setCurrentIndex(show)
        assert listed(tab) == expected
        assert tab.filter.currentText().endswith(f"({len(expected)})")
        assert tab.details.path.text() == expected[0]
    tab.filter.setCurrentIndex(Show.PAGES)
    qtbot.keyClicks(tab.search, "MUG")
    qtbot.keyClick(tab.search, Qt.Key.Key_Return)
    assert listed(tab) == ["cups/mug.html"]


def test_links_in_have_their_lines_and_outside_sites(tab, workspace, wait):
    link = NewLink("https://blog.test/mugs", "cups/mug.html", "")
    Register(workspace.app.site_folder(tab.site)).add([link])
    tab.select("cups/mug.html")
    wait()
    assert cells(tab.details.table) == [
        ["blog.test/mugs\nOutside site, from your register", ""],
        ["Home\nindex.html", "5"],
        ["Black\ntea/black.html", "4"],
        ["Green\ntea/green.html", "4, 6"],
    ]


def test_lines_follow_the_scrolling(tab, workspace, tmp_path, wait, qtbot):
    site_folder(workspace.app, tmp_path / "shop", {f"z/{n}.html": linking("Z", "/") for n in range(60)})
    tab.invalidate()
    wait()
    assert cells(tab.details.table)[-1][1] == ""
    tab.details.table.scrollToBottom()
    qtbot.waitUntil(lambda: cells(tab.details.table)[-1][1] == "2", timeout=60_000)


def test_clicking_through_and_back(tab, qtbot, wait):
    tab.filter.setCurrentIndex(Show.BROKEN)
    wait()
    assert cells(tab.details.table)[0] == ["tea/gone.pdf\nBroken: nothing is there", "5"]
    click_row(qtbot, tab.details.table, 0)
    assert tab.details.name.text() == "Green"
    click_row(qtbot, tab.details.table, 3)
    wait()
    assert (tab.details.name.text(), tab.table.current_row().path) == ("Mug", "cups/mug.html")
    for name in ("Green", "Home"):
        tab.back_button.click()
        assert tab.details.name.text() == tab.table.current_row().name == name
    assert not tab.back_button.isEnabled()


def test_an_outside_address_opens_only_on_request(tab, qtbot, workspace, wait):
    tab.select("tea/black.html")
    tab.details.direction.setCurrentIndex(OUTGOING)
    wait()
    click_row(qtbot, tab.details.table, 3)
    assert workspace.opened == []
    qtbot.keyClick(tab.details.table, Qt.Key.Key_Return)
    assert workspace.opened == ["https://tea.test/about"]


def test_buttons_lead_on_and_never_run_a_program(tab, workspace, tmp_path):
    asked = []
    workspace.navigate.connect(lambda *where: asked.append(where))
    tab.select("cups/mug.html")
    for each in (tab.details.map_button, tab.details.move_button, tab.details.open_button):
        each.click()
    tab.select("cups/order.bat")
    tab.details.open_button.click()
    assert asked == [("map", "cups/mug.html"), ("move", "cups/mug.html")]
    assert workspace.opened == [tmp_path / "shop/cups/mug.html", tmp_path / "shop/cups"]


def test_the_selection_outlasts_a_change_to_the_site(tab, workspace, tmp_path, wait):
    tab.filter.setCurrentIndex(Show.BROKEN)
    site_folder(workspace.app, tmp_path / "shop", {"tea/gone.pdf": "", "a.html": linking("A")})
    tab.invalidate()
    wait()
    assert tab.none_of_them.isVisible() and tab.none_of_them.headline.text() == "No broken links"
    assert tab.details.name.text() == "Green"
    assert ["gone.pdf\ntea/gone.pdf", "5"] in cells(tab.details.table)


def test_a_file_that_cannot_be_read_says_so(tab, tmp_path, wait):
    (tmp_path / "shop/tea/black.html").unlink()
    tab.select("tea/black.html")
    tab.details.direction.setCurrentIndex(OUTGOING)
    wait()
    assert tab.details.nothing.isVisible()
    assert tab.details.nothing.headline.text() == "This file could not be read"


def test_another_large_site_shows_the_file_that_was_asked_for(tab, workspace, tmp_path, wait, monkeypatch):
    monkeypatch.setattr(link_maps, "LARGE_SITE_FILES", 1)
    title = "<img src=x> & <b>co"
    files = {"index.html": linking("Start", "b.html"), "b.html": linking(title.replace("<", "&lt;"))}
    tab.filter.setCurrentIndex(Show.ORPHANS)
    counted, show = [], tab.show_link_map
    monkeypatch.setattr(
        tab, "show_link_map", lambda each: counted.append(each.graph.is_counted) or show(each)
    )
    tab.set_site(site_folder(workspace.app, tmp_path / "other", files))
    tab.select("b.html")
    wait()
    assert counted == [False, True]  # its files come first, and their links later
    assert cells(tab.table)[1] == [f"{title}\nb.html", "1", "0", ""]
    assert tab.details.name.text() == title
    assert cells(tab.details.table) == [["Start\nindex.html", "2"]]
    tooltip = tab.table.model().index(1, 0).data(Qt.ItemDataRole.ToolTipRole)
    assert title in QTextDocumentFragment.fromHtml(tooltip).toPlainText()


def test_a_site_that_was_never_synced_offers_to_sync(bare_tab, workspace, site, tmp_path, wait):
    site.routes.update({"/": page('<a href="b.html">b</a>', title="A"), "/b.html": page("b", title="B")})
    bare_tab.set_site(mirrored(workspace.app, site.url, tmp_path / "copy", synced=False))
    wait()
    assert bare_tab.empty.headline.text() == "Nothing has been copied yet"
    bare_tab.empty.button.click()
    wait()
    assert bare_tab.table.isVisible() and listed(bare_tab) == ["index.html", "b.html"]
    bare_tab.details.open_button.click()
    assert workspace.opened == [tmp_path / "copy/index.html"]


@pytest.mark.parametrize(
    ("words", "name", "expected"),
    [
        ("All links", "links.csv", "cups/mug.png"),
        ("Broken links", "report.csv", "gone.pdf"),
        ("Sitemap", "sitemap.xml", "<loc>https://shop.test/tea/green.html</loc>"),
        ("Castlist", "castlist.xml", "tea/green.html"),
    ],
)
def test_exports(tab, tmp_path, wait, words, name, expected):
    export(tab, words, tmp_path / name)
    wait()
    assert expected in (tmp_path / name).read_text(encoding="utf-8")
    assert name in tab.banner.label.text()


def test_the_shadow_web_asks_before_replacing_a_file(tab, tmp_path, wait):
    mine = tmp_path / "records/contact.html"
    mine.parent.mkdir()
    mine.write_text("mine")
    export(tab, "Shadow web", mine.parent)
    wait()
    assert mine.read_text() == "mine"
    dialogs(MessageDialog)[0].buttons["Replace"].click()
    wait()
    assert "tea/green.html" in mine.read_text(encoding="utf-8")
