"""The Map tab: how does the site hang together?"""

from mirror_gui.ui.tabs.map.tab import MapTab

__all__ = ["MapTab"]
