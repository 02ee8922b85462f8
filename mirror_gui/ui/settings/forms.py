"""The forms for a mirrored site's name, place and schedule, and for its copy."""

from typing import Any

from PySide6.QtNetwork import QNetworkInformation
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from mirror_gui.app.status import SiteStatus
from mirror_gui.model.site import Site, Source
from mirror_gui.ui import wording
from mirror_gui.ui.place_field import PlaceField
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.forms import check_box, explained, labelled
from mirror_gui.ui.widgets.layouts import column, panel
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace


class GeneralForm(QWidget):
    def __init__(self, workspace: Workspace, site: Site, status: SiteStatus) -> None:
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
        schedule = labelled(
            self.tr("Keep it up to date"), self.interval, _how_it_is_checked(workspace, status)
        )
        schedule.addWidget(self.metered)
        if not _can_tell_metered():
            self.metered.hide()
        kind = {Source.CASTLIST: self.tr("Castlist"), Source.SITEMAP: self.tr("Sitemap")}
        self.address = QLineEdit(site.address)
        self.address.setCursorPosition(0)
        address = labelled(
            kind.get(site.source, self.tr("Website address")),
            self.address,
            self.tr("Change it only if the site has moved. The copy and its history stay."),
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
        """The chosen values of Site's fields, but for the folder."""
        return {
            "name": self.name.text().strip(),
            "interval_minutes": self.interval.currentData(),
            "allow_metered": self.metered.isChecked(),
        }


def _can_tell_metered() -> bool:
    """Qt cannot on macOS, nor on Linux without NetworkManager."""
    network = QNetworkInformation.instance()  # the scheduler has loaded it
    return bool(network and network.supports(QNetworkInformation.Feature.Metered))


def _how_it_is_checked(workspace: Workspace, status: SiteStatus) -> str:
    if not (status.method and status.thorough_at):
        return ""
    when = wording.moment(status.thorough_at, workspace.app.clock())
    in_full = tr("Every file is checked once a day, last at {moment}.").format(moment=when)
    return f"{tr(status.method.words)} {in_full}"


class CopyForm(QWidget):
    def __init__(self, site: Site | None = None, is_signed_in: bool = False) -> None:
        """With no site, it shows the settings for a new one."""
        super().__init__()
        self.reader_pages = check_box(
            self.tr("Add a page with search and what is new"), site.reader_pages if site else True
        )
        self.mark_online_links = check_box(
            self.tr("Mark what needs the internet"), bool(site and site.mark_online_links)
        )
        self.browser = check_box(
            self.tr("Open every page in the browser (slower)"), bool(site and site.browser)
        )
        self.click_signed_in = check_box(
            self.tr("Open menus and tabs while signed in"), bool(site and site.click_signed_in)
        )
        risk = self.tr(
            "Finds and checks what they load. The clicks are made in your name: no form is sent, but a "
            "harmless-looking button could still change something on the site."
        )
        clicking = panel(explained(self.click_signed_in, risk))
        self.setLayout(
            column(
                explained(
                    self.reader_pages,
                    self.tr(
                        "It works offline, also for colleagues who only get the folder. "
                        "It is added anyway if the site’s own search box needs it."
                    ),
                ),
                explained(
                    self.mark_online_links, self.tr("Readers see it before they click a link, form or video.")
                ),
                explained(
                    self.browser,
                    self.tr(
                        "Otherwise one of each kind is opened. Tick it if some pages lack what scripts load."
                    ),
                ),
                clicking,
                spacing=Space.S,
            )
        )
        clicking.setVisible(is_signed_in)

    def settings(self) -> dict[str, bool]:
        """The chosen values of Site's fields."""
        return {
            "reader_pages": self.reader_pages.isChecked(),
            "mark_online_links": self.mark_online_links.isChecked(),
            "browser": self.browser.isChecked(),
            "click_signed_in": self.click_signed_in.isChecked(),
        }
