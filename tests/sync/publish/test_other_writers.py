"""Someone else writes to the copy while a job does: a person, or another data folder."""

import os
import shutil
from pathlib import Path

import pytest

from mirror_gui.app.app import App
from mirror_gui.app.sites import add_site, look_at
from mirror_gui.app.status import status_of
from mirror_gui.app.syncing import sync_site
from mirror_gui.destinations.staging import Staging
from mirror_gui.errors import BusyError
from mirror_gui.local_paths import shown
from mirror_gui.progress import Monitor
from tests.support.mirror import dead_links, links, pdf, problems
from tests.support.server import page


@pytest.fixture
def synced(mirror):
    mirror.routes |= {"/": page(links("/docs/faq", "/docs/terms.pdf")), "/docs/faq": page("first")}
    mirror.routes["/docs/terms.pdf"] = pdf("terms")
    mirror.sync()
    return mirror


@pytest.fixture
def once_staged(monkeypatch):
    """Does something after the edited files have been kept aside, and before any file lands."""

    def arrange(action, times=1):
        real, left = Staging.finish, [action] * times

        def finish(*arguments):
            numbers = real(*arguments)
            if left:
                left.pop()()
            return numbers

        monkeypatch.setattr(Staging, "finish", finish)

    return arrange


def kept(data_home):
    files = (file for file in data_home.glob("sites/*/kept-aside/**/*") if file.is_file())
    return {file.name: file.read_text() for file in files}


@pytest.mark.parametrize("name", ["faq.html", "terms.pdf"])
@pytest.mark.parametrize("job", ["sync", "restore", "move"])
def test_edit_saved_just_before_files_land_is_kept_and_reported(synced, once_staged, data_home, job, name):
    if job != "move":
        synced.routes |= {"/": page(links("/docs/faq")), "/docs/faq": page("second")}
    if job == "restore":
        synced.routes |= {"/": page(links("/docs/faq", "/docs/terms.pdf")), "/docs/terms.pdf": pdf("new")}
        synced.sync()
    once_staged(lambda: (synced.folder / "docs" / name).write_text("my edit"))
    synced.run(job, *{"sync": [], "restore": [1], "move": ["docs", "help", "--apply"]}[job])
    assert (kept(data_home), dead_links(synced.folder)) == ({name: "my edit"}, [])
    assert not any("my edit" in synced.text(path) for path in synced.files())
    notices = status_of(App(), App().sites.all()[0]).notices
    assert [name in notice for notice in notices if "Kept aside" in notice] == [True]
    assert len(synced.run("history")["versions"]) == 2 + (job == "restore")


@pytest.mark.parametrize("name", ["faq.html", "terms.pdf"])
def test_edit_saved_at_the_instant_of_the_rename_is_kept(synced, monkeypatch, data_home, name):
    synced.routes |= {"/": page(links("/docs/faq")), "/docs/faq": page("second")}
    real, edited = os.replace, synced.folder / "docs" / name

    def replace(source, target):
        if edited in (Path(shown(source)), Path(shown(target))):
            monkeypatch.setattr(os, "replace", real)
            edited.write_text("my edit")
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    assert synced.sync()["kept_aside"] == [f"docs/{name}"]
    assert (kept(data_home), synced.files()) == ({name: "my edit"}, ["docs/faq.html", "index.html"])


def test_file_that_is_saved_over_and_over_is_left_for_the_next_sync(synced, once_staged, data_home):
    synced.routes["/docs/faq"] = page("second")
    drafts = iter(["a", "ab", "abc"])
    once_staged(lambda: (synced.folder / "docs/faq.html").write_text(next(drafts)), times=3)
    assert list(problems(synced.sync(status=1)).values()) == [["docs/faq.html"]]
    assert (Path(synced.sync()["kept_in"]) / "docs/faq.html").read_text() == "abc"


@pytest.mark.parametrize("holds_the_files", [True, False])
def test_folder_replaced_by_a_symbolic_link_is_put_back(synced, tmp_path, holds_the_files):
    elsewhere = (synced.folder / "docs").rename(tmp_path / "elsewhere")
    if not holds_the_files:
        shutil.rmtree(elsewhere)
        elsewhere.mkdir()
    (synced.folder / "docs").symlink_to(elsewhere)
    before = {file: file.read_bytes() for file in elsewhere.iterdir()}
    synced.routes |= {"/docs/faq": page(links("new")), "/docs/new": page("new")}
    result = synced.sync()
    assert (result["kept_aside"], (Path(result["kept_in"]) / "docs").resolve()) == (["docs"], elsewhere)
    assert synced.files() == ["docs/faq.html", "docs/new.html", "docs/terms.pdf", "index.html"]
    assert {file: file.read_bytes() for file in elsewhere.iterdir()} == before


def test_nothing_goes_through_a_link_that_is_made_during_a_sync(synced, once_staged, tmp_path):
    docs, elsewhere = synced.folder / "docs", tmp_path / "elsewhere"
    synced.routes["/docs/faq"] = page("second")
    once_staged(lambda: docs.symlink_to(docs.rename(elsewhere)))
    assert "symbolic link" in synced.sync(status=1)["problems"][0]["items"][0]["detail"]
    assert "first" in (elsewhere / "faq.html").read_text()


@pytest.fixture
def other_sync(synced, tmp_path):
    app = App(tmp_path / "other data folder")
    site = add_site(app, look_at(app, synced.address, Monitor()).choices[0], str(synced.folder))
    return lambda: sync_site(app, site, Monitor())


def test_second_data_folder_leaves_a_copy_that_is_being_written_alone(synced, once_staged, other_sync):
    def meanwhile():
        with pytest.raises(BusyError, match="Another computer or user"):
            other_sync()

    synced.routes["/docs/faq"] = page("second")
    once_staged(meanwhile)
    assert (synced.sync()["kept_aside"], "second" in synced.text("docs/faq.html")) == ([], True)
    assert list(synced.folder.glob(".~*")) == []


def test_sync_that_another_data_folder_has_overtaken_writes_nothing(synced, other_sync):
    overtaken = {}

    def slow_reply(_):
        synced.routes["/docs/faq"] = page("third")
        other_sync()
        overtaken.update(synced.stamps())
        return page("second")

    synced.routes["/docs/faq"] = slow_reply
    assert synced.sync(status=3)["outcome"] == "busy"
    assert (synced.stamps(), "third" in synced.text("docs/faq.html")) == (overtaken, True)
