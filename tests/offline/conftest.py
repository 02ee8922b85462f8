import time

import pytest

from mirror_gui.app.app import App
from mirror_gui.app.syncing import SyncOptions, sync_site
from mirror_gui.fetch.messages import Limits
from mirror_gui.progress import Monitor

PAGE = "_Media Kit - start here.html"


class Room:
    """A listed site with a reader page, synced at a time that the test sets."""

    def __init__(self, mirror):
        self.mirror, self.folder = mirror, mirror.folder
        self.page = mirror.folder / PAGE
        self.now = time.time()
        self.app = App(clock=lambda: self.now)
        self.app.limits = Limits(attempts=1)

    def start(self, *options, **pages):
        self.mirror.use_castlist(**{"index": "Welcome"} | pages)
        self.mirror.sync("--reader-pages", "--name", "Media Kit", *options)
        self.now = time.time()

    @property
    def site(self):
        return self.app.sites.find(str(self.folder))

    def sync(self, hours_later=0, monitor=None, thorough=False):
        self.now += hours_later * 3600
        return sync_site(self.app, self.site, monitor or Monitor(), SyncOptions(thorough))

    def written_by(self, action):
        before = self.mirror.stamps()
        action()
        return {path for path, stamp in self.mirror.stamps().items() if before.get(path) != stamp}


@pytest.fixture
def room(mirror):
    return Room(mirror)
