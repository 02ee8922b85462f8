"""move, delete, relink, repair, publish, apply, undo and plans."""

import argparse
from dataclasses import replace

from mirror_gui.app import folders, plans
from mirror_gui.app.app import App
from mirror_gui.cli.command import Commands, Result, iso_time, local_time
from mirror_gui.cli.planning import add_plan_options, applied_result, notice_lines, plan_result, run_steps
from mirror_gui.errors import Outcome, UsageError
from mirror_gui.local_paths import typed_path
from mirror_gui.model.plan import Delete, Move, Publish, Relink, Repair, step_to_json
from mirror_gui.progress import Monitor
from mirror_gui.words import named


def register(commands: Commands) -> None:
    parser = commands.add("move", _move, "plan to move or rename a file or folder, breaking no link")
    parser.add_argument("site", metavar="SITE")
    parser.add_argument("old", metavar="OLD", help="a path from the site's top folder")
    parser.add_argument("new", metavar="NEW", help="its whole new path")
    add_plan_options(parser)

    parser = commands.add("delete", _delete, "plan to delete files or folders that nothing links to")
    parser.add_argument("site", metavar="SITE")
    parser.add_argument("paths", metavar="PATH", nargs="+")
    add_plan_options(parser)

    parser = commands.add("relink", _relink, "plan to point every link to one target at another")
    parser.add_argument("site", metavar="SITE")
    parser.add_argument(
        "old", metavar="OLD", help="a path, a folder or an outside address; it need not exist"
    )
    parser.add_argument("new", metavar="NEW", help="a path, a folder or an outside address")
    add_plan_options(parser)

    parser = commands.add("repair", _repair, "plan to mend links after a move made in a file manager")
    parser.add_argument("site", metavar="SITE")
    parser.add_argument("old", metavar="OLD", nargs="?", help="only for a move that was not noticed")
    parser.add_argument("new", metavar="NEW", nargs="?")
    parser.add_argument("--dismiss", action="store_true", help="forget the moves that were noticed")
    add_plan_options(parser)

    parser = commands.add("publish", _publish, "plan to bring a test folder’s changes to a site folder")
    parser.add_argument("test_folder", metavar="TEST_FOLDER", type=typed_path)
    parser.add_argument("site", metavar="SITE", help="the production folder")
    parser.add_argument(
        "--overwrite",
        action="append",
        default=[],
        metavar="PATH",
        help="make this file or folder as it is in test, although that loses production’s version",
    )
    add_plan_options(parser)

    parser = commands.add("apply", _apply, "carry out a saved plan")
    parser.add_argument("file", metavar="FILE", type=typed_path)

    parser = commands.add("undo", _undo, "take back the last applied plan")
    parser.add_argument("site", metavar="SITE")
    parser.add_argument(
        "--move-back", action="store_true", help="if later edits are in the way, move back as a new plan"
    )
    commands.add("plans", _plans, "list the plans that were applied").add_argument("site", metavar="SITE")


def _move(app: App, arguments: argparse.Namespace, monitor: Monitor) -> Result:
    site = app.sites.find(arguments.site)
    return run_steps(app, site, [Move(arguments.old, arguments.new)], arguments, monitor)


def _relink(app: App, arguments: argparse.Namespace, monitor: Monitor) -> Result:
    site = app.sites.find(arguments.site)
    return run_steps(app, site, [Relink(arguments.old, arguments.new)], arguments, monitor)


def _delete(app: App, arguments: argparse.Namespace, monitor: Monitor) -> Result:
    return run_steps(app, app.sites.find(arguments.site), [*map(Delete, arguments.paths)], arguments, monitor)


def _publish(app: App, arguments: argparse.Namespace, monitor: Monitor) -> Result:
    step = Publish(str(arguments.test_folder.resolve()), tuple(arguments.overwrite))
    return run_steps(app, app.sites.find(arguments.site), [step], arguments, monitor)


def _repair(app: App, arguments: argparse.Namespace, monitor: Monitor) -> Result:
    site = app.sites.find(arguments.site)
    if arguments.old is not None and arguments.new is None:
        raise UsageError("The new path is missing.", "Give both OLD and NEW, or neither.")
    if arguments.old is not None:
        return run_steps(app, site, [Repair(arguments.old, arguments.new)], arguments, monitor)
    noticed = folders.refresh_index(app, site, monitor).noticed
    if arguments.dismiss:
        plans.dismiss_noticed(app, site)
        return Result({"dismissed": len(noticed)}, ["The moves that were noticed are forgotten."])
    if not noticed:
        return Result(
            {"plan": None, "applied": False}, ["No move made outside Site Mirror has been noticed."]
        )
    return run_steps(app, site, [*noticed], arguments, monitor)


def _apply(app: App, arguments: argparse.Namespace, monitor: Monitor) -> Result:
    site, plan = plans.open_plan(app, arguments.file, monitor)
    if not plan.can_apply:
        return plan_result(plan, site, arguments)
    return applied_result(plans.apply_plan(app, site, plan, monitor), site, arguments)


def _undo(app: App, arguments: argparse.Namespace, monitor: Monitor) -> Result:
    site = app.sites.find(arguments.site)
    undone = plans.undo_plan(app, site, monitor)
    data = {"undone": undone.is_done, "id": undone.past.id, "in_the_way": undone.in_the_way}
    if undone.is_done:
        lines = [f"Undone: {step}" for step in undone.past.steps] + notice_lines(undone.notices)
        return Result(
            data | {"notices": undone.notices, "remarks": undone.remarks}, [*lines, *undone.remarks]
        )
    back = undone.move_back
    if back and back.can_apply and arguments.move_back:
        result = applied_result(plans.apply_plan(app, site, back, monitor), site, arguments)
        return replace(result, data=data | result.data)
    lines = [f"Not undone, since this has changed in the meantime: {named(undone.in_the_way)}."]
    if back:
        offer = plan_result(back, site, arguments)
        data |= offer.data
        lines += ["Moving back as a new plan keeps those changes:", *offer.lines]
        lines += ["Add --move-back to carry this out."] * back.can_apply
    return Result(data, lines, Outcome.FAILED)


def _plans(app: App, arguments: argparse.Namespace, monitor: Monitor) -> Result:
    past = plans.past_plans(app, app.sites.find(arguments.site))
    data = [
        {
            "id": each.id,
            "time": iso_time(each.time),
            "steps": [step_to_json(step) for step in each.steps],
            "summary": each.summary,
            "undone": each.is_undone,
        }
        for each in past
    ]
    lines = [
        f"{local_time(each.time)}  {'; '.join(map(str, each.steps))}{' (undone)' * each.is_undone}"
        for each in past
    ]
    return Result({"plans": data}, lines or ["No plan has been applied."])
