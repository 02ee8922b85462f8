"""Finding what is left of a site with damaged settings, when its folder is added again."""

import sqlite3
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mirror_gui.app.core import App
from mirror_gui.app.registry import DamagedSettings
from mirror_gui.errors import MirrorError
from mirror_gui.store.site import Site, site_from_json, site_to_json
from mirror_gui.store.site_store import SiteStore


def salvaged(app: App, site: Site, id_in_copy: str = "") -> Site:
    """A new site with the id, and so the history, of a damaged one at its folder, and its sound settings."""
    for damage in app.sites.unreadable():
        if isinstance(damage, DamagedSettings) and (damage.site_id == id_in_copy or _was(app, damage, site)):
            return _with_sound_settings(replace(site, id=damage.site_id), damage)
    return site


def _was(app: App, damage: DamagedSettings, site: Site) -> bool:
    if site.is_mirrored:
        return damage.remains.get("folder") == site.folder and damage.remains.get("address") == site.address
    return _indexed_folder(app.sites.folder / damage.site_id) == site.folder


def _indexed_folder(records: Path) -> str | None:
    with suppress(sqlite3.Error, MirrorError), SiteStore(records) as store:
        match store.fact("index_settings"):
            case [_, str(folder), *_]:
                return folder
    return None


def _with_sound_settings(site: Site, damage: DamagedSettings) -> Site:
    given_again = {"id", "source", "folder", *(("address", "scope") if site.address else ())}
    remains = {name: value for name, value in damage.remains.items() if name not in given_again}
    for name, value in remains.items():
        stored = site_to_json(site)
        if name == "paused" and "paused_by" not in remains:
            del stored["paused_by"]  # the words then say what paused it
        with suppress(ValueError):
            site = site_from_json(stored | {name: value})
    return site
