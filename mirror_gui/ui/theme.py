"""The look: one spacing scale, one set of colours and one style sheet, in light and dark.

Call `apply_theme` once. Stock Qt widgets then need no styling of their own. Code that paints should read
`colours()` each time; code that has to keep a colour refreshes it on a `QEvent.Type.StyleChange`.

`set_role` picks a variant from the style sheet: "card" or "sidebar" for a QFrame, and "segments"
for a QTabBar that switches between views of one thing.

Call `ensurePolished()` on a QListView or QTreeView before selecting in it while it is hidden, or Qt lays
its rows out without their padding.
"""

from dataclasses import asdict, dataclass
from enum import IntEnum
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontInfo, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from mirror_gui.resources import RESOURCES


class Space(IntEnum):
    """Gaps and margins in pixels: S between related controls, L between groups, XL round a screen."""

    XS = 4
    S = 8
    M = 12
    L = 16
    XL = 24
    XXL = 40


@dataclass(frozen=True)
class Colours:
    """The colours of a theme.

    Each is "#rrggbb". `accent`, `good`, `warning` and `bad` are legible as text on every background.
    """

    text: str
    muted: str
    disabled: str
    window: str
    surface: str  # Lists, fields and cards.
    sidebar: str
    hover: str
    selection: str
    border: str  # Between areas.
    outline: str  # Round controls.
    accent: str
    accent_background: str
    good: str
    good_background: str
    warning: str
    warning_background: str
    bad: str
    bad_background: str
    added_background: str  # Words in a comparison.
    removed_background: str
    accent_fill: str = "#2f64e0"
    accent_pressed: str = "#2552c2"
    bad_fill: str = "#c4322e"
    on_accent: str = "#ffffff"


LIGHT = Colours(
    text="#1b2130",
    muted="#596377",
    disabled="#8e97a8",
    window="#f8f9fb",
    surface="#ffffff",
    sidebar="#eff1f5",
    hover="#e9ecf2",
    selection="#dde7fc",
    border="#e0e4eb",
    outline="#c6ccd8",
    accent="#2558d0",
    accent_background="#e8effd",
    good="#15713f",
    good_background="#e4f5ea",
    warning="#8a5700",
    warning_background="#fdf2d9",
    bad="#b92b28",
    bad_background="#fdeae8",
    added_background="#c9efd5",
    removed_background="#fbd5d2",
)
DARK = Colours(
    text="#e7eaf0",
    muted="#a3acbd",
    disabled="#6d7687",
    window="#1a1d24",
    surface="#22262f",
    sidebar="#15171d",
    hover="#2b303b",
    selection="#293a5f",
    border="#323844",
    outline="#485062",
    accent="#8db0ff",
    accent_background="#222e49",
    good="#62cf92",
    good_background="#1b3328",
    warning="#f0bb58",
    warning_background="#392f19",
    bad="#ff928b",
    bad_background="#3e2426",
    added_background="#1f4d33",
    removed_background="#5f2a2c",
)

_current = LIGHT
_following_system = False


def colours() -> Colours:
    return _current


def apply_theme(app: QApplication, dark: bool | None = None) -> None:
    """Style the whole app. With `dark` left out, it follows the system, also while it runs."""
    global _following_system
    hints = app.styleHints()
    if _following_system:
        hints.colorSchemeChanged.disconnect(_show_scheme)
    _following_system = dark is None
    if not app.styleSheet():
        app.setStyle("Fusion")
    if dark is None:
        hints.colorSchemeChanged.connect(_show_scheme)
        _show_scheme(hints.colorScheme())
    else:
        _show_scheme(Qt.ColorScheme.Dark if dark else Qt.ColorScheme.Light)


def set_role(widget: QWidget, role: str, name: str = "role") -> None:
    """Choose a widget's variant in the style sheet, also after it has been shown."""
    widget.setProperty(name, role)
    widget.style().unpolish(widget)
    widget.style().polish(widget)
    widget.updateGeometry()
    widget.update()


def _show_scheme(scheme: Qt.ColorScheme) -> None:
    global _current
    _current = DARK if scheme == Qt.ColorScheme.Dark else LIGHT
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    sheet = _style_sheet(_current, QFontInfo(app.font()).pointSizeF())
    if sheet != app.styleSheet():
        app.setPalette(_palette(_current))
        app.setStyleSheet(sheet)


def _style_sheet(scheme: Colours, font_size: float) -> str:
    styles = RESOURCES / "styles"
    return Template((styles / "app.qss").read_text(encoding="utf-8")).substitute(
        asdict(scheme),
        styles=styles.as_posix(),
        title_size=f"{font_size * 1.7:.1f}pt",
        heading_size=f"{font_size * 1.25:.1f}pt",
        caption_size=f"{font_size * 0.9:.1f}pt",
    )


def _palette(scheme: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(scheme.surface), QColor(scheme.window))
    writing = (role.WindowText, role.Text, role.ButtonText)
    for colour, roles in (
        (scheme.text, (*writing, role.ToolTipText, role.HighlightedText)),
        (scheme.muted, (role.PlaceholderText,)),
        (scheme.surface, (role.Base, role.ToolTipBase)),
        (scheme.window, (role.AlternateBase,)),
        (scheme.selection, (role.Highlight,)),
        (scheme.border, (role.Mid,)),
        (scheme.accent, (role.Accent, role.Link, role.LinkVisited)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in writing:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(scheme.disabled))
    return palette
