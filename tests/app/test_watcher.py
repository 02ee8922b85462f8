import ctypes
import errno
import os
import queue
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from watchdog.utils import BaseThread

from mirror_gui.app import watcher
from mirror_gui.app.watcher import FolderWatcher, is_on_share
from mirror_gui.errors import MirrorError
from mirror_gui.model.plan import Move, Repair
from tests.support.site_folder import SiteFolder, links


@pytest.fixture
def web(tmp_path):
    return SiteFolder(tmp_path / "web", {"i.html": links("a/p.html"), "a/p.html": "p"})


@contextmanager
def watching(web, poll_seconds=3600):
    """Gives a function that waits for news of a kind, and returns all that came until then."""
    news = queue.Queue()

    def until(is_wanted):
        came = [news.get(timeout=30)]
        while not is_wanted(came[-1]):
            came.append(news.get(timeout=30))
        return came

    with FolderWatcher(web.app, web.site, news.put, news.put, quiet_seconds=0.03, poll_seconds=poll_seconds):
        until(lambda report: report.files == 2)
        yield until


def test_an_atomic_save_and_a_burst(web):
    with watching(web) as until:
        web.write({"i.html.tmp": links("gone.html")})
        os.replace(web.root / "i.html.tmp", web.root / "i.html")
        until(lambda report: report.broken_links == 1)
        web.write({f"new/deep/{number}.html": "" for number in range(200)})
        until(lambda report: report.files == 202)


def test_a_move_in_a_file_manager_is_noticed_and_the_apps_own_is_not(web):
    with watching(web) as until:
        web.do(Move("a", "b"))
        (web.root / "b").rename(web.root / "c")
        assert until(lambda report: report.noticed)[-1].noticed == (Repair("b", "c"),)


def test_it_waits_while_another_process_has_the_site(web):
    with watching(web) as until:
        with web.app.locked(web.site):
            web.write({"new.html": ""})
            watcher.time.sleep(0.1)
        assert len(until(lambda report: report.files == 3)) == 1


@pytest.mark.parametrize("cause", ["share", "no watches left"])
def test_polling(web, monkeypatch, cause):
    tried = []

    def refuse(root, _stirred):
        tried.append(root)
        raise OSError(28, "inotify watch limit reached")

    monkeypatch.setattr(watcher, "is_on_share", lambda _: cause == "share")
    monkeypatch.setattr(watcher, "_observe", refuse)
    with watching(web, poll_seconds=0.03) as until:
        web.write({"new.html": ""})
        assert until(lambda report: report.files == 3)
    assert bool(tried) == (cause != "share")  # a watch on a share would start, and hear nothing


def test_a_folder_that_goes_away_and_comes_back(web, tmp_path):
    with watching(web, poll_seconds=0.02) as until:
        web.root.rename(tmp_path / "unplugged")
        until(lambda news: isinstance(news, MirrorError))
        (tmp_path / "unplugged").rename(web.root)
        assert until(lambda news: not isinstance(news, MirrorError))[-1].files == 2


@pytest.mark.skipif(sys.platform == "win32", reason="Windows is asked for the drive's type")
def test_shares_are_known_by_their_mount(tmp_path):
    mounts = tmp_path / "mounts"
    mounts.write_text("/dev/a / ext4 rw 0 0\n//files/web /mnt/our\\040web cifs rw 0 0\n")
    assert is_on_share(Path("/mnt/our web/site"), mounts)
    assert not is_on_share(Path("/mnt/our"), mounts)


@pytest.mark.skipif(sys.platform != "linux", reason="inotify's limit")
def test_with_no_watches_left_it_polls_and_ends_the_observer(web, monkeypatch):
    def no_room(*_):
        ctypes.set_errno(errno.ENOSPC)
        return -1

    monkeypatch.setattr("watchdog.observers.inotify_c.inotify_add_watch", no_room)
    before = set(threading.enumerate())
    with watching(web, poll_seconds=0.02) as until:
        web.write({"new.html": ""})
        until(lambda report: report.files == 3)
        assert [each for each in set(threading.enumerate()) - before if isinstance(each, BaseThread)] == []
