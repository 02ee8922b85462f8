import shutil
import threading

import pytest
from PySide6.QtCore import Qt

from mirror_gui.app import plans
from mirror_gui.app.folders import refresh_index
from mirror_gui.model.plan import Edit, EditedFile, Move, Plan
from mirror_gui.progress import Monitor
from mirror_gui.ui.tabs.move.draft import review_of
from mirror_gui.ui.tabs.move.review import fitted
from mirror_gui.ui.tabs.move.tree import ROWS_AT_ONCE
from tests.support.move_screen import FILES, LEFT, MoveScreen, cells, on_disk, site_folder, write_files
from tests.support.published import mirrored
from tests.support.server import page


@pytest.fixture
def root(tmp_path):
    return tmp_path / "site"


@pytest.fixture
def screen(qtbot, workspace, root):
    return MoveScreen(qtbot, workspace, site_folder(workspace.app, root))


def steps(screen):
    return [words for words, _ in cells(screen.plan.steps)]


def remark(screen, path):
    return screen.tree.item_for(path).data(0, Qt.ItemDataRole.AccessibleDescriptionRole)


def open_first_row(screen):
    table = screen.plan.sections.table
    screen.qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.rows.index(0, 0)).center())


def test_review_apply_and_undo_a_move(screen, root):
    assert screen.tab.invitation.isVisible() and not screen.tab.undo_button.isEnabled()
    assert screen.drag("news", "about")

    assert (
        screen.plan.summary.text() == "Moves 2 files, updates 4 links in 3 pages, leaves 2 to check by hand"
    )
    assert cells(screen.plan.sections.table) == [
        ("about/   (1 file)", "about/   (3 files)"),
        ("news/   (moves, 2 files)", "\u2003\u2003news/   (moves, 2 files)"),
    ]
    groups = [("news/ → about/news/", "3 links in 2 pages"), ("Links out of what moves", "1 link in 1 page")]
    assert screen.listed("Links") == groups
    open_first_row(screen)
    assert ("index.html:1\n− news/a.html#top\n+ about/news/a.html#top",) in cells(screen.plan.sections.table)
    screen.press("Back")
    assert cells(screen.plan.sections.table) == groups
    assert screen.listed("Files")[0] == ("news/a.html", "about/news/a.html")
    assert [row[:2] for row in screen.listed("Check by hand")] == [("menu.js", "1")]
    assert screen.listed("Not looked into") == [("rates.pdf",)]
    assert screen.tree.selected_paths() == ["about/news"]
    assert remark(screen, "about/news") == "Moves here from news"
    assert remark(screen, "about/news/a.html") is None
    assert on_disk(root) == FILES

    screen.press("Apply")
    assert "Moved 2 files.\nUpdated 4 links in 3 pages." in screen.tab.outcome.sentences.text()
    assert 'href="about/news/a.html#top"' in on_disk(root)["index.html"]
    assert not (root / "news").exists()
    assert [row[:2] for row in screen.listed("Check by hand", screen.tab.outcome)] == [("menu.js", "1")]

    screen.press("Undo…")
    screen.press("Undo")
    assert screen.tab.outcome.headline.text() == "The plan was undone"
    assert on_disk(root) == FILES
    assert screen.tree.item_for("news/a.html") and not screen.tab.undo_button.isEnabled()
    screen.more("Earlier plans")
    assert cells(screen.dialog.plans.table)[0][1:] == ("Move news to about/news", "Undone")


@pytest.mark.parametrize(
    ("path", "onto"), [("news", "news"), ("news", "news/a.html"), ("news", "index.html")]
)
def test_a_drop_that_is_no_move_is_not_taken(screen, path, onto):
    assert not screen.drag(path, onto)
    assert screen.tab.invitation.isVisible()


def test_several_things_are_dropped_at_once(screen):
    screen.click("spare.html")
    for path in ("news", "news/a.html"):
        screen.click(path, Qt.KeyboardModifier.ControlModifier)
    screen.drop_on("about/team.html")
    screen.drag("about/team.html", "")
    assert steps(screen) == [
        "Move news to about/news",
        "Move spare.html to about/spare.html",
        "Move about/team.html to team.html",
    ]


def test_a_later_step_outlives_the_removal_of_an_earlier_one(screen, root):
    screen.drag("news", "about")
    screen.click("about/news/b.html")
    screen.key(screen.tree, Qt.Key.Key_F2)
    screen.qtbot.keyClicks(screen.dialog.name, "c")
    screen.key(screen.dialog.name, Qt.Key.Key_Return)
    listed = screen.plan.steps
    screen.qtbot.mouseClick(listed.viewport(), LEFT, pos=listed.visualRect(listed.rows.index(0, 1)).center())
    screen.settle()
    assert steps(screen) == ["Rename news/b.html to c.html"]
    assert screen.plan.apply_button.isEnabled()

    listed.selectRow(0)
    screen.key(listed, Qt.Key.Key_Delete)
    assert screen.tab.invitation.isVisible() and screen.tree.item_for("news/b.html")


def test_moving_by_dialog_points_out_mistakes(screen, root):
    screen.click("news")
    screen.press("Move…")
    for typed, cause in [
        ("", "in that folder already"),
        ("news/old", "into itself"),
        ("../elsewhere", "outside the site"),
        ("index.html", "is a file"),
        ("what?", "not a name"),
    ]:
        screen.type(screen.dialog.folder, typed)
        screen.press("Add to the plan")
        assert cause in screen.dialog.banner.label.text()
    assert screen.dialog.folders.item_for("index.html") is None
    screen.dialog.folders.select_paths(["about"])
    screen.qtbot.keyClicks(screen.dialog.folder, "/2024")
    screen.press("Add to the plan")
    screen.press("Apply")
    assert (root / "about/2024/news/a.html").exists()


def test_a_new_folder_is_made_only_with_what_moves_into_it(screen, root):
    screen.press("New folder…")
    for typed, cause in [
        ("News", "already exists"),
        ("a/b", "slash"),
        ("..", "Type a name"),
        ("con", "not a name"),
    ]:
        screen.type(screen.dialog.name, typed)
        screen.press("Add folder")
        assert cause in screen.dialog.banner.label.text()
    screen.type(screen.dialog.name, "old")
    screen.press("Add folder")
    screen.press("Rename…")
    screen.type(screen.dialog.name, "archive")
    screen.press("Add to the plan")
    assert remark(screen, "archive").startswith("New") and screen.tree.item_for("old") is None
    assert screen.tab.invitation.isVisible()

    screen.drag("news", "archive")
    assert not (root / "archive").exists()
    screen.press("Apply")
    assert (root / "archive/news/b.html").exists()


def test_only_what_nothing_links_to_can_be_deleted(screen, root):
    screen.click("news/b.html")
    screen.press("Delete")
    assert not screen.plan.apply_button.isEnabled() and screen.plan.banner.isVisible()
    assert [row[0] for row in screen.listed("Would break")] == ["index.html", "news/a.html"]
    screen.press("Discard")
    screen.click("spare.html")
    screen.key(screen.tree, Qt.Key.Key_Delete)
    screen.press("Apply")
    assert on_disk(root).keys() == FILES.keys() - {"spare.html"}


def test_a_permanent_address_takes_an_override_for_each_plan(screen):
    screen.click("news")
    screen.press("Lock")
    assert remark(screen, "news").startswith("Locked")
    screen.drag("news", "about")
    assert screen.listed("In the way") == [("news", "A permanent address")]
    assert not screen.plan.apply_button.isEnabled()
    screen.press("Override…")
    screen.press("Override the lock")
    assert screen.plan.apply_button.isEnabled()

    screen.drag("spare.html", "about")
    assert not screen.plan.apply_button.isEnabled()
    screen.click("about/news")
    screen.press("Unlock")
    assert screen.plan.apply_button.isEnabled()
    assert plans.permanent_addresses(screen.app, screen.site) == []


def test_a_page_that_changed_since_the_review_stops_apply(screen, root):
    screen.drag("news", "about")
    write_files(root, {"index.html": FILES["index.html"] + '<a href="news/b.html">again</a>'})
    screen.press("Apply")
    assert "index.html" in screen.plan.banner.label.text() and (root / "news").exists()
    screen.press("Check again")
    assert "updates 5 links" in screen.plan.summary.text()


def test_apply_waits_its_turn_and_can_be_cancelled(screen, root):
    screen.drag("news", "about")
    gate = threading.Event()
    screen.workspace.start(screen.site, "Other work", lambda _: gate.wait(60))
    screen.plan.apply_button.click()
    assert "Waiting" in screen.plan.working.label.text() and not screen.button("Move…").isEnabled()
    screen.button("Cancel").click()
    gate.set()
    screen.settle()
    assert on_disk(root) == FILES and screen.plan.apply_button.isEnabled()


def test_undo_offers_the_move_back_when_later_edits_are_in_the_way(screen, root):
    screen.move_news()
    write_files(root, {"index.html": on_disk(root)["index.html"] + "later"})
    screen.press("Undo…")
    screen.press("Undo")
    assert screen.listed("Changed since", screen.tab.outcome) == [("index.html",)]
    screen.press("Review the move back")
    screen.press("Apply")
    assert on_disk(root) == FILES | {"index.html": FILES["index.html"] + "later"}


@pytest.mark.parametrize("answer", ["Review the repair", "Ignore"])
def test_a_move_in_a_file_manager_is_offered_a_repair(screen, root, answer):
    (root / "news").rename(root / "updates")
    refresh_index(screen.app, screen.site, Monitor())
    screen.tab.invalidate()
    screen.settle()
    assert screen.tab.repair_banner.label.text().startswith("news was moved to updates")
    screen.press(answer)
    if answer != "Ignore":
        screen.press("Apply")
    assert ("updates/a.html" in on_disk(root)["index.html"]) == (answer != "Ignore")
    assert not screen.tab.repair_banner.isVisible()


def test_a_plan_is_saved_and_opened(screen, tmp_path):
    screen.drag("news", "about")
    summary = screen.plan.summary.text()
    screen.more("Save the plan as a page")
    screen.choose(tmp_path / "review")
    assert screen.workspace.opened == [tmp_path / "review.html"]
    assert summary in (tmp_path / "review.html").read_text("utf-8")
    screen.more("Save the plan for later")
    screen.choose(tmp_path / "plan.json")

    screen.drag("spare.html", "about")
    screen.more("Open a saved plan")
    screen.press("Discard it")
    screen.choose(tmp_path / "review.html")
    assert "is not a plan" in screen.dialog.labels[0].text()
    screen.press("Close")
    assert len(steps(screen)) == 2
    screen.press("Discard")
    screen.more("Open a saved plan")
    screen.choose(tmp_path / "plan.json")
    assert screen.plan.summary.text() == summary and screen.tree.item_for("about/news")


def test_publishing_from_a_test_folder(screen, root, tmp_path):
    test_folder = shutil.copytree(root, tmp_path / "test")
    write_files(test_folder, {"new.html": '<a href="gone.html">x</a>', "news/b.html": "newer"})
    screen.more("Publish")
    screen.press("Compare")
    assert "Choose the test folder" in screen.dialog.banner.label.text()
    screen.dialog.folder.set_folder(test_folder)
    screen.press("Compare")
    assert screen.listed("Would break") == [("new.html", "gone.html")]
    write_files(test_folder, {"new.html": "mended"})
    screen.press("Check again")
    assert screen.listed("Files") == [("new.html", "Added"), ("news/b.html", "Replaced")]
    screen.drag("news", "about")
    screen.press("Cancel")
    screen.press("Apply")
    assert on_disk(root) == on_disk(test_folder)
    screen.more("Publish")
    assert screen.dialog.folder.folder() == test_folder.resolve()


def test_a_conflict_is_shown_and_overwritten_only_by_choice(screen, root, tmp_path):
    test_folder = shutil.copytree(root, tmp_path / "test")
    write_files(root, {"order.txt": "an upload", ".htaccess": "live"})
    write_files(test_folder, {".htaccess": "test", "news/b.html": "newer"})
    screen.more("Publish")
    screen.dialog.folder.set_folder(test_folder)
    screen.key(screen.dialog.folder.edit, Qt.Key.Key_Return)
    assert screen.listed("Conflicts") == [
        (".htaccess", "Production has its own version"),
        ("order.txt", "Only in production"),
    ]
    assert "Not published" in screen.plan.banner.label.text()
    screen.press("Overwrite…")
    screen.dialog.files.table.selectRow(0)
    screen.press("Overwrite the chosen")
    screen.press("Apply")
    assert on_disk(root) == on_disk(test_folder) | {"order.txt": "an upload"}


def test_a_move_in_a_copy(qtbot, workspace, cli, site, tmp_path):
    site.routes |= {"/": page('<a href="/news/a.html">a</a><a href="/about/">b</a>')}
    site.routes |= {"/news/a.html": page("a"), "/about/": page("b")}
    _, copy = mirrored(cli, site.url, tmp_path / "copy")
    screen = MoveScreen(qtbot, workspace, copy)
    screen.drag("news", "about")
    assert screen.plan.note.text() == "This changes only your copy, not the website."
    assert screen.listed("Worklist")[0][0] == site.url + "news/a.html"
    assert not screen.tab.files.buttons["delete"].isVisible()
    screen.press("Apply")
    assert (tmp_path / "copy/about/news/a.html").exists()
    screen.press("Save the worklist")
    screen.choose(tmp_path / "work.html")
    assert site.url + "news/a.html" in (tmp_path / "work.html").read_text("utf-8")
    screen.press("Undo…")
    screen.press("Undo")
    assert not (tmp_path / "copy/about/news/a.html").exists()


def test_each_site_keeps_its_own_plan(screen, tmp_path):
    screen.drag("news", "about")
    screen.tab.set_site(site_folder(screen.app, tmp_path / "bare", {}))
    screen.settle()
    assert screen.tab.no_files.isVisible()
    screen.tab.set_site(screen.site)
    screen.settle()
    assert steps(screen) == ["Move news to about/news"] and screen.plan.apply_button.isEnabled()


def test_the_tree_makes_only_the_rows_that_are_asked_for(qtbot, workspace, root):
    files = {f"many/{number:04}.txt": "" for number in range(ROWS_AT_ONCE + 20)}
    screen = MoveScreen(qtbot, workspace, site_folder(workspace.app, root, files))
    folder = screen.tree.item_for("many")
    assert folder.childCount() == 0
    folder.setExpanded(True)
    more = folder.child(ROWS_AT_ONCE)
    assert more.text(0) == "Show more (20 left)"
    screen.tab.select(max(files))
    assert screen.tree.selected_paths() == [max(files)] and more.isHidden()

    screen.type(screen.tab.files.search, "MANY 0007")
    screen.key(screen.tab.files.search, Qt.Key.Key_Return)
    top = screen.tree.topLevelItem(0)
    assert [top.child(row).text(0) for row in range(top.childCount())] == ["many/0007.txt"]


def test_a_very_long_review_is_searched(screen):
    edits = tuple(Edit(0, 0, b"", line, f"<b>{line}", "new", "<img ", ">") for line in range(1000))
    edited = tuple(EditedFile(f"page-{number}.html", "", edits) for number in range(100))
    screen.tab.draft.adopt(review_of(Plan(screen.site.id, (Move("news", "n"),), edited=edited)))
    sections = screen.plan.sections
    open_first_row(screen)
    assert sections.table.rows.rowCount() == 100_000
    sections.table.scrollToBottom()
    screen.type(sections.search, "page-42. <b>777")
    screen.key(sections.search, Qt.Key.Key_Return)
    assert cells(sections.table) == [("page-42.html:777\n− <b>777\n+ new",)]


def test_the_part_of_a_long_link_that_changes_stays_in_view():
    start = "https://ours.test/" + "deep/" * 20
    lead, before, after = fitted(Edit(0, 0, b"", 1, start + "old.html", start + "new.html", "<a ", ">"), 40)
    assert before.endswith("old.html") and after.endswith("new.html") and len(lead + after) <= 40
