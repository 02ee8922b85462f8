"""Adding, changing and removing sites."""

import shutil
import sqlite3
from contextlib import suppress
from dataclasses import asdict, fields, replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mirror_gui.app.app import App
from mirror_gui.app.credentials import keep_cookies, password_name, secret_names, split_sign_in
from mirror_gui.app.places import local_folder, place_of
from mirror_gui.app.registry import SETTINGS, DamagedSettings, FolderInUse
from mirror_gui.app.side_by_side import update_shared_page
from mirror_gui.app.status import SiteStatus, update_status
from mirror_gui.destinations.backends import destination_at
from mirror_gui.destinations.protocol import Delivery, Receipt
from mirror_gui.disk import disk_error, try_writing_in, when_unlocked
from mirror_gui.errors import MirrorError, UsageError
from mirror_gui.fetch.auth import Credentials
from mirror_gui.fetch.client import Client
from mirror_gui.fetch.errors import NoServer
from mirror_gui.links.addresses import origin_of, path_of, typed_address
from mirror_gui.links.names import START_PAGE
from mirror_gui.local_paths import without_length_limit
from mirror_gui.model.applied import Stage
from mirror_gui.model.cookies import SignIn
from mirror_gui.model.listing import Discoveries, Discovery
from mirror_gui.model.report import RulesPreview
from mirror_gui.model.site import CopyRules, Site, Source, address_settings, site_from_json, site_to_json
from mirror_gui.moves.history import DATABASE, UNFINISHED, PlanHistory
from mirror_gui.moves.notices.database import OUTSIDE_DATABASE
from mirror_gui.offline.reader.files import published_page
from mirror_gui.progress import Monitor
from mirror_gui.store.database import DatabaseDamaged
from mirror_gui.store.site_store import KEPT_ASIDE, SiteStore, site_lock
from mirror_gui.sync.claim import claim_copy
from mirror_gui.sync.compare.detect import discover, find_listings, start_page_title
from mirror_gui.sync.compare.rules_preview import preview_rules
from mirror_gui.sync.manifest import COPY_SETTINGS, MANIFEST, read_manifest


def look_at(
    app: App,
    text: str,
    monitor: Monitor,
    sign_in: SignIn | None = None,
    offer: bool = False,
) -> Discoveries:
    """Finds out how a typed address can be copied.

    One that is typed with no scheme is tried with https, and then with http. With `offer`, it also looks
    for the whole site around a section, and for a castlist or sitemap.
    """
    address, username, password = split_sign_in(typed_address(text))
    sign_in = sign_in or (SignIn(username, password) if username else None)
    try:
        choices = _look(app, address, monitor, sign_in, offer)
    except NoServer as error:
        was_guessed = address.startswith("https:") and "https:" not in text.lower().partition("/")[0]
        if not was_guessed or error.origin != origin_of(address):
            raise
        plain = "http" + address.removeprefix("https")
        if sign_in:
            advice = "If it has no https, begin the address with http://. Your sign-in is then not encrypted."
            raise MirrorError(error.headline, advice, error.detail) from None
        try:
            choices = _look(app, plain, monitor, None, offer)
        except NoServer:
            raise error from None
    return Discoveries(tuple(choices), sign_in, app.clock())


def _look(app: App, address: str, monitor: Monitor, sign_in: SignIn | None, offer: bool) -> list[Discovery]:
    cookies = sign_in.cookies if sign_in else ()
    credentials = None
    if sign_in and sign_in.username:
        credentials = Credentials(origin_of(address), sign_in.username, sign_in.password)
    try:
        try_writing_in(app.home)
    except OSError as error:
        raise disk_error(error, app.home) from error
    with (
        TemporaryDirectory(dir=app.home, ignore_cleanup_errors=True) as scratch,
        Client(
            Path(scratch),
            monitor,
            site_url=address,
            credentials=credentials,
            cookies=cookies,
            limits=app.limits,
            proxy_passwords=app.proxy_sign_ins,
        ) as client,
    ):
        first = discover(client, address, monitor)
        return _choices(client, first, monitor) if offer else [first]


def _choices(client: Client, first: Discovery, monitor: Monitor) -> list[Discovery]:
    """The ways to copy the site, each named after the page at the top of what it copies."""
    titles = cache(partial(start_page_title, client))
    choices = [first]
    if first.source is Source.CRAWL:
        if first.scope.section != "/":
            choices.append(whole_site(first))
        elif path_of(first.address) != "/" and titles(first.scope):
            choices = [whole_site(first)]  # the same pages, but the copy opens at the site's own start page
        choices += find_listings(client, first.scope, monitor)
    return [replace(each, name=titles(each.scope) or first.name) for each in choices]


def whole_site(section: Discovery) -> Discovery:
    top = section.scope.origin + "/"
    if section.source is not Source.CRAWL or (section.scope.section == "/" == path_of(section.address)):
        return section
    scope = replace(section.scope, section="/")
    return replace(section, address=top, scope=scope, extra_addresses=(section.address,))


def add_site(
    app: App, chosen: Discovery, folder: str, sign_in: SignIn | None = None, **settings: Any
) -> Site:
    """Adds a mirrored site. `settings` are fields of Site; a copy that is already there supplies the rest."""
    place = _place_for_a_copy(app, folder)
    if other := app.sites.at_folder(place):
        raise FolderInUse(other)
    destination = destination_at(place, app.secrets)
    destination.check_writable()
    site = Site(app.sites.new_id(), chosen.name, chosen.source, chosen.address, place, chosen.scope)
    site = replace(site, extra_addresses=chosen.extra_addresses)
    manifest = read_manifest(destination, site)
    if manifest is None:
        site = salvaged(app, site)
    elif manifest.is_of(site.address):
        site = replace(site, **{name: getattr(manifest.site, name) for name in COPY_SETTINGS})
        site = salvaged(app, site, manifest.site.id)
    settings["rules"] = _added_to(site.rules, settings.get("rules", CopyRules()))
    site = app.sites.add(replace(site, **settings))
    return set_sign_in(app, site, sign_in) if sign_in else site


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
        match store.state.index_settings:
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


def _added_to(known: CopyRules, given: CopyRules) -> CopyRules:
    """Merges given rules into those of an existing copy, so that what it keeps out stays out."""
    usual = CopyRules()
    if known == usual:
        return given
    changes: dict[str, Any] = {}
    for rule in fields(CopyRules):
        old, new = getattr(known, rule.name), getattr(given, rule.name)
        if new != getattr(usual, rule.name):
            changes[rule.name] = tuple(dict.fromkeys(old + new)) if isinstance(new, tuple) else new
    return replace(known, **changes)


def _place_for_a_copy(app: App, folder: str) -> str:
    place = place_of(folder)
    local = local_folder(place)
    if local and (local.is_relative_to(app.sites.folder.resolve()) or local == app.home.resolve()):
        raise UsageError(f"{place} is where Site Mirror keeps its own records.", "Choose another folder.")
    return place


def is_address_of(site: Site, text: str) -> bool:
    known = (site.address, *site.extra_addresses[:1])
    return any(
        is_same_address(each, text) for address in known for each in site.scope.as_it_has_been(address)
    )


def is_same_address(known: str, text: str) -> bool:
    return _loosely(split_sign_in(typed_address(text))[0]) == _loosely(known)


def _loosely(address: str) -> str:
    return address.partition("://")[2].removeprefix("www.").rstrip("/")


def set_sign_in(app: App, site: Site, sign_in: SignIn | None) -> Site:
    if sign_in and sign_in.cookies:
        keep_cookies(site, app.secrets, sign_in.cookies)
        if not sign_in.username:
            return site
    if sign_in:
        app.secrets.set(password_name(site), sign_in.password, sign_in.use_keyring)
    else:
        app.secrets.delete(password_name(site))
    return app.sites.update(site.id, username=sign_in.username if sign_in else "")


def password_is_in_a_file(app: App, site: Site) -> bool:
    """Whether the password is in a private file for want of a keyring, which the user should be told."""
    return app.secrets.is_in_file(password_name(site))


def preview(app: App, site: Site, rules: CopyRules, monitor: Monitor) -> RulesPreview:
    """What these rules would take out of the copy as it is now."""
    with app.reading(site) as store:
        return preview_rules(replace(site, rules=rules), store, monitor)


def file_to_open(app: App, site: Site) -> str:
    """The file of the copy that a reader begins with: the reader page, if it has one."""
    with app.reading(site) as store:
        return published_page(store) or START_PAGE


def change_folder(app: App, site: Site, folder: str) -> Site:
    """Keeps the copy elsewhere from now on. Unless it was moved there, the next sync makes a new one."""
    place = _place_for_a_copy(app, folder)
    if place == site.folder:
        return site
    destination = destination_at(place, app.secrets)
    destination.check_writable()
    manifest = read_manifest(destination, site)
    notice = (
        f"The old copy in {site.folder} is no longer kept up to date. "
        "Delete it once the new one is made, and tell anyone who uses it."
    )
    with app.locked(site) as store:
        site = app.sites.update(site.id, folder=place)
        if not (manifest and manifest.site.id == site.id):
            notices = (notice,) if store.ledger.published() else ()
            store.ledger.apply(dict.fromkeys(store.ledger.published()), {})
            store.ledger.write_delta("journal", {})
            store.state.note_copy_behind()
            store.database.commit()
            update_status(app, site, **asdict(SiteStatus(notices=notices)))
    return site


def change_address(app: App, site: Site, text: str, monitor: Monitor) -> Site:
    """Follows a site that has moved. Its folder, the names of its files and its history stay."""
    if not site.is_mirrored:
        raise UsageError(
            f"“{site.name}” is a site folder.",
            "Give its address with: mirror-cli index FOLDER --site-url URL --remember",
        )
    password = app.secrets.get(password_name(site)) if site.username else None
    sign_in = SignIn(site.username, password) if password is not None else None
    found = look_at(app, text, monitor, sign_in).choices[0]
    is_top = path_of(found.address) == "/"
    scope = (
        replace(found.scope, section=site.scope.section)
        if is_top and found.source is not site.source
        else found.scope
    )
    with app.locked(site):
        settings = address_settings(app.sites.get(site.id), scope)
        # A castlist or sitemap stays the source if only the new host is given.
        if found.source is site.source or found.source is not Source.CRAWL:
            settings |= {"source": found.source, "address": found.address}
        return app.sites.update(site.id, **settings)


def remove_site(app: App, site: Site, monitor: Monitor, delete_copy: bool = False) -> Path | None:
    """Forgets a site. Returns the folder that now holds its kept edits, plans, undo data and register."""
    folder, kept = app.site_folder(site), app.home / KEPT_ASIDE / site.id
    if delete_copy and site.is_mirrored:
        _delete_copy(app, site, monitor)
    with app.plain_errors(site), site_lock(folder, site.name):
        precious = [*folder.glob("undo"), *folder.glob(f"{OUTSIDE_DATABASE}*")]
        if _has_plans_to_keep(folder, site):
            precious += folder.glob(f"{DATABASE}*")
        kept.parent.mkdir(exist_ok=True)
        if (folder / KEPT_ASIDE).is_dir():
            when_unlocked(lambda: (folder / KEPT_ASIDE).rename(kept))
        for each in precious:
            kept.mkdir(exist_ok=True)
            when_unlocked(partial(each.rename, kept / each.name))
        when_unlocked((folder / SETTINGS).unlink)
    for name in secret_names(site):
        app.secrets.delete(name)
    shutil.rmtree(without_length_limit(folder), ignore_errors=True)
    if delete_copy and site.is_mirrored:
        update_shared_page(app, site, monitor)
    return kept if kept.exists() else None


def _has_plans_to_keep(folder: Path, site: Site) -> bool:
    """Whether there are plans, which the undo data needs, or locks. Refuses while a plan is half done."""
    try:
        with PlanHistory(folder) as history:
            if history.plans(*UNFINISHED):
                advice = "Open the site in the window, or index it, so that the plan ends."
                raise MirrorError(f"A plan for “{site.name}” was interrupted halfway.", advice)
            return bool(history.plans(*Stage) or history.permanent())
    except DatabaseDamaged:
        return True


def _delete_copy(app: App, site: Site, monitor: Monitor) -> None:
    """Deletes the files that the app wrote and nobody has edited since."""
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
