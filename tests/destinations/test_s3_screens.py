"""Choosing a bucket and giving its keys, in the window."""

import time

import keyring
import pytest

from mirror_gui.app.s3 import save_keys, saved_keys
from mirror_gui.destinations.backends import destination_at
from mirror_gui.destinations.s3.client import new_client
from mirror_gui.destinations.s3.keys import Keys
from mirror_gui.progress import Monitor
from mirror_gui.ui.opening import open_copy
from mirror_gui.ui.place_field import PlaceField
from mirror_gui.ui.s3.keys_dialog import S3KeysDialog
from mirror_gui.ui.widgets.dialogs import MessageDialog
from tests.support.keyrings import LockableKeyring
from tests.support.s3_store import KEY_ID, SECRET
from tests.support.server import page
from tests.support.window import banner_text, dialogs, press, settle


@pytest.fixture
def enter_keys(qtbot, workspace, store):
    def enter(key_id=KEY_ID):
        [dialog] = dialogs(S3KeysDialog)
        for field, text in (
            (dialog.key_id, key_id),
            (dialog.secret, SECRET),
            (dialog.endpoint, store.endpoint),
        ):
            field.setText(f" {text} ")
        press(dialog, "Save keys")
        settle(qtbot, workspace)
        return dialog

    return enter


def test_a_site_is_added_with_a_bucket_and_its_keys(qtbot, running, site, store, enter_keys):
    keyring.set_keyring(ring := LockableKeyring())
    site.routes["/"] = page("Welcome")
    running.window.begin_adding()
    form, workspace = running.window.add_page.website, running.workspace
    form.address.insert(site.url)
    form.name.setText("Media Kit")
    press(form, "In S3")
    press(form, "Make my offline copy")
    settle(qtbot, workspace)
    assert "name of the bucket is missing" in form.trouble.label.text()
    form.place.s3.bucket.insert(store.bucket)
    press(form, "Enter keys…")
    assert "does not accept the keys" in enter_keys("WRONG").banner.label.text()
    assert ring.kept == {}
    enter_keys()
    assert form.place.s3.state.text() == f"Keys saved for {store.endpoint}"
    assert SECRET in "".join(ring.kept.values())
    press(form, "Make my offline copy")
    settle(qtbot, workspace)
    assert b"Welcome" in store.objects("media-kit/")["index.html"]

    open_copy(workspace, running.window.header.site)
    assert store.endpoint in dialogs(MessageDialog)[0].labels[0].text()
    assert workspace.opened == []


def test_a_pasted_place_fills_both_fields_and_keys_can_be_forgotten(qtbot, workspace, store):
    place = f"s3://{store.bucket}/Sales/Kit"
    save_keys(workspace.app, place, KEY_ID, SECRET, store.endpoint, "", Monitor())
    qtbot.addWidget(field := PlaceField(workspace))
    field.show()
    field.in_bucket.click()
    field.s3.bucket.insert(place)
    field.suggest("Other")
    assert (field.s3.bucket.text(), field.s3.folder.text(), field.place()) == (
        store.bucket,
        "Sales/Kit",
        place,
    )
    assert field.s3.where_kept.isVisible()
    press(field, "Forget…")
    press(dialogs(MessageDialog)[0], "Forget keys")
    settle(qtbot, workspace)
    assert (saved_keys(workspace.app, place), field.s3.keys_button.text()) == (None, "Enter keys…")


@pytest.mark.usefixtures("ambient_keys")
def test_an_hourly_sync_asks_for_keys_though_the_environment_has_some(
    qtbot, cli, launch, workspace, site, store, enter_keys
):
    site.routes["/"] = page("Welcome")
    assert cli("sync", site.url, f"s3://{store.bucket}/kit", "--every", "60").status == 0
    site.routes["/"] = page("Changed")
    store.take_calls()
    workspace.app.clock.now = time.time() + 2 * 24 * 3600
    running = launch()
    running.scheduler.tick()
    settle(qtbot, workspace)
    assert "has no keys for the bucket" in banner_text(running.window)
    assert store.calls == []
    press(running.window, "Enter keys…")
    enter_keys()
    assert b"Changed" in store.objects("kit/")["index.html"]


def test_given_keys_are_mixed_with_nothing_from_the_environment(app, store, monkeypatch, tmp_path):
    (tmp_path / "config").write_text("[this is not a settings file")
    for name, value in {
        "AWS_PROFILE": "gone",
        "AWS_CONFIG_FILE": str(tmp_path / "config"),
        "AWS_SESSION_TOKEN": "ambient",
        "AWS_DEFAULT_REGION": "eu-north-1",
        "AWS_USE_FIPS_ENDPOINT": "true",
        "AWS_ENDPOINT_URL": f"{store.endpoint}/elsewhere",
    }.items():
        monkeypatch.setenv(name, value)
    save_keys(app, place := f"s3://{store.bucket}/kit", KEY_ID, SECRET, store.endpoint, "", Monitor())
    destination_at(place, app.secrets).write("a.html", b"a")
    assert store.objects() == {"kit/a.html": b"a"}
    assert "X-Amz-Security-Token" not in store.calls[-1].headers
    assert (
        new_client(Keys(KEY_ID, SECRET)).meta.endpoint_url == "https://s3.amazonaws.com"
    )  # it sends nothing
