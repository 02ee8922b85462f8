"""The Export menu, and how Links and Map name a file and say that it was saved."""

import re
from functools import partial
from pathlib import Path
from typing import Protocol

from PySide6.QtWidgets import QMenu

from mirror_gui.app import reports
from mirror_gui.app.app import App
from mirror_gui.errors import MirrorError, Remedy
from mirror_gui.model.exports import Export
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui.tabs.base import SiteTab
from mirror_gui.ui.widgets.dialogs import choose_folder, choose_where_to_save, confirm
from mirror_gui.ui.widgets.notices import Banner


class _Exporter(Protocol):
    def __call__(
        self, app: App, site: Site, place: Path, monitor: Monitor, /, *, overwrite: bool
    ) -> Export: ...


def _export_problems(app: App, site: Site, file: Path, monitor: Monitor, *, overwrite: bool) -> Export:
    report = reports.site_report(app, site, monitor)
    return reports.export_report(app, site, report, file, monitor, overwrite=overwrite)


class ExportMenu(QMenu):
    """The menu of exports. It says in `banner` what was saved."""

    def __init__(self, tab: SiteTab, banner: Banner) -> None:
        super().__init__(tab)
        self._tab = tab
        self._banner = banner
        choices: list[tuple[str, str, _Exporter]] = [
            (
                self.tr("All links, as a spreadsheet (CSV)…"),
                self.tr("{site} links.csv"),
                reports.export_links,
            ),
            (self.tr("Broken links and orphans (CSV)…"), self.tr("{site} link report.csv"), _export_problems),
            (self.tr("Sitemap for search engines…"), "sitemap.xml", reports.export_sitemap),
            (self.tr("Castlist, for quick syncing…"), "castlist.xml", reports.export_castlist),
            (self.tr("Shadow web: a link record for each file…"), "", reports.export_shadow_web),
        ]
        for words, name, export in choices:
            self.addAction(words, partial(self._ask, words.rstrip("…"), name, export))

    def _ask(self, title: str, name: str, export: _Exporter) -> None:
        site = self._tab.site

        def file_chosen(file: Path) -> None:
            self._run(site, export, file, overwrite=file.is_file())  # The dialog has asked about that.

        if name:
            choose_where_to_save(self._tab, title, file_name(name, site), file_chosen)
        else:
            choose_folder(self._tab, title, partial(self._run, site, export, overwrite=False))

    def _run(self, site: Site, export: _Exporter, place: Path, overwrite: bool) -> None:
        workspace = self._tab.workspace

        def failed(error: Exception) -> None:
            if isinstance(error, MirrorError) and error.remedy is Remedy.OVERWRITE and not overwrite:
                again = partial(self._run, site, export, place, True)
                consequence = self.tr("If you replace it, what it holds now is lost.")
                confirm(self._tab, error.headline, consequence, self.tr("Replace"), again, danger=True)
            else:
                workspace.show_error(error)

        def work(monitor: Monitor) -> Export:
            return export(workspace.app, site, place, monitor, overwrite=overwrite)

        workspace.start(site, self.tr("Exporting"), work, self._saved, failed)

    def _saved(self, export: Export) -> None:
        tell_saved(self._tab, self._banner, export.place, *export.notes)


def file_name(pattern: str, site: Site) -> str:
    """Fills in {site} in a file's name, less the characters that no file's name can hold."""
    return re.sub(r'[<>:"/\\|?*\s]+', " ", pattern.format(site=site.name)).strip(" .")


def tell_saved(tab: SiteTab, banner: Banner, place: Path, *notes: str) -> None:
    folder = place if place.is_dir() else place.parent
    actions = [
        (tab.tr("Open folder"), lambda: tab.workspace.open_path(folder)),
        (tab.tr("Close"), banner.hide),
    ]
    banner.tell("good", " ".join([tab.tr("Saved “{name}”.").format(name=place.name), *notes]), actions)
