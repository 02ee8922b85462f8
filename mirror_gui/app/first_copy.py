"""What a user wants to know of a copy that has just been made."""

from typing import NamedTuple

from mirror_gui.app.app import App
from mirror_gui.links.roles import Role
from mirror_gui.model.files import Snapshot
from mirror_gui.model.site import Site
from mirror_gui.store.shadow_index import ShadowIndex


class CopyFacts(NamedTuple):
    pages: int
    size: int
    # What needs the internet
    links: int
    frames: int  # embedded videos, maps and pages
    asking_pages: int  # their scripts ask the server


def facts_of(app: App, site: Site, files: Snapshot) -> CopyFacts:
    with app.reading(site) as store:
        unsaved = ShadowIndex(store.database).count_unsaved
        return CopyFacts(
            sum(each.is_page for each in files.values()),
            sum(each.size for each in files.values()),
            unsaved(Role.NAVIGATE | Role.NOFOLLOW | Role.DOWNLOAD),
            unsaved(Role.FRAME),
            sum(bool(each.online) for each in store.recordings.by_key.values()),
        )
