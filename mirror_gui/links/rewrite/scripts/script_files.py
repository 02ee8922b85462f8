"""A script file by itself: what it needs whichever page runs it."""

import json
from functools import lru_cache

from mirror_gui.links import charsets
from mirror_gui.links.addresses import resolve
from mirror_gui.links.media import media_type_for
from mirror_gui.links.rewrite.scripts.import_maps import plain_target, web_address
from mirror_gui.links.rewrite.scripts.script_uses import Use, Way, uses_in
from mirror_gui.links.roles import Role
from mirror_gui.links.scan.source import Source
from mirror_gui.links.splice import splice
from mirror_gui.links.types import Locate, Original

CARRIED = Role.INLINE | Role.CARRIED
IMPORTS = (Way.IMPORT, Way.LATE_IMPORT)
FILES = (Way.ASSET, Way.STYLE)
_LOADS_FROM_A_DISK = (
    "image/png",
    "image/jpeg",
    "image/gif",
    "image/webp",
    "image/avif",
    "video/",
    "audio/",
    "font/",
)


def encoding_of_text(original: Original) -> str:
    data = original.data
    return (
        charsets.marked_encoding(data)
        or charsets.encoding_named(original.charset)
        or charsets.guess_encoding(data)
    )


@lru_cache(maxsize=256)  # every page that runs a script asks again
def uses_of(original: Original) -> list[Use]:
    source = Source(original.data, encoding_of_text(original))
    return uses_in(source, 0, len(source.view))


def asset_target(use: Use, base: str) -> tuple[str, Role]:
    """The address of a file that a script names beside itself, or "" where it names only a folder."""
    url = web_address(resolve(base, use.text)) if use.text.strip("./") and use.text[-1] != "/" else ""
    is_plain = use.way is Way.STYLE or media_type_for(url).startswith(_LOADS_FROM_A_DISK)
    return url, Role.EMBED if is_plain else CARRIED


def script_targets(original: Original) -> dict[str, Role]:
    """What a script fetches is not here: that address is relative to the page."""
    targets = {}
    for use in uses_of(original):
        if use.way in IMPORTS:
            targets[web_address(plain_target(use.text, original.address))] = CARRIED
        elif use.way in FILES:
            url, role = asset_target(use, original.address)
            targets.setdefault(url, role)
    targets.pop("", None)
    return targets


def needs_its_page(original: Original) -> bool:
    """Whether a page that runs this script may have to be helped."""
    return any(use.text for use in uses_of(original))


def fix_script(original: Original, locate: Locate) -> bytes:
    """Fixes a classic script's import(), which from a disk has no address to resolve against."""
    uses = uses_of(original)
    late = [use for use in uses if use.way is Way.LATE_IMPORT and use.text]
    targets = (web_address(plain_target(use.text, original.address)) for use in late)
    if any(use.way in (Way.IMPORT, Way.META) for use in uses) or not any(
        url and locate(url) for url in targets
    ):
        return original.data
    encoding = encoding_of_text(original)
    source = Source(original.data, encoding)
    # A page that got no help has no loader, and then import() does what it would have done.
    call = f"(self.siteMirror?.importer({literal(original.address)})??((a,b)=>import(a,b)))"
    # Opening with a word keeps a line that has no semicolon before it from becoming a call.
    edit = charsets.encode(f"Object{call}", encoding)
    return splice(original.data, [(*source.span(use.start, use.end), edit) for use in late])


def literal(value: object) -> str:
    """A value as JavaScript that is plain ASCII, and safe inside any <script>."""
    text = json.dumps(value, separators=(",", ":"))
    return text.replace("<", "\\u003c").replace(">", "\\u003e").replace("&", "\\u0026")
