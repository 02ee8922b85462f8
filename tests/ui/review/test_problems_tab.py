import csv
import shutil
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QFileDialog, QLineEdit

from mirror_gui.app import folders
from mirror_gui.app.status import status_of, update_status
from mirror_gui.errors import Remedy
from mirror_gui.progress import Monitor
from mirror_gui.ui.tabs.problems.groups import Section
from mirror_gui.ui.tabs.problems.tab import ProblemsTab
from tests.support.review import answer, mirror, reload, shown_tab
from tests.support.server import Reply, page
from tests.support.window import dialogs, press, settle
from tests.support.window import mirror as add_in_window


@pytest.fixture
def copy(tmp_path):
    return tmp_path / "copy"


@pytest.fixture
def tab(qtbot, workspace, site, copy):
    workspace.app.limits = replace(workspace.app.limits, attempts=1)
    site.routes["/"] = page("".join(f'<a href="{name}.html">{name}</a>' for name in "abc"), title="Home")
    site.routes |= {f"/{name}.html": page(name, title=name) for name in "abc"}
    return shown_tab(qtbot, workspace, ProblemsTab, mirror(workspace.app, site.url, copy))


def sync_now(qtbot, tab):
    tab.workspace.sync(tab.site)
    settle(qtbot, tab.workspace)


def open_group(qtbot, tab, key):
    tab.causes.setCurrentRow(next(row for row, group in tab.causes.groups.items() if group.key == key))
    settle(qtbot, tab.workspace)
    return tab.view


def texts(table):
    return [item.text for item in table.rows.shown()]


def test_causes_are_kept_apart_each_with_its_pages_and_next_step(qtbot, workspace, tab, site, other_site):
    assert tab.empty.isVisible() and tab.empty.headline.text() == "No problems"
    site.routes["/a.html"] = page(f'<a href="gone.html">x</a><img src="{other_site.url}p.png">', title="<b>A")
    site.routes["/b.html"] = Reply(status=500)
    sync_now(qtbot, tab)
    sections = [group.section for group in tab.causes.groups.values()]
    assert sections == [Section.COPY, Section.SITE, Section.LEFT_OUT, Section.REPORT]

    view = open_group(qtbot, tab, "site:not-found")
    assert texts(view.items) == [f"{site.url}gone.html"]
    assert [file.title for file in view.pages.rows.shown()] == ["<b>A"]
    assert "404" in view.details.content.toPlainText() and not view.details.content.isVisible()
    assert "404" not in view.headline.text() + view.advice.text()
    with qtbot.waitSignal(workspace.links_out_wanted) as went:
        view.links_button.click()
    assert went.args == ["a.html"]

    with qtbot.waitSignal(workspace.rules_wanted):
        open_group(qtbot, tab, "left-out:other-host").buttons["Settings…"].click()

    site.routes["/b.html"] = page("b")
    open_group(qtbot, tab, "copy:server-error").buttons["Sync again"].click()
    settle(qtbot, workspace)
    assert Section.COPY not in [group.section for group in tab.causes.groups.values()]


@pytest.mark.parametrize("accepts", [True, False])
def test_a_held_run_is_explained_and_accepted_or_dismissed(qtbot, workspace, tab, site, copy, accepts):
    site.routes["/"] = page("Closed", title="Home")
    sync_now(qtbot, tab)
    assert "would be removed" in tab.view.advice.text()
    assert tab.view.items_title.text() == "It would remove 3 files, replace 1 file"
    assert texts(tab.view.items)[0] == "a\nRemoved: a.html"
    tab.view.buttons["Accept…" if accepts else "Dismiss"].click()
    if accepts:
        answer(qtbot, workspace, "Accept")
    settle(qtbot, workspace)
    assert (copy / "a.html").exists() is not accepts
    assert not status_of(workspace.app, tab.site).held
    assert "held" not in [group.key for group in tab.causes.groups.values()]


def test_a_refused_reply_is_saved_once_the_user_says_so(qtbot, running, site, copy):
    site.routes["/"] = page('<a href="rates.pdf">Rates</a>', title="Home")
    site.routes["/rates.pdf"] = Reply(b"%PDF-1.4 rates", "application/pdf")
    add_in_window(qtbot, running, site.url, copy)
    site.routes["/rates.pdf"] = Reply(b"", "application/pdf")
    press(running.window.header, "Sync")
    running.window.tabs.go_to("problems")
    settle(qtbot, running.workspace)
    tab = running.window.tab("problems")
    assert texts(open_group(qtbot, tab, "copy:wrong-reply").items)[0].startswith(f"{site.url}rates.pdf")

    press(tab, "The site really changed…")
    assert (copy / "rates.pdf").read_bytes() == b"%PDF-1.4 rates"
    assert "stay in History" in answer(qtbot, running.workspace, "Save it")
    assert (copy / "rates.pdf").read_bytes() == b""
    assert running.window.header.sentence.text().startswith("Up to date")


def test_the_last_error_offers_its_remedy(qtbot, workspace, tab, copy):
    shutil.rmtree(copy)
    sync_now(qtbot, tab)
    assert "no longer in" in tab.view.headline.text()
    assert "as it was" not in tab.view.advice.text()
    with qtbot.waitSignal(workspace.remedy_wanted) as wanted:
        next(iter(tab.view.buttons.values())).click()
    assert wanted.args == [tab.site.id, Remedy.REBUILD]


def test_files_kept_aside_and_locked_files_are_listed(qtbot, workspace, tab, copy):
    (copy / "a.html").write_text("my notes")
    sync_now(qtbot, tab)
    view = open_group(qtbot, tab, "kept-aside")
    assert texts(view.items)[0].startswith("a.html\n")
    view.buttons["Open the folder"].click()
    assert [file.read_text() for file in workspace.opened[0].rglob("a.html")] == ["my notes"]

    update_status(workspace.app, tab.site, locked_files=(("b.html", "It is open."),))
    reload(qtbot, tab)
    assert texts(open_group(qtbot, tab, "copy:locked").items) == ["b.html\nIt is open."]


def test_a_mirrored_site_has_its_link_report_on_request(qtbot, workspace, tab, site):
    site.routes["/a.html"] = page('\n\n<a href="b.html#nowhere">b</a>')
    sync_now(qtbot, tab)
    tab.check_button.click()
    settle(qtbot, workspace)
    assert tab.view.headline.text() == "Links to a missing part of a page"
    assert texts(tab.view.items)[0].startswith("b.html#nowhere\na.html, line 3")


def test_repeated_broken_links_are_counted_once_and_listed_at_each_place(qtbot, workspace, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "index.html").write_text('<a href="gone.html#a">a</a><a href="gone.html#b">b</a>')
    folder = folders.add_site_folder(workspace.app, tmp_path / "site")
    folders.refresh_index(workspace.app, folder, Monitor())
    tab = shown_tab(qtbot, workspace, ProblemsTab, folder)
    assert [group.summary for group in tab.causes.groups.values()] == ["1 link in 2 places", "Not checked"]


def test_other_sites_are_asked_only_at_a_click(qtbot, workspace, site, tmp_path):
    (tmp_path / "www").mkdir()
    (tmp_path / "www/index.html").write_text(f'<a href="{site.url}gone">x</a>')
    ours = folders.add_site_folder(workspace.app, tmp_path / "www")
    folders.refresh_index(workspace.app, ours, Monitor())
    tab = shown_tab(qtbot, workspace, ProblemsTab, ours)
    view = open_group(qtbot, tab, "report:dead-outside")
    assert site.requests == []
    view.buttons["Ask the other sites"].click()
    settle(qtbot, workspace)
    assert view.headline.text() == "Dead links to other sites" and site.take()
    (tmp_path / "www/index.html").write_text(f'<a href="{site.url}gone">x</a><a href="{site.url}new">y</a>')
    folders.refresh_index(workspace.app, ours, Monitor())
    tab.invalidate()
    settle(qtbot, workspace)
    assert [group.key for group in tab.causes.groups.values()] == [
        "report:dead-outside",
        "report:not-checked",
    ]
    assert site.requests == []


def test_a_site_folder_is_reported_on_and_exported(qtbot, workspace, tmp_path):
    root = tmp_path / "site"
    root.mkdir()
    (root / "index.html").write_text('<a href="About.html">a</a>\n<a href="gone.html">b</a>')
    (root / "about.html").write_text("About")
    (root / "lost.html").write_text("Lost")
    folder = folders.add_site_folder(workspace.app, root)
    folders.refresh_index(workspace.app, folder, Monitor())
    tab = shown_tab(qtbot, workspace, ProblemsTab, folder)
    keys = [group.key for group in tab.causes.groups.values()]
    assert keys == ["report:broken", "report:orphan", "report:dead-outside"]
    assert [each.partition("\n")[0] for each in texts(tab.view.items)] == [
        "About.html → about.html",
        "gone.html",
    ]

    tab.view.buttons["Save as CSV…"].click()
    (dialog,) = dialogs(QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / "report"))
    dialog.accept()
    settle(qtbot, workspace)
    rows = list(csv.reader((tmp_path / "report.csv").read_text("utf-8-sig").splitlines()))
    assert rows[1][:4] == ["Broken links", "index.html", "2", "gone.html"]
    assert "report.csv" in tab.banner.label.text()


def test_a_cause_from_a_later_version_is_listed(qtbot, workspace, site, tmp_path):
    site.routes["/"] = page('<a href="/gone">Gone</a>')
    added = mirror(workspace.app, site.url, tmp_path / "other")
    with workspace.app.locked(added) as store, store.database:
        store.database.execute("UPDATE nodes SET status = 'skipped', reason = 'novel' WHERE key LIKE '%gone'")
    tab = shown_tab(qtbot, workspace, ProblemsTab, added)
    assert "does not know" in tab.view.headline.text()
