"""The list of sites, each with its state as a shape and in words."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from mirror_gui.model.site import Site
from mirror_gui.ui import wording
from mirror_gui.ui.background.site_states import SiteStates
from mirror_gui.ui.frame.actions import SiteActions
from mirror_gui.ui.icons import icon
from mirror_gui.ui.theme import Space, colours
from mirror_gui.ui.widgets.controls import plain_tooltip
from mirror_gui.ui.widgets.menus import offer_menu

_ID = Qt.ItemDataRole.UserRole
_BRIEF = _ID + 1
_ICON = _ID + 2
_UNREAD = _ID + 3
_ICON_SIDE = 20
ALL_SITES = "all"  # in place of a site's id


class SiteList(QListWidget):
    chosen = Signal(str)

    def __init__(self, states: SiteStates, actions: SiteActions) -> None:
        super().__init__()
        self._states = states
        self.setAccessibleName(self.tr("Sites"))
        self.setItemDelegate(_TwoLines(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMouseTracking(True)
        self.ensurePolished()
        offer_menu(self, lambda index: actions.entries_for(states.site(index.data(_ID))))
        self.itemSelectionChanged.connect(self._announce)

    def show_sites(self, current: str) -> None:
        with QSignalBlocker(self):
            states = self._states
            rows = [
                (site.id, site.name, states.summary(site), _tooltip(site), states.unread.of(site))
                for site in states.sites
            ]
            if len(rows) > 1:
                rows.insert(0, (ALL_SITES, self.tr("All sites"), states.summary_of_all(), "", 0))
            while self.count() > len(rows):
                self.takeItem(self.count() - 1)
            while self.count() < len(rows):
                self.addItem(QListWidgetItem())
            for position, (site_id, name, summary, tooltip, unread) in enumerate(rows):
                item = self.item(position)
                item.setText(name)
                item.setData(_ID, site_id)
                item.setData(_BRIEF, summary.brief)
                item.setData(_ICON, summary.icon_name)
                item.setData(_UNREAD, unread)
                spoken = [name, summary.brief, *([wording.edits(unread)] if unread else [])]
                item.setData(Qt.ItemDataRole.AccessibleTextRole, ", ".join(spoken))
                item.setToolTip(plain_tooltip(tooltip))
                if site_id == current and not item.isSelected():
                    self.setCurrentItem(item)
            if not current:
                self.clearSelection()

    def _announce(self) -> None:
        for item in self.selectedItems():
            self.chosen.emit(item.data(_ID))


def _tooltip(site: Site) -> str:
    return "\n".join(filter(None, (site.name, wording.address_of(site), site.folder)))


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
        unread = f"{index.data(_UNREAD):,}" if index.data(_UNREAD) else ""
        painter.setFont(strong)
        painter.setPen(QColor(scheme.accent))
        painter.drawText(line.adjusted(0, 0, -Space.XS, 0), Qt.AlignmentFlag.AlignRight, unread)
        for text, font, colour, taken in (
            (
                index.data(),
                strong,
                scheme.text,
                QFontMetrics(strong).horizontalAdvance(f"{unread}  ") * bool(unread),
            ),
            (index.data(_BRIEF), option.font, scheme.muted, 0),
        ):
            painter.setFont(font)
            painter.setPen(QColor(colour))
            painter.drawText(
                line, QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, line.width() - taken)
            )
            line.translate(0, height)
        painter.restore()
