"""The first screen, which also adds every later site: a form for a website, and one for a site folder.

A pasted address is looked at straight away, so that any question is on the screen before the click.
One that is typed is left alone until it is finished, since half an address is someone else's site.
"""

from itertools import takewhile
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton, QRadioButton, QWidget

from mirror_gui.errors import MirrorError, OfflineError, Remedy, UsageError
from mirror_gui.links.addresses import host_of, typed_address
from mirror_gui.model.cookies import SignIn
from mirror_gui.model.listing import Discoveries, Discovery
from mirror_gui.model.site import CopyRules, Site, Source
from mirror_gui.progress import Monitor
from mirror_gui.ui.password_form import PasswordForm, private_file_notice
from mirror_gui.ui.place_field import PlaceField
from mirror_gui.ui.proxy_dialog import ProxySignInDialog
from mirror_gui.ui.settings.forms import CopyForm
from mirror_gui.ui.settings.rules import RulesForm
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import (
    IconLabel,
    Label,
    button,
    plain_caption,
    primary_button,
    quiet_button,
)
from mirror_gui.ui.widgets.dialogs import tell
from mirror_gui.ui.widgets.forms import FolderField, check_box, labelled, scrolling
from mirror_gui.ui.widgets.layouts import STRETCH, column, panel, row
from mirror_gui.ui.widgets.notices import Banner, Details
from mirror_gui.ui.wording import remedy_words, tr
from mirror_gui.ui.workspace import Workspace

_CARD_WIDTH = 600
_SHORTEST_PASTE = 4
_LONGEST_SECTION = 36


class AddPage(QWidget):
    added = Signal(object)
    sample_wanted = Signal()
    cancelled = Signal()

    def __init__(self, workspace: Workspace, is_first: bool) -> None:
        super().__init__()
        self._workspace = workspace
        self.is_first = is_first
        self.website = WebsiteForm(workspace)
        self.folder = FolderForm(workspace)
        self._title = Label(role="title")
        self._sentence = Label(role="muted", wrap=True)
        self.sample_button = quiet_button(self.tr("Try it on a sample site"), self.sample_wanted.emit)
        self.switch_button = quiet_button("", lambda: self._show_form(is_website=self.website.isHidden()))
        self.cancel_button = quiet_button(self.tr("Cancel"), self._cancel)
        heading = row(IconLabel("app", 52), column(self._title, self._sentence, spacing=0), spacing=Space.L)
        heading.setStretch(1, 1)
        card = panel(column(self.website, self.folder, margin=Space.XL), "card")
        links = row(STRETCH, self.sample_button, self.switch_button, self.cancel_button, STRETCH)
        middle = panel(column(heading, Space.XS, card, links))
        middle.setFixedWidth(_CARD_WIDTH)
        self._scroller = scrolling(
            column(STRETCH, row(STRETCH, middle, STRETCH), STRETCH, margin=Space.L, spacing=0)
        )
        self.setLayout(column(self._scroller))
        self.cancel_button.setVisible(not is_first)
        for form in (self.website, self.folder):
            form.added.connect(self.added)
            form.needs_seeing.connect(self._bring_into_view)
        self._show_form(is_website=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and not self.is_first:
            self._cancel()
        else:
            super().keyPressEvent(event)

    def _show_form(self, is_website: bool) -> None:
        shown, hidden = (self.website, self.folder) if is_website else (self.folder, self.website)
        hidden.hide()
        shown.show()
        self.setFocusProxy(shown)
        shown.setFocus()
        if is_website:
            self._title.setText(self.tr("Site Mirror") if self.is_first else self.tr("Add a site"))
            self._sentence.setText(self.tr("Keep a copy of a website that works with no internet."))
            self.switch_button.setText(self.tr("I look after a site folder instead"))
        else:
            self._title.setText(self.tr("Add a site folder"))
            self._sentence.setText(self.tr("See what links where, and move pages without breaking a link."))
            self.switch_button.setText(self.tr("I want a copy of a website instead"))

    def _bring_into_view(self, widget: QWidget) -> None:
        QTimer.singleShot(0, self, lambda: self._scroller.ensureWidgetVisible(widget))  # Once it is laid out.

    def _cancel(self) -> None:
        self._workspace.drop_query(self.website)
        self.cancelled.emit()


class AddForm(QWidget):
    added = Signal(object)
    needs_seeing = Signal(QWidget)  # It may have been scrolled out of sight.

    def __init__(self, workspace: Workspace, action: str) -> None:
        super().__init__()
        self.workspace = workspace
        self.trouble = Banner()
        self.go_button = primary_button(action, self.submit)
        self.go_button.setMinimumHeight(40)

    def submit(self) -> None:
        raise NotImplementedError

    def show_trouble(self, error: Exception) -> None:
        self.go_button.setEnabled(True)
        if not isinstance(error, MirrorError):
            self.workspace.show_error(error)
            return
        details = (self.tr("Details"), lambda: self.workspace.show_error(error))
        self.trouble.tell("bad", str(error), [details] if error.detail else [])
        self.needs_seeing.emit(self.trouble)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            focused = QApplication.focusWidget()
            (focused if isinstance(focused, QPushButton) else self.go_button).click()
        else:
            super().keyPressEvent(event)


class WebsiteForm(AddForm):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "")
        self._typed = ""
        self._found: Discoveries | None = None
        self._page_sign_in: SignIn | None = None
        self._is_looking = False
        self._is_submitted = False
        self.address = QLineEdit(placeholderText="www.example.com")
        self.password = PasswordForm()
        self.choices = Choices(follows=self.password.password)
        self.place = PlaceField(workspace)
        self.hourly = check_box(self.tr("Keep it up to date every hour"), True)
        self.name = QLineEdit(placeholderText=self.tr("The site’s own title"))
        self.copy = CopyForm()
        self.rules = RulesForm(CopyRules())
        sign_in = button(self.tr("Sign in to this site…"), self._sign_in_on_page, "lock")
        sign_in_row = row(sign_in, Label(self.tr("For a site with a sign-in page."), "muted"), STRETCH)
        more = column(
            labelled(self.tr("Name"), self.name), sign_in_row, self.copy, self.rules, spacing=Space.L
        )
        self.more = Details(panel(more), self.tr("More options"))
        address = labelled(self.tr("Website address"), self.address)
        place = column(labelled(self.tr("Keep the copy in"), self.place), self.hourly, spacing=Space.S)
        parts = (address, self.trouble, self.password, self.choices, place, self.more, self.go_button)
        self.setLayout(column(*parts, spacing=Space.L))
        self.setFocusProxy(self.address)
        self.password.hide()
        self.address.textChanged.connect(self._address_changed)
        self.address.editingFinished.connect(self._look)
        self.password.username.textChanged.connect(self._forget)
        self.password.password.textChanged.connect(self._forget)
        self.name.textChanged.connect(self._suggest_place)
        self.choices.changed.connect(self._suggest_place)
        self._set_submitted(False)

    def submit(self) -> None:
        self.trouble.hide()
        self._set_submitted(True)
        if self._found:
            self._add(self._found)
        else:
            self._look()

    def _set_submitted(self, submitted: bool) -> None:
        self._is_submitted = submitted
        self.go_button.setEnabled(not submitted)
        self.go_button.setText(
            self.tr("Looking at the site…") if submitted else self.tr("Make my offline copy")
        )

    def _address_changed(self, text: str) -> None:
        is_pasted = _inserted(self._typed, text) >= _SHORTEST_PASTE
        self._typed = text
        self._page_sign_in = None  # Like the password, it was meant for the other address.
        if not self.password.isHidden():
            self.password.username.clear()
            self.password.password.clear()
            self.password.hide()
        self.trouble.hide()
        self._forget()
        self._suggest_place()
        if is_pasted:
            self._look()

    def _forget(self) -> None:
        self.workspace.drop_query(self, "look")
        self._found, self._is_looking = None, False
        self.choices.offer(())
        self._set_submitted(False)

    def _look(self) -> None:
        app, text = self.workspace.app, self.address.text()
        if self._is_looking or self._found or not (text.strip() or self._is_submitted):
            return
        try:
            sign_in = self.password.sign_in() if self.password.is_changed() else self._page_sign_in
        except MirrorError as error:
            self._failed(error)
            return

        def look(monitor: Monitor) -> Discoveries:
            from mirror_gui.app.sites import look_at

            return look_at(app, text, monitor, sign_in, offer=True)

        self._is_looking = True
        self.workspace.query(self, look, self._show_found, self._failed, "look")

    def _show_found(self, found: Discoveries) -> None:
        self._found, self._is_looking = found, False
        self.trouble.hide()
        if self._page_sign_in:
            self.trouble.tell("good", self.tr("You are signed in."), icon_name="lock")
        self.choices.offer(found.choices)
        self._suggest_place()
        if self._is_submitted and self.choices.is_a_question():
            self._set_submitted(False)
            self.needs_seeing.emit(self.choices)
        elif self._is_submitted:
            self._add(found)

    def _failed(self, error: Exception) -> None:
        self._is_looking = False
        self._set_submitted(False)
        if isinstance(error, MirrorError) and error.remedy is Remedy.SIGN_IN:
            self._ask_for_password()
        elif isinstance(error, MirrorError) and error.remedy is Remedy.PROXY_SIGN_IN:
            action = remedy_words(error.remedy), self._sign_in_to_proxy
            self.trouble.tell("warning", error.headline, [action], "lock")
        elif isinstance(error, OfflineError):
            words = self.tr("No internet. The first copy needs a connection, so try again once you have one.")
            self.trouble.tell("warning", words, icon_name="offline")
        else:
            self.show_trouble(error)

    def _ask_for_password(self) -> None:
        if self.password.is_changed():
            self.trouble.tell(
                "bad", self.tr("The site did not accept that user name and password. Check both.")
            )
        else:
            self.trouble.tell(
                "info", self.tr("This site asks for a user name and password."), icon_name="lock"
            )
        self.password.show()
        self.password.setFocus()

    def _sign_in_to_proxy(self) -> None:
        dialog = ProxySignInDialog(self.workspace, self)
        dialog.accepted.connect(self._look)
        dialog.open()

    def _sign_in_on_page(self) -> None:
        from mirror_gui.ui.browser.sign_in import open_sign_in

        open_sign_in(self.workspace, self.address.text(), None, self, self._signed_in)

    def _signed_in(self, sign_in: SignIn) -> None:
        self._page_sign_in = sign_in
        self.password.hide()
        self._forget()
        self._look()

    def _suggest_place(self) -> None:
        try:
            host = host_of(typed_address(self.address.text())).removeprefix("www.")
        except MirrorError:
            host = ""
        self.place.suggest(self.name.text().strip() or (self.choices.chosen().name if self._found else host))

    def _add(self, found: Discoveries) -> None:
        app, chosen, place = self.workspace.app, self.choices.chosen(), self.place.place()
        try:
            extra = self.rules.extra_addresses(chosen.scope.origin)
        except MirrorError as error:
            self._failed(error)
            return
        settings: dict[str, Any] = {
            **self.copy.settings(),
            "name": self.name.text().strip() or chosen.name,
            "interval_minutes": 60 if self.hourly.isChecked() else 0,
            "rules": self.rules.rules(),
        }
        if extra:
            settings["extra_addresses"] = chosen.extra_addresses + extra

        def add(_: Monitor) -> Site:
            from mirror_gui.app.sites import add_site

            return add_site(app, chosen, place, found.sign_in, **settings)

        def added(site: Site) -> None:
            if notice := private_file_notice(app, site):
                tell(self.window(), "lock", self.tr("Your sign-in is saved."), notice)
            self.added.emit(site)
            self.workspace.sync(site, listing=found.fresh_listing(chosen, app.clock()))

        self.workspace.query(self, add, added, self._failed, "add")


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

    def offer(self, choices: tuple[Discovery, ...]) -> None:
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
        """Whether the user has to choose between a section and the whole site. Of listings, one is best."""
        return sum(each.source is Source.CRAWL for each in self.buttons.values()) > 1

    def chosen(self) -> Discovery:
        return next(each for radio, each in self.buttons.items() if radio.isChecked())

    def _words(self, choice: Discovery) -> str:
        section = choice.scope.section
        if choice.source is Source.CASTLIST:
            return self.tr("The site, by its own list of pages (castlist). Quickest to check")
        if choice.source is Source.SITEMAP:
            return self.tr("The site, by its list for search engines (sitemap)")
        if section == "/":
            return self.tr("The whole site")
        shown = section if len(section) <= _LONGEST_SECTION else "…" + section[-_LONGEST_SECTION:]
        return self.tr("This section: {section}").format(section=shown)


class FolderForm(AddForm):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, tr("Add this folder"))
        self.folder = FolderField(self.tr("Folder with the site’s pages"))
        self.address = QLineEdit(placeholderText="www.example.com")
        hint = self.tr("Links that spell out this address are then kept right too.")
        self.setLayout(
            column(
                labelled(self.tr("Folder with the site’s pages"), self.folder),
                labelled(self.tr("Website address, if it has one"), self.address, hint),
                self.trouble,
                Space.XS,
                self.go_button,
            )
        )
        self.setFocusProxy(self.folder)

    def submit(self) -> None:
        app, folder, address = self.workspace.app, self.folder.folder(), self.address.text()
        if folder is None:
            self.show_trouble(UsageError(self.tr("Choose the folder that holds the site’s pages.")))
            return

        def add(_: Monitor) -> Site:
            from mirror_gui.app.folders import add_site_folder

            return add_site_folder(app, folder, address)

        self.trouble.hide()
        self.go_button.setEnabled(False)
        self.workspace.query(self, add, self.added.emit, self.show_trouble)


def _inserted(before: str, after: str) -> int:
    """How many characters one edit put in."""
    start = _alike(before, after)
    return len(after) - start - _alike(before[start:][::-1], after[start:][::-1])


def _alike(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))
