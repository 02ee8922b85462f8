"""sync, check, accept, dismiss and verify."""

from argparse import Namespace
from dataclasses import replace
from typing import TYPE_CHECKING

from mirror_gui.app.app import App
from mirror_gui.app.logs import unexpected
from mirror_gui.app.registry import FolderInUse
from mirror_gui.app.status import status_of
from mirror_gui.cli.command import Commands, Result, result_of_error, with_remedy
from mirror_gui.cli.options import (
    add_setting_options,
    for_this_run,
    lasting_settings,
    settings_from,
    sign_in_from,
)
from mirror_gui.cli.printing import command_for, report_result, site_json, sync_summary
from mirror_gui.errors import Cancelled, MirrorError, Outcome, Remedy, UsageError
from mirror_gui.model.site import CopyRules, Pause, Site, Source
from mirror_gui.progress import Monitor
from mirror_gui.words import counted

if TYPE_CHECKING:
    from mirror_gui.model.listing import Listing


def register(commands: Commands) -> None:
    parser = commands.add("sync", sync, "add a site if it is new, and bring its copy up to date")
    parser.add_argument(
        "site", nargs="?", metavar="ADDRESS|SITE", help="a page, castlist or sitemap; or a known site"
    )
    parser.add_argument("folder", nargs="?", metavar="FOLDER", help="a folder, or dropbox:/path")
    parser.add_argument("--all", action="store_true", help="every mirrored site that is not paused")
    parser.add_argument(
        "--thorough", action="store_true", help="ask about every file, whatever the castlist says"
    )
    parser.add_argument("--whole-site", action="store_true", help="not only the section that ADDRESS lies in")
    parser.add_argument(
        "--adopt", action="store_true", help="use this existing copy; what is replaced is kept"
    )
    parser.add_argument("--take-over", action="store_true", help="take the copy over from another computer")
    parser.add_argument("--rebuild", action="store_true", help="make a copy again that was deleted")
    parser.add_argument(
        "--accept-replies", action="store_true", help="save the replies that were not believed"
    )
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
    if arguments.all == bool(arguments.site):
        raise UsageError("Say what to sync.", "Give an address and a folder, or a site’s name, or --all.")
    if arguments.all:
        return _sync_all(app, arguments, monitor)
    if arguments.folder is None and "://" in arguments.site:
        raise UsageError("The folder for the copy is missing.", "Write: mirror-cli sync ADDRESS FOLDER")
    if arguments.folder is None:
        return _sync_one(app, app.sites.find(arguments.site), arguments, monitor)
    if site := app.sites.at_folder(arguments.folder):
        return _sync_one(app, _if_same_address(site, arguments.site), arguments, monitor)
    known = set(app.sites.folder.iterdir())
    site, listing = _add(app, arguments, monitor)
    is_new = app.site_folder(site) not in known
    try:
        return _sync_one(app, site, arguments, monitor, listing)
    except MirrorError as error:
        # The user may choose another folder. A site that was added again to mend it has history to lose.
        if error.remedy in (Remedy.ADOPT, Remedy.TAKE_OVER) and is_new:
            from mirror_gui.app.sites import remove_site

            remove_site(app, site, monitor)
        raise


def _add(app: App, arguments: Namespace, monitor: Monitor) -> tuple[Site, "Listing | None"]:
    from mirror_gui.app import sites

    findings = sites.look_at(app, arguments.site, monitor, sign_in_from(arguments))
    chosen = sites.whole_site(findings.choices[0]) if arguments.whole_site else findings.choices[0]
    sign_in = findings.sign_in and replace(findings.sign_in, use_keyring=not arguments.no_keyring)
    try:
        site = sites.add_site(app, chosen, arguments.folder, sign_in, **settings_from(arguments, CopyRules()))
    except FolderInUse as in_use:  # a second run added it meanwhile
        return _if_same_address(in_use.site, arguments.site), None
    arguments.user, arguments.signed_in = None, bool(sign_in)
    return site, chosen.listing


def _if_same_address(site: Site, address: str) -> Site:
    from mirror_gui.app import sites

    if not (site.is_mirrored and sites.is_address_of(site, address)):
        raise FolderInUse(site)
    return site


def _sync_one(
    app: App, site: Site, arguments: Namespace, monitor: Monitor, listing: "Listing | None" = None
) -> Result:
    from mirror_gui.app import sites, syncing

    before = app.sites.get(site.id)  # with --all, it may have changed while the others were synced
    site = _remember_options(app, before, arguments)
    if site.paused_by is Pause.RESTORE and not arguments.resume:
        line = f"{site.name}: not synced. {site.pause_notice} To bring it up to date again, add --resume."
        return Result({"site": site_json(site), "held": site.pause_notice}, [line], Outcome.HELD)
    if sign_in := sign_in_from(arguments):
        site, arguments.signed_in = sites.set_sign_in(app, site, sign_in), True
    allowed = [
        each
        for each in (Remedy.ADOPT, Remedy.TAKE_OVER, Remedy.REBUILD, Remedy.ACCEPT_REPLIES)
        if getattr(arguments, each.name.lower())
    ]
    thorough = arguments.thorough or syncing.is_thorough_due(app, site)
    this_run = for_this_run(site, arguments)
    report = syncing.sync_site(app, this_run, monitor, thorough, allowed, listing)
    if site.rules != before.rules:
        report.notices.append(
            f"The new rules of what to copy are remembered. See: {command_for('set', site)}"
        )
        if report.held:
            syncing.note_held_rules(app, site, before.rules)
    if arguments.whole_site and site.scope.section != "/" and site.source is Source.CRAWL:
        advice = "To copy the whole site, add it with another folder."
        report.notices.append(f"This copy holds only the section {site.scope.section}. {advice}")
    status = status_of(app, site)
    if gap := status.gap:
        report.notices.append(with_remedy(gap, status.gap_remedy))
    if getattr(arguments, "signed_in", False) and sites.password_is_in_a_file(app, site):
        report.notices.append(
            f"The password is kept in a private file, not in a keyring: {app.secrets.private_file}"
        )
    return report_result(site, report, sync_summary(site, report, gap))


def _remember_options(app: App, site: Site, arguments: Namespace) -> Site:
    """Before the run, so that they also outlast one that fails."""
    if not site.is_mirrored:
        return site
    is_being_added = not (arguments.all or status_of(app, site).synced_at)
    settings = (settings_from if is_being_added else lasting_settings)(arguments, site.rules)
    return site if replace(site, **settings) == site else app.sites.update(site.id, **settings)


def _sync_all(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    if arguments.user:
        raise UsageError("A password belongs to one site.", "Use --user without --all.")
    results = [result_of_error(error) for error in app.sites.unreadable()]
    paused = [site for site in app.sites.all() if site.is_mirrored and site.paused and not arguments.resume]
    for site in app.sites.all():
        if site.is_mirrored and site not in paused:
            try:
                results.append(_sync_one(app, site, arguments, monitor))
            except Cancelled:
                raise
            except Exception as error:
                failure = result_of_error(error if isinstance(error, MirrorError) else unexpected(error))
                lines = [f"{site.name}: {failure.lines[0]}", *failure.lines[1:]]
                results.append(Result({"site": site_json(site), **failure.data}, lines, failure.outcome))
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


def check(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    from mirror_gui.app.syncing import check_site

    site = app.sites.find(arguments.site)
    report = check_site(app, site, monitor, arguments.thorough)
    found = f"{counted(len(report.changes), 'change')} waiting." if report.changes else "no changes."
    return report_result(
        site, report, found if report.outcome is Outcome.DONE else f"{found} Not all was checked.", None
    )


def accept(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    from mirror_gui.app.syncing import accept_held

    site = app.sites.find(arguments.site)
    report = accept_held(app, site, monitor)
    return report_result(site, report, sync_summary(site, report, status_of(app, site).gap))


def dismiss(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    from mirror_gui.app.syncing import dismiss_held

    site = app.sites.find(arguments.site)
    notices = dismiss_held(app, site, monitor)
    summary = f"{site.name}: the held run is forgotten. The copy is as it was."
    return Result({"site": site_json(site), "notices": notices}, [*notices, summary])


def verify(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    from mirror_gui.app.syncing import verify_copy

    site = app.sites.find(arguments.site)
    report = verify_copy(app, site, monitor, [Remedy.REBUILD] if arguments.rebuild else [])
    return report_result(
        site, report, f"{counted(report.files, 'file')} checked, {report.published.written:,} repaired."
    )
