"""Whether a run has left the copy's shape as it was: which addresses it holds, and under which names.

Most runs do, since most edits only reword a page. The rest of the site then need not be gone through.
"""

from operator import attrgetter

from mirror_gui.links.addresses import family_of
from mirror_gui.links.media import is_page
from mirror_gui.links.roles import Role
from mirror_gui.model.listing import Listing
from mirror_gui.model.reasons import Verdict
from mirror_gui.store.nodes import COLUMNS, Edits, Node, NodeTable, Status, unpack_link
from mirror_gui.sync.compare.staleness import Expected
from mirror_gui.sync.rules import Rulebook

# All other fields count as shape, so one that is added later errs on the safe side.
_CONTENT = ("original", "size", "title", "etag", "last_modified", "stamp", "recheck", "fixed", "fixed_size")
_shape_of = attrgetter(*(name for name in COLUMNS if name not in _CONTENT))
_MOST_EDITED = 1000  # beyond this the full way is as quick


def differ_only_in_dates(old: Listing, new: Listing) -> bool:
    def undated(listing: Listing) -> set[tuple[str, str, bool]]:
        return {(entry.id, entry.url, entry.is_page) for entry in listing.entries}

    # A new template also makes stale what only an unchanged file leads to.
    return (old.complete, old.templates) == (new.complete, new.templates) and undated(old) == undated(new)


def edited_within_shape(
    edits: Edits, nodes: NodeTable, expected: Expected, rulebook: Rulebook
) -> list[Node] | None:
    """The nodes that were edited, or None if the shape may have changed."""

    def leads_nowhere_new(packed: int) -> bool:
        """A plain link to a listed page, which is in the copy with or without it."""
        target_id, roles = unpack_link(packed)
        target = nodes.by_id[target_id]
        is_listed = expected.vouches_for(target) and rulebook.for_listed(target.key, True) is Verdict.FETCH
        return roles == Role.NAVIGATE and is_listed and target.status is Status.SAVED

    edited = edits.nodes()
    keeps_shape = (
        len(edited) <= _MOST_EDITED
        and all(before and _shape_of(before) == _shape_of(node) for node, before in edited.items())
        and all(map(leads_nowhere_new, edits.links))
        and _have_files_of_their_own([node for node in edited if node.status is Status.SAVED], nodes)
    )
    return list(edited) if keeps_shape else None


def _have_files_of_their_own(edited: list[Node], nodes: NodeTable) -> bool:
    """Within a family, content decides which addresses share a file."""
    folders = tuple({node.key.partition("?")[0].rpartition("/")[0] for node in edited})
    families = {_family(node): node for node in edited}
    nearby = (node for node in nodes if node.status is Status.SAVED and node.key.startswith(folders))
    return all(families.get(_family(node), node) is node for node in nearby)


def _family(node: Node) -> str:
    return family_of(node.key, is_page(node.media_type))
