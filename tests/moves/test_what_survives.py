"""Symbolic and hard links, permissions, dates and old addresses, through a move and its undo."""

import os
import stat
import sys

import pytest

from mirror_gui.app.notices import add_outside_link
from mirror_gui.app.redirects import export_forwarding_pages, site_redirects
from mirror_gui.model.notices import State
from mirror_gui.model.plan import Delete, Move, Obstacle, Publish
from mirror_gui.moves.notices.outbox import Outbox
from mirror_gui.progress import Monitor
from tests.support.site_folder import SiteFolder, links, write_files

posix = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX permissions and symbolic links")


@pytest.fixture
def web(tmp_path):
    return SiteFolder(
        tmp_path / "web", {"i.html": links("docs/a.html"), "docs/a.html": "a"}, "https://site.test/"
    )


def test_two_names_stay_one_file_and_a_backup_stays_as_it_was(web, tmp_path):
    page, twin, backup = web.root / "i.html", web.root / "home.html", tmp_path / "backup.html"
    os.utime(page, (1e9, 1e9))
    os.link(page, twin)
    os.link(page, backup)
    web.do(Move("docs", "manual"))
    assert page.samefile(twin) and web.text("home.html") == links("manual/a.html")
    assert backup.read_text() == links("docs/a.html")
    assert web.undo().is_done
    assert page.samefile(twin) and page.samefile(backup) and page.stat().st_mtime == 1e9


def test_undo_brings_back_the_date_of_an_edited_page(web):
    os.utime(web.root / "i.html", (1e9, 1e9))
    web.do(Move("docs", "manual"))
    assert (web.root / "i.html").stat().st_mtime > 1e9  # or caches would keep the old links
    web.undo()
    assert (web.root / "i.html").stat().st_mtime == 1e9


@posix
def test_a_symbolic_link_follows_its_target_and_comes_back(web):
    (web.root / "current").symlink_to("docs")
    os.utime(web.root / "current", (1e9, 1e9), follow_symlinks=False)
    web.write({"j.html": links("current/a.html"), "docs/b.html": links("a.html")})
    web.do(Move("docs", "old/v1"))
    assert (os.readlink(web.root / "current"), web.text("j.html")) == ("old/v1", links("current/a.html"))
    web.do(Move("old/v1/a.html", "old/v1/first.html"))
    assert (web.text("j.html"), web.text("current/b.html")) == (
        links("current/first.html"),
        links("first.html"),
    )
    assert web.undo().is_done and web.undo().is_done
    assert os.readlink(web.root / "current") == "docs"
    assert (web.root / "current").lstat().st_mtime == 1e9


@posix
def test_what_is_linked_only_by_way_of_a_shortcut_is_not_deleted(web):
    (web.root / "current").symlink_to("docs")
    web.write({"i.html": links("current/a.html")})
    assert [each.obstacle for each in web.plan(Delete("docs/a.html")).refusals] == [Obstacle.BREAKS_LINKS]


@posix
def test_new_folders_and_published_files_can_be_read_whatever_the_umask(web, tmp_path):
    web.root.chmod(0o751)
    write_files(tmp_path / "test", {"bin/run.cgi": ""})
    (tmp_path / "test/bin/run.cgi").chmod(0o755)
    umask = os.umask(0o077)
    try:
        web.do(Move("docs", "x/y/docs"))
        web.do(Publish(str(tmp_path / "test")))
    finally:
        os.umask(umask)
    modes = [stat.S_IMODE((web.root / path).stat().st_mode) for path in ("x", "x/y", "bin", "bin/run.cgi")]
    assert modes == [0o751, 0o751, 0o751, 0o755]


def redirects(web):
    web.refresh()
    return list(map(tuple, site_redirects(web.app, web.site).rules))


def test_undo_takes_forwarding_pages_along_and_leaves_a_redirect(web):
    before = web.picture()
    web.do(Move("docs", "manual"))
    web.do(Move("manual", "guide"))
    export_forwarding_pages(web.app, web.site, web.root, Monitor())
    assert web.undo().is_done
    assert web.text("manual/a.html") == "a" and "manual/a.html" in web.text("docs/a.html")
    assert web.undo().is_done and web.picture() == before
    assert redirects(web) == [("/guide/a.html", "/docs/a.html"), ("/manual/a.html", "/docs/a.html")]


def test_a_forwarding_page_that_was_edited_is_in_the_way(web):
    web.do(Move("docs", "manual"))
    export_forwarding_pages(web.app, web.site, web.root, Monitor())
    web.write({"docs/a.html": web.text("docs/a.html") + "My note"})
    assert not web.undo().is_done


@pytest.mark.parametrize("is_sent", [True, False])
def test_undoing_leaves_a_redirect_once_a_notice_has_gone_out(web, is_sent):
    web.refresh()
    folder = web.app.site_folder(web.site)
    add_outside_link(web.app, web.site, "https://them.test/p", "docs/a.html", "ann@them.test")
    web.do(Move("docs", "manual"))
    if is_sent:
        Outbox(folder).mark(Outbox(folder).waiting()[0], State.SENT)
    web.undo()
    assert redirects(web) == [("/manual/a.html", "/docs/a.html")] * is_sent
