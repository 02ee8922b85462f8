"""The links of a page together with those of the style sheets and scripts that it loads."""

from collections.abc import Container, Iterator

from mirror_gui.links.media import is_page
from mirror_gui.store.nodes import Node, NodeTable
from mirror_gui.sync.rules import NEEDED


def linked_by(page: Node, nodes: NodeTable, but: Container[str] = ()) -> Iterator[tuple[Node, int]]:
    """Each target once, with the roles of its first link. `but`: keys of the page's own links to skip."""
    met, sources = {page.id}, [page]
    for source in sources:  # grows on the way
        for target, roles in nodes.links_of(source):
            node = nodes.by_id[target]
            if target not in met and not (source is page and node.key in but):
                met.add(target)
                yield node, roles
                sources += [node] if roles & NEEDED and not is_page(node.media_type) else []
