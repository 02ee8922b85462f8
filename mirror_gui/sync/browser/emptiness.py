"""Whether a page looks as if scripts had yet to build it."""

import re

from mirror_gui.links.page_outline import PageOutline

_MOST_LETTERS = 80  # a name or a slogan above the place that scripts fill
_SCRIPT = re.compile(rb"<script\b", re.I)


def has_scripts(data: bytes) -> bool:
    return _SCRIPT.search(data) is not None


def looks_empty(page: PageOutline) -> bool:
    """Few words alone do not make it so, since a short page may have a script that only counts visits."""
    if not page.runs_scripts or page.forwards_to:
        return False
    is_sparse = len(page.main.text) <= _MOST_LETTERS and page.main.pictures <= 1 and page.main.links <= 1
    return page.whole.is_placeholder or (page.has_empty_container and (is_sparse or page.main.is_placeholder))
