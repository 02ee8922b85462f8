"""Draws the app's icon in the formats that the systems want."""

import sys
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from mirror_gui.resources import RESOURCES

SOURCE = RESOURCES / "icons" / "app.svg"


def draw(file: Path, side: int) -> None:
    """The file's extension gives the format: .png, .ico or .icns."""
    image = QImage(side, side, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(SOURCE)).render(painter)
    file.parent.mkdir(parents=True, exist_ok=True)
    if not image.save(str(file)):
        sys.exit(f"Could not write {file}.")
