"""redirects: list the remembered moves, or export them for a server."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from mirror_gui.cli.frame import Commands, Result
from mirror_gui.cli.index_commands import add_overwrite_option, add_site_argument, current_site, exported
from mirror_gui.errors import UsageError

if TYPE_CHECKING:
    from mirror_gui.app.app import App
    from mirror_gui.progress import Monitor


def register(commands: Commands) -> None:
    parser = commands.add("redirects", _redirects, "keep old addresses working: list or export redirects")
    add_site_argument(parser)
    parser.add_argument("kind", nargs="?", choices=["nginx", "apache", "iis", "_redirects", "pages"])
    parser.add_argument(
        "place", nargs="?", type=Path, metavar="PLACE", help="the file to write; for pages, a folder"
    )
    add_overwrite_option(parser)


def _redirects(app: App, args: Namespace, monitor: Monitor) -> Result:
    from mirror_gui.app.redirects import export_forwarding_pages, export_rules, site_redirects
    from mirror_gui.model.exports import USUAL_NAMES, Server

    site = current_site(app, args.site, monitor)
    if args.kind == "pages":
        if args.place is None:
            raise UsageError("Name a folder for the forwarding pages.", "It may be the site folder itself.")
        export = export_forwarding_pages(app, site, args.place, monitor, overwrite=args.overwrite)
        return exported(export, "forwarding page")
    if args.kind:
        server = Server(args.kind)
        file = args.place or Path(USUAL_NAMES[server])
        return exported(export_rules(app, site, server, file, monitor, overwrite=args.overwrite), "redirect")
    found = site_redirects(app, site)
    lines = [f"{old} → {new}" for old, new in found.rules] or ["No old address needs a redirect."]
    lines += [f"None for {path}: {reason}." for path, reason in found.left_out]
    data = {
        "redirects": [rule._asdict() for rule in found.rules],
        "left_out": [each._asdict() for each in found.left_out],
    }
    return Result(data, lines)
