"""What is new, changed, moved or removed, before a sync and after it."""

from mirror_gui.ui.tabs.changes.tab import ChangesTab

__all__ = ["ChangesTab"]
