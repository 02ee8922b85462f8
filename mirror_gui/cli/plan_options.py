"""The options of every command that makes a plan, and doing what they ask."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from mirror_gui.cli.frame import Result
from mirror_gui.progress import Monitor

if TYPE_CHECKING:
    from mirror_gui.app.app import App
    from mirror_gui.model.plan import Plan, Step
    from mirror_gui.model.site import Site


def add_plan_options(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--apply", action="store_true", help="carry the plan out")
    choice.add_argument("--save-plan", metavar="FILE", type=Path, help="add this to a plan file, for “apply”")
    parser.add_argument("--review-page", metavar="FILE", type=Path, help="save the plan as one HTML page")
    parser.add_argument("--all", action="store_true", help="list every edit, however many there are")
    parser.add_argument("--override-locks", action="store_true", help="change permanent addresses too")


def run_steps(
    app: "App", site: "Site", steps: "list[Step]", arguments: argparse.Namespace, monitor: Monitor
) -> Result:
    """Plans the steps, then does what the options of `add_plan_options` ask."""
    from mirror_gui.app import plans

    if arguments.save_plan:
        plan = plans.extend_plan(app, site, arguments.save_plan, steps, monitor, arguments.override_locks)
    else:
        plan = plans.make_plan(app, site, steps, monitor, arguments.override_locks)
    return act_on_plan(app, site, plan, arguments, monitor)


def act_on_plan(
    app: "App", site: "Site", plan: "Plan", arguments: argparse.Namespace, monitor: Monitor
) -> Result:
    from mirror_gui.app import plans
    from mirror_gui.cli import plan_printing

    notes = []
    if arguments.review_page:
        plans.save_review_page(site, plan, arguments.review_page)
        notes.append(f"The plan is saved for review in {arguments.review_page}.")
    if arguments.apply and plan.can_apply:
        result = plan_printing.applied_result(plans.apply_plan(app, site, plan, monitor), site, arguments)
    else:
        if arguments.save_plan and plan.can_apply:
            plans.save_plan(site, plan, arguments.save_plan)
            notes.append(f"Saved in {arguments.save_plan}. “mirror-cli apply” carries it out.")
        elif plan.can_apply:
            notes.append("Nothing was changed. Add --apply to carry this out.")
        result = plan_printing.plan_result(plan, site, arguments)
    return replace(result, lines=result.lines + notes)
