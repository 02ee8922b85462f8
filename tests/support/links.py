"""A small site in memory, for testing the fixer without a sync."""

from mirror_gui.links.addresses import address_key
from mirror_gui.links.media import media_type_for
from mirror_gui.links.names import natural_name
from mirror_gui.links.rewrite.document import Document
from mirror_gui.links.types import Location, Original

HOME = "https://site.test"


def document(source, at="/p.html", media_type="", charset=""):
    data = source.encode() if isinstance(source, str) else source
    return Document(Original(data, media_type or media_type_for(at) or "text/html", charset, HOME + at))


def targets(source, at="/p.html", **options):
    """The site's own addresses come as paths."""
    return [url.removeprefix(HOME) for url in document(source, at, **options).targets()]


def path_for(url, media_type=""):
    return natural_name(address_key(url), media_type or media_type_for(url) or "text/html", home_origin=HOME)


def fixed(source, at="/p.html", unsaved=(), files=None, **options):
    """Every target counts as saved, except `unsaved`. `files` holds the text of those that get inlined."""

    def locate(url):
        return None if url.removeprefix(HOME) in unsaved else Location(path_for(url))

    def load(url):
        text = (files or {}).get(url.removeprefix(HOME))
        return None if text is None else Original(text.encode(), media_type_for(url), "", url)

    data = document(source, at, **options).fix(path_for(HOME + at), locate, load)
    return data.decode() if isinstance(source, str) else data
