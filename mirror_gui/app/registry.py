"""The user's sites: one folder each in the data folder, with its settings in site.json."""

import json
import re
import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from mirror_gui.destinations.backends import parse_place, place_at
from mirror_gui.errors import MirrorError, UsageError
from mirror_gui.model.site import SETTINGS_FORMAT, Site, site_from_json, site_to_json
from mirror_gui.redaction import redacted_input
from mirror_gui.store.database import newer_data
from mirror_gui.store.jsonfile import changing, what_is_wrong, write_json

SETTINGS = "site.json"


class _Header(msgspec.Struct):
    format: int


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
            if msgspec.convert(stored, _Header).format > SETTINGS_FORMAT:
                raise newer_data(file)
            return site_from_json(stored | {"id": site_id})
        except FileNotFoundError:
            raise UsageError("That site has been removed.") from None
        except (OSError, ValueError, RecursionError) as error:
            raise DamagedSettings(file, error) from None

    def find(self, name_or_folder: str) -> Site:
        sites, unreadable = self.all(), self.unreadable()
        name = name_or_folder.strip().casefold()
        if site := next((site for site in sites if site.name.casefold() == name), None):
            return site
        try:
            place = parse_place(name_or_folder).label
        except UsageError:
            place = ""
        if place and (site := self.at_folder(place)):
            return site
        for error in unreadable:
            if isinstance(error, DamagedSettings) and error.is_of(name, place):
                raise error
        advice = [f"Your sites are: {', '.join(site.name for site in sites)}."] if sites else []
        advice += map(str, unreadable)
        headline = f"No site has the name or folder “{redacted_input(name_or_folder)}”."
        raise UsageError(headline, " ".join(advice) or "Add a site first.")

    def at_folder(self, folder: str | Path) -> Site | None:
        key = parse_place(folder).key
        return next((site for site in self.all() if place_at(site.folder).key == key), None)

    def new_id(self) -> str:
        return secrets.token_hex(6)

    def unique_name(self, wanted: str, site_id: str = "") -> str:
        wanted = " ".join("".join(c if c.isprintable() else " " for c in wanted).split()) or "Site"
        taken = {site.name.casefold() for site in self.all() if site.id != site_id}
        names = (f"{wanted} ({number})" if number > 1 else wanted for number in range(1, len(taken) + 2))
        return next(name for name in names if name.casefold() not in taken)

    def add(self, site: Site) -> Site:
        with changing(self._lock_file):
            if other := self.at_folder(site.folder):
                raise FolderInUse(other)
            site = replace(site, name=self.unique_name(site.name))
            (self.folder / site.id).mkdir(exist_ok=True)
            file = self.folder / site.id / SETTINGS
            if file.exists():  # the site is added again to mend it
                file.replace(file.with_suffix(".damaged"))
            write_json(file, site_to_json(site))
        return site

    def update(self, site_id: str, **changes: Any) -> Site:
        with changing(self._lock_file):
            before = self.get(site_id)
            site = replace(before, **changes)
            if site.name.casefold() != before.name.casefold():
                site = replace(site, name=self.unique_name(site.name, site_id))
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


class DamagedSettings(MirrorError):
    """A site's settings file cannot be loaded. `remains` is what can still be read of it, unchecked."""

    def __init__(self, file: Path, cause: Exception) -> None:
        advice = (
            "Correct it, or add the site again with the same folder, which keeps its history. "
            "To do without the site, delete the file."
        )
        super().__init__(f"The settings file {file} is damaged: {what_is_wrong(cause)}.", advice, str(cause))
        self.site_id = file.parent.name
        self.remains = _remains_of(file)

    def is_of(self, name: str, place: str) -> bool:
        return str(self.remains.get("name")).casefold() == name or self.remains.get("folder") == place


def _remains_of(file: Path) -> dict[str, Any]:
    """Reads the values one by one, so that a cut or a stray character costs only its own."""
    remains = {}
    with suppress(OSError):
        text = file.read_text("utf-8", "replace")
        for name in re.finditer(r'"(\w+)":\s*', text):
            with suppress(ValueError, RecursionError):
                remains[name[1]] = json.JSONDecoder().raw_decode(text, name.end())[0]
    return remains


class FolderInUse(UsageError):
    def __init__(self, site: Site) -> None:
        what = (
            f"holds the copy of {site.address}" if site.is_mirrored else f"is the site folder “{site.name}”"
        )
        super().__init__(f"{site.folder} already {what}.", "Choose another folder.")
        self.site = site
