"""The data folder, and safe access to one site's store."""

import secrets
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from mirror_gui.app.credentials import cookies_of, credentials_of
from mirror_gui.app.proxy_sign_ins import ProxySignIns
from mirror_gui.app.registry import Registry
from mirror_gui.app.secrets import Secrets
from mirror_gui.destinations.backends import destination_at, place_at
from mirror_gui.disk import disk_error
from mirror_gui.errors import MirrorError, Remedy
from mirror_gui.fetch.messages import Limits
from mirror_gui.home import own_home
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.store.content import ContentLost
from mirror_gui.store.database import is_damage, write_errors
from mirror_gui.store.jsonfile import JsonFile, changing
from mirror_gui.store.site_store import KEPT_ASIDE, SiteStore, set_catalog_aside, site_lock

if TYPE_CHECKING:
    from mirror_gui.sync.job import Job


class CatalogDamaged(MirrorError):
    """The catalog has been set aside, so trying again starts from the copy's manifest."""


def data_folder() -> Path:
    return own_home() or platformdirs.user_data_path("SiteMirror", appauthor=False)


class App:
    """The data folder and the sites in it.

    Any thread may use it: it keeps nothing in memory, and each job opens its own store.
    """

    def __init__(
        self,
        home: Path | None = None,
        clock: Callable[[], float] = time.time,
        allows_ambient_credentials: bool = False,
    ) -> None:
        """Only the command line lets a backend look for credentials that the app was not given."""
        self.home = home or data_folder()
        self.clock = clock
        self.limits = Limits()
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.home / "sites").mkdir(exist_ok=True)
        except OSError as error:
            raise disk_error(error, self.home) from error
        self.sites = Registry(self.home / "sites")
        self.secrets = Secrets(self.home, allows_ambient_credentials)
        self.proxy_sign_ins = self.secrets.proxy_passwords = ProxySignIns(self.home, self.secrets, clock)
        self.preferences = JsonFile(self.home / "preferences.json")

    def site_folder(self, site: Site) -> Path:
        return self.sites.folder / site.id

    def kept_aside_folder(self, site: Site) -> Path:
        """Holds edits to the copy, and other files that a sync replaced and did not write."""
        return self.site_folder(site) / KEPT_ASIDE

    def told(self, site: Site) -> JsonFile:
        """What the user has been told about a site, and has declined."""
        return JsonFile(self.site_folder(site) / "told.json")

    def folders_beside(self, site: Site) -> set[str]:
        """The names of the copies with a reader page that stand in the same folder as this site's."""
        parent = place_at(site.folder).parent
        places = (
            place_at(each.folder) for each in self.sites.all() if each.is_mirrored and each.reader_pages
        )
        return {each.name for each in places if parent and each.parent and each.parent.key == parent.key}

    def writer_id(self) -> str:
        identity = JsonFile(self.home / "identity.json")
        with changing(self.home / "first-start.lock"):
            if not identity.get("writer"):
                identity.set("writer", secrets.token_hex(8))
        return str(identity.get("writer"))

    @contextmanager
    def reading(self, site: Site) -> Iterator[SiteStore]:
        """Opens a site's store to read it. It takes no lock, so it never waits for a sync."""
        self.sites.get(site.id)
        try:
            with self.plain_errors(site), SiteStore(self.site_folder(site)) as store:
                yield store
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            advice = "Sync the site, and they are made again. The copy is safe."
            raise MirrorError(f"The records of “{site.name}” are damaged.", advice, str(error)) from error

    @contextmanager
    def locked(self, site: Site) -> Iterator[SiteStore]:
        self.sites.get(site.id)
        folder = self.site_folder(site)
        with self.plain_errors(site), site_lock(folder, site.name):
            try:
                with SiteStore(folder) as store:
                    yield store
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
                headline = f"The records of “{site.name}” were damaged, and have been set aside."
                raise CatalogDamaged(
                    headline, "Try again.", f"Moved to {set_catalog_aside(folder)}"
                ) from error

    @contextmanager
    def job(self, site: Site, monitor: Monitor, allowed: Collection[Remedy] = ()) -> Iterator["Job"]:
        from mirror_gui.sync.job import Job  # brings in requests, which most commands do not need

        with self.locked(site) as store:
            yield Job(
                site,
                store,
                destination_at(site.folder, self.secrets, monitor),
                monitor,
                self.writer_id(),
                self.clock,
                frozenset(allowed),
                credentials_of(site, self.secrets),
                cookies_of(site, self.secrets),
                self.limits,
                bool(self.folders_beside(site) - {place_at(site.folder).name}),
                proxy_passwords=self.proxy_sign_ins,
            )

    @contextmanager
    def plain_errors(self, site: Site) -> Iterator[None]:
        folder = self.site_folder(site)
        try:
            with write_errors(folder):
                yield
        except OSError as error:
            raise disk_error(error, error.filename or folder) from error
        except ContentLost as lost:
            advice = "Sync the site, and it is fetched again."
            raise MirrorError("A stored file is gone or damaged.", advice, lost.digest) from lost
