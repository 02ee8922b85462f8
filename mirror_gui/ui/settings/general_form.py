"""A mirrored site's name, place and schedule."""

from typing import Any

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from mirror_gui.model.site import Site, Source
from mirror_gui.ui import wording
from mirror_gui.ui.dropbox.place_field import PlaceField
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets import ElidedLabel, Label, column
from mirror_gui.ui.widgets.forms import check_box, labelled
from mirror_gui.ui.workspace import Workspace


class GeneralForm(QWidget):
    def __init__(self, workspace: Workspace, site: Site, is_costly: bool) -> None:
        super().__init__()
        self.name = QLineEdit(site.name)
        self.place = PlaceField(workspace)
        self.place.set_place(site.folder)
        self.interval = QComboBox()
        intervals = {
            15: self.tr("Every 15 minutes"),
            30: self.tr("Every 30 minutes"),
            60: self.tr("Every hour"),
            240: self.tr("Every 4 hours"),
            1440: self.tr("Every day"),
            10080: self.tr("Every week"),
            0: self.tr("Only when I click Sync"),
        }
        minutes = wording.count(site.interval_minutes, self.tr("minute"), self.tr("minutes"))
        intervals.setdefault(site.interval_minutes, self.tr("Every {time}").format(time=minutes))
        for value, words in intervals.items():
            self.interval.addItem(words, value)
        self.interval.setCurrentIndex(self.interval.findData(site.interval_minutes))
        self.metered = check_box(
            self.tr("Also on a metered connection, such as a phone’s"), site.allow_metered
        )
        costly = self.tr("Each check downloads all of this site, so it is checked less often than this.")
        schedule = labelled(
            self.tr("Keep it up to date"),
            self.interval,
            costly if is_costly and site.source is not Source.CASTLIST else "",
        )
        schedule.addWidget(self.metered)
        kind = {Source.CASTLIST: self.tr("Castlist"), Source.SITEMAP: self.tr("Sitemap")}
        address = column(
            Label(kind.get(site.source, self.tr("Website address")), "strong"),
            ElidedLabel(site.address, "muted", middle=True),
            spacing=Space.XS,
        )
        self.setLayout(
            column(
                labelled(self.tr("Name"), self.name),
                address,
                labelled(self.tr("Keep the copy in"), self.place),
                schedule,
                spacing=Space.L,
            )
        )

    def settings(self) -> dict[str, Any]:
        """Fields of Site, but for the folder."""
        return {
            "name": self.name.text().strip(),
            "interval_minutes": self.interval.currentData(),
            "allow_metered": self.metered.isChecked(),
        }
