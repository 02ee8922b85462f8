"""What became of a plan that was applied or undone."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from mirror_gui.model.plan import BrokenLink, Plan, Step


class Stage(StrEnum):
    APPLYING = "applying"  # if interrupted, it is rolled back
    WRITTEN = "written"  # if interrupted, it is finished
    APPLIED = "applied"
    UNDOING = "undoing"
    RESTORED = "restored"
    UNDONE = "undone"


@dataclass(frozen=True, slots=True)
class PastPlan:
    id: str
    time: float
    stage: Stage
    summary: str
    steps: tuple[Step, ...]
    renames: Mapping[str, str | None]
    added: tuple[str, ...]

    @property
    def is_undone(self) -> bool:
        return self.stage in (Stage.RESTORED, Stage.UNDONE)


@dataclass(frozen=True, slots=True)
class Applied:
    id: str
    plan: Plan
    newly_broken: tuple[BrokenLink, ...]  # by the check afterwards; if there are any, offer Undo
    notices: int  # how many now wait in the outbox
    remarks: tuple[str, ...] = ()  # on edits in a copy that were kept aside


@dataclass(frozen=True, slots=True)
class Undone:
    past: PastPlan
    in_the_way: tuple[str, ...] = ()  # files changed since; if there are any, nothing was done
    move_back: Plan | None = None  # offered instead, where the plan moved something
    notices: int = 0
    remarks: tuple[str, ...] = ()  # on edits in a copy that were kept aside

    @property
    def is_done(self) -> bool:
        return not self.in_the_way
