"""Whether to offer “This site builds its pages with JavaScript”."""

from mirror_gui.app.core import App
from mirror_gui.store.site import Site
from mirror_gui.sync.browser.emptiness import most_pages_look_empty


def pages_look_empty(app: App, site: Site) -> bool:
    if site.browser or not site.is_mirrored:
        return False
    with app.reading(site) as store:
        return most_pages_look_empty(store)
