"""Reads from a site's recordings how the pages of its copy did in a browser with no network."""

import re
from pathlib import Path

from mirror_gui.links.rewrite.document import Document
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES
from mirror_gui.links.types import Original
from mirror_gui.model.files import FileRecord, Snapshot
from mirror_gui.model.offline_check import FAILING, OfflineCheck, PageFault
from mirror_gui.model.recording import Recording, Result
from mirror_gui.model.site import Pause, Site
from mirror_gui.store.content import ContentLost, ContentStore
from mirror_gui.store.site_store import SiteStore
from mirror_gui.words import counted, named

_SCRIPT_TAG = re.compile(rb"<script", re.IGNORECASE)
_NONE_TRIED = "menus, search and whatever else needs scripts, as no page was tried in a browser"
_NO_CLICKS = (
    "menus and search, as nothing is clicked on a site that you are signed in to. To allow it, tick “Open "
    "menus and tabs while signed in” in the site’s settings, or use --click-signed-in"
)

Recorded = list[tuple[FileRecord, Recording]]


def recorded_pages(site: Site, store: SiteStore, files: Snapshot) -> Recorded:
    """The pages among `files` that have a recording which speaks for them, by path."""
    if site.paused_by is Pause.RESTORE:
        return []
    recordings = store.recordings.by_key
    pages = sorted(each for each in files.values() if each.is_page and each.address in recordings)
    found = [(page, recordings[page.address]) for page in pages]
    if not store.state.unpublished:
        return found
    # A check or a held run may have recorded what the copy does not hold yet.
    originals = {"", *(each.original for each in files.values())}
    return [
        (page, recording)
        for page, recording in found
        if recording.original == page.original and originals.issuperset(recording.scripts.values())
    ]


def offline_check(site: Site, store: SiteStore, files: Snapshot) -> OfflineCheck:
    recorded = recorded_pages(site, store, files)
    faults = [_fault_of(*each, store.content) for each in recorded if each[1].result is not Result.WORKS]
    failing = tuple(each for each in faults if each.result in FAILING)
    untried = tuple(each for each in faults if each.result not in FAILING)
    tried = len(recorded) - len(untried)
    if not (recorded or any(_has_scripts(each, store.content) for each in files.values() if each.is_page)):
        return OfflineCheck()
    obstacle = store.state.browser_fault if site.paused_by is not Pause.RESTORE else ""
    if untried and not obstacle:
        names = named([each.title or each.path for each in untried], 3)
        obstacle = f"{counted(len(untried), 'page')} could not be tried in a browser: {names}."
    if not tried:
        return OfflineCheck(0, (), untried, obstacle or "No page was tried in a browser.", (_NONE_TRIED,))
    not_checked = [f"{counted(len(untried), 'page')} that could not be tried"] if untried else []
    if others := sum(bool(each.uses_runtime or each.shown) for each in files.values()) - len(recorded):
        why = "" if obstacle or store.state.unpublished else ", as one of each kind stands for the rest"
        not_checked.append(f"{counted(others, 'other page')} with scripts{why}")
    _, may_click = store.state.recorder_settings
    return OfflineCheck(
        tried, failing, untried, obstacle, (*not_checked, *([] if may_click else [_NO_CLICKS]))
    )


def _fault_of(page: FileRecord, recording: Recording, content: ContentStore) -> PageFault:
    def picture(digest: str) -> Path | None:
        return content.file(digest) if digest and content.size_of(digest) else None

    fault = (
        "It has not been tried in the copy yet." if recording.result is Result.PENDING else recording.fault
    )
    return PageFault(
        recording.result, page.path, page.title, page.address, fault, *map(picture, recording.pictures)
    )


def _has_scripts(page: FileRecord, content: ContentStore) -> bool:
    """A page that an earlier release fixed, or that was taken over, may have scripts and no runtime."""
    if page.uses_runtime or page.shown or page.size > LARGEST_SCANNED_BYTES:
        return bool(page.uses_runtime or page.shown)
    try:
        data = content.read(page.original or page.digest)
    except ContentLost:
        return True
    original = Original(data, page.media_type, page.charset, page.address)
    return bool(_SCRIPT_TAG.search(data) and Document(original).kind)
