"""Deliveries made from plain bytes."""

import hashlib

from mirror_gui.destinations.protocol import Delivery, Receipt, Upload
from mirror_gui.progress import Monitor


def digest(data):
    return hashlib.sha256(data).hexdigest()


class Sender:
    """Does what the publisher does. `open_destination` gives a destination as each new job gets one."""

    def __init__(self, open_destination, sources):
        self.open = open_destination
        self.receipt = Receipt()  # of the last delivery, even one that raised
        self._sources = sources
        sources.mkdir()

    def stored(self, data):
        file = self._sources / digest(data)
        if not file.exists():
            file.write_bytes(data)
        return file

    def send(self, new=(), replaced=(), start_page=(), removed=(), monitor=None, after_survey=None):
        """Each step maps paths to bytes."""
        steps = [
            [
                Upload(path, str(self.stored(data)), digest(data), len(data))
                for path, data in dict(step).items()
            ]
            for step in (new, replaced, start_page)
        ]
        delivery = Delivery(*steps, {path: digest(data) for path, data in dict(removed).items()})
        destination, self.receipt = self.open(), Receipt()
        destination.survey()
        if after_survey:
            after_survey()
        destination.deliver(delivery, self.receipt, monitor or Monitor())
        return self.receipt
