"""The one file of the app's own that a copy carries. It holds no time and no secret."""

import json
import re
from dataclasses import dataclass
from hashlib import sha256

import msgspec

from mirror_gui.destinations.protocol import Destination
from mirror_gui.errors import MirrorError
from mirror_gui.links.names import is_portable
from mirror_gui.links.tokens import hide, path_tokens, without_token_values
from mirror_gui.model.files import FileRecord, Layout, Snapshot
from mirror_gui.model.site import Site, site_from_json, site_to_json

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
_UNREADABLE = (ValueError, KeyError, TypeError, AttributeError, RecursionError)
_DIGEST = re.compile(r"[0-9a-f]{64}")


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
        """Anyone can edit a manifest, so an entry that could not be ours is left out."""
        records = {}
        try:
            entries = dict(json.loads(self.mask.reveal(self.data))["files"])
        except _UNREADABLE:
            return {}
        for path, entry in entries.items():
            match entry:
                case {"sha256": str(digest), "size": int(size), "address": str(address), "type": str(kind)}:
                    if is_portable(path) and _DIGEST.fullmatch(digest) and path != MANIFEST:
                        records[path] = FileRecord(path, digest, size, address, kind)
        return records


def manifest_bytes(site: Site, writer: str, layout: Layout, files: Snapshot) -> bytes:
    stored = site_to_json(site)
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
    """None if there is none, or none that can be read. `site` is the one whose copy is looked for."""
    data, mask = destination.read(MANIFEST), _Mask(site.address, site.address_tokens)
    try:
        # As we write it, all but the files are on the first line, and only a take-over needs those.
        head = mask.reveal((data or b"").partition(b"\n")[0])
        stored = json.loads(head + b"}}" if head.endswith(b'"files": {') else mask.reveal(data or b""))
        if stored["format"] > MANIFEST_FORMAT:
            raise MirrorError(
                f"The copy in {destination.label} was made by a newer version of Site Mirror.",
                "Install the newest version. Nothing was changed.",
            )
        theirs = site_from_json(stored["settings"] | {"id": str(stored["site"]), "name": "", "folder": ""})
        layout = msgspec.convert(stored["layout"] | {"moving": ()}, Layout)
        return Manifest(data or b"", str(stored["writer"]), theirs, layout, mask)
    except _UNREADABLE:
        return None


def _without_query(address: str) -> str:
    """A castlist's address may carry an access token there."""
    return address.partition("?")[0]
