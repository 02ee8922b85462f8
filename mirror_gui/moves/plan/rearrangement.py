"""Where each file and folder ends up once a plan's steps are taken, and which steps cannot be."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import dropwhile, takewhile
from pathlib import Path, PurePath
from typing import NamedTuple

from mirror_gui.errors import UsageError
from mirror_gui.index.folder.walk import Contents, is_ignored
from mirror_gui.links.names import fold
from mirror_gui.links.paths import ancestors_of, is_within, name_of, parent_of, relocated
from mirror_gui.local_paths import shown
from mirror_gui.model.plan import Delete, Move, Obstacle, Refusal, Repair, Step
from mirror_gui.model.tree import Tree

_UNFIT_NAME = re.compile(
    r'.*[<>:"|?*\x00-\x1f\x7f\ud800-\udfff].*|.*[ .]|(con|prn|aux|nul|com[1-9]|lpt[1-9])(\..*)?',
    re.IGNORECASE | re.DOTALL,
)
_LONGEST_NAME_BYTES = 255


class Refused(Exception):
    """A step that makes no sense, so that nothing more can be worked out."""

    def __init__(self, obstacle: Obstacle, headline: str, advice: str, *paths: str) -> None:
        super().__init__(headline)
        self.refusal = Refusal(obstacle, headline, advice, paths)


@contextmanager
def as_usage_error() -> Iterator[None]:
    """Turns Refused into UsageError, for a path or a name that is checked outside a plan."""
    try:
        yield
    except Refused as refused:
        raise UsageError(refused.refusal.headline, refused.refusal.advice) from None


class Hop(NamedTuple):
    """A step as the disk sees it."""

    old: str
    new: str | None  # None: deleted
    folders: tuple[str, ...]  # those to make first, or, for a deletion, to remove; in that order


@dataclass(frozen=True)
class Rearrangement:
    before: Tree
    after: Tree
    places: Mapping[str, str | None]  # each file and folder that moves, or goes
    hops: tuple[Hop, ...] = ()
    already_moved: bool = False  # the disk is as `after` has it
    echoes: Mapping[str, str | None] = field(default_factory=dict)  # as `places`, for names behind shortcuts

    @property
    def renames(self) -> dict[str, str | None]:
        return {old: new for old, new in sorted(self.places.items()) if old in self.before.files}

    @cached_property
    def tops(self) -> dict[str, str | None]:
        """What moves or goes in its own right, and not just with its folder."""

        def with_its_folder(path: str) -> str | None:
            folder = self.place_of(parent_of(path))
            return folder and f"{folder}/{name_of(path)}"

        places = sorted(self.places.items())
        return {
            old: new
            for old, new in places
            if parent_of(old) not in self.places or with_its_folder(old) != new
        }

    def place_of(self, path: str) -> str | None:
        return self.echoes[path] if path in self.echoes else self.places.get(path, path)

    def is_lost(self, path: str) -> bool:
        """Whether a file or folder is deleted, and nothing takes its place."""
        return self.place_of(path) is None and path not in self.after

    def follow(self, path: str) -> str:
        """Where a path that names no file goes: with its folder, since a server may still answer to it."""
        for folder in ancestors_of(path):
            if (real := self.before.spelling(folder)) is not None:
                new = self.places.get(real)
                return new + path[len(folder) :] if new else path
        return path


def site_path(typed: str, root: Path) -> str:
    """A path as a person gave it (relative to the site's top, or in full) as the site knows it."""
    path = PurePath(typed)
    if path.is_absolute() and path.is_relative_to(shown(root)):
        typed = path.relative_to(shown(root)).as_posix()
    elif path.is_absolute() or typed.startswith(("/", "\\")) or "://" in typed:
        raise _outside(typed)
    parts = [part for part in typed.replace("\\", "/").split("/") if part not in ("", ".")]
    if ".." in parts or (parts and re.fullmatch("[A-Za-z]:", parts[0])):
        raise _outside(typed)
    if not parts:
        advice = "Name a file or a folder inside it."
        raise Refused(Obstacle.BAD_STEP, "The site's top folder itself cannot be used here.", advice)
    return "/".join(parts)


def rearrange(before: Tree, steps: Sequence[Move | Delete], root: Path) -> Rearrangement:
    places: dict[str, str | None] = {path: path for path in before.files | before.folders}
    # Files deleted at the start are taken out in one go, since there may be thousands.
    deleted = {
        step.path
        for step in takewhile(lambda step: _deletes_file(step, before), steps)
        if isinstance(step, Delete)
    }
    places.update(dict.fromkeys(deleted))
    tree = Tree(before.files - deleted, before.folders) if deleted else before
    hops = []
    for step in dropwhile(lambda step: _deletes_file(step, before), steps):
        old = _existing(site_path(step.old if isinstance(step, Move) else step.path, root), tree, places)
        if isinstance(step, Move):
            new = site_path(step.new, root)
            if old in tree.files and step.new.endswith(("/", "\\")):
                new += "/" + name_of(old)
            hop = Hop(old, new, _folders_to_make(tree, old, new))
        else:
            inside = [folder for folder in tree.folders if is_within(folder, old)]
            hop = Hop(old, None, tuple(sorted(inside, reverse=True)))
        hops.append(hop)
        places = {first: place and _after(place, hop) for first, place in places.items()}
        files = [kept for path in tree.files if (kept := _after(path, hop))]
        tree = Tree(files, [kept for path in tree.folders if (kept := _after(path, hop))])
    changed = {old: new for old, new in places.items() if old != new}
    return Rearrangement(before, tree, changed, tuple(hops))


def reconstruct(after: Tree, steps: Sequence[Repair], root: Path) -> Rearrangement:
    """Works out the site as it was before moves that were already made."""
    was = {site_path(step.new, root): site_path(step.old, root) for step in steps}
    for new, old in was.items():
        if new not in after:
            raise _not_found(new)
        if old in after:
            headline = f"{old} is still there, so it was not moved."
            raise Refused(Obstacle.COLLISION, headline, "Check the old and the new path.", old)
    places: dict[str, str | None] = {}
    for path in after.files | after.folders:
        if moved := next((each for each in (path, *ancestors_of(path)) if each in was), None):
            places[was[moved] + path[len(moved) :]] = path
    earlier = {new: old for old, new in places.items()}
    before = Tree(*([earlier.get(path, path) for path in paths] for paths in (after.files, after.folders)))
    return Rearrangement(before, after, places, tuple(Hop(old, new, ()) for new, old in was.items()), True)


def through_shortcuts(change: Rearrangement, contents: Contents) -> Rearrangement:
    """Adds what becomes of the second names that shortcuts give to files of the site."""
    if not contents.real_places or change.already_moved:
        return change
    echoes: dict[str, str | None] = {}
    for path in change.before.files | change.before.folders:
        shortcut = next((each for each in (path, *ancestors_of(path)) if each in contents.real_places), None)
        if shortcut and shortcut != path and (place := change.place_of(shortcut)):
            real, folder = (change.place_of(contents.real_path(each)) for each in (path, shortcut))
            new = relocated(real, folder, place) if real and folder else real
            if new != change.place_of(path):
                echoes[path] = new
    gone = {change.place_of(path) for path in echoes}
    files = (change.after.files - gone).union(
        new for old, new in echoes.items() if new and old in change.before.files
    )
    return replace(change, echoes=echoes, after=Tree(files, change.after.folders - gone))


def _deletes_file(step: Move | Delete, tree: Tree) -> bool:
    return isinstance(step, Delete) and step.path in tree.files


def _after(path: str, hop: Hop) -> str | None:
    if not is_within(path, hop.old):
        return path
    return None if hop.new is None else relocated(path, hop.old, hop.new)


def _existing(path: str, tree: Tree, places: Mapping[str, str | None]) -> str:
    """Finds a path in the tree. What an earlier step moved may also go by its path on the disk."""
    found = path if path in tree else places.get(path) or tree.spelling(path)
    if not found:
        raise _not_found(path)
    return found


def _folders_to_make(tree: Tree, old: str, new: str) -> tuple[str, ...]:
    if new == old:
        raise Refused(Obstacle.BAD_STEP, f"{old} is already there.", "Give it another name or place.", old)
    if fold(new).startswith(fold(old) + "/"):
        headline = f"{old} cannot be moved into itself."
        raise Refused(Obstacle.INTO_ITSELF, headline, "Choose a place outside it.", old)
    if (taken := tree.spelling(new)) not in (None, old):
        inside = f", or {taken}/{name_of(old)} to put it inside" if taken in tree.folders else ""
        raise Refused(Obstacle.COLLISION, f"{taken} already exists.", f"Choose another name{inside}.", new)
    missing = [folder for folder in ancestors_of(new) if folder not in tree.folders]
    for folder in missing:
        if (taken := tree.spelling(folder)) is not None:
            cause = "is a file" if taken in tree.files else "differs from it only in letter case"
            headline = f"The folder {folder} cannot be made, since {taken} {cause}."
            raise Refused(Obstacle.COLLISION, headline, "Choose another place.", folder)
    new_names = [name_of(path) for path in missing] + [name_of(new)] * (name_of(new) != name_of(old))
    for name in new_names:
        if _UNFIT_NAME.fullmatch(name) or is_ignored(name) or len(name.encode()) > _LONGEST_NAME_BYTES:
            advice = 'Use a short name with none of < > : " | ? * and no dot or space at its end.'
            raise Refused(Obstacle.BAD_STEP, f"{name!r} is not a name that every computer accepts.", advice)
    return tuple(reversed(missing))


def _outside(typed: str) -> Refused:
    advice = "Give a path from the site's top folder, such as news/2024."
    return Refused(Obstacle.OUTSIDE, f"{typed} is outside the site.", advice)


def _not_found(path: str) -> Refused:
    headline = f"The site has no file or folder named {path}."
    return Refused(Obstacle.NOT_FOUND, headline, "Check the spelling.", path)


def rearrangement_for(tree: Tree, steps: Sequence[Step], root: Path) -> Rearrangement:
    repairs = [step for step in steps if isinstance(step, Repair)]
    if not repairs:
        return rearrange(tree, [step for step in steps if isinstance(step, Move | Delete)], root)
    if len(repairs) < len(steps):
        raise Refused(Obstacle.BAD_STEP, "A repair cannot share a plan with other steps.", "Repair first.")
    return reconstruct(tree, repairs, root)
