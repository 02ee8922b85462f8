"""When the reader page and its index are written, and what they say has changed."""

import random
import shutil

import pytest
from playwright.sync_api import expect

from mirror_gui import workers
from mirror_gui.app.changes import history_overview
from mirror_gui.app.syncing import check_site, verify_copy
from mirror_gui.errors import Cancelled, MirrorError
from mirror_gui.offline.reader.files import FACTS, FOLDER, PAGE_IF_TAKEN
from mirror_gui.offline.reader.search import parts
from mirror_gui.offline.reader.search.index import CACHE
from mirror_gui.progress import Monitor
from mirror_gui.sync.last_check import NOTE
from mirror_gui.sync.manifest import MANIFEST
from tests.offline.conftest import PAGE
from tests.support.mirror import links
from tests.support.processes import force_processes
from tests.support.reader import PATIENCE_MS, news, search
from tests.support.server import Reply, page

FEW = {"a": "apple", "b": "banana", "c": "cherry", "d": "damson"}


def wordy_pages():
    chance = random.Random(1)
    return {
        f"p{number}": " ".join("".join(chance.choices("abcdefghij", k=8)) for _ in range(2500))
        + f" mark{number}x<!--{'.' * 60_000}-->"
        for number in range(16)
    }


@pytest.fixture
def pages_read(monkeypatch):
    read, sections_of = [], parts.sections_of
    monkeypatch.setattr(workers, "BYTES_BEFORE_PROCESSES", 10**9)
    monkeypatch.setattr(
        parts, "sections_of", lambda data, charset: read.append(data) or sections_of(data, charset)
    )
    return read


def of_reader(paths):
    return {path for path in paths if path.startswith("_")}


def test_work_follows_change(room, pages_read, offline_tab):
    pages = wordy_pages()
    room.start(**pages)
    everything = of_reader(room.mirror.files())
    assert len(pages_read) == 17
    pages_read.clear()
    assert room.written_by(room.sync) == room.written_by(lambda: room.sync(thorough=True)) == set()
    assert pages_read == []

    room.mirror.put("p3", pages["p3"] + " quince")
    # The page, and of one part its list of pages, one text file and one shard.
    assert len(of_reader(room.written_by(room.sync))) == 4
    room.mirror.put("extra", pages["p4"] + " medlar")
    assert len(of_reader(room.written_by(room.sync))) < len(everything) / 2
    assert len(pages_read) == 2

    tab = offline_tab.open(room.page)
    loaded = []
    tab.on("request", lambda request: loaded.append(request.url))
    assert search(tab, "quince") == ["p3"]
    assert sum("/text/" in url for url in loaded) == 1
    assert len(loaded) < len(everything) / 2
    assert search(tab, "medlar mark4x") == ["extra"]


def test_worker_processes_and_a_lost_cache_give_the_same_files(room, monkeypatch):
    def build_again():
        with room.app.locked(room.site) as store:
            store.state.reader_fingerprint = ""
            store.database.commit()
        room.sync()

    room.start(**FEW)
    build_again()  # The news now takes its time from history, where it may be a second later.
    (room.app.site_folder(room.site) / CACHE).write_text("[broken")
    started = force_processes(monkeypatch)
    assert room.written_by(build_again) <= {PAGE, MANIFEST}
    assert started
    assert "texts" in (room.app.site_folder(room.site) / CACHE).read_text()


def test_a_cancelled_run_leaves_the_copy_and_keeps_what_it_read(room, pages_read):
    room.start(**FEW)
    room.mirror.put("a", "apricot")
    before = room.mirror.stamps()
    pages_read.clear()
    monitor = Monitor(lambda progress: progress.step == "Making the search index" and monitor.cancel())
    with pytest.raises(Cancelled):
        room.sync(monitor=monitor)
    assert room.mirror.stamps() == before
    assert FACTS in room.written_by(room.sync)
    assert len(pages_read) == 1


def test_news_follows_changes_and_a_restore(room, offline_tab):
    room.start(**FEW)
    assert "Nothing yet" in offline_tab.open(room.page).locator("#news").text_content()
    room.mirror.put("a", "apricot")
    room.mirror.put("e", "elder")
    room.sync(hours_later=1)
    del room.mirror.listed["e"], room.mirror.routes["/e.html"], room.mirror.routes["/b.html"]
    room.mirror.put("b", "banana", "/fruit/b.html")
    room.mirror.touch("c")
    room.sync(hours_later=1)
    tab = offline_tab.open(room.page)
    assert news(tab) == [
        [("Renamed", "b", True), ("Removed", "e", False)],
        [("Changed", "a", "“apricot”", True), ("New", "e", False)],
    ]
    assert (search(tab, "elder"), search(tab, "apple"), search(tab, "apricot")) == ([], [], ["a"])

    room.mirror.run("restore", 1)
    tab = offline_tab.open(room.page)
    assert "An earlier version was put back" in tab.locator("#news h3").first.text_content()
    assert (search(tab, "apple"), search(tab, "apricot")) == (["a"], [])
    assert room.written_by(lambda: room.mirror.run("verify")) == set()


@pytest.mark.parametrize("left_the_site_earlier", [False, True])
def test_a_page_removed_for_good_leaves_no_trace(room, left_the_site_earlier):
    room.start(**FEW)
    room.mirror.routes["/x.html"] = page("confidentialtext", title="confidentialtitle")
    room.mirror.touch("x", "/x.html")
    room.sync()
    if left_the_site_earlier:
        del room.mirror.listed["x"], room.mirror.routes["/x.html"]
        room.sync()

    def holders():
        files = [*room.folder.rglob("*"), *room.app.home.rglob("*")]
        return [file for file in files if file.is_file() and b"confidential" in file.read_bytes()]

    assert room.folder / FACTS in holders()
    room.mirror.run("remove-for-good", "x.html")
    assert holders() == []


def test_switching_off_takes_everything_away_and_lists_no_change(room):
    room.start(**FEW)
    with_page = room.mirror.files()
    room.app.sites.update(room.site.id, reader_pages=False)
    assert not room.sync().changes
    assert of_reader(each.name for each in room.folder.iterdir()) == set()
    assert not (room.app.site_folder(room.site) / CACHE).exists()
    room.app.sites.update(room.site.id, reader_pages=True)
    room.sync()
    assert room.mirror.files() == with_page


def test_the_site_keeps_a_file_of_the_same_name(room, offline_tab):
    address = "/" + PAGE.upper().replace(" ", "%20").replace(".HTML", ".html")
    room.mirror.routes[address] = page("theirs", title="Theirs")
    room.start(index=links(address))
    assert "theirs" in room.mirror.text(room.mirror.follow("index.html", address))
    assert search(offline_tab.open(room.folder / PAGE_IF_TAKEN), "theirs") == ["Theirs"]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[::-1]], ids=["emptied", "scrambled"])
def test_an_index_lost_from_both_copy_and_store_is_made_again(room, damage):
    room.start(**FEW)
    before = room.mirror.contents()
    with room.app.reading(room.site) as store:
        for path, record in store.ledger.published().items():
            if path.startswith(FOLDER):
                store.content.file(record.digest).write_bytes(damage(store.content.read(record.digest)))
                (room.folder / path).unlink()
    room.sync()
    assert room.mirror.contents() | {FACTS: None} == before | {FACTS: None}


def test_a_copy_that_is_taken_over_keeps_its_index(room):
    room.start(**FEW)
    shutil.rmtree(room.app.home)
    written = room.written_by(lambda: room.mirror.sync("--name", "Media Kit"))
    assert written <= {FACTS, NOTE, MANIFEST}
    assert room.page.exists()


def test_the_note_is_refreshed_daily_and_alone(room):
    room.start(**FEW)
    assert room.written_by(lambda: room.sync(hours_later=23)) == set()
    assert room.written_by(lambda: room.sync(hours_later=2)) == {NOTE}
    assert room.written_by(lambda: room.sync(hours_later=23)) == set()
    (room.folder / NOTE).unlink()
    report = room.sync()
    assert (room.folder / NOTE).exists()
    assert (list(report.changes), report.notices, report.published.written) == ([], [], 0)
    assert len(history_overview(room.app, room.site).versions) == 1


def test_a_note_that_cannot_be_written_does_not_fail_the_run(room):
    room.start(**FEW)
    (room.folder / NOTE).unlink()
    (room.folder / NOTE).mkdir()
    report = room.sync()
    assert report.outcome == "done"
    assert "may be warned" in report.notices[0]


def test_only_a_run_that_checked_the_site_refreshes_the_note(room):
    room.start(**FEW)
    note, mirror = (room.folder / NOTE).read_bytes(), room.mirror
    room.now += 48 * 3600
    verify_copy(room.app, room.site, Monitor())
    check_site(room.app, room.site, Monitor())
    for name in FEW:
        mirror.routes[f"/{name}.html"] = Reply(status=500)
    assert room.sync(thorough=True).outcome == "partial"
    for name in FEW:
        mirror.routes[f"/{name}.html"] = page("Sign in to the hotel’s network")
    assert room.sync(thorough=True).held
    mirror.routes["/castlist.xml"] = Reply(status=500)
    with pytest.raises(MirrorError):
        room.sync()
    assert (room.folder / NOTE).read_bytes() == note


def test_readers_are_warned_after_three_days_until_the_next_check(room, offline_tab):
    room.start(**FEW)

    def warning(days):
        offline_tab.page.clock.set_fixed_time(room.now + days * 86400)
        tab = offline_tab.open(room.page)
        expect(tab.locator("#freshness")).to_contain_text("Checked", timeout=PATIENCE_MS)
        return tab.locator("#warning").inner_text()

    assert warning(2.9) == ""
    assert "has not been checked for 3 days" in warning(3.1)
    room.sync(hours_later=24 * 10)
    assert warning(2.9) == ""
