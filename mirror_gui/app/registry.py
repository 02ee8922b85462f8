"""The user's sites: one folder each in the data folder, with its settings in site.json."""

import json
import os
import secrets
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from mirror_gui.app.jsonfile import write_json
from mirror_gui.app.places import local_folder, place_of
from mirror_gui.errors import MirrorError, UsageError
from mirror_gui.store.database import newer_data
from mirror_gui.store.site import SETTINGS_FORMAT, Site, site_from_json, site_to_json

SETTINGS = "site.json"


class Registry:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock_file = folder / "lock"

    def all(self) -> list[Site]:
        sites = [each for each in self._read_all() if isinstance(each, Site)]
        return sorted(sites, key=lambda site: site.name.casefold())

    def unreadable(self) -> list[MirrorError]:
        """One error for each site that `all` had to leave out."""
        return [each for each in self._read_all() if isinstance(each, MirrorError)]

    def get(self, site_id: str) -> Site:
        file = self.folder / site_id / SETTINGS
        try:
            stored = json.loads(file.read_bytes())
            if stored["format"] > SETTINGS_FORMAT:
                raise newer_data(file)
            return site_from_json(stored | {"id": site_id})
        except FileNotFoundError:
            raise UsageError("That site has been removed.") from None
        except (ValueError, KeyError, TypeError) as error:
            advice = "Add the site again with the same folder, and its copy is taken over."
            raise MirrorError(f"The settings in {file} are damaged.", advice, repr(error)) from None

    def find(self, name_or_folder: str) -> Site:
        sites = self.all()
        named = (site for site in sites if site.name.casefold() == name_or_folder.strip().casefold())
        if site := next(named, None) or self.at_folder(name_or_folder):
            return site
        known = f"Your sites are: {', '.join(site.name for site in sites)}." if sites else "Add a site first."
        raise UsageError(f"No site has the name or folder “{name_or_folder}”.", known)

    def at_folder(self, folder: str | Path) -> Site | None:
        place = _comparable(place_of(folder))
        return next((site for site in self.all() if _comparable(site.folder) == place), None)

    def new_id(self) -> str:
        return secrets.token_hex(6)

    def unique_name(self, wanted: str) -> str:
        wanted = " ".join("".join(c if c.isprintable() else " " for c in wanted).split()) or "Site"
        taken = {site.name.casefold() for site in self.all()}
        names = (f"{wanted} ({number})" if number > 1 else wanted for number in range(1, len(taken) + 2))
        return next(name for name in names if name.casefold() not in taken)

    def add(self, site: Site) -> Site:
        with FileLock(self._lock_file):
            if other := self.at_folder(site.folder):
                raise FolderInUse(other)
            site = replace(site, name=self.unique_name(site.name))
            (self.folder / site.id).mkdir(exist_ok=True)
            write_json(self.folder / site.id / SETTINGS, site_to_json(site))
        return site

    def update(self, site_id: str, **changes: Any) -> Site:
        with FileLock(self._lock_file):
            before = self.get(site_id)
            site = replace(before, **changes)
            if site.name.casefold() != before.name.casefold():
                site = replace(site, name=self.unique_name(site.name))
            if site.folder != before.folder and (other := self.at_folder(site.folder)):
                raise FolderInUse(other)
            if site != before:
                write_json(self.folder / site_id / SETTINGS, site_to_json(site))
        return site

    def _read_all(self) -> list[Site | MirrorError]:
        read: list[Site | MirrorError] = []
        for file in sorted(self.folder.glob(f"*/{SETTINGS}")):
            try:
                read.append(self.get(file.parent.name))
            except UsageError:
                continue  # removed a moment ago
            except MirrorError as error:
                read.append(error)
        return read


def _comparable(place: str) -> str:
    return os.path.normcase(place) if local_folder(place) else place.casefold()


class FolderInUse(UsageError):
    def __init__(self, site: Site) -> None:
        what = (
            f"holds the copy of {site.address}" if site.is_mirrored else f"is the site folder “{site.name}”"
        )
        super().__init__(f"{site.folder} already {what}.", "Choose another folder.")
        self.site = site
