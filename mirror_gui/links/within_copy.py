"""Where the links of a file in a copy lead, as paths in that copy."""

from urllib.parse import quote, unquote

from mirror_gui.links.addresses import path_of, resolve
from mirror_gui.links.document import Document, Original
from mirror_gui.links.roles import Role

_TOP = "http://copy.invalid/"  # stands for the copy's folder; never contacted


def path_behind(link: str, holder: str) -> str | None:
    """For a link in the file at `holder`. None if it leads out of the copy."""
    return _path_at(resolve(_TOP + quote(holder), link) or "")


def linked_paths(data: bytes, media_type: str, holder: str) -> dict[str, Role]:
    paths: dict[str, Role] = {}
    for url, role in Document(Original(data, media_type, "", _TOP + quote(holder))).targets().items():
        if (path := _path_at(url)) is not None:
            paths[path] = paths.get(path, role) | role
    return paths


def _path_at(url: str) -> str | None:
    return unquote(path_of(url))[1:] if url.startswith(_TOP) else None
