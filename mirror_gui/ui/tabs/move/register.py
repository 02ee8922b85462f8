"""The register of outside sites that link to this one."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from mirror_gui.app import notices
from mirror_gui.model.notices import OutsideLink
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.ui import wording
from mirror_gui.ui.tabs.move.sheet import ExplainedTable, Sheet
from mirror_gui.ui.widgets.controls import button, primary_button
from mirror_gui.ui.widgets.dialogs import choose_file, choose_folder, choose_where_to_save, confirm
from mirror_gui.ui.widgets.forms import SearchField, line_edit, under_its_name
from mirror_gui.ui.widgets.layouts import STRETCH, column, row
from mirror_gui.ui.widgets.notices import Details, EmptyState
from mirror_gui.ui.widgets.table import Column
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace

T = TypeVar("T")


class RegisterDialog(Sheet):
    def __init__(self, workspace: Workspace, site: Site, parent: QWidget) -> None:
        self.is_changed = False
        purpose = tr(
            "When you move a page that is listed here, a notice is drafted for the site that links to it."
        )
        super().__init__(workspace, site, parent, tr("Outside sites that link here"), purpose)
        columns: list[Column[OutsideLink]] = [
            Column(
                tr("Their page"),
                lambda link: link.their_page.partition("://")[2],
                tooltip=lambda link: link.their_page,
            ),
            Column(tr("Links to"), lambda link: link.our_path),
            Column(tr("Whom to tell"), lambda link: link.email or tr("Nobody")),
            Column(tr("Told of"), _told_of, width=16),
        ]
        how = tr("Import the web server’s log, or a spreadsheet with their page, your page and whom to tell.")
        empty = EmptyState("globe", tr("No outside links yet"), how)
        self.links = ExplainedTable(columns, tr("Outside links"), empty, lambda link: link.id)
        table = self.links.table
        table.selectionModel().selectionChanged.connect(self._update)
        self.search = SearchField()
        self.search.searched.connect(table.rows.set_search)
        self.tell_box = QCheckBox(tr("Also tell them when the page changes"))
        self.tell_box.clicked.connect(self._set_wants_changes)
        self.remove_button = button(tr("Remove…"), self._ask_to_remove, "trash")
        self.left_out = Details(title=tr("Rows that were left out"))
        self.left_out.hide()
        self.import_menu = QMenu(self)
        self.import_menu.addAction(tr("A spreadsheet or one shadow record…"), self._choose_file)
        self.import_menu.addAction(tr("The web server’s access log…"), self._choose_log)
        self.import_menu.addAction(tr("A folder of shadow records…"), self._choose_folder)
        import_button = button(tr("Import") + "  ")
        import_button.setMenu(self.import_menu)
        self.export_button = button(tr("Export…"), self._choose_export)
        self.add_button = primary_button(tr("Add a link…"), self._add)
        body = column(row(self.search, STRETCH, self.tell_box, self.remove_button), self.links, self.left_out)
        self.lay_out(body, self.add_button, import_button, self.export_button, is_form=False, lines=(62, 34))
        self.run(lambda _: notices.outside_links(workspace.app, site), self._show)

    def _show(self, links: list[OutsideLink]) -> None:
        self.left_out.hide()
        self.links.set_rows(links)
        self._update()

    def _change(self, work: Callable[[Monitor], T], then: Callable[[T], None] = lambda _: None) -> None:
        app, site = self.app, self.site
        self.is_changed = True

        def changed(result: tuple[T, list[OutsideLink]]) -> None:
            self._show(result[1])
            then(result[0])

        self.run(lambda monitor: (work(monitor), notices.outside_links(app, site)), changed)

    def _update(self) -> None:
        chosen, has_links = self.links.selected(), bool(self.links.table.rows.total())
        reachable = [link for link in chosen if link.email]
        self.tell_box.setEnabled(bool(reachable))
        self.tell_box.setChecked(bool(reachable) and all(link.wants_changes for link in reachable))
        self.remove_button.setEnabled(bool(chosen))
        self.export_button.setEnabled(has_links)
        for each in (self.search, self.tell_box, self.remove_button):
            each.setVisible(has_links)

    def _add(self) -> None:
        dialog = AddLinkDialog(self.workspace, self.site, self)
        dialog.accepted.connect(lambda: self._change(lambda _: None))
        dialog.open()

    def _set_wants_changes(self, wanted: bool) -> None:
        app, site, chosen = self.app, self.site, [link for link in self.links.selected() if link.email]

        def work(_: Monitor) -> None:
            for link in chosen:
                notices.add_outside_link(
                    app, site, link.their_page, link.our_path, link.email, wants_changes=wanted
                )

        self._change(work)

    def _ask_to_remove(self) -> None:
        app, site, ids = self.app, self.site, [link.id for link in self.links.selected()]
        confirm(
            self,
            tr("Remove {links} from the list?").format(links=wording.links(len(ids))),
            tr("They will no longer be told when the page moves."),
            tr("Remove"),
            lambda: self._change(lambda _: notices.remove_outside_links(app, site, ids)),
            danger=True,
        )

    def _choose_file(self) -> None:
        choose_file(
            self,
            tr("Import outside links"),
            tr("Spreadsheets and records (*.csv *.tsv *.txt *.xlsx *.xls *.ods)"),
            self._import,
        )

    def _choose_log(self) -> None:
        choose_file(self, tr("Import an access log"), tr("All files (*)"), self._import)

    def _choose_folder(self) -> None:
        choose_folder(self, tr("Import a folder of shadow records"), self._import)

    def _import(self, source: Path) -> None:
        app, site = self.app, self.site
        self._change(lambda monitor: notices.import_outside_links(app, site, source, monitor), self._imported)

    def _imported(self, imported: notices.Imported) -> None:
        sentences = [tr("Added {links}.").format(links=wording.links(imported.added))]
        if imported.already_known:
            sentences.append(tr("Already listed: {count:,}.").format(count=imported.already_known))
        if imported.bad_rows:
            rows = wording.count(len(imported.bad_rows), tr("row"), tr("rows"))
            sentences.append(tr("{rows} could not be used.").format(rows=rows))
            where = tr("{file}, line {line}: {cause}")
            self.left_out.set_text("\n".join(where.format(**each._asdict()) for each in imported.bad_rows))
            self.left_out.show()
        self.banner.tell("warning" if imported.bad_rows else "good", " ".join([*sentences, *imported.notes]))

    def _choose_export(self) -> None:
        choose_where_to_save(self, tr("Export outside links"), tr("Outside links") + ".csv", self._export)

    def _export(self, file: Path) -> None:
        app, site = self.app, self.site
        self.export(
            lambda monitor, overwrite: notices.export_outside_links(
                app, site, file, monitor, overwrite=overwrite
            ),
            lambda export: tr("Saved {links} in {file}.").format(
                links=wording.links(export.entries), file=file.name
            ),
        )


class AddLinkDialog(Sheet):
    def __init__(self, workspace: Workspace, site: Site, parent: QWidget) -> None:
        purpose = tr("A page on another site that links to one of yours.")
        super().__init__(workspace, site, parent, tr("Add an outside link"), purpose)
        self.their_page = line_edit(tr("Their page"), example="https://example.org/links.html")
        self.our_page = line_edit(
            tr("Your page that it links to"), example=tr("Its address, or news/index.html")
        )
        self.email = line_edit(tr("Whom to tell (optional)"), example="name@example.org")
        self.tell_box = QCheckBox(tr("Also tell them when the page changes"))
        self.add_button = primary_button(tr("Add"), self._add)
        fields = map(under_its_name, (self.their_page, self.our_page, self.email))
        self.lay_out(column(*fields, self.tell_box), self.add_button)

    def _add(self) -> None:
        app, site, wanted = self.app, self.site, self.tell_box.isChecked()
        theirs, ours, email = self.their_page.text(), self.our_page.text(), self.email.text()
        self.run(
            lambda _: notices.add_outside_link(app, site, theirs, ours, email, wants_changes=wanted),
            lambda _: self.accept(),
        )


def _told_of(link: OutsideLink) -> str:
    if not link.email:
        return ""
    return tr("Moves and changes") if link.wants_changes else tr("Moves")
