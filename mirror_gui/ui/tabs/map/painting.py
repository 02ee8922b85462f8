"""Draws a map and its legend, on the screen and in a saved picture alike.

The marks for broken links and orphans differ in shape, not only in colour.
"""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPolygonF,
    QTextOption,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from mirror_gui.app.map.layout import CARD_WIDTH, Drawing, Line
from mirror_gui.app.map.outline import Kind
from mirror_gui.app.map.views import Card, View
from mirror_gui.ui import wording
from mirror_gui.ui.icons import icon
from mirror_gui.ui.tabs.map.captions import caption_of
from mirror_gui.ui.theme import Colours, Space, colours
from mirror_gui.ui.wording import tr

_Align = Qt.AlignmentFlag
_QUIET_KINDS = (
    Kind.MENU,
    Kind.BY_MENU,
    Kind.SHOW_ALL,
    Kind.MORE,
    Kind.ONLINE,
    Kind.OUTSIDE_SITE,
)
_ICON = 18
_PADDING = 10
MARK = 12
LEGEND_HEIGHT = 20


class MapPainter:
    """Paints a drawing. The lines of the `active` card stand out."""

    def __init__(self, painter: QPainter, drawing: Drawing, font: QFont, active: int | None = None) -> None:
        self._painter = painter
        self._drawing = drawing
        self._font = font
        self._active = active
        self._scheme = colours()
        self._at_page = bool(drawing.view.place.page)

    def paint(self) -> None:
        drawing, scheme = self._drawing, self._scheme
        self._painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        for position, parent in list(enumerate(drawing.view.parents))[1:]:
            self._branch(QRectF(*drawing.boxes[parent]), QRectF(*drawing.boxes[position]))
        for line in sorted(drawing.lines, key=lambda each: self._active in each.edge[:2]):
            leads_nowhere = drawing.view.cards[line.edge.second].kind is Kind.BROKEN
            colour = QColor(scheme.bad if leads_nowhere else scheme.muted if self._at_page else scheme.accent)
            colour.setAlphaF(0.45)
            self._line(line, QColor(scheme.accent) if self._active in line.edge[:2] else colour)
        for position, (card, box) in enumerate(zip(drawing.view.cards, drawing.boxes, strict=True)):
            self._frame(card, QRectF(*box), position)
            if self._at_page:
                (self._card if position else self._middle)(card, QRectF(*box))
            else:
                self._tree_card(card, QRectF(*box), position)
        if self._at_page:
            self._headings()

    def _branch(self, parent: QRectF, child: QRectF) -> None:
        trunk = parent.right() + Space.L
        path = QPainterPath(QPointF(parent.right(), parent.center().y()))
        for x, y in (
            (trunk, parent.center().y()),
            (trunk, child.center().y()),
            (child.left(), child.center().y()),
        ):
            path.lineTo(x, y)
        self._painter.strokePath(path, QPen(QColor(self._scheme.outline), 1))

    def _tree_card(self, card: Card, box: QRectF, position: int) -> None:
        """One line: its name, and at the right its size or, if it is tied to the chosen one, those links."""
        title, _, icon_name = caption_of(card)
        scheme, view = self._scheme, self._drawing.view
        self._icon(
            icon_name, "" if card.file else "accent", QPointF(box.left() + 6, box.center().y() - _ICON / 2)
        )
        words = box.adjusted(_ICON + 12, 0, -8, 0)
        weight = sum(edge.weight for edge in view.edges if edge.second == position)
        aside = wording.links(weight) if weight else "" if card.file else f"{card.count:,}"
        font = sized(self._font, 11, bold=bool(weight))
        self._text(words, aside, font, scheme.accent if weight else scheme.muted, _Align.AlignRight)
        words.setRight(words.right() - QFontMetricsF(font).horizontalAdvance(f"{aside}  "))
        words.setRight(self._marks(card, words))
        self._text(words, title, sized(self._font, 13, bold=not card.file), scheme.text)

    def _line(self, line: Line, colour: QColor) -> None:
        start, first_turn, second_turn, end = (QPointF(*point) for point in line.curve)
        if line.edge.back:
            start = self._arrow(start, first_turn, line.width, colour)
        if line.edge.forth:
            end = self._arrow(end, second_turn, line.width, colour)
        path = QPainterPath(start)
        path.cubicTo(first_turn, second_turn, end)
        self._painter.strokePath(path, QPen(colour, line.width, c=Qt.PenCapStyle.FlatCap))

    def _arrow(self, tip: QPointF, coming_from: QPointF, width: float, colour: QColor) -> QPointF:
        """Draws an arrowhead, and returns the point where its line should stop."""
        base = tip + QPointF((6 + width / 2) * (1 if coming_from.x() > tip.x() else -1), 0)
        wing = QPointF(0, 2.6 + width / 2)
        self._painter.setPen(Qt.PenStyle.NoPen)
        self._painter.setBrush(colour)
        self._painter.drawPolygon(QPolygonF([tip, base + wing, base - wing]))
        return base

    def _frame(self, card: Card, box: QRectF, position: int) -> None:
        scheme = self._scheme
        fill, pen = scheme.window, QPen(QColor(scheme.outline), 1)
        if position == self._drawing.view.chosen:
            fill, pen = scheme.selection, QPen(QColor(scheme.accent), 1.5)
        elif card.kind is Kind.BROKEN:
            fill, pen = scheme.bad_background, QPen(QColor(scheme.bad), 1)
        elif card.kind in _QUIET_KINDS:
            fill, pen = scheme.surface, QPen(QColor(scheme.border), 1)
        elif not card.file:
            fill = scheme.accent_background
        if card.orphans and card.orphans == card.count:
            pen = QPen(QColor(scheme.warning), 1.3, Qt.PenStyle.DashLine)
        if position == self._active:
            pen.setColor(QColor(scheme.accent))
            pen.setWidthF(2)
        self._painter.setPen(pen)
        self._painter.setBrush(QColor(fill))
        self._painter.drawRoundedRect(box, 8, 8)

    def _card(self, card: Card, box: QRectF) -> None:
        title, note, icon_name = caption_of(card)
        scheme = self._scheme
        is_group = not card.file and card.kind not in (*_QUIET_KINDS, Kind.BROKEN)
        corner = QPointF(box.left() + _PADDING, box.center().y() - _ICON / 2)
        if card.kind is Kind.BROKEN:
            draw_broken(self._painter, corner + QPointF(_ICON / 2, _ICON / 2), scheme)
        else:
            self._icon(icon_name, "accent" if is_group else "", corner)
        words = box.adjusted(_PADDING + _ICON + 8, 4, -_PADDING, -4)
        upper, lower = words.adjusted(0, 0, 0, -16), words.adjusted(0, 18, 0, 0)
        is_path = card.kind in (Kind.FOLDER, Kind.BROKEN)
        self._text(upper, title, sized(self._font, 13, bold=is_group), scheme.text, middle=is_path)
        lower.setRight(self._marks(card, lower))
        self._text(lower, note, sized(self._font, 11), scheme.muted, middle=True)

    def _middle(self, card: Card, box: QRectF) -> None:
        title, note, icon_name = caption_of(card)
        words = box.adjusted(_PADDING, _PADDING, -_PADDING, -_PADDING)
        self._icon(icon_name, "accent", words.topLeft())
        self._marks(card, QRectF(words.left(), words.top(), words.width(), _ICON))
        font = sized(self._font, 14, bold=True)
        metrics = QFontMetricsF(font)
        first = metrics.elidedText(title, Qt.TextElideMode.ElideRight, words.width())
        if first != title:
            first = first[:-1].rpartition(" ")[0] or first[:-1]
        rest = title[len(first) :].strip()
        top = words.top() + (25 if rest else 34)
        for line, text in enumerate((first, rest)):
            self._text(
                QRectF(words.left(), top + 19 * line, words.width(), 19), text, font, self._scheme.text
            )
        words.setTop(words.bottom() - 16)
        self._text(words, note, sized(self._font, 11), self._scheme.muted, middle=True)

    def _marks(self, card: Card, line: QRectF) -> float:
        """Draws a card's marks at the right of `line`, and returns the x where they begin."""
        font, right = sized(self._font, 11, bold=True), line.right()
        for number, draw, colour in (
            (card.orphans, draw_orphan, self._scheme.warning),
            (card.broken, draw_broken, self._scheme.bad),
        ):
            if number:
                text = "" if card.file and draw is draw_orphan else f"{number:,}"
                width = QFontMetricsF(font).horizontalAdvance(text) + 1
                self._text(QRectF(right - width, line.top(), width, line.height()), text, font, colour)
                draw(self._painter, QPointF(right - width - 3 - MARK / 2, line.center().y()), self._scheme)
                right -= width + MARK + 10
        return right

    def _headings(self) -> None:
        view, bounds, boxes = self._drawing.view, self._drawing.bounds, self._drawing.boxes
        sides = (boxes[1 : view.inward_cards + 1], boxes[view.inward_cards + 1 :])
        for x, side, total, words, none in zip(
            (bounds.x, bounds.x + bounds.width - CARD_WIDTH),
            sides,
            view.totals,
            (tr("Links in"), tr("Links out")),
            (tr("Nothing links here"), tr("It links to nothing")),
            strict=True,
        ):
            if side:
                place = QRectF(x + 2, side[0].y - 25, CARD_WIDTH, 20)
                self._text(
                    place, f"{words} · {total:,}", sized(self._font, 12, bold=True), self._scheme.muted
                )
            else:
                text = none if view.is_counted else tr("Counting links…")
                place = QRectF(x, -10, CARD_WIDTH, 20)
                self._text(place, text, sized(self._font, 13), self._scheme.muted, _Align.AlignHCenter)

    def _icon(self, name: str, tone: str, corner: QPointF) -> None:
        icon(name, tone).paint(self._painter, QRectF(corner.x(), corner.y(), _ICON, _ICON).toRect())

    def _text(
        self,
        box: QRectF,
        text: str,
        font: QFont,
        colour: str,
        align: _Align = _Align.AlignLeft,
        middle: bool = False,
    ) -> None:
        mode = Qt.TextElideMode.ElideMiddle if middle else Qt.TextElideMode.ElideRight
        option = QTextOption(align | _Align.AlignVCenter)
        option.setWrapMode(QTextOption.WrapMode.NoWrap)
        self._painter.setFont(font)
        self._painter.setPen(QColor(colour))
        self._painter.drawText(box, QFontMetricsF(font).elidedText(text, mode, box.width()), option)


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
        hint = "" if view.place.page or view.chosen else self.tr("Open a folder to see its links")
        self._lines = hint if view.is_counted else self.tr("Counting links…")
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, LEGEND_HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_legend(painter, QPointF(0, 0), self.width(), self.font(), self._lines)
