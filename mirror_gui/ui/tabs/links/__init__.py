"""The Links tab: what links to this page, and where does it link?"""

from mirror_gui.ui.tabs.links.tab import LinksTab

__all__ = ["LinksTab"]
