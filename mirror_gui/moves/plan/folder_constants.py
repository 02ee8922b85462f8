"""Constants and variables that hold part of a path, such as WordPress's `WPINC = 'wp-includes'`."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping

from mirror_gui.index.folder.code_values import Values, is_anchored
from mirror_gui.links.code.references import Code, Part, Use
from mirror_gui.moves.plan.rearrangement import Rearrangement

Key = tuple[str, str, str]  # a name, its value, and for a variable its file


def key_of(name: str, value: str, path: str) -> Key:
    return name, value, path if name.startswith("$") else ""


def new_values(values: Values, codes: Mapping[str, Code], change: Rearrangement) -> dict[Key, str]:
    """The names that spell a folder that moves, where an include needs that and all their paths agree."""
    wanted: dict[Key, set[str | None]] = defaultdict(set)
    included = set()
    for path, code in codes.items():
        for reference in code.references:
            for number, piece in enumerate(reference.pieces):
                if not number or piece.part is not Part.NAME:
                    continue
                lead, own = values.chunks(reference.pieces[:number], path), values.chunks([piece], path)
                if len(lead) == len(own) == 1 and is_anchored(lead[0]) and not is_anchored(own[0]):
                    key = key_of(piece.text, own[0], path)
                    wanted[key].add(_new_value(values, lead[0], own[0], change))
                    included |= {key} if reference.use is Use.INCLUDE else set()
    agreed = {key: wanted[key].pop() for key in included if len(wanted[key]) == 1}
    return {key: new for key, new in agreed.items() if new and new != key[1]}


def _new_value(values: Values, lead: str, value: str, change: Rearrangement) -> str | None:
    start, folder = values.site_path(lead), values.site_path(lead + value)
    new_start, new = change.place_of(start), change.place_of(folder)
    if (
        folder not in change.before.folders
        or "/" not in (lead[-1:], value[:1])
        or new is None
        or new_start is None
    ):
        return None
    step = posixpath.relpath(values.full(new), values.full(new_start))
    return "/" * value.startswith("/") + step + "/" * value.endswith("/")
