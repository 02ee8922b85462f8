import pytest

from tests.support.mirror import changes, dead_links, links, pdf
from tests.support.server import page, png


@pytest.fixture
def edited(mirror):
    """Two versions: the second changes a price, drops a picture and adds a page."""
    mirror.routes |= {"/": page(links("rates", "secret.pdf")), "/secret.pdf": pdf("salaries, draft")}
    mirror.routes |= {"/rates": page('$900 <img src="chart.png">'), "/chart.png": png()}
    mirror.sync()
    mirror.first = mirror.contents()
    mirror.routes |= {
        "/rates": page("$950" + links("news")),
        "/news": page("news"),
        "/secret.pdf": pdf("salaries"),
    }
    mirror.sync()
    mirror.sync()
    return mirror


def test_every_sync_that_changed_something_is_a_version(edited):
    history = edited.run("history")
    assert [(each["version"], each["files"]) for each in history["versions"]] == [(1, 4), (2, 4)]
    assert 0 < history["used_bytes"] < history["budget_bytes"]
    assert changes(edited.run("history", "--compare", 1, 2)) == [
        ("new", "news.html"),
        ("removed", "chart.png"),
        ("stale", "rates.html"),
        ("stale", "secret.pdf"),
    ]


def test_restored_copy_stays_until_sync_is_resumed(edited):
    newest = edited.contents()
    assert "paused" in edited.run("restore", 1)["notices"][0]
    assert (edited.contents(), edited.site.requests) == (edited.first, [])
    assert edited.sync(status=1)["outcome"] == "held"
    assert len(edited.cli("sync", "--all").json["paused"]) == 1
    assert edited.contents() == edited.first
    edited.sync("--resume")
    assert (edited.contents(), edited.downloaded) == (newest, [])
    assert edited.cli("status").json["sites"][0]["paused"] is None


def test_restored_page_brings_back_what_it_needs(edited):
    edited.run("restore", 1, "rates.html")
    assert ("$900" in edited.text("rates.html"), dead_links(edited.folder)) == (True, [])
    assert edited.text("secret.pdf").endswith("salaries")


@pytest.mark.parametrize("words", [(9,), (1, "news.html")])
def test_restoring_what_history_lacks_changes_nothing(edited, words):
    before = edited.stamps()
    edited.run("restore", *words, status=2)
    assert (edited.stamps(), edited.cli("status").json["sites"][0]["paused"]) == (before, None)


def test_budget_drops_old_versions_and_never_the_newest(edited, data_home):
    newest = edited.contents()
    edited.run("set", "--history-size", "0")
    history = edited.run("history")
    assert ([each["version"] for each in history["versions"]], history["used_bytes"]) == ([2], 0)
    assert not any(b"$900" in file.read_bytes() for file in data_home.glob("sites/*/content/*/*"))
    edited.run("restore", 2)
    assert edited.contents() == newest


def test_removed_for_good_is_nowhere_and_is_never_fetched_again(edited, data_home):
    edited.run("remove-for-good", "secret.pdf")
    assert edited.follow("index.html", "secret.pdf") == edited.site.url + "secret.pdf"
    files = [file for folder in (edited.folder, data_home) for file in folder.rglob("*") if file.is_file()]
    assert [file for file in files if b"salaries" in file.read_bytes()] == []
    edited.sync("--thorough")
    assert "/secret.pdf" not in edited.asked
    edited.run("restore", 1)
    assert "secret.pdf" not in edited.files()
    assert dead_links(edited.folder) == []


def test_removed_for_good_is_one_page_and_not_its_siblings(mirror):
    stories = [f"/watch?v={number}" for number in (11, 12)]
    mirror.routes |= {"/": page(links(*stories))} | {path: page(path) for path in stories}
    mirror.sync()
    first, second = (mirror.follow("index.html", path) for path in stories)
    mirror.run("remove-for-good", first)
    assert mirror.files() == ["index.html", second]


def test_removed_for_good_follows_a_page_through_its_moves(mirror):
    mirror.use_castlist(index="home", a="secret", b="b")
    mirror.sync()
    mirror.put("a", "secret", "/second.html")
    mirror.sync()
    mirror.run("remove-for-good", "second.html")
    mirror.put("a", "secret", "/third.html")
    mirror.put("index", links("/third.html"))
    mirror.sync()
    assert mirror.files() == ["b.html", "index.html"]
    mirror.run("restore", 1)
    assert mirror.files() == ["b.html", "index.html"]


def test_restore_that_cannot_start_does_not_pause_the_site(edited):
    unplugged = edited.folder.rename(edited.folder.with_name("unplugged"))
    edited.run("restore", 1, status=3)
    unplugged.rename(edited.folder)
    assert edited.sync()["outcome"] == "done"


def test_verify_does_not_sync_a_restored_copy(edited, data_home):
    edited.run("restore", 1)
    next(data_home.rglob(edited.first["chart.png"].hex())).unlink()
    (edited.folder / "chart.png").unlink()
    edited.run("verify", status=3)
    assert "$900" in edited.text("rates.html")


def test_restore_of_a_file_that_has_since_become_a_folder(mirror):
    mirror.routes |= {"/data.pdf": pdf("data"), "/data.pdf/about": page("about")}
    for body in (links("/data.pdf"), "", links("/data.pdf/about")):
        mirror.routes["/"] = page(body)
        mirror.sync()
    assert mirror.files() == ["data.pdf/about.html", "index.html"]
    mirror.run("restore", 1)
    assert mirror.files() == ["data.pdf", "index.html"]
