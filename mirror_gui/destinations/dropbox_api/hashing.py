"""Dropbox's content hash: the SHA-256 of the SHA-256s of a file's blocks."""

import hashlib
from pathlib import Path

from mirror_gui.progress import Monitor
from mirror_gui.store.content import ContentLost

BLOCK = 4 << 20
_OF_NOTHING = hashlib.sha256().hexdigest()


def hash_of_one_block(digest: str) -> str:
    """The content hash of a file of at most BLOCK bytes, from its SHA-256 alone."""
    return digest if digest == _OF_NOTHING else hashlib.sha256(bytes.fromhex(digest)).hexdigest()


def hash_of_stored(file: Path, digest: str, monitor: Monitor) -> str:
    """The content hash of a file. Raises ContentLost unless it has this SHA-256."""
    whole, of_blocks = hashlib.sha256(), hashlib.sha256()
    try:
        with file.open("rb") as stream:
            while block := stream.read(BLOCK):
                monitor.check()
                whole.update(block)
                of_blocks.update(hashlib.sha256(block).digest())
    except FileNotFoundError:
        raise ContentLost(digest) from None
    if whole.hexdigest() != digest:
        raise ContentLost(digest)
    return of_blocks.hexdigest()
