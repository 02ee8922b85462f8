"""Where the manual is, for reading with no internet."""

from pathlib import Path

from mirror_gui.resources import RESOURCES


def manual_folder() -> Path:
    """A build carries docs/ among its resources. A checkout has it at its top."""
    packaged = RESOURCES / "manual"
    return packaged if packaged.is_dir() else RESOURCES.parent.parent / "docs"
