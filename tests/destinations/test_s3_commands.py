"""S3 from the command line, end to end."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import keyring
import pytest

from mirror_gui.offline.reader.files import SHARED_LIST, SHARED_PAGE
from tests.support.keyrings import LockableKeyring
from tests.support.s3_store import KEY_ID, SECRET, error
from tests.support.server import Reply, page, png

FILES = {".site-mirror.json", "index.html", "rates.html", "logo.png"}


@pytest.fixture
def kit(site):
    site.routes["/"] = page('<a href="rates.html">Rates</a> <img src="logo.png">')
    site.routes |= {"/rates.html": page("900"), "/logo.png": png(2)}
    return site


@pytest.fixture
def place(store, ambient_keys):
    return f"s3://{store.bucket}/kit"


def test_a_copy_is_kept_with_the_environments_keys_and_work_follows_change(cli, kit, store, place):
    assert cli("sync", kit.url, place, "--name", "Kit").status == 0
    assert store.objects("kit/").keys() == FILES
    store.take_calls()
    assert cli("sync", "Kit").status == 0
    assert [call.action for call in store.calls] == ["list", "get", "list"]
    assert "If-None-Match" in store.take_calls("get")[0].headers
    kit.routes["/rates.html"] = page("950")
    assert cli("sync", place).status == 0
    assert [call.key for call in store.take_calls("put")] == ["kit/rates.html", "kit/.site-mirror.json"]
    assert cli("restore", "Kit", 1).status == 0
    assert b"900" in store.objects("kit/")["rates.html"]


def test_a_profile_gives_keys_region_and_endpoint_for_the_top_of_a_bucket(cli, kit, store, monkeypatch):
    lines = ["[profile office]", f"aws_access_key_id = {KEY_ID}", f"aws_secret_access_key = {SECRET}"]
    lines += ["region = eu-west-1", f"endpoint_url = {store.endpoint}"]
    Path(os.environ["AWS_CONFIG_FILE"]).write_text("\n".join(lines))
    monkeypatch.setenv("AWS_PROFILE", "office")
    assert cli("sync", kit.url, f"s3://{store.bucket}").status == 0
    assert store.objects().keys() == FILES
    assert "/eu-west-1/s3/" in store.calls[0].headers["Authorization"]


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({}, "No credentials were found"),
        ({"AWS_PROFILE": "gone"}, "profile"),
        ({"AWS_ACCESS_KEY_ID": KEY_ID}, "one half"),
        ({"AWS_ACCESS_KEY_ID": "WRONG", "AWS_SECRET_ACCESS_KEY": SECRET}, "does not accept the keys"),
        (
            {"AWS_ACCESS_KEY_ID": KEY_ID, "AWS_SECRET_ACCESS_KEY": SECRET, "AWS_DEFAULT_REGION": "a b"},
            "region",
        ),
    ],
)
def test_what_is_wrong_with_the_credentials_is_named(cli, kit, store, monkeypatch, variables, words):
    for name, value in (variables | {"AWS_ENDPOINT_URL": store.endpoint}).items():
        monkeypatch.setenv(name, value)
    ran = cli("sync", kit.url, f"s3://{store.bucket}/kit")
    assert (ran.status, words in ran.json["error"]["headline"]) == (3, True)
    assert cli("status").json["sites"] == []


def test_kept_keys_come_first_and_are_in_the_keyring_only(cli, kit, store, place, monkeypatch, data_home):
    keyring.set_keyring(ring := LockableKeyring())
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "WRONG")
    monkeypatch.setenv("MIRROR_GUI_PASSWORD", SECRET)
    assert cli("s3", "keys", place, "WRONG", "--endpoint", store.endpoint).status == 3
    assert ring.kept == {}
    shown = cli.text("s3", "keys", place, KEY_ID, "--endpoint", store.endpoint).output
    assert cli("sync", kit.url, place).status == 0
    assert SECRET in "".join(ring.kept.values())
    stored = [file.read_text("latin-1") for file in data_home.rglob("*") if file.is_file()]
    assert not any(SECRET in text or KEY_ID in text for text in [shown, *stored, str(store.objects())])
    ring.locked = True
    assert "--no-keyring" in cli("sync", place).json["error"]["advice"]
    ring.locked = False
    assert cli("s3", "forget", f"s3://{store.bucket}").json["forgotten"]
    assert (ring.kept, cli("sync", place).json["error"]["remedy"]) == ({}, "s3-keys")


@pytest.mark.parametrize(
    "endpoint", ["ftp://a.test", "https://id:hush@a.test", "a.test/bucket", "a b", "a.test:99999"]
)
def test_an_endpoint_that_is_none_is_refused(cli, store, monkeypatch, endpoint):
    monkeypatch.setenv("MIRROR_GUI_PASSWORD", SECRET)
    ran = cli.text("s3", "keys", "s3://sites", KEY_ID, "--endpoint", endpoint)
    assert (ran.status, "hush" in ran.output) == (2, False)


def test_others_objects_are_neither_taken_nor_deleted_and_edits_are_kept(cli, kit, store, place):
    others = {"kit/notes.txt": b"mine", "kit-2/index.html": b"theirs", "index.html": b"top"}
    for key, data in (others | {"kit/rates.html": b"Ann's rates"}).items():
        store.put(key, data)
    assert cli("sync", kit.url, place, "--name", "Kit").json["error"]["remedy"] == "adopt"
    kept = Path(cli("sync", kit.url, place, "--adopt").json["kept_in"])
    assert (kept / "rates.html").read_bytes() == b"Ann's rates"
    store.put("kit/rates.html", b"Ann's discount")
    assert (Path(cli("sync", place).json["kept_in"]) / "rates.html").read_bytes() == b"Ann's discount"
    assert cli("remove", place, "--delete-copy").status == 0
    assert store.objects() == others


def test_a_denied_key_makes_the_sync_partial_until_it_is_allowed(cli, kit, store, place):
    store.denied = {"kit/logo.png"}
    ran = cli.text("sync", kit.url, place)
    assert (ran.status, "logo.png" in ran.output, list(store.objects("kit/"))) == (
        1,
        True,
        [".site-mirror.json"],
    )
    store.denied = set()
    assert cli("sync", place).status == 0
    assert store.objects("kit/").keys() == FILES


def test_a_second_computer_takes_over_without_sending_the_files(
    cli, kit, store, place, tmp_path, monkeypatch
):
    cli("sync", kit.url, place)
    store.take_calls()
    monkeypatch.setenv("MIRROR_GUI_HOME", str(tmp_path / "second"))
    assert cli("sync", kit.url, place).json["error"]["remedy"] == "take-over"
    assert cli("sync", kit.url, place, "--take-over").status == 0
    assert {call.key for call in store.take_calls("put")} == {"kit/.site-mirror.json"}


def test_a_killed_upload_is_finished_by_the_next_run_without_sending_twice(cli, kit, store, place):
    film = os.urandom(9 << 20)
    kit.routes |= {
        "/rates.html": page('<a href="film.zip">Film</a>'),
        "/film.zip": Reply(film, "application/zip"),
    }
    reached, killed = threading.Event(), threading.Event()
    store.inject("part", None, lambda: (reached.set(), killed.wait(60)) and error(500, "InternalError"))
    words = [sys.executable, "-m", "mirror_gui.cli", "sync", kit.url, place]
    with subprocess.Popen(words, stdin=subprocess.DEVNULL, env=os.environ) as process:
        was_reached = reached.wait(120)
        process.kill()
    killed.set()
    assert was_reached
    assert store.objects("kit/").keys() <= {".site-mirror.json", "logo.png"}
    store.take_calls()
    assert cli("sync", kit.url, place).status == 0
    assert [call.size for call in store.take_calls("part")] == [1 << 20]
    assert (store.objects("kit/")["film.zip"] == film, store.unfinished()) == (True, [])


def test_the_page_for_all_sites_comes_and_goes_in_a_folder_and_never_at_the_top(cli, site, store, place):
    site.routes["/"] = page("Welcome")
    for folder in ("one", "two", "all/one", "all/two"):
        assert cli("sync", site.url, f"s3://{store.bucket}/{folder}", "--reader-pages").status == 0

    def loose():
        return {key for key in store.objects() if {"one", "two"}.isdisjoint(key.split("/"))}

    assert loose() == {f"all/{SHARED_PAGE}", f"all/{SHARED_LIST}"}
    assert cli("remove", f"s3://{store.bucket}/all/two", "--delete-copy").status == 0
    assert loose() == set()


def test_boto3_is_not_loaded_until_a_bucket_is_opened(tmp_path):
    script = (
        "import sys; from mirror_gui.cli.main import main; from mirror_gui.app import places\n"
        "assert main(['s3', 'forget', places.place_of('s3://sites/kit')]) == 0\n"
        "import mirror_gui.ui.place_field, mirror_gui.app.syncing\n"
        "assert not {'boto3', 'botocore'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
