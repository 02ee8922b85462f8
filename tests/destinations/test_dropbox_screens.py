"""Choosing Dropbox, signing in and sharing, in the window. These live here to have the stand-in."""

from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication, QScrollArea

from mirror_gui.app.dropbox.account import account, app_key
from mirror_gui.app.dropbox.sharing import can_share
from mirror_gui.ui.dropbox.account import AccountRow, DropboxSignInDialog
from mirror_gui.ui.dropbox.share import ShareDialog
from mirror_gui.ui.place_field import PlaceField
from mirror_gui.ui.widgets.dialogs import MessageDialog
from tests.support.dropbox_stand_in.account import APP_KEY
from tests.support.dropbox_stand_in.server import HANG_UP
from tests.support.dropbox_stand_in.wire import refusal, tag
from tests.support.server import page
from tests.support.window import dialogs, settle


@pytest.fixture
def show(qtbot):
    def shown(widget):
        qtbot.addWidget(widget)
        widget.show()
        return widget

    return shown


@pytest.fixture
def press(qtbot, workspace):
    """A button, or the words of one in the question that is open."""

    def pressed(button):
        (dialogs(MessageDialog)[-1].buttons[button] if isinstance(button, str) else button).click()
        settle(qtbot, workspace)

    return pressed


@pytest.fixture
def share(cli, site, workspace):
    def dialog_for(place):
        site.routes["/"] = page("Home")
        assert cli("sync", site.url, place, "--name", "<b>Kit</b>").status == 0
        [added] = workspace.app.sites.all()
        assert can_share(added)
        dialog = ShareDialog(workspace, added)
        dialog.open()
        return dialog

    return dialog_for


def test_each_choice_suggests_a_folder_named_after_the_site(show, workspace, client_folder, qtbot):
    field = show(PlaceField(workspace))
    field.suggest("Media/Kit")
    assert Path(field.place()).parts[-2:] == ("Site Mirror", "Media Kit")
    [in_dropbox] = field.in_client
    with qtbot.waitSignal(field.changed):
        in_dropbox.click()
    assert field.place() == str(client_folder / "Site Mirror" / "Media Kit")
    assert not field.dropbox.account_row.isVisible()
    field.through_api.click()
    assert field.place() == "dropbox:/Site Mirror/Media Kit"
    assert field.dropbox.account_row.isVisible()


def test_what_the_user_chose_is_kept_and_shown_for_what_it_is(show, workspace, client_folder, qtbot):
    field = show(PlaceField(workspace))
    field.folder_field.edit.selectAll()
    qtbot.keyClicks(field.folder_field.edit, str(client_folder / "Mine"))
    field.suggest("Kit")
    assert field.place() == str(client_folder / "Mine")
    assert next(iter(field.in_client)).isChecked()
    field.set_place("dropbox:/Sales/Kit")
    field.suggest("Other")
    assert (field.place(), field.through_api.isChecked()) == ("dropbox:/Sales/Kit", True)


def test_a_team_folder_is_chosen_from_a_list_and_its_copy_shared(
    show, press, workspace, signed_in, share, qtbot
):
    team = signed_in.join_team()
    field = show(PlaceField(workspace))
    field.suggest("Kit")
    assert not signed_in.calls
    press(field.through_api)
    inside = field.dropbox.inside
    assert [inside.itemText(n) for n in range(inside.count())] == [
        "My own folder",
        "Marketing (team)",
        "Sales (team)",
    ]
    assert (inside.isVisible(), field.place()) == (True, "dropbox:/Site Mirror/Kit")
    qtbot.keyClicks(inside, "S")
    assert field.place() == "dropbox-team:/Sales/Site Mirror/Kit"
    dialog = share(field.place())
    dialog.emails_edit.setText("ann@example.com")
    press(dialog.invite_button)
    assert team.members["/sales/site mirror/kit"] == {"ann@example.com": "viewer"}


@pytest.mark.parametrize("place", ["dropbox-team:/Legal/A/Kit", "dropbox-team:/Legal", "dropbox:/Sales/Kit"])
def test_a_stored_place_stays_whatever_becomes_of_the_list(show, workspace, signed_in, qtbot, place):
    signed_in.join_team()
    signed_in.inject("users/get_current_account", *[HANG_UP] * 6)
    field = show(PlaceField(workspace))
    field.set_place(place)
    for is_reachable in (False, True):
        settle(qtbot, workspace)
        assert field.place() == place
        assert ("could not be listed" in field.dropbox.hint.text()) != is_reachable
        field.hide()
        field.show()


def test_with_no_team_space_there_is_no_list(show, press, workspace, signed_in):
    field = show(PlaceField(workspace))
    press(field.through_api)
    assert not field.dropbox.inside.isVisible()
    assert "could not" not in field.dropbox.hint.text()


def test_with_no_client_its_folder_is_not_offered(show, workspace):
    assert show(PlaceField(workspace)).in_client == {}


def test_signing_in_after_a_wrong_key_and_a_wrong_code(show, press, workspace, stand_in, qtbot):
    row = show(AccountRow(workspace))
    press(row.button)
    [dialog] = dialogs(DropboxSignInDialog)
    assert not (dialog.open_button.isEnabled() or dialog.sign_in_button.isEnabled())
    for key in ("my key?", APP_KEY):
        dialog.key_edit.selectAll()
        qtbot.keyClicks(dialog.key_edit, key)
        press(dialog.open_button)
        assert dialog.banner.isVisible() == (key != APP_KEY)
    [address] = workspace.opened
    dialog.code_edit.setText("wrong")
    press(dialog.sign_in_button)
    assert "did not accept that code" in dialog.banner.label.text()
    dialog.code_edit.setText(stand_in.allow(address))
    press(dialog.sign_in_button)
    assert dialogs() == []
    assert "office@example.com" in row.who.text()
    assert row.where_kept.isVisible()
    assert app_key(workspace.app) == APP_KEY


@pytest.mark.parametrize("is_reachable", [True, False])
def test_signing_out(show, press, workspace, signed_in, is_reachable):
    row = show(AccountRow(workspace))
    signed_in.inject("auth/token/revoke", *[] if is_reachable else [HANG_UP] * 6)
    press(row.button)
    press("Sign out")
    if not is_reachable:
        assert account(workspace.app)
        press("Sign out here only")
    assert (account(workspace.app), row.who.text()) == (None, "Not signed in to Dropbox")
    assert bool(signed_in.grants) != is_reachable


def test_inviting_falls_back_on_the_steps_where_the_plan_forbids_it(signed_in, share, press):
    dialog = share("dropbox:/Kit")
    signed_in.inject("sharing/add_folder_member", refusal(tag("insufficient_plan")))
    for typed, words, has_steps in [
        ("ann", "not an e-mail address", False),
        ("ann@example.com", "plan does not allow", True),
        ("ann@example.com", "has invited ann@example.com", False),
    ]:
        dialog.emails_edit.setText(typed)
        press(dialog.invite_button)
        assert words in dialog.banner.label.text()
        assert dialog.by_hand.isVisible() == has_steps
    assert signed_in.members == {"/kit": {"ann@example.com": "viewer"}}


def test_a_link_is_made_only_after_the_warning(signed_in, share, press):
    dialog = share("dropbox:/Kit")
    press(dialog.link_button)
    assert "Anyone who has the link" in dialogs(MessageDialog)[0].labels[1].text()
    assert signed_in.links == {}
    press("Make link")
    press(dialog.link_banner.buttons[0])
    assert QApplication.clipboard().text() == signed_in.links["/kit"]["url"]


def test_the_dialog_grows_with_its_banners_and_scrolls_on_a_small_screen(signed_in, share, press):
    dialog = share("dropbox:/Kit")
    before, bar = dialog.height(), dialog.findChild(QScrollArea).verticalScrollBar()
    press(dialog.link_button)
    press("Make link")
    assert (dialog.height() > before, bar.maximum()) == (True, 0)
    dialog.resize(dialog.width(), before)
    QApplication.sendPostedEvents()
    assert (dialog.height(), bar.maximum() > 0) == (before, True)
    assert dialog.rect().contains(dialog.box.geometry())


def test_with_no_sign_in_the_steps_and_the_message_are_shown(client_folder, share, press, workspace):
    dialog = share(client_folder / "Kit")
    assert (dialog.by_hand.isVisible(), dialog.by_invitation.isVisible()) == (True, False)
    press(dialog.folder_button)
    assert workspace.opened == [client_folder]
    press(dialog.copy_button)
    assert "Make available offline" in QApplication.clipboard().text()
