"""Brings pages that were fixed before there was a runtime into today's form, with no false change."""

from mirror_gui.links.diff.text import visible_text
from mirror_gui.links.media import is_script
from mirror_gui.links.rewrite.scripts.page_scripts import FOLDER
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES
from mirror_gui.links.types import Location
from mirror_gui.model.files import FileRecord, Snapshot
from mirror_gui.offline.marks import WAY_BACK, script_tag
from mirror_gui.store.content import ContentLost
from mirror_gui.sync.backups import published_bytes
from mirror_gui.sync.job import Job
from mirror_gui.sync.tasks import FixTask, Stored, TaskContext, fix_file

_OLD_LOADER = f"{FOLDER}loader.js".encode()


def is_only_remade(job: Job, old: FileRecord, new: FileRecord) -> bool:
    """Whether `new` holds what `old` did, and differs only in the scripts that the app adds."""
    if old.original == new.original and abs(new.size - old.size) == len(script_tag(WAY_BACK, new.path)):
        return True
    if is_script(new.media_type):
        return old.original == new.original
    if old.uses_runtime or old.shown or not (new.uses_runtime or new.shown):
        return False
    if old.original == new.original:
        return True
    if not job.store.state.originals_are_snapshots:
        return False
    try:
        before, now = map(job.store.content.read, (old.original, new.shown or new.original))
    except ContentLost:
        return False
    return b"<script" not in before and visible_text(before) == visible_text(now, new.charset)


def with_the_runtime(job: Job, version: Snapshot) -> Snapshot:
    """Fixes again, from their originals, those pages of a version that load the loader which it replaced."""
    known = {
        path: each for path, each in version.items() if each.original and each.size <= LARGEST_SCANNED_BYTES
    }
    if any(each.uses_runtime for each in version.values()):
        return version
    pages = [
        each for each in known.values() if each.is_page and _OLD_LOADER in (published_bytes(job, each) or b"")
    ]
    scripts = [each for each in known.values() if pages and is_script(each.media_type)]
    locations = {key: Location(path) for key, path in job.store.nodes.other_names() if path in version}
    locations |= {each.address: Location(path) for path, each in version.items()}
    stored = {
        each.address: Stored(each.original, each.media_type, each.charset, each.address)
        for each in known.values()
    }
    context, upgraded = TaskContext.of(job.site, job.store.content, job.is_signed_in), dict(version)
    for record in (*pages, *scripts):
        job.monitor.check()
        digest, size = fix_file(
            FixTask(context, stored[record.address], record.path, locations, stored, record.size)
        )
        upgraded[record.path] = record._replace(
            digest=digest, size=size, uses_runtime=record.is_page, remade_from=record.digest
        )
    return upgraded
