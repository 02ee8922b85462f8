"""The settings of a mirrored site and of a site folder, and the question for a password."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLayout, QLineEdit, QTabWidget, QWidget

from mirror_gui.app import folders, history, sites
from mirror_gui.app.app import App
from mirror_gui.app.credentials import is_signed_in
from mirror_gui.app.status import status_of
from mirror_gui.disk import MEGABYTE
from mirror_gui.errors import MirrorError, UsageError
from mirror_gui.links.addresses import host_of
from mirror_gui.model.cookies import SignIn
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui.password_form import PasswordForm, private_file_notice
from mirror_gui.ui.settings.forms import CopyForm, GeneralForm
from mirror_gui.ui.settings.rules import RulesForm, RulesPreviewBanner
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import ElidedLabel, Label, button, primary_button
from mirror_gui.ui.widgets.dialogs import tell
from mirror_gui.ui.widgets.forms import LinesField, labelled, number_box, scrolling
from mirror_gui.ui.widgets.layouts import STRETCH, Part, column, panel, resize_within_screen
from mirror_gui.ui.widgets.notices import Banner
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace


class FormDialog(QDialog):
    saved = Signal(object)  # The site as it now is.

    def __init__(self, workspace: Workspace, site: Site, parent: QWidget | None, title: str, action: str):
        super().__init__(parent)
        self.workspace = workspace
        self.site = site
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.trouble = Banner()
        self.save_button = primary_button(action, self._save)
        self.buttons = QDialogButtonBox()
        self.buttons.addButton(self.save_button, QDialogButtonBox.ButtonRole.AcceptRole)
        self.buttons.addButton(button(self.tr("Cancel")), QDialogButtonBox.ButtonRole.RejectRole)
        self.buttons.rejected.connect(self.reject)

    def set_body(self, body: QWidget | QLayout) -> None:
        self.setLayout(column(body, self.trouble, self.buttons, margin=Space.XL))
        self.save_button.setDefault(True)

    def prepare(self) -> Callable[[], str]:
        """Reads the fields, and returns the work that saves them, which may have a notice for the user."""
        raise NotImplementedError

    def _save(self) -> None:
        try:
            work = self.prepare()
        except MirrorError as error:
            self._failed(error)
            return
        self.save_button.setEnabled(False)
        self.workspace.query(self, lambda _: work(), self._saved, self._failed, "save")

    def _saved(self, notice: str) -> None:
        self.workspace.site_changed.emit(self.site.id)
        self.accept()
        self.saved.emit(self.workspace.app.sites.get(self.site.id))
        if notice:
            tell(self.parentWidget(), "lock", self.tr("Saved."), notice)

    def _failed(self, error: Exception) -> None:
        self.save_button.setEnabled(True)
        if isinstance(error, MirrorError):
            self.trouble.tell("bad", str(error))
        else:
            self.workspace.show_error(error)


class SettingsDialog(FormDialog):
    def __init__(self, workspace: Workspace, site: Site, parent: QWidget | None) -> None:
        super().__init__(
            workspace, site, parent, tr("Settings for {name}").format(name=site.name), tr("Save")
        )
        self.general = GeneralForm(workspace, site, status_of(workspace.app, site))
        self.rules = RulesForm(site.rules, site.extra_addresses)
        self.preview = RulesPreviewBanner(workspace, site, self.rules)
        self.copy = CopyForm(site, bool(site.username) or is_signed_in(site, workspace.app.secrets))
        self.password = PasswordForm(site.username)
        self.connections = number_box(site.connections, 1, 32)
        self.budget = number_box(site.history_bytes // MEGABYTE, 0, 9_999_999, self.tr("MB"))
        self.tabs = QTabWidget()
        self.tabs.addTab(_page(self.general), self.tr("General"))
        self._rules_page = panel(column(_page(self.rules), self.preview, spacing=Space.S))
        self.tabs.addTab(self._rules_page, self.tr("What to copy"))
        self.tabs.addTab(self._copy_page(), self.tr("The copy"))
        self.tabs.addTab(self._connection_page(), self.tr("Connection"))
        self.set_body(self.tabs)
        resize_within_screen(self, 640, 580)
        self.general.name.setFocus()

    def show_rules(self) -> None:
        self.tabs.setCurrentWidget(self._rules_page)

    def prepare(self) -> Callable[[], str]:
        app, site = self.workspace.app, self.site
        changes, place = self._changes(), self.general.place.place()
        sign_in, new_sign_in = self.password.sign_in(), self.password.is_changed()
        budget, address = self.budget.value() * MEGABYTE, self.general.address.text().strip()

        def save() -> str:
            sites.change_folder(app, app.sites.get(site.id), place)
            if budget != site.history_bytes // MEGABYTE * MEGABYTE:
                history.set_budget(app, site, budget)
            if "rules" in changes:
                now = app.sites.get(site.id).rules
                changes["rules"] = replace(
                    changes["rules"], removed_for_good=now.removed_for_good, removed_ids=now.removed_ids
                )
            app.sites.update(site.id, **changes)
            if address != site.address:
                sites.change_address(app, app.sites.get(site.id), address, Monitor())
            return _save_sign_in(app, site, sign_in) if new_sign_in else ""

        return save

    def _changes(self) -> dict[str, Any]:
        """The settings that were edited here, so that what the command line changed meanwhile stays."""
        settings: dict[str, Any] = self.general.settings() | self.copy.settings()
        settings |= {
            "rules": self.rules.rules(),
            "extra_addresses": self.rules.extra_addresses(self.site.scope.origin),
            "connections": self.connections.value(),
        }
        _check_name(settings["name"])
        return {name: value for name, value in settings.items() if value != getattr(self.site, name)}

    def _copy_page(self) -> QWidget:
        hint = self.tr("The oldest versions make way when it is full. The newest is always kept.")
        return _page(self.copy, labelled(self.tr("Room for earlier versions"), self.budget, hint))

    def _connection_page(self) -> QWidget:
        words = self.tr(
            "For a site that asks for a password before it shows any page. Clear the name to forget both."
        )
        words = f"{words}\n{private_file_notice(self.workspace.app, self.site)}".strip()
        hint = self.tr("More is quicker. Choose fewer if the site is slow or turns Site Mirror away.")
        return _page(
            column(self.password, Label(words, "muted", wrap=True), spacing=Space.XS),
            labelled(self.tr("Files to download at a time"), self.connections, hint),
        )


class FolderSettingsDialog(FormDialog):
    def __init__(self, workspace: Workspace, site: Site, parent: QWidget | None) -> None:
        super().__init__(
            workspace, site, parent, tr("Settings for {name}").format(name=site.name), tr("Save")
        )
        self.name = QLineEdit(site.name)
        self.address = QLineEdit(site.address, placeholderText="www.example.com")
        self.aliases = LinesField(site.scope.aliases, self.tr("Such as example.org or \\\\server\\web"))
        self.set_body(
            column(
                labelled(self.tr("Name"), self.name),
                column(
                    Label(self.tr("Folder"), "strong"),
                    ElidedLabel(site.folder, "muted", middle=True),
                    spacing=Space.XS,
                ),
                labelled(
                    self.tr("Website address"),
                    self.address,
                    self.tr(
                        "Where visitors see this folder. Links that spell it out are then kept right too."
                    ),
                ),
                labelled(
                    self.tr("Its other names"),
                    self.aliases,
                    self.tr("Other host names or paths that lead to the same pages, one on each line."),
                ),
                STRETCH,
                spacing=Space.L,
            )
        )
        self.resize(600, 0)

    def prepare(self) -> Callable[[], str]:
        app, site = self.workspace.app, self.site
        name, address, aliases = self.name.text().strip(), self.address.text(), self.aliases.lines()
        _check_name(name)

        def save() -> str:
            folders.set_addresses(app, site, address, aliases)
            app.sites.update(site.id, name=name)
            return ""

        return save


class PasswordDialog(FormDialog):
    def __init__(self, workspace: Workspace, site: Site, parent: QWidget | None) -> None:
        super().__init__(workspace, site, parent, tr("Sign in"), tr("Sign in and sync"))
        self.form = PasswordForm(site.username)
        self.form.password.setPlaceholderText("")
        headline = self.tr("Sign in to {host}").format(host=host_of(site.address))
        words = self.tr("The password is sent to this site only, and is never put in the copy.")
        self.set_body(
            column(
                Label(headline, "heading", wrap=True), Label(words, "muted", wrap=True), self.form, Space.S
            )
        )
        self.resize(520, 0)
        (self.form.password if site.username else self.form.username).setFocus()

    def prepare(self) -> Callable[[], str]:
        app, site, sign_in = self.workspace.app, self.site, self.form.sign_in()
        if sign_in is None:
            raise UsageError(self.tr("Enter your user name and password."))
        return lambda: _save_sign_in(app, site, sign_in)


def _page(*parts: Part) -> QWidget:
    layout = column(*parts, STRETCH, spacing=Space.L)
    layout.setContentsMargins(0, Space.L, Space.XS, 0)
    return scrolling(layout)


def _check_name(name: str) -> None:
    if not name:
        raise UsageError(tr("The site needs a name."), tr("Enter one under “Name”."))


def _save_sign_in(app: App, site: Site, sign_in: SignIn | None) -> str:
    sites.set_sign_in(app, site, sign_in)
    return private_file_notice(app, site) if sign_in else ""
