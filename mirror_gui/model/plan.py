"""What a plan asks for, and everything that it would do."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

import msgspec

from mirror_gui.links.splice import splice
from mirror_gui.model.conflicts import Conflict
from mirror_gui.words import counted


class _Step(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field="do", tag=str.lower):
    """Stored as {"do": "move", "old": …}, so the names of these classes and their fields never change."""


class Move(_Step, frozen=True):
    """Moves or renames a file or folder. `new` is its whole new path."""

    old: str
    new: str

    def __str__(self) -> str:
        return f"Move {self.old} to {self.new}"


class Delete(_Step, frozen=True):
    path: str

    def __str__(self) -> str:
        return f"Delete {self.path}"


class Retarget(_Step, frozen=True):
    """Points our links to an outside address at another one."""

    old_url: str
    new_url: str

    def __str__(self) -> str:
        return f"Point links to {self.old_url} at {self.new_url}"


class Relink(_Step, frozen=True):
    """Points every link to `old` at `new`. Each is a path, a folder or an outside address."""

    old: str
    new: str

    def __str__(self) -> str:
        return f"Point links to {self.old} at {self.new}"


class Repair(_Step, frozen=True):
    """Mends the links around something that was already moved, as in a file manager."""

    old: str
    new: str

    def __str__(self) -> str:
        return f"Repair links after {self.old} was moved to {self.new}"


class Publish(_Step, frozen=True, omit_defaults=True):
    """Brings the changes that were made in a test folder to the site folder."""

    test_folder: str
    overwrite: tuple[str, ...] = ()  # files and folders where the test folder wins a conflict

    def __str__(self) -> str:
        return f"Publish {self.test_folder}"


Step = Move | Delete | Retarget | Relink | Repair | Publish

Cause = tuple[str, str]  # a link's target, or the folder round it, before and after
ITS_FILE_MOVES: Cause = ("", "")  # while its target stays


class Edit(NamedTuple):
    """One link, rewritten. The bytes from `start` to `end` become `replacement`; the rest is for review."""

    start: int
    end: int
    replacement: bytes
    line: int
    before: str
    after: str
    text_before: str
    text_after: str
    cause: Cause = ITS_FILE_MOVES


@dataclass(frozen=True, slots=True)
class EditedFile:
    path: str  # where it is now
    new_path: str
    edits: tuple[Edit, ...]

    def apply_to(self, data: bytes) -> bytes:
        return splice(data, (edit[:3] for edit in self.edits))


class EditGroup(NamedTuple):
    """The edits that have one cause, each with the path of its file."""

    cause: Cause
    edits: list[tuple[str, Edit]]
    pages: int


class Fate(StrEnum):
    STAYS = ""
    MOVED = "moved"
    NEW = "new"
    DELETED = "deleted"


class TreeRow(NamedTuple):
    """A line of the folder tree before or after a plan."""

    depth: int
    name: str  # a folder's ends in "/"; "…" stands for further folders
    files: int  # in a folder, at any depth
    fate: Fate


class Mention(NamedTuple):
    """A path that the plan cannot fix, which a person must check: in code, in text, in .htaccess."""

    path: str
    line: int
    text: str


class BrokenLink(NamedTuple):
    path: str
    line: int  # 0 when it is not known
    link: str


class Obstacle(StrEnum):
    BAD_STEP = "bad-step"
    OUTSIDE = "outside-the-site"
    NOT_FOUND = "not-found"
    COLLISION = "collision"
    INTO_ITSELF = "into-itself"
    READ_ONLY = "read-only"
    IN_USE = "in-use"
    SHORTCUT = "shortcut"
    BREAKS_LINKS = "breaks-links"
    CONFLICT = "conflict"
    PERMANENT = "permanent"  # the only one that can be overridden


@dataclass(frozen=True, slots=True)
class Refusal:
    obstacle: Obstacle
    headline: str
    advice: str
    paths: tuple[str, ...] = ()


class WorkItem(NamedTuple):
    """One thing to do on the live site, to make there the move that was made in a copy."""

    address: str
    task: str


@dataclass(frozen=True, slots=True)
class Plan:
    site_id: str
    steps: tuple[Step, ...]  # in order; each speaks of the site as the earlier ones leave it
    override_locks: bool = False
    refusals: tuple[Refusal, ...] = ()
    renames: Mapping[str, str | None] = field(default_factory=dict)  # for each file; None: deleted
    edited: tuple[EditedFile, ...] = ()
    added: tuple[str, ...] = ()  # by publishing
    replaced: tuple[str, ...] = ()  # by publishing
    new_folders: tuple[str, ...] = ()  # empty ones, made by publishing
    kept_folders: tuple[str, ...] = ()  # empty in the test folder, so publishing does not remove them
    conflicts: tuple[Conflict, ...] = ()  # what publishing leaves as it is
    already_broken: tuple[BrokenLink, ...] = ()  # published links to what is missing today as well
    breaks: tuple[BrokenLink, ...] = ()
    mentions: tuple[Mention, ...] = ()
    unread: tuple[str, ...] = ()  # files that may hold links and could not be looked into
    told: tuple[str, ...] = ()  # e-mail addresses for which a notice would be drafted
    worklist: tuple[WorkItem, ...] = ()  # mirrored sites only
    basis: Mapping[str, str] = field(default_factory=dict)  # a fingerprint of each file that it touches
    state: str = ""  # a fingerprint of the whole site
    pages_to_try: tuple[str, ...] = ()  # they run a file that has a mention
    shortcuts: Mapping[str, str] = field(default_factory=dict)  # symbolic links, with what each will say
    trees: tuple[tuple[TreeRow, ...], tuple[TreeRow, ...]] = ((), ())  # before and after

    @property
    def can_apply(self) -> bool:
        return not self.refusals and not self.is_empty

    @property
    def is_empty(self) -> bool:
        reshapes = any(isinstance(step, Move | Delete) for step in self.steps)
        return not (
            reshapes or self.renames or self.edited or self.added or self.replaced or self.new_folders
        )

    @property
    def deleted(self) -> list[str]:
        return [path for path, new in self.renames.items() if new is None]

    @property
    def held_back(self) -> list[str]:
        """The files whose changes in the test folder are not published."""
        return [conflict.path for conflict in self.conflicts if conflict.holds_back]

    @property
    def link_count(self) -> int:
        return sum(len(file.edits) for file in self.edited)

    @property
    def left_to_check(self) -> int:
        """How many places a person must look at. Unread files count if something moves or goes."""
        return len(self.mentions) + (len(self.unread) if self.renames else 0)

    def edit_groups(self) -> list[EditGroup]:
        """The edits by what they become, the largest group first."""
        by_cause: dict[Cause, list[tuple[str, Edit]]] = {}
        for file in self.edited:
            for edit in file.edits:
                by_cause.setdefault(edit.cause, []).append((file.path, edit))
        groups = [EditGroup(cause, each, len({path for path, _ in each})) for cause, each in by_cause.items()]
        return sorted(groups, key=lambda group: (group.cause == ITS_FILE_MOVES, -len(group.edits)))

    @property
    def summary(self) -> str:
        """Such as "Moves 14 files, updates 212 links in 61 pages, breaks none"."""
        if self.refusals and not self.basis:
            return "Cannot be done"
        already_moved = any(isinstance(step, Repair) for step in self.steps)
        counts = {
            "moves": 0 if already_moved else len(self.renames) - len(self.deleted),
            "adds": len(self.added),
            "replaces": len(self.replaced),
            "deletes": len(self.deleted),
        }
        parts = [f"{verb} {counted(count, 'file')}" for verb, count in counts.items() if count]
        if self.new_folders:
            parts.append(f"makes {counted(len(self.new_folders), 'empty folder')}")
        if self.edited:
            parts.append(f"updates {counted(self.link_count, 'link')} in {counted(len(self.edited), 'page')}")
        held = [f"holds back {counted(len(self.held_back), 'file')}"] if self.held_back else []
        if not parts and not self.left_to_check:
            return ", ".join(["Changes no file", *held])
        parts += held
        if self.edited and (self.breaks or not self.left_to_check):
            parts.append(f"breaks {len(self.breaks) or 'none'}")
        elif self.breaks or not self.left_to_check:
            parts.append(f"breaks {counted(len(self.breaks), 'link') if self.breaks else 'no link'}")
        if self.left_to_check:
            parts.append(f"leaves {self.left_to_check:,} to check by hand")
        return ", ".join(parts).capitalize()


def step_to_json(step: Step) -> dict[str, Any]:
    return dict(msgspec.to_builtins(step))
