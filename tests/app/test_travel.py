import os
import shutil
import socket
from dataclasses import replace

import pytest

from mirror_gui.app import history
from mirror_gui.app.app import App
from mirror_gui.app.travel import Flaw, Verdict, check_readiness
from mirror_gui.destinations.folder import FolderDestination
from mirror_gui.errors import Cancelled, Remedy
from mirror_gui.progress import Monitor
from tests.support.review import mirror, sync
from tests.support.server import Reply, page, png


@pytest.fixture
def app():
    made = App()
    made.limits = replace(made.limits, attempts=1)
    return made


@pytest.fixture
def copy(tmp_path):
    return tmp_path / "copy"


@pytest.fixture
def mirrored(app, site, copy):
    site.routes["/"] = page('<a href="a.html">A</a><img src="logo.png">', title="Home")
    site.routes["/a.html"] = page('<form action="/send"></form><img src="gone.png">', title="Contact")
    site.routes["/logo.png"] = png(3)
    return mirror(app, site.url, copy)


def go_offline(monkeypatch):
    def look_up(*_arguments, **_options):
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")

    monkeypatch.setattr(socket, "getaddrinfo", look_up)


def test_it_syncs_first_and_lists_the_exceptions_by_page(cli, site, mirrored, copy):
    site.routes["/logo.png"] = png(9)
    result = cli("ready", mirrored.name)
    assert (result.status, result.json["verdict"], result.json["files"]) == (0, "ready", 3)
    assert (copy / "logo.png").read_bytes() == png(9).body
    assert [(each["title"], each["kind"], each["addresses"]) for each in result.json["exceptions"]] == [
        ("Contact", "picture", [f"{site.url}gone.png"]),
        ("Contact", "form", [f"{site.url}send"]),
    ]


def test_offline_it_repairs_by_hash_and_does_not_claim_to_be_up_to_date(cli, mirrored, copy, monkeypatch):
    good, before = (copy / "a.html").read_bytes(), (copy / "a.html").stat()
    (copy / "a.html").write_bytes(bytes(len(good)))
    os.utime(copy / "a.html", ns=(before.st_atime_ns, before.st_mtime_ns))
    (copy / "logo.png").unlink()
    go_offline(monkeypatch)
    result = cli("ready", mirrored.name)
    assert (result.status, result.json["outcome"], result.json["verdict"]) == (1, "offline", "works")
    assert result.json["repaired"] == 2
    assert (copy / "a.html").read_bytes() == good


def test_a_file_that_cannot_be_put_back_is_named(cli, app, mirrored, copy, monkeypatch):
    (copy / "logo.png").unlink()
    shutil.rmtree(app.site_folder(mirrored) / "content")
    go_offline(monkeypatch)
    result = cli("ready", mirrored.name)
    assert (result.status, result.json["verdict"]) == (3, "not-ready")
    assert result.json["exceptions"][0].items() >= {("kind", "missing"), ("path", "logo.png")}


def test_a_placeholder_is_not_on_this_disk_and_is_not_read(app, mirrored, monkeypatch):
    survey, holds, read = FolderDestination.survey, FolderDestination.holds, []

    def with_placeholder(self, known=()):
        found = survey(self, known)
        return found | {"logo.png": found["logo.png"]._replace(online_only=True)}

    monkeypatch.setattr(FolderDestination, "survey", with_placeholder)
    monkeypatch.setattr(
        FolderDestination, "holds", lambda self, path, *rest: read.append(path) or holds(self, path, *rest)
    )
    found = check_readiness(app, mirrored, Monitor())
    assert found.verdict is Verdict.NOT_READY
    assert found.shortfalls[0][:2] == (Flaw.ONLINE_ONLY, "logo.png")
    assert "Make available offline" in found.reason.advice
    assert "a.html" in read and "logo.png" not in read


def test_a_copy_in_the_cloud_is_not_ready(app, mirrored):
    app.sites.update(mirrored.id, folder="dropbox:/Kit")
    found = check_readiness(app, mirrored, Monitor())
    assert found.verdict is Verdict.NOT_READY
    assert "only in Dropbox" in found.reason.headline


def test_an_unplugged_drive_is_not_ready_and_nothing_is_written(app, mirrored, copy):
    shutil.rmtree(copy)
    found = check_readiness(app, mirrored, Monitor())
    assert (found.verdict, found.reason.remedy) == (Verdict.NOT_READY, Remedy.REBUILD)
    assert not copy.exists()


def test_a_page_that_fails_leaves_a_copy_that_works_but_is_not_up_to_date(app, site, mirrored):
    site.routes["/a.html"] = Reply(status=500)
    found = check_readiness(app, mirrored, Monitor())
    assert (found.verdict, found.offline, found.reason.is_in_problems) == (Verdict.WORKS, False, True)


def test_a_restored_copy_stays_restored(app, site, mirrored, copy):
    site.routes["/logo.png"] = png(9)
    sync(app, mirrored)
    history.restore_version(app, mirrored, 1, Monitor())
    assert check_readiness(app, mirrored, Monitor()).verdict is Verdict.WORKS
    assert (copy / "logo.png").read_bytes() == png(3).body


def test_it_can_be_cancelled_while_it_checks(app, mirrored):
    monitor = Monitor(lambda progress: "this computer" in progress.step and monitor.cancel())
    with pytest.raises(Cancelled):
        check_readiness(app, mirrored, monitor)


def test_the_command_says_it_in_words(cli, mirrored, capsys):
    said = str(cli.text("ready", mirrored.name))
    assert "Forms that cannot be sent (1 file):" in said
    assert "ready to travel" in said


def test_a_site_with_no_script_leaves_nothing_unchecked(cli, mirrored):
    assert "Not checked" not in str(cli.text("ready", mirrored.name))
    assert cli("ready", mirrored.name).json["not_checked"] == []


def test_what_the_live_site_lacks_too_is_listed_once(cli, app, site, other_site, copy):
    frame = f'<img src="/img/seal.png"><img src="{other_site.url}map.png"><a href="/old#top">Old</a>'
    menu = "".join(f'<a href="/p{n}">Part {n}</a>' for n in range(4))
    for path in ("/", "/p0", "/p1", "/p2", "/p3"):
        site.routes[path] = page(path + frame + menu, '<link rel="icon" href="/img/tab.png">')
    name = mirror(app, site.url, copy).name
    listed = [(each["on_site_too"], *each["addresses"]) for each in cli("ready", name).json["exceptions"]]
    once = [(True, f"{site.url}img/seal.png"), (True, f"{site.url}old#top")]
    assert sorted(listed) == [(False, f"{other_site.url}map.png")] * 5 + once
    said = str(cli.text("ready", name))
    assert "Missing pictures (1, in 5 files):" in said
    assert "Missing on the live site too (2):" in said
