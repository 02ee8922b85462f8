"""What happened to a copy and when, and getting a version back."""

from mirror_gui.ui.tabs.history.tab import HistoryTab

__all__ = ["HistoryTab"]
