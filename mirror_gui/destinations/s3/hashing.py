"""The ETag that a file gets in a bucket that derives it from the bytes."""

import hashlib
from pathlib import Path

from mirror_gui.progress import Monitor
from mirror_gui.store.content import ContentLost

PART = 8 << 20  # a larger file goes in parts
_MOST_PARTS = 10_000


def part_size(size: int) -> int:
    return max(PART, -(-size // _MOST_PARTS))


def usual_etag(file: Path, digest: str, monitor: Monitor) -> str:
    """Raises ContentLost unless the file has this SHA-256.

    An equal ETag shows that an object has these bytes. Another shows nothing: encryption changes it too.
    """
    whole, parts = hashlib.sha256(), []
    try:
        size = part_size(file.stat().st_size)
        with file.open("rb") as stream:
            while part := stream.read(size):
                monitor.check()
                whole.update(part)
                parts.append(_md5(part))
    except FileNotFoundError:
        raise ContentLost(digest) from None
    if whole.hexdigest() != digest:
        raise ContentLost(digest)
    if len(parts) > 1:
        return f"{_md5(b''.join(parts)).hex()}-{len(parts)}"
    return (parts[0] if parts else _md5(b"")).hex()


def _md5(data: bytes) -> bytes:
    return hashlib.md5(data, usedforsecurity=False).digest()
