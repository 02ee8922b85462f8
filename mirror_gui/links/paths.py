"""Paths within a site or a copy: relative to its top, which is "", and separated by "/"."""

from collections.abc import Iterator


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def ancestors_of(path: str) -> Iterator[str]:
    """The folders above a path, nearest first, without the top one."""
    while path := parent_of(path):
        yield path


def is_within(path: str, folder: str) -> bool:
    """Whether a path is the folder or lies below it."""
    return path == folder or path.startswith(folder + "/")


def folder_part(base: str) -> str:
    """A path up to and with its last "/"."""
    return base[: base.rfind("/") + 1]


def inside(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def relocated(path: str, old: str, new: str) -> str:
    return new + path[len(old) :] if is_within(path, old) else path
