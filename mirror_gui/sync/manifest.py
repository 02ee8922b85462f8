"""The manifest, which a copy carries: who wrote it, its settings and its files. No time, and no secret."""

import json
import logging
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Annotated, Any

import msgspec

from mirror_gui.destinations.protocol import Destination
from mirror_gui.errors import MirrorError
from mirror_gui.links.names import is_portable
from mirror_gui.links.tokens import hide, path_tokens, without_token_values
from mirror_gui.model.files import FileRecord, Layout, Snapshot
from mirror_gui.model.site import Site, site_from_json, site_to_json
from mirror_gui.store.jsonfile import what_is_wrong

MANIFEST = ".site-mirror.json"
MANIFEST_FORMAT = 1
# The settings that decide what the copy holds. The rest belong to one computer.
COPY_SETTINGS = (
    "source",
    "scope",
    "rules",
    "extra_addresses",
    "browser",
    "reader_pages",
    "mark_online_links",
)

log = logging.getLogger(__name__)


_Text = Annotated[str, msgspec.Meta(pattern=r"\A[^\ud800-\udfff]*\Z")]  # that the catalog can store


class _Version(msgspec.Struct):
    format: int


class _Head(msgspec.Struct):
    site: str
    writer: str
    settings: dict[str, Any]
    layout: Layout


class _Files(msgspec.Struct):
    files: dict[str, Any]  # each is checked by itself, so that a bad one spoils no other


class _Entry(msgspec.Struct):
    sha256: Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{64}\Z")]
    size: int
    address: _Text
    type: _Text


class _Mask:
    """Hides tokens. A secret folder of the address gives way to its hash, which its owner can read back."""

    def __init__(self, address: str, tokens: tuple[str, ...]) -> None:
        self._hashes = {
            each: f"(token {sha256(each.encode()).hexdigest()[:16]})" for each in path_tokens(address)
        }
        self._tokens = tokens

    def hide(self, text: str) -> str:
        for token, digest in self._hashes.items():
            text = text.replace(token, digest)
        return hide(text, self._tokens)

    def reveal(self, data: bytes) -> bytes:
        for token, digest in self._hashes.items():
            data = data.replace(digest.encode(), token.encode())
        return data


@dataclass(frozen=True, slots=True)
class Manifest:
    data: bytes
    writer: str
    site: Site  # only its id, address and COPY_SETTINGS are real
    layout: Layout
    mask: _Mask

    def is_of(self, address: str) -> bool:
        return self.site.address == _without_query(address)

    def lists(self, files: Snapshot) -> bool:
        """Whether it was written for exactly these files. Much quicker than reading `files()`."""
        return self.data.endswith(b'"files": {' + self.mask.hide(_closing_entries(files)).encode())

    def files(self) -> Snapshot:
        """The files that it lists. Anyone can edit it, so an entry that could not be ours is left out."""
        try:
            entries = msgspec.convert(json.loads(self.mask.reveal(self.data)), _Files).files
        except (ValueError, RecursionError):
            return {}
        records = {}
        for path, stored in entries.items():
            if is_portable(path) and path != MANIFEST:
                with suppress(ValueError):
                    entry = msgspec.convert(stored, _Entry)
                    records[path] = FileRecord(path, entry.sha256, entry.size, entry.address, entry.type)
        return records


def manifest_bytes(site: Site, writer: str, layout: Layout, files: Snapshot) -> bytes:
    stored = site_to_json(site)
    for part, name in (("rules", "views"), ("scope", "moves")):  # so that an older manifest stays as it is
        if not stored[part][name]:
            del stored[part][name]
    settings = {"address": _without_query(site.address)} | {name: stored[name] for name in COPY_SETTINGS}
    head = {"format": MANIFEST_FORMAT, "site": site.id, "writer": writer, "settings": settings}
    arranged = {"moves": layout.moves, "forwards": layout.forwards}
    text = json.dumps(head | {"layout": arranged, "files": {}}).removesuffix("}}")
    return _Mask(site.address, site.address_tokens).hide(text + _closing_entries(files)).encode()


def _closing_entries(files: Snapshot) -> str:
    quoted = json.encoder.encode_basestring_ascii  # a dictionary for each file would cost twice as much
    entries = (
        f'\n{quoted(path)}: {{"address": {quoted(without_token_values(record.address))}, '
        f'"sha256": "{record.digest}", "size": {record.size}, "type": {quoted(record.media_type)}}}'
        for path, record in sorted(files.items())
    )
    return f"{','.join(entries)}}}}}\n"


def read_manifest(destination: Destination, site: Site) -> Manifest | None:
    """Reads the manifest where the copy of `site` is looked for. None if there is none, or it is garbled.

    A wrong value raises MirrorError, unless `site` itself wrote the manifest and so will write it again.
    """
    data, mask = destination.read(MANIFEST) or b"", _Mask(site.address, site.address_tokens)
    if (stored := _head_of(data, mask)) is None:
        return None
    try:
        if msgspec.convert(stored, _Version).format > MANIFEST_FORMAT:
            raise MirrorError(
                f"The copy in {destination.label} was made by a newer version of Site Mirror.",
                "Install the newest version. Nothing was changed.",
            )
        head = msgspec.convert(stored, _Head)
        theirs = site_from_json(head.settings | {"id": head.site, "name": "", "folder": ""})
    except ValueError as error:
        headline = f"The file {MANIFEST} in {destination.label} is damaged: {what_is_wrong(error)}."
        if stored.get("site") == site.id:
            log.warning(headline)
            return None
        advice = "Correct it or delete it, or sync on the computer that made the copy. Nothing was changed."
        raise MirrorError(headline, advice) from error
    return Manifest(data, head.writer, theirs, replace(head.layout, moving=()), mask)


def _head_of(data: bytes, mask: _Mask) -> dict[str, Any] | None:
    """Parses only the first line if that holds all but the files, as it does when we write it."""
    line = mask.reveal(data.partition(b"\n")[0])
    try:
        stored = json.loads(line + b"}}" if line.endswith(b'"files": {') else mask.reveal(data))
    except (ValueError, RecursionError):
        return None
    return stored if isinstance(stored, dict) and "format" in stored else None


def _without_query(address: str) -> str:
    """Drops the query, where a castlist's address may carry an access token."""
    return address.partition("?")[0]
