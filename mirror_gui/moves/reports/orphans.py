"""Files that a visitor cannot reach by following links."""

import re
from collections.abc import Collection, Iterator

from mirror_gui.moves.reports.findings import Finding, Problem
from mirror_gui.moves.reports.public_site import PublicSite
from mirror_gui.store.shadow_index import ShadowIndex

# Servers, browsers and search engines use these without a link.
NEEDS_NO_LINK = re.compile(
    r"(^|/)(\.|web\.config$)|^(robots\.txt|favicon\.ico|apple-touch-icon[^/]*|sitemap[^/]*\.xml(\.gz)?"
    r"|castlist\.xml|_redirects|_headers|[45]\d\d\.\w*html?|global\.asax?)$",
    re.IGNORECASE,
)


def orphans(
    public: PublicSite, index: ShadowIndex, linked_from_outside: Collection[str], forwarding: Collection[str]
) -> Iterator[Finding]:
    file_of = index.file_ids()
    targets: dict[int, list[int]] = {}
    for source, target, _ in index.links():
        if source in file_of and target in file_of and file_of[source] != file_of[target]:
            targets.setdefault(file_of[source], []).append(file_of[target])
    linked = set[int]().union(*targets.values())
    start = public.start_page()
    waiting = [file.id for path, file in public.files.items() if path == start or NEEDS_NO_LINK.search(path)]
    reached = set(waiting)
    while waiting:
        fresh = set(targets.get(waiting.pop(), ())) - reached
        reached |= fresh
        waiting += fresh
    for path, file in public.files.items():
        if file.id in reached or path in forwarding or (start is None and file.id in linked):
            continue
        detail = "Only other orphans link to it." if file.id in linked else "No file of the site links to it."
        outside = " An outside site links to it." if path in linked_from_outside else ""
        script = " Another script may load it." if "javascript" in file.media_type else ""
        yield Finding(Problem.ORPHAN, path, detail=detail + outside + script)
