"""Maps a link to a path in a folder of files, or to an address outside it, as a web server would.

`UrlMapper.map` needs no disk. `Tree.find` then says whether that path exists, and whether only its letter
case differs.
"""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple, Self
from urllib.parse import quote, unquote

from mirror_gui.links.addresses import host_of, is_web, path_of, resolve, split_fragment
from mirror_gui.links.names import fold
from mirror_gui.links.scan.records import holds_code
from mirror_gui.model.site import Site

_HEAD = re.compile(r"[^?#]*")
_WEB_START = re.compile(r"(https?:)?//+[^/]*", re.IGNORECASE)
_DISK_START = re.compile(r"file:|[a-z]:[/\\]|\\\\", re.IGNORECASE)
_WINDOWS_START = re.compile(r"(file:/*)?[a-z]:|\\\\|file://[^/]", re.IGNORECASE)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_PLAIN_RELATIVE = re.compile(r"[\w.-][\w./-]*")
_SEGMENT = re.compile(r"[^/]+")
_LINE_BREAKS = dict.fromkeys(map(ord, "\t\r\n"))


class Style(StrEnum):
    RELATIVE = "relative"
    ROOT = "root-absolute"  # also ASP.NET's ~/
    FULL = "full"
    DISK = "disk"  # file://, \\server\share or a drive letter


class Mapped(NamedTuple):
    style: Style
    path: str | None  # decoded, with any final "/"; begins with "../" above the site; None when outside
    address: str = ""  # where it leads, when that is outside
    prefix: str = ""  # the text that stands for the site's top folder, in a link that is not relative


def head_of(written: str) -> str:
    """The link without its query and fragment."""
    match = _HEAD.match(written)
    return match[0] if match else ""


def is_disk_path(text: str) -> bool:
    return _DISK_START.match(text) is not None


def decoded(segment: str) -> str:
    try:
        return unquote(segment, errors="strict")
    except UnicodeDecodeError:
        return unquote(segment, "cp1252")  # as IIS reads it


class UrlMapper:
    def __init__(self, folder: str = "", address: str = "", aliases: Sequence[str] = ()) -> None:
        """`aliases` are other names of the host, and other paths (a share, a drive) to the folder."""
        self.top = address if not address or address.endswith("/") else address + "/"
        self._prefix = [decoded(part) for part in _SEGMENT.findall(path_of(address))] if address else []
        self._hosts = {alias.lower() for alias in aliases if not is_disk_path(alias)}
        if address:
            host = host_of(address).removeprefix("www.")
            self._hosts |= {host, f"www.{host}"}
        self.folder_name = re.split(r"[/\\]", folder)[-1] or "site"
        self.has_windows_path = any(_WINDOWS_START.match(alias) for alias in aliases)
        disks = [each for each in (folder, *filter(is_disk_path, aliases)) if each]
        self._disks = [[fold(decoded(part[0])) for part in _disk_segments(each)] for each in disks]

    @classmethod
    def of(cls, site: Site) -> Self:
        return cls(site.folder, site.address, site.scope.aliases)

    @property
    def served_below(self) -> Sequence[str]:
        """The folders from the server's root to the site's top."""
        return self._prefix

    def address_of(self, path: str) -> str:
        """A path's key in the shadow index. With no known address it is root-absolute."""
        if self.top and path.startswith("../"):
            return resolve(self.top, quote(path)) or path
        return (self.top or "/") + quote(path)

    def path_at(self, key: str) -> str | None:
        """The reverse of `address_of`. None for an address outside the site."""
        top = self.top or "/"
        return unquote(key[len(top) :]) if key.startswith(top) and not key.startswith("/../") else None

    def is_top_folder(self, name: str) -> bool:
        """Whether the site's top folder has this name, on the disk or in its address."""
        return any(fold(name) == fold(parts[-1]) for parts in (self._prefix, *self._disks) if parts)

    def map(self, base: str, written: str) -> Mapped | None:
        """Maps a link. `base` is the linking file's path, or what `base_of` gave.

        None for what names no file: the same page, mailto: and the like, or a link that a server computes.
        """
        if _PLAIN_RELATIVE.fullmatch(written) and "://" not in base:
            return Mapped(Style.RELATIVE, self._relative(base, written))
        text = written.strip().translate(_LINE_BREAKS)
        head = head_of(text)
        if not head or holds_code(text[: len(head) + 1]) or head.endswith("<!--"):
            return None
        slashed = head.replace("\\", "/")
        if is_disk_path(head) and (on_disk := self._map_at_disk(head)):
            return on_disk
        if start := _WEB_START.match(slashed):
            return self._map_at_host(text, head, start)
        if _SCHEME.match(head):
            return None
        if "://" in base:
            return _outside(Style.RELATIVE, base, text)
        if slashed.startswith("~/"):
            return Mapped(Style.ROOT, "/".join(_normal(slashed[2:].split("/"))), prefix=head[:2])
        if slashed.startswith("/"):
            return self._map_from_root(Style.ROOT, head, 0) or _outside(Style.ROOT, self.top, text)
        return Mapped(Style.RELATIVE, self._relative(base, slashed))

    def base_of(self, path: str, base_href: str) -> str:
        """What the links of a page with this <base href> start from: a path, or an outside address."""
        mapped = self.map(path, base_href)
        return path if mapped is None else mapped.address if mapped.path is None else mapped.path

    def _relative(self, base: str, slashed: str) -> str:
        parts = slashed.split("/")
        parts = base.split("/")[:-1] + ([decoded(part) for part in parts] if "%" in slashed else parts)
        if not self.top:
            return "/".join(_normal(parts, may_climb=True))
        whole = _normal(self._prefix + parts)
        shared = 0
        while shared < min(len(self._prefix), len(whole)) and fold(whole[shared]) == fold(
            self._prefix[shared]
        ):
            shared += 1
        return "/".join([".."] * (len(self._prefix) - shared) + whole[shared:])

    def _map_at_host(self, text: str, head: str, start: re.Match[str]) -> Mapped | None:
        base = self.top or "https://host.invalid/"
        origin = resolve(base, start[0])
        if origin and host_of(origin) in self._hosts:
            return self._map_from_root(Style.FULL, head, start.end()) or _outside(Style.FULL, base, text)
        if is_disk_path(head):
            return Mapped(Style.DISK, None, "file:" + head.replace("\\", "/"))
        return _outside(Style.FULL, base, text)

    def _map_from_root(self, style: Style, head: str, start: int) -> Mapped | None:
        written = head[start:].replace("\\", "/").split("/")[1:]
        parts = _normal([decoded(part) for part in written])
        depth = len(self._prefix)
        if list(map(fold, parts[:depth])) != list(map(fold, self._prefix)):
            return None
        prefix = written[:depth]
        if [decoded(part) for part in prefix] != parts[:depth]:
            prefix = [quote(part) for part in self._prefix]
        separator = head[start : start + 1] or "/"
        return Mapped(style, "/".join(parts[depth:]), prefix=separator.join([head[:start], *prefix, ""]))

    def _map_at_disk(self, head: str) -> Mapped | None:
        segments = _disk_segments(head)
        parts = [decoded(segment[0]) for segment in segments]
        for disk in self._disks:
            if disk and list(map(fold, parts[: len(disk)])) == disk:
                end = segments[len(disk) - 1].end()
                rest = parts[len(disk) :] + ([""] if head[-1] in "/\\" else [])
                prefix = head[:end] + (head[end : end + 1] or "/")
                return Mapped(Style.DISK, "/".join(_normal(rest, may_climb=True)), prefix=prefix)
        if head.startswith("\\\\"):
            return None  # a browser reads \\host\page as //host/page
        return Mapped(Style.DISK, None, head if head[:5].lower() == "file:" else "file:///" + head)


def _outside(style: Style, base: str, text: str) -> Mapped | None:
    address = resolve(base, text)
    return Mapped(style, None, split_fragment(address)[0]) if address and is_web(address) else None


def _disk_segments(text: str) -> list[re.Match[str]]:
    start = re.match(r"file:(//localhost(?=/))?|", text, re.IGNORECASE)
    return list(_SEGMENT.finditer(text.replace("\\", "/"), start.end() if start else 0))


def _normal(parts: list[str], may_climb: bool = False) -> list[str]:
    """Takes out "." and "..", as a browser does, and doubled slashes, as a server does."""
    kept: list[str] = []
    for part in parts:
        if part == "..":
            if kept and kept[-1] != "..":
                kept.pop()
            elif may_climb:
                kept.append(part)
        elif part != ".":
            kept.append(part)
    is_folder = bool(parts) and parts[-1] in ("", ".", "..")
    return [part for part in kept if part] + ([""] if is_folder else [])
