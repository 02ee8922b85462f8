"""The header, the Map and Problems give one count for one thing, whatever the kind of site."""

import pytest

from tests.support.server import Reply
from tests.support.surveys import linking, mirrored, site_folder
from tests.support.window import settle

PAGES = ["index.html", *(f"{name}.html" for name in "abcde")]
# Six pages share a menu that names one missing file twice.
FILES = {name: linking(name, *PAGES, "gone.html", "gone.html#again") for name in PAGES} | {
    "old.html": '<meta http-equiv="refresh" content="0; url=a.html">',
    "alone.html": linking("Alone", "a.html", "lost.pdf"),
}


def shown(qtbot, running, site, name):
    running.workspace.sites_changed.emit()
    running.window.show_site(site.id)
    running.window.tabs.go_to(name)
    tab = running.window.tab(name)
    settle(qtbot, running.workspace)
    return tab


@pytest.fixture
def counts(qtbot, running):
    def on_map_and_in_problems(site):
        cards = shown(qtbot, running, site, "map").canvas.drawing.view.cards
        problems = shown(qtbot, running, site, "problems")
        problems.check_button.click()
        settle(qtbot, running.workspace)
        summaries = {group.key: group.summary for group in problems.causes.groups.values()}
        return (sum(card.broken for card in cards), sum(card.orphans for card in cards)), summaries

    return on_map_and_in_problems


def tab_titles(window):
    return [window.tabs.tabText(position) for position in range(window.tabs.count())]


def test_a_site_folder(qtbot, workspace, tmp_path, running, counts):
    on_map, in_problems = counts(site_folder(workspace.app, tmp_path / "www", FILES))
    assert on_map == (7, 1)
    assert in_problems == {
        "report:broken": "7 links in 13 places",
        "report:dead-outside": "Not checked",
        "report:orphan": "1 file",
        "report:redirect": "1 link",
    }
    qtbot.waitUntil(lambda: "Watching" in running.window.header.sentence.text(), timeout=60_000)
    assert running.window.header.sentence.text() == "Watching 8 files, with 7 broken links."
    assert "Problems  7" in tab_titles(running.window)


def test_a_mirrored_site(site, workspace, tmp_path, running, counts):
    site.routes |= {f"/{name}": Reply(text.encode()) for name, text in FILES.items()}
    site.routes["/"] = site.routes["/index.html"]
    listed = "".join(f"<url><loc>{site.url}{name}</loc></url>" for name in FILES)
    sitemap = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{listed}</urlset>'
    site.routes["/sitemap.xml"] = Reply(sitemap.encode(), "application/xml")
    on_map, in_problems = counts(mirrored(workspace.app, site.url + "sitemap.xml", tmp_path / "copy"))
    assert on_map == (7, 1)
    assert in_problems == {
        "site:not-found": "2 addresses",
        "report:broken": "7 links in 13 places",
        "report:dead-outside": "Not checked",
        "report:orphan": "1 file",
        "report:redirect": "1 link",
    }
    assert "Problems" in tab_titles(running.window)  # what is broken on the live site needs nobody here
