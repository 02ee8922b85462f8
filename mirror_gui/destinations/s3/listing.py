"""What a job has seen of the objects of a copy."""

import unicodedata
from collections.abc import Collection, Sequence

from mirror_gui.destinations.s3.bucket import KEYS_IN_A_REQUEST, Bucket, RemoteObject


class Listing:
    def __init__(self, bucket: Bucket) -> None:
        self._bucket = bucket
        self._objects: dict[str, RemoteObject] | None = None
        self._respelt: dict[str, str] = {}
        self._digests: dict[tuple[str, str], str] = {}

    @property
    def objects(self) -> dict[str, RemoteObject]:
        """By path, as at the last survey, with this job's own changes."""
        if self._objects is None:
            self._objects = dict(self._bucket.objects())
        return self._objects

    def survey(self, known: Sequence[str]) -> None:
        """Lists afresh. An object under another Unicode form of a `known` path stands for that path."""
        objects = dict(self._bucket.objects())
        missing = {_composed(path): path for path in known if path not in objects}
        self._respelt = {}
        for spelt in objects.keys() - set(known) if missing else ():
            if path := missing.pop(_composed(spelt), None):
                self._respelt[path], objects[path] = spelt, objects.pop(spelt)
        self._objects = objects

    def spelling(self, path: str) -> str:
        """The path as the bucket has it."""
        return self._respelt.get(path, path)

    def now(self, paths: Collection[str]) -> dict[str, RemoteObject | None]:
        """Looks at some objects again, one by one or by a listing, whichever takes fewer requests."""
        if len(paths) <= 1 + len(self.objects) // KEYS_IN_A_REQUEST:
            return {path: self._bucket.look_at(self.spelling(path)) for path in paths}
        objects = dict(self._bucket.objects())
        return {path: objects.get(self.spelling(path)) for path in paths}

    def note_written(self, path: str, written: RemoteObject) -> None:
        if self._objects is not None:
            self._objects[path] = written

    def note_digest(self, path: str, etag: str, digest: str) -> None:
        self._digests[path, etag] = digest

    def digest_of(self, path: str, found: RemoteObject) -> str:
        """An object's SHA-256, or "" if it has changed since. It is downloaded unless this job knows it.

        Metadata could carry the hash, but programs that edit an object keep its metadata.
        """
        if (path, found.etag) not in self._digests and (
            got := self._bucket.download(self.spelling(path), None)
        ):
            self.note_digest(path, *got)
        return self._digests.get((path, found.etag), "")


def _composed(path: str) -> str:
    return unicodedata.normalize("NFC", path)
