"""Putting back what a copy once held, checking it against its hashes, and forgetting a file for good."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from mirror_gui.errors import MirrorError, UsageError
from mirror_gui.links.account import is_account_page
from mirror_gui.links.copy_links import linked_paths, path_behind
from mirror_gui.links.media import has_links
from mirror_gui.links.names import START_PAGE, NameBook, relative_link
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES, scan
from mirror_gui.links.splice import escape, splice
from mirror_gui.links.tokens import hide, is_named_after_token
from mirror_gui.links.types import Original
from mirror_gui.model.files import FileRecord, Snapshot, changes_between, site_files
from mirror_gui.model.report import Report
from mirror_gui.model.site import CopyRules
from mirror_gui.store.content import ContentLost
from mirror_gui.store.retention import thin
from mirror_gui.sync import pipeline
from mirror_gui.sync.backups import published_bytes
from mirror_gui.sync.erasing import erase_from_history
from mirror_gui.sync.job import Job
from mirror_gui.sync.privacy import PrivacyFilter, is_data_text
from mirror_gui.sync.publish.publisher import publish
from mirror_gui.sync.report import finish_report
from mirror_gui.sync.rules import Rulebook
from mirror_gui.sync.tasks import is_scanned, usual_name
from mirror_gui.sync.upgrading import with_the_runtime


def restore(job: Job, version: int, paths: Sequence[str], about_to_write: Callable[[], object]) -> Report:
    """Puts back a whole version, or only `paths` with whatever they link to that has since gone."""
    if version not in [each.id for each in job.store.history.versions()]:
        raise UsageError(f"“{job.site.name}” has no version {version}.", "Choose one from its history.")
    then = job.store.history.snapshot(version)
    if absent := [path for path in paths if path not in then]:
        raise UsageError(f"Version {version} has no file {absent[0]}.", "Choose a version that has it.")
    copy = pipeline.claim_whole_copy(job)
    now = site_files(copy.published)
    try:
        then = with_the_runtime(job, then)
        renames = _names_without_tokens(job, then, now)
        then, paths = _renamed(job, then, renames), [renames.get(path, path) for path in paths]
        files = with_the_runtime(job, now) | _with_what_they_need(job, paths, then, now) if paths else then
        files = _without_secrets(job, _without_links_to_erased(job, files))
        for record in files.values():
            is_needed = record.path not in now or now[record.path].digest != record.digest
            if is_needed and not job.store.content.file(record.digest).exists():
                raise ContentLost(record.digest)
        about_to_write()
        job.store.state.note_copy_behind()
        report = Report(changes=changes_between(now, files), published=publish(job, copy, files, "restore"))
    except ContentLost as lost:
        headline = f"Part of version {version} is no longer stored, or is damaged."
        raise MirrorError(headline, "The copy is as it was. Try another version.", lost.digest) from None
    job.store.database.commit()
    return finish_report(job, copy, report, of_site=False)


def verify(job: Job) -> Report:
    """Checks and repairs each file. It uses the network only if the stored file is damaged too."""
    copy = pipeline.claim_whole_copy(job)
    if not copy.published:
        raise MirrorError(f"“{job.site.name}” has no copy yet.", "Sync it first.")
    try:
        files = with_the_runtime(job, site_files(copy.published))
        published = publish(job, copy, files, "sync", verify=True)
    except ContentLost as lost:
        if job.site.paused:  # a sync would bring in more than the repair
            advice = "Resume syncing, and it is fetched again."
            raise MirrorError("A file of the copy is damaged, and so is its stored twin.", advice) from lost
        job.store.state.require_crawl()
        return pipeline.verify(job)
    return finish_report(job, copy, Report(published=published), of_site=False)


def rules_without(job: Job, rules: CopyRules, path: str) -> CopyRules:
    """Adds every address and castlist id that the file at `path` has had, also before it moved."""
    past = [record for _, record in job.store.history.of_path(path) if record]
    if (now := job.store.ledger.record(path)) and now.address:
        past.append(now)  # what history has from a take-over lacks the id
    ids = {record.listed_id for record in past} - {""}
    past += [record for record in job.store.history.records() if record.listed_id in ids]
    addresses = {node.key for node in job.store.nodes.saved_at(path)}.union(record.address for record in past)
    if not addresses:
        raise UsageError(f"The copy of “{job.site.name}” has never held {path}.", "Check the path.")
    if job.store.state.start_page in addresses:
        raise UsageError(f"{path} is the site’s start page.", "Remove the site instead.")
    return replace(
        rules,
        removed_for_good=tuple(sorted(addresses.union(rules.removed_for_good))),
        removed_ids=tuple(sorted(ids.union(rules.removed_ids))),
    )


def erase(job: Job) -> Report:
    """Takes whatever the site's rules name as removed for good out of the copy, the store and history."""
    store = job.store
    with store.erasing():
        erased = set(job.site.rules.removed_for_good)
        paths = {each.path: each.address for each in store.history.records() if each.address in erased}
        store.state.erased = store.state.erased | paths
        report = pipeline.republish(job)
        erase_from_history(job)
        thin(store, job.clock(), job.site.history_bytes)
    return report


def _without_links_to_erased(job: Job, files: Snapshot) -> Snapshot:
    """Points old pages' links to what was removed for good at the live site."""
    erased = {path: address for path, address in job.store.state.erased.items() if path not in files}
    return _relinked(job, files, lambda _, target, __: erased.get(target)) if erased else files


def _names_without_tokens(job: Job, then: Snapshot, now: Snapshot) -> dict[str, str]:
    """New paths for the files that an earlier release named after the address's token: today's, if any."""
    scope, tokens = job.site.scope, job.site.address_tokens
    telling = {path for path, record in then.items() if is_named_after_token(path, record.address, tokens)}
    key_of, book = Rulebook(scope, job.site.rules).key_of, NameBook(then.keys() - telling if telling else ())
    today = {key_of(record.address): path for path, record in now.items() if telling and path not in then}
    renames = {}
    for path in sorted(telling):
        key = key_of(then[path].address)
        usual = usual_name(hide(key, tokens), then[path].media_type, "", scope)
        renames[path] = book.claim(today.get(key, usual), key)
    return renames


def _renamed(job: Job, files: Snapshot, renames: dict[str, str]) -> Snapshot:
    def new_link(holder: str, target: str, fragment: str) -> str | None:
        if holder in renames or target in renames:
            return relative_link(renames.get(holder, holder), renames.get(target, target)) + fragment
        return None

    if not renames:
        return files
    key_of, renamed = Rulebook(job.site.scope, job.site.rules).key_of, {}
    for path, record in _relinked(job, files, new_link).items():
        if new := renames.get(path):
            record = record._replace(path=new, address=key_of(record.address))
        renamed[record.path] = record
    return renamed


def _relinked(job: Job, files: Snapshot, new_link: Callable[[str, str, str], str | None]) -> Snapshot:
    """Rewrites each link within the copy for which `new_link(holder, target, fragment)` gives a text."""
    mended = dict(files)
    for record in files.values():
        job.monitor.check()
        if has_links(record.media_type) and record.size <= LARGEST_SCANNED_BYTES:
            data = published_bytes(job, record) or b""
            found, edits = scan(data, record.media_type, server_code=False), []
            for link in found.links:
                written, mark, fragment = link.text.partition("#")
                target = written and path_behind(written, record.path)
                if target and (text := new_link(record.path, target, mark + fragment)):
                    edits.append((link.start, link.end, escape(link, text, found.encoding)))
            if edits:
                mended[record.path] = _holding(job, record, splice(data, edits))
    return mended


def _without_secrets(job: Job, files: Snapshot) -> Snapshot:
    """Cleans a version of the account and the address's token, which an earlier release left in."""
    tokens = job.site.address_tokens
    if not (job.is_signed_in or tokens):
        return files
    privacy, shareable = PrivacyFilter(job), {}
    for path, record in files.items():
        job.monitor.check()
        is_text = is_scanned(record.media_type) or is_data_text(record.media_type)
        if record.address and is_text and record.size <= LARGEST_SCANNED_BYTES:
            file = Original(published_bytes(job, record) or b"", record.media_type, "", record.address)
            if (
                path != START_PAGE
                and privacy.is_personal(record.media_type, record.address)
                and is_account_page(file)
            ):
                continue
            if (data := privacy.published(file)) != file.data:
                record = _holding(job, record, data)
        shareable[path] = record._replace(title=hide(record.title, tokens))
    return shareable


def _holding(job: Job, record: FileRecord, data: bytes) -> FileRecord:
    return record._replace(digest=job.store.content.add(data), size=len(data))


def _with_what_they_need(job: Job, paths: Sequence[str], then: Snapshot, now: Snapshot) -> Snapshot:
    chosen = {path: then[path] for path in paths}
    waiting = list(chosen.values())
    while waiting:
        for path in _linked_paths(job, waiting.pop()):
            if path in then and path not in now and path not in chosen:
                chosen[path] = then[path]
                waiting.append(then[path])
    return chosen


def _linked_paths(job: Job, record: FileRecord) -> list[str]:
    if not has_links(record.media_type) or record.size > LARGEST_SCANNED_BYTES:
        return []
    return list(linked_paths(job.store.content.read(record.digest), record.media_type, record.path))
