"""The Move tab and its dialogs, on a small intranet folder and on the sample's copy."""

import shutil
import socket
import threading
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtWidgets import QApplication, QDialog, QWidget

from mirror_gui.app import notices, plans
from mirror_gui.app.folders import add_site_folder, refresh_index
from mirror_gui.model.notices import MailSettings, Security
from mirror_gui.model.plan import Delete, Move, Publish
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from tools.screenshots.stage import Stage

Scenes = Iterator[tuple[str, QWidget]]
PAGES = {
    "index.html": "Home",
    "contact.html": "Contact us",
    "forms/index.html": "Forms",
    "forms/expenses.html": "Claiming expenses",
    "handbook/index.html": "Staff handbook",
    "handbook/leave.html": "Annual leave",
    "handbook/travel.html": "Travel policy",
    "news/index.html": "News",
    "news/new-office.html": "Our new office",
    "people/index.html": "People",
}


def scenes(stage: Stage) -> Scenes:
    site = add_intranet(stage)
    window = stage.window(site, "move")
    tab = window.tab("move")
    stage.settle()
    yield "move-empty", window
    for name in ("Earlier plans", "Keep old", "Outside sites", "Outbox"):
        yield from _from_more(tab, name, f"move-{name.split()[0].lower()}-empty")
    for their_page, ours, email in (
        ("https://union.example/members/links.html", "handbook/leave.html", "web@union.example"),
        ("https://travel.example/clients", "handbook/travel.html", "bookings@travel.example"),
        ("https://council.example/employers", "contact.html", ""),
    ):
        notices.add_outside_link(stage.workspace.app, site, their_page, ours, email)
    yield from _planning(stage, window, tab)
    yield from _after_applying(stage, window, tab)
    yield from _troubles(stage, window, tab)
    yield from _mending(stage, window, tab)
    yield from _in_a_copy(stage)


def _planning(stage: Stage, window: QWidget, tab) -> Scenes:
    tab.select("handbook")
    tab.files.buttons["move"].click()
    yield from _dialog("move-destination")
    tab.files.buttons["rename"].click()
    _top_dialog().name.setText("news")
    _top_dialog().add_button.click()
    yield from _dialog("move-rename-taken")
    tab.draft.add([Move("handbook", "people/handbook"), Move("contact.html", "contact-us.html")])
    stage.settle()
    tab.select("people/handbook")
    yield "move-plan", window
    for title in ("Files", "Check by hand", "Who is told", "Links"):
        tab.plan.sections.buttons[title].click()
        yield f"move-plan-{title.split()[0].lower()}", window
    table = tab.plan.sections.table
    table.row_activated.emit(table.rows.shown()[0])
    yield "move-plan-edits", window


def _mending(stage: Stage, window: QWidget, tab) -> Scenes:
    root = Path(tab.site.folder)
    for path in ("news/new-office.html", "people/index.html"):
        with (root / path).open("a", encoding="utf-8") as page:
            page.write('<a href="../news/new-ofice.html">Office</a>\n<a href="/old/map.html">Map</a>\n')
    refresh_index(stage.workspace.app, tab.site, Monitor())
    window.tabs.go_to("problems")
    yield "move-broken-links", window
    window.tab("problems").view.mend_button.click()
    yield "move-mend", _top_dialog()
    _top_dialog().show_button.click()
    yield "move-mend-plan", window
    tab.draft.clear()


def _after_applying(stage: Stage, window: QWidget, tab) -> Scenes:
    app = stage.workspace.app
    gate, stage.is_held = threading.Event(), True
    stage.workspace.start(tab.site, "Reading the folder", lambda _: gate.wait())
    tab.plan.apply_button.click()
    yield "move-waiting", window
    gate.set()
    stage.is_held = False
    yield "move-applied", window
    tab.more_button.menu().popup(window.pos())
    yield "move-more", tab.more
    tab.more.close()
    for name in ("Earlier plans", "Keep old", "Outbox", "Publish"):
        yield from _from_more(tab, name, f"move-{name.split()[0].lower()}")
    _choose(tab, "Outside sites")
    stage.settle()
    _top_dialog().add_button.click()
    _top_dialog().their_page.setText("the union")
    _top_dialog().add_button.click()
    yield from _dialog("move-outside-add")
    yield from _dialog("move-outside")
    with socket.socket() as deaf:  # It holds a port and takes no calls, so the send fails.
        deaf.bind(("127.0.0.1", 0))
        settings = MailSettings("web@acme.example", "Web team", *deaf.getsockname(), Security.NONE)
        notices.set_mail_settings(app, settings)
        notices.send_notices(app, tab.site, [notices.outbox(app, tab.site)[0].id], Monitor())
    tab.more.open_outbox()
    stage.settle()
    _top_dialog().edit_button.click()
    yield from _dialog("move-notice-editor")
    _top_dialog().settings_button.click()
    yield from _dialog("move-mail-settings")
    yield from _dialog("move-outbox-failed")
    notices.save_notices(app, tab.site, None, Monitor())
    yield from _from_more(tab, "Outbox", "move-outbox-saved")


def _troubles(stage: Stage, window: QWidget, tab) -> Scenes:
    app, site, root = stage.workspace.app, tab.site, Path(tab.site.folder)
    with (root / "index.html").open("a", encoding="utf-8") as page:
        page.write("<p>Closed on Friday.</p>")
    tab.undo_button.click()
    yield from _dialog("move-undo-question")
    tab.draft.undo()
    yield "move-undo-in-the-way", window
    tab.draft.set_steps([Delete("forms")])
    yield "move-refused", window
    plans.lock_address(app, site, "news")
    tab.draft.set_steps([Move("news", "updates")])
    yield "move-locked", window
    test_folder = shutil.copytree(root, stage.folder / "Intranet test")
    (test_folder / "news/party.html").write_text("<title>Summer party</title>", "utf-8")
    (test_folder / "forms/expenses.html").write_text("<title>Claiming expenses</title>", "utf-8")
    tab.draft.set_steps([Publish(str(test_folder))])
    yield "move-publishing", window
    (root / "forms/order-1041.pdf").write_bytes(b"%PDF-1.4\n")
    (root / "forms/expenses.html").write_text("<title>Expenses, corrected</title>", "utf-8")
    tab.draft.work_out()
    stage.settle()
    tab.plan.sections.buttons["Conflicts"].click()
    yield "move-publish-conflicts", window
    tab.plan.banner.buttons[0].click()
    yield from _dialog("move-publish-overwrite")
    tab.draft.set_steps([Move("news", "people")])
    yield "move-collision", window
    tab.draft.clear()
    (root / "forms").rename(root / "people/forms")
    refresh_index(app, site, Monitor())
    tab.invalidate()
    yield "move-repair-offer", window


def _in_a_copy(stage: Stage) -> Scenes:
    window = stage.window(stage.sample(), "move")
    tab = window.tab("move")
    stage.settle()
    tab.draft.add([Move("rates", "advertising/rates")])
    tab.select("advertising/rates")
    yield "move-copy", window
    tab.plan.sections.buttons["Worklist"].click()
    yield "move-copy-worklist", window


def add_intranet(stage: Stage) -> Site:
    root = stage.folder / "Intranet"
    for path, title in PAGES.items():
        up = "../" * path.count("/")
        menu = "\n".join(f'<li><a href="{up}{each}">{name}</a></li>' for each, name in PAGES.items())
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(f"<title>{title}</title>\n<ul>\n{menu}\n</ul>\n", "utf-8")
    (root / "menu.js").write_text('showHelp("/handbook/" + topic);\n', "utf-8")
    (root / "forms/claim.pdf").write_bytes(b"%PDF-1.4\n")
    site = add_site_folder(stage.workspace.app, root, "https://intranet.example/")
    refresh_index(stage.workspace.app, site, Monitor())
    stage.workspace.sites_changed.emit()
    return site


def _choose(tab, words: str) -> None:
    next(action for action in tab.more.actions() if action.text().startswith(words)).trigger()


def _from_more(tab, words: str, name: str) -> Scenes:
    _choose(tab, words)
    yield from _dialog(name)


def _dialog(name: str) -> Scenes:
    dialog = _top_dialog()
    yield name, dialog
    dialog.reject()


def _top_dialog():
    dialog = QApplication.activeModalWidget()
    assert isinstance(dialog, QDialog)
    return dialog
