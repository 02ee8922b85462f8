"""Adding a mirrored site: one address and one click.

A pasted address is looked at straight away, so that any question is on the screen before the click.
One that is typed is left alone until it is finished, since half an address is someone else's site.
"""

from http.cookiejar import Cookie
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QLineEdit

from mirror_gui.errors import MirrorError, OfflineError, Remedy
from mirror_gui.links.addresses import host_of, typed_address
from mirror_gui.model.site import CopyRules, Site
from mirror_gui.progress import Monitor
from mirror_gui.ui.adding.choices import Choices
from mirror_gui.ui.adding.form import AddForm
from mirror_gui.ui.dropbox.place_field import PlaceField
from mirror_gui.ui.settings.copy_form import CopyForm
from mirror_gui.ui.settings.password_form import PasswordForm, private_file_notice
from mirror_gui.ui.settings.rules_form import RulesForm
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets import STRETCH, Details, Label, button, column, panel, row, tell
from mirror_gui.ui.widgets.forms import check_box, labelled
from mirror_gui.ui.workspace import Workspace

if TYPE_CHECKING:
    from mirror_gui.app.sites import Findings, SignIn

_SHORTEST_PASTE = 4


class WebsiteForm(AddForm):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "")
        self._typed = ""
        self._findings: Findings | None = None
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
        if self._findings:
            self._add(self._findings)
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
        self._findings, self._is_looking = None, False
        self.choices.offer(())
        self._set_submitted(False)

    def _look(self) -> None:
        app, text = self.workspace.app, self.address.text()
        if self._is_looking or self._findings or not (text.strip() or self._is_submitted):
            return
        try:
            sign_in = self.password.sign_in() if self.password.is_changed() else self._page_sign_in
        except MirrorError as error:
            self._failed(error)
            return

        def look(monitor: Monitor) -> "Findings":
            from mirror_gui.app.sites import look_at

            return look_at(app, text, monitor, sign_in, offer=True)

        self._is_looking = True
        self.workspace.query(self, look, self._found, self._failed, "look")

    def _found(self, findings: "Findings") -> None:
        self._findings, self._is_looking = findings, False
        self.trouble.hide()
        if self._page_sign_in:
            self.trouble.tell("good", self.tr("You are signed in."), icon_name="lock")
        self.choices.offer(findings.choices)
        self._suggest_place()
        if self._is_submitted and self.choices.is_a_question():
            self._set_submitted(False)
            self.needs_seeing.emit(self.choices)
        elif self._is_submitted:
            self._add(findings)

    def _failed(self, error: Exception) -> None:
        self._is_looking = False
        self._set_submitted(False)
        if isinstance(error, MirrorError) and error.remedy is Remedy.SIGN_IN:
            self._ask_for_password()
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

    def _sign_in_on_page(self) -> None:
        from mirror_gui.ui.browser.sign_in import open_sign_in

        open_sign_in(self.workspace, self.address.text(), None, self, self._signed_in)

    def _signed_in(self, cookies: tuple[Cookie, ...]) -> None:
        from mirror_gui.app.sites import SignIn

        self._page_sign_in = SignIn("", "", cookies=cookies)
        self.password.hide()
        self._forget()
        self._look()

    def _suggest_place(self) -> None:
        try:
            host = host_of(typed_address(self.address.text())).removeprefix("www.")
        except MirrorError:
            host = ""
        self.place.suggest(
            self.name.text().strip() or (self.choices.chosen().name if self._findings else host)
        )

    def _add(self, findings: "Findings") -> None:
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

            return add_site(app, chosen, place, findings.sign_in, **settings)

        self.workspace.query(self, add, self._was_added, self._failed, "add")

    def _was_added(self, site: Site) -> None:
        if notice := private_file_notice(self.workspace.app, site):
            tell(self.window(), "lock", self.tr("Your sign-in is saved."), notice)
        self.added.emit(site)


def _inserted(before: str, after: str) -> int:
    """How many characters one edit put in."""
    start = _alike(before, after)
    return len(after) - start - _alike(before[start:][::-1], after[start:][::-1])


def _alike(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))
