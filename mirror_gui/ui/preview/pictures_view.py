"""Pictures before and after, side by side."""

from typing import NamedTuple

from PySide6.QtCore import QBuffer, QRectF, QSize, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QImageReader, QPainter, QPaintEvent
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from mirror_gui.app.previews import Pair, StoredCopy
from mirror_gui.errors import MirrorError
from mirror_gui.model.files import FileRecord
from mirror_gui.ui import wording
from mirror_gui.ui.theme import Space, colours
from mirror_gui.ui.widgets.controls import ElidedLabel
from mirror_gui.ui.widgets.layouts import STRETCH, column, panel, row
from mirror_gui.ui.wording import tr

MOST_PAIRS = 12
_LARGEST = QSize(900, 900)
# Neither light nor dark, so that a logo of either kind shows on it.
_BACKDROP, _BACKDROP_PATTERN = QColor("#d5d8de"), QColor("#c2c6ce")


class Picture(NamedTuple):
    image: QImage  # null if there is none to show
    words: str


class Pictures(NamedTuple):
    path: str
    before: Picture | None
    after: Picture | None


def read_pictures(before: StoredCopy, after: StoredCopy, pair: Pair) -> Pictures:
    """Reads and decodes the pictures of a change. Not for the GUI thread."""
    paths = dict.fromkeys(record.path for record in pair if record)
    return Pictures(" → ".join(paths), _picture(before, pair.before), _picture(after, pair.after))


def _picture(copy: StoredCopy, record: FileRecord | None) -> Picture | None:
    if record is None:
        return None
    source = QBuffer()
    try:
        source.setData(copy.read(record))
    except MirrorError as error:
        return Picture(QImage(), error.headline)
    reader = QImageReader(source)
    reader.setAutoTransform(True)
    size = reader.size()
    if size.width() > _LARGEST.width() or size.height() > _LARGEST.height():
        reader.setScaledSize(size.scaled(_LARGEST, Qt.AspectRatioMode.KeepAspectRatio))
    image = reader.read()
    if image.isNull():
        return Picture(image, tr("This picture cannot be shown here."))
    return Picture(image, f"{size.width()} × {size.height()}, {wording.size(record.size)}")


class PictureFrame(QWidget):
    def __init__(self, picture: Picture, name: str) -> None:
        super().__init__()
        self.picture = picture
        self.setAccessibleName(f"{name}: {picture.words}")
        self.setMinimumHeight(170)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)

    def paintEvent(self, event: QPaintEvent) -> None:
        image, room = self.picture.image, self.rect().adjusted(Space.S, Space.S, -Space.S, -Space.S)
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.setPen(QColor(colours().border))
            painter.setBrush(QColor(colours().surface))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            if image.isNull():
                painter.setPen(QColor(colours().muted))
                painter.drawText(
                    room, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.picture.words
                )
                return
            scale = min(1, room.width() / image.width(), room.height() / image.height())
            place = QRectF(0, 0, image.width() * scale, image.height() * scale)
            place.moveCenter(QRectF(room).center())
            if image.hasAlphaChannel():
                painter.fillRect(place, _BACKDROP)
                painter.fillRect(place, QBrush(_BACKDROP_PATTERN, Qt.BrushStyle.Dense4Pattern))
            painter.drawImage(place, image)


class PicturesView(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setAccessibleName(self.tr("Pictures before and after"))

    def show_pictures(self, pairs: list[Pictures], named: bool) -> None:
        whole = column(spacing=Space.XS)
        for pair in pairs:
            if whole.count():
                whole.addSpacing(Space.M)
            if named:
                whole.addWidget(ElidedLabel(pair.path, "strong", middle=True))
            sides = row(spacing=Space.M)
            for name, picture in zip(_side_names(pair), pair[1:], strict=True):
                if isinstance(picture, Picture):
                    facts = ElidedLabel("" if picture.image.isNull() else picture.words, "muted")
                    heading = row(ElidedLabel(name, "caption"), STRETCH, facts)
                    sides.addLayout(column(heading, PictureFrame(picture, name), spacing=Space.XS), 1)
            whole.addLayout(sides, 1)
        self.setWidget(panel(whole))


def _side_names(pair: Pictures) -> tuple[str, str]:
    return (tr("Before"), tr("After")) if pair.before and pair.after else (tr("Removed"), tr("New"))
