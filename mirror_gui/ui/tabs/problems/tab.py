"""The Problems tab: reads the groups, and carries out their next steps."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QPushButton, QWidget

from mirror_gui.app.problems import SiteProblems, ignore_problem, site_problems
from mirror_gui.app.reports import export_report
from mirror_gui.errors import MirrorError
from mirror_gui.progress import Monitor
from mirror_gui.ui.tabs.base import SiteTab
from mirror_gui.ui.tabs.problems.groups import Group, Step, groups_of
from mirror_gui.ui.tabs.problems.link_report import (
    OUTSIDE_KEY,
    REPORT_KEY,
    LinkReport,
    Outside,
    file_name,
    invitation,
    link_report,
)
from mirror_gui.ui.tabs.problems.views import GroupList, GroupView
from mirror_gui.ui.widgets.controls import button, quiet_button
from mirror_gui.ui.widgets.dialogs import choose_where_to_save, confirm
from mirror_gui.ui.widgets.layouts import column, panel, splitter, stack
from mirror_gui.ui.widgets.menus import Entry, offer_menu
from mirror_gui.ui.widgets.notices import EmptyState
from mirror_gui.ui.wording import remedy_words
from mirror_gui.ui.workspace import Workspace

MOST_FILES_CHECKED_UNASKED = 2000  # of a site folder; beyond this the report takes seconds
_JOBS = (Step.SYNC, Step.ACCEPT, Step.DISMISS, Step.FOLLOW, Step.COPY_TOO)


class ProblemsTab(SiteTab):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._site_id = ""
        self._found: SiteProblems | None = None
        self._groups: list[Group] = []
        self._reports: dict[str, LinkReport] = {}  # by site
        self._checking: set[str] = set()
        self._job_buttons: list[QPushButton] = []
        self.check_button = button(self.tr("Check every link"), self._check_links, "search")
        self.empty = EmptyState("good", "", action=self.check_button)
        self.causes, self.view = GroupList(), GroupView(workspace)
        self._splitter = splitter(self.causes, self.view, 38)
        self._card = panel(column(self.empty), "card")
        self._pages = stack(QWidget(), self._card, self._splitter)
        self.setLayout(column(self.banner, self._pages))
        self.causes.group_changed.connect(self._show_group)
        offer_menu(
            self.causes, lambda _: [Entry(words, each.click) for words, each in self.view.buttons.items()]
        )
        workspace.busy_changed.connect(self._follow_jobs)

    def load(self) -> None:
        app, site = self.workspace.app, self.site
        if site.id != self._site_id:
            self._site_id, self._found = site.id, None
            self.causes.show_groups([])
            self._pages.setCurrentIndex(0)

        def read(_: Monitor) -> tuple[SiteProblems, list[Group]]:
            found = site_problems(app, site)
            return found, groups_of(found, app.clock())

        self.workspace.query(self, read, self._loaded)

    def _loaded(self, loaded: tuple[SiteProblems, list[Group]]) -> None:
        urgent = {group.key for group in loaded[1]} - {group.key for group in self._groups}
        self._found, self._groups = loaded
        app, site = self.workspace.app, self.site
        if self._checks_by_itself() and site.id not in self._checking:
            outside = Outside.KNOWN if self._covers_outside() else Outside.NO
            self.workspace.query(
                self,
                lambda monitor: link_report(app, site, monitor, outside),
                self._reported,
                self._failed,
                "report",
            )
        self._show(next((key for key in ("held", "error", "gap") if key in urgent), ""))

    def _checks_by_itself(self) -> bool:
        files = self._found.files if self._found else 0
        return not self.site.is_mirrored and 0 < files <= MOST_FILES_CHECKED_UNASKED

    def _covers_outside(self) -> bool:
        return self.site.id in self._reports and self._reports[self.site.id].report.outside is not None

    def _reported(self, report: LinkReport) -> None:
        self._reports[self.site.id] = report
        self._show()

    def _failed(self, error: Exception) -> None:
        if isinstance(error, MirrorError):
            self._say("warning", error.headline, error.advice, offer_check=True)
        else:
            self.workspace.show_error(error)

    def _show(self, wanted: str = "") -> None:
        if self._found is None:
            return
        report, current = self._reports.get(self.site.id), self.causes.current_group()
        is_running = self.site.id in self._checking or (self._checks_by_itself() and not report)
        of_links = report.groups if report and not is_running else [invitation(is_running)]
        if self._groups or report or is_running:
            groups = self._groups + (of_links if self._found.files else [])
            self.causes.show_groups(groups, wanted or (current.key if current else ""))
            self._pages.setCurrentWidget(self._splitter)
            return
        self.causes.show_groups([])
        if not self._found.files:
            sentence = self.tr("Broken links, and anything else that needs you, will be listed here {when}.")
            when = (
                self.tr("after the first sync") if self.site.is_mirrored else self.tr("once it has been read")
            )
            self._say("info", self.tr("Nothing has been checked yet"), sentence.format(when=when), False)
        elif self.site.is_mirrored:
            sentence = self.tr(
                "Whatever a sync cannot fetch, finds broken or leaves out will be listed here. "
                "For a closer look at the website’s own links:"
            )
            self._say("good", self.tr("No problems"), sentence, True)
        else:
            self._say("search", self.tr("The links have not been checked yet"), of_links[0].advice, True)

    def _say(self, icon_name: str, headline: str, sentence: str, offer_check: bool) -> None:
        self.empty.tell(icon_name, headline, sentence)
        self.check_button.setVisible(offer_check)
        self._pages.setCurrentWidget(self._card)

    def _show_group(self, group: Group) -> None:
        buttons = {step: self._button(step, group) for step in group.steps}
        self._job_buttons = [made for step, made in buttons.items() if step in _JOBS]
        self.view.show_group(self.site, group, list(buttons.values()))
        self._follow_jobs()

    def _button(self, step: Step, group: Group) -> QPushButton:
        workspace, site = self.workspace, self.site
        if step is Step.REMEDY and group.remedy:
            return button(
                remedy_words(group.remedy), lambda: workspace.remedy_wanted.emit(site.id, group.remedy)
            )
        if step is Step.REVIEW:
            return quiet_button(
                self.tr("Preview the changes"), lambda: workspace.navigate.emit("changes", "")
            )
        again = site.id in self._reports
        steps: dict[Step, tuple[str, Callable[[], object], str]] = {
            Step.SYNC: (self.tr("Sync again"), lambda: workspace.sync(site), "sync"),
            Step.SETTINGS: (
                self.tr("Settings…"),
                lambda: workspace.rules_wanted.emit(site.id),
                "settings",
            ),
            Step.ACCEPT: (self.tr("Accept…"), lambda: self._ask_to_accept(group), "check"),
            Step.FOLLOW: (self.tr("Follow it there"), self._accept, "check"),
            Step.COPY_TOO: (self.tr("Copy these too"), partial(self._copy_too, group), "sync"),
            Step.IGNORE: (self.tr("Ignore"), partial(self._ignore, group, True), ""),
            Step.HEED: (self.tr("Stop ignoring"), partial(self._ignore, group, False), ""),
            Step.DISMISS: (self.tr("Dismiss"), self._dismiss, "close"),
            Step.OPEN_KEPT: (self.tr("Open the folder"), self._open_kept, "folder"),
            Step.CHECK_LINKS: (
                self.tr("Check again") if again else self.tr("Check now"),
                self._check_links,
                "",
            ),
            Step.CHECK_OUTSIDE: (self.tr("Ask the other sites"), partial(self._check_links, True), "globe"),
            Step.EXPORT: (self.tr("Save as CSV…"), self._ask_where_to_export, "save"),
            Step.TRAVEL: (self.tr("Compare with the live site…"), self._compare, "travel"),
        }
        return button(*steps[step])

    def _follow_jobs(self) -> None:
        for each in self._job_buttons:
            each.setEnabled(not self.workspace.is_busy(self.site))

    def _ask_to_accept(self, group: Group) -> None:
        confirm(
            self,
            self.tr("Put these changes into the copy?"),
            self.tr("{effects}. The copy as it is now stays in History.").format(effects=group.items_title),
            self.tr("Accept"),
            self._accept,
        )

    def _accept(self) -> None:
        from mirror_gui.app.syncing import accept_held  # the tab opens without the engine

        app, site = self.workspace.app, self.site
        self.workspace.start(site, self.tr("Accepting"), lambda monitor: accept_held(app, site, monitor))

    def _copy_too(self, group: Group) -> None:
        assert group.problem
        sites, kind = self.workspace.app.sites, group.problem.cause
        rules = sites.get(self.site.id).rules
        site = sites.update(self.site.id, rules=replace(rules, views=tuple(sorted({*rules.views, kind}))))
        self.workspace.site_changed.emit(site.id)
        self.workspace.sync(site)

    def _ignore(self, group: Group, is_ignored: bool) -> None:
        workspace, site, problem = self.workspace, self.site, group.problem
        assert problem
        workspace.query(
            self,
            lambda _: ignore_problem(workspace.app, site, problem, is_ignored),
            lambda _: workspace.site_changed.emit(site.id),
            key="ignore",
        )

    def _dismiss(self) -> None:
        from mirror_gui.app.syncing import dismiss_held

        app, site = self.workspace.app, self.site
        self.workspace.start(site, self.tr("Dismissing"), lambda monitor: dismiss_held(app, site, monitor))

    def _compare(self) -> None:
        from mirror_gui.ui.travel import TravelDialog

        TravelDialog(self.workspace, self.site, self.window()).open()

    def _open_kept(self) -> None:
        if self._found and self._found.kept_in:
            self.workspace.open_path(self._found.kept_in)

    def _check_links(self, asks_outside: bool = False) -> None:
        """Makes the link report as a job, for the header's progress and Cancel."""
        app, site = self.workspace.app, self.site
        outside = Outside.ASK if asks_outside or self._covers_outside() else Outside.NO
        task = self.workspace.start(
            site, self.tr("Checking links"), lambda monitor: link_report(app, site, monitor, outside)
        )

        def ended() -> None:
            self._checking.discard(site.id)
            if task.error is None:
                self._reports[site.id] = task.result
            if site.id == self._site_id:
                self._show(OUTSIDE_KEY if asks_outside else REPORT_KEY)

        task.finished.connect(ended)
        self._checking.add(site.id)
        self._show(REPORT_KEY)

    def _ask_where_to_export(self) -> None:
        app, site, report = self.workspace.app, self.site, self._reports[self.site.id].report

        def save(file: Path, monitor: Monitor) -> Path:
            export_report(app, site, report, file, monitor, overwrite=True)  # the dialog has asked
            return file

        def start(file: Path) -> None:
            self.workspace.start(site, self.tr("Saving the report"), partial(save, file), self._saved)

        choose_where_to_save(self, self.tr("Save the link report"), file_name(site), start)

    def _saved(self, file: Path) -> None:
        actions = [
            (self.tr("Open"), lambda: self.workspace.open_path(file)),
            (self.tr("OK"), self.banner.hide),
        ]
        self.banner.tell("good", self.tr("The report is saved as {name}.").format(name=file.name), actions)
