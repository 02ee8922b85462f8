"""Builds a site's link graph from the shadow index, and finds its orphans and its menu."""

import re
from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from mirror_gui.index.addresses import PublicSite, unescaped
from mirror_gui.index.reader import Reader
from mirror_gui.links.media import is_page
from mirror_gui.model.graph import SiteFile, SiteGraph, paced
from mirror_gui.progress import Monitor
from mirror_gui.store.shadow_index import ShadowIndex
from mirror_gui.store.site_store import SiteStore
from mirror_gui.words import one_line

MENU_SHARE = 0.8  # of the site's pages
FEWEST_MENU_PAGES = 5
_TITLE_SAMPLE = 300
_TITLE_DIVIDER = re.compile(r" (?:[-–—|·•»:]+ |\()")
# Servers, browsers and search engines use these without a link.
_NEEDS_NO_LINK = re.compile(
    r"(^|/)(\.|web\.config$)|^(robots\.txt|favicon\.ico|apple-touch-icon[^/]*|sitemap[^/]*\.xml(\.gz)?"
    r"|castlist\.xml|_redirects|_headers|[45]\d\d\.\w*html?|global\.asax?)$",
    re.IGNORECASE,
)


def build_graph(public: PublicSite, store: SiteStore, monitor: Monitor) -> SiteGraph:
    return with_links(files_only(public, monitor), public, store, monitor)


def files_only(public: PublicSite, monitor: Monitor) -> SiteGraph:
    """A graph without links, which is quick to make."""
    beginning, ending = shared_affixes([file.title for file in public.files.values() if file.title])
    is_page_type = cache(is_page)
    files = []
    for number, (path, file) in paced(enumerate(public.files.items()), monitor):
        title = one_line(file.title).removesuffix(ending).removeprefix(beginning)
        name = title or one_line(path.rpartition("/")[2])
        files.append(SiteFile(number, path, name, file.media_type, is_page_type(file.media_type)))
    nothing = [()] * len(files)
    return SiteGraph(files, {file.path: file.number for file in files}, None, nothing, nothing)


def with_links(bare: SiteGraph, public: PublicSite, store: SiteStore, monitor: Monitor) -> SiteGraph:
    """Completes what `files_only` gave. A link to a redirect counts for the file where that ends."""
    index = ShadowIndex(store.database)
    number_of: dict[int, int] = {}  # by id in the index
    without_file: dict[str, int] = {}  # by address
    at_address: dict[str, int] = {}
    for each in paced(index.addresses(), monitor):
        number = bare.numbers.get(index.route(each).file or "")
        if number is None:
            number = without_file[each.address] = len(bare.files) + len(without_file)
        number_of[each.id] = at_address[each.address] = number

    targets: list[Sequence[int]] = [()] * len(bare.files)
    file_ids = {file.id for file in public.files.values()}
    for source, linked in paced(index.all_links(), monitor):
        if source in file_ids:
            found = {number_of[node] for node in linked if node in number_of}
            targets[number_of[source]] = array("i", found - {number_of[source]})
    sources = [array("i") for _ in range(len(bare.files) + len(without_file))]
    for source, linked_numbers in paced(enumerate(targets), monitor):
        for target in linked_numbers:
            sources[target].append(source)
    broken: dict[int, list[int]] = {}
    for path, address in paced(sorted(index.broken_links()), monitor):
        if path in bare.numbers:
            broken.setdefault(bare.numbers[path], []).append(at_address[address])

    graph = replace(
        bare,
        start=bare.numbers.get(public.start_page() or ""),
        targets=targets,
        sources=sources,
        is_counted=True,
        addresses={number: one_line(unescaped(address)) for address, number in without_file.items()},
        broken=broken,
    )
    return replace(graph, menu=_menu(graph), orphans=_orphans(graph, public, store, monitor))


def shared_affixes(titles: Sequence[str]) -> tuple[str, str]:
    """The beginning and the ending that most titles have, such as "Acme: " or " | Acme"; either may be ""."""
    sample = [one_line(title) for title in titles[:: len(titles) // _TITLE_SAMPLE + 1]]
    cuts = [(title, match) for title in sample for match in _TITLE_DIVIDER.finditer(title)]
    beginnings = Counter(title[: match.end()] for title, match in cuts if not match[0].endswith("("))
    endings = Counter(title[match.start() :] for title, match in cuts)
    enough = max(3, 0.6 * len(sample))
    beginning, ending = (
        max((text for text, times in counted.items() if times >= enough), key=len, default="")
        for counted in (beginnings, endings)
    )
    return beginning, ending


def _menu(graph: SiteGraph) -> frozenset[int]:
    pages = {file.number for file in graph.files if file.is_page and graph.targets[file.number]}
    enough = max(FEWEST_MENU_PAGES, MENU_SHARE * (len(pages) - 1))
    return frozenset(
        number
        for number, sources in enumerate(graph.sources)
        if len(sources) >= enough and len(pages.intersection(sources)) >= enough
    )


def _orphans(graph: SiteGraph, public: PublicSite, store: SiteStore, monitor: Monitor) -> frozenset[int]:
    """The unreached files, less pages that forward: those are there for links from elsewhere."""
    orphans = _unreached(graph, monitor)
    if linking := [graph.files[number] for number in sorted(orphans) if graph.targets[number]]:
        reader = Reader(public.site, store)
        for file in paced(linking, monitor):
            if file.is_page and (page := reader.read_if_it_says(file.path, b"refresh")) and page.refresh():
                orphans.remove(file.number)
    return frozenset(orphans)


def _unreached(graph: SiteGraph, monitor: Monitor) -> set[int]:
    """The files that no chain of links from the start page reaches; with no start page, those unlinked."""
    files = paced(graph.files, monitor)
    queue = [file.number for file in files if file.number == graph.start or _NEEDS_NO_LINK.search(file.path)]
    unreached = set(range(len(graph.files))).difference(queue)
    for number in paced(queue, monitor):
        fresh = unreached.intersection(graph.targets[number])
        unreached -= fresh
        queue += fresh
    return {number for number in unreached if graph.start is not None or not graph.sources[number]}
