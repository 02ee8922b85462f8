"""Where a relative link may start from when code computes the page's <base href>."""

import posixpath
import re

from mirror_gui.index.url_mapper import Style, UrlMapper
from mirror_gui.links.paths import ancestors_of, folder_part

_WRITTEN_ENDING = re.compile(r"[>}]/*([\w./-]*)\Z")


def possible_bases(page: str, base_href: str) -> list[str]:
    """The site's top and the folders down to the page, first with what the href spells after its code."""
    folders = ["", *(f"{folder}/" for folder in reversed([*ancestors_of(page)]))]
    ending = folder_part(found[1]) if (found := _WRITTEN_ENDING.search(base_href)) else ""
    longer = [posixpath.normpath(folder + ending) + "/" for folder in folders] if ending.strip("./") else []
    return list(dict.fromkeys([*longer, *folders]))


def starts_from_base(mapper: UrlMapper, written: str) -> bool:
    mapped = mapper.map("", written)
    return mapped is not None and mapped.style is Style.RELATIVE


def possible_paths(mapper: UrlMapper, page: str, base_href: str, written: str) -> list[str]:
    """The paths that a relative link may name, the likeliest first."""
    mapped = (mapper.map(base, written) for base in possible_bases(page, base_href))
    return [each.path for each in mapped if each and each.path is not None]
