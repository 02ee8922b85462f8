"""A copy as one ZIP file, for a USB stick or an e-mail."""

import os
import re
import stat
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

from mirror_gui.app.app import App
from mirror_gui.destinations.backends import destination_at
from mirror_gui.disk import disk_error, replacing
from mirror_gui.errors import MirrorError, Remedy, UsageError
from mirror_gui.links.names import START_PAGE, name_for_disk
from mirror_gui.model.files import FileRecord
from mirror_gui.model.site import Site
from mirror_gui.offline.reader.files import published_page
from mirror_gui.progress import Monitor
from mirror_gui.store.site_store import SiteStore
from mirror_gui.sync.backups import ensure_stored
from mirror_gui.sync.job import Job
from mirror_gui.sync.last_check import note_for_archive

_BLOCK_BYTES = 1024 * 1024
_LONGEST_FOLDER = 40  # Windows unpacks paths of at most 260 characters
_EARLIEST_DATE = (1980, 1, 1, 0, 0, 0)  # that a ZIP file can hold
_PACKED_ALREADY = re.compile(r"image/(?:png|jpeg|gif|webp|avif)|video/|font/woff|application/g?zip")


@dataclass(frozen=True, slots=True)
class Archive:
    file: Path
    folder: str  # the one folder that it unpacks into
    files: int
    size: int
    file_to_open: str


def folder_name(site: Site) -> str:
    """The site's name as every system accepts it. With ".zip" it is also a good name for the file."""
    return name_for_disk(site.public_name, _LONGEST_FOLDER, "Offline copy")


def save_zip(app: App, site: Site, file: Path, monitor: Monitor, overwrite: bool = False) -> Archive:
    """Packs the copy as it was last published, from the store, so edits and other people's files stay out.

    Without `overwrite` it refuses (Remedy.OVERWRITE) to replace a file.
    """
    if not site.is_mirrored:
        raise UsageError(f"“{site.name}” is a site folder, not a mirrored site.", "It has no copy to save.")
    file = file.absolute()
    with app.locked(site) as store:
        _refuse_if_taken(file, overwrite)
        records = sorted(store.ledger.published().values())
        if not records:
            raise MirrorError(f"“{site.name}” has no copy yet.", "Sync it first.")
        for done, record in enumerate(records):
            monitor.report("Checking the stored files", done, len(records))
            if not store.content.is_whole(record.digest):
                _recover(app, site, store, record, monitor)
        try:
            with replacing(file, monitor.sleep) as temporary:
                files = _pack(temporary, folder_name(site), store, records, monitor)
                _refuse_if_taken(file, overwrite)
            return Archive(
                file, folder_name(site), files, file.stat().st_size, published_page(store) or START_PAGE
            )
        except OSError as error:
            raise disk_error(error, file.parent) from error


def _refuse_if_taken(file: Path, overwrite: bool) -> None:
    if file.is_dir():
        raise UsageError(f"{file} is a folder.", "Give the ZIP file a name of its own.")
    if os.path.lexists(file) and not overwrite:
        advice = "Nothing was written. Choose another name, or allow it to be replaced."
        raise MirrorError(f"{file} already exists.", advice, remedy=Remedy.OVERWRITE)


def _recover(app: App, site: Site, store: SiteStore, record: FileRecord, monitor: Monitor) -> None:
    """Stores a lost file again from the copy. Only this needs the destination, and so maybe the network."""
    destination = destination_at(site.folder, app.secrets, monitor)
    if not ensure_stored(Job(site, store, destination, monitor, app.writer_id(), app.clock), record):
        headline = f"{record.path} is damaged or missing, both in the copy and in the stored files."
        raise MirrorError(headline, "Nothing was written. Sync the site, then try again.")


def _pack(file: Path, folder: str, store: SiteStore, records: list[FileRecord], monitor: Monitor) -> int:
    changed = max((version.time for version in store.history.versions()), default=0)
    date = max(time.localtime(changed)[:6], _EARLIEST_DATE)

    def entry(path: str, size: int, media_type: str = "") -> zipfile.ZipInfo:
        info = zipfile.ZipInfo(f"{folder}/{path}", date)
        info.file_size = size  # tells zipfile in time that an entry needs ZIP64
        info.external_attr = (stat.S_IFREG | 0o644) << 16
        info.compress_type = zipfile.ZIP_STORED if _PACKED_ALREADY.match(media_type) else zipfile.ZIP_DEFLATED
        return info

    with file.open("xb") as stream:
        with zipfile.ZipFile(stream, "w") as archive:
            for done, record in enumerate(records, 1):
                monitor.report("Saving as ZIP", done, len(records))
                with (
                    store.content.file(record.digest).open("rb") as source,
                    archive.open(entry(record.path, record.size, record.media_type), "w") as target,
                ):
                    while block := source.read(_BLOCK_BYTES):
                        monitor.check()
                        target.write(block)
            for path, data in note_for_archive(store).items():
                archive.writestr(entry(path, len(data)), data)
            files = len(archive.infolist())
        stream.flush()
        os.fsync(stream.fileno())
    return files
