"""A place in a bucket, written "s3://bucket/prefix". Only opening one loads boto3."""

import re
from typing import TYPE_CHECKING, Self
from urllib.parse import quote

from mirror_gui.destinations.protocol import Destination, Place, SecretStore, SingleFiles
from mirror_gui.destinations.s3.keys import keys_for
from mirror_gui.errors import UsageError
from mirror_gui.progress import Monitor

if TYPE_CHECKING:
    from mirror_gui.destinations.s3.bucket import Bucket

PREFIX = "s3://"
_LONGEST_PREFIX = 512  # bytes; it leaves room for the names of files
_BUCKET = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{1,253}[A-Za-z0-9]")


class S3Place(Place):
    service = "an S3 bucket"
    example = f"{PREFIX}bucket/media-kit"

    @classmethod
    def parse(cls, typed: str) -> Self:
        bucket, *parts = re.sub("^//?", "", typed.replace("\\", "/")).split("/")
        folders = [part for part in parts if part]
        if not _BUCKET.fullmatch(bucket):  # not quoted, as keys may have been pasted before it
            advice = f"It has three or more letters, digits, hyphens or full stops, as in {cls.example}"
            raise UsageError("The name of the bucket is missing or mistyped.", advice)
        prefix = "/".join(folders)
        if {".", ".."} & set(folders) or not prefix.isprintable() or len(prefix.encode()) > _LONGEST_PREFIX:
            advice = "Leave out “.”, “..” and control characters, and keep it short."
            raise UsageError("That cannot be the name of a folder in a bucket.", advice)
        return cls(PREFIX + "/".join([bucket, *folders]))

    @property
    def bucket(self) -> str:
        return self.label.removeprefix(PREFIX).partition("/")[0]

    @property
    def key_prefix(self) -> str:
        """What each key of the copy begins with. The slash keeps "kit" apart from "kit-2"."""
        return f"{self.label}/".removeprefix(PREFIX).partition("/")[2]

    @property
    def parent(self) -> Self | None:
        """The place that holds it, unless that is the top of the bucket."""
        return type(self)(self.label.rpartition("/")[0]) if self.key_prefix.count("/") > 1 else None

    @property
    def web_address(self) -> str:
        return f"https://console.aws.amazon.com/s3/buckets/{self.bucket}?prefix={quote(self.key_prefix)}"

    def open(self, secrets: SecretStore, monitor: Monitor) -> Destination:
        from mirror_gui.destinations.s3.destination import S3Destination

        return S3Destination(self.label, self._reach(secrets, monitor), secrets.home / "s3-records")

    def single_files(self, secrets: SecretStore, monitor: Monitor) -> SingleFiles:
        return self._reach(secrets, monitor)

    def _reach(self, secrets: SecretStore, monitor: Monitor) -> "Bucket":
        from mirror_gui.destinations.s3.bucket import Bucket
        from mirror_gui.destinations.s3.connection import Connection

        connection = Connection(
            self.bucket, lambda: keys_for(self.bucket, secrets), monitor, secrets.proxy_passwords
        )
        return Bucket(connection, self.key_prefix)
