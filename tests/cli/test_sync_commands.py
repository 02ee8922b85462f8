import json
import os
import shutil
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path

import keyring
import pytest
import trustme

from mirror_gui.app.app import App
from mirror_gui.app.logs import support_details
from mirror_gui.app.status import update_status
from mirror_gui.local_paths import shown
from tests.support.keyrings import LockableKeyring
from tests.support.mirror import links, pdf
from tests.support.server import LoopbackSite, Reply, page


@pytest.fixture
def home(mirror):
    mirror.routes |= {"/": page(links("a"), title="Media Kit"), "/a": page("a")}
    return mirror


def test_status_does_not_import_the_engine(home):
    home.sync()
    code = "import sys; from mirror_gui.cli.main import main\n"
    code += "print(main(['status']), {'requests', 'mirror_gui.sync.pipeline'} & set(sys.modules))"
    lines = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert ("2 pages" in lines[0], lines[-1]) == (True, "0 set()")


def test_runs_with_no_terminal_and_without_qt(home):
    code = "import sys; from mirror_gui.cli.main import main\n"
    code += "print(main(), 'PySide6' in sys.modules, file=sys.stderr)"
    words = [sys.executable, "-c", code, "sync", home.address, home.folder, "--json"]
    ran = subprocess.run(
        words, stdin=subprocess.DEVNULL, capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"}
    )
    result = json.loads(ran.stdout)
    assert (ran.stderr.strip(), result["format"], result["outcome"], result["pages"]) == (
        "0 False",
        1,
        "done",
        2,
    )


def test_site_is_known_by_its_name_or_folder(home, cli, monkeypatch):
    home.sync()
    monkeypatch.chdir(home.folder.parent)
    assert [cli("sync", word).status for word in ("media kit", "copy", "./copy/")] == [0, 0, 0]
    unknown = cli("sync", "Price list")
    assert (unknown.status, "Media Kit" in unknown.json["error"]["advice"]) == (2, True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "required"),
        (["sync"], "Say what"),
        (["sync", "http://127.0.0.1:1/"], "folder"),
        (["sync", "htp://example.test", "out"], "mistyped"),
        (["sync", "my site.test", "out"], "space"),
        (["sync", "a.test", "out", "--connections", "0"], "from 1 to 32"),
        (["sync", "a.test", "out", "--max-file-size", "big"], "not a size"),
        (["sync", "a.test", "gs://bucket/kit"], "“gs:”"),
        (["sync", "a.test", "FTP://files.test/kit"], "“FTP:”"),
        (["sync", "a.test", "https://a.test/kit"], "“https:”"),
        (["sync", "a.test", "ann@files.test:/srv/kit"], "another computer"),
        (["status", "--max-age", "nan"], "not a number"),
    ],
)
def test_wrong_usage_is_status_2_in_json_too(cli, tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    ran = cli(*words)
    assert (ran.status, ran.json["outcome"], list(tmp_path.iterdir())) == (2, "failed", [])
    assert cause in ran.json["error"]["headline"]


def test_another_address_for_a_known_folder_is_refused(home, other_site, cli):
    home.sync()
    before = home.stamps()
    assert cli("sync", other_site.url, home.folder).status == 2
    assert (other_site.requests, home.stamps()) == ([], before)
    assert cli("sync", f"  {home.site.host} ", home.folder).status == 0


def refusal(mirror, outcome="failed"):
    result = mirror.sync(status=3)
    assert (result["outcome"], mirror.cli("status").json["sites"], mirror.folder.exists()) == (
        outcome,
        [],
        False,
    )
    assert result["error"]["advice"]
    return result["error"]["headline"]


def test_mistyped_name_adds_no_site(mirror):
    mirror.address = "exmaple.test"
    assert "No site called exmaple.test" in refusal(mirror)


def test_no_network_adds_no_site(mirror, no_network):
    mirror.address = "example.test"
    assert "offline" in refusal(mirror, "offline")


def test_expired_certificate_is_named(mirror, tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    expired = authority.issue_cert(
        "127.0.0.1", not_before=datetime(2020, 1, 1), not_after=datetime(2021, 1, 1)
    )
    with LoopbackSite({"/": page("home")}, certificate=expired) as secure:
        mirror.address = secure.url
        assert "has expired" in refusal(mirror)


def test_address_of_a_document_is_named(mirror):
    mirror.routes["/"] = pdf("not a site")
    assert "not a web page" in refusal(mirror)


def test_folder_that_cannot_be_made_is_named(home):
    home.folder.write_text("a file")
    home.folder /= "inside"
    assert "A file stands where" in refusal(home)


def test_folder_without_permission_is_named(home, monkeypatch):
    real = os.open

    def deny(path, *arguments, **options):  # root ignores a folder's mode
        if shown(path).startswith(str(home.folder.parent)):
            raise PermissionError(13, "Permission denied", str(path))
        return real(path, *arguments, **options)

    monkeypatch.setattr(os, "open", deny)
    assert "not allowed to write" in refusal(home)


def test_status_says_which_site_is_overdue(home, cli):
    home.sync()
    assert cli("status", "--max-age", 2).status == 0
    app = App()
    update_status(app, app.sites.all()[0], up_to_date_at=time.time() - 3 * 3600)
    home.routes["/a"] = page("oops", status=500)
    home.sync(status=1)
    ran = cli("status", "--max-age", 2)
    (row,) = ran.json["sites"]
    assert (ran.status, row["overdue"], row["behind"], row["outcome"]) == (1, True, 1, "partial")
    assert cli("status").status == 0


def test_a_time_that_lies_ahead_is_never_fresh(home, cli):
    home.sync()
    app = App()
    update_status(app, app.sites.all()[0], up_to_date_at=time.time() + 3600)
    ran = cli.text("status", "--max-age", 48)
    assert (ran.status, "not known" in ran.output) == (1, True)
    home.routes["/a"] = page("oops", status=500)
    home.sync(status=1)
    assert cli("status").json["sites"][0]["up_to_date_at"] is None  # or it would come true in an hour


def test_folder_with_a_colon_in_its_name_is_a_folder(home, monkeypatch):
    monkeypatch.chdir(home.folder.parent)
    if sys.platform != "win32":
        assert home.cli("sync", home.address, "Kit: 2026").json["pages"] == 2
    assert home.cli("set", "Media Kit", "--folder", "smb://server/kit").status == 2


@pytest.mark.parametrize(
    "words",
    [
        ["sync", "ann:hush@a.test"],
        ["check", "https://ann:hush/1@a.test/"],
        ["history", "https://a.test/list.xml?key=hush"],
        ["https://ann:hush@a.test/", "kit"],
        ["status", "ann:hush/1@a.test"],
        ["sync", "kit", "sftp://ann:hush@a.test/"],
        ["sync", "https://a.test/my kit?x=9hush8f3a7c2e1", "kit"],
    ],
)
def test_errors_repeat_no_password_or_token(cli, words):
    ran = cli(*words)
    assert (ran.status, "hush" in ran.output) == (2, False)


def test_token_of_the_address_is_never_printed(mirror, cli, other_site, data_home):
    mirror.use_castlist(index="home")
    mirror.routes["/castlist.xml?lang=en&key=hush"] = mirror.routes.pop("/castlist.xml")
    mirror.address += "?lang=en&key=hush"
    assert mirror.sync()["site"]["address"].endswith("?lang=en&key=…")
    del mirror.routes["/castlist.xml?lang=en&key=hush"]
    commands = [
        ["sync", mirror.folder],
        ["status"],
        ["set", mirror.folder],
        ["sync", other_site.url, mirror.folder],
    ]
    shown = [run(*words).output for words in commands for run in (cli, cli.text)]
    assert "hush" not in "".join(shown) + (data_home / "logs/mirror-cli.log").read_text("utf-8")
    assert App().sites.all()[0].address == mirror.address


def test_one_run_a_day_is_thorough(mirror):
    mirror.use_castlist(index="home")
    assert [mirror.sync()["thorough"] for _ in range(2)] == [True, False]
    app = App()
    update_status(app, app.sites.all()[0], thorough_at=time.time() - 25 * 3600)
    assert [mirror.sync()["thorough"] for _ in range(2)] == [True, False]


def test_sync_all_goes_on_after_a_site_that_fails(home, other_site, cli, tmp_path):
    other_site.routes["/"] = page("first", title="A first site")
    cli("sync", other_site.url, tmp_path / "other")
    home.sync()
    other_site.stop()
    home.routes["/a"] = page("changed")
    ran = cli("sync", "--all")
    assert (ran.status, [each["outcome"] for each in ran.json["sites"]]) == (1, ["failed", "done"])
    assert "changed" in home.text("a.html")


def test_title_cannot_command_the_terminal(mirror, cli):
    mirror.routes["/"] = page(links("/%1B[2Jx"), title="Kit \x1b[31m")
    assert "\x1b" not in cli.text("sync", mirror.address, mirror.folder).output + cli.text("status").output


def test_removing_a_site_leaves_the_copy_and_adding_it_again_takes_it_over(home, cli):
    home.sync()
    before = home.contents()
    home.run("remove")
    assert (cli("status").json["sites"], home.contents()) == ([], before)
    assert home.sync()["written"] == 0


def test_deleting_the_copy_spares_what_people_made_and_what_was_kept_aside(home, data_home):
    home.sync()
    (home.folder / "a.html").write_text("first edit")
    home.sync()
    (home.folder / "a.html").write_text("second edit")
    (home.folder / "notes.txt").write_text("mine")
    home.run("remove", "--delete-copy")
    assert sorted(each.name for each in home.folder.iterdir()) == ["a.html", "notes.txt"]
    assert [each.read_text() for each in data_home.rglob("a.html")] == ["first edit"]


@pytest.mark.parametrize("moved_by_hand", [True, False])
def test_copy_can_be_kept_in_another_folder_with_no_download(home, moved_by_hand):
    home.sync()
    before, new = home.contents(), home.folder.with_name("new place")
    if moved_by_hand:
        home.folder.rename(new)
    home.run("set", "--folder", new)
    home.folder = new
    assert home.sync()["written"] == (0 if moved_by_hand else 2)
    assert (home.contents(), home.downloaded) == (before, [])
    assert len(home.run("history")["versions"]) == 1


@pytest.mark.parametrize(("settings", "cause"), [("{", "damaged"), ('{"format": 2}', "newer version")])
def test_unreadable_settings_are_named_and_left_alone(home, cli, data_home, settings, cause):
    home.sync()
    (file,) = data_home.glob("sites/*/site.json")
    file.write_text(settings)
    ran = cli("status")
    assert (ran.status, cause in ran.json["unreadable"][0]["headline"], file.read_text()) == (
        1,
        True,
        settings,
    )


def test_details_for_support_hold_the_log_and_no_secret(home, data_home):
    home.sync()
    details = support_details(data_home, "at https://ann:hush@a.test/c.xml?token=hush2&x=1")
    assert ("Sync of" in details, "hush" in details, "a.test/c.xml" in details) == (True, False, True)


def test_option_that_mends_a_first_sync_becomes_a_setting(home):
    home.routes["/robots.txt"] = Reply(b"User-agent: *\nDisallow: /", "text/plain")
    home.sync(status=3)
    home.sync("--ignore-robots")
    assert home.sync()["problems"] == []


def test_refused_folder_leaves_no_site_behind(home, cli):
    home.folder.mkdir()
    (home.folder / "index.html").write_text("mine")
    home.sync(status=3)
    assert cli("status").json["sites"] == []


def test_copy_on_an_unplugged_drive_is_not_called_deleted(home, cli):
    home.sync()
    home.folder.rename(home.folder.with_name("unplugged"))
    home.run("remove", "--delete-copy", status=3)
    assert len(cli("status").json["sites"]) == 1


def test_site_in_a_new_empty_folder_is_overdue(home, cli, tmp_path):
    home.sync()
    home.run("set", "--folder", tmp_path / "new")
    assert cli("status", "--max-age", 1).status == 1


def test_what_is_kept_of_a_removed_site_folder_can_undo_its_plans(cli, tmp_path, data_home):
    (tmp_path / "old.html").write_text("only copy")
    cli("index", tmp_path)
    assert cli("delete", tmp_path, "old.html", "--apply").status == 0
    kept = Path(cli("remove", tmp_path).json["kept_in"])
    cli("index", tmp_path)
    shutil.copytree(kept, next(data_home.glob("sites/*/site.json")).parent, dirs_exist_ok=True)
    assert cli("undo", tmp_path).status == 0
    assert (tmp_path / "old.html").read_text() == "only copy"


def test_password_that_was_deleted_while_the_keyring_was_locked_goes_later(home, cli, monkeypatch):
    keyring.set_keyring(ring := LockableKeyring())
    monkeypatch.setenv("MIRROR_GUI_PASSWORD", "long " * 600)
    home.sync("--user", "ann")
    ring.locked = True
    home.run("remove")
    assert len(ring.kept) == (3 if sys.platform == "win32" else 1)
    ring.locked = False
    home.sync()
    assert ring.kept == {}


def test_a_secret_in_pieces_is_read_whole_on_every_system(data_home, monkeypatch):
    keyring.set_keyring(ring := LockableKeyring())
    with monkeypatch.context() as in_pieces:
        in_pieces.setattr("mirror_gui.app.secrets._LONGEST_IN_KEYRING", 4)
        App().secrets.set("token", "0123456789")
    assert (len(ring.kept), App().secrets.get("token")) == (3, "0123456789")


def test_a_copy_that_does_not_show_its_site_is_not_called_up_to_date(mirror, cli):
    mirror.routes["/"] = page('<div id="root"></div><script>build()</script>')
    for ran in (cli.text("sync", mirror.address, mirror.folder), cli.text("status")):
        assert ("look empty" in ran.output, ": up to date" in ran.output) == (True, False)
    mirror.routes["/"] = page("Opening hours")
    assert ": up to date" in cli.text("sync", mirror.folder).output
