"""What a publish leaves as it is in production, and why."""

from enum import StrEnum
from typing import NamedTuple


class Cause(StrEnum):
    """From the most pressing to the least."""

    MOVED_IN_TEST = "moved-in-test"
    CHANGED_IN_BOTH = "changed-in-both"
    REMOVED_IN_TEST = "removed-in-test"
    OWN_VERSION = "own-version"
    LEADS_OUTSIDE = "leads-outside"
    CHANGED_IN_PRODUCTION = "changed-in-production"
    REMOVED_IN_PRODUCTION = "removed-in-production"
    ONLY_IN_PRODUCTION = "only-in-production"
    OWN_PLACE = "own-place"


EXPLANATIONS = {
    Cause.MOVED_IN_TEST: "Changed in production, moved in test",
    Cause.CHANGED_IN_BOTH: "Changed in both folders",
    Cause.REMOVED_IN_TEST: "Changed in production, deleted in test",
    Cause.OWN_VERSION: "Production has its own version",
    Cause.CHANGED_IN_PRODUCTION: "Changed in production",
    Cause.REMOVED_IN_PRODUCTION: "Deleted in production",
    Cause.ONLY_IN_PRODUCTION: "Only in production",
    Cause.LEADS_OUTSIDE: "A shortcut that leads out of the test folder; make production’s by hand",
    Cause.OWN_PLACE: "A shortcut that leads out of the test folder; production keeps its own",
}
_ONE_SIDED = (
    Cause.CHANGED_IN_PRODUCTION,
    Cause.REMOVED_IN_PRODUCTION,
    Cause.ONLY_IN_PRODUCTION,
    Cause.OWN_PLACE,
)


class Conflict(NamedTuple):
    path: str  # in production
    cause: Cause

    @property
    def holds_back(self) -> bool:
        """Whether work in the test folder goes unpublished because of it."""
        return self.cause not in _ONE_SIDED
