"""Where the reader page and its data are in a copy, and the form of that data."""

import json
from collections.abc import Iterable
from typing import Any

from mirror_gui.links.names import fold
from mirror_gui.model.site import Site
from mirror_gui.store.site_store import SiteStore

PAGE = "_Search and what is new.html"  # the underscore puts it first in a file manager
PAGE_IF_TAKEN = "_site-mirror search.html"  # no file of a site gets a name that begins so
FOLDER = "_site-mirror/reader/"
SCRIPT = "text/javascript"
CACHE = "search-index.json"  # in the site's folder. It holds hashes only, and may be deleted


def has_reader_page(site: Site, store: SiteStore) -> bool:
    """Whether the user wants one, or the site's own search box can give no results without it."""
    return site.reader_pages or store.recordings.need_the_copys_search()


def page_name(others: Iterable[str]) -> str:
    """Names the reader page so that it clashes with none of the copy's other files or folders."""
    tops = {fold(path.partition("/")[0]) for path in others if path.startswith("_")}
    return PAGE_IF_TAKEN if fold(PAGE) in tops else PAGE


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def data_script(value: object) -> bytes:
    """Wraps data in a call, since from file:// a page can load a script but fetch nothing."""
    return f"readerData({as_json(value)})\n".encode(errors="replace")


def data_of(script: bytes) -> Any:
    return json.loads(script.removeprefix(b"readerData(").removesuffix(b")\n"))
