"""Whether to offer “This site builds its pages with JavaScript”."""

from mirror_gui.app.core import App
from mirror_gui.app.gaps import GapRemedy, gap_in_copy
from mirror_gui.store.site import Site


def pages_look_empty(app: App, site: Site) -> bool:
    gap = gap_in_copy(app, site)
    return gap is not None and gap.remedy is GapRemedy.BROWSER
