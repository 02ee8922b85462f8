"""How pages are fetched, and what is added to the copy for its readers."""

from PySide6.QtWidgets import QWidget

from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets import column
from mirror_gui.ui.widgets.forms import check_box, explained


class CopyForm(QWidget):
    def __init__(self, reader_pages: bool = True, mark_online_links: bool = False, browser: bool = False):
        super().__init__()
        self.reader_pages = check_box(self.tr("Add a page with search and what is new"), reader_pages)
        self.mark_online_links = check_box(self.tr("Mark what needs the internet"), mark_online_links)
        self.browser = check_box(self.tr("This site builds its pages with JavaScript"), browser)
        self.setLayout(
            column(
                explained(
                    self.reader_pages,
                    self.tr("It works offline, also for colleagues who only get the folder."),
                ),
                explained(
                    self.mark_online_links, self.tr("Readers see it before they click a link, form or video.")
                ),
                explained(self.browser, self.tr("Slower. Tick it if pages in the copy look empty.")),
                spacing=Space.S,
            )
        )

    def settings(self) -> dict[str, bool]:
        """Fields of Site."""
        return {
            "reader_pages": self.reader_pages.isChecked(),
            "mark_online_links": self.mark_online_links.isChecked(),
            "browser": self.browser.isChecked(),
        }
