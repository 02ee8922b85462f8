"""The map with its controls: where it is, how to go elsewhere, and saving it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QCheckBox, QMenu

from mirror_gui.app.map.layout import Drawing
from mirror_gui.app.map.link_map import LinkMap
from mirror_gui.app.map.views import Card, Place
from mirror_gui.ui.icons import icon
from mirror_gui.ui.tabs.links.exports import file_name, tell_saved
from mirror_gui.ui.tabs.links.link_map_tab import LinkMapTab
from mirror_gui.ui.tabs.map import pictures
from mirror_gui.ui.tabs.map.canvas import ZOOM_STEP, MapCanvas
from mirror_gui.ui.tabs.map.captions import caption_of
from mirror_gui.ui.tabs.map.navigation import Crumbs, Finder
from mirror_gui.ui.tabs.map.painting import Legend
from mirror_gui.ui.theme import Space
from mirror_gui.ui.widgets.controls import button, icon_button
from mirror_gui.ui.widgets.dialogs import choose_where_to_save
from mirror_gui.ui.widgets.layouts import column, panel, row
from mirror_gui.ui.wording import tr
from mirror_gui.ui.workspace import Workspace
from mirror_gui.words import one_line


class MapTab(LinkMapTab):
    def __init__(self, workspace: Workspace) -> None:
        promise = tr("A map of the site's folders and pages will appear here, with the links between them.")
        super().__init__(workspace, "map", promise)
        self.place = Place()
        self._earlier: list[Place] = []
        self.crumbs = Crumbs()
        self.finder = Finder(workspace)
        self.finder.setFixedWidth(12 * self.fontMetrics().height())
        self.save_button = button(self.tr("Save picture"), None, "save")
        self.save_button.setMenu(menu := QMenu(self))
        menu.addAction(self.tr("For documents and e-mail (PNG)…"), partial(self._ask_where, "png"))
        menu.addAction(self.tr("Sharp at any size (SVG)…"), partial(self._ask_where, "svg"))
        self.canvas = canvas = MapCanvas()
        self.legend = Legend()
        self.menus = QCheckBox(self.tr("Show menu links"))
        self.menus.setToolTip(self.tr("Links that nearly every page has, such as menus, footers and styles"))
        self.zoom_out = icon_button(
            "zoom-out", self.tr("Zoom out (−)"), lambda: canvas.zoom_by(1 / ZOOM_STEP)
        )
        self.zoom_in = icon_button("zoom-in", self.tr("Zoom in (+)"), lambda: canvas.zoom_by(ZOOM_STEP))
        self.zoom_fit = icon_button("zoom-fit", self.tr("Fit to the window (0)"), canvas.fit)
        top = row(self.back_button, self.crumbs, self.finder, self.save_button, grow=self.crumbs)
        foot = row(self.legend, self.menus, row(self.zoom_out, self.zoom_in, self.zoom_fit, spacing=0))
        self.set_content(panel(column(top, self.banner, canvas, foot, spacing=Space.S)))
        self.crumbs.chosen.connect(self.go_to)
        self.finder.found.connect(self._found)
        self.menus.toggled.connect(self._draw)
        canvas.chosen.connect(self._chosen)
        canvas.menu_wanted.connect(self._offer_actions)
        canvas.back_wanted.connect(self.go_back)

    def show_link_map(self, link_map: LinkMap) -> None:
        self.finder.graph = link_map.graph
        self._draw()

    def show_file(self, path: str) -> None:
        self.go_to(Place(page=path))

    def go_to(self, place: Place) -> None:
        if place != self.place:
            self._earlier.append(self.place)
            self.place = place
            self._draw()

    def go_back(self) -> None:
        if self._earlier:
            self.place = self._earlier.pop()
            self._draw()

    def start_afresh(self) -> None:
        self.place, self._earlier = Place(), []
        self.finder.clear()
        self.canvas.show_drawing(None)
        self.crumbs.show_steps((), "")

    def _draw(self) -> None:
        self.back_button.setEnabled(bool(self._earlier))
        if self.link_map:
            work = partial(self.link_map.drawing, self.place, self.menus.isChecked())
            self.workspace.query(self, work, self._drawn, key="drawing")

    def _drawn(self, drawing: Drawing) -> None:
        self.place = drawing.view.place
        self.canvas.show_drawing(drawing)
        self.legend.explain(drawing.view)
        *above, here = self._step_names(drawing)
        places = [crumb.goal or Place() for crumb in drawing.view.crumbs[:-1]]
        self.crumbs.show_steps(list(zip(above, places, strict=True)), here)

    def _step_names(self, drawing: Drawing) -> list[str]:
        return [self.tr("Whole site"), *(caption_of(crumb).title for crumb in drawing.view.crumbs[1:])]

    def _found(self, path: str) -> None:
        self.show_file(path)
        self.canvas.setFocus()

    def _chosen(self, card: Card) -> None:
        if card.goal is not None:
            self.go_to(card.goal)
        elif card.file:
            self._offer_actions(
                card, self.canvas.mapToGlobal(self.canvas.card_rect(0).bottomLeft().toPoint())
            )

    def _offer_actions(self, card: Card, point: QPoint) -> None:
        path, go = card.file.path if card.file else card.folder, self.workspace.navigate.emit
        if not path:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if card.file:
            menu.addAction(icon("link"), self.tr("List its links"), lambda: go("links", path))
        menu.addAction(icon("folder-move"), self.tr("Move…"), lambda: go("move", path))
        menu.popup(point)

    def _ask_where(self, ending: str) -> None:
        name = file_name(self.tr("{site} map") + f".{ending}", self.site)
        choose_where_to_save(self, self.tr("Save the map as a picture"), name, partial(self._save, ending))

    def _save(self, ending: str, place: Path) -> None:
        if drawing := self.canvas.drawing:
            heading = " › ".join([one_line(self.site.name), *self._step_names(drawing)[1:]])
            picture = (pictures.svg_of if ending == "svg" else pictures.png_of)(drawing, heading, self.font())
            saved = partial(tell_saved, self, self.banner)
            self.workspace.query(self.canvas, lambda _: pictures.save(picture, place), saved, key=str(place))
