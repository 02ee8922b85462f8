"""A site folder on the disk, with the app that looks after it."""

import os
import shutil
import stat
from contextlib import contextmanager

from mirror_gui.app import folders, plans
from mirror_gui.app.app import App
from mirror_gui.progress import Monitor
from mirror_gui.store.shadow_index import ShadowIndex


def links(*addresses):
    return "".join(f'<a href="{address}">link</a>\n' for address in addresses)


def write_files(root, files):
    root.mkdir(exist_ok=True)
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())


def picture_of(root):
    """Every name, with its permissions and its bytes."""
    return {
        path.relative_to(root).as_posix(): (
            stat.S_IMODE(path.stat().st_mode),
            path.is_file() and path.read_bytes(),
        )
        for folder, names, files in os.walk(root)
        for path in (root / folder / name for name in names + files)
    }


@contextmanager
def unmounted(root):
    """An empty folder stands in its place, as a mount point does."""
    away = root.rename(root.with_name("away"))
    root.mkdir()
    yield
    shutil.rmtree(root)
    away.rename(root)


class SiteFolder:
    def __init__(self, root, files, address="", aliases=(), home=None):
        write_files(root, files)
        self.root = root
        self.app = App(home)
        self.site = folders.add_site_folder(self.app, root, address, aliases)

    def refresh(self):
        return folders.refresh_index(self.app, self.site, Monitor())

    def plan(self, *steps, override_locks=False):
        return plans.make_plan(self.app, self.site, steps, Monitor(), override_locks)

    def apply(self, plan):
        return plans.apply_plan(self.app, self.site, plan, Monitor())

    def do(self, *steps):
        applied = self.apply(self.plan(*steps))
        assert applied.newly_broken == ()
        return applied.plan

    def undo(self):
        return plans.undo_plan(self.app, self.site, Monitor())

    def text(self, path):
        return (self.root / path).read_bytes().decode()

    def write(self, files):
        write_files(self.root, files)

    def picture(self):
        return picture_of(self.root)

    def targets(self, path):
        with self.app.reading(self.site) as store:
            return ShadowIndex(store.database).links_from(path)
