"""The Move tab: a folder tree, the plan that comes of rearranging it, and what follows a move."""

from mirror_gui.ui.tabs.move.tab import MoveTab

__all__ = ["MoveTab"]
