"""Which pages of a copy the news makes stale: those that it names, and those that list them."""

from collections.abc import Iterable
from typing import NamedTuple

from mirror_gui.links.media import is_page
from mirror_gui.store.nodes import Node, NodeRows
from mirror_gui.sync.compare.signals.signal import News
from mirror_gui.sync.rules import Rulebook

MOST_LISTERS = 25  # more than these link to a page from a menu, which the start page shows too
MOST_NAMESAKES = 5


class Stale(NamedTuple):
    named: set[str]  # keys
    listers: set[str]
    new: set[str]  # pages that the copy does not have


def stale_after(news: News, nodes: NodeRows, rulebook: Rulebook) -> Stale:
    def known(urls: Iterable[str]) -> list[Node]:
        return [node for url in urls if (node := nodes.by_key(rulebook.key_of(url)))]

    changed, gone = known(news.changed), known(news.gone)
    saved = {node.key for node in changed if node.path}
    new = set(map(rulebook.key_of, news.arrived - news.gone)) - saved
    listers: list[Node] = []
    for node in (*changed, *(known(news.neighbours) if new else ())):
        sources = nodes.sources_of(node)
        listers += sources if len(sources) <= MOST_LISTERS or not node.path else ()
    for node in gone:
        listers += nodes.sources_of(node)
    named = {node.key for node in (*changed, *gone)}
    for node in changed:  # a wiki shows one page under its old names too
        namesakes = nodes.titled(node.title, MOST_NAMESAKES + 1) if node.title else []
        named.update(each.key for each in namesakes if len(namesakes) <= MOST_NAMESAKES)
    return Stale(named, {node.key for node in listers if is_page(node.media_type)}, new)
