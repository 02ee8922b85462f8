"""The list of sites, each with its state as a shape and in words."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from mirror_gui.ui.background.site_states import SiteStates
from mirror_gui.ui.icons import icon
from mirror_gui.ui.theme import Space, colours
from mirror_gui.ui.widgets.controls import plain_tooltip

_ID = Qt.ItemDataRole.UserRole
_BRIEF = _ID + 1
_ICON = _ID + 2
_ICON_SIDE = 20


class SiteList(QListWidget):
    chosen = Signal(str)

    def __init__(self, states: SiteStates) -> None:
        super().__init__()
        self._states = states
        self.setAccessibleName(self.tr("Sites"))
        self.setItemDelegate(_TwoLines(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMouseTracking(True)
        self.ensurePolished()
        self.itemSelectionChanged.connect(self._announce)

    def show_sites(self, current: str) -> None:
        with QSignalBlocker(self):
            sites = self._states.sites
            while self.count() > len(sites):
                self.takeItem(self.count() - 1)
            while self.count() < len(sites):
                self.addItem(QListWidgetItem())
            for position, site in enumerate(sites):
                item, summary = self.item(position), self._states.summary(site)
                item.setText(site.name)
                item.setData(_ID, site.id)
                item.setData(_BRIEF, summary.brief)
                item.setData(_ICON, summary.icon_name)
                item.setData(Qt.ItemDataRole.AccessibleTextRole, f"{site.name}, {summary.brief}")
                item.setToolTip(
                    plain_tooltip(f"{site.name}\n{site.address}\n{site.folder}".replace("\n\n", "\n"))
                )
                if site.id == current and not item.isSelected():
                    self.setCurrentItem(item)
            if not current:
                self.clearSelection()

    def _announce(self) -> None:
        for item in self.selectedItems():
            self.chosen.emit(item.data(_ID))


class _TwoLines(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(0, 2 * option.fontMetrics.height() + Space.L + Space.XS)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        scheme, area = colours(), option.rect.adjusted(1, 1, -1, -1)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = option.state & QStyle.StateFlag.State_Selected
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            focused = option.state & QStyle.StateFlag.State_HasFocus
            by_keyboard = option.state & QStyle.StateFlag.State_KeyboardFocusChange
            painter.setPen(QColor(scheme.accent if focused and by_keyboard else "transparent"))
            painter.setBrush(QColor(scheme.selection if selected else scheme.hover))
            painter.drawRoundedRect(area, 7, 7)
        sign = QRect(area.left() + Space.S, area.center().y() - _ICON_SIDE // 2 + 1, _ICON_SIDE, _ICON_SIDE)
        icon(index.data(_ICON)).paint(painter, sign)
        strong = QFont(option.font)
        strong.setWeight(QFont.Weight.DemiBold)
        height, left = option.fontMetrics.height(), sign.right() + Space.M
        line = QRect(left, area.center().y() - height + 1, area.right() - left - Space.XS, height)
        for text, font, colour in (
            (index.data(), strong, scheme.text),
            (index.data(_BRIEF), option.font, scheme.muted),
        ):
            painter.setFont(font)
            painter.setPen(QColor(colour))
            painter.drawText(
                line, QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, line.width())
            )
            line.translate(0, height)
        painter.restore()
