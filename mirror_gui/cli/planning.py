"""What the commands that make a plan share: their options, and the plan in words and in JSON."""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from mirror_gui.app import plans
from mirror_gui.app.app import App
from mirror_gui.cli.command import WRONG_USAGE, Result
from mirror_gui.errors import Outcome
from mirror_gui.local_paths import typed_path
from mirror_gui.model.applied import Applied
from mirror_gui.model.conflicts import EXPLANATIONS
from mirror_gui.model.plan import BrokenLink, Obstacle, Plan, Step, step_to_json
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.words import counted

_SHOWN = 20
_MISTAKES = (Obstacle.BAD_STEP, Obstacle.OUTSIDE, Obstacle.NOT_FOUND, Obstacle.INTO_ITSELF)


def add_plan_options(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--apply", action="store_true", help="carry the plan out")
    choice.add_argument(
        "--save-plan", metavar="FILE", type=typed_path, help="add this to a plan file, for “apply”"
    )
    parser.add_argument(
        "--review-page", metavar="FILE", type=typed_path, help="save the plan as one HTML page"
    )
    parser.add_argument("--all", action="store_true", help="list every edit, however many there are")
    parser.add_argument("--override-locks", action="store_true", help="change permanent addresses too")


def run_steps(
    app: App, site: Site, steps: list[Step], arguments: argparse.Namespace, monitor: Monitor
) -> Result:
    """Plans the steps, then does what the options of `add_plan_options` ask."""
    if arguments.save_plan:
        plan = plans.extend_plan(app, site, arguments.save_plan, steps, monitor, arguments.override_locks)
    else:
        plan = plans.make_plan(app, site, steps, monitor, arguments.override_locks)
    return act_on_plan(app, site, plan, arguments, monitor)


def act_on_plan(app: App, site: Site, plan: Plan, arguments: argparse.Namespace, monitor: Monitor) -> Result:
    notes = []
    if arguments.review_page:
        plans.save_review_page(site, plan, arguments.review_page)
        notes.append(f"The plan is saved for review in {arguments.review_page}.")
    if arguments.apply and plan.can_apply:
        result = applied_result(plans.apply_plan(app, site, plan, monitor), site, arguments)
    else:
        if arguments.save_plan and plan.can_apply:
            plans.save_plan(site, plan, arguments.save_plan)
            notes.append(f"Saved in {arguments.save_plan}. “mirror-cli apply FILE” carries it out.")
        elif plan.can_apply:
            notes.append("Nothing was changed. Add --apply to carry this out.")
        result = plan_result(plan, site, arguments)
    return replace(result, lines=result.lines + notes)


def plan_result(plan: Plan, site: Site, arguments: argparse.Namespace) -> Result:
    data: dict[str, Any] = {"plan": _plan_json(plan) if arguments.json else None, "applied": False}
    lines = [*map(str, plan.steps), *_details(plan, site, _most(arguments))]
    if not plan.refusals:
        outcome = Outcome.PARTIAL if plan.is_empty and plan.held_back else Outcome.DONE
        return Result(data, [*lines, "", f"{plan.summary}."], outcome)
    first = plan.refusals[0]
    data["error"] = {"headline": first.headline, "advice": first.advice, "detail": "", "remedy": None}
    for each in plan.refusals:
        option = " (Option: --override-locks)" * (each.obstacle is Obstacle.PERMANENT)
        option += " (Option: --overwrite PATH)" * (each.obstacle is Obstacle.CONFLICT)
        lines += ["", f"Refused: {each.headline}", each.advice + option]
    return Result(data, lines, Outcome.FAILED, WRONG_USAGE if first.obstacle in _MISTAKES else None)


def applied_result(applied: Applied, site: Site, arguments: argparse.Namespace) -> Result:
    plan, broken, most = applied.plan, applied.newly_broken, _most(arguments)
    data = {
        "plan": _plan_json(plan) if arguments.json else None,
        "applied": True,
        "id": applied.id,
        "newly_broken": [each._asdict() for each in broken],
        "notices": applied.notices,
        "remarks": applied.remarks,
    }
    lines = [*map(str, plan.steps), *_left_to_do(plan, site, most)]
    lines += _section("Newly broken", map(_broken_line, broken), len(broken), most)
    verdict = f"{counted(len(broken), 'link')} broke" if broken else "No link is newly broken"
    if plan.left_to_check and not broken:
        verdict += ", of those that can be checked"
    lines += [
        "",
        f"Applied: {plan.summary}.",
        f"{verdict}. “mirror-cli undo SITE” takes it back.",
        *applied.remarks,
    ]
    outcome = Outcome.PARTIAL if broken or plan.held_back else Outcome.DONE
    return Result(data, lines + notice_lines(applied.notices), outcome)


def notice_lines(waiting: int) -> list[str]:
    return [f"{counted(waiting, 'notice')} in the outbox; nothing has been sent."] if waiting else []


def _most(arguments: argparse.Namespace) -> int | None:
    return None if getattr(arguments, "all", False) else _SHOWN


def _details(plan: Plan, site: Site, most: int | None) -> Iterator[str]:
    files = [f"{old} -> {new}" if new else f"delete {old}" for old, new in plan.renames.items()]
    files += [f"add {path}" for path in plan.added] + [f"replace {path}" for path in plan.replaced]
    files += [f"make the folder {path}" for path in plan.new_folders]
    files += [f"point the shortcut {path} at {text}" for path, text in plan.shortcuts.items()]
    yield from _section("Files", files, len(files), most)
    edits = (
        f"{file.path}:{each.line}  {each.before} -> {each.after}"
        for file in plan.edited
        for each in file.edits
    )
    yield from _section("Links to update", edits, plan.link_count, most)
    yield from _section("Links that would break", map(_broken_line, plan.breaks), len(plan.breaks), most)
    yield from _section("Who will be told", plan.told, len(plan.told), most)
    yield from _left_to_do(plan, site, most)


def _left_to_do(plan: Plan, site: Site, most: int | None) -> Iterator[str]:
    conflicts = (f"{each.path}  {EXPLANATIONS[each.cause]}" for each in plan.conflicts)
    yield from _section("Conflicts, left as they are in production", conflicts, len(plan.conflicts), most)
    if plan.held_back:
        yield "  --overwrite PATH makes one as it is in the test folder."
    mentions = (f"{path}{f':{line}' if line else ''}  {text}" for path, line, text in plan.mentions)
    yield from _section("To check by hand", mentions, len(plan.mentions), most)
    yield from _section("Files that could not be looked into", plan.unread, len(plan.unread), most)
    yield from _section(
        "Pages that run that code; try them afterwards", plan.pages_to_try, len(plan.pages_to_try), most
    )
    tasks = (f"{each.address}  {each.task}" for each in plan.worklist)
    yield from _section("To make the same move on the website", tasks, len(plan.worklist), most)
    if site.is_mirrored and not plan.refusals:
        yield from ("", "This changes only your copy, not the website.")


def _section(heading: str, rows: Iterable[str], count: int, most: int | None) -> Iterator[str]:
    if count:
        yield from ("", f"{heading} ({count:,}):", *(f"  {row}" for row in islice(rows, most)))
    if most and count > most:
        yield f"  and {count - most:,} more (--all lists them)"


def _broken_line(link: BrokenLink) -> str:
    return f"{link.path}{f':{link.line}' if link.line else ''}  {link.link}"


def _plan_json(plan: Plan) -> dict[str, Any]:
    return {
        "summary": plan.summary,
        "steps": [step_to_json(step) for step in plan.steps],
        "refusals": [
            {"obstacle": each.obstacle, "headline": each.headline, "advice": each.advice, "paths": each.paths}
            for each in plan.refusals
        ],
        "moved": {old: new for old, new in plan.renames.items() if new is not None},
        "deleted": plan.deleted,
        "added": plan.added,
        "replaced": plan.replaced,
        "new_folders": plan.new_folders,
        "conflicts": [{**each._asdict(), "held_back": each.holds_back} for each in plan.conflicts],
        "links_updated": plan.link_count,
        # Rows, not objects: a large plan has hundreds of thousands.
        "edits": {file.path: [(e.line, e.before, e.after) for e in file.edits] for file in plan.edited},
        "breaks": [each._asdict() for each in plan.breaks],
        "cannot_fix": [each._asdict() for each in plan.mentions],
        "not_looked_into": plan.unread,
        "left_to_check": plan.left_to_check,
        "pages_to_try": plan.pages_to_try,
        "shortcuts": dict(plan.shortcuts),
        "told": plan.told,
        "worklist": [each._asdict() for each in plan.worklist],
    }
