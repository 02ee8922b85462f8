"""For tests of sites that need scripts or a sign-in."""

import json

from mirror_gui.app.app import App
from tests.support.server import Reply

# No copy can hide from this that it lies on a disk.
ON_A_DISK = "new Error().stack.includes('file:')"


def data(value):
    return Reply(json.dumps(value).encode(), "application/json")


def site_of(mirror):
    return App().sites.at_folder(mirror.folder)
