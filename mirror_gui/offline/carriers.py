"""The files that let a copy's scripts import and fetch from file://: the loader, and a carrier for each."""

from mirror_gui.links.rewrite.document import FIXER_VERSION
from mirror_gui.links.rewrite.scripts.carrying import LOADER, carrier, carrier_path
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES
from mirror_gui.links.tokens import hide, hide_bytes
from mirror_gui.links.types import Original
from mirror_gui.model.files import FileRecord, Snapshot
from mirror_gui.offline.inputs import Inputs
from mirror_gui.offline.reader.files import SCRIPT
from mirror_gui.resources import RESOURCES
from mirror_gui.store.content import ContentLost
from mirror_gui.store.site_store import SiteStore


def carriers(inputs: Inputs, files: Snapshot) -> Snapshot:
    """The loader, and a carrier for each of `files` that a script imports or fetches."""
    store = inputs.store
    known, recipes = store.state.carrier_recipes, {}
    made: Snapshot = {}
    for record in _carried(store, files):
        path = carrier_path(record.path)
        recipe = [FIXER_VERSION, record.original, record.media_type, record.charset, record.address]
        result = store.ledger.record(path)
        is_current = result and (not record.original or known.get(path) == [*recipe, result.digest])
        if not (result and is_current and (not record.original or store.content.is_whole(result.digest))):
            result = _carrier_of(inputs, record) or result
        if result:
            made[path], recipes[path] = result, [*recipe, result.digest]
    if recipes != known:
        store.state.carrier_recipes = recipes
    if made:
        made[LOADER] = inputs.add(LOADER, (RESOURCES / "scripts" / "loader.js").read_bytes(), SCRIPT)
    return made


def _carried(store: SiteStore, files: Snapshot) -> list[FileRecord]:
    now = [files[node.path] for node in store.nodes.carried() if node.path in files]
    # A restored version needs what the site carried then, so that is remembered while history holds it.
    earlier = store.state.carried
    originals = {digest for digest in earlier if store.content.size_of(digest)}
    originals |= {record.original for record in now if record.original}
    if sorted(originals) != earlier:
        store.state.carried = sorted(originals)
    carried = {record.path: record for record in now}
    has_loader = store.ledger.record(LOADER) is not None
    for path, record in files.items():
        # Of a copy that was taken over, only its carriers tell.
        inherited = has_loader and not record.original and store.ledger.record(carrier_path(path))
        if record.address and (inherited or record.original in originals):
            carried[path] = record
    return [record for record in carried.values() if record.size <= LARGEST_SCANNED_BYTES]


def _carrier_of(inputs: Inputs, record: FileRecord) -> FileRecord | None:
    try:
        data = inputs.store.content.read(record.original)
    except ContentLost:
        if not inputs.ensure_stored(record):
            return None
        data = inputs.store.content.read(record.digest)
    tokens = inputs.site.address_tokens
    original = Original(
        hide_bytes(data, tokens), record.media_type, record.charset, hide(record.address, tokens)
    )
    return inputs.add(carrier_path(record.path), carrier(record.path, original), SCRIPT)
