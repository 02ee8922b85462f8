"""The lock that keeps two data folders from writing to one copy at once."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from mirror_gui.destinations.protocol import other_writer

LOCK = ".~site-mirror.lock.tmp"  # Dropbox does not sync a name of this form


@contextmanager
def folder_lock(root: Path, label: str) -> Iterator[None]:
    """The system frees it if its holder dies. Its file is in the copy only while it is held."""
    root.stat()  # FileLock would make a vanished folder again
    lock = FileLock(file := root / LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise other_writer(label) from None
    except (OSError, NotImplementedError):
        pass  # a share that has no locks; any other trouble shows at the first write
    try:
        yield
    finally:
        # The next holder's file must not go. Windows sees to that itself, and deletes only a closed file.
        steps = [file.unlink, lock.release]
        for step in reversed(steps) if sys.platform == "win32" else steps:
            with suppress(OSError):
                step()
