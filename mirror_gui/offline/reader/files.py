"""Where the reader page and its data are in a copy, and the form of that data."""

import json
from collections.abc import Iterable
from typing import Any

from mirror_gui.links.names import fold, name_for_disk
from mirror_gui.model.site import Site
from mirror_gui.store.site_store import SiteStore

SHARED_PAGE = "_All sites - start here.html"  # these two: beside copies that stand in one folder
SHARED_LIST = ".site-mirror-sites.js"
PAGE_IF_TAKEN = "_site-mirror search.html"  # no file of a site gets a name that begins so
FOLDER = "_site-mirror/reader/"
FACTS = FOLDER + "site.js"
SCRIPT = "text/javascript"
CACHE = "search-index.json"  # in the site's folder. It holds hashes only, and may be deleted


def has_reader_page(site: Site, store: SiteStore) -> bool:
    """Whether the user wants one, or the site's own search box can give no results without it."""
    return site.reader_pages or store.recordings.need_the_copys_search()


def page_name(site: Site, others: Iterable[str]) -> str:
    """Names the reader page so that it clashes with none of the copy's other files or folders."""
    tops = {fold(path.partition("/")[0]) for path in others if path.startswith("_")}
    # The underscore puts it first in a file manager.
    name = f"_{name_for_disk(site.public_name, 40, 'This copy')} - start here.html"
    return PAGE_IF_TAKEN if fold(name) in tops else name


def published_page(store: SiteStore) -> str:
    """The name of the reader page that the copy has; empty if it has none."""
    names = (each.path for each in store.state.reader_files if "/" not in each.path)
    return next(filter(store.ledger.record, names), "")


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def data_script(value: object) -> bytes:
    """Wraps data in a call, since from file:// a page can load a script but fetch nothing."""
    return f"readerData({as_json(value)})\n".encode(errors="replace")


def data_of(script: bytes) -> Any:
    return json.loads(script.removeprefix(b"readerData(").removesuffix(b")\n"))
