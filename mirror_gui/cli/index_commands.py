"""What the commands that read or export the shadow index share."""

from __future__ import annotations

from argparse import ArgumentParser
from typing import TYPE_CHECKING

from mirror_gui.cli.frame import Result
from mirror_gui.words import counted

if TYPE_CHECKING:
    from mirror_gui.app.app import App
    from mirror_gui.model.exports import Export
    from mirror_gui.model.site import Site
    from mirror_gui.progress import Monitor


def add_site_argument(parser: ArgumentParser) -> None:
    parser.add_argument("site", metavar="SITE", help="a site's name or its folder")


def add_overwrite_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite", action="store_true", help="replace files that Site Mirror did not write"
    )


def current_site(app: App, name: str, monitor: Monitor) -> Site:
    """A site folder's index is first brought up to date, since no watcher may be running."""
    site = app.sites.find(name)
    if not site.is_mirrored:
        from mirror_gui.app.folders import refresh_index

        refresh_index(app, site, monitor)
    return site


def exported(export: Export, noun: str) -> Result:
    data = {
        "place": str(export.place),
        "files": export.files,
        "entries": export.entries,
        "notes": export.notes,
    }
    return Result(data, [f"Wrote {counted(export.entries, noun)} to {export.place}.", *export.notes])
