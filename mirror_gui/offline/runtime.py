"""The files that let a copy's scripts run from a disk: the runtime, its address book, and the carriers.

A carrier is a classic script that holds one file, since a page on a disk may load nothing else.
"""

import base64
import hashlib
import re
from functools import cache

from mirror_gui.links.charsets import decode, encoding_named
from mirror_gui.links.media import SVG, is_script, plain_type
from mirror_gui.links.rewrite.scripts.page_scripts import ADDRESS_BOOK, FOLDER, RUNTIME
from mirror_gui.links.rewrite.scripts.parsing import LIVE, literal
from mirror_gui.links.rewrite.scripts.script_files import encoding_of_text
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES
from mirror_gui.links.tokens import hide_bytes
from mirror_gui.links.types import Original
from mirror_gui.model.files import FileRecord, Snapshot
from mirror_gui.offline.address_book import address_book
from mirror_gui.offline.inputs import Inputs
from mirror_gui.offline.reader.files import SCRIPT
from mirror_gui.resources import RESOURCES
from mirror_gui.store.content import ContentLost
from mirror_gui.store.site_store import SiteStore

# With a byte order mark, a script is read right whatever the encoding of the page that loads it.
_MARKED = "utf-8-sig"
_ICON = re.compile(rb"<symbol\b[^<>]*\bviewBox\b")


def runtime_files(inputs: Inputs, files: Snapshot) -> Snapshot:
    """Makes what the scripted pages among the site's `files` load. Nothing, if there is no such page."""
    store = inputs.store
    if not any(record.original for record in files.values()):  # taken over, and not fetched yet
        return {path: record for path, record in store.ledger.published().items() if path.startswith(FOLDER)}
    if not any(record.uses_runtime for record in files.values()):
        return {}
    carriers = _carriers(inputs, files)
    names = {path: carrier.path.removeprefix(FOLDER) for path, carrier in carriers.items()}
    book = f"self.siteMirrorKnows={literal(address_book(inputs, files, names))};\n".encode(_MARKED)
    return {carrier.path: carrier for carrier in carriers.values()} | {
        ADDRESS_BOOK: inputs.add(ADDRESS_BOOK, hide_bytes(book, inputs.site.address_tokens), SCRIPT),
        RUNTIME: inputs.add(RUNTIME, _runtime(), SCRIPT),
    }


@cache
def _runtime() -> bytes:
    """The parts only declare things, in one scope, so their order is no matter."""
    parts = "\n".join(file.read_text("utf-8") for file in sorted((RESOURCES / "runtime").glob("*.js")))
    call = "if (self.siteMirrorKnows) start(document.currentScript, siteMirrorKnows);"
    return f'(() => {{\n"use strict";\n{parts}\n{call}\n}})();\n'.encode(_MARKED)


def _carriers(inputs: Inputs, files: Snapshot) -> dict[str, FileRecord]:
    """The carrier of each file that a script imports or fetches, by that file's path."""
    store = inputs.store
    known, made = store.state.carriers, {}
    for record in _carried(store, files):
        source = f"{record.digest} {record.original} {record.media_type} {record.charset}"
        earlier = known.get(record.path)
        if earlier and earlier[0] == source and store.content.size_of(earlier[1].digest) == earlier[1].size:
            made[record.path] = earlier
        elif carrier := _carrier_of(inputs, record):
            made[record.path] = source, carrier
    if made != known:
        store.state.carriers = made
    return {path: carrier for path, (_, carrier) in made.items()}


def _carried(store: SiteStore, files: Snapshot) -> list[FileRecord]:
    paths = {node.path for node in store.nodes.carried()}
    paths.update(path for path, record in files.items() if _is_sprite_sheet(store, record))
    # A restored version needs what the site carried then, so that is remembered while history holds it.
    earlier = store.state.carried
    originals = {digest for digest in earlier if store.content.size_of(digest)}
    originals.update(files[path].original for path in files.keys() & paths if files[path].original)
    if sorted(originals) != earlier:
        store.state.carried = sorted(originals)
    carried = (record for record in files.values() if record.path in paths or record.original in originals)
    return [record for record in carried if record.size <= LARGEST_SCANNED_BYTES]


def _is_sprite_sheet(store: SiteStore, record: FileRecord) -> bool:
    """Whether it holds icons for <use>. A browser asks for one as for any picture, so no recording tells."""
    if plain_type(record.media_type) != SVG or record.size > LARGEST_SCANNED_BYTES:
        return False
    try:
        return bool(_ICON.search(store.content.read(record.digest)))
    except ContentLost:
        return False


def _carrier_of(inputs: Inputs, record: FileRecord) -> FileRecord | None:
    """Holds a script as it is fixed. Anything else is held as it came: the runtime translates its links."""
    media_type = plain_type(record.media_type)
    try:
        data = inputs.store.content.read(record.digest if is_script(media_type) else record.original)
    except ContentLost:
        if not inputs.ensure_stored(record):
            return None
        data = inputs.store.content.read(record.digest)
    data = inputs.without_tokens(data, media_type)
    charset = encoding_named(record.charset)
    held = {"type": media_type + (f";charset={charset}" if charset else "")}
    if is_script(media_type) or (data.isascii() and b"\0" not in data):
        encoding = encoding_of_text(Original(data, media_type, record.charset, ""))
        held = {"type": media_type, "text": decode(data, encoding).removeprefix("\ufeff")}
    else:
        held["base64"] = base64.b64encode(data).decode()
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", record.path.rpartition("/")[2])[:60]
    path = f"{FOLDER}{name}-{hashlib.sha256(record.path.encode()).hexdigest()[:12]}.js"
    return inputs.add(path, f"{LIVE}.hold({literal(record.path)},{literal(held)});\n".encode(_MARKED), SCRIPT)
