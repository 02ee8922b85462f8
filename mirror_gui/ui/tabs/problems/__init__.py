"""What needs the user, grouped by cause."""

from mirror_gui.ui.tabs.problems.tab import ProblemsTab

__all__ = ["ProblemsTab"]
