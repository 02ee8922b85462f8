"""The pages that fail in a copy, each with its fault, and its picture beside that of the live page."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from mirror_gui.model.offline_check import FAILING, PageFault
from mirror_gui.model.recording import Result
from mirror_gui.ui.preview.pictures_view import Picture, PictureFrame
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label
from mirror_gui.ui.widgets.layouts import column, panel, row, splitter
from mirror_gui.ui.widgets.table import Column, RowsModel, RowsTable, show_two_lines, two_lines
from mirror_gui.ui.workspace import Workspace


class PageFaults(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        pages: Column[PageFault] = Column(
            self.tr("Page"),
            lambda page: two_lines(page.title or page.path, page.fault),
            icon=lambda page: "bad" if page.result in FAILING else "warning",
        )
        self.table = RowsTable(RowsModel([pages]), self.tr("Pages to look at"))
        self.table.horizontalHeader().hide()
        show_two_lines(self.table, 0)
        self.fault = Label(wrap=True, selectable=True)
        names = self.tr("On the live site"), self.tr("In the copy, with its scripts")
        self.frames = [PictureFrame(Picture(QImage(), ""), name) for name in names]
        sides = row(spacing=Space.M)
        for name, frame in zip(names, self.frames, strict=True):
            frame.setMinimumHeight(3 * Space.XXL)
            sides.addLayout(column(Label(name, "caption"), frame, spacing=Space.XS), 1)
        chosen = column(self.fault, spacing=Space.S)
        chosen.addLayout(sides, 1)
        self.setLayout(column(splitter(self.table, panel(chosen), 28)))
        self.table.row_changed.connect(self._show_page)

    def show_pages(self, pages: Sequence[PageFault]) -> None:
        self.table.rows.set_rows(pages)
        if pages:
            self.table.select(pages[0])
        self._show_page(self.table.current_row())

    def _show_page(self, page: PageFault | None) -> None:
        self._workspace.drop_query(self)
        self._show_pictures([Picture(QImage(), "")] * 2)
        if page is None:
            return
        snapshot = self.tr("So the copy holds it as it looked, and its menus and buttons do nothing.")
        self.fault.setText(f"{page.fault} {snapshot}" if page.result is Result.FALLS_BACK else page.fault)
        files, lacking = (page.live_picture, page.copy_picture), self.tr("No picture could be taken.")
        self._workspace.query(self, lambda _: [_read(file, lacking) for file in files], self._show_pictures)

    def _show_pictures(self, pictures: list[Picture]) -> None:
        for frame, picture in zip(self.frames, pictures, strict=True):
            frame.picture = picture
            frame.setAccessibleDescription(picture.words)
            frame.update()


def _read(file: Path | None, lacking: str) -> Picture:
    image = QImage(str(file)) if file else QImage()
    return Picture(image, lacking if image.isNull() else "")
