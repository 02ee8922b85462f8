"""The pages and documents that the last sync could not bring up to date."""

from mirror_gui.links.media import is_document
from mirror_gui.model.files import FileRecord, Snapshot
from mirror_gui.offline.inputs import Inputs
from mirror_gui.store.nodes import REMARKS, Status
from mirror_gui.store.shadow_index import ShadowIndex


def dates_of_those_behind(inputs: Inputs, files: Snapshot) -> dict[str, int]:
    """By path, when the version that the copy holds was saved."""
    troubled = ShadowIndex(inputs.store.database).troubled()
    kept = (
        each
        for each in troubled
        if each.status in (Status.SAVED, Status.REDIRECT) and each.reason not in REMARKS
    )
    records = [record for each in kept if (record := files.get(each.path or ""))]
    times = {each.id: each.time for each in inputs.store.history.versions()} if records else {}

    def saved_at(record: FileRecord) -> int:
        versions = inputs.store.history.of_path(record.path)
        alike = (number for number, each in versions if each and each.original == record.original)
        return int(times.get(next(alike, 0), inputs.now))

    return {each.path: saved_at(each) for each in records if each.is_page or is_document(each.media_type)}
