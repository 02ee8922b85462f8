"""One delivery to a bucket: uploads and deletions.

Each change names the ETag that it expects. Some stores ignore that, so objects are looked at again first.
"""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from mirror_gui.destinations.protocol import Delivery, Receipt, Upload
from mirror_gui.destinations.s3.bucket import KEYS_IN_A_REQUEST, Bucket, RemoteObject
from mirror_gui.destinations.s3.failures import TRANSIENT, Refused, not_allowed, stop_if_hopeless
from mirror_gui.destinations.s3.hashing import part_size, usual_etag
from mirror_gui.destinations.s3.listing import Listing
from mirror_gui.destinations.s3.multipart import MultipartUploads
from mirror_gui.links.media import has_links, is_page, is_script, media_type_for
from mirror_gui.links.names import is_portable
from mirror_gui.links.paths import ancestors_of

THREADS = 8
LONGEST_KEY = 1024  # bytes of UTF-8
MOST_DENIED = 20  # with none allowed, it is the keys and not the files


class DeliveryRun:
    """Carries out one `Delivery`, and notes in `receipt` what became of each file."""

    def __init__(
        self, bucket: Bucket, listing: Listing, multipart: MultipartUploads, receipt: Receipt
    ) -> None:
        self._bucket = bucket
        self._monitor = bucket.connection.monitor
        self._listing = listing
        self._objects = listing.objects
        self._multipart = multipart
        self._receipt = receipt
        self._usual_etags: dict[str, str] = {}
        self._folders: set[str] = set()
        self._done = self._denied = 0

    def deliver(self, delivery: Delivery) -> None:
        self._hash(delivery.uploads)
        self._remove(delivery.in_the_way)
        self._folders = {folder for path in self._objects for folder in ancestors_of(path)}
        seen = self._listing.now([upload.path for upload in delivery.new])
        for wave in _waves(delivery.new):
            if self._receipt.refused:  # what follows may need it
                return
            self._put_all(wave, seen)
        if self._receipt.refused:
            return
        for wave in (*_waves(delivery.replaced), delivery.start_page):
            self._put_all(wave, {})
        if not self._receipt.refused:
            self._remove([path for path in delivery.removed if path not in self._receipt.removed])
            self._multipart.drop_unfinished()

    def _hash(self, uploads: list[Upload]) -> None:
        """Hashes all uploads before any is sent, so that a damaged source changes nothing."""
        for done, upload in enumerate(uploads):
            self._monitor.report("Comparing with the bucket", done, len(uploads))
            if not is_portable(upload.path):
                raise ValueError(f"not a name for a copy: {upload.path!r}")
            self._usual_etags[upload.path] = usual_etag(Path(upload.source), upload.digest, self._monitor)

    def _put_all(self, uploads: Sequence[Upload], seen: Mapping[str, RemoteObject | None]) -> None:
        """Returns once each has arrived or been refused. It gives the threads a batch at a time."""
        with ThreadPoolExecutor(THREADS, "s3") as pool:
            try:
                for start in range(0, len(uploads), KEYS_IN_A_REQUEST):
                    batch = uploads[start : start + KEYS_IN_A_REQUEST]
                    for future in as_completed(
                        [pool.submit(self._put_or_refuse, each, seen) for each in batch]
                    ):
                        self._count(future.result())
            except BaseException:
                pool.shutdown(cancel_futures=True)
                raise

    def _count(self, refusal: Refused | None) -> None:
        self._done += 1
        self._denied += bool(refusal and refusal.code == "AccessDenied")
        if self._denied == self._done == MOST_DENIED:
            raise not_allowed("write to that folder of", self._bucket.connection.bucket, "s3:PutObject")
        self._monitor.report("Sending to the bucket", self._done, len(self._usual_etags))

    def _put_or_refuse(self, upload: Upload, seen: Mapping[str, RemoteObject | None]) -> Refused | None:
        path = upload.path
        if obstacle := self._obstacle(path):
            self._receipt.refused[path] = obstacle
            return None
        try:
            self._put(upload, seen[path] if path in seen else self._look_at(path))
        except Refused as refusal:
            # A write whose reply was lost fails its condition when it is repeated.
            if not (refusal.code == "PreconditionFailed" and self._is_there(upload, self._look_at(path))):
                self._receipt.refused[path] = refusal.why_not
                return refusal
        return None

    def _obstacle(self, path: str) -> str:
        """A bucket would take a file and a folder of one name, but no disk could take that copy."""
        if path in self._folders:
            return "A folder of that name is in the way."
        if any(folder in self._objects for folder in ancestors_of(path)):
            return "A file stands where it needs a folder."
        is_too_long = len((self._bucket.prefix + path).encode()) > LONGEST_KEY
        return Refused("KeyTooLongError").why_not if is_too_long else ""

    def _put(self, upload: Upload, now: RemoteObject | None) -> None:
        if self._is_there(upload, now):
            return
        path = self._listing.spelling(upload.path)
        if now and now != self._objects.get(upload.path):
            raise Refused("PreconditionFailed")

        def refuse_if_changed() -> None:
            if self._look_at(upload.path) != now:
                raise Refused("PreconditionFailed")

        expected = now.etag if now else ""
        if upload.size > part_size(upload.size):
            etag = self._multipart.send(upload, path, expected, refuse_if_changed)
        else:
            etag = self._bucket.put(path, Path(upload.source).read_bytes(), expected)
        self._arrived(upload, RemoteObject(etag, upload.size))

    def _is_there(self, upload: Upload, now: RemoteObject | None) -> bool:
        if now is None or now.size != upload.size:
            return False
        if (
            now.etag != self._usual_etags[upload.path]
            and self._listing.digest_of(upload.path, now) != upload.digest
        ):
            return False
        self._arrived(upload, now)
        return True

    def _arrived(self, upload: Upload, now: RemoteObject) -> None:
        self._objects[upload.path] = now
        self._listing.note_digest(upload.path, now.etag, upload.digest)
        self._receipt.stamps[upload.path] = now.etag

    def _look_at(self, path: str) -> RemoteObject | None:
        return self._bucket.look_at(self._listing.spelling(path))

    def _remove(self, paths: Sequence[str]) -> None:
        unchanged = []
        for path, now in self._listing.now(paths).items():
            if now is None:
                self._note_removal(path, None)
            elif now == self._objects.get(path):
                unchanged.append(path)
            else:
                self._note_removal(path, Refused("PreconditionFailed"))
        for start in range(0, len(unchanged), KEYS_IN_A_REQUEST):
            self._monitor.report("Removing from the bucket", start, len(unchanged))
            self._delete(unchanged[start : start + KEYS_IN_A_REQUEST])

    def _delete(self, paths: Sequence[str]) -> None:
        """Deletes in one request, and then singly whatever the store left undone or cannot do that way."""
        expected = {self._listing.spelling(path): self._objects[path].etag for path in paths}
        try:
            answers = self._bucket.delete_many(expected)
        except Refused:
            answers = {}
        for path in paths:
            spelt = self._listing.spelling(path)
            refusal = answers.get(spelt)
            if spelt not in answers or (refusal and (refusal.code in TRANSIENT or refusal.is_unsupported)):
                refusal = self._delete_one(spelt, expected[spelt])
            self._note_removal(path, refusal)

    def _delete_one(self, spelt: str, etag: str) -> Refused | None:
        try:
            self._bucket.delete(spelt, etag)
        except Refused as refusal:
            return refusal
        return None

    def _note_removal(self, path: str, refusal: Refused | None) -> None:
        if refusal and refusal.code != "NoSuchKey":
            stop_if_hopeless(refusal.code, self._bucket.connection.bucket)
            self._receipt.refused[path] = refusal.why_not
        else:
            self._objects.pop(path, None)
            self._receipt.removed.add(path)


def _waves(uploads: Sequence[Upload]) -> Sequence[Sequence[Upload]]:
    """Pictures and documents; then styles and scripts, which may need them; then pages."""
    waves: list[list[Upload]] = [[], [], []]
    for upload in uploads:
        kind = media_type_for(upload.path)
        waves[2 if is_page(kind) else has_links(kind) or is_script(kind)].append(upload)
    return waves
