"""Rewording a notice before it goes."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from mirror_gui.app.notices import Letter, reword_notice
from mirror_gui.model.site import Site
from mirror_gui.ui.tabs.move.sheet import Sheet
from mirror_gui.ui.widgets.controls import primary_button, quiet_button
from mirror_gui.ui.widgets.forms import line_edit, under_its_name
from mirror_gui.ui.widgets.layouts import column
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace


class NoticeEditor(Sheet):
    def __init__(self, workspace: Workspace, site: Site, parent: QWidget, letter: Letter) -> None:
        title = tr("Notice to {whom}").format(whom=letter.email)
        purpose = tr("If more changes before it is sent, the addresses in it are brought up to date.")
        super().__init__(workspace, site, parent, title, purpose)
        self._id = letter.id
        self.subject = line_edit(tr("Subject"), letter.subject)
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setPlainText(letter.text)
        self.text.setAccessibleName(tr("The notice"))
        self.save_button = primary_button(
            tr("Save"), lambda: self._save(self.subject.text(), self.text.toPlainText())
        )
        self.reset_button = quiet_button(tr("Go back to the usual wording"), lambda: self._save("", ""))
        self.reset_button.setEnabled(letter.is_edited)
        body = column(under_its_name(self.subject), self.text, grow=self.text)
        self.lay_out(body, self.save_button, self.reset_button, lines=(46, 32))

    def _save(self, subject: str, text: str) -> None:
        app, site, number = self.app, self.site, self._id
        self.run(lambda _: reword_notice(app, site, number, subject, text), lambda _: self.accept())
