"""The map as a PNG or SVG file, with a heading and the legend."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QPointF, QRect, QRectF, QSaveFile, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QImageWriter, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator

from mirror_gui.app.map.layout import Drawing
from mirror_gui.errors import MirrorError
from mirror_gui.ui.tabs.map.painting import LEGEND_HEIGHT, MapPainter, draw_legend, sized
from mirror_gui.ui.theme import Space, colours
from mirror_gui.ui.wording import tr

_SCALE = 2
_MARGIN = Space.XL
_BAND = 44  # for the heading above, and for the legend below


def png_of(drawing: Drawing, heading: str, font: QFont) -> QImage:
    image = QImage(_page(drawing).size() * _SCALE, QImage.Format.Format_RGB32)
    _paint(image, drawing, heading, font)
    return image


def svg_of(drawing: Drawing, heading: str, font: QFont) -> bytes:
    buffer, generator = QBuffer(), QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setResolution(96)
    generator.setSize(_page(drawing).size())
    generator.setViewBox(QRect(_page(drawing).topLeft(), _page(drawing).size() * _SCALE))
    generator.setTitle(tr("Site map"))
    generator.setDescription(tr("Drawn by Site Mirror"))
    _paint(generator, drawing, heading, font)
    return bytes(buffer.data().data())


def save(picture: QImage | bytes, place: Path) -> Path:
    """Writes a picture, on any thread. An earlier file stays whole if saving fails."""
    file = QSaveFile(str(place))
    if file.open(QIODevice.OpenModeFlag.WriteOnly):
        if isinstance(picture, bytes):
            file.write(picture)
        elif not QImageWriter(file, b"png").write(picture):
            file.cancelWriting()
        if file.commit():
            return place
    headline = tr("The picture could not be saved as {file}.").format(file=place)
    raise MirrorError(
        headline, tr("Choose another folder, or check that the disk has room."), file.errorString()
    )


def _page(drawing: Drawing) -> QRect:
    bounds = drawing.bounds
    return QRect(0, 0, round(bounds.width) + 2 * _MARGIN, round(bounds.height) + 2 * (_MARGIN + _BAND))


def _paint(device: QPaintDevice, drawing: Drawing, heading: str, font: QFont) -> None:
    page, bounds, scheme = _page(drawing), drawing.bounds, colours()
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(_SCALE, _SCALE)
        painter.fillRect(page, QColor(scheme.surface))
        painter.setFont(sized(font, 17, bold=True))
        painter.setPen(QColor(scheme.text))
        shown = QFontMetricsF(painter.font()).elidedText(heading, Qt.TextElideMode.ElideMiddle, bounds.width)
        painter.drawText(QRectF(_MARGIN, _MARGIN, bounds.width + 2, _BAND), Qt.AlignmentFlag.AlignTop, shown)
        draw_legend(
            painter, QPointF(_MARGIN, page.height() - _MARGIN - LEGEND_HEIGHT), bounds.width, font, ""
        )
        painter.translate(_MARGIN - bounds.x, _MARGIN + _BAND - bounds.y)
        MapPainter(painter, drawing, font).paint()
