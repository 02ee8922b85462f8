"""Who notices come from, and the mail server that sends them."""

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from mirror_gui.app.notices import set_mail_settings
from mirror_gui.model.notices import MailSettings, Security
from mirror_gui.model.site import Site
from mirror_gui.ui.tabs.move.sheet import Sheet
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets import Label, column, primary_button, row
from mirror_gui.ui.widgets.forms import line_edit, number_box, under_its_name
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace


class MailSettingsDialog(Sheet):
    def __init__(self, workspace: Workspace, site: Site, parent: QWidget, settings: MailSettings) -> None:
        super().__init__(
            workspace, site, parent, tr("Mail settings"), tr("They are used for all your sites.")
        )
        self.sender_name = line_edit(tr("Your name"), settings.sender_name)
        self.address = line_edit(tr("Your e-mail address"), settings.sender, "name@example.org")
        self.host = line_edit(tr("Mail server (SMTP)"), settings.host, "smtp.example.org")
        self.security = QComboBox()
        self.security.setAccessibleName(tr("Encryption"))
        names = {Security.STARTTLS: tr("STARTTLS (usual)"), Security.TLS: "TLS", Security.NONE: tr("None")}
        for security, name in names.items():
            self.security.addItem(name, security.value)
        self.security.setCurrentIndex(self.security.findData(settings.security.value))
        self.port = number_box(settings.port, 0, 65535, least_words=tr("Usual"))
        self.port.setAccessibleName(tr("Port"))
        self.username = line_edit(tr("User name"), settings.username)
        self.password = line_edit(tr("Password"), example=tr("Unchanged") if settings.username else "")
        self.password.setEchoMode(QLineEdit.EchoMode.Password)
        self.save_button = primary_button(tr("Save"), self._save)
        hint = tr(
            "The rest is only for sending without your mail program. Your IT support can tell you these."
        )
        lines = [
            row(*map(under_its_name, fields), spacing=Space.M)
            for fields in (
                (self.sender_name, self.address),
                (self.host, self.security, self.port),
                (self.username, self.password),
            )
        ]
        lines[1].setStretch(0, 1)
        body = column(lines[0], Space.XS, Label(hint, "muted", wrap=True), *lines[1:])
        self.lay_out(body, self.save_button, lines=(36, 0))

    def _save(self) -> None:
        app, password = self.app, self.password.text() or None
        settings = MailSettings(
            sender=self.address.text(),
            sender_name=self.sender_name.text(),
            host=self.host.text(),
            port=self.port.value(),
            security=Security(self.security.currentData()),
            username=self.username.text().strip(),
        )
        self.run(lambda _: set_mail_settings(app, settings, password), lambda _: self.accept())
