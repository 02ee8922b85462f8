"""The signs for broken links and orphans, which differ in shape, and the legend that explains them."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from mirror_gui.app.map.views import View
from mirror_gui.ui.theme import Colours, Space, colours
from mirror_gui.ui.wording import tr

MARK = 12
LEGEND_HEIGHT = 20


def sized(font: QFont, pixels: int, bold: bool = False) -> QFont:
    """A font of a fixed size in pixels, as cards have. Zooming enlarges both."""
    made = QFont(font)
    made.setPixelSize(pixels)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return made


def draw_broken(painter: QPainter, centre: QPointF, scheme: Colours) -> None:
    painter.setPen(QPen(QColor(scheme.bad), 1.5, j=Qt.PenJoinStyle.RoundJoin))
    painter.setBrush(QColor(scheme.bad))
    painter.drawPolygon(QPolygonF([centre + QPointF(x, y) for x, y in ((0, -5), (5.5, 4.5), (-5.5, 4.5))]))
    painter.setPen(QPen(QColor(scheme.surface), 1.4, c=Qt.PenCapStyle.RoundCap))
    painter.drawLine(centre + QPointF(0, -1.8), centre + QPointF(0, 0.8))
    painter.drawLine(centre + QPointF(0, 3), centre + QPointF(0, 3.1))


def draw_orphan(painter: QPainter, centre: QPointF, scheme: Colours) -> None:
    pen = QPen(QColor(scheme.warning), 1.8, c=Qt.PenCapStyle.FlatCap)
    pen.setDashPattern([1.8, 1.1])
    painter.setPen(pen)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(centre, 5, 5)


def _draw_weights(painter: QPainter, centre: QPointF, scheme: Colours) -> None:
    for y, width in ((-3.5, 1.2), (2.5, 4.5)):
        painter.setPen(QPen(QColor(scheme.disabled), width, c=Qt.PenCapStyle.FlatCap))
        painter.drawLine(centre + QPointF(-6, y), centre + QPointF(6, y))


def draw_legend(painter: QPainter, corner: QPointF, room: float, font: QFont, lines: str) -> None:
    """Draws as much of the legend as there is room for. `lines` replaces the usual words on lines."""
    scheme = colours()
    painter.setFont(sized(font, 12))
    metrics = QFontMetricsF(painter.font())
    x = corner.x()
    for draw, words in (
        (draw_broken, tr("Broken links")),
        (draw_orphan, tr("Orphans")),
        (_draw_weights, lines or tr("Thicker: more links")),
    ):
        width = metrics.horizontalAdvance(words)
        if x + MARK + 6 + width > corner.x() + room:
            return
        draw(painter, QPointF(x + MARK / 2 + 1, corner.y() + LEGEND_HEIGHT / 2), scheme)
        painter.setPen(QColor(scheme.muted))
        painter.drawText(
            QRectF(x + MARK + 6, corner.y(), width + 2, LEGEND_HEIGHT), Qt.AlignmentFlag.AlignVCenter, words
        )
        x += MARK + 6 + width + Space.M


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._lines = ""
        self.setToolTip(
            self.tr("An orphan is a file that cannot be reached by following links from the start page.")
        )
        self.setAccessibleName(self.tr("A triangle marks broken links, and a dashed ring marks orphans"))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def explain(self, view: View) -> None:
        thinned = self.tr("Strongest links; point at a box for all") if view.is_thinned else ""
        self._lines = thinned if view.is_counted else self.tr("Counting links…")
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, LEGEND_HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_legend(painter, QPointF(0, 0), self.width(), self.font(), self._lines)
