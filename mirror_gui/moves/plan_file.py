"""A plan as a JSON file.

The file holds the steps and a fingerprint of each file that they touch, never the edits. Those are
worked out again when it is applied, so a plan file cannot make the app write anything else.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TypeVar

from mirror_gui.disk import disk_error, write_atomically
from mirror_gui.errors import UsageError
from mirror_gui.model.plan import STEP_KINDS, Plan, Step, step_to_json
from mirror_gui.store.database import newer_data

Value = TypeVar("Value")

FORMAT = 1
_KIND = "site-mirror-plan"


@dataclass(frozen=True, slots=True)
class SavedPlan:
    folder: str  # of its site
    steps: tuple[Step, ...]
    override_locks: bool
    basis: Mapping[str, str]


def step_from_json(stored: object) -> Step:
    if not isinstance(stored, dict) or not all(isinstance(value, str) for value in stored.values()):
        raise ValueError("a step must be an object of texts")
    kind = STEP_KINDS.get(stored.get("do", ""))
    if kind is None:
        raise ValueError(f"“do” must be one of {', '.join(STEP_KINDS)}")
    names = [each.name for each in fields(kind)]
    if stored.keys() != {"do", *names}:
        raise ValueError(f"a “{stored['do']}” step needs {' and '.join(names)}, and nothing else")
    return kind(*(stored[name] for name in names))


def write_plan(file: Path, plan: Plan, folder: str) -> None:
    stored = {
        "kind": _KIND,
        "format": FORMAT,
        "folder": folder,
        "summary": plan.summary,
        "steps": [step_to_json(step) for step in plan.steps],
        "override_locks": plan.override_locks,
        "files": dict(plan.basis),
    }
    try:
        write_atomically(file, json.dumps(stored, indent=1).encode() + b"\n")
    except OSError as error:
        raise disk_error(error, file.parent) from error


def read_plan(file: Path) -> SavedPlan:
    try:
        stored = json.loads(file.read_bytes())
        if not isinstance(stored, dict) or stored.get("kind") != _KIND:
            raise ValueError("it holds something else")
        if _field(stored, "format", int) > FORMAT:
            raise newer_data(file)
        basis = _field(stored, "files", dict)
        if not all(isinstance(value, str) for value in basis.values()):
            raise ValueError("“files” is damaged")
        steps = tuple(map(step_from_json, _field(stored, "steps", list)))
        if not steps:
            raise ValueError("it has no steps")
        return SavedPlan(_field(stored, "folder", str), steps, _field(stored, "override_locks", bool), basis)
    except OSError as error:
        headline = f"The plan file {file} could not be read: {error.strerror}."
        raise UsageError(headline, "Check its name.", str(error)) from error
    except (ValueError, RecursionError) as error:
        advice = "Choose another file, or make the plan again."
        raise UsageError(f"{file} is not a plan that Site Mirror can read: {error}.", advice) from error


def _field(stored: dict[str, object], name: str, kind: type[Value]) -> Value:
    value = stored.get(name)
    if not isinstance(value, kind):
        raise ValueError(f"“{name}” is missing or damaged")
    return value
