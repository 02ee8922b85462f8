"""Takes the files that were removed for good out of history, and out of the old pages that inlined them."""

import base64
import hashlib
import re
from collections.abc import Collection

from mirror_gui.links.media import SVG, has_links
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES, anchors
from mirror_gui.model.files import FileRecord
from mirror_gui.store.content import ContentLost, ContentStore
from mirror_gui.sync.job import Job

# As links/inlining.py and links/sprites.py write them.
_DATA_ADDRESS = re.compile(
    rb"(data:[\w.+/-]++;base64,)((?:[A-Za-z\d+/]{4})*+(?:[A-Za-z\d+/]{2}[A-Za-z\d+/=]=)?)"
)
_SPRITES = re.compile(rb'(<svg [^>]*height:0;overflow:hidden"><defs>)(.*?)(</defs></svg>)', re.S)
_SPRITE_PREFIX = re.compile(r"sprite-[0-9a-f]{6}-")


def erase_from_history(job: Job) -> None:
    history, content = job.store.history, job.store.content
    addresses, records = set(job.site.rules.removed_for_good), set(history.records())
    erased = {each for each in records if each.address in addresses}
    remnants = _Remnants(erased, content)
    current = {record.digest for record in job.store.ledger.published().values()}
    old = [each for each in records - erased if each.digest not in current and _may_inline(each)]
    for done, record in enumerate(old if erased else ()):
        job.monitor.report("Looking through older versions", done, len(old))
        if (data := remnants.taken_out_of(before := _read(content, record.digest))) != before:
            history.rewrite(record, record._replace(digest=content.add(data), size=len(data)))
    history.forget(erased)


class _Remnants:
    """What some files leave in the pages that inline them: data: addresses and icons."""

    def __init__(self, files: Collection[FileRecord], content: ContentStore) -> None:
        self._digests = {digest for each in files for digest in (each.digest, each.original)}
        sheets = [_read(content, each.original or each.digest) for each in files if each.media_type == SVG]
        # The empty id stands for a whole sheet.
        self._icons = {name for sheet in sheets for name in ("", *anchors(sheet, SVG, "", server_code=False))}

    def taken_out_of(self, data: bytes) -> bytes:
        data = _DATA_ADDRESS.sub(self._without_data, data)
        return _SPRITES.sub(self._without_icons, data) if self._icons else data

    def _without_data(self, found: re.Match[bytes]) -> bytes:
        digest = hashlib.sha256(base64.b64decode(found[2])).hexdigest()
        return found[1] if digest in self._digests else found[0]

    def _without_icons(self, found: re.Match[bytes]) -> bytes:
        from lxml import etree  # slow to import

        holder = etree.fromstring(b"<defs>%b</defs>" % found[2], etree.XMLParser(recover=True))
        erased = [each for each in holder if _SPRITE_PREFIX.sub("", each.get("id", "#")) in self._icons]
        erased += [each for each in holder if each.tag == "style" and each.getprevious() in erased]
        kept = (etree.tostring(each) for each in holder if each not in erased)
        return found[1] + b"".join(kept) + found[3] if erased else found[0]


def _may_inline(record: FileRecord) -> bool:
    return has_links(record.media_type) and record.size <= LARGEST_SCANNED_BYTES


def _read(content: ContentStore, digest: str) -> bytes:
    try:
        return content.read(digest)
    except ContentLost:
        return b""
