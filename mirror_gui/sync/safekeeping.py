"""Making sure that whatever is about to be replaced or removed can be brought back."""

import os
from datetime import datetime
from pathlib import Path

from mirror_gui.errors import MirrorError
from mirror_gui.store.content import ContentLost
from mirror_gui.store.disk import digest_of
from mirror_gui.store.records import FileRecord
from mirror_gui.store.site_store import KEPT_ASIDE
from mirror_gui.sync.job import Job


def ensure_stored(job: Job, record: FileRecord) -> bool:
    """A copy that was taken over is the only place that has its files, until they are needed here."""
    content = job.store.content
    if content.is_whole(record.digest):
        return True
    temporary = content.temporary_file()
    try:
        job.destination.fetch(record.path, temporary)
        if temporary.is_symlink() or digest_of(temporary) != record.digest:
            return False
        content.take(temporary, record.digest)
        return True
    except MirrorError:
        return False
    finally:
        temporary.unlink(missing_ok=True)


def published_bytes(job: Job, record: FileRecord) -> bytes | None:
    try:
        return job.store.content.read(record.digest)
    except ContentLost:
        return job.store.content.read(record.digest) if ensure_stored(job, record) else None


def keep_aside(job: Job, paths: list[str]) -> Path:
    """Copies files that someone else made or edited to a new folder, which is never thinned."""
    moment = datetime.fromtimestamp(job.clock()).strftime("%Y-%m-%d %H.%M.%S")
    folder, number = job.store.folder / KEPT_ASIDE / moment, 1
    while folder.exists():
        number += 1
        folder = folder.with_name(f"{moment} ({number})")
    for done, path in enumerate(paths):
        job.monitor.report("Keeping edited files aside", done, len(paths))
        target = folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        job.destination.fetch(path, target)
        if not target.is_symlink():
            with target.open("rb+") as stream:
                os.fsync(stream.fileno())
    return folder
