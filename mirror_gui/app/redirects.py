"""Keeping old addresses alive after a move."""

from collections.abc import Sequence
from pathlib import Path

from mirror_gui.app.app import App
from mirror_gui.app.reports import viewing
from mirror_gui.errors import UsageError
from mirror_gui.index.addresses import PublicSite
from mirror_gui.local_paths import without_length_limit
from mirror_gui.model.exports import Export, LeftOut, Redirects, Server
from mirror_gui.model.site import Site
from mirror_gui.moves.exports.writer import ExportWriter
from mirror_gui.moves.history import remembered_moves
from mirror_gui.moves.redirects.pages import forwarding_pages, is_forwarding_page
from mirror_gui.moves.redirects.rules import redirects_for
from mirror_gui.moves.redirects.servers import HOW_TO_INSTALL, rules_file
from mirror_gui.progress import Monitor
from mirror_gui.words import named

COPY_ONLY = "These moves were made in your copy. Use this only once they are made on the website too."


def site_redirects(app: App, site: Site) -> Redirects:
    return _redirects(app, site)[0]


def export_rules(
    app: App, site: Site, server: Server, file: Path, monitor: Monitor, *, overwrite: bool = False
) -> Export:
    """Writes the redirects as rules for a web server.

    Without `overwrite`, it refuses (Remedy.OVERWRITE) to replace a file that it did not write.
    """
    redirects, _ = _redirects(app, site)
    written = rules_file(server, redirects)
    ExportWriter(app.site_folder(site), monitor, overwrite).write_file(file, written.data)
    notes = _notes(site, HOW_TO_INSTALL[server], [*redirects.left_out, *written.left_out])
    if written.folders:
        notes += (
            f"To fit the server, one rule covers all of {named(written.folders)}. "
            "Export again before you put a new file there.",
        )
    return Export(file, 1, written.rules, notes)


def export_forwarding_pages(
    app: App, site: Site, folder: Path, monitor: Monitor, *, overwrite: bool = False
) -> Export:
    """Writes a forwarding page for each old address.

    `folder` may be the site folder itself, or one to lay over it.
    """
    into_site = folder.resolve() == Path(site.folder).resolve()
    if into_site and site.is_mirrored:
        raise UsageError("The copy already has forwarding pages of its own.", "Choose another folder.")
    redirects, public = _redirects(app, site)
    pages, left_out = forwarding_pages(redirects, public)
    writer = ExportWriter(app.site_folder(site), monitor, overwrite, is_forwarding_page)
    writer.write("forwarding pages", folder, pages)
    advice = "" if into_site else "Copy what is in this folder to the top of the site."
    return Export(folder, len(pages), len(pages), _notes(site, advice, [*redirects.left_out, *left_out]))


def _redirects(app: App, site: Site) -> tuple[Redirects, PublicSite]:
    moves = remembered_moves(app.site_folder(site))
    with viewing(app, site) as (public, _):
        root = without_length_limit(site.folder)
        return redirects_for(moves, public, lambda path: is_forwarding_page(root / path)), public


def _notes(site: Site, advice: str, left_out: Sequence[LeftOut]) -> tuple[str, ...]:
    by_reason: dict[str, list[str]] = {}
    for path, reason in left_out:
        by_reason.setdefault(reason, []).append(path)
    omissions = [f"Left out, because {reason}: {named(paths)}." for reason, paths in by_reason.items()]
    return tuple(filter(None, (COPY_ONLY if site.is_mirrored else "", advice, *omissions)))
