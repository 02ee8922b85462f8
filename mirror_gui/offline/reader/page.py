"""The reader page with its search index, and the scripts that the app adds to the site's pages."""

import hashlib
import re
from functools import cache
from html import escape

from mirror_gui.links.names import START_PAGE
from mirror_gui.model.files import Snapshot
from mirror_gui.model.titles import title_of, usual_ending
from mirror_gui.offline import marks
from mirror_gui.offline.inputs import Inputs
from mirror_gui.offline.reader.behind import dates_of_those_behind
from mirror_gui.offline.reader.files import (
    CACHE,
    FACTS,
    FOLDER,
    SCRIPT,
    SHARED_LIST,
    SHARED_PAGE,
    as_json,
    data_script,
    has_reader_page,
    page_name,
)
from mirror_gui.resources import RESOURCES

_SCRIPTS = ("words.js", "search.js", "snippets.js", "news.js", "page.js")


def reader_files(inputs: Inputs, files: Snapshot, cause: str) -> Snapshot:
    """Makes the reader page and its data. While `files` stay the same, no page is read again."""
    store, site = inputs.store, inputs.site
    if not has_reader_page(site, store) or START_PAGE not in files:
        if store.state.reader_files:
            store.state.reader_files = []
        (store.folder / CACHE).unlink(missing_ok=True)
        return {}
    # Slow to load, and only a copy with reader pages needs them.
    from mirror_gui.offline.reader.news import news_of
    from mirror_gui.offline.reader.search.index import INDEX_VERSION, build_index

    own = {path: record for path, record in files.items() if record.address}
    name, behind = page_name(site, own), dates_of_those_behind(inputs, own) if site.reader_pages else {}
    sources = [INDEX_VERSION, _template(), name, site.public_name, site.rules.removed_for_good, behind]
    sources.append(inputs.has_neighbours)
    sources += [(path, own[path].digest, own[path].title) for path in sorted(own)]
    fingerprint = hashlib.sha256(ascii(sources).encode()).hexdigest()
    records = store.state.reader_files
    is_stored = records and all(store.content.size_of(each.digest) == each.size for each in records)
    if store.state.reader_fingerprint != fingerprint or not is_stored:
        index, ending = build_index(inputs, own), usual_ending(own.values())
        facts = {
            "name": site.public_name,
            "hasNeighbours": inputs.has_neighbours,
            "parts": index.parts,
            "pages": sum(record.is_page for record in own.values()),
            "titleEnding": ending,
            "news": news_of(inputs, own, cause),
            "behind": [(path, title_of(own[path], ending), time) for path, time in behind.items()],
        }
        records = [
            *index.files.values(),
            inputs.add(FACTS, data_script(facts), SCRIPT),
            inputs.add(name, reader_page(site.public_name), "text/html"),
        ]
        store.state.reader_fingerprint = fingerprint
        store.state.reader_files = records
    return {record.path: record for record in records}


def reader_page(name: str, is_shared: bool = False) -> bytes:
    """The page for one copy, or for those that stand side by side. It loads all that it shows."""
    from mirror_gui.offline.reader.search import words

    facts = {
        "folder": FOLDER,
        "start": START_PAGE,
        "shared": {"here": is_shared, "page": SHARED_PAGE, "list": SHARED_LIST},
        "words": {
            "ignored": words.IGNORED,
            "speltAs": words.SPELT_AS,
            "unspaced": words.UNSPACED,
            "longest": words.LONGEST_TERM,
            "mostRuns": words.MOST_RUNS,
        },
    }
    values = {"name": escape(name), "start": START_PAGE, "facts": as_json(facts).replace("<", "\\u003c")}
    return _filled(_template(), values).encode(errors="replace")


def page_script_files(inputs: Inputs, files: Snapshot) -> Snapshot:
    """The scripts that mark what needs the internet, and that lead back to the reader page."""
    site, scripts = inputs.site, dict[str, object]()
    if site.mark_online_links:
        scripts[marks.MARKER] = {
            "placeholder": marks.PLACEHOLDER,
            "sandbox": marks.SANDBOX,
            "watchPages": marks.WATCH_PAGES,
            "video": marks.VIDEO,
        }
    if site.reader_pages:
        scripts[marks.WAY_BACK] = {
            "page": page_name(site, files),
            "behind": dates_of_those_behind(inputs, files),
        }
    return {path: inputs.add(path, _called_with(path, value), SCRIPT) for path, value in scripts.items()}


def _called_with(path: str, value: object) -> bytes:
    # With a byte order mark it is read rightly from a page in any encoding.
    return f"\ufeff({_resource(path.removeprefix(FOLDER))})({as_json(value)});\n".encode(errors="replace")


@cache
def _template() -> str:
    """The page with its styles and scripts inside, so that on its own it can say what is missing."""
    script = "\n".join(map(_resource, _SCRIPTS))
    return _filled(_resource("page.html"), {"style": _resource("page.css"), "script": script})


def _filled(template: str, values: dict[str, str]) -> str:
    """Fills the template's gaps in one pass, so that a value is never taken for a gap."""
    return re.sub(r"\{\{(\w+)\}\}", lambda gap: values.get(gap[1], gap[0]), template)


def _resource(name: str) -> str:
    return (RESOURCES / "reader" / name).read_text("utf-8")
