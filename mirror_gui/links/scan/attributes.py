"""Which attributes hold links, and what each link is for."""

import re

from mirror_gui.links.media import media_type_for
from mirror_gui.links.roles import Role
from mirror_gui.links.scan.records import Kind
from mirror_gui.links.scan.tokenizer import NAME_END, Tag, keyword

Purpose = tuple[Role, Kind]

EMBED: Purpose = Role.EMBED, Kind.PLAIN
NAVIGATE: Purpose = Role.NAVIGATE, Kind.PLAIN
LIVE: Purpose = Role.MENTION, Kind.LIVE
MENTION: Purpose = Role.MENTION, Kind.PLAIN
_FRAME: Purpose = Role.FRAME, Kind.PLAIN

_TABLE: list[tuple[bytes, bytes, Purpose]] = [
    (b"src", b"img image script embed video audio source input bgsound", EMBED),
    (b"src", b"iframe frame", _FRAME),
    (b"src", b"track", (Role.INLINE, Kind.DATA)),
    (b"href", b"a area", NAVIGATE),
    (b"href", b"link", MENTION),
    (b"href", b"image feimage script pattern lineargradient radialgradient filter textpath mpath", EMBED),
    (b"href", b"use", (Role.INLINE, Kind.SPRITE)),
    (b"data", b"object", EMBED),
    (b"poster", b"video", EMBED),
    (b"lowsrc", b"img", EMBED),
    (b"background", b"body table thead tbody tfoot tr td th", EMBED),
    (b"action", b"form", LIVE),
    (b"formaction", b"button input", LIVE),
    (b"cite", b"blockquote q ins del", MENTION),
    (b"longdesc", b"img iframe frame", MENTION),
]
_PURPOSES = {(tag, name): purpose for name, tags, purpose in _TABLE for tag in tags.split()}
_NEEDED_RELATION = re.compile(rb"stylesheet|icon|startup-image|manifest|preload|image_src")
_SEQUENCE_RELATIONS = {b"next", b"prev", b"previous", b"contents"}
_HOST_RELATIONS = {b"preconnect", b"dns-prefetch"}

CSS_ATTRIBUTES = frozenset(
    {b"style", b"fill", b"stroke", b"filter", b"mask", b"clip-path", b"cursor"}
    | {b"marker-start", b"marker-mid", b"marker-end"}
)
SEALS = (b"integrity", b"crossorigin")

# The names under which scripts that load pictures late keep the real address.
_LAZY_NAME = re.compile(
    rb"data-(?:.*[-_])?(?:src|srcset|bgset|original|lazy|lazyload|lazysrc|echo|bg|background|image|img|poster"
    rb"|thumb|thumbnail|full|large|zoom|retina|hires|href|url)(?:[-_].*)?"
)
_LAZY_SOURCE = re.compile(
    rb"data-(?:(?:lazy|orig|original|ll|cookieblock)-?)?src|data-(?:original|lazy|echo)"
)
_LAZY_PICTURE = re.compile(rb"data-(?:lazy-)?(?:bg|background|background-image|bg-image|poster|src|original)")

_CONFIRMING = re.compile(rb"(?:data-(?:\w+-)?|hx-)confirm(?:-\w+)?|hx-(?:post|put|patch|delete)")

WANTED = rb"data-|hx-|on[a-z]|[\w-]++:href|name\s*+=\s*+[\"']?robots|(?:%b)%b" % (
    b"|".join(
        sorted({name for name, _, _ in _TABLE} | CSS_ATTRIBUTES | {*SEALS})
        + b"srcset imagesrcset srcdoc rel download http-equiv charset property".split()
    ),
    NAME_END,
)
HARMLESS = rb'(?:%b)="[^"(&]*+"|data-(?![\w-]*(?:confirm|method))[\w-]++="[^"./?(&]*+"' % b"|".join(
    sorted(CSS_ATTRIBUTES)
)


def purpose_of(view: bytes, tag: Tag, attribute: bytes) -> Purpose | None:
    """The role and kind of an attribute whose whole value is one address."""
    element = tag.name.rpartition(b":")[2]
    purpose = _PURPOSES.get((element, b"href" if attribute.endswith(b":href") else attribute))
    if purpose is None:
        return None
    if purpose is NAVIGATE:
        if _is_behind_confirmation(view, tag):
            return Role.NOFOLLOW | Role.ACTS, Kind.PLAIN
        if b"nofollow" in keyword(view, tag, b"rel").replace(b",", b" ").split():
            return Role.NOFOLLOW, Kind.PLAIN
        return (Role.DOWNLOAD, Kind.PLAIN) if b"download" in tag.attributes else NAVIGATE
    if element == b"link":
        return _link_purpose(keyword(view, tag, b"rel"), has_type=b"type" in tag.attributes)
    if element == b"script":
        return Role.EMBED, Kind.MODULE if keyword(view, tag, b"type") == b"module" else Kind.SCRIPT
    if element == b"input" and attribute == b"src" and keyword(view, tag, b"type") != b"image":
        return None
    return purpose


def _is_behind_confirmation(view: bytes, tag: Tag) -> bool:
    """Whether a link asks for confirmation, or a script sends it with another method than GET."""
    methods = (keyword(view, tag, name) for name in (b"data-method", b"data-turbo-method"))
    return (
        any(_CONFIRMING.fullmatch(name) for name in tag.attributes)
        or b"confirm" in keyword(view, tag, b"onclick")
        or any(method not in (b"", b"get") for method in methods)
    )


def is_lazy(attribute: bytes) -> bool:
    return len(attribute) < 60 and _LAZY_NAME.fullmatch(attribute) is not None


def lazy_purpose(tag: Tag, attribute: bytes, value: str) -> Purpose | None:
    """The role and kind of a data- attribute. The less its name says, the more its value must."""
    if not re.search(r"[./?]", value) or re.search(r"^[#{\[]|^\.[^./]|[<>\"]", value):
        return None
    is_rooted = value.startswith(("/", "./", "../", "http://", "https://"))
    media_type = media_type_for(re.split(r"[?#]", value)[0])
    if _LAZY_SOURCE.fullmatch(attribute) and (purpose := _PURPOSES.get((tag.name, b"src"))):
        return purpose
    if attribute == b"data-href" and tag.name == b"link":
        return EMBED
    is_media = media_type.startswith(("image/", "video/", "audio/"))
    if _LAZY_PICTURE.fullmatch(attribute):
        return EMBED if is_media or (is_rooted and not media_type) else None
    return EMBED if is_media and not attribute.endswith((b"name", b"title", b"alt", b"id")) else None


def _link_purpose(relations: bytes, has_type: bool) -> Purpose | None:
    words = set(relations.split())
    if b"modulepreload" in words:
        return Role.EMBED, Kind.PRELOAD
    if _NEEDED_RELATION.search(relations):
        return EMBED
    if words & _SEQUENCE_RELATIONS or (words == {b"search"} and not has_type):
        return NAVIGATE
    return None if words & _HOST_RELATIONS else MENTION
