"""Why a copy may not show its site although every file of it is whole: it is blank, or most is left out."""

from dataclasses import replace

from mirror_gui.app.absent_pages import Absence, absent_pages
from mirror_gui.app.app import App
from mirror_gui.app.status import gap_settings_of, status_of, update_status
from mirror_gui.errors import Remedy
from mirror_gui.links.addresses import host_of, is_web, path_of, resolve, split_fragment
from mirror_gui.links.charsets import UTF8
from mirror_gui.links.diff.likeness import Page
from mirror_gui.links.names import START_PAGE
from mirror_gui.links.page_outline import PageOutline, looks_empty, outline_of
from mirror_gui.links.types import Original
from mirror_gui.model.files import FileRecord
from mirror_gui.model.gap import Gap, GapKind
from mirror_gui.model.offline_check import FAILING
from mirror_gui.model.reasons import Fault
from mirror_gui.model.recording import Result
from mirror_gui.model.report import Report
from mirror_gui.model.site import Site
from mirror_gui.store.content import ContentLost
from mirror_gui.store.nodes import Status
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site_store import SiteStore
from mirror_gui.sync.redirect_chains import is_sign_in_address
from mirror_gui.sync.rules import Rulebook
from mirror_gui.words import counted

_SAMPLE = 12  # pages
_LARGEST_BYTES = 3_000_000
_MOST_FORWARDS = 5
_MOST_SIGN_IN_LETTERS = 500  # a page that says more has the form in a corner
_MOST_DOORWAY_LETTERS = 80
_MOST_PAGES_BESIDE_SIGN_IN = 8  # such as terms, help and "forgot your password"
_MOST_DRIFT = 0.02  # of the number of pages
_MOST_STORED_ADDRESSES = 1000  # the status has to stay quick to read


_SIGN_IN = "Sign in to the site, then sync again."
_ABSENCE_WORDS: dict[Absence, tuple[str, Remedy | None]] = {
    Absence.ROBOTS: (
        "The site asks programs to leave them alone. If it is yours, you can copy them all the same.",
        Remedy.IGNORE_ROBOTS,
    ),
    Absence.SIGN_IN: (f"They need a sign-in. {_SIGN_IN}", Remedy.SIGN_IN),
    Absence.REFUSED: (
        "The server refused them. Sign in if they need that, or ask the site’s owner to let Site Mirror in.",
        Remedy.SIGN_IN,
    ),
    Absence.CUT_OFF: (
        "They seemed endless, or too many for one copy. Add the ones you need under “What to copy”.",
        None,
    ),
    Absence.FAILED: ("They could not be fetched. Sync again in a while.", None),
}
_STYLE_ABSENCES: dict[str, Absence] = {
    Fault.ROBOTS: Absence.ROBOTS,
    Fault.SIGN_IN: Absence.SIGN_IN,
    Fault.FORBIDDEN: Absence.REFUSED,
}


def gap_in_copy(app: App, site: Site) -> Gap | None:
    """The worst one, judged from the store with no request."""
    if not site.is_mirrored:
        return None
    with app.reading(site) as store:
        return _Copy(site, store).gap()


def known_gap(app: App, site: Site) -> Gap | None:
    """The gap in the site's status. A copy that was not judged under these settings is judged now."""
    status = status_of(app, site)
    return status.gap if status.knows_gap(site) or not status.synced_at else _judge(app, site)


def note_gap(app: App, site: Site, report: Report) -> None:
    """Brings the status's gap, and what it says of the recordings, up to date after a job.

    Judging reads the whole index. A gap concerns the start page or most pages, so other changes are only
    added up until they could matter.
    """
    status = status_of(app, site)
    troubled = sum(len(problem.items) for problem in report.problems)
    drift = status.gap_drift + len(report.changes) + abs(troubled - status.troubled)
    may_differ = drift > (0 if status.gap else report.pages * _MOST_DRIFT)
    is_start_changed = any(change.record.path == START_PAGE for change in report.changes)
    if report.thorough or may_differ or is_start_changed or not status.knows_gap(site):
        _judge(app, site)
        drift = 0
    with app.reading(site) as store:
        failing = sum(each.result in FAILING for each in store.recordings.by_key.values())
        needs_search = store.recordings.need_the_copys_search()
    update_status(app, site, gap_drift=drift, troubled=troubled, failing=failing, needs_search=needs_search)


def _judge(app: App, site: Site) -> Gap | None:
    if gap := gap_in_copy(app, site):
        gap = replace(gap, addresses=gap.addresses[:_MOST_STORED_ADDRESSES])
    update_status(app, site, gap=gap, gap_settings=gap_settings_of(site))
    return gap


class _Copy:
    """Goes by the published files, since the shadow index is ahead of them after a check or a held run."""

    def __init__(self, site: Site, store: SiteStore) -> None:
        self._site, self._store = site, store
        self._index = ShadowIndex(store.database)
        self._rulebook = Rulebook(site.scope, site.rules)
        self._files = store.ledger.published()
        self._pages = {record.address: record for record in self._files.values() if record.is_page}

    def gap(self) -> Gap | None:
        if not self._pages:
            return None
        first = self._files.get("index.html")
        start = first if first and first.is_page else self._pages.get(self._store.state.start_page)
        records = list(self._pages.values())
        sample = {each.address: self._outline(each) for each in records[:: -(-len(records) // _SAMPLE)]}
        return (
            (self._at_the_start(start) if start else None)
            or self._blank_pages(sample)
            or self._block_pages(sample)
            or self._pages_left_out(sample)
            or self._unstyled_pages(sample)
        )

    def _at_the_start(self, start: FileRecord) -> Gap | None:
        page = self._outline(start)
        for _ in range(_MOST_FORWARDS):
            if not (page.forwards_to and (target := self._key_of(start.address, page, page.forwards_to))):
                break
            if not (onward := self._file_at(target)):
                return self._forwards_out(target)
            start, page = onward, self._outline(onward)
        is_only_a_form = page.asks_for_password and len(page.main.text) <= _MOST_SIGN_IN_LETTERS
        if is_only_a_form and (
            len(self._pages) <= _MOST_PAGES_BESIDE_SIGN_IN or is_sign_in_address(start.address)
        ):
            headline = "The copy’s start page is only a sign-in form."
            return Gap(GapKind.SIGN_IN_FORM, headline, _SIGN_IN, Remedy.SIGN_IN, (start.address,))
        return self._blank([start.address]) if looks_empty(page) else None

    def _forwards_out(self, target: str) -> Gap:
        shown = host_of(target) + path_of(target).rstrip("/")  # its query may hold a token
        headline = f"The start page only leads on to {shown}, which is not in the copy."
        if is_sign_in_address(target):
            return Gap(GapKind.FORWARDS, headline, _SIGN_IN, Remedy.SIGN_IN)
        if self._state_of(target)[1] == Fault.ROBOTS:
            advice = "The site asks programs to leave that alone. If it is yours, you can copy it anyway."
            return Gap(GapKind.FORWARDS, headline, advice, Remedy.IGNORE_ROBOTS)
        return Gap(GapKind.FORWARDS, headline, "If the site is at that address, add that as a site instead.")

    def _blank_pages(self, sample: dict[str, PageOutline]) -> Gap | None:
        blank = [address for address, page in sample.items() if looks_empty(page)]
        return self._blank(blank) if 2 * len(blank) > len(sample) else None

    def _blank(self, addresses: list[str]) -> Gap:
        recordings, remedy = [*map(self._store.recordings.by_key.get, addresses)], None
        if fault := self._store.state.browser_fault:
            advice = f"{fault} Pages that scripts build cannot be copied without it. Sync again."
        elif not any(each.uses_runtime or each.shown for each in self._pages.values()):
            advice = "Scripts build them, and they have not been opened in the browser yet. Sync the site."
        elif not all(recordings) and not self._site.browser:
            advice = "Not all of them were opened in the browser. Opening every page is slower, and may help."
            remedy = Remedy.BROWSER
        elif any(each is None or each.result is Result.UNCHECKED for each in recordings):
            advice = "Scripts build them, and not all have been seen in the browser yet. Sync again."
        else:
            advice = (
                "They showed next to nothing in the browser too. They may need a sign-in, or answers from "
                "the server that no copy can hold."
            )
        return Gap(GapKind.BLANK, "Pages in the copy look empty.", advice, remedy, tuple(addresses))

    def _block_pages(self, sample: dict[str, PageOutline]) -> Gap | None:
        if not (gist := self._store.state.block_page):
            return None
        blocked = [address for address in sample if self._gist(self._pages[address]) == gist]
        if 2 * len(blocked) <= len(sample):
            return None
        headline = "The copy holds only a short notice, which looks like a firewall’s or a maintenance page."
        advice = "Sync again in a while, or ask the site’s owner to let Site Mirror in."
        return Gap(GapKind.BLOCKED, headline, advice, Remedy.ACCEPT_REPLIES, tuple(blocked))

    def _pages_left_out(self, sample: dict[str, PageOutline]) -> Gap | None:
        absent = absent_pages(self._index, self._rulebook, self._pages)
        chosen, outside = absent.pop(Absence.CHOSEN, []), absent.pop(Absence.OUTSIDE_SECTION, [])
        addresses = tuple(address for each in absent.values() for address in each)
        # The whole site may lie behind the one link of a page that says next to nothing.
        is_doorway = len(self._pages) == 1 and all(
            len(page.main.text) <= _MOST_DOORWAY_LETTERS for page in sample.values()
        )
        if len(addresses) > (0 if is_doorway else len(self._pages)):
            headline = (
                f"The copy has only {counted(len(self._pages), 'page')} of the site, "
                f"and lacks at least {len(addresses):,}."
            )
            advice, remedy = _ABSENCE_WORDS[max(absent, key=lambda cause: len(absent[cause]))]
            return Gap(GapKind.PAGES_LEFT_OUT, headline, advice, remedy, addresses)
        if len(self._pages) == 1 < len(outside) and not chosen:
            scope = self._site.scope
            headline = f"The copy has only 1 page: the others that it links to lie outside {scope.section}."
            advice = f"To have them too, add {scope.origin}/ as a site instead."
            return Gap(GapKind.PAGES_LEFT_OUT, headline, advice, None, tuple(outside))
        return None

    def _unstyled_pages(self, sample: dict[str, PageOutline]) -> Gap | None:
        losses = [lost for address, page in sample.items() if (lost := self._lost_styles(address, page))]
        if 2 * len(losses) <= len(sample):
            return None
        lost = {key: reason for each in losses for key, reason in each.items()}
        headline = "The site’s style sheets are not in the copy, so its pages do not look as they should."
        absence = next((_STYLE_ABSENCES[each] for each in lost.values() if each in _STYLE_ABSENCES), None)
        return Gap(GapKind.UNSTYLED, headline, *_ABSENCE_WORDS[absence or Absence.FAILED], tuple(lost))

    def _lost_styles(self, address: str, page: PageOutline) -> dict[str, str]:
        """Address → reason, if most of its style sheets were kept out. A font service's alone do no harm."""
        keys = {key for each in page.style_sheets if (key := self._key_of(address, page, each))}
        states = {key: self._state_of(key) for key in keys if not self._file_at(key)}
        lost = {
            key: reason
            for key, (status, reason) in sorted(states.items())
            if (status == Status.FAILED or reason in _STYLE_ABSENCES)
            and (self._rulebook.is_own_host(key) or not page.has_own_styles)
        }
        return lost if len(lost) > len(keys) - len(states) else {}

    def _outline(self, record: FileRecord) -> PageOutline:
        return (
            outline_of(data, UTF8 if record.shown else record.charset)
            if (data := self._original(record))
            else PageOutline()
        )

    def _gist(self, record: FileRecord) -> str:
        return Page(Original(self._original(record), record.media_type, record.charset, record.address)).gist

    def _original(self, record: FileRecord) -> bytes:
        """Empty, which shows no gap, for a page that cannot be read or is plainly not empty."""
        if not (record.is_page and record.original) or record.size > _LARGEST_BYTES:
            return b""
        try:
            return self._store.content.read(record.shown or record.original)
        except ContentLost:
            return b""

    def _key_of(self, address: str, page: PageOutline, written: str) -> str:
        url = resolve(resolve(address, page.base) or address, written) or ""
        return self._rulebook.key_of(split_fragment(url)[0]) if is_web(url) else ""

    def _file_at(self, key: str) -> FileRecord | None:
        known = self._index.address(key)
        return self._pages.get(key) or (self._files.get(known.path) if known and known.path else None)

    def _state_of(self, key: str) -> tuple[Status, str]:
        known = self._index.address(key)
        return (known.status, known.reason) if known else (Status.NEW, "")
