"""What a site has to tell the user, with the buttons that deal with it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

from mirror_gui.app.schedule import is_automatic
from mirror_gui.errors import MirrorError, Outcome, Remedy
from mirror_gui.model.gap import Gap
from mirror_gui.model.site import Pause, Site
from mirror_gui.ui import wording
from mirror_gui.ui.background.messages import Messages
from mirror_gui.ui.background.sample import Sample
from mirror_gui.ui.background.site_states import SiteStates
from mirror_gui.ui.frame.actions import SiteActions
from mirror_gui.ui.widgets.controls import OnClick
from mirror_gui.ui.widgets.dialogs import tell
from mirror_gui.ui.widgets.notices import Banner, Tone
from mirror_gui.ui.wording import remedy_words

_MOST_NOTICES = 2


@dataclass(frozen=True)
class _Note:
    tone: Tone
    text: str
    actions: list[tuple[str, OnClick]]
    icon_name: str = ""


class SiteBanner(Banner):
    """Shows the most important note. The next one shows when that is dealt with."""

    def __init__(self, states: SiteStates, actions: SiteActions, messages: Messages, sample: Sample) -> None:
        super().__init__()
        self._states = states
        self._workspace = states.workspace
        self._actions = actions
        self._messages = messages
        self._sample = sample
        self._shown: object = None
        self._open_tab = ""  # A banner that only leads to a tab gives way to it.

    def show_site(self, site: Site, open_tab: str) -> None:
        self._open_tab = open_tab
        troubles = self._troubles(site) if site.is_mirrored else self._folder_troubles(site)
        note = next(chain(troubles, self._news(site)), None)
        # Another banner answers what the user has just done.
        if any(each.isVisible() for each in self.window().findChildren(Banner) if each is not self):
            note = None
        shown = note and (site, note.text, [words for words, _ in note.actions])
        if shown != self._shown:  # New buttons would lose the keyboard's focus.
            self._shown = shown
            if note:
                self.tell(note.tone, note.text, note.actions, note.icon_name)
            else:
                self.hide()

    def _troubles(self, site: Site) -> Iterator[_Note]:
        status, actions = self._states.status(site), self._actions
        if self._workspace.is_busy(site):
            return
        if self._sample.error and self._sample.is_sample(site):
            yield _Note("bad", str(self._sample.error), [(self.tr("Try again"), self._sample.resume)])
        elif site.paused_by is Pause.RESTORE:  # It matters more than the error of an earlier sync.
            yield _Note(
                "info", site.pause_notice, [(self.tr("Resume"), partial(actions.resume, site))], "pause"
            )
        elif status.error and (status.outcome is not Outcome.OFFLINE or not status.synced_at):
            yield self._error(site, status.error, bool(status.synced_at))
        if status.held and self._open_tab != "problems":
            decide = (self.tr("Review and decide"), partial(self._workspace.navigate.emit, "problems", ""))
            yield _Note("warning", status.held, [decide])
        gap = self._states.gaps.of(site)
        if gap and not self._states.gaps.is_ignored(site) and self._open_tab != "problems":
            yield self._gap(site, gap)
        if site.paused:
            resume = (self.tr("Resume"), partial(actions.resume, site))
            yield _Note("info", site.pause_notice, [resume], "pause")
        elif self._states.paused and is_automatic(site):
            resume = (self.tr("Resume"), partial(self._states.set_paused, False))
            yield _Note("info", self.tr("Automatic sync is paused for all sites."), [resume], "pause")

    def _gap(self, site: Site, gap: Gap) -> _Note:
        buttons: list[tuple[str, OnClick]] = []
        if gap.remedy:
            buttons.append((remedy_words(gap.remedy), partial(self._actions.remedy, site, gap.remedy)))
        buttons.append(
            (
                self.tr("No, thanks") if gap.remedy else self.tr("Ignore"),
                partial(self._states.gaps.ignore, site),
            )
        )
        return _Note("warning", f"{gap.headline} {gap.advice}", buttons)

    def _error(self, site: Site, error: MirrorError, has_copy: bool) -> _Note:
        safe = self.tr("Your copy is safe.") if has_copy and error.remedy is not Remedy.REBUILD else ""
        buttons: list[tuple[str, OnClick]] = []
        if error.remedy and (words := remedy_words(error.remedy)):
            buttons.append((words, partial(self._actions.remedy, site, error.remedy)))
        if error.remedy in (Remedy.ADOPT, Remedy.REBUILD, Remedy.FOLLOW_COPY):
            buttons.append((self.tr("Other folder…"), partial(self._actions.edit, site)))
        elif error.detail:
            buttons.append((self.tr("Details"), partial(self._workspace.show_error, error)))
        text = " ".join(filter(None, (error.headline, safe, error.advice)))
        return _Note("warning" if error.remedy else "bad", text, buttons)

    def _folder_troubles(self, site: Site) -> Iterator[_Note]:
        news = self._states.folder_news.get(site.id)
        if news and news.error:
            yield _Note("bad", str(news.error), [])
        elif news and news.noticed and self._open_tab != "move":
            words = self.tr("Something was moved outside Site Mirror, so links to it may be broken.")
            yield _Note(
                "warning",
                words,
                [(self.tr("Repair links"), partial(self._workspace.navigate.emit, "move", ""))],
            )

    def _news(self, site: Site) -> Iterator[_Note]:
        if unread := self._messages.unread(site):
            buttons: list[tuple[str, OnClick]] = []
            kept = self._workspace.app.kept_aside_folder(site)
            if any(str(kept) in notice for notice in unread):
                buttons.append((self.tr("Show kept files"), partial(self._workspace.open_path, kept)))
            if len(unread) > _MOST_NOTICES:
                buttons.append((self.tr("Read all"), partial(tell, self, "info", site.name, *unread)))
            buttons.append((self.tr("Dismiss"), partial(self._messages.dismiss, site)))
            long_path = re.compile(rf" in {re.escape(str(kept))}.*?(?= before)")  # The button leads there.
            yield _Note("info", long_path.sub("", "\n".join(unread[-_MOST_NOTICES:])), buttons)
        if self._sample.is_sample(site) and self._states.status(site).synced_at:
            if edit := self._sample.unsynced_edit:
                yield _Note(
                    "good", wording.joined(edit, self.tr("Click Sync to bring that into your copy.")), []
                )
            else:
                words = self.tr(
                    "This sample site runs on your computer. Edit it, then sync to see what changed."
                )
                yield _Note("info", words, [(self.tr("Edit the sample"), self._sample.edit)])
