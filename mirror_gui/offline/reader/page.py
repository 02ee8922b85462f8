"""The reader page with its search index, and the script that marks what needs the internet."""

import hashlib
import re
from collections import Counter
from functools import cache
from html import escape

from mirror_gui.links.names import START_PAGE
from mirror_gui.model.files import Snapshot
from mirror_gui.offline import marks
from mirror_gui.offline.inputs import Inputs
from mirror_gui.offline.reader.files import CACHE, FOLDER, SCRIPT, as_json, has_reader_page, page_name
from mirror_gui.offline.reader.news import news_of
from mirror_gui.resources import RESOURCES

_SCRIPTS = ("words.js", "search.js", "snippets.js", "page.js")
_ENDING = re.compile(r"(?s).+( [-–—|·•»] .+| \(.+\))")


def reader_files(inputs: Inputs, files: Snapshot, cause: str) -> Snapshot:
    """Makes the reader page and its index. While `files` stay the same, no page is read again."""
    store, site = inputs.store, inputs.site
    if not has_reader_page(site, store) or START_PAGE not in files:
        if store.state.reader_files:
            store.state.reader_files = []
        (store.folder / CACHE).unlink(missing_ok=True)
        return {}
    # Slow to load, and only a copy with reader pages needs it.
    from mirror_gui.offline.reader.search.index import INDEX_VERSION, build_index

    name = page_name(files)
    own = {path: record for path, record in files.items() if record.address}
    sources = [INDEX_VERSION, _template(), name, site.public_name, site.rules.removed_for_good]
    sources += [(path, own[path].digest, own[path].title) for path in sorted(own)]
    fingerprint = hashlib.sha256(ascii(sources).encode()).hexdigest()
    records = store.state.reader_files
    is_stored = records and all(store.content.size_of(each.digest) == each.size for each in records)
    if store.state.reader_fingerprint != fingerprint or not is_stored:
        index = build_index(inputs, own)
        page = _page(inputs, own, cause, index.parts)
        records = [*index.files.values(), inputs.add(name, page.encode(errors="replace"), "text/html")]
        store.state.reader_fingerprint = fingerprint
        store.state.reader_files = records
    return {record.path: record for record in records}


def marker_files(inputs: Inputs) -> Snapshot:
    if not inputs.site.mark_online_links:
        return {}
    rules = {
        "placeholder": marks.PLACEHOLDER,
        "sandbox": marks.SANDBOX,
        "watchPages": marks.WATCH_PAGES,
        "video": marks.VIDEO,
    }
    # With a byte order mark it is read rightly from a page in any encoding.
    script = f"\ufeff({_resource('marks.js')})({as_json(rules)});\n"
    return {marks.MARKER: inputs.add(marks.MARKER, script.encode(), SCRIPT)}


def _page(inputs: Inputs, files: Snapshot, cause: str, parts: list[str]) -> str:
    from mirror_gui.offline.reader.search import words

    titles = [record.title for record in files.values() if record.is_page]
    facts = {
        "folder": FOLDER,
        "parts": parts,
        "pages": len(titles),
        "titleEnding": _usual_ending(titles),
        "news": news_of(inputs, files, cause),
        "words": {
            "ignored": words.IGNORED,
            "speltAs": words.SPELT_AS,
            "unspaced": words.UNSPACED,
            "longest": words.LONGEST_TERM,
        },
    }
    name, facts_text = escape(inputs.site.public_name), as_json(facts).replace("<", "\\u003c")
    return _filled(_template(), {"name": name, "start": START_PAGE, "facts": facts_text})


def _usual_ending(titles: list[str]) -> str:
    """The ending that most titles have, such as " | Acme Ltd"; empty if there is none."""
    endings = Counter(found[1] for title in titles if (found := _ENDING.fullmatch(title)))
    return next((ending for ending, count in endings.items() if count > max(1, len(titles) / 2)), "")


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
