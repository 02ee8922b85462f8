"""Copies that the first release made of sites with scripts."""

from pathlib import Path

import pytest

from tests.compatibility.scripted_site import routes
from tests.compatibility.snapshot import unpack
from tests.support.mirror import Mirror, changes


@pytest.fixture(autouse=True)
def stored(tmp_path, site, monkeypatch):
    unpack(Path(__file__).with_name("first_release_scripted.json"), tmp_path)
    site.routes |= routes(price=20)
    monkeypatch.setenv("http_proxy", site.url)
    monkeypatch.setenv("MIRROR_GUI_HOME", str(tmp_path / "home"))


def assert_shows(offline_tab, folder, **texts):
    for name, text in texts.items():
        offline_tab.open(folder / f"{name}.html").wait_for_selector(f"#out:text-is('{text}')")
        assert offline_tab.blocked == offline_tab.missing == offline_tab.errors == []


def test_scripts_move_to_the_runtime_with_no_false_change(mirror, offline_tab):
    report = mirror.run("sync")
    assert (changes(report), report["problems"]) == ([], [])
    assert not any(path.endswith("loader.js") for path in mirror.files())
    assert_shows(offline_tab, mirror.folder, plain="Ran", modules="Price 20", nonce="Ran")
    assert mirror.run("sync")["written"] == 0
    mirror.run("restore", 1)
    assert_shows(offline_tab, mirror.folder, plain="Ran", modules="Price 10", nonce="Ran")


@pytest.mark.parametrize(
    "command", ["restore 1", "restore 1 price.json", "verify", "move plain.html a/b.html --apply"]
)
def test_a_copy_still_works_after_a_command_that_comes_before_any_sync(mirror, offline_tab, command):
    mirror.run(*command.split())
    price = "Price 10" if "restore" in command else "Price 20"
    assert_shows(offline_tab, mirror.folder, modules=price, nonce="Ran")
    if command == "verify":
        assert changes(mirror.run("sync")) == []


def test_a_copy_of_snapshots_gets_its_scripts_and_no_page_is_listed(cli, site, tmp_path, offline_tab):
    built = Mirror(cli, site, tmp_path / "built")
    report = built.run("sync")
    assert (changes(report), report["problems"]) == ([("new", "api/price.json"), ("new", "app.js")], [])
    assert_shows(offline_tab, built.folder, rates="Price 20")
    assert built.run("sync")["written"] == 0
    built.run("restore", 1)
    assert_shows(offline_tab, built.folder, rates="Price 10")


def test_a_copy_of_snapshots_lists_a_page_that_really_changed(cli, site, tmp_path):
    site.routes |= routes(price=30)
    report = Mirror(cli, site, tmp_path / "built").run("sync")
    assert [each for each in changes(report) if each[1].endswith(".html")] == [("stale", "rates.html")]
