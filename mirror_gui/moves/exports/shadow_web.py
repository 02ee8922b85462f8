"""The shadow web: for each file, a record of who links to it."""

from collections.abc import Iterable

from mirror_gui.index.addresses import escaped
from mirror_gui.model.graph import SiteGraph
from mirror_gui.model.notices import OutsideLink


def shadow_records(graph: SiteGraph, outside: Iterable[OutsideLink]) -> dict[str, bytes]:
    """For each file, by path, a record of who links to it. It is empty if nobody does."""
    line_for = [f"Link: /{escaped(file.path)}\n" for file in graph.files]
    lines = {file.path: [line_for[source] for source in graph.sources[file.number]] for file in graph.files}
    for link in outside:
        email = f"e-mail: {link.email}\n" if link.email else ""
        lines.get(link.our_path, []).append(f"HREF: {link.their_page}\n{email}")
    return {path: "".join(record).encode() for path, record in lines.items()}
