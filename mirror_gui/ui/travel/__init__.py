"""Ready to travel: one verdict on whether a copy will work with no internet."""

from mirror_gui.ui.travel.dialog import TravelDialog

__all__ = ["TravelDialog"]
