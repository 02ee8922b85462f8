"""A site's files and links in memory, built from the shadow index. It never changes once built."""

import json
import re
import sqlite3
from array import array
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache

from mirror_gui.index.addresses import PublicSite, unescaped
from mirror_gui.index.report import NEEDS_NO_LINK
from mirror_gui.links.media import is_page
from mirror_gui.model.graph import Address, SiteFile, SiteGraph, paced
from mirror_gui.progress import Monitor
from mirror_gui.store.nodes import Status
from mirror_gui.words import one_line

_DIVIDER = re.compile(r" (?:[-–—|·•»:]+ |\()")
_SAMPLE = 300


def shared_affixes(titles: Sequence[str]) -> tuple[str, str]:
    """The beginning and the ending that most titles have, such as "Acme: " or " | Acme"; either may be ""."""
    sample = [one_line(title) for title in titles[:: len(titles) // _SAMPLE + 1]]
    cuts = [(title, match) for title in sample for match in _DIVIDER.finditer(title)]
    beginnings = Counter(title[: match.end()] for title, match in cuts if not match[0].endswith("("))
    endings = Counter(title[match.start() :] for title, match in cuts)
    enough = max(3, 0.6 * len(sample))
    beginning, ending = (
        max((text for text, times in counted.items() if times >= enough), key=len, default="")
        for counted in (beginnings, endings)
    )
    return beginning, ending


MENU_SHARE = 0.8  # of the site's pages
FEWEST_MENU_PAGES = 5


def files_only(public: PublicSite, monitor: Monitor) -> SiteGraph:
    beginning, ending = shared_affixes([file.title for file in public.files.values() if file.title])
    is_page_type = cache(is_page)
    files = []
    for number, (path, file) in paced(enumerate(public.files.items()), monitor):
        title = one_line(file.title).removesuffix(ending).removeprefix(beginning)
        name = title or one_line(path.rpartition("/")[2])
        files.append(SiteFile(number, path, name, file.media_type, is_page_type(file.media_type)))
    nothing = [()] * len(files)
    return SiteGraph(files, {file.path: file.number for file in files}, None, nothing, nothing)


def with_links(
    bare: SiteGraph,
    public: PublicSite,
    database: sqlite3.Connection,
    vacated: Collection[str],
    monitor: Monitor,
) -> SiteGraph:
    """`vacated` are paths that files moved from. A page there forwards, so it is no orphan."""
    count = len(bare.files)
    number_of, addresses = _number_nodes(bare, database, monitor)
    targets: list[Sequence[int]] = [()] * count
    sources = [array("i") for _ in range(count + len(addresses))]
    dead = {number for number, address in addresses.items() if address.is_broken}
    broken = {}
    # One row for each file: a row for each link would cost ten times as much in Python.
    rows = dict(database.execute("SELECT source, json_group_array(target) FROM links GROUP BY source"))
    for number, file in paced(enumerate(public.files.values()), monitor):
        found = {number_of[node] for node in json.loads(rows.get(file.id, "[]")) if node in number_of}
        found.discard(number)
        targets[number] = array("i", found)
        for target in found:
            sources[target].append(number)
        if missing := found & dead:
            broken[number] = sorted(missing)
    start = bare.numbers.get(public.start_page() or "")
    graph = replace(bare, start=start, targets=targets, sources=sources, addresses=addresses, broken=broken)
    return replace(graph, is_counted=True, menu=_menu(graph), orphans=_orphans(graph, vacated, monitor))


def _number_nodes(
    bare: SiteGraph, database: sqlite3.Connection, monitor: Monitor
) -> tuple[dict[int, int], dict[int, Address]]:
    """A redirect takes the number of the file where it ends, and is broken if it ends nowhere."""
    query = (
        "SELECT json_group_array(json_array(id, status, redirect_to, path, iif(status = 'saved', '', key))) "
        "FROM nodes GROUP BY id / 1000"
    )
    nodes = {row[0]: row for (rows,) in database.execute(query) for row in json.loads(rows)}
    number_of: dict[int, int] = {}
    addresses: dict[int, Address] = {}
    for node, status, onward, path, key in paced(nodes.values(), monitor):
        passed = set()
        while onward in nodes and onward not in passed:
            passed.add(onward)
            _, status, onward, path, _ = nodes[onward]
        if status == Status.SAVED and path in bare.numbers:
            number_of[node] = bare.numbers[path]
        else:
            number_of[node] = len(bare.files) + len(addresses)
            is_broken = status == Status.MISSING or onward in passed
            addresses[number_of[node]] = Address(one_line(unescaped(key)), is_broken)
    return number_of, addresses


def _menu(graph: SiteGraph) -> frozenset[int]:
    pages = {file.number for file in graph.files if file.is_page and graph.targets[file.number]}
    enough = max(FEWEST_MENU_PAGES, MENU_SHARE * (len(pages) - 1))
    return frozenset(
        number
        for number, sources in enumerate(graph.sources)
        if len(sources) >= enough and len(pages.intersection(sources)) >= enough
    )


def _orphans(graph: SiteGraph, vacated: Collection[str], monitor: Monitor) -> frozenset[int]:
    """As in the report: what cannot be reached from the start page or, if there is none, has no link."""
    count = len(graph.files)
    files = paced(graph.files, monitor)
    queue = [file.number for file in files if file.number == graph.start or NEEDS_NO_LINK.search(file.path)]
    unreached = set(range(count)).difference(queue)
    for number in paced(queue, monitor):
        fresh = unreached.intersection(graph.targets[number])
        unreached -= fresh
        queue += fresh
    return frozenset(
        number
        for number in unreached
        if graph.files[number].path not in vacated and not (graph.start is None and graph.sources[number])
    )
