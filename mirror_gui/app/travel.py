"""Ready to travel: one verdict on a copy, from the files that are really on this disk."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from mirror_gui.app.app import App
from mirror_gui.app.gaps import gap_in_copy
from mirror_gui.app.offline_check import offline_check, recorded_pages
from mirror_gui.app.offline_forms import OfflineForms
from mirror_gui.app.status import status_of
from mirror_gui.app.syncing import SyncOptions, sync_site, verify_copy
from mirror_gui.destinations.backends import place_at
from mirror_gui.destinations.folder import FolderDestination
from mirror_gui.errors import BusyError, MirrorError, OfflineError, Outcome, Remedy, UsageError
from mirror_gui.links.addresses import split_fragment
from mirror_gui.links.copy_links import Need, offline_needs
from mirror_gui.links.forms import Form, forms_in
from mirror_gui.links.media import has_links
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES
from mirror_gui.model.files import FileRecord
from mirror_gui.model.gap import Gap
from mirror_gui.model.offline_check import OfflineCheck, PageFault
from mirror_gui.model.reasons import Fault
from mirror_gui.model.site import CopyIsRestored, Site
from mirror_gui.progress import Monitor
from mirror_gui.store.content import ContentStore
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.sync.rules import Rulebook
from mirror_gui.words import counted, named
from mirror_gui.workers import parallel_map


class Verdict(StrEnum):
    READY = "ready"
    WORKS = "works"  # whole and on this disk, but not known to be up to date, or not all tried
    NOT_READY = "not-ready"


class Flaw(StrEnum):
    """Why a file of the copy would not open, or not be right."""

    MISSING = "missing"
    DAMAGED = "damaged"
    ONLINE_ONLY = "online-only"


class Shortfall(NamedTuple):
    """Something about one file that will not work away from the internet."""

    kind: Flaw | Need
    path: str
    title: str
    addresses: tuple[str, ...] = ()
    on_site_too: bool = False  # the live site lacks them as well; only the first file to name them is given


class Reason(NamedTuple):
    headline: str
    advice: str = ""
    remedy: Remedy | None = None
    is_in_problems: bool = False  # the site's problems say more


@dataclass(frozen=True, slots=True)
class Readiness:
    verdict: Verdict
    reason: Reason | None  # why it is not simply ready
    offline: bool = False
    synced_at: float = 0
    files: int = 0  # these three: found whole on this disk
    pages: int = 0
    size: int = 0
    repaired: int = 0
    shortfalls: tuple[Shortfall, ...] = ()  # flaws first, then by path
    gap: Gap | None = None
    not_checked: tuple[str, ...] = ()
    is_up_to_date: bool = False
    check: OfflineCheck = field(default_factory=OfflineCheck)


class _Inspection(NamedTuple):
    whole: list[FileRecord]
    flaws: list[Shortfall]
    needs: list[Shortfall]
    check: OfflineCheck


_TO_TAKE_ALONG = (
    "To take it along, keep the copy in a folder on this computer, such as your Dropbox folder. "
    "You can change that in the site’s settings."
)
_ONLINE_ONLY = Reason(
    "Some files of the copy are online-only: their names are on this computer, but their contents are not.",
    "Right-click the copy’s folder and choose “Make available offline” (Dropbox) or “Always keep on this "
    "device” (OneDrive). When that has finished, check again.",
)
_RESTORED = Reason(
    "The copy is an earlier version that was restored, so it was not synced.",
    "Sync the site if you want today’s version instead.",
)
_TRY_BY_HAND = "Check again, or open the copy with no internet and try it before you rely on it."


def check_readiness(app: App, site: Site, monitor: Monitor) -> Readiness:
    """Syncs thoroughly if it can, puts back what is missing or damaged, and judges what is then there."""
    site = app.sites.get(site.id)
    if not site.is_mirrored:
        raise UsageError(f"“{site.name}” is a site folder.", "Only a mirrored site has a copy to take along.")
    place = place_at(site.folder)
    if (folder := place.local_folder) is None:
        headline = f"This copy is kept only in {place.service}, not on this computer."
        return Readiness(Verdict.NOT_READY, Reason(headline, _TO_TAKE_ALONG))
    behind, offline, repaired = _bring_up_to_date(app, site, monitor)
    disk = FolderDestination(folder)
    found, obstacle = _inspect(app, site, disk, monitor), None
    if any(flaw.kind is not Flaw.ONLINE_ONLY for flaw in found.flaws):
        try:
            repaired += len(verify_copy(app, site, monitor).published.put_back)
        except MirrorError as error:
            obstacle = _reason_of(error)
        found = _inspect(app, site, disk, monitor)
    check = found.check
    doubt = behind or (Reason(check.obstacle, _TRY_BY_HAND) if check.obstacle else None)
    facts = Readiness(
        Verdict.WORKS if doubt else Verdict.READY,
        doubt,
        offline,
        status_of(app, site).synced_at,
        len(found.whole),
        sum(record.is_page for record in found.whole),
        sum(record.size for record in found.whole),
        repaired,
        (*found.flaws, *found.needs),
        not_checked=(*_too_large(found.whole), *check.not_checked),
        is_up_to_date=not behind,
        check=check,
    )
    if found.flaws or not found.whole:
        return replace(facts, verdict=Verdict.NOT_READY, reason=obstacle or _why_not(found.flaws, behind))
    if gap := gap_in_copy(app, site):
        reason = Reason(gap.headline, gap.advice, gap.remedy, is_in_problems=True)
        return replace(facts, verdict=Verdict.NOT_READY, reason=reason, gap=gap)
    if check.failing:
        return replace(facts, verdict=Verdict.NOT_READY, reason=_why_failing(check.failing))
    return facts


def _too_large(files: list[FileRecord]) -> list[str]:
    large = sum(record.is_page and record.size > LARGEST_SCANNED_BYTES for record in files)
    return [f"the links and pictures of {counted(large, 'page')} too large to read"] if large else []


def _why_failing(pages: tuple[PageFault, ...]) -> Reason:
    names = named([each.title or each.path for each in pages], 3)
    verb = "does not work offline as it does" if len(pages) == 1 else "do not work offline as they do"
    advice = "If you can do without what fails, the rest of the copy can go with you."
    return Reason(f"{counted(len(pages), 'page')} {verb} on the site: {names}.", advice)


def _bring_up_to_date(app: App, site: Site, monitor: Monitor) -> tuple[Reason | None, bool, int]:
    """Why the copy may be behind the site, whether that is for want of a network, and the files put back."""
    try:
        report = sync_site(app, site, monitor, SyncOptions(thorough=True))
    except CopyIsRestored:
        return _RESTORED, False, 0
    except BusyError:
        raise
    except OfflineError:
        advice = "If you can get online before you leave, check again."
        return Reason("There is no internet, so the site could not be asked for changes.", advice), True, 0
    except MirrorError as error:
        return _reason_of(error), False, 0
    behind = None
    if report.outcome is Outcome.HELD:
        behind = Reason("The last sync is held, so the copy is as it was.", report.held, is_in_problems=True)
    elif report.outcome is not Outcome.DONE:
        behind = Reason(
            "Some files could not be brought up to date.", "Try again later.", is_in_problems=True
        )
    return behind, False, len(report.published.put_back)


def _why_not(flaws: list[Shortfall], behind: Reason | None) -> Reason:
    if not flaws:
        cause = behind or Reason("Sync the site to make one.")
        return Reason("There is no copy yet.", f"{cause.headline} {cause.advice}".strip(), cause.remedy)
    if all(flaw.kind is Flaw.ONLINE_ONLY for flaw in flaws):
        return _ONLINE_ONLY
    advice = "Close any program that has them open, get online, and check again."
    return Reason("Some files of the copy are missing or damaged, and could not be put back.", advice)


def _reason_of(error: MirrorError) -> Reason:
    return Reason(error.headline, error.advice, error.remedy)


def _inspect(app: App, site: Site, disk: FolderDestination, monitor: Monitor) -> _Inspection:
    step = "Checking the files on this computer"
    with app.locked(site) as store:
        monitor.report(step)
        published = store.ledger.published()
        result = _Inspection([], [], [], offline_check(site, store, published))
        answered = OfflineForms(site, store, published)
        requests = {page.path: each.online for page, each in recorded_pages(site, store, published)}
        there = disk.survey(list(published))
        readable = []
        for path, record in sorted(published.items()):
            if path not in there or there[path].online_only:  # reading a placeholder would download it
                flaw = Flaw.ONLINE_ONLY if path in there else Flaw.MISSING
                result.flaws.append(Shortfall(flaw, path, record.title))
            else:
                readable.append(record)
        work = partial(_needs_of, disk, store.content)
        answers = parallel_map(work, readable, lambda each: min(each.size, LARGEST_SCANNED_BYTES), monitor)
        for done, (record, answer) in enumerate(zip(readable, answers, strict=True), 1):
            monitor.report(step, done, len(readable))
            if answer is None:
                result.flaws.append(Shortfall(Flaw.DAMAGED, record.path, record.title))
                continue
            result.whole.append(record)
            needs, forms = answer
            needs[Need.REQUEST] = tuple(dict.fromkeys(requests.get(record.path, ())))
            unanswered = (form.action for form in forms if not answered.answers(form, record))
            needs[Need.FORM] = tuple(dict.fromkeys(unanswered))
            result.needs.extend(
                Shortfall(need, record.path, record.title, needs[need]) for need in Need if needs.get(need)
            )
        troubled = ShadowIndex(store.database).troubled()
    gone = {each.address for each in troubled if each.reason == Fault.NOT_FOUND}
    return result._replace(needs=list(_with_gone_once(result.needs, gone, Rulebook(site.scope, site.rules))))


def _with_gone_once(needs: list[Shortfall], gone: set[str], rulebook: Rulebook) -> Iterator[Shortfall]:
    """What the live site lacks too is one fault of the site, however many pages name it."""
    listed: set[str] = set()
    for each in needs:
        fetched = each.addresses if gone and each.kind not in (Need.FORM, Need.REQUEST) else ()
        dead = {at: key for at in fetched if (key := rulebook.key_of(split_fragment(at)[0])) in gone}
        if others := tuple(address for address in each.addresses if address not in dead):
            yield each._replace(addresses=others)
        if new := {key: address for address, key in dead.items() if key not in listed}:
            listed.update(new)
            yield each._replace(addresses=tuple(new.values()), on_site_too=True)


def _needs_of(
    disk: FolderDestination, content: ContentStore, record: FileRecord
) -> tuple[dict[Need, tuple[str, ...]], list[Form]] | None:
    """What a file needs from elsewhere, and its forms. None if it is not as published, or unreadable."""
    try:
        if not disk.holds(record.path, record.digest, content.file(record.digest)):
            return None
        if not (record.address and has_links(record.media_type)) or record.size > LARGEST_SCANNED_BYTES:
            return {}, []
        data = disk.read(record.path)
    except MirrorError:
        return None
    if data is None:
        return None
    return offline_needs(data, record.media_type), forms_in(data, record.media_type) if record.is_page else []
