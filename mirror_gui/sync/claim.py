"""Before anything is written: is this our copy, and is it as we left it?"""

import sys
from dataclasses import dataclass, replace
from typing import Any

from mirror_gui.destinations.protocol import Found
from mirror_gui.errors import MirrorError, Remedy
from mirror_gui.links.paths import ancestors_of
from mirror_gui.model.files import Delta, Layout, Snapshot, delta_between, with_delta
from mirror_gui.model.site import CopyRules, Site
from mirror_gui.store.nodes import NodeTable, Status
from mirror_gui.sync.job import Job
from mirror_gui.sync.manifest import MANIFEST, Manifest, read_manifest
from mirror_gui.sync.rules import concealed


@dataclass(slots=True)
class Copy:
    published: Snapshot  # what the app put there
    found: dict[str, Found]  # what is there
    manifest: bytes | None
    taken_over: bool = False

    def foreign(self) -> set[str]:
        return self.found.keys() - self.published.keys() - self.replaced_folders()

    def replaced_folders(self) -> set[str]:
        """Folders of the copy that someone has replaced with a file or a symbolic link."""
        missing = self.published.keys() - self.found.keys()
        folders = {folder for path in missing for folder in ancestors_of(path)}
        return {folder for folder in folders if folder in self.found and folder not in self.published}


def claim_copy(job: Job) -> Copy:
    job.monitor.report("Looking at the copy")
    destination, published = job.destination, job.store.ledger.published()
    manifest = read_manifest(destination, job.site)
    if manifest and not (manifest.is_of(job.site.address) or _has_moved(job.site, manifest)):
        if Remedy.ADOPT not in job.allowed:
            raise MirrorError(
                f"{destination.label} holds the copy of another site, {manifest.site.address}.",
                "Choose another folder, or use this one and have the files that are replaced kept aside.",
                remedy=Remedy.ADOPT,
            )
        manifest = None
    found = destination.survey(list(published))
    found.pop(MANIFEST, None)
    copy = Copy(published, found, manifest.data if manifest else None)
    if manifest is None:
        if published and published.keys().isdisjoint(found) and Remedy.REBUILD not in job.allowed:
            raise MirrorError(
                f"The copy is no longer in {destination.label}.",
                "If its drive is unplugged, plug that in. If it was deleted, make the copy again.",
                remedy=Remedy.REBUILD,
            )
    elif manifest.writer != job.writer:
        if (published or destination.shared) and Remedy.TAKE_OVER not in job.allowed:
            raise MirrorError(
                f"Another computer keeps the copy in {destination.label} up to date.",
                "Two computers would undo each other’s work. Leave it to that one, or take over from it.",
                remedy=Remedy.TAKE_OVER,
            )
        _take_over(job, copy, manifest.files(), manifest.layout)
    elif not published and not job.store.ledger.read_delta("journal"):
        _take_over(job, copy, manifest.files(), manifest.layout)
    if manifest:
        _inherit_removals(job, manifest.site.rules)
    _finish_journal(job, copy)
    if manifest and not copy.taken_over and not manifest.lists(copy.published):
        _catch_up(job, copy, manifest)
    return copy


def _has_moved(site: Site, manifest: Manifest) -> bool:
    """Whether the manifest is this site's own, from before its address changed."""
    return manifest.site.id == site.id


def with_inherited_removals(job: Job) -> Site:
    """The site, whose rules also name what was removed for good from its copy on other computers."""
    rules, inherited = job.site.rules, job.store.state.inherited_removals
    merged: dict[str, Any] = {name: (*getattr(rules, name), *more) for name, more in inherited.items()}
    return replace(job.site, rules=replace(rules, **merged))


def _inherit_removals(job: Job, rules: CopyRules) -> None:
    ours, theirs = concealed(with_inherited_removals(job).rules), concealed(rules)
    inherited = job.store.state.inherited_removals
    for name in ("removed_for_good", "removed_ids"):
        if new := set(getattr(theirs, name)).difference(getattr(ours, name)):
            inherited[name] = sorted(new.union(inherited.get(name, ())))
            job.store.state.inherited_removals = inherited


def record_landed(job: Job, copy: Copy, landed: Delta, stamps: dict[str, str]) -> None:
    """Closes the journal: `landed` is now published, and is a version if it changed a file of the site."""
    store, before = job.store, copy.published
    # A copy that starts afresh in another folder carries on the same history.
    last = before or store.history.snapshot(sys.maxsize)
    changed = {}
    for path, record in (landed if before or not landed else {**dict.fromkeys(last), **landed}).items():
        old, new = (each if each and each.address else None for each in (last.get(path), record))
        if (old and old.digest) != (new and new.digest):
            changed[path] = new
    if changed:
        cause, templates = store.state.journal_cause
        store.history.add(job.clock(), cause, changed, templates)
    store.ledger.apply(landed, stamps)
    store.ledger.write_delta("journal", {})
    store.database.commit()
    copy.published = with_delta(before, landed) if landed else before


def _finish_journal(job: Job, copy: Copy) -> None:
    """Finds out how far a killed publish got. The run that follows does the rest."""
    if not (journal := job.store.ledger.read_delta("journal")):
        return
    landed = {}
    for path, record in journal.items():
        job.monitor.check()
        if record is None:
            arrived = path not in copy.found
        else:
            stored = job.store.content.file(record.digest)
            arrived = path in copy.found and job.destination.holds(path, record.digest, stored)
        if arrived:
            landed[path] = record
    record_landed(
        job, copy, landed, {path: copy.found[path].stamp for path, record in landed.items() if record}
    )


def _catch_up(job: Job, copy: Copy, manifest: Manifest) -> None:
    """Believes a manifest that differs from the catalog, wherever the files bear it out.

    The data folder or the copy was put back from a backup, or a run was killed before its manifest.
    """
    listed, ours, content = manifest.files(), copy.published, job.store.content
    borne_out = {}
    for path, record in listed.items():
        job.monitor.check()
        if path not in copy.found or (path in ours and ours[path].digest == record.digest):
            continue
        # A page that we do not know is ours even if it has been edited; the edit is then kept aside.
        is_new_page = record.address and path not in ours
        if is_new_page or job.destination.holds(path, record.digest, content.file(record.digest)):
            borne_out[path] = record
    if borne_out:
        remaining = {path: record for path, record in ours.items() if path in listed or path in copy.found}
        _take_over(job, copy, remaining | borne_out, manifest.layout)


def _take_over(job: Job, copy: Copy, theirs: Snapshot, layout: Layout) -> None:
    """Counts another writer's files as published. Each is fetched once, and written only if it differs."""
    if not theirs and not copy.published:
        return
    ours = copy.published
    theirs |= {
        path: ours[path] for path in theirs if path in ours and ours[path].digest == theirs[path].digest
    }
    nodes = NodeTable(job.store.database)
    for record in theirs.values():
        if record.address and not (node := nodes.get_or_add(record.address)).original:
            nodes.update(
                node, status=Status.SAVED, media_type=record.media_type, size=record.size, path=record.path
            )
    nodes.commit()
    job.store.state.layout = layout
    # What is stored may be older than the copy, so nothing is published from it without asking the site.
    job.store.state.thorough_owed = True
    job.store.state.note_copy_behind()
    job.store.state.journal_cause = "take-over", ()
    record_landed(job, copy, delta_between(ours, theirs), {})
    copy.taken_over = True


def refuse_if_changes_wait(job: Job) -> None:
    """Raises if a check or a held run has left changes, which a run from the store would publish."""
    if job.store.state.unpublished:
        advice = "Sync it first, or accept its held run. Then try again."
        raise MirrorError(f"The copy of “{job.site.name}” has changes waiting.", advice)
