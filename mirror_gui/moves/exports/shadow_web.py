"""The shadow web: for each file, a record of who links to it."""

from collections.abc import Iterable

from mirror_gui.index.addresses import PublicSite, escaped
from mirror_gui.model.notices import OutsideLink
from mirror_gui.store.shadow_index import ShadowIndex


def shadow_records(
    public: PublicSite, index: ShadowIndex, outside: Iterable[OutsideLink]
) -> dict[str, bytes]:
    """By path. A file that nobody links to has an empty record."""
    paths = {file.id: path for path, file in public.files.items()}
    path_of = {node: paths[file] for node, file in index.file_ids().items() if file in paths}
    sources: dict[str, set[str]] = {path: set() for path in public.files}
    for source, target, _ in index.links():
        if source in path_of and target in path_of and path_of[source] != path_of[target]:
            sources[path_of[target]].add(path_of[source])
    line_for = {path: f"Link: /{escaped(path)}\n" for path in public.files}
    lines = {path: [line_for[source] for source in sorted(linking)] for path, linking in sources.items()}
    for link in outside:
        email = f"e-mail: {link.email}\n" if link.email else ""
        lines.get(link.our_path, []).append(f"HREF: {link.their_page}\n{email}")
    return {path: "".join(record).encode() for path, record in lines.items()}
