"""A short name for a site, from its start page."""

import re
from html import unescape

from mirror_gui.links.addresses import host_of
from mirror_gui.links.charsets import decode
from mirror_gui.links.rewrite.document import Document
from mirror_gui.links.scan.scanner import encoding_of
from mirror_gui.links.types import Original

LONGEST_NAME = 60

_NAMING_TAG = re.compile(r"""<meta\b(?=[^<>]*["'](?:og:site_name|application-name)["'])[^<>]*>""", re.I)
_CONTENT = re.compile(r"""\scontent\s*=\s*(?:"([^"]*)"|'([^']*)')""", re.I)
_SEPARATOR = re.compile(r" [-–—|·•»:]+ | \[(?=.*\]$)|\]$")
_OF_ANY_SITE = re.compile(
    r"(?:welcome|home ?(?:page)?|main page|start(?:seite)?|index|accueil|inicio)!?", re.I
)


def site_name(page: Original, is_top: bool) -> str:
    """Takes “Acme Pumps” from “Welcome | Acme Pumps”. A section is named after its own part of the title."""
    text = decode(page.data, encoding_of(page.data, page.media_type, page.charset))
    stated = (tag := _NAMING_TAG.search(text)) and _CONTENT.search(tag[0])
    if is_top and stated and (name := " ".join(unescape(stated[1] or stated[2] or "").split())):
        return name[:LONGEST_NAME].strip()
    parts = [
        each for each in _SEPARATOR.split(Document(page).title) if each and not _OF_ANY_SITE.fullmatch(each)
    ]
    host = re.sub(r"\W", "", host_of(page.address))
    like_the_host = [each for each in parts if is_top and re.sub(r"\W", "", each.casefold()) in host]
    name = (like_the_host or parts or [""])[0]
    return re.sub(r"(?i)^welcome to (?:the )?", "", name)[:LONGEST_NAME].strip()
