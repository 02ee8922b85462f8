"""The parts that every screen is built from. All of them show the text that they are given as plain text."""

from mirror_gui.ui.widgets.buttons import button, icon_button, primary_button, quiet_button
from mirror_gui.ui.widgets.dialogs import MessageDialog, confirm, show_error, tell
from mirror_gui.ui.widgets.fields import FolderField, SearchField
from mirror_gui.ui.widgets.labels import ElidedLabel, IconLabel, Label, plain_caption, plain_tooltip
from mirror_gui.ui.widgets.layouts import STRETCH, FlowLayout, column, panel, row
from mirror_gui.ui.widgets.notices import Banner, Details, EmptyState
from mirror_gui.ui.widgets.rows import Column, RowsModel
from mirror_gui.ui.widgets.table import RowsTable

__all__ = [
    "STRETCH",
    "Banner",
    "Column",
    "Details",
    "ElidedLabel",
    "EmptyState",
    "FlowLayout",
    "FolderField",
    "IconLabel",
    "Label",
    "MessageDialog",
    "RowsModel",
    "RowsTable",
    "SearchField",
    "button",
    "column",
    "confirm",
    "icon_button",
    "panel",
    "plain_caption",
    "plain_tooltip",
    "primary_button",
    "quiet_button",
    "row",
    "show_error",
    "tell",
]
