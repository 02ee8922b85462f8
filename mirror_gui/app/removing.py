"""Removing a site, with or without its copy."""

import shutil
from contextlib import suppress
from pathlib import Path

from mirror_gui.app.app import App
from mirror_gui.app.credentials import secret_names
from mirror_gui.app.places import local_folder
from mirror_gui.app.registry import SETTINGS
from mirror_gui.destinations.protocol import Delivery, Receipt
from mirror_gui.errors import MirrorError
from mirror_gui.model.applied import Stage
from mirror_gui.model.site import Site
from mirror_gui.moves.history import DATABASE, UNFINISHED, Memory
from mirror_gui.moves.notices.database import OUTSIDE_DATABASE
from mirror_gui.progress import Monitor
from mirror_gui.store.database import DatabaseDamaged
from mirror_gui.store.site_store import KEPT_ASIDE, site_lock
from mirror_gui.sync.claim import claim_copy
from mirror_gui.sync.manifest import MANIFEST


def remove_site(app: App, site: Site, monitor: Monitor, delete_copy: bool = False) -> Path | None:
    """Returns where what cannot be made again now is: edits kept aside, plans and undo data, the register."""
    folder, kept = app.site_folder(site), app.home / KEPT_ASIDE / site.id
    if delete_copy and site.is_mirrored:
        _delete_copy(app, site, monitor)
    with app.plain_errors(site), site_lock(folder, site.name):
        precious = [*folder.glob("undo"), *folder.glob(f"{OUTSIDE_DATABASE}*")]
        if _has_plans_to_keep(folder, site):
            precious += folder.glob(f"{DATABASE}*")
        kept.parent.mkdir(exist_ok=True)
        if (folder / KEPT_ASIDE).is_dir():
            (folder / KEPT_ASIDE).rename(kept)
        for each in precious:
            kept.mkdir(exist_ok=True)
            each.rename(kept / each.name)
        (folder / SETTINGS).unlink()
    for name in secret_names(site):
        app.secrets.delete(name)
    shutil.rmtree(folder, ignore_errors=True)
    return kept if kept.exists() else None


def _has_plans_to_keep(folder: Path, site: Site) -> bool:
    """Only they say which file each piece of the undo data was. Refuses while a plan is half done."""
    try:
        with Memory(folder) as memory:
            if memory.plans(*UNFINISHED):
                advice = "Open the site in the window, or index it, so that the plan ends."
                raise MirrorError(f"A plan for “{site.name}” was interrupted halfway.", advice)
            return bool(memory.plans(*Stage) or memory.permanent())
    except DatabaseDamaged:
        return True


def _delete_copy(app: App, site: Site, monitor: Monitor) -> None:
    """Only what the app wrote, and nobody has edited since."""
    with app.job(site, monitor) as job:
        try:
            copy = claim_copy(job)
        except MirrorError as error:
            if error.remedy is None:
                raise
            advice = "So it was not deleted, and the site is still here. You can remove the site alone."
            raise MirrorError(error.headline, advice) from error
        if not (copy.published or copy.manifest):
            return
        ours = {}
        for done, (path, record) in enumerate(copy.published.items()):
            monitor.report("Deleting the copy", done, len(copy.published))
            if path in copy.found and job.destination.holds(
                path, record.digest, job.store.content.file(record.digest)
            ):
                ours[path] = record.digest
        receipt = Receipt()
        job.destination.deliver(Delivery(removed=ours), receipt, monitor)
        if receipt.refused:
            advice = "Close any program that has them open, then try again."
            raise MirrorError(
                "Some files in the copy could not be deleted.", advice, ", ".join(receipt.refused)
            )
        job.destination.deliver(Delivery(removed={MANIFEST: ""}), receipt, monitor)
    if local := local_folder(site.folder):
        with suppress(OSError):
            local.rmdir()
