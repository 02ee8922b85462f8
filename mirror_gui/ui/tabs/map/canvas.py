"""The map's surface: zooming, panning, and choosing cards with the mouse or the keys."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QSizePolicy, QToolTip, QWidget

from mirror_gui.app.map.layout import Drawing
from mirror_gui.ui.tabs.map.captions import description_of
from mirror_gui.ui.tabs.map.painting import MapPainter
from mirror_gui.ui.theme import Space, colours
from mirror_gui.ui.widgets.controls import plain_tooltip

ZOOM_STEP = 1.25
_SMALLEST, _LARGEST_FIT, _LARGEST = 0.3, 1.2, 4.0
_LEGIBLE = 0.75
_Key = Qt.Key
_ARROWS = {_Key.Key_Left: (-1, 0), _Key.Key_Right: (1, 0), _Key.Key_Up: (0, -1), _Key.Key_Down: (0, 1)}
_ZOOMS = {_Key.Key_Plus: ZOOM_STEP, _Key.Key_Equal: ZOOM_STEP, _Key.Key_Minus: 1 / ZOOM_STEP}


class MapCanvas(QWidget):
    """Shows a drawing, and keeps all of it in view until the user zooms or drags."""

    chosen = Signal(object)  # a Card
    menu_wanted = Signal(object, object)  # a Card, and a point on the screen
    back_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.drawing: Drawing | None = None
        self.active: int | None = None
        self.zoom = 1.0
        self._centre = QPointF()
        self._is_fitted = True
        self._pressed_at: QPointF | None = None
        self._is_dragging = False
        self._by_keys = False
        self.setAccessibleName(self.tr("Map of the site"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_drawing(self, drawing: Drawing | None) -> None:
        same_place = self.drawing and drawing and self.drawing.view.place == drawing.view.place
        self.drawing = drawing
        self._set_active(drawing.view.chosen if drawing and self._by_keys else None)
        if self._is_fitted or not same_place:
            self._show_legibly()
        self.update()

    def card_rect(self, position: int) -> QRectF:
        """A card's rectangle, in this widget's coordinates."""
        assert self.drawing
        return self._transform().mapRect(QRectF(*self.drawing.boxes[position]))

    def fit(self) -> None:
        self._is_fitted = True
        if self.drawing:
            bounds = self.drawing.bounds
            room = self.rect().adjusted(Space.M, Space.M, -Space.M, -Space.M)
            self.zoom = max(
                _SMALLEST, min(_LARGEST_FIT, room.width() / bounds.width, room.height() / bounds.height)
            )
            self._centre = QPointF(*bounds.centre)
        self.update()

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        offset = about - QRectF(self.rect()).center() if about is not None else QPointF()
        before, self.zoom = self.zoom, max(_SMALLEST, min(_LARGEST, self.zoom * factor))
        self._pan(offset * (1 - self.zoom / before))

    def paintEvent(self, event: QPaintEvent) -> None:
        scheme = colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(
                QPen(QColor(scheme.accent if self.hasFocus() and self._by_keys else scheme.border), 1)
            )
            painter.setBrush(QColor(scheme.surface))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            if self.drawing:
                painter.setClipRect(self.rect().adjusted(3, 3, -3, -3))
                painter.setTransform(self._transform(), combine=True)
                MapPainter(painter, self.drawing, self.font(), self.active).paint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._is_fitted:
            self._show_legibly()

    def wheelEvent(self, event: QWheelEvent) -> None:
        on_touchpad = event.phase() != Qt.ScrollPhase.NoScrollPhase
        if on_touchpad and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._pan(QPointF(event.pixelDelta()))
        else:
            self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 240), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._by_keys = False
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at, self._is_dragging = event.position(), False
        elif event.button() == Qt.MouseButton.BackButton:
            self.back_wanted.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignores the second click, which would open whichever card took the first one's place."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None:
            self._set_active(self._card_at(event.position()))
            return
        moved = event.position() - self._pressed_at
        if self._is_dragging or moved.manhattanLength() >= QApplication.startDragDistance():
            self._pressed_at, self._is_dragging = event.position(), True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self._pan(moved)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        was_click = self._pressed_at is not None and not self._is_dragging
        self._pressed_at = None
        self._set_active(self._card_at(event.position()))
        if was_click:
            self._choose()

    def leaveEvent(self, event: QEvent) -> None:
        if not self._by_keys:
            self._set_active(None)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        position = self._card_at(QPointF(event.pos())) if by_mouse else self.active
        if self.drawing and position is not None:
            point = (
                event.globalPos()
                if by_mouse
                else self.mapToGlobal(self.card_rect(position).center().toPoint())
            )
            self.menu_wanted.emit(self.drawing.view.cards[position], point)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = _Key(event.key())
        if key in _ARROWS and self.drawing and not event.modifiers() & Qt.KeyboardModifier.AltModifier:
            self._by_keys = True
            position = 0 if self.active is None else self.drawing.next_card(self.active, *_ARROWS[key])
            self._set_active(position)
            if not QRectF(self.rect()).contains(card := self.card_rect(position)):
                self._pan(QRectF(self.rect()).center() - card.center())
        elif key in (_Key.Key_Return, _Key.Key_Enter, _Key.Key_Space):
            self._choose()
        elif key in _ZOOMS:
            self.zoom_by(_ZOOMS[key])
        elif key == _Key.Key_0:
            self.fit()
        elif key == _Key.Key_Backspace:
            self.back_wanted.emit()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.drawing:
            position = self._card_at(QPointF(event.pos()))
            text = "" if position is None else description_of(self.drawing.view.cards[position])
            QToolTip.showText(event.globalPos(), plain_tooltip(text), self)
            return True
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.zoom_by(1 + event.value(), event.position())
            return True
        return super().event(event)

    def _show_legibly(self) -> None:
        """Fits the map or, where a deep tree would be too small to read, its open end."""
        self.fit()
        if self.drawing and self.zoom < _LEGIBLE and (focus := self.drawing.focus) != self.drawing.bounds:
            self.zoom = max(self.zoom, min(_LEGIBLE, (self.height() - Space.XL) / self.drawing.bounds.height))
            half = (self.width() / 2 - Space.M) / self.zoom
            self._centre.setX(max(self._centre.x(), focus.x + focus.width - half))

    def _transform(self) -> QTransform:
        corner = QRectF(self.rect()).center() - self._centre * self.zoom
        return QTransform(self.zoom, 0, 0, self.zoom, corner.x(), corner.y())

    def _card_at(self, point: QPointF) -> int | None:
        on_map = self._transform().inverted()[0].map(point)
        return self.drawing.card_at(on_map.x(), on_map.y()) if self.drawing else None

    def _pan(self, by: QPointF) -> None:
        """Moves the map, but never out of view."""
        if self.drawing:
            x, y, width, height = self.drawing.bounds
            wanted = self._centre - by / self.zoom
            self._centre = QPointF(min(max(wanted.x(), x), x + width), min(max(wanted.y(), y), y + height))
            self._is_fitted = False
            self.update()

    def _set_active(self, position: int | None) -> None:
        card = self.drawing.view.cards[position] if self.drawing and position is not None else None
        is_clickable = card and (card.goal or card.file)
        self.setCursor(Qt.CursorShape.PointingHandCursor if is_clickable else Qt.CursorShape.OpenHandCursor)
        description = description_of(card) if card else ""
        if (position, description) != (self.active, self.accessibleDescription()):
            self.active = position
            self.setAccessibleDescription(description)
            self.update()

    def _choose(self) -> None:
        if self.drawing and self.active is not None:
            self.chosen.emit(self.drawing.view.cards[self.active])
