"""Making sure that whatever is about to be replaced or removed can be brought back."""

import os
from datetime import datetime
from pathlib import Path

from mirror_gui.disk import digest_of, discard, replacing
from mirror_gui.errors import MirrorError
from mirror_gui.local_paths import without_length_limit
from mirror_gui.model.files import FileRecord
from mirror_gui.store.content import ContentLost
from mirror_gui.store.site_store import KEPT_ASIDE, SiteStore
from mirror_gui.sync.job import Job
from mirror_gui.words import named


def ensure_stored(job: Job, record: FileRecord) -> bool:
    """Whether the store has the file, after fetching it if need be from a copy that was taken over."""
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
        discard(temporary)


def published_bytes(job: Job, record: FileRecord) -> bytes | None:
    try:
        return job.store.content.read(record.digest)
    except ContentLost:
        return job.store.content.read(record.digest) if ensure_stored(job, record) else None


def keep_aside(job: Job, paths: list[str], folder: Path | None = None) -> Path:
    """Copies files that someone else made or edited to `folder` or a new one, which is never thinned."""
    folder = folder or _new_folder(job)
    for done, path in enumerate(paths):
        job.monitor.report("Keeping edited files aside", done, len(paths))
        target = without_length_limit(folder) / path
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as temporary:
            job.destination.fetch(path, temporary)
        if not target.is_symlink():
            with target.open("rb+") as stream:
                os.fsync(stream.fileno())
    untold = job.store.state.kept_untold
    job.store.state.kept_untold = untold | {folder.name: sorted({*untold.get(folder.name, ()), *paths})}
    return folder


def untold_notices(store: SiteStore, but: Path | None = None) -> list[str]:
    """Says, once, what was kept aside by a move or by a run that was stopped. The caller tells of `but`."""
    untold = {store.folder / KEPT_ASIDE / name: paths for name, paths in store.state.kept_untold.items()}
    if untold:
        store.state.kept_untold = {}
        store.database.commit()
    return [
        f"Kept aside in {folder} before replacing: {named(paths, 3)}."
        for folder, paths in untold.items()
        if folder != but
    ]


def _new_folder(job: Job) -> Path:
    moment = datetime.fromtimestamp(job.clock()).strftime("%Y-%m-%d %H.%M.%S")
    folder, number = job.store.folder / KEPT_ASIDE / moment, 1
    while folder.exists():
        number += 1
        folder = folder.with_name(f"{moment} ({number})")
    return folder
