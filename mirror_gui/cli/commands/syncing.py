"""sync, check, accept, dismiss and verify."""

from argparse import Namespace
from functools import partial

from mirror_gui.app import syncing
from mirror_gui.app.app import App
from mirror_gui.app.places import local_folder, place_help
from mirror_gui.app.schedule import sites_to_sync
from mirror_gui.app.status import status_of
from mirror_gui.app.syncing import SyncOptions
from mirror_gui.cli.command import Commands, Result, result_of_error, with_remedy
from mirror_gui.cli.options import (
    add_setting_options,
    settings_from,
    sign_in_from,
)
from mirror_gui.cli.printing import command_for, report_result, site_json, sync_summary
from mirror_gui.errors import MirrorError, Outcome, Remedy, UsageError
from mirror_gui.model.report import Report
from mirror_gui.model.site import CopyIsRestored, Site, Source
from mirror_gui.progress import Monitor
from mirror_gui.words import counted, named


def register(commands: Commands) -> None:
    parser = commands.add("sync", sync, "add a site if it is new, and bring its copy up to date")
    parser.add_argument(
        "site", nargs="?", metavar="ADDRESS|SITE", help="a page, castlist or sitemap; or a known site"
    )
    parser.add_argument("folder", nargs="?", metavar="FOLDER", help=place_help())
    parser.add_argument("--all", action="store_true", help="every mirrored site that is not paused")
    depth = parser.add_mutually_exclusive_group().add_argument
    depth("--thorough", action="store_true", help="ask about every file, whatever the castlist says")
    depth("--quick", action="store_true", help="ask only about what the site says has changed")
    parser.add_argument("--whole-site", action="store_true", help="not only the section that ADDRESS lies in")
    parser.add_argument(
        "--adopt", action="store_true", help="use this existing copy; what is replaced is kept"
    )
    parser.add_argument("--take-over", action="store_true", help="take the copy over from another computer")
    parser.add_argument("--rebuild", action="store_true", help="make a copy again that was deleted")
    parser.add_argument(
        "--follow-copy", action="store_true", help="keep a copy up to date where it was moved"
    )
    parser.add_argument(
        "--accept-replies", action="store_true", help="save the replies that were not believed"
    )
    parser.add_argument("--clean-up", action="store_true", help="take editors' views out of an older copy")
    parser.add_argument("--resume", action="store_true", help="end the pause of a restored copy")
    add_setting_options(parser)

    parser = commands.add("check", check, "list what a sync would change; the copy is not touched")
    parser.add_argument("site", metavar="SITE")
    parser.add_argument(
        "--thorough", action="store_true", help="ask about every file, whatever the castlist says"
    )
    commands.add("accept", accept, "publish a held run").add_argument("site", metavar="SITE")
    commands.add("dismiss", dismiss, "forget a held run").add_argument("site", metavar="SITE")
    parser = commands.add("verify", verify, "check every file of the copy against its hash, and repair it")
    parser.add_argument("site", metavar="SITE")
    parser.add_argument("--rebuild", action="store_true", help="make a copy again that was deleted")


def sync(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    address, folder = arguments.site, arguments.folder
    if arguments.all == bool(address):
        raise UsageError("Say what to sync.", "Give an address and a folder, or a site’s name, or --all.")
    if arguments.all:
        return _sync_all(app, arguments, monitor)
    if folder is None and "://" in address and local_folder(address):  # else it is a place such as s3://
        raise UsageError("The folder for the copy is missing.", "Write: mirror-cli sync ADDRESS FOLDER")
    try:
        if folder is None:
            site = app.sites.find(address)
            report = syncing.sync_site(app, site, monitor, _options(arguments))
        else:
            site, report = syncing.add_and_sync(
                app,
                address,
                folder,
                monitor,
                _options(arguments),
                arguments.whole_site,
                not arguments.no_keyring,
            )
    except CopyIsRestored as refusal:
        return _failure(refusal.site, refusal)
    return _synced(app, site, report, arguments)


def _sync_all(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    if arguments.user:
        raise UsageError("A password belongs to one site.", "Use --user without --all.")
    if arguments.name is not None:
        raise UsageError("A name belongs to one site.", "Use --name without --all.")
    results = [result_of_error(error) for error in app.sites.unreadable()]
    wanted = {site.id for site in sites_to_sync(app, arguments.resume)}
    paused = [site for site in app.sites.all() if site.is_mirrored and site.id not in wanted]
    for site, end in syncing.sync_all(app, monitor, _options(arguments)):
        results.append(_synced(app, site, end, arguments) if isinstance(end, Report) else _failure(site, end))
    outcomes = {result.outcome for result in results} or {Outcome.DONE}
    mixed = Outcome.FAILED if all(result.exit_status == 3 for result in results) else Outcome.PARTIAL
    data = {
        "sites": [{"outcome": result.outcome, **result.data} for result in results],
        "paused": [site.name for site in paused],
    }
    lines = [line for result in results for line in result.lines]
    lines += [f"{site.name}: not synced. {site.pause_notice}" for site in paused]
    return Result(
        data, lines or ["There are no mirrored sites yet."], outcomes.pop() if len(outcomes) == 1 else mixed
    )


def _options(arguments: Namespace) -> SyncOptions:
    remedies = (
        Remedy.ADOPT,
        Remedy.TAKE_OVER,
        Remedy.REBUILD,
        Remedy.FOLLOW_COPY,
        Remedy.ACCEPT_REPLIES,
        Remedy.CLEAN_UP,
    )
    return SyncOptions(
        thorough=arguments.thorough,
        quick=arguments.quick,
        resume=arguments.resume,
        allowed=[each for each in remedies if getattr(arguments, each.name.lower())],
        settings=partial(settings_from, arguments),
        sign_in=sign_in_from(arguments),
    )


def _synced(app: App, site: Site, report: Report, arguments: Namespace) -> Result:
    site, status = app.sites.get(site.id), status_of(app, site)
    if report.rules_changed:
        report.notices.append(
            f"The new rules of what to copy are remembered. See: {command_for('set', site)}"
        )
    if arguments.whole_site and site.scope.section != "/" and site.source is Source.CRAWL:
        advice = "To copy the whole site, add it with another folder."
        report.notices.append(f"This copy holds only the section {site.scope.section}. {advice}")
    if status.starred_failing:
        report.notices.append(f"Starred, and not right in the copy: {named(status.starred_failing)}.")
    if status.gap:
        report.notices.append(with_remedy(str(status.gap), status.gap.remedy))
    return report_result(site, report, sync_summary(site, report, status.gap))


def _failure(site: Site, error: MirrorError) -> Result:
    if isinstance(error, CopyIsRestored):
        line = f"{site.name}: not synced. {error.headline} To bring it up to date again, add --resume."
        return Result({"site": site_json(site), "held": error.headline}, [line], error.outcome)
    failure = result_of_error(error)
    lines = [f"{site.name}: {failure.lines[0]}", *failure.lines[1:]]
    return Result({"site": site_json(site), **failure.data}, lines, failure.outcome)


def check(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    site = app.sites.find(arguments.site)
    report = syncing.check_site(app, site, monitor, arguments.thorough)
    found = f"{counted(len(report.changes), 'change')} waiting." if report.changes else "no changes."
    return report_result(
        site, report, found if report.outcome is Outcome.DONE else f"{found} Not all was checked.", None
    )


def accept(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    site = app.sites.find(arguments.site)
    report = syncing.accept_held(app, site, monitor)
    site = app.sites.get(site.id)  # it may have moved
    return report_result(site, report, sync_summary(site, report, status_of(app, site).gap))


def dismiss(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    site = app.sites.find(arguments.site)
    notices = syncing.dismiss_held(app, site, monitor)
    summary = f"{site.name}: the held run is forgotten. The copy is as it was."
    return Result({"site": site_json(site), "notices": notices}, [*notices, summary])


def verify(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    site = app.sites.find(arguments.site)
    report = syncing.verify_copy(app, site, monitor, [Remedy.REBUILD] if arguments.rebuild else [])
    return report_result(
        site, report, f"{counted(report.files, 'file')} checked, {report.published.written:,} repaired."
    )
