"""index, lock and unlock."""

import argparse
from dataclasses import asdict
from pathlib import Path

from mirror_gui.app import folders, plans
from mirror_gui.app.app import App
from mirror_gui.cli.command import Commands, Result
from mirror_gui.errors import Outcome
from mirror_gui.progress import Monitor
from mirror_gui.words import counted


def register(commands: Commands) -> None:
    parser = commands.add("index", _index, "add a site folder if it is new, then refresh its index")
    parser.add_argument("folder", metavar="FOLDER", help="the web root, or the name of a site folder")
    parser.add_argument("--site-url", metavar="URL", help="where the folder is served")
    parser.add_argument(
        "--alias",
        action="append",
        metavar="NAME",
        help=r"another name of that host, or a path to the folder such as \\server\web; may be repeated",
    )
    parser.add_argument("--remember", action="store_true", help="keep new addresses for a known site")
    parser.add_argument("--name", default="", help="what to call a new site")

    parser = commands.add("lock", _lock, "lock an address as permanent, or list the locks")
    parser.add_argument("site", metavar="SITE")
    parser.add_argument("path", metavar="PATH", nargs="?", help="a file, or a folder with all that is in it")
    parser = commands.add("unlock", _unlock, "take the lock off a permanent address")
    parser.add_argument("site", metavar="SITE")
    parser.add_argument("path", metavar="PATH")


def _index(app: App, arguments: argparse.Namespace, monitor: Monitor) -> Result:
    folder = Path(arguments.folder)
    if not folder.is_dir():
        folder = next(
            (Path(each.folder) for each in app.sites.all() if each.name == arguments.folder), folder
        )
    site = folders.add_site_folder(
        app, folder, arguments.site_url or "", arguments.alias or (), arguments.name
    )
    stored, address = site, site.address if arguments.site_url is None else arguments.site_url
    site = folders.served_at(site, address, arguments.alias or site.scope.aliases)
    if arguments.remember:
        stored = folders.set_addresses(app, site, site.address, site.scope.aliases)
    report = folders.refresh_index(app, site, monitor)
    lines = [
        *report.recovered,
        f"{site.name}: {counted(report.files, 'file')}, {counted(report.pages, 'page')}, "
        f"{counted(report.broken_links, 'broken link')}. Read {counted(report.read, 'file')}.",
        *(f"Could not be read: {path}" for path in report.unreadable),
        *(f"Moved outside Site Mirror: {move.old} is now {move.new}" for move in report.noticed),
    ]
    if report.found_address:
        site = stored = app.sites.get(site.id)
        lines.append(
            f"Its own links show that it is served at {site.address}. If not, give --site-url and --remember."
        )
    if site != stored:
        lines.append("These addresses hold for this run only. Add --remember for plans to use them too.")
    if report.noticed:
        lines.append("“mirror-cli repair SITE” shows a plan that mends their links.")
    data = {"site": site.name, "folder": site.folder, "address": site.address, "aliases": site.scope.aliases}
    return Result(data | asdict(report), lines, Outcome.PARTIAL if report.unreadable else Outcome.DONE)


def _lock(app: App, arguments: argparse.Namespace, monitor: Monitor) -> Result:
    site = app.sites.find(arguments.site)
    locked = plans.lock_address(app, site, arguments.path) if arguments.path is not None else None
    permanent = plans.permanent_addresses(app, site)
    lines = [f"{locked} is locked as permanent."] if locked else permanent or ["No address is locked."]
    return Result({"permanent": permanent}, lines)


def _unlock(app: App, arguments: argparse.Namespace, monitor: Monitor) -> Result:
    site = app.sites.find(arguments.site)
    path = plans.unlock_address(app, site, arguments.path)
    return Result({"permanent": plans.permanent_addresses(app, site)}, [f"{path} is no longer locked."])
