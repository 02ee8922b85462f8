"""zip."""

from argparse import Namespace
from pathlib import Path

from mirror_gui.app.app import App
from mirror_gui.cli.frame import Commands, Result
from mirror_gui.cli.printing import site_json
from mirror_gui.disk import MEGABYTE
from mirror_gui.progress import Monitor
from mirror_gui.words import counted


def register(commands: Commands) -> None:
    parser = commands.add("zip", save, "save a copy as one ZIP file, for a USB stick or an e-mail")
    parser.add_argument("site", metavar="SITE")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")


def save(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    from mirror_gui.app.archive import save_zip

    site = app.sites.find(arguments.site)
    saved = save_zip(app, site, arguments.file, monitor, arguments.overwrite)
    data = {"file": str(saved.file), "top_folder": saved.folder, "files": saved.files, "bytes": saved.size}
    lines = [
        f"Saved {counted(saved.files, 'file')} as {saved.file} ({saved.size / MEGABYTE:,.1f} MB).",
        f"To read it, unpack it and open index.html in “{saved.folder}”.",
    ]
    return Result({"site": site_json(site), **data}, lines)
