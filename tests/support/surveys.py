"""Small real sites for tests of the reference graph and its screens."""

from mirror_gui.app.folders import add_site_folder, refresh_index
from mirror_gui.app.sites import add_site, look_at
from mirror_gui.app.syncing import sync_site
from mirror_gui.progress import Monitor


def linking(title, *targets):
    """A page whose first link is on line 2, and each further one on the next line."""
    return "\n".join(
        [f"<meta charset=utf-8><title>{title}</title>", *(f'<a href="{t}">x</a>' for t in targets)]
    )


def shop():
    """Six pages share a menu; one link is broken, and two pages cannot be reached."""
    menu = ("/index.html", "/contact.html")
    return {
        "index.html": linking("Home | Shop", *menu, "tea/index.html", "cups/mug.html"),
        "contact.html": linking("Contact | Shop", *menu),
        "tea/index.html": linking("Teas | Shop", *menu, "green.html", "black.html"),
        "tea/green.html": linking(
            "Green | Shop", *menu, "../cups/mug.html", "gone.pdf", "../cups/mug.html#lid"
        ),
        "tea/black.html": linking("Black | Shop", *menu, "../cups/mug.html", "https://tea.test/about"),
        "cups/mug.html": linking("Mug | Shop", *menu, "mug.png", "order.bat"),
        "cups/mug.png": "",
        "cups/order.bat": "",
        "old/sale.html": linking("Sale | Shop", *menu, "terms.html"),
        "old/terms.html": linking("Terms | Shop"),
    }


def site_folder(app, folder, files, address=""):
    """Also writes more files into a folder that is a site already."""
    folder.mkdir(exist_ok=True)
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    site = add_site_folder(app, folder, address)
    refresh_index(app, site, Monitor())
    return site


def mirrored(app, url, folder, synced=True):
    site = add_site(app, look_at(app, url, Monitor()).choices[0], str(folder))
    if synced:
        sync_site(app, site, Monitor())
    return app.sites.get(site.id)


def answer_file_dialog(path):
    from PySide6.QtWidgets import QFileDialog, QLineEdit

    from tests.support.window import dialogs

    (dialog,) = dialogs(QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()
