"""status, set and remove."""

from argparse import BooleanOptionalAction, Namespace
from dataclasses import replace
from typing import Any

from mirror_gui.app.app import App
from mirror_gui.app.schedule import set_paused
from mirror_gui.app.status import SiteStatus, Unfinished, if_past, is_recent, status_of
from mirror_gui.cli.command import Commands, Result, iso_time, local_time, number, result_of_error
from mirror_gui.cli.options import (
    add_removal_options,
    add_setting_options,
    rules_left,
    settings_from,
    sign_in_from,
)
from mirror_gui.cli.printing import site_json
from mirror_gui.disk import MEGABYTE
from mirror_gui.errors import Outcome
from mirror_gui.model.site import Site, site_to_json
from mirror_gui.progress import Monitor
from mirror_gui.redaction import redacted
from mirror_gui.words import counted, named

_UNFINISHED = {
    Unfinished.SYNC: "The last sync has not finished.",
    Unfinished.CHECK: "Part of the site could not be checked.",
}


def register(commands: Commands) -> None:
    parser = commands.add("status", status, "how every site stands")
    overdue = "exit status 1 if a site was last up to date longer ago"
    parser.add_argument("--max-age", type=number(float, 0), metavar="HOURS", help=overdue)

    parser = commands.add("set", change, "show a site's settings, or change them for good")
    parser.add_argument("site", metavar="SITE")
    parser.add_argument("--folder", help="keep the copy here from now on")
    parser.add_argument("--address", help="the site has moved there; the folder, names and history stay")
    star = "ask about this page or document at every check, and list it first"
    parser.add_argument("--star", action="append", default=[], metavar="PATH", help=star)
    parser.add_argument("--unstar", action="append", default=[], metavar="PATH", help="take a star away")
    parser.add_argument("--paused", action=BooleanOptionalAction, help="leave it out of automatic syncs")
    parser.add_argument("--preview", action="store_true", help="only say what the new rules would skip")
    add_setting_options(parser)
    add_removal_options(parser)

    parser = commands.add("remove", remove, "forget a site and its history; the copy stays")
    parser.add_argument("site", metavar="SITE")
    parser.add_argument(
        "--delete-copy", action="store_true", help="also delete the files that Site Mirror wrote"
    )


def status(app: App, arguments: Namespace, _monitor: Monitor) -> Result:
    rows, lines = [], []
    for site in app.sites.all():
        state, now = status_of(app, site), app.clock()
        is_judged = site.is_mirrored and arguments.max_age is not None
        overdue = is_judged and not is_recent(state.up_to_date_at, now, arguments.max_age * 3600)
        rows.append(_status_json(site, state) | {"overdue": overdue})
        lines += [
            f"{site.name}: {_in_words(site, state, now)}{' OVERDUE.' if overdue else ''}",
            f"  {site.folder}",
        ]
        if state.starred_failing:
            lines.append(f"  Starred, and not right in the copy: {named(state.starred_failing)}.")
        if state.method:
            lines.append(f"  {state.method.words} Last checked in full: {local_time(state.thorough_at)}.")
    unreadable = [result_of_error(error) for error in app.sites.unreadable()]
    lines += [line for each in unreadable for line in each.lines]
    data = {"sites": rows, "unreadable": [each.data["error"] for each in unreadable]}
    amiss = unreadable or any(row["overdue"] for row in rows)
    return Result(data, lines or ["There are no sites yet."], Outcome.PARTIAL if amiss else Outcome.DONE)


def _status_json(site: Site, state: SiteStatus) -> dict[str, Any]:
    times = ("attempted_at", "synced_at", "up_to_date_at", "thorough_at", "changed_at")
    counts = ("files", "pages", "waiting", "behind", "broken")
    return (
        site_json(site)
        | {"outcome": state.outcome, "paused": site.pause_notice or None, "held": state.held or None}
        | {"checked_by": state.method, "starred_failing": state.starred_failing}
        | {name: iso_time(getattr(state, name)) for name in times}
        | {name: getattr(state, name) for name in counts}
        | {"error": state.error and result_of_error(state.error).data["error"]}
    )


def _in_words(site: Site, state: SiteStatus, now: float) -> str:
    if not site.is_mirrored:
        return "site folder."
    if state.held:
        words = f"held. {state.held}"
    elif state.error:
        if state.outcome is None and not state.attempted_at:  # the status itself could not be read
            return str(state.error)
        words = f"the last sync failed. {state.headline}"
    elif state.outcome is Outcome.PARTIAL:
        words = (
            f"{counted(state.behind, 'file')} could not be brought up to date."
            if state.behind
            else "partly checked."
        )
    elif state.waiting:
        words = f"{counted(state.waiting, 'change')} waiting."
    else:
        words = str(state.gap or f"{counted(state.pages, 'page')}.") if state.synced_at else "no copy yet."
        words += f" {_UNFINISHED[state.unfinished]}" if state.unfinished else ""
    when = local_time(state.up_to_date_at)
    if state.up_to_date_at and not if_past(state.up_to_date_at, now):
        when = f"not known, since the clock then said {when}"
    return f"{words} Last up to date: {when}. {site.pause_notice}".strip()


def change(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    from mirror_gui.app import history, sites, stars  # bring in the engine, which `status` does not need

    site = app.sites.find(arguments.site)
    settings = settings_from(arguments, rules_left(arguments, site.rules))
    if arguments.preview:
        preview = sites.preview(app, site, settings["rules"], monitor)
        others = counted(len(preview.other_files), "other file")
        summary = f"This would skip {counted(len(preview.pages), 'page')} and {others}."
        data = {"site": site_json(site), "pages": preview.pages, "other_files": preview.other_files}
        return Result(data, [*preview.pages, *preview.other_files, summary])
    if arguments.star or arguments.unstar:
        site = stars.set_stars(app, site, arguments.star, arguments.unstar)
    left_behind: tuple[str, ...] = ()
    if arguments.folder:
        site = sites.change_folder(app, site, arguments.folder)
        left_behind = status_of(app, site).notices
    if arguments.address is not None:
        site = sites.change_address(app, site, arguments.address, monitor)
    site = app.sites.update(site.id, **settings)
    if arguments.paused is not None:
        site = set_paused(app, site, arguments.paused)
    if arguments.history_bytes is not None:
        site = history.set_budget(app, site, site.history_bytes)
    if arguments.user is not None:
        site = sites.set_sign_in(app, site, sign_in_from(arguments))
    site = replace(
        site, address=redacted(site.address), extra_addresses=tuple(map(redacted, site.extra_addresses))
    )
    lines = [f"{name:<20} {_shown(value)}" for name, value in _settings_by_option(site).items()]
    lines += left_behind
    if arguments.user and sites.password_is_in_a_file(app, site):
        lines.append(f"The password is kept in a private file, not in a keyring: {app.secrets.private_file}")
    return Result({"site": site_json(site), "settings": site_to_json(site)}, lines)


def _settings_by_option(site: Site) -> dict[str, object]:
    rules = site.rules
    return {
        "--address": site.address,
        "--name": site.name,
        "--folder": site.folder,
        "--every": f"{site.interval_minutes} minutes" if site.interval_minutes else "only on request",
        "--paused": site.paused,
        "--star": site.starred,
        "--connections": site.connections,
        "--history-size": f"{site.history_bytes / MEGABYTE:g} MB",
        "--include": rules.include,
        "--exclude": rules.exclude,
        "--ignore-parameter": rules.ignored_parameters,
        "--max-depth": rules.max_depth,
        "--max-file-size": rules.max_file_bytes and f"{rules.max_file_bytes / MEGABYTE:g} MB",
        "--this-host-only": rules.this_host_only,
        "--ignore-robots": not rules.obey_robots,
        "--feeds": not rules.skip_machine_addresses,
        "--views": rules.views,
        "--user": site.username,
        "--browser": site.browser,
        "--click-signed-in": site.click_signed_in,
        "--reader-pages": site.reader_pages,
        "--mark-online-links": site.mark_online_links,
    }


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ("" if value is None else ", ".join(value) if isinstance(value, tuple) else str(value)) or "none"


def remove(app: App, arguments: Namespace, monitor: Monitor) -> Result:
    from mirror_gui.app.sites import remove_site

    site = app.sites.find(arguments.site)
    kept = remove_site(app, site, monitor, arguments.delete_copy)
    deleted = arguments.delete_copy and site.is_mirrored
    lines = [
        f"{site.name} is removed, " + ("and its copy deleted." if deleted else f"and {site.folder} stays.")
    ]
    lines += [f"The files that had been kept aside are in {kept}"] if kept else []
    return Result({"site": site_json(site), "kept_in": kept and str(kept)}, lines)
