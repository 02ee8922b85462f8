"""Sharing with colleagues: a view-only invitation, a message to send with it, and a link on request."""

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from mirror_gui.app.dropbox import sharing as sharing
from mirror_gui.app.places import local_folder, web_address
from mirror_gui.errors import UsageError
from mirror_gui.model.dropbox import SharedLink
from mirror_gui.model.site import Site
from mirror_gui.ui.service_dialog import ServiceDialog
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label, button, primary_button, quiet_button
from mirror_gui.ui.widgets.dialogs import confirm
from mirror_gui.ui.widgets.forms import line_edit
from mirror_gui.ui.widgets.layouts import STRETCH, column, panel, row
from mirror_gui.ui.widgets.notices import Banner
from mirror_gui.ui.workspace import Workspace


class ShareDialog(ServiceDialog):
    def __init__(self, workspace: Workspace, site: Site, parent: QWidget | None = None) -> None:
        super().__init__(workspace, parent)
        self._site = site
        self._can_invite = sharing.can_invite(workspace.app, site)
        example = self.tr("E-mail addresses, with commas between them")
        self.emails_edit = line_edit(self.tr("Colleagues’ e-mail addresses"), example=example)
        self.invite_button = primary_button(self.tr("Invite"), self._invite)
        self.by_invitation = panel(row(self.emails_edit, self.invite_button))

        is_local = local_folder(site.folder) is not None
        weight = button if self._can_invite else primary_button
        words = self.tr("Show the folder") if is_local else self.tr("Open dropbox.com")
        self.folder_button = weight(words, self._show_folder, "open")
        steps = Label(" ".join(sharing.steps_by_hand(site)), wrap=True)
        self.by_hand = panel(column(steps, row(self.folder_button, STRETCH), spacing=Space.S))

        self.message = Label(sharing.message_for_colleagues(workspace.app, site), wrap=True, selectable=True)
        self.copy_button = button(self.tr("Copy message"), self._copy_message, "copy")
        self.link_button = quiet_button(self.tr("Get a link instead…"), self._offer_link)
        self.link_banner = Banner()
        self.box.addButton(button(self.tr("Close")), QDialogButtonBox.ButtonRole.RejectRole)
        promise = self.tr("They get a folder that stays up to date on their laptops, and cannot change it.")
        if sharing.is_in_team_space(site):
            promise += " " + self.tr("Members of its team folder keep the access that they have there.")
        self.lay_out(
            self.tr("Share “{name}” with colleagues").format(name=site.name),
            Label(promise, "muted", wrap=True),
            self.step(self.tr("1. Invite them"), self.by_invitation, self.banner, self.by_hand),
            self.step(
                self.tr("2. Tell them how to use it offline"),
                panel(column(self.message, margin=Space.M), "card"),
                row(self.copy_button, STRETCH, self.link_button),
                self.link_banner,
            ),
        )
        self.by_invitation.setVisible(self._can_invite)
        self.by_hand.setVisible(not self._can_invite)
        (self.emails_edit if self._can_invite else self.folder_button).setFocus()

    def _invite(self) -> None:
        app, site, addresses = self.workspace.app, self._site, self.emails_edit.text()
        self.invite_button.setEnabled(False)
        self.banner.tell("info", self.tr("Inviting…"), icon_name="working")
        self.workspace.query(
            self,
            lambda monitor: sharing.invite(app, site, addresses, monitor),
            self._invited,
            self._not_invited,
        )

    def _invited(self, emails: list[str]) -> None:
        self.invite_button.setEnabled(True)
        self.emails_edit.clear()
        self.by_hand.hide()
        words = self.tr("Dropbox has invited {people}. The invitation includes the message below.")
        self.banner.tell("good", words.format(people=", ".join(emails)))

    def _not_invited(self, error: Exception) -> None:
        self.invite_button.setEnabled(True)
        self.tell_of(error, self.banner)
        self.by_hand.setVisible(not isinstance(error, UsageError))

    def _show_folder(self) -> None:
        if folder := local_folder(self._site.folder):
            self.workspace.open_path(folder.parent)  # where the folder itself can be right-clicked
        else:
            self.workspace.open_url(web_address(self._site.folder))

    def _copy_message(self) -> None:
        QGuiApplication.clipboard().setText(self.message.text())
        self.copy_button.setText(self.tr("Copied"))

    def _offer_link(self) -> None:
        warning = sharing.link_warning(self.workspace.app, self._site)
        if self._can_invite:
            confirm(self, self.tr("Make a link to the copy?"), warning, self.tr("Make link"), self._make_link)
        else:
            how = self.tr("To make one, right-click the copy’s folder and choose “Copy Dropbox link”.")
            question = self.tr("Share the copy by a link?")
            confirm(self, question, f"{warning}\n\n{how}", self.folder_button.text(), self._show_folder)

    def _make_link(self) -> None:
        app, site = self.workspace.app, self._site
        self.link_banner.tell("info", self.tr("Making the link…"), icon_name="working")
        self.workspace.query(
            self,
            lambda monitor: sharing.make_link(app, site, monitor),
            self._linked,
            lambda error: self.tell_of(error, self.link_banner),
            key="link",
        )

    def _linked(self, link: SharedLink) -> None:
        copy = (self.tr("Copy link"), lambda: QGuiApplication.clipboard().setText(link.address))
        self.link_banner.tell("good", f"{link.audience}\n{link.address}", [copy], "link")
