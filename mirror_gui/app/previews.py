"""Looking inside one file of any version of a copy: its wording, its pictures and its link fixes."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mirror_gui.app.app import App
from mirror_gui.app.places import local_folder
from mirror_gui.disk import MEGABYTE, digest_of
from mirror_gui.documents.reader import DocumentReader, has_text
from mirror_gui.errors import MirrorError
from mirror_gui.links.copy_links import linked_paths
from mirror_gui.links.diff.words import Line, Readable, compare_readables, compare_texts
from mirror_gui.links.media import has_links
from mirror_gui.links.rewrite.document import Document
from mirror_gui.links.rewrite.seal import sealed
from mirror_gui.links.roles import Role
from mirror_gui.links.types import Location, Original, Rewrite
from mirror_gui.model.files import Change, ChangeKind, FileRecord, Snapshot, with_delta
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.store.content import ContentStore
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.sync.rules import Rulebook
from mirror_gui.workers import BYTES_BEFORE_PROCESSES, Workers

LARGEST_PREVIEWED_BYTES = 50 * MEGABYTE
_PARSING_COST = 5  # building a page's tree, against scanning it, which is what Workers reckons with
_PASSING_SECONDS = 0.2  # someone who only passes a row on the way down should not start a process


class Pair(NamedTuple):
    """One file before and after. None where it did not exist."""

    before: FileRecord | None
    after: FileRecord | None

    @classmethod
    def of(cls, change: Change) -> "Pair":
        return cls(change.old, None if change.kind is ChangeKind.REMOVED else change.record)


class LinkFixes(NamedTuple):
    rewrites: list[Rewrite]
    links: int  # all that the file holds


class Drawable(NamedTuple):
    """A page that is ready for a browser."""

    copy: "StoredCopy"
    path: str
    data: bytes


class StoredCopy:
    """A copy as of a version, or (None) as the next sync will make it, read from the site's store."""

    def __init__(self, app: App, site: Site, version: int | None) -> None:
        self.app = app
        self.site = site
        self.version = version

    @cached_property
    def files(self) -> Snapshot:
        with self.app.reading(self.site) as store:
            if self.version is None:
                return with_delta(store.ledger.published(), store.ledger.read_delta("pending"))
            return store.history.snapshot(self.version)

    @cached_property
    def content(self) -> ContentStore:
        with self.app.reading(self.site) as store:
            return store.content

    def file(self, record: FileRecord) -> Path | None:
        """Where these bytes are. A copy that was taken over may be the only place that has them."""
        stored = self.content.file(record.digest)
        if stored.is_file():
            return stored
        folder = local_folder(self.site.folder)
        try:
            is_there = folder and digest_of(folder / record.path) == record.digest
        except OSError:
            return None
        return folder / record.path if folder and is_there else None

    def read(self, record: FileRecord) -> bytes:
        if record.size > LARGEST_PREVIEWED_BYTES:
            raise MirrorError("This file is too large to show here.", "Open it in the copy instead.")
        return _bytes_of(self.file(record), "This version of the file is no longer stored.")


def is_picture(record: FileRecord) -> bool:
    return record.media_type.startswith("image/")


def has_wording(record: FileRecord) -> bool:
    kind = record.media_type
    is_text = kind.startswith("text/") or kind.endswith(("javascript", "json", "/xml"))
    return record.is_page or is_text or has_text(record.path)


def wording_of(copy: StoredCopy, change: Change, monitor: Monitor) -> list[Line]:
    """The whole wording, with what was added and removed marked. Other text files are compared as written."""
    if has_text(change.record.path) and not change.record.media_type.startswith("text/"):
        with DocumentReader(monitor) as reader:
            return compare_texts(*(_text_of(copy, each, reader) if each else "" for each in Pair.of(change)))
    old, new = (
        Readable(copy.read(record), record.media_type, record.charset, record.title) if record else None
        for record in Pair.of(change)
    )
    cost = _PARSING_COST * sum(len(each.data) for each in (old, new) if each)
    if cost > BYTES_BEFORE_PROCESSES:
        monitor.sleep(_PASSING_SECONDS)
    with Workers() as workers:
        return monitor.wait_for(workers.submit(compare_readables, (old, new), cost))


def _text_of(copy: StoredCopy, document: FileRecord, reader: DocumentReader) -> str:
    if not (file := copy.file(document)):
        raise MirrorError("This version of the file is no longer stored.", "The copy itself is not affected.")
    text = reader.read(file, document.path)
    if not text.parts:
        raise MirrorError(str(text.unread), "It is copied all the same.")
    return "\n".join(f"{part.place[:1].upper()}{part.place[1:]}\n{part.text}" for part in text.parts)


def changed_pictures(before: StoredCopy, after: StoredCopy, change: Change) -> list[Pair]:
    """For a picture, itself; for a page, those on it that came, went or look different."""
    pair = Pair.of(change)
    if is_picture(change.record):
        return [pair]
    old, new = _pictures_on(before, pair.before), _pictures_on(after, pair.after)
    old_digests, new_digests = ({each.digest for each in side.values()} for side in (old, new))
    gone = {path: each for path, each in old.items() if each.digest not in new_digests}
    came = {path: each for path, each in new.items() if each.digest not in old_digests}
    if len(gone) == len(came) == 1:  # one took the other's place, whatever its name
        return [Pair(*gone.values(), *came.values())]
    return [Pair(gone.get(path), came.get(path)) for path in came | gone]


def link_fixes(copy: StoredCopy, record: FileRecord) -> LinkFixes:
    """How the links of the original were changed so that they work in this version of the copy."""
    lost = "The original of this file is not stored."
    data = _bytes_of(copy.content.file(record.original) if record.original else None, lost)
    rulebook = Rulebook(copy.site.scope, copy.site.rules)
    paths = {each.address: path for path, each in copy.files.items()}
    with copy.app.reading(copy.site) as store:
        # Redirects and twin addresses are not in history; where they lead today is the best that is known.
        addresses = ShadowIndex(store.database).addresses()
    locations = {each.address: Location(each.path, each.path_fragment) for each in addresses if each.path}

    def locate(url: str) -> Location | None:
        key = rulebook.key_of(url)
        if key in paths:
            return Location(paths[key])
        return found if (found := locations.get(key)) and found.path in copy.files else None

    document = Document(Original(data, record.media_type, record.charset, record.address))
    return LinkFixes(document.rewrites(record.path, locate), len(document.links))


def drawable(copy: StoredCopy, path: str) -> Drawable:
    if (record := copy.files.get(path)) is None:
        raise MirrorError("This version of the page is no longer stored.")
    return Drawable(copy, path, sealed(copy.read(record), record.media_type))


def _pictures_on(copy: StoredCopy, record: FileRecord | None) -> Snapshot:
    if record is None or not has_links(record.media_type):
        return {}
    linked = linked_paths(copy.read(record), record.media_type, record.path)
    found = (copy.files.get(path) for path, role in linked.items() if role & Role.EMBED)
    return {each.path: each for each in found if each and is_picture(each)}


def _bytes_of(file: Path | None, headline: str) -> bytes:
    try:
        if file:
            return file.read_bytes()
    except OSError as error:
        raise MirrorError(headline, "The copy itself is not affected.", str(error)) from error
    raise MirrorError(headline, "The copy itself is not affected.")
