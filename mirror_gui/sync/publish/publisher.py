"""Makes the destination hold a given set of files, under a journal."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from mirror_gui.destinations.protocol import Delivery, Receipt, Upload, other_writer
from mirror_gui.errors import MirrorError, Remedy
from mirror_gui.links.names import START_PAGE, fold
from mirror_gui.model.files import Delta, FileRecord, Layout, Snapshot, delta_between
from mirror_gui.model.report import Published
from mirror_gui.model.site import Site
from mirror_gui.sync.backups import ensure_stored, keep_aside
from mirror_gui.sync.claim import Copy, record_landed, with_inherited_removals
from mirror_gui.sync.job import Job
from mirror_gui.sync.manifest import MANIFEST, manifest_bytes, read_manifest
from mirror_gui.sync.publish.generated import with_generated
from mirror_gui.sync.rules import Rulebook, concealed
from mirror_gui.words import named

ATTEMPTS = 3  # to replace a file that someone keeps saving


def publish(
    job: Job, copy: Copy, files: Snapshot, cause: str, templates: Sequence[str] = (), verify: bool = False
) -> Published:
    """Makes the copy hold `files`. With `verify`, each is checked by hash instead of by size and time."""
    wanted = with_generated(job, files, cause)
    delta = delta_between(copy.published, wanted)
    result, receipt = Published(), Receipt()
    writes = _files_to_write(job, copy, wanted, verify, receipt.stamps)
    removals = [path for path, record in delta.items() if record is None and path in copy.found]
    outstanding = {each.path for each in writes}.union(removals)
    with _sole_writer(job, copy) if outstanding else nullcontext():
        job.store.state.journal_cause = cause, templates
        if outstanding:
            _deliver(job, copy, delta, writes, removals, receipt, result)
        result.written = len(outstanding.intersection(receipt.stamps))
        result.removed, result.refused = len(outstanding & receipt.removed), receipt.refused
        landed = (each.path for each in writes if each.path in receipt.stamps)
        result.put_back = [path for path in landed if path in copy.published and path not in delta]
        outstanding -= receipt.removed.union(receipt.stamps)
        done = {path: record for path, record in delta.items() if path not in outstanding}
        record_landed(job, copy, done, receipt.stamps)
        _write_manifest(job, copy)
    return result


@contextmanager
def _sole_writer(job: Job, copy: Copy) -> Iterator[None]:
    """Raises if another data folder is writing to the copy, or has done so since it was claimed."""
    with job.destination.locked():
        manifest = read_manifest(job.destination, job.site)
        is_adopted = manifest and not manifest.is_of(job.site.address) and Remedy.ADOPT in job.allowed
        if manifest and manifest.data != copy.manifest and not is_adopted:
            raise other_writer(job.destination.label)
        yield


def _deliver(
    job: Job,
    copy: Copy,
    delta: Delta,
    writes: list[FileRecord],
    removals: list[str],
    receipt: Receipt,
    result: Published,
) -> None:
    """Keeps edits aside and delivers. If someone saves a file in between, does both again for the rest."""
    for attempt in range(ATTEMPTS):
        if attempt:
            copy.found = job.destination.survey([*copy.published, *receipt.stamps])
            copy.found.pop(MANIFEST, None)
            writes = [each for each in writes if each.path not in receipt.stamps]
            removals = [path for path in removals if path in copy.found and path not in receipt.removed]
            receipt.refused.clear()
        not_folders = sorted(copy.replaced_folders())
        in_the_way = _foreign_files_in_the_way(job, copy, writes) + not_folders
        if edited := in_the_way + _edited_files(job, copy, [each.path for each in writes] + removals):
            result.kept_in = keep_aside(job, edited, result.kept_in)
            result.kept_aside = list(dict.fromkeys(result.kept_aside + edited))
        job.store.ledger.write_delta("journal", delta)
        job.store.commit_durably()
        if copy.manifest is None:
            _write_manifest(job, copy)  # first, so that a killed first run is known to be ours
        # If this raises, the journal stays open and the next job finds out what landed.
        job.destination.deliver(_delivery(job, copy, writes, removals + not_folders), receipt, job.monitor)
        if not receipt.refused or receipt.refused.keys() - (receipt.overtaken & copy.published.keys()):
            return


def refuse_if_occupied(job: Job, paths: Sequence[str]) -> None:
    if paths and Remedy.ADOPT not in job.allowed:
        names = named(sorted(paths), 3)
        raise MirrorError(
            f"{job.destination.label} already holds files with the same names as the site’s: {names}.",
            "Choose an empty folder, or use this existing copy. Whatever is replaced is then kept aside.",
            remedy=Remedy.ADOPT,
        )


def _files_to_write(
    job: Job, copy: Copy, wanted: Snapshot, verify: bool, stamps: dict[str, str]
) -> list[FileRecord]:
    """The files that are missing or differ. Adds to `stamps` those that turn out to be right already."""
    known = job.store.ledger.stamps()
    writes = []
    for done, (path, record) in enumerate(wanted.items()):
        found, old = copy.found.get(path), copy.published.get(path)
        if not (found and old):
            writes.append(record)
            continue
        same, touched = old.digest == record.digest, found.stamp != known[path]
        if same and (found.online_only or not (touched or verify)):
            continue
        if same or touched:
            job.monitor.report("Checking the files in the copy", done, len(wanted))
            if job.destination.holds(path, record.digest, job.store.content.file(record.digest)):
                stamps[path] = found.stamp
                continue
        writes.append(record)
    return writes


def _foreign_files_in_the_way(job: Job, copy: Copy, writes: list[FileRecord]) -> list[str]:
    foreign = {fold(path): path for path in copy.foreign()}
    new = (fold(record.path) for record in writes if foreign and record.path not in copy.published)
    in_the_way = [foreign[name] for name in new if name in foreign]
    refuse_if_occupied(job, in_the_way)
    return in_the_way


def _edited_files(job: Job, copy: Copy, paths: list[str]) -> list[str]:
    """The files that someone has edited. Goes by the bytes, since size and time need not change."""
    edited = []
    for path in paths:
        job.monitor.check()
        if path in copy.found and (old := copy.published.get(path)):
            intact = job.destination.holds(path, old.digest, job.store.content.file(old.digest))
            if not intact or (old.address and not ensure_stored(job, old)):
                edited.append(path)
    return edited


def _delivery(job: Job, copy: Copy, writes: list[FileRecord], removals: list[str]) -> Delivery:
    new: list[Upload] = []
    replaced: list[Upload] = []
    start_page: list[Upload] = []
    for record in sorted(writes, key=lambda each: (each.is_page, each.path)):  # what pages need comes first
        upload = Upload(record.path, job.store.content.location(record.digest), record.digest, record.size)
        if record.path == START_PAGE:
            start_page.append(upload)
        else:
            (replaced if record.path in copy.found else new).append(upload)
    removed = {path: old.digest if (old := copy.published.get(path)) else "" for path in removals}
    return Delivery(new, replaced, start_page, removed)


def _write_manifest(job: Job, copy: Copy) -> None:
    data = manifest_bytes(_site_to_share(job), job.writer, _layout_to_share(job), copy.published)
    if data != copy.manifest:
        with _sole_writer(job, copy):
            job.destination.write(MANIFEST, data)
        copy.manifest = data


def _site_to_share(job: Job) -> Site:
    """The site's settings, in which nobody can read the address of what was removed for good."""
    site = with_inherited_removals(job)
    rulebook = Rulebook(site.scope, site.rules)
    extra = tuple(url for url in site.extra_addresses if not rulebook.is_removed(rulebook.key_of(url)))
    return replace(site, rules=concealed(site.rules), extra_addresses=extra)


def _layout_to_share(job: Job) -> Layout:
    """The layout, without the names and addresses of what was removed for good."""
    layout, erased = job.store.state.layout, job.store.state.erased
    moves = (move for move in layout.moves if erased.keys().isdisjoint(move))
    return Layout(tuple(moves), tuple(each for each in layout.forwards if each[1] not in erased.values()))
