"""The menu for what concerns no one site."""

from collections.abc import Callable

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from mirror_gui import __version__
from mirror_gui.app import autostart
from mirror_gui.app.logs import support_details
from mirror_gui.errors import MirrorError
from mirror_gui.ui.background.board import Board
from mirror_gui.ui.widgets import tell


class AppMenu(QMenu):
    def __init__(self, board: Board, parent: QWidget, on_quit: Callable[[], object]) -> None:
        super().__init__(parent)
        self._board = board
        self._workspace = board.workspace
        self._pause = self.addAction(self.tr("Pause automatic sync"))
        self._pause.setCheckable(True)
        self._pause.triggered.connect(board.set_paused)
        self._at_login = self.addAction(self.tr("Start when I log in"))
        self._at_login.setCheckable(True)
        self._at_login.triggered.connect(self.start_at_login)
        self.addSeparator()
        self.addAction(self.tr("Copy details for support"), self._copy_details)
        self.addAction(self.tr("About Site Mirror"), self._about)
        self.addSeparator()
        leave = self.addAction(self.tr("Quit"), on_quit)
        leave.setShortcut("Ctrl+Q")
        parent.addAction(leave)
        self.aboutToShow.connect(self._refresh)

    def start_at_login(self, wanted: bool) -> None:
        try:
            autostart.set_enabled(wanted)
        except MirrorError as error:
            self._workspace.show_error(error)

    def _refresh(self) -> None:
        self._pause.setChecked(self._board.paused)
        self._at_login.setChecked(autostart.is_enabled())

    def _copy_details(self) -> None:
        board, home = self._board, self._workspace.app.home
        lines = [
            f"{site.id} {site.source} {site.address}: {board.standing(site).brief}. "
            f"{board.status(site).headline} {board.status(site).detail}".strip()
            for site in board.sites
        ]
        self._workspace.query(self, lambda _: support_details(home, "\n".join(lines)), self._copied)

    def _copied(self, details: str) -> None:
        QGuiApplication.clipboard().setText(details)
        words = self.tr("Paste them into your message. They name your sites, and hold no passwords.")
        tell(self.parentWidget(), "good", self.tr("The details are copied."), words)

    def _about(self) -> None:
        tell(
            self.parentWidget(),
            "app",
            self.tr("Site Mirror {version}").format(version=__version__),
            self.tr("Keeps a working offline copy of a website up to date."),
            self.tr("Settings, history and logs are in {folder}").format(folder=self._workspace.app.home),
        )
