"""Where the links of a file in a copy lead, and what it still needs the internet for."""

import re
from collections import defaultdict
from enum import StrEnum
from urllib.parse import quote, unquote

from mirror_gui.links.addresses import path_of, resolve
from mirror_gui.links.media import media_type_for
from mirror_gui.links.rewrite.document import Document
from mirror_gui.links.roles import Role
from mirror_gui.links.scan.records import Kind, Link, Syntax
from mirror_gui.links.scan.scanner import scan
from mirror_gui.links.trackers import is_tracker
from mirror_gui.links.types import Original

_TOP = "http://copy.invalid/"  # stands for the copy's folder; never contacted

_LIVE = re.compile(r"https?://", re.IGNORECASE)
_TAG_NAME = re.compile(rb"<([a-z]*)", re.IGNORECASE)
_ICON = re.compile(rb"""<link\b[^>]*?\srel\s*=\s*(?:["'][^"'>]*?)?[\w-]*icon\b""", re.IGNORECASE)
_PLAYER = re.compile(
    r"//(?:[^/]*\.)?(?:youtube(?:-nocookie)?|youtu|vimeo|wistia|dailymotion|brightcove|loom|vidyard|twitch"
    r"|jwplayer|panopto|kaltura)\.|/videos?[/.?]",
    re.IGNORECASE,
)
_LONGEST_TAG = 8192
_FOLLOWED = Role.NAVIGATE | Role.NOFOLLOW | Role.DOWNLOAD


class Need(StrEnum):
    """What a file needs the internet for, the most noticeable first."""

    PICTURE = "picture"
    VIDEO = "video"
    EMBEDDED = "embedded"  # a map or another site's page in a frame
    PART = "part"  # a style sheet, script or font
    REQUEST = "request"  # a script asks the server for what no copy can hold
    FORM = "form"
    LINK = "link"


def path_behind(link: str, holder: str) -> str | None:
    """The path that a link in the file at `holder` leads to. None if it leads out of the copy."""
    return _path_at(resolve(_TOP + quote(holder), link) or "")


def linked_paths(data: bytes, media_type: str, holder: str) -> dict[str, Role]:
    paths: dict[str, Role] = {}
    for url, role in Document(Original(data, media_type, "", _TOP + quote(holder))).targets().items():
        if (path := _path_at(url)) is not None:
            paths[path] = paths.get(path, role) | role
    return paths


def offline_needs(data: bytes, media_type: str) -> dict[Need, tuple[str, ...]]:
    """The live addresses that a file depends on, for each need that its links show."""
    found = scan(data, media_type, server_code=False)
    needs: defaultdict[Need, dict[str, None]] = defaultdict(dict)
    for link in found.links:
        is_live = _LIVE.match(link.text) and link.kind is not Kind.LIVE and link.role is not Role.MENTION
        if is_live and not is_tracker(link.text) and (need := _need_of(link, data)):
            needs[need][link.text] = None
    return {need: tuple(needs[need]) for need in Need if need in needs}


def _path_at(url: str) -> str | None:
    return unquote(path_of(url))[1:] if url.startswith(_TOP) else None


def _need_of(link: Link, data: bytes) -> Need | None:
    """What a live link is needed for. None for the tab's icon, which is no part of the page."""
    if link.role & _FOLLOWED:
        return Need.LINK
    opening = _TAG_NAME.match(data, max(0, data.rfind(b"<", max(0, link.start - _LONGEST_TAG), link.start)))
    tag = opening[1].lower() if opening else b""
    if opening and _ICON.match(data, opening.start()):
        return None
    kind = media_type_for(link.text.partition("#")[0].partition("?")[0])
    if kind.startswith("image/") or tag in (b"img", b"image") or Syntax.SRCSET in link.context:
        return Need.PICTURE
    if kind.startswith(("video/", "audio/")) or tag in (b"video", b"audio", b"source", b"track"):
        return Need.VIDEO
    if link.role is Role.FRAME or tag in (b"embed", b"object"):
        return Need.VIDEO if _PLAYER.search(link.text) else Need.EMBEDDED
    return Need.PART
