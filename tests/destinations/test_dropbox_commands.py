"""Dropbox from the command line, end to end."""

import json
import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import keyring
import pytest

from mirror_gui.app.app import App
from mirror_gui.app.dropbox.places import suggested_api_path
from mirror_gui.app.places import suggested_folder
from tests.support.dropbox_stand_in.account import APP_KEY
from tests.support.dropbox_stand_in.file_routes import DIES_AFTER_THE_WORK, DIES_BEFORE_THE_WORK
from tests.support.dropbox_stand_in.server import HANG_UP
from tests.support.dropbox_stand_in.signing_in import sign_in
from tests.support.dropbox_stand_in.wire import refusal, tag
from tests.support.keyrings import LockableKeyring
from tests.support.server import page, png

COMMIT = "files/upload_session/finish_batch_v2"
PLACE = "dropbox:/Sales/Kit"


@pytest.fixture
def ring():
    keyring.set_keyring(made := LockableKeyring())
    return made


@pytest.fixture
def login(cli, stand_in, monkeypatch):
    """Reads the address off the terminal, allows the app there, and pastes the code."""

    class Keyboard:
        def readline(self):
            return f" {stand_in.allow(re.search(r'https://.+', sys.stderr.getvalue())[0])}{self.typo}\n"

    def run(*options, typo=""):
        Keyboard.typo = typo
        monkeypatch.setattr(sys, "stdin", Keyboard())
        return cli.text("dropbox", "login", *options)

    return run


@pytest.fixture
def kit(site):
    site.routes["/"] = page(
        '<a href="rates.html">Rates</a> <a href="team.html">Team</a> <img src="logo.png">'
    )
    site.routes |= {"/rates.html": page("900"), "/team.html": page("Ann"), "/logo.png": png(2)}
    return site


@pytest.fixture
def published(cli, kit, signed_in):
    assert cli("sync", kit.url, PLACE, "--name", "Kit").status == 0
    signed_in.take_calls()
    return signed_in


def copy_in(stand_in):
    return stand_in.tree.files("/Sales/Kit")


def texts_in(folder):
    return {file: file.read_text("latin-1") for file in folder.rglob("*") if file.is_file()}


def test_login_needs_an_app_key_which_may_be_preset(cli, login, data_home, monkeypatch):
    refused = login()
    assert (refused.status, "needs an app key" in refused.output) == (2, True)
    assert login("--app-key", "not a key!").status == 2
    (data_home / "dropbox-app-key.txt").write_text(f"{APP_KEY}\n")
    assert "Signed in to Dropbox as Sales Office" in login().output
    monkeypatch.setenv("MIRROR_GUI_DROPBOX_APP_KEY", "fromenvironment")
    assert cli("dropbox", "app-key", "theusersownkey").json["app_key"] == "theusersownkey"
    assert cli("dropbox", "app-key", "").json["app_key"] == "fromenvironment"


def test_a_wrong_code_signs_nobody_in(cli, login):
    assert "did not accept that code" in login("--app-key", APP_KEY, typo="x").output
    assert cli("dropbox", "status").json["account"] is None


def test_the_token_is_in_the_keyring_and_nowhere_else(cli, login, ring, kit, stand_in, data_home):
    shown = login("--app-key", APP_KEY).output + cli.text("sync", kit.url, PLACE).output
    [token] = stand_in.grants
    assert token in "".join(ring.kept.values())
    for text in [shown, *texts_in(data_home).values(), str(copy_in(stand_in))]:
        assert not any(secret in text for secret in [token, *stand_in.access_tokens])


def test_two_data_folders_keep_their_own_sign_ins_in_one_keyring(cli, login, ring, kit, stand_in, tmp_path):
    sign_in(other := App(tmp_path), stand_in)
    theirs = other.secrets.get("dropbox")
    login("--app-key", APP_KEY)
    assert cli("dropbox", "logout").status == 0
    assert list(ring.kept.values()) == [theirs] == [other.secrets.get("dropbox")]


def test_a_locked_keyring_is_not_a_sign_out_and_cron_has_a_way_round(cli, login, ring, kit, data_home):
    login("--app-key", APP_KEY)
    ring.locked = True
    assert "dropbox login --no-keyring" in cli("sync", kit.url, PLACE).json["error"]["advice"]
    assert cli("dropbox", "status").json["account"]["email"] == "office@example.com"
    assert "kept in a private file" in login("--no-keyring").output
    assert cli("sync", kit.url, PLACE).status == 0
    assert sys.platform == "win32" or (data_home / "secrets.json").stat().st_mode & 0o077 == 0


def test_logout_revokes_or_says_that_it_could_not(cli, app, kit, signed_in):
    signed_in.inject("auth/token/revoke", *[HANG_UP] * 6)
    assert "still signed in" in cli("dropbox", "logout").json["error"]["advice"]
    assert cli("dropbox", "logout").json["revoked"]
    assert signed_in.grants == {}
    assert "mirror-cli dropbox login" in cli.text("sync", kit.url, PLACE).output
    sign_in(app, signed_in)
    assert not cli("dropbox", "logout", "--here-only").json["revoked"]
    assert (len(signed_in.grants), cli("dropbox", "status").json["account"]) == (1, None)


def test_the_copy_is_that_of_a_folder_and_work_follows_change(cli, kit, published, tmp_path):
    for _ in ("gets a cursor", "uses it"):
        published.take_calls()
        assert cli("sync", "Kit").status == 0
    assert published.take_calls() == {"oauth2/token": 1, "files/list_folder/continue": 2}
    kit.routes["/rates.html"] = page("950")
    assert cli("sync", PLACE).status == 0
    assert published.take_calls()[COMMIT] == 1
    cli("sync", kit.url, tmp_path)
    local = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    remote = copy_in(published)
    manifests = [json.loads(each.pop(".site-mirror.json"))["files"] for each in (local, remote)]
    assert (remote, manifests[1]) == (local, manifests[0])
    assert b"950" in remote["rates.html"]


def test_what_was_deleted_or_edited_is_repaired_and_the_edit_kept(cli, published, data_home):
    before = copy_in(published)
    published.tree.delete("/Sales/Kit/logo.png")
    published.tree.write("/Sales/Kit/rates.html", b"Ann's discount")
    published.tree.write("/Sales/Kit/notes.txt", b"not ours")
    assert cli("sync", "Kit").status == 0
    assert copy_in(published) == before | {"notes.txt": b"not ours"}
    assert [file.name for file, text in texts_in(data_home).items() if "discount" in text] == ["rates.html"]


def test_a_folder_with_others_files_of_the_same_name_is_not_taken_unasked(cli, kit, signed_in):
    signed_in.tree.write("/sales/kit/INDEX.html", b"theirs")
    assert cli("sync", kit.url, PLACE).json["error"]["remedy"] == "adopt"
    assert copy_in(signed_in) == {"INDEX.html": b"theirs"}
    assert cli("sync", kit.url, PLACE, "--adopt").status == 0
    assert b"Rates" in copy_in(signed_in)["index.html"]


def test_a_second_computer_takes_over_without_sending_the_files(cli, kit, published, tmp_path, monkeypatch):
    with monkeypatch.context() as second:
        second.setenv("MIRROR_GUI_HOME", str(tmp_path))
        sign_in(App(), published)
        assert cli("sync", kit.url, PLACE).json["error"]["remedy"] == "take-over"
        assert cli("sync", kit.url, PLACE, "--take-over").status == 0
    assert published.bytes_received == len(copy_in(published)[".site-mirror.json"])
    assert published.calls["files/download"] == 1
    assert cli("sync", "Kit").json["error"]["remedy"] == "take-over"


def test_a_second_computer_is_stopped_in_the_clients_folder_too(
    cli, kit, client_folder, tmp_path, monkeypatch
):
    (client_folder / ".dropbox").write_text("{}")
    assert cli("sync", kit.url, client_folder / "Kit").status == 0
    monkeypatch.setenv("MIRROR_GUI_HOME", str(tmp_path / "second"))
    assert cli("sync", kit.url, client_folder / "Kit").json["error"]["remedy"] == "take-over"
    assert cli("sync", kit.url, client_folder / "Kit", "--take-over").status == 0


def test_a_killed_run_is_finished_by_the_next_without_sending_twice(cli, kit, signed_in):
    reached, killed = threading.Event(), threading.Event()
    signed_in.inject(COMMIT, None, lambda: (reached.set(), killed.wait(60)) and HANG_UP)
    words = [sys.executable, "-m", "mirror_gui.cli", "sync", kit.url, PLACE]
    with subprocess.Popen(words, stdin=subprocess.DEVNULL, env=os.environ) as process:
        was_reached = reached.wait(120)
        process.kill()
    killed.set()
    assert was_reached
    assert copy_in(signed_in).keys() == {".site-mirror.json", "logo.png", "rates.html", "team.html"}
    signed_in.take_calls()
    assert cli("sync", kit.url, PLACE).status == 0
    copy = copy_in(signed_in)
    assert signed_in.bytes_received == len(copy["index.html"] + copy[".site-mirror.json"])


def test_a_suggested_place_is_not_one_that_is_in_use(cli, app, kit, signed_in, tmp_path):
    cli("sync", kit.url, "dropbox:/site mirror/kit")
    (tmp_path / "Kit").mkdir()
    assert suggested_api_path(app, "Kit?") == "/Site Mirror/Kit 2"
    assert suggested_folder(app, "Kit?", tmp_path) == tmp_path / "Kit 2"


def test_a_planned_move_uploads_only_the_pages_whose_links_change(cli, published):
    assert cli("move", "Kit", "logo.png", "pictures/logo.png", "--apply").status == 0
    copy = copy_in(published)
    assert ("pictures/logo.png" in copy, "logo.png" in copy) == (True, False)
    assert published.bytes_received == len(copy["index.html"] + copy[".site-mirror.json"])


def test_a_conflicted_copy_is_reported_and_left_alone(cli, kit, client_folder):
    cli("sync", kit.url, client_folder / "Kit")
    twin = client_folder / "Kit" / "rates (Ann's conflicted copy 2026-01-31).html"
    twin.write_text("Ann's discount")
    assert f"1 conflicted copy, “{twin.name}”" in cli.text("sync", client_folder / "Kit").output
    assert twin.read_text() == "Ann's discount"


def test_deleting_the_copy_leaves_others_files(cli, published):
    published.tree.write("/Sales/Kit/notes.txt", b"not ours")
    assert cli("remove", "Kit", "--delete-copy").status == 0
    assert copy_in(published) == {"notes.txt": b"not ours"}


def test_colleagues_are_invited_to_view_with_the_offline_steps(cli, published):
    pasted = '"Lee, Ann" <Ann@example.com>; Bo <bo@example.com>'
    assert cli("dropbox", "share", "Kit", pasted).json["invited"] == ["ann@example.com", "bo@example.com"]
    assert cli("dropbox", "share", "Kit", "cy@example.com", "Di <di@example.com>").status == 0
    people = [f"{name}@example.com" for name in ("ann", "bo", "cy", "di")]
    assert published.members == {"/sales/kit": dict.fromkeys(people, "viewer")}
    assert "Make available offline" in published.invitations[0]
    assert "“ann@example” is not" in cli("dropbox", "share", "Kit", "ann@example").json["error"]["headline"]


@pytest.mark.parametrize(
    ("route", "error", "words"),
    [
        ("sharing/add_folder_member", tag("insufficient_plan"), "plan does not allow"),
        ("sharing/add_folder_member", tag("cant_share_outside_team"), "outside"),
        ("sharing/share_folder", tag("bad_path", "inside_app_folder"), "app folder"),
    ],
)
def test_an_invitation_that_dropbox_refuses_is_explained(cli, published, route, error, words):
    published.inject(route, refusal(error))
    assert words in cli("dropbox", "share", "Kit", "ann@example.com").json["error"]["headline"]
    assert "Can view" in cli.text("dropbox", "share", "Kit").output


def test_an_app_folder_key_is_told_that_it_cannot_invite(cli, published):
    published.is_app_folder = True
    assert "app folder" in cli("dropbox", "share", "Kit", "ann@example.com").json["error"]["headline"]
    assert cli("dropbox", "link", "Kit", "--create").status == 0


@pytest.mark.parametrize("fate", [DIES_BEFORE_THE_WORK, DIES_AFTER_THE_WORK])
def test_sharing_is_begun_again_if_its_job_dies(cli, published, fate):
    published.job_faults = [fate]
    assert cli("dropbox", "share", "Kit", "ann@example.com").status == 0
    assert published.members == {"/sales/kit": {"ann@example.com": "viewer"}}


def test_a_link_is_made_only_after_saying_who_can_open_it(cli, published):
    assert "Anyone who has the link" in cli.text("dropbox", "link", "Kit").output
    assert published.links == {}
    published.sharing_create_shared_link_with_settings("/Sales")
    published.link_visibility = "team_only"
    first, again = (cli("dropbox", "link", "Kit", "--create").json for _ in range(2))
    assert first["link"] == again["link"] == published.links["/sales/kit"]["url"]
    assert first["audience"].startswith("Members of your Dropbox team")


def test_the_clients_folder_is_shared_only_if_the_account_has_that_copy(cli, kit, client_folder, signed_in):
    cli("sync", kit.url, client_folder / "Kit", "--name", "Kit")
    signed_in.tree.write("/Kit/salaries.xlsx", b"another account's folder of that name")
    assert "has no copy of" in cli("dropbox", "share", "Kit", "ann@example.com").json["error"]["headline"]
    assert signed_in.members == {}
    signed_in.tree.write("/Kit/.site-mirror.json", (client_folder / "Kit" / ".site-mirror.json").read_bytes())
    assert cli("dropbox", "share", "Kit", "ann@example.com").status == 0


def test_a_copy_outside_dropbox_cannot_be_shared(cli, kit, tmp_path):
    cli("sync", kit.url, tmp_path, "--name", "Kit")
    assert cli("dropbox", "share", "Kit").status == 2


@pytest.mark.parametrize("name", ["rates.html", "team.html"])
def test_an_edit_saved_during_a_sync_is_kept_aside_by_that_sync(cli, kit, signed_in, monkeypatch, name):
    from mirror_gui.destinations.dropbox_api.delivery import DeliveryRun

    assert cli("sync", kit.url, PLACE).status == 0
    kit.routes |= {"/": page('<a href="rates.html">Rates</a>'), "/rates.html": page("950")}
    real = DeliveryRun.deliver

    def deliver(*arguments):
        monkeypatch.setattr(DeliveryRun, "deliver", real)
        signed_in.tree.write(f"/Sales/Kit/{name}", b"my edit")
        real(*arguments)

    monkeypatch.setattr(DeliveryRun, "deliver", deliver)
    result, files = cli("sync", PLACE).json, signed_in.tree.files("/Sales/Kit")
    assert (result["outcome"], (Path(result["kept_in"]) / name).read_bytes()) == ("done", b"my edit")
    assert (b"950" in files["rates.html"], "team.html" in files) == (True, False)
