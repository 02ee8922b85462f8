import gc
from typing import NamedTuple

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QFileDialog, QWidget

from mirror_gui.errors import MirrorError
from mirror_gui.ui.theme import apply_theme
from mirror_gui.ui.widgets.controls import ElidedLabel, Label, button, plain_tooltip
from mirror_gui.ui.widgets.dialogs import confirm, show_error
from mirror_gui.ui.widgets.forms import FolderField, SearchField
from mirror_gui.ui.widgets.layouts import FlowLayout, column, panel
from mirror_gui.ui.widgets.notices import Banner, Details, EmptyState
from mirror_gui.ui.widgets.table import Column, RowsModel, RowsTable

MARKUP = '<h1>Q&A</h1> <img src="x.png">'


class File(NamedTuple):
    title: str
    links: int


FILES = [File("rates", 10), File("About us", 9), File("Spring Rates", 100), File(MARKUP, 0)]
COLUMNS = [
    Column("Page", lambda file: file.title, icon=lambda file: "page", tone=lambda file: "muted"),
    Column("Links", lambda file: str(file.links), lambda file: file.links, width=6, numeric=True),
]


@pytest.fixture
def show(qapp, qtbot):
    apply_theme(qapp, dark=False)

    held = []  # qtbot keeps only weak references.

    def showing(widget):
        held.append(widget)
        qtbot.addWidget(widget)
        widget.show()
        qapp.processEvents()
        return widget

    yield showing


def test_markup_stays_text(show):
    label = show(Label(MARKUP))
    assert label.sizeHint().width() >= label.fontMetrics().horizontalAdvance(MARKUP)
    tooltip = QTextDocument()
    tooltip.setHtml(plain_tooltip(MARKUP))
    assert tooltip.toPlainText() == MARKUP
    assert button("Q&A").shortcut().isEmpty()


def test_long_text_does_not_widen_the_window(show):
    elided = ElidedLabel("start" + "x" * 500 + "end", middle=True)
    banner = Banner()
    banner.tell("info", "x" * 500)
    window = show(panel(column(elided, banner, EmptyState("map", "x" * 500))))
    window.resize(400, 400)
    assert window.width() == 400
    shown = elided.shown_text()
    assert shown.startswith("start") and "…" in shown and shown.endswith("end")


def test_a_banner_replaces_its_words_and_buttons(show):
    clicks = []
    banner = Banner()
    show(panel(column(banner)))
    assert not banner.isVisible()
    banner.tell("warning", "Held", [("Accept", lambda: banner.tell("good", "Done", [("Open", record)]))])

    def record(argument="none"):
        clicks.append(argument)

    banner.buttons[0].click()
    banner.buttons[0].click()
    assert (banner.isVisible(), banner.label.text(), clicks) == (True, "Done", ["none"])


def test_details_unfold_from_the_keyboard(show, qtbot):
    details = show(Details(MARKUP))
    assert not details.content.isVisible()
    qtbot.keyClick(details.toggle, Qt.Key_Space)
    assert details.content.isVisible() and details.content.toPlainText() == MARKUP


def test_a_search_waits_for_a_pause_and_escape_clears_it(show, qtbot):
    field, searches = show(SearchField()), []
    field.searched.connect(searches.append)
    qtbot.keyClicks(field, "rates ")
    qtbot.waitUntil(lambda: bool(searches))
    qtbot.keyClick(field, Qt.Key_Escape)
    assert searches == ["rates", ""]


def test_a_folder_is_typed_or_browsed_for(show, qtbot, tmp_path):
    field = show(FolderField("Keep the copy in"))
    assert field.folder() is None
    field.edit.setText(f' "{tmp_path / "not yet"}" ')
    assert field.folder() == tmp_path / "not yet"
    field.browse_button.click()
    with qtbot.waitSignal(field.chosen):
        field.findChild(QFileDialog).accept()
    assert field.folder() == tmp_path


def test_a_flow_wraps(show, qtbot):
    buttons = [button("Some words") for _ in range(4)]
    window = show(panel(FlowLayout(*buttons)))
    for width, lines in ((buttons[0].sizeHint().width() * 2 + 20, 2), (790, 1)):
        window.resize(width, 200)
        qtbot.waitUntil(lambda lines=lines: len({each.y() for each in buttons}) == lines)


@pytest.mark.parametrize(("danger", "expected"), [(False, ["done"]), (True, [])])
def test_enter_confirms_unless_it_is_dangerous(show, qtbot, danger, expected):
    done = []
    dialog = confirm(show(QWidget()), "Remove?", "", "Remove", lambda: done.append("done"), danger=danger)
    qtbot.keyClick(dialog, Qt.Key_Return)
    assert done == expected


def test_a_dialog_with_no_parent_stays_open(show, qapp):
    show_error(None, MirrorError("From the tray."))
    gc.collect()
    (dialog,) = [each for each in qapp.topLevelWidgets() if each.accessibleName() == "From the tray."]
    assert dialog.isVisible()
    dialog.close()


def test_an_error_has_three_parts_and_a_way_out(show):
    done = []
    error = MirrorError(MARKUP, "Try again.")
    dialog = show_error(show(QWidget()), error, safe="Safe.", remedy=("Use it", lambda: done.append(1)))
    assert [label.text() for label in dialog.labels] == [MARKUP, "Safe.", "Try again."]
    assert set(dialog.buttons) == {"Close", "Use it"}
    dialog.buttons["Use it"].click()
    assert done == [1]


def test_a_bug_offers_details_without_passwords(show, qapp):
    dialog = show_error(show(QWidget()), KeyError("https://me:p@ss@site.test/a"))
    dialog.buttons["Copy details"].click()
    assert qapp.clipboard().text().endswith("KeyError: 'https://site.test/a'\n")
    assert dialog.isVisible()


def test_rows_sort_search_and_filter(show, qtmodeltester):
    model = RowsModel(COLUMNS, FILES)
    qtmodeltester.check(model)
    model.sort(0)
    assert [file.links for file in model.shown()] == [0, 9, 10, 100]
    model.sort(1, Qt.DescendingOrder)
    model.set_search("RATES")
    assert [file.links for file in model.shown()] == [100, 10]
    model.set_rows([*FILES, File("rates for spring", 50)])
    model.set_search("rates spring")
    assert [file.links for file in model.shown()] == [100, 50]
    model.set_filter(lambda file: file.links < 100)
    assert (model.rowCount(), model.total(), model.index(0, 1).data()) == (1, 5, "50")
    qtmodeltester.check(model)


def test_a_table_keeps_its_selection(show, qtbot):
    model, seen = RowsModel(COLUMNS, FILES), []
    table = show(RowsTable(model, "Files", key=lambda file: file.title))
    table.row_changed.connect(seen.append)
    assert list(model.shown()) == FILES
    assert table.select(FILES[0])
    table.sortByColumn(1, Qt.AscendingOrder)
    assert table.currentIndex().row() == 2
    model.set_rows([File("rates", 11), *FILES[1:]])
    with qtbot.waitSignal(table.row_activated) as activated:
        qtbot.keyClick(table, Qt.Key_Return)
    assert activated.args[0].links == 11
    model.set_search("about")
    assert seen == [FILES[0], File("rates", 11), None]


def test_a_long_table_reads_only_the_rows_in_view(show, qtbot):
    read = set()
    model = RowsModel([Column("Number", lambda number: read.add(number) or str(number))], range(100_000))
    table = show(RowsTable(model, "Numbers"))
    table.select(99_999)
    qtbot.keyClick(table, "z")
    table.grab()
    assert 99_999 in read and len(read) < 200
