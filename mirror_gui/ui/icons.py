"""The app's icons, by the name of their file in resources/icons.

Line icons are drawn afresh at each size in the theme's colours, so they stay sharp and follow light and dark.
"app" and the tray's "up-to-date", "working", "attention" and "paused" have colours of their own.
"""

from functools import cache, lru_cache

from PySide6.QtCore import QByteArray, QRect, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from mirror_gui.links.media import CSS, is_page
from mirror_gui.resources import RESOURCES
from mirror_gui.ui.theme import colours

_USUAL_TONES = {
    "new": "good",
    "changed": "accent",
    "moved": "warning",
    "removed": "bad",
    "broken-link": "bad",
    "info": "accent",
    "good": "good",
    "warning": "warning",
    "bad": "bad",
    "starred": "warning",
}
_DESKTOP_SIZES = (16, 22, 24, 32, 48, 64, 128, 256)


@cache
def icon(name: str, tone: str = "") -> QIcon:
    """An icon in the theme's colours.

    `tone` is a field of `Colours`. Left out, changes and verdicts have their own; the rest are muted.
    """
    if "currentColor" in _source(name):
        return QIcon(_ThemedEngine(name, tone or _USUAL_TONES.get(name, "muted")))
    # Trays and window managers pick from a list of ready pictures.
    fixed = QIcon()
    for size in _DESKTOP_SIZES:
        for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):
            fixed.addPixmap(_drawn(name, "", size, size), mode)
    return fixed


@cache
def _source(name: str) -> str:
    return (RESOURCES / "icons" / f"{name}.svg").read_text(encoding="utf-8")


@lru_cache(maxsize=512)
def _drawn(name: str, colour: str, width: int, height: int) -> QPixmap:
    """Draws an icon. Spare width is left on the right, which is how a button gets a gap before its words."""
    side = min(width, height)
    pixmap = QPixmap(width, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        drawing = QSvgRenderer(QByteArray(_source(name).replace("currentColor", colour).encode()))
        drawing.render(painter, QRect(0, 0, side, side))
    return pixmap


class _ThemedEngine(QIconEngine):
    def __init__(self, name: str, tone: str) -> None:
        super().__init__()
        self._name = name
        self._tone = tone

    def clone(self) -> QIconEngine:
        return _ThemedEngine(self._name, self._tone)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        return self.scaledPixmap(size, mode, state, 1)

    def scaledPixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State, scale: float) -> QPixmap:
        colour = getattr(colours(), "disabled" if mode == QIcon.Mode.Disabled else self._tone)
        pixels = (size * scale).expandedTo(QSize(1, 1))
        return QPixmap(_drawn(self._name, colour, pixels.width(), pixels.height()))

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        scale = painter.device().devicePixelRatio() * max(1.0, painter.worldTransform().m11())
        side = min(rect.width(), rect.height())
        square = QRect(0, 0, side, side)
        square.moveCenter(rect.center())
        painter.drawPixmap(square, self.scaledPixmap(square.size(), mode, state, scale))


@cache
def icon_for(media_type: str) -> str:
    if is_page(media_type):
        return "page"
    if media_type == CSS:
        return "style"
    if "javascript" in media_type:
        return "script"
    if any(word in media_type for word in ("pdf", "document", "msword", "ms-excel", "ms-powerpoint")):
        return "document"
    return {"image": "picture", "video": "video", "audio": "video"}.get(media_type.partition("/")[0], "file")
