"""The question of how much of a site to copy, where there is one."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QRadioButton, QWidget

from mirror_gui.model.site import Source
from mirror_gui.ui.widgets import Label, column, plain_caption

if TYPE_CHECKING:
    from mirror_gui.model.listing import Discovery

_LONGEST_SECTION = 36


class Choices(QWidget):
    changed = Signal()

    def __init__(self, follows: QWidget) -> None:
        """`follows` is the field before these when Tab is pressed."""
        super().__init__()
        self._follows = follows
        self.buttons: dict[QRadioButton, Discovery] = {}
        self._column = column(Label(self.tr("What to copy"), "strong"), spacing=2)
        self.setLayout(self._column)
        self.hide()

    def offer(self, choices: "tuple[Discovery, ...]") -> None:
        for old in self.buttons:
            old.setParent(None)
        self.buttons = {QRadioButton(plain_caption(self._words(each))): each for each in choices}
        before = self._follows
        for radio in self.buttons:
            self._column.addWidget(radio)
            self.setTabOrder(before, radio)
            radio.clicked.connect(self.changed)
            before = radio
        if choices:
            castlists = (
                [] if self.is_a_question() else [each for each in choices if each.source is Source.CASTLIST]
            )
            usual = (castlists or choices)[0]
            next(radio for radio, each in self.buttons.items() if each is usual).setChecked(True)
        self.setVisible(len(choices) > 1)

    def is_a_question(self) -> bool:
        """Only the user knows whether a section is enough. Among listings, there is a best one."""
        return sum(each.source is Source.CRAWL for each in self.buttons.values()) > 1

    def chosen(self) -> "Discovery":
        return next(each for radio, each in self.buttons.items() if radio.isChecked())

    def _words(self, choice: "Discovery") -> str:
        section = choice.scope.section
        if choice.source is Source.CASTLIST:
            return self.tr("The site, by its own list of pages (castlist). Quickest to check")
        if choice.source is Source.SITEMAP:
            return self.tr("The site, by its list for search engines (sitemap)")
        if section == "/":
            return self.tr("The whole site")
        shown = section if len(section) <= _LONGEST_SECTION else "…" + section[-_LONGEST_SECTION:]
        return self.tr("This section: {section}").format(section=shown)
