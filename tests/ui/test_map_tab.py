from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QImage, QTextDocumentFragment, QWheelEvent
from PySide6.QtWidgets import QApplication, QMenu, QToolTip

from mirror_gui.errors import MirrorError
from mirror_gui.ui.tabs.map import pictures
from mirror_gui.ui.tabs.map.captions import caption_of
from mirror_gui.ui.tabs.map.tab import MapTab
from tests.support.surveys import answer_file_dialog, linking, shop, site_folder
from tests.support.window import settle

LEFT = Qt.MouseButton.LeftButton
MARKUP = "<b>&</text>"


@pytest.fixture
def wait(qtbot, workspace):
    return lambda: settle(qtbot, workspace)


@pytest.fixture
def tab(qtbot, workspace, tmp_path, wait):
    made = MapTab(workspace)
    qtbot.addWidget(made)
    made.resize(900, 560)
    made.show()
    files = shop() | {"contact.html": linking("&lt;b>&amp;&lt;/text>\x01", "/index.html")}
    made.set_site(site_folder(workspace.app, tmp_path / "shop", files))
    wait()
    return made


@pytest.fixture
def click(tab, qtbot, wait):
    def click_card(title):
        qtbot.mouseClick(tab.canvas, LEFT, pos=point_on(tab, title))
        wait()

    return click_card


def titles(tab):
    return [caption_of(card).title for card in tab.canvas.drawing.view.cards]


def point_on(tab, title):
    return tab.canvas.card_rect(titles(tab).index(title)).center().toPoint()


def crumbs(tab):
    return [*(step.text() for step in tab.crumbs.buttons), tab.crumbs.here.text()]


def test_folders_open_up_down_to_a_page_and_back(tab, click, wait):
    assert titles(tab) == ["Home", "cups", "old", "tea", MARKUP]
    click("tea")
    assert titles(tab) == ["Home", "cups", "old", "tea", MARKUP, "Teas", "Black", "Green"]
    assert point_on(tab, "Home").x() < point_on(tab, "tea").x() < point_on(tab, "Green").x()
    click("tea")
    assert len(titles(tab)) == 5
    click("tea")
    click("Green")
    assert titles(tab) == ["Green", "Teas", "tea/gone.pdf", "Mug", "Menus and shared files"]
    assert crumbs(tab) == ["Whole site", "tea", "Green"]
    assert point_on(tab, "Teas").x() < point_on(tab, "Green").x() < point_on(tab, "Mug").x()
    click("Menus and shared files")
    assert titles(tab)[2:] == ["Show all again", MARKUP, "Home"]
    click("Show all again")
    click("Mug")
    tab.back_button.click()
    wait()
    assert titles(tab)[0] == "Green"
    tab.crumbs.buttons[0].click()
    wait()
    assert crumbs(tab) == ["Whole site"]


def test_the_switch_unfolds_the_menus(tab, wait):
    tab.select("tea/index.html")
    wait()
    assert MARKUP not in titles(tab)
    tab.menus.click()
    wait()
    assert MARKUP in titles(tab) and "Menus and shared files" not in titles(tab)


def test_the_keys_go_everywhere_and_say_where_they_are(tab, qtbot, wait):
    def press(*keys):
        for key in keys:
            qtbot.keyClick(tab.canvas, key)
        wait()
        return tab.canvas.accessibleDescription()

    assert press(Qt.Key.Key_Down, Qt.Key.Key_Right) == "old\n2 pages\n2 orphans"
    assert press(Qt.Key.Key_Down) == "tea\n3 pages\n1 broken link"
    assert press(Qt.Key.Key_Return) == "tea\n3 pages\n1 broken link"
    assert press(Qt.Key.Key_Right, Qt.Key.Key_Up) == "Teas\ntea/index.html"
    press(Qt.Key.Key_Backspace)
    assert crumbs(tab) == ["Whole site"]
    press(*[Qt.Key.Key_Plus] * 5, Qt.Key.Key_Right)
    assert QRectF(tab.canvas.rect()).contains(tab.canvas.card_rect(tab.canvas.active))


def test_zoom_pan_and_fit(tab, qtbot, wait):
    canvas, fitted, point = tab.canvas, tab.canvas.card_rect(1), point_on(tab, "cups")
    assert all(QRectF(canvas.rect()).contains(canvas.card_rect(n)) for n in range(5))
    rest = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(canvas, QWheelEvent(QPointF(point), QPointF(), QPoint(), QPoint(0, 240), *rest))
    assert canvas.card_rect(1).width() == pytest.approx(1.25 * fitted.width())
    assert (point_on(tab, "cups") - point).manhattanLength() <= 2
    qtbot.mousePress(canvas, LEFT, pos=point)
    qtbot.mouseMove(canvas, point + QPoint(60, 30))
    qtbot.mouseRelease(canvas, LEFT, pos=point + QPoint(60, 30))
    wait()
    assert crumbs(tab) == ["Whole site"]
    assert (point_on(tab, "cups") - point - QPoint(60, 30)).manhattanLength() <= 2
    tab.zoom_fit.click()
    assert canvas.card_rect(1) == fitted


def test_finding_with_enter_and_from_the_list(tab, qtbot, wait):
    qtbot.keyClicks(tab.finder, "green")
    qtbot.keyClick(tab.finder, Qt.Key.Key_Return)
    wait()
    assert (titles(tab)[0], tab.finder.text()) == ("Green", "")
    qtbot.keyClicks(tab.finder, "mug")
    offers = tab.finder.offers.popup()
    qtbot.waitUntil(offers.isVisible, timeout=60_000)
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Return):
        qtbot.keyClick(offers, key)
    wait()
    assert tab.place.page == "cups/mug.png"


def test_a_folder_can_be_moved_and_the_middle_page_listed(tab, workspace, click, wait):
    def choose(words):
        (menu,) = [each for each in tab.findChildren(QMenu) if each.isVisible()]
        next(action for action in menu.actions() if action.text() == words).trigger()
        menu.close()

    asked = []
    workspace.navigate.connect(lambda *where: asked.append(where))
    point = point_on(tab, "tea")
    QApplication.sendEvent(tab.canvas, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point))
    choose("Move…")
    click("Home")
    click("Home")
    choose("List its links")
    assert asked == [("move", "tea"), ("links", "index.html")]


def test_a_tooltip_shows_markup_as_text(tab):
    point = point_on(tab, MARKUP)
    QApplication.sendEvent(tab.canvas, QHelpEvent(QHelpEvent.Type.ToolTip, point, point))
    assert QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText().startswith(MARKUP)
    QToolTip.hideText()


def test_saving_pictures(tab, tmp_path, wait):
    for action, name in zip(tab.save_button.menu().actions(), ("map.png", "map.svg"), strict=True):
        action.trigger()
        answer_file_dialog(tmp_path / name)
        wait()
        assert name in tab.banner.label.text()
    image = QImage(str(tmp_path / "map.png"))
    assert (
        len({image.pixel(x, y) for x in range(0, image.width(), 9) for y in range(0, image.height(), 9)}) > 20
    )
    texts = ElementTree.parse(tmp_path / "map.svg").iter("{http://www.w3.org/2000/svg}text")
    assert {"shop", "Broken links", *titles(tab)} <= {each.text.strip() for each in texts}


def test_a_picture_that_cannot_be_saved_names_the_file(tmp_path):
    with pytest.raises(MirrorError, match=r"map\.svg"):
        pictures.save(b"<svg/>", tmp_path / "missing" / "map.svg")


def test_it_stays_in_place_as_the_site_changes(tab, workspace, tmp_path, click, wait):
    click("tea")
    site_folder(workspace.app, tmp_path / "shop", {"tea/white.html": linking("White | Shop")})
    tab.invalidate()
    wait()
    assert "White" in titles(tab)
    tab.set_site(site_folder(workspace.app, tmp_path / "empty", {}))
    wait()
    assert tab.empty.isVisible() and "will appear here" in tab.empty.sentence.text()
    (tmp_path / "empty/only.html").write_text(linking("Only"))
    workspace.site_changed.connect(tab.invalidate)
    tab.empty.button.click()
    wait()
    assert titles(tab) == ["Whole site", "Only"] and not tab.back_button.isEnabled()
