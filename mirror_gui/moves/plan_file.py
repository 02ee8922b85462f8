"""A plan as a JSON file.

The file holds the steps and a fingerprint of each file that they touch, never the edits. Those are
worked out again when it is applied, so a plan file cannot make the app write anything else.
"""

import json
from pathlib import Path

import msgspec

from mirror_gui.errors import UsageError
from mirror_gui.model.plan import Plan, Step
from mirror_gui.store.database import newer_data
from mirror_gui.store.jsonfile import what_is_wrong, write_json

FORMAT = 1
_KIND = "site-mirror-plan"


class SavedPlan(msgspec.Struct, frozen=True):
    folder: str  # of its site
    steps: tuple[Step, ...]
    override_locks: bool
    basis: dict[str, str] = msgspec.field(name="files")


class _Version(msgspec.Struct):
    format: int


def write_plan(file: Path, plan: Plan, folder: str) -> None:
    saved = SavedPlan(folder, plan.steps, plan.override_locks, dict(plan.basis))
    stored = {"kind": _KIND, "format": FORMAT, "summary": plan.summary} | msgspec.to_builtins(saved)
    write_json(file, stored)


def read_plan(file: Path) -> SavedPlan:
    """Reads a saved plan. Raises UsageError, which names the value that is wrong."""
    try:
        stored = json.loads(file.read_bytes())  # msgspec's own parser refuses names that are not Unicode
        if not isinstance(stored, dict) or stored.get("kind") != _KIND:
            raise _not_a_plan(file, "it holds something else")
        if msgspec.convert(stored, _Version).format > FORMAT:
            raise newer_data(file)
        saved = msgspec.convert(stored, SavedPlan)
    except OSError as error:
        headline = f"The plan file {file} could not be read: {error.strerror}."
        raise UsageError(headline, "Check its name.", str(error)) from error
    except (ValueError, RecursionError) as error:
        raise _not_a_plan(file, what_is_wrong(error), str(error)) from error
    if not saved.steps:
        raise _not_a_plan(file, "it has no steps")
    return saved


def _not_a_plan(file: Path, cause: str, detail: str = "") -> UsageError:
    advice = "Choose another file, or make the plan again."
    return UsageError(f"{file} is not a plan that Site Mirror can read: {cause}.", advice, detail)
