"""The notices to outside sites, and the mail settings. No notice leaves until the user says so."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QPlainTextEdit, QWidget

from mirror_gui.app import notices
from mirror_gui.app.notices import Letter, set_mail_settings
from mirror_gui.model.notices import MAY_HAVE_GONE, MailSettings, Security, State
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui import wording
from mirror_gui.ui.tabs.move.notice_editor import NoticeEditor
from mirror_gui.ui.tabs.move.sheet import ExplainedTable, Sheet
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label, button, primary_button, quiet_button
from mirror_gui.ui.widgets.dialogs import confirm
from mirror_gui.ui.widgets.forms import line_edit, number_box, under_its_name
from mirror_gui.ui.widgets.layouts import column, panel, row, splitter
from mirror_gui.ui.widgets.notices import Banner, EmptyState
from mirror_gui.ui.widgets.table import Column
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace

_ICONS = {State.FAILED: "bad", State.SENDING: "warning", State.SENT: "good", State.DISCARDED: "trash"}
Letters = Sequence[Letter]


class OutboxDialog(Sheet):
    def __init__(self, workspace: Workspace, site: Site, parent: QWidget) -> None:
        purpose = tr("Notices for outside sites that link to your pages. Nothing is sent until you say so.")
        super().__init__(workspace, site, parent, tr("Outbox"), purpose)
        self._settings = MailSettings()
        columns: list[Column[Letter]] = [
            Column(tr("To"), lambda letter: letter.email),
            Column(tr("State"), _state, icon=lambda letter: _ICONS.get(letter.state, "mail"), width=10),
        ]
        how = tr("A notice is drafted here when you move a page that is in “Outside sites that link here”.")
        empty = EmptyState("mail", tr("No notices are waiting"), how)
        self.letters = ExplainedTable(columns, tr("Notices"), empty, lambda letter: letter.id)
        self.letters.table.selectionModel().selectionChanged.connect(self._show_selected)
        self.subject = Label(role="strong", wrap=True, selectable=True)
        self.caution = Banner()
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName(tr("The notice"))
        self.edit_button = quiet_button(tr("Edit…"), self._edit)
        heading = row(self.subject, self.edit_button, grow=self.subject)
        self._reading = panel(column(heading, self.caution, self.text, spacing=Space.S))
        halves = splitter(self.letters, self._reading, 38)
        self.gone_box = QCheckBox(tr("Also show those that were sent or discarded"))
        self.gone_box.toggled.connect(lambda: self._change())
        self.open_button = primary_button(tr("Open in my mail program"), self._open_in_mail_program)
        self.send_button = button(tr("Send…"), self._ask_to_send)
        self.send_all_button = button(tr("Send all…"), self._send_all)
        self.discard_button = button(tr("Discard"), self._discard)
        self.settings_button = quiet_button(tr("Mail settings…"), lambda: self._open_settings(self._change))
        others = (self.send_button, self.send_all_button, self.discard_button, self.settings_button)
        body = column(halves, self.gone_box, grow=halves)
        self.lay_out(body, self.open_button, *others, is_form=False, lines=(65, 36))
        self._change()

    def _change(
        self,
        work: Callable[[Monitor], Letters] = lambda _: (),
        then: Callable[[Letters], object] = lambda _: None,
    ) -> None:
        app, site, with_gone = self.app, self.site, self.gone_box.isChecked()

        def work_and_read(monitor: Monitor) -> tuple[Letters, Letters, MailSettings]:
            return work(monitor), notices.outbox(app, site, with_gone=with_gone), notices.mail_settings(app)

        def changed(result: tuple[Letters, Letters, MailSettings]) -> None:
            touched, letters, self._settings = result
            self.letters.set_rows(letters)
            if letters and not self.letters.selected():
                self.letters.table.selectRow(0)
            self._show_selected()
            if letters and not site.address:
                self._ask_for_address()
            then(touched)

        self.run(work_and_read, changed)

    def _show_selected(self) -> None:
        chosen, shown = self.letters.selected(), self.letters.table.rows.shown()
        self._reading.setVisible(bool(shown))
        self.open_button.setEnabled(bool(chosen))
        self.send_button.setEnabled(bool(chosen) and all(each.state is not State.SENT for each in chosen))
        self.send_all_button.setVisible(len(self._unsent()) > 1)
        self.discard_button.setEnabled(any(each.is_waiting for each in chosen))
        self.edit_button.setEnabled(len(chosen) == 1 and chosen[0].state is not State.SENT)
        self.subject.setText(chosen[0].subject if chosen else "")
        self.text.setPlainText(chosen[0].text if chosen else "")
        self.caution.hide()
        if chosen and chosen[0].is_waiting and (caution := chosen[0].cause or chosen[0].caution):
            may_have_gone = chosen[0].state in MAY_HAVE_GONE
            actions = [(tr("Mark as sent"), self._mark_sent)] if may_have_gone else []
            self.caution.tell("bad" if chosen[0].cause else "warning", caution, actions)

    def _edit(self) -> None:
        dialog = NoticeEditor(self.workspace, self.site, self, self.letters.selected()[0])
        dialog.accepted.connect(lambda: self._change())
        dialog.open()

    def _mark_sent(self) -> None:
        app, site, ids = self.app, self.site, self._ids()
        self._change(lambda _: notices.mark_sent(app, site, ids))

    def _ask_for_address(self) -> None:
        def go_to_settings() -> None:
            self.reject()
            self.workspace.settings_wanted.emit(self.site.id)

        text = tr("A notice gives the new web addresses, so the address of this site is needed first.")
        self.banner.tell("warning", text, [(tr("Site settings…"), go_to_settings)])

    def _ids(self) -> list[int]:
        return [letter.id for letter in self.letters.selected()]

    def _open_in_mail_program(self) -> None:
        app, site, ids = self.app, self.site, self._ids()
        self._change(lambda monitor: notices.save_notices(app, site, ids, monitor), self._saved)

    def _saved(self, letters: Letters) -> None:
        files = [letter.file for letter in letters if letter.file]
        for file in files:
            self.workspace.open_path(file)
        if files:
            text = tr("Handed to your mail program: {notices}. Press Send there.")
            show = (tr("Show folder"), lambda: self.workspace.open_path(files[0].parent))
            self.banner.tell("good", text.format(notices=_notices(len(files))), [show])

    def _send_all(self) -> None:
        self._ask_to_send(self._unsent())

    def _unsent(self) -> Letters:
        """The notices that wait, less those that may have arrived."""
        return [
            each
            for each in self.letters.table.rows.shown()
            if each.is_waiting and each.state not in MAY_HAVE_GONE
        ]

    def _ask_to_send(self, letters: Letters = ()) -> None:
        app, site, chosen = self.app, self.site, letters or self.letters.selected()
        if not (self._settings.host and self._settings.sender):
            self._open_settings(lambda: self._change(then=lambda _: self._settings_given(chosen)))
            return
        ids = [letter.id for letter in chosen]
        whom = chosen[0].email if len(chosen) == 1 else tr("{count:,} people").format(count=len(chosen))
        route = tr("From {sender}, through {host}. This cannot be taken back.")
        route = route.format(sender=self._settings.sender, host=self._settings.host)
        confirm(
            self,
            tr("Send to {whom}?").format(whom=whom),
            " ".join([route, *{letter.caution for letter in chosen if letter.caution}]),
            tr("Send"),
            lambda: self._change(lambda monitor: notices.send_notices(app, site, ids, monitor), self._sent),
        )

    def _settings_given(self, chosen: Letters) -> None:
        if self._settings.host and self._settings.sender:
            self._ask_to_send(chosen)
        else:
            self.banner.tell(
                "warning", tr("To send from here, your address and a mail server are both needed.")
            )

    def _sent(self, letters: Letters) -> None:
        failed = [letter for letter in letters if letter.state is not State.SENT]
        sent = tr("Sent {notices}.").format(notices=_notices(len(letters) - len(failed)))
        if failed:
            self.letters.table.select(failed[0])
            kept = tr("Not sent, and kept in the outbox: {notices}.").format(notices=_notices(len(failed)))
            self.banner.tell("warning", kept if len(failed) == len(letters) else f"{sent} {kept}")
        else:
            self.banner.tell("good", sent)

    def _discard(self) -> None:
        app, site, ids = self.app, self.site, self._ids()
        self._change(lambda _: notices.discard_notices(app, site, ids), self._discarded)

    def _discarded(self, letters: Letters) -> None:
        text = tr("Discarded {notices}. Tick the box above if you need one after all.")
        self.banner.tell("info", text.format(notices=_notices(len(letters))))

    def _open_settings(self, then: Callable[[], object]) -> None:
        dialog = MailSettingsDialog(self.workspace, self.site, self, self._settings)
        dialog.accepted.connect(lambda: then())
        dialog.open()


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


def _notices(number: int) -> str:
    return wording.count(number, tr("notice"), tr("notices"))


def _state(letter: Letter) -> str:
    return {
        State.DRAFT: tr("Waiting"),
        State.FAILED: tr("Not sent"),
        State.SENDING: tr("Cut short"),
        State.HANDED_OVER: tr("Opened"),
        State.SENT: tr("Sent"),
        State.DISCARDED: tr("Discarded"),
    }[letter.state]
