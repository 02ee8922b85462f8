"""Small sites for tests of reports, redirects and notices."""

from types import SimpleNamespace

from mirror_gui.app.app import App
from mirror_gui.app.folders import add_site_folder, refresh_index
from mirror_gui.app.plans import apply_plan, make_plan, undo_plan
from mirror_gui.index.addresses import PublicSite
from mirror_gui.links.media import media_type_for
from mirror_gui.model.graph import IndexedFile
from mirror_gui.model.site import Site, Source
from mirror_gui.progress import Monitor


def public_site(*paths, address="https://ours.test/"):
    """A site folder that has these files, for rules that need no disk."""
    files = [
        IndexedFile(number, path, path, "", media_type_for(path), 0) for number, path in enumerate(paths)
    ]
    return PublicSite(Site("id", "Ours", Source.FOLDER, address, ""), SimpleNamespace(files=lambda: files))


class SiteFolder:
    """A real folder, added to the app and indexed."""

    def __init__(self, root, files, address="https://ours.test/"):
        self.root, self.app = root, App()
        root.mkdir()
        self.site = add_site_folder(self.app, root, address)
        self.write(files)

    def write(self, files):
        """None removes a file."""
        for path, content in files.items():
            file = self.root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            else:
                file.write_bytes(content.encode() if isinstance(content, str) else content)
        return refresh_index(self.app, self.site, Monitor())

    def apply(self, *steps):
        apply_plan(self.app, self.site, make_plan(self.app, self.site, steps, Monitor()), Monitor())

    def undo(self):
        undo_plan(self.app, self.site, Monitor())


def mirrored(cli, address, folder):
    """(app, site) for a copy of a loopback site."""
    cli("sync", address, folder, "--this-host-only")
    app = App()
    return app, app.sites.at_folder(folder)
