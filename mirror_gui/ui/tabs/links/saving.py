"""Naming a file to be saved, and saying that it was."""

import re
from pathlib import Path

from mirror_gui.model.site import Site
from mirror_gui.ui.tabs.base import SiteTab
from mirror_gui.ui.widgets.notices import Banner


def file_name(pattern: str, site: Site) -> str:
    """Fills in {site} in a file's name, less the characters that no file's name can hold."""
    return re.sub(r'[<>:"/\\|?*\s]+', " ", pattern.format(site=site.name)).strip(" .")


def tell_saved(tab: SiteTab, banner: Banner, place: Path, *notes: str) -> None:
    folder = place if place.is_dir() else place.parent
    actions = [
        (tab.tr("Open folder"), lambda: tab.workspace.open_path(folder)),
        (tab.tr("Close"), banner.hide),
    ]
    banner.tell("good", " ".join([tab.tr("Saved “{name}”.").format(name=place.name), *notes]), actions)
