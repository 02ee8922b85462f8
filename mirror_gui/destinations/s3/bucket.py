"""The objects below one prefix, and the requests that reach them. Paths are relative to the prefix."""

import hashlib
import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from typing import Any, BinaryIO, NamedTuple, TypeVar

from mirror_gui.destinations.s3.client import content_md5
from mirror_gui.destinations.s3.connection import Connection
from mirror_gui.destinations.s3.content_types import content_type
from mirror_gui.destinations.s3.failures import NotS3, Refused, not_allowed
from mirror_gui.errors import MirrorError

T = TypeVar("T")
KEYS_IN_A_REQUEST = 1000
_READ_AT_ONCE = 1 << 18


class RemoteObject(NamedTuple):
    etag: str  # without its quotes
    size: int


class Downloaded(NamedTuple):
    etag: str
    digest: str


class Bucket:
    """`expected` is always the ETag that an object must have, or "" if none may be there."""

    def __init__(self, connection: Connection, prefix: str) -> None:
        self.connection = connection
        self.prefix = prefix
        self._takes_conditions = dict.fromkeys(
            ("put_object", "complete_multipart_upload", "delete_object"), True
        )

    def check(self) -> None:
        """Proves the keys and the bucket, and writes nothing."""
        self._page(Prefix=self.prefix, MaxKeys=1)

    def objects(self) -> Iterator[tuple[str, RemoteObject]]:
        """Every object that can be a file. Some programs make empty ones that stand for folders."""
        more: dict[str, str] = {}
        while True:
            page = self._page(Prefix=self.prefix, MaxKeys=KEYS_IN_A_REQUEST, **more)
            for each in page.get("Contents", ()):
                path = each["Key"].removeprefix(self.prefix)
                if {"", ".", ".."}.isdisjoint(path.split("/")):
                    yield path, RemoteObject(_etag_in(each), each["Size"])
            if not page["IsTruncated"]:
                return
            token = page.get("NextContinuationToken")
            if not token or token == more.get("ContinuationToken"):
                raise Refused("ListingDoesNotGoOn")
            more = {"ContinuationToken": token}

    def look_at(self, path: str) -> RemoteObject | None:
        reply = self._if_there(path, lambda: self._request("head_object", path, "ETag"))
        return RemoteObject(_etag_in(reply), reply["ContentLength"]) if reply else None

    def download(self, path: str, stream: BinaryIO | None, unless: str = "") -> Downloaded | None:
        """Returns None if it is not there. Raises Refused("NotModified") if its ETag is `unless`."""

        def get(client: Any) -> Downloaded:
            condition = {"IfNoneMatch": f'"{unless}"'} if unless else {}
            reply = client.get_object(Bucket=self.connection.bucket, Key=self.prefix + path, **condition)
            whole = hashlib.sha256()
            with closing(reply["Body"]) as body:
                if "ETag" not in reply:
                    raise NotS3
                if stream:
                    stream.truncate(stream.seek(0))
                for piece in body.iter_chunks(_READ_AT_ONCE):
                    self.connection.monitor.check()
                    whole.update(piece)
                    if stream:
                        stream.write(piece)
            return Downloaded(_etag_in(reply), whole.hexdigest())

        return self._if_there(path, lambda: self.connection.call(get))

    def read(self, path: str) -> bytes | None:
        buffer = io.BytesIO()
        return buffer.getvalue() if self.download(path, buffer) else None

    def write(self, path: str, data: bytes) -> None:
        self.put(path, data, None)

    def put(self, path: str, data: bytes, expected: str | None) -> str:
        """Writes an object in one request. Returns its ETag."""
        about = {"ContentType": content_type(path, data), "ContentMD5": content_md5(data)}
        return _etag_in(self._on_condition("put_object", path, "ETag", expected, Body=data, **about))

    def begin_parts(self, path: str, first_part: bytes) -> str:
        """Returns the id of a new upload in parts."""
        reply = self._request(
            "create_multipart_upload", path, "UploadId", ContentType=content_type(path, first_part)
        )
        return str(reply["UploadId"])

    def put_part(self, path: str, upload_id: str, number: int, data: bytes) -> str:
        part = {"PartNumber": number, "Body": data, "ContentMD5": content_md5(data)}
        return _etag_in(self._request("upload_part", path, "ETag", UploadId=upload_id, **part))

    def join_parts(self, path: str, upload_id: str, etags: list[str], expected: str) -> str:
        parts = [{"PartNumber": number, "ETag": f'"{etag}"'} for number, etag in enumerate(etags, 1)]
        upload = {"UploadId": upload_id, "MultipartUpload": {"Parts": parts}}
        return _etag_in(self._on_condition("complete_multipart_upload", path, "ETag", expected, **upload))

    def drop_parts(self, path: str, upload_id: str) -> None:
        self._request("abort_multipart_upload", path, "", UploadId=upload_id)

    def delete(self, path: str, expected: str | None = None) -> None:
        reply = self._on_condition("delete_object", path, "", expected)
        if reply["ResponseMetadata"]["HTTPStatusCode"] != 204 and self.look_at(path):
            raise Refused("NotDeleted")

    def delete_many(self, expected: Mapping[str, str]) -> dict[str, Refused | None]:
        """Returns each path's refusal, or None if it is gone. Those that the store omits are left out."""
        objects = [{"Key": self.prefix + path, "ETag": f'"{etag}"'} for path, etag in expected.items()]
        reply = self.connection.call(
            lambda client: client.delete_objects(Bucket=self.connection.bucket, Delete={"Objects": objects})
        )
        said: dict[str, Refused | None] = {each["Key"]: None for each in reply.get("Deleted", ())}
        said |= {each["Key"]: Refused(each.get("Code", "")) for each in reply.get("Errors", ())}
        return {path: said[self.prefix + path] for path in expected if self.prefix + path in said}

    def _page(self, **arguments: object) -> Any:
        def page(client: Any) -> Any:
            reply = client.list_objects_v2(Bucket=self.connection.bucket, **arguments)
            if "IsTruncated" not in reply:
                raise NotS3
            return reply

        try:
            return self.connection.call(page)
        except Refused as refusal:
            if refusal.code == "AccessDenied":
                raise not_allowed("list that folder of", self.connection.bucket, "s3:ListBucket") from None
            raise

    def _if_there(self, path: str, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except Refused as refusal:
            if refusal.code == "NoSuchKey":
                return None
            if refusal.code == "InvalidObjectState":
                headline = f"{self.prefix}{path} has been archived in the bucket, and cannot be read."
                raise MirrorError(headline, "Restore it there, then sync again.", refusal.detail) from None
            if refusal.code != "AccessDenied":
                raise
        # Keys that may list only their own folder get 403 for what is missing, too.
        listed = self._page(Prefix=self.prefix + path, MaxKeys=1).get("Contents", ())
        if any(each["Key"] == self.prefix + path for each in listed):
            raise not_allowed(f"read {self.prefix}{path} in", self.connection.bucket, "s3:GetObject")
        return None

    def _on_condition(
        self, operation: str, path: str, proof: str, expected: str | None, **arguments: object
    ) -> Any:
        """Makes a change only if the object is as expected, where the store can see to that."""
        if expected is not None and self._takes_conditions[operation]:
            condition = {"IfMatch": f'"{expected}"'} if expected else {"IfNoneMatch": "*"}
            try:
                return self._request(operation, path, proof, **arguments, **condition)
            except Refused as refusal:
                if not refusal.is_unsupported:
                    raise
                self._takes_conditions[operation] = False
        return self._request(operation, path, proof, **arguments)

    def _request(self, operation: str, path: str, proof: str, **arguments: object) -> Any:
        """One request about one object. `proof` is a field that every true answer has, if there is one."""

        def request(client: Any) -> Any:
            reply = getattr(client, operation)(
                Bucket=self.connection.bucket, Key=self.prefix + path, **arguments
            )
            if proof and not reply.get(proof):
                raise NotS3
            return reply

        return self.connection.call(request)


def _etag_in(reply: Any) -> str:
    return str(reply["ETag"]).removeprefix("W/").strip('"')  # a proxy that compresses marks it as weak
