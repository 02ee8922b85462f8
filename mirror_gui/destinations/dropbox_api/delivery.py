"""One delivery to Dropbox: uploads, copies, renames and deletions.

Each change names the revision that it expects, so an edit made since the survey is never overwritten.
"""

import secrets
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from dropbox import files

from mirror_gui.destinations.dropbox_api.connection import Connection
from mirror_gui.destinations.dropbox_api.failures import (
    TRANSIENT,
    JobLost,
    Refused,
    stop_if_hopeless,
    tags_of,
    why_not,
)
from mirror_gui.destinations.dropbox_api.hashing import hash_of_stored
from mirror_gui.destinations.dropbox_api.listing import Listing, RemoteFile, key_of
from mirror_gui.destinations.dropbox_api.staging import Stager, batches
from mirror_gui.destinations.protocol import Delivery, Receipt, Upload
from mirror_gui.destinations.remote import ATTEMPTS, attempts
from mirror_gui.links.names import is_portable
from mirror_gui.links.paths import ancestors_of, name_of, parent_of

# A kill loses at most one commit's worth of small files.
FILES_IN_A_COMMIT = 500
BYTES_IN_A_COMMIT = 128 << 20
DELETIONS_IN_A_BATCH = 1000


class DeliveryRun:
    """Carries out one `Delivery`, and notes in `receipt` what became of each file."""

    def __init__(self, connection: Connection, listing: Listing, stager: Stager, receipt: Receipt) -> None:
        self._connection = connection
        self._monitor = connection.monitor
        self._listing = listing
        self._stager = stager
        self._receipt = receipt
        self._expected: dict[str, RemoteFile] = dict(listing.files)
        self._hashes: dict[Upload, str] = {}
        self._done = 0

    def deliver(self, delivery: Delivery) -> None:
        self._hash(delivery.uploads)
        if self._respell([upload.path for upload in delivery.uploads]):
            self._follow_renamed()
        written = {key_of(upload.path) for upload in delivery.uploads}
        self._remove(delivery.in_the_way, written)
        removed = [path for path in delivery.removed if path not in self._receipt.removed]
        self._put(self._not_moved(delivery.new, removed))
        if self._receipt.refused:
            return
        self._put(delivery.replaced)
        self._put(delivery.start_page)
        if not self._receipt.refused:
            self._remove(removed, written)

    def _hash(self, uploads: list[Upload]) -> None:
        """Hashes all uploads before any is sent, so that a damaged source changes nothing."""
        for done, upload in enumerate(uploads):
            self._monitor.report("Comparing with Dropbox", done, len(uploads))
            if not is_portable(upload.path):
                raise ValueError(f"not a name for a copy: {upload.path!r}")
            self._hashes[upload] = hash_of_stored(Path(upload.source), upload.digest, self._monitor)

    def _follow_renamed(self) -> None:
        """Expects the new revision that a rename gave to each file."""
        for key, before in self._expected.items():
            if (now := self._listing.files.get(key)) and now.content_hash == before.content_hash:
                self._expected[key] = now

    def _not_moved(self, new: Sequence[Upload], removed: Sequence[str]) -> list[Upload]:
        """Copies moved files within Dropbox, and returns the rest. The old names go with the removals.

        Dropbox's own move would take it from under the pages that still link to it.
        """
        leaving: dict[str, list[str]] = {}
        for path in removed:
            if file := self._expected.get(key_of(path)):
                leaving.setdefault(file.content_hash, []).append(path)
        sources = {
            upload: twins.pop()
            for upload in new
            if not self._listing.get(upload.path) and (twins := leaving.get(self._hashes[upload]))
        }
        for batch in batches(list(sources), FILES_IN_A_COMMIT, 1 << 62):
            self._monitor.report("Moving files in Dropbox", len(self._receipt.stamps), len(sources))
            try:
                self._copy({upload: sources[upload] for upload in batch})
            except Refused:  # whatever turns out not to have been copied is uploaded
                self._listing.refresh()
        return [upload for upload in new if upload.path not in self._receipt.stamps]

    def _copy(self, sources: dict[Upload, str]) -> None:
        entries = [files.RelocationPath(self._at(old), self._at(new.path)) for new, old in sources.items()]
        launch = self._connection.call(lambda api: api.files_copy_batch_v2(entries))
        status = self._connection.outcome_of(launch, lambda api, job: api.files_copy_batch_check_v2(job))
        if not status.is_complete():
            raise JobLost(status)
        for upload, entry in zip(sources, status.get_complete().entries, strict=True):
            if entry.is_success():
                self._arrived(upload, entry.get_success())

    def _put(self, uploads: Sequence[Upload]) -> None:
        missing = [upload for upload in uploads if not self._is_there(upload)]
        for batch in batches(missing, FILES_IN_A_COMMIT, BYTES_IN_A_COMMIT):
            self._done = len(self._receipt.stamps)
            self._count_sent(0)
            self._put_batch(batch)

    def _put_batch(self, waiting: list[Upload]) -> None:
        sessions = self._stager.stage(waiting, self._count_sent)
        for attempt in attempts(self._monitor):
            sessions |= self._stager.stage([each for each in waiting if each not in sessions], lambda _: None)
            failed = self._commit({upload: sessions[upload] for upload in waiting})
            if failed:
                self._listing.refresh()  # a commit whose reply was lost fails when it is repeated
            waiting = []
            for upload, tags in failed.items():
                if self._is_there(upload):
                    continue
                stop_if_hopeless(tags)
                if attempt == ATTEMPTS - 1 or not ("lookup_failed" in tags or TRANSIENT.intersection(tags)):
                    self._receipt.refused[upload.path] = why_not(tags)
                    continue
                waiting.append(upload)
                if "too_many_write_operations" not in tags:
                    del sessions[upload]
            if not waiting:
                return

    def _commit(self, sessions: dict[Upload, str]) -> dict[Upload, list[str]]:
        """Commits upload sessions. Returns the tags of each entry that failed."""
        entries = [
            files.UploadSessionFinishArg(files.UploadSessionCursor(session, each.size), self._terms(each))
            for each, session in sessions.items()
        ]
        result = self._connection.call(lambda api: api.files_upload_session_finish_batch_v2(entries))
        failed = {}
        for upload, entry in zip(sessions, result.entries, strict=True):
            self._stager.forget(upload)
            if not entry.is_success():
                failed[upload] = tags_of(entry)
            elif not self._arrived(upload, entry.get_success()):
                failed[upload] = ["content_hash_mismatch"]
        return failed

    def _terms(self, upload: Upload) -> Any:
        old = self._expected.get(key_of(upload.path))
        mode = files.WriteMode.update(old.rev) if old else files.WriteMode.add
        return files.CommitInfo(self._at(upload.path), mode, autorename=False, mute=True)

    def _arrived(self, upload: Upload, metadata: Any) -> bool:
        """Notes what Dropbox now has, and says whether it is right. If it is not, it is ours to replace."""
        self._expected[key_of(upload.path)] = self._listing.note(upload.path, metadata)
        return self._is_there(upload)

    def _is_there(self, upload: Upload) -> bool:
        file = self._listing.get(upload.path)
        if not file or file.content_hash != self._hashes[upload]:
            return False
        self._receipt.stamps[upload.path] = file.content_hash
        return True

    def _remove(self, removed: Sequence[str], written: set[str]) -> None:
        revisions: dict[str, str | None] = {}
        for path in removed:
            # To Dropbox, a name that only changed its case is the file that was just written.
            if (key := key_of(path)) in self._expected and key not in written:
                revisions[path] = self._expected[key].rev
            else:
                self._receipt.removed.add(path)
        if revisions:
            self._delete_all(revisions, self._receipt)
            self._remove_empty_folders(revisions)

    def _delete_all(self, revisions: Mapping[str, str | None], receipt: Receipt) -> None:
        """Deletes paths, each file only while it has the revision given for it. A folder has none."""
        paths = list(revisions)
        for start in range(0, len(paths), DELETIONS_IN_A_BATCH):
            self._monitor.report("Removing from Dropbox", start, len(paths))
            waiting = paths[start : start + DELETIONS_IN_A_BATCH]
            for attempt in attempts(self._monitor):
                entries = [files.DeleteArg(self._at(path), revisions[path]) for path in waiting]
                failed = {}
                for path, tags in zip(waiting, self._delete(entries), strict=True):
                    if "success" in tags or "not_found" in tags:
                        self._listing.files.pop(key_of(path), None)
                        receipt.removed.add(path)
                    else:
                        failed[path] = tags
                waiting = []
                for path, tags in failed.items():
                    stop_if_hopeless(tags)
                    if attempt < ATTEMPTS - 1 and TRANSIENT.intersection(tags):
                        waiting.append(path)
                    else:
                        receipt.refused[path] = why_not(tags)
                if not waiting:
                    break

    def _delete(self, entries: list[Any]) -> list[list[str]]:
        launch = self._connection.call(lambda api: api.files_delete_batch(entries))
        try:
            status = self._connection.outcome_of(launch, lambda api, job: api.files_delete_batch_check(job))
        except Refused:
            status = None
        if status is None or not status.is_complete():  # some may have gone; asking again tells which
            return [["internal_error"]] * len(entries)
        return [tags_of(entry) for entry in status.get_complete().entries]

    def _remove_empty_folders(self, removed: Iterable[str]) -> None:
        listing = self._listing

        def emptied() -> set[str]:
            in_use = {parent for key in listing.files for parent in ancestors_of(key)}
            in_use.update(
                parent for key in listing.folders.keys() - candidates for parent in ancestors_of(key)
            )
            return candidates - in_use - listing.files.keys()  # a file may have taken a folder's name

        candidates = {parent for path in removed for parent in ancestors_of(key_of(path))}
        if emptied():
            listing.refresh()  # deleting a folder deletes whatever a colleague has just put there
            empty = emptied()
            topmost = sorted(key for key in empty if empty.isdisjoint(ancestors_of(key)))
            self._delete_all(dict.fromkeys(map(listing.spelling, topmost)), Receipt())

    def _respell(self, paths: Iterable[str]) -> bool:
        """Gives files that are there under another case the spelling of `paths`. Returns whether any was.

        Overwriting would keep the old spelling, and links would then fail on a colleague's Linux disk.
        """
        wanted = {}
        for path in filter(self._listing.get, paths):
            for each in (path, *ancestors_of(path)):
                if _name(self._listing.spelling(key_of(each))) != _name(each):
                    wanted[key_of(each)] = self._at(each)
        for target in wanted.values():
            # Dropbox cannot change only the case of a name.
            detour = f"{parent_of(target)}/renaming-{secrets.token_hex(4)}"
            with self._connection.uninterrupted():
                self._move(target, detour)
                self._move(detour, target)
        if wanted:
            self._listing.refresh(afresh=True)
        return bool(wanted)

    def _move(self, old: str, new: str) -> None:
        try:
            self._connection.call(lambda api: api.files_move_v2(old, new))
        except Refused as refusal:
            if "not_found" not in refusal.tags:  # else it was moved, and the reply was lost
                raise

    def _count_sent(self, files_sent: int) -> None:
        self._done += files_sent
        self._monitor.report("Sending to Dropbox", self._done, len(self._hashes))

    def _at(self, path: str) -> str:
        return f"{self._listing.root}/{path}"


def _name(path: str) -> str:
    return unicodedata.normalize("NFC", name_of(path))
