"""What a site folder's own files show of the server that it is on."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from mirror_gui.index.url_mapper import UrlMapper
from mirror_gui.links.addresses import is_web, origin_of, path_of
from mirror_gui.links.media import is_page, media_type_for
from mirror_gui.model.tree import Tree

_OF_IIS = re.compile(r"(?:^|/)web\.config$|\.(?:aspx?|asax?|ashx)$", re.IGNORECASE)
_ON_ANY_SITE = re.compile(r"(?:index\.\w+|default\.\w+|favicon\.ico|robots\.txt|sitemap\.xml)?")
_FEWEST_FILES = 2
_SHARE = 0.6  # of the addresses below a candidate
_DEEPEST = 3  # folders in the address
_PAGES_SAMPLED = 200


def ignores_letter_case(mapper: UrlMapper, tree: Tree) -> bool:
    """Whether anything shows that the server is Windows: its own kinds of file, or a path to its share."""
    return mapper.has_windows_path or any(map(_OF_IIS.search, tree.files))


def own_address(outside: Iterable[str], tree: Tree, root: Path) -> str:
    """The address under which most full links name the folder's own files; "" if none clearly does."""
    named: dict[str, set[str]] = defaultdict(set)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for address in filter(is_web, outside):
        parts = path_of(address).split("/")[1:]
        for depth in range(min(len(parts), _DEEPEST + 1)):
            top, path = "/".join([origin_of(address), *parts[:depth], ""]), unquote("/".join(parts[depth:]))
            if not _ON_ANY_SITE.fullmatch(path):
                key = top.partition("://")[2].removeprefix("www.")
                named[key].add(path)
                spellings[key][top] += 1
    hits = Counter[str]()
    for key, paths in named.items():
        files = {found.file for path in paths if (found := tree.find(path)) and found.file}
        if len(files) >= _FEWEST_FILES and sum(bool(tree.find(path)) for path in paths) >= _SHARE * len(
            paths
        ):
            hits[key] = len(files)
    ranked = hits.most_common(2)
    if not ranked or (ranked[1:] and ranked[0][1] < 2 * ranked[1][1]):
        return ""
    address = spellings[ranked[0][0]].most_common(1)[0][0]
    return "" if _links_from_another_root(path_of(address), tree, root) else address


def _links_from_another_root(folder: str, tree: Tree, root: Path) -> bool:
    """Whether links that begin with "/" speak against the site being served in this folder."""
    if folder == "/":
        return False
    elsewhere = re.compile(rb"""(?:href|src)=["']/(?!/|%b)\w""" % re.escape(folder[1:].encode()))
    for path in islice(
        (each for each in sorted(tree.files) if is_page(media_type_for(each))), _PAGES_SAMPLED
    ):
        try:
            if elsewhere.search((root / path).read_bytes()):
                return True
        except OSError:
            continue
    return False
