"""The remembered moves, and the files that keep their old addresses working."""

from operator import itemgetter
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QWidget

from mirror_gui.app.redirects import COPY_ONLY, export_forwarding_pages, export_rules, site_redirects
from mirror_gui.model.exports import USUAL_NAMES, Export, Redirects, Server
from mirror_gui.model.site import Site
from mirror_gui.ui import wording
from mirror_gui.ui.tabs.move.sheet import ExplainedTable, Sheet
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import Label, primary_button
from mirror_gui.ui.widgets.dialogs import choose_folder, choose_where_to_save
from mirror_gui.ui.widgets.forms import under_its_name
from mirror_gui.ui.widgets.layouts import column
from mirror_gui.ui.widgets.notices import EmptyState
from mirror_gui.ui.widgets.table import Column
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace

_INTO_SITE, _INTO_FOLDER = "site", "folder"


class RedirectsDialog(Sheet):
    def __init__(self, workspace: Workspace, site: Site, parent: QWidget) -> None:
        purpose = tr("Bookmarks, search engines and other sites still use the addresses from before a move.")
        super().__init__(workspace, site, parent, tr("Keep old addresses working"), purpose)
        columns: list[Column[tuple[str, str, str]]] = [
            Column(tr("Old address"), itemgetter(0)),
            Column(tr("Leads to"), itemgetter(1), icon=itemgetter(2)),
        ]
        how = tr("Every move that you apply is remembered, and its old addresses are listed here.")
        self.moves = ExplainedTable(
            columns, tr("Old addresses"), EmptyState("link", tr("Nothing has moved yet"), how)
        )
        self.method = QComboBox()
        self.method.setAccessibleName(tr("How to send visitors on"))
        if not site.is_mirrored:
            self.method.addItem(tr("Forwarding pages, put into this site"), _INTO_SITE)
        self.method.addItem(tr("Forwarding pages, saved in another folder"), _INTO_FOLDER)
        servers = {Server.APACHE: "Apache", Server.IIS: "IIS", Server.NGINX: "nginx"}
        for server, name in {**servers, Server.NETLIFY: tr("Netlify or Cloudflare Pages")}.items():
            self.method.addItem(tr("Redirect rules for {server}").format(server=name), server.value)
        self.method.currentIndexChanged.connect(self._explain)
        self._explanation = Label(role="muted", wrap=True)
        self.save_button = primary_button(tr("Save…"), self._save)
        self.save_button.setEnabled(False)
        choice = column(under_its_name(self.method), self._explanation, spacing=Space.XS)
        body = column(self.moves, choice, grow=self.moves)
        self.lay_out(body, self.save_button, is_form=False, lines=(44, 32))
        self._explain()
        self.run(lambda _: _rows(site_redirects(workspace.app, site)), self._loaded)

    def _loaded(self, rows: list[tuple[str, str, str]]) -> None:
        self.moves.set_rows(rows)
        self.save_button.setEnabled(bool(rows))
        if rows and self.site.is_mirrored:
            self.banner.tell("info", tr(COPY_ONLY))

    def _explain(self) -> None:
        method = self.method.currentData()
        if method in (_INTO_SITE, _INTO_FOLDER):
            text = tr("A small page at each old address. It works on any server, but only for pages.")
        else:
            text = tr("A file for whoever runs the web server. It also covers pictures and documents.")
        self._explanation.setText(text)
        self.save_button.setText(tr("Add the pages") if method == _INTO_SITE else tr("Save…"))

    def _save(self) -> None:
        method = self.method.currentData()
        if method == _INTO_SITE:
            self._write_pages(Path(self.site.folder))
        elif method == _INTO_FOLDER:
            choose_folder(self, tr("Where to save the forwarding pages"), self._write_pages)
        else:
            server = Server(method)
            title = tr("Save the redirect rules")
            choose_where_to_save(
                self, title, USUAL_NAMES[server], lambda file: self._write_rules(server, file)
            )

    def _write_pages(self, folder: Path) -> None:
        app, site = self.app, self.site
        self.export(
            lambda monitor, overwrite: export_forwarding_pages(
                app, site, folder, monitor, overwrite=overwrite
            ),
            lambda export: _saved(export, tr("forwarding page"), tr("forwarding pages")),
        )

    def _write_rules(self, server: Server, file: Path) -> None:
        app, site = self.app, self.site
        self.export(
            lambda monitor, overwrite: export_rules(app, site, server, file, monitor, overwrite=overwrite),
            lambda export: _saved(export, tr("rule"), tr("rules")),
        )


def _rows(redirects: Redirects) -> list[tuple[str, str, str]]:
    left_out = tr("Left out: {reason}")
    return [
        *((old, new, "moved") for old, new in redirects.moves),
        *((path, left_out.format(reason=reason), "warning") for path, reason in redirects.left_out),
    ]


def _saved(export: Export, one: str, many: str) -> str:
    return tr("Saved {what} in {place}.").format(
        what=wording.count(export.entries, one, many), place=export.place.name
    )
