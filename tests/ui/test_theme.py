from datetime import datetime

import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QIcon

from mirror_gui.resources import RESOURCES
from mirror_gui.ui import wording
from mirror_gui.ui.icons import icon
from mirror_gui.ui.theme import DARK, LIGHT, apply_theme, colours
from mirror_gui.ui.widgets.controls import Label
from mirror_gui.ui.widgets.layouts import column, panel

NOW = datetime(2026, 6, 10, 15, 30).timestamp()


@pytest.fixture(autouse=True)
def _light(qapp):
    apply_theme(qapp, dark=False)
    yield
    apply_theme(qapp, dark=False)


def pixels(pixmap):
    image = pixmap.toImage()
    return [image.pixelColor(x, y) for x in range(image.width()) for y in range(image.height())]


def solid_colours(pixmap):
    return {pixel.name() for pixel in pixels(pixmap) if pixel.alpha() == 255}


def contrast(*pair):
    def luminance(name):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(name).getRgbF()]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    darker, lighter = sorted(map(luminance, pair))
    return lighter / darker


@pytest.mark.parametrize("scheme", [LIGHT, DARK])
def test_text_is_legible_on_its_backgrounds(scheme):
    tones = ("accent", "good", "warning", "bad")
    pairs = [
        (ink, paper)
        for ink in ("text", "muted", *tones)
        for paper in ("window", "surface", "sidebar", "selection")
    ]
    pairs += [(tone, f"{tone}_background") for tone in tones]
    pairs += [("text", "added_background"), ("text", "removed_background")]
    pairs += [("on_accent", "accent_fill"), ("on_accent", "bad_fill")]
    assert [pair for pair in pairs if contrast(*(getattr(scheme, name) for name in pair)) < 4.5] == []


def test_an_open_window_follows_the_system_unless_told_otherwise(qapp, qtbot):
    window = panel(column(Label("Hello"), margin=10))
    qtbot.addWidget(window)
    window.show()
    apply_theme(qapp)
    qapp.styleHints().colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    qtbot.waitUntil(lambda: window.grab().toImage().pixelColor(1, 1).name() == DARK.window)
    apply_theme(qapp, dark=False)
    qapp.styleHints().colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    assert colours() is LIGHT


def test_every_icon_draws_and_differs():
    names = [file.stem for file in (RESOURCES / "icons").glob("*.svg")]
    drawings = {tuple(pixel.rgba() for pixel in pixels(icon(name).pixmap(16))) for name in names}
    assert len(drawings) == len(names) > 30
    assert all(any(drawing) for drawing in drawings)


def test_an_icon_follows_the_theme_and_the_scale(qapp):
    folder = icon("folder")
    assert solid_colours(folder.pixmap(48)) == {LIGHT.muted}
    apply_theme(qapp, dark=True)
    assert solid_colours(folder.pixmap(48)) == {DARK.muted}
    assert solid_colours(folder.pixmap(48, QIcon.Mode.Disabled)) == {DARK.disabled}
    sharp = folder.pixmap(QSize(16, 16), 2.0)
    assert (sharp.width(), sharp.devicePixelRatio()) == (32, 2)


def test_the_tray_states_differ_in_outline():
    states = ("up-to-date", "working", "attention", "paused")
    assert (
        len({tuple(pixel.alpha() > 127 for pixel in pixels(icon(name).pixmap(16))) for name in states}) == 4
    )


@pytest.mark.parametrize(
    ("say", "arguments", "expected"),
    [
        (wording.ago, (NOW + 500, NOW), "just now"),
        (wording.ago, (NOW - 60, NOW), "1 minute ago"),
        (wording.ago, (NOW - 12 * 60 - 30, NOW), "12 minutes ago"),
        (wording.ago, (NOW - 3 * 86400, NOW), "3 days ago"),
        (wording.moment, (datetime(2026, 6, 10, 9).timestamp(), NOW), "9:00 today"),
        (wording.moment, (datetime(2026, 6, 9, 23, 59).timestamp(), NOW), "23:59 yesterday"),
        (wording.moment, (datetime(2026, 6, 11, 0, 5).timestamp(), NOW), "0:05 tomorrow"),
        (wording.moment, (datetime(2026, 3, 3, 16, 5).timestamp(), NOW), "16:05 on 3 March"),
        (wording.day, (datetime(2025, 6, 10, 12).timestamp(), NOW), "10 June 2025"),
        (wording.size, (1,), "1 byte"),
        (wording.size, (1000,), "1 KB"),
        (wording.size, (999_999,), "1 MB"),
        (wording.size, (1_540_000,), "1.5 MB"),
        (wording.size, (260_000_000,), "260 MB"),
        (wording.pages, (0,), "0 pages"),
        (wording.links, (1,), "1 link"),
        (wording.files, (1204,), "1,204 files"),
        (wording.time_left, (3,), "a few seconds left"),
        (wording.time_left, (42,), "about 40 seconds left"),
        (wording.time_left, (58,), "about 1 minute left"),
        (wording.time_left, (7000,), "about 2 hours left"),
    ],
)
def test_wording(say, arguments, expected):
    assert say(*arguments) == expected
