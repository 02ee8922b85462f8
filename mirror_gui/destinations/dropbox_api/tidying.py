"""Deleting files and emptied folders, and changing the case of a name."""

import secrets
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from dropbox.files import DeleteArg

from mirror_gui.destinations.dropbox_api.connection import ATTEMPTS, Connection, attempts
from mirror_gui.destinations.dropbox_api.failures import (
    TRANSIENT,
    Refused,
    stop_if_hopeless,
    tags_of,
    why_not,
)
from mirror_gui.destinations.dropbox_api.listing import Listing, key_of
from mirror_gui.destinations.protocol import Receipt
from mirror_gui.links.paths import ancestors_of, name_of, parent_of

MOST_IN_A_BATCH = 1000


def delete_all(
    connection: Connection, listing: Listing, revisions: Mapping[str, str | None], receipt: Receipt
) -> None:
    """Deletes paths, each file only while it has the revision given for it. A folder has none."""
    paths = list(revisions)
    for start in range(0, len(paths), MOST_IN_A_BATCH):
        connection.monitor.report("Removing from Dropbox", start, len(paths))
        waiting = paths[start : start + MOST_IN_A_BATCH]
        for attempt in attempts(connection.monitor):
            entries = [DeleteArg(f"{listing.root}/{path}", revisions[path]) for path in waiting]
            failed = {}
            for path, tags in zip(waiting, _delete(connection, entries), strict=True):
                if "success" in tags or "not_found" in tags:
                    listing.files.pop(key_of(path), None)
                    receipt.removed.add(path)
                else:
                    failed[path] = tags
            waiting = []
            for path, tags in failed.items():
                stop_if_hopeless(tags)
                if attempt < ATTEMPTS - 1 and TRANSIENT.intersection(tags):
                    waiting.append(path)
                else:
                    receipt.refused[path] = why_not(tags)
            if not waiting:
                break


def _delete(connection: Connection, entries: list[Any]) -> list[list[str]]:
    launch = connection.call(lambda api: api.files_delete_batch(entries))
    try:
        status = connection.outcome_of(launch, lambda api, job: api.files_delete_batch_check(job))
    except Refused:
        status = None
    if status is None or not status.is_complete():  # some may have gone; asking again tells which
        return [["internal_error"]] * len(entries)
    return [tags_of(entry) for entry in status.get_complete().entries]


def remove_empty_folders(connection: Connection, listing: Listing, removed: Iterable[str]) -> None:
    def emptied() -> set[str]:
        in_use = {parent for key in listing.files for parent in ancestors_of(key)}
        in_use.update(parent for key in listing.folders.keys() - candidates for parent in ancestors_of(key))
        return candidates - in_use - listing.files.keys()  # a file may have taken a folder's name

    candidates = {parent for path in removed for parent in ancestors_of(key_of(path))}
    if emptied():
        listing.refresh()  # deleting a folder deletes whatever a colleague has just put there
        empty = emptied()
        topmost = sorted(key for key in empty if empty.isdisjoint(ancestors_of(key)))
        delete_all(connection, listing, dict.fromkeys(map(listing.spelling, topmost)), Receipt())


def respell(connection: Connection, listing: Listing, paths: Iterable[str]) -> bool:
    """Gives files that are there under another case the spelling of `paths`. Returns whether any was.

    Overwriting would keep the old spelling, and links would then fail on a colleague's Linux disk.
    """
    wanted = {}
    for path in filter(listing.get, paths):
        for each in (path, *ancestors_of(path)):
            if _name(listing.spelling(key_of(each))) != _name(each):
                wanted[key_of(each)] = f"{listing.root}/{each}"
    for target in wanted.values():
        # Dropbox cannot change only the case of a name.
        detour = f"{parent_of(target)}/renaming-{secrets.token_hex(4)}"
        with connection.uninterrupted():
            _move(connection, target, detour)
            _move(connection, detour, target)
    if wanted:
        listing.refresh(afresh=True)
    return bool(wanted)


def _move(connection: Connection, old: str, new: str) -> None:
    try:
        connection.call(lambda api: api.files_move_v2(old, new))
    except Refused as refusal:
        if "not_found" not in refusal.tags:  # else it was moved, and the reply was lost
            raise


def _name(path: str) -> str:
    return unicodedata.normalize("NFC", name_of(path))
