"""Helpers for tests of Changes, Problems, History and Ready to travel."""

from mirror_gui.app import sites, syncing
from mirror_gui.app.syncing import SyncOptions
from mirror_gui.model.site import CopyRules
from mirror_gui.progress import Monitor
from tests.support.window import dialogs, settle


def mirror(app, address, folder):
    """Adds a site, keeping to loopback, and syncs it once."""
    chosen = sites.look_at(app, address, Monitor()).choices[0]
    site = sites.add_site(app, chosen, str(folder), rules=CopyRules(this_host_only=True))
    sync(app, site)
    return site


def sync(app, site):
    return syncing.sync_site(app, app.sites.get(site.id), Monitor(), SyncOptions(thorough=True))


def shown_tab(qtbot, workspace, kind, site):
    """Kept up to date as the main window would."""
    tab = kind(workspace)
    qtbot.addWidget(tab, before_close_func=lambda _: workspace.site_changed.disconnect(tab.invalidate))
    workspace.site_changed.connect(tab.invalidate)
    tab.resize(900, 600)
    tab.set_site(site)
    tab.show()
    settle(qtbot, workspace)
    return tab


def reload(qtbot, tab):
    tab.invalidate()
    settle(qtbot, tab.workspace)


def choose(box, words):
    """Picks the entry that begins so, as a click would."""
    position = next(at for at in range(box.count()) if box.itemText(at).startswith(words))
    box.setCurrentIndex(position)
    box.activated.emit(position)


def listed(browser):
    return [(row.kind, row.text.split("\n")[0]) for row in browser.files.table.rows.shown()]


def edits_listed(browser):
    return [row.text.split("\n")[0].strip("\u2800") for row in browser.edits.rows.shown()]


def marked(view):
    """The words that are struck out, and those that are underlined."""
    struck, underlined = [], []
    block = view.document().begin()
    while block.isValid():
        text = block.text()
        for stretch in block.textFormats():
            words = text[stretch.start : stretch.start + stretch.length]
            struck += [words] if stretch.format.fontStrikeOut() else []
            underlined += [words] if stretch.format.fontUnderline() else []
        block = block.next()
    return struck, underlined


def follow(view, words):
    """Clicks the link in a comparison that holds these words."""
    from PySide6.QtCore import QUrl

    view.anchorClicked.emit(QUrl(view.document().find(words).charFormat().anchorHref()))


def answer(qtbot, workspace, words):
    """Presses a button of the question that is open, and returns all that it said."""
    (question,) = dialogs()
    said = " ".join(label.text() for label in question.labels)
    question.buttons[words].click()
    settle(qtbot, workspace)
    return said
