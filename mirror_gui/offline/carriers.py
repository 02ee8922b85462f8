"""The files that let a copy's scripts import and fetch from file://: the loader, and a carrier for each."""

from mirror_gui.links.rewrite.document import FIXER_VERSION
from mirror_gui.links.rewrite.scripts.carrying import LOADER, carrier, carrier_path
from mirror_gui.links.roles import Role
from mirror_gui.links.scan.scanner import LARGEST_SCANNED_BYTES
from mirror_gui.links.tokens import hide, hide_bytes
from mirror_gui.links.types import Original
from mirror_gui.model.files import FileRecord, Snapshot
from mirror_gui.resources import RESOURCES
from mirror_gui.store.content import ContentLost
from mirror_gui.store.site_store import SiteStore
from mirror_gui.sync.backups import published_bytes
from mirror_gui.sync.job import Job

_CARRIED_PATHS = (
    f"SELECT path FROM nodes WHERE id IN (SELECT target FROM links WHERE roles & {Role.CARRIED:d})"
)


def carriers(job: Job, files: Snapshot) -> Snapshot:
    """They follow from the site's files, so history does not hold them."""
    store = job.store
    known, recipes = store.state.carrier_recipes, {}
    made: Snapshot = {}
    for record in _carried(store, files):
        path = carrier_path(record.path)
        recipe = [FIXER_VERSION, record.original, record.media_type, record.charset, record.address]
        result = store.ledger.record(path)
        is_current = result and (not record.original or known.get(path) == [*recipe, result.digest])
        if not (result and is_current and (not record.original or store.content.is_whole(result.digest))):
            result = _carrier_of(job, record) or result
        if result:
            made[path], recipes[path] = result, [*recipe, result.digest]
    if recipes != known:
        store.state.carrier_recipes = recipes
    if made:
        made[LOADER] = _stored(store, LOADER, (RESOURCES / "scripts" / "loader.js").read_bytes())
    return made


def _carried(store: SiteStore, files: Snapshot) -> list[FileRecord]:
    now = [files[path] for (path,) in store.database.execute(_CARRIED_PATHS) if path in files]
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


def _carrier_of(job: Job, record: FileRecord) -> FileRecord | None:
    try:
        data = job.store.content.read(record.original)
    except ContentLost:
        if (published := published_bytes(job, record)) is None:
            return None
        data = published
    tokens = job.site.address_tokens
    original = Original(
        hide_bytes(data, tokens), record.media_type, record.charset, hide(record.address, tokens)
    )
    return _stored(job.store, carrier_path(record.path), carrier(record.path, original))


def _stored(store: SiteStore, path: str, data: bytes) -> FileRecord:
    return FileRecord(path, store.content.add(data), len(data), media_type="text/javascript")
