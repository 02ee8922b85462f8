"""history, restore and remove-for-good."""

from argparse import Namespace

from mirror_gui.app import history
from mirror_gui.app.app import App
from mirror_gui.app.attempts import Attempt
from mirror_gui.app.changes import comparison_of, history_overview
from mirror_gui.cli.command import Commands, Result, iso_time, local_time, number
from mirror_gui.cli.printing import change_lines, changes_json, command_for, report_result, site_json
from mirror_gui.disk import MEGABYTE
from mirror_gui.model.files import Version
from mirror_gui.progress import Monitor
from mirror_gui.words import counted


def register(commands: Commands) -> None:
    version = number(int, 0)
    parser = commands.add("history", versions, "list the versions of a copy, or compare two")
    parser.add_argument("site", metavar="SITE")
    parser.add_argument("--compare", nargs=2, type=version, metavar=("OLDER", "NEWER"))

    parser = commands.add("restore", restore, "bring back a version of the copy, or of some of its files")
    parser.add_argument("site", metavar="SITE")
    parser.add_argument("version", type=version, metavar="VERSION")
    parser.add_argument("paths", nargs="*", metavar="PATH", help="within the copy")

    erase = "take a file out of the copy and all history, and never fetch it again"
    parser = commands.add("remove-for-good", remove_for_good, erase)
    parser.add_argument("site", metavar="SITE")
    parser.add_argument("path", metavar="PATH", help="within the copy")


def versions(app: App, arguments: Namespace, _monitor: Monitor) -> Result:
    site = app.sites.find(arguments.site)
    if arguments.compare:
        found = comparison_of(app, site, *arguments.compare)
        lines = change_lines(found.changes, found.templates) or ["The two versions are the same."]
        return Result({"site": site_json(site), **changes_json(found.changes, found.templates)}, lines)
    kept = history_overview(app, site)
    rows = [
        {"version": each.id, "time": iso_time(each.time), "cause": each.cause, "files": each.files}
        | {"templates_changed": each.templates}
        for each in kept.versions
    ]
    attempts = [
        each._asdict() | {"time": iso_time(each.time), "until": iso_time(each.until)}
        for each in kept.attempts
    ]
    lines = [_line_of(each) for each in kept.timeline()]
    lines.append(
        f"Old versions take {kept.used_bytes / MEGABYTE:,.1f} MB of {kept.budget_bytes / MEGABYTE:,.0f} MB."
    )
    lines += [f"Files that were kept aside are in {kept.kept_aside}"] if kept.kept_aside else []
    sizes = {"used_bytes": kept.used_bytes, "budget_bytes": kept.budget_bytes}
    kept_in = kept.kept_aside and str(kept.kept_aside)
    return Result(
        {"site": site_json(site), "versions": rows, "attempts": attempts, **sizes, "kept_in": kept_in}, lines
    )


def _line_of(event: Version | Attempt) -> str:
    if isinstance(event, Version):
        return f"{event.id:>5}  {local_time(event.time)}  {event.cause:<9}  {counted(event.files, 'file')}"
    again = f" ({event.times:,} times, until {local_time(event.until)})" if event.times > 1 else ""
    return f"{'':>5}  {local_time(event.time)}  {event.outcome:<9}  {event.reason}{again}"


def restore(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    site = app.sites.find(arguments.site)
    report = history.restore_version(
        app, site, arguments.version, monitor, [_in_copy(path) for path in arguments.paths]
    )
    resume = f"To bring it up to date again: {command_for('sync', site)} --resume"
    summary = f"{counted(len(report.changes), 'file')} restored. {resume}"
    return report_result(site, report, summary)


def remove_for_good(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    site = app.sites.find(arguments.site)
    report = history.remove_for_good(app, site, _in_copy(arguments.path), monitor)
    return report_result(site, report, f"{arguments.path} is removed for good.")


def _in_copy(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./").lstrip("/")
