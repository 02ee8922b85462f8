"""Icons, styles, templates and the sample site. They live in the package so that every build carries them."""

from pathlib import Path

RESOURCES = Path(__file__).parent
