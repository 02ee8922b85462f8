"""Finding the parts of a site that keeps hundreds of pages in one folder, from its pages of contents."""

import heapq
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from mirror_gui.app.graph.model import SiteGraph

_SMALLEST = 3
_OWN_SHARE = 0.75  # Tables of contents hardly overlap; pages that merely have many links do.
_COVERED_SHARE = 0.7
# A page that lists nearly everything is an index. It counts only if nothing else explains the folder.
_LARGEST_SHARES = (0.4, 0.9)


def sections(graph: SiteGraph, pages: Sequence[int], limit: int) -> dict[int, list[int]]:
    """Pages by the page of contents that they belong under; empty if the links show no such order.

    A page that is linked with none of the sections is left out.
    """
    inside = set(pages) - graph.menu
    listed = {page: inside.intersection(graph.targets[page]) for page in pages}
    for share in _LARGEST_SHARES:
        heads = _heads(listed, share * len(pages), limit)
        if len(set(heads.values())) > 1 and len(heads) >= _COVERED_SHARE * len(pages):
            _adopt_the_rest(graph, pages, heads)
            found: dict[int, list[int]] = {}
            for page in sorted(heads):
                found.setdefault(heads[page], []).append(page)
            return found
    return {}


def _heads(listed: dict[int, set[int]], largest: float, limit: int) -> dict[int, int]:
    """Takes the longest lists first. Gives the head of each page that one of them names."""
    candidates = [(-len(links), page) for page, links in listed.items() if _SMALLEST <= len(links) <= largest]
    heads: dict[int, int] = {}
    chosen: list[int] = []
    heapq.heapify(candidates)
    while candidates and len(chosen) < limit:
        page = heapq.heappop(candidates)[1]
        own = listed[page].difference(heads)
        if len(own) >= max(_SMALLEST, _OWN_SHARE * len(listed[page])):
            # A chapter shares neighbours with the part that lists it. A part that is only mentioned does not.
            if page not in heads or len(listed[page] & listed[heads[page]]) < _SMALLEST:
                chosen.append(page)
                heads[page] = page
            heads.update(dict.fromkeys(own, heads[page]))
    return heads


def _adopt_the_rest(graph: SiteGraph, pages: Sequence[int], heads: dict[int, int]) -> None:
    for page in pages:
        if page not in heads:
            linked = chain(graph.targets[page], graph.sources[page])
            votes = Counter(heads[each] for each in linked if each in heads)
            if votes:
                heads[page] = max(sorted(votes), key=votes.__getitem__)
