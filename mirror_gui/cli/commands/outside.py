"""outside and read-notice: the register of who links in, and notices from sites that we link to."""

from argparse import Namespace
from dataclasses import asdict, replace

from mirror_gui.app.app import App
from mirror_gui.app.notices import (
    add_outside_link,
    export_outside_links,
    import_outside_links,
    outside_links,
    plan_from_notice,
    remove_outside_links,
)
from mirror_gui.cli.command import Commands, Result, add_overwrite_option, add_site_argument, exported
from mirror_gui.cli.commands.reports import current_site
from mirror_gui.cli.planning import act_on_plan, add_plan_options, run_steps
from mirror_gui.errors import Outcome
from mirror_gui.local_paths import typed_path
from mirror_gui.model.notices import OutsideLink
from mirror_gui.progress import Monitor
from mirror_gui.words import counted


def register(commands: Commands) -> None:
    group = commands.group("outside", "the register of outside pages that link to a site")
    add_site_argument(group.add("list", _list, "list the register"))

    add = group.add("add", _add, "register one link")
    add_site_argument(add)
    add.add_argument("their_page", metavar="THEIR-PAGE", help="the address of the page that holds the link")
    add.add_argument("our_page", metavar="OUR-PAGE", help="the path or address that it links to")
    add.add_argument("email", nargs="?", default="", metavar="E-MAIL", help="whom to tell of a move")
    add.add_argument("--changes", action="store_true", help="also tell them when the page is changed")

    remove = group.add("remove", _remove, "take links out of the register")
    add_site_argument(remove)
    remove.add_argument("numbers", nargs="+", type=int, metavar="NUMBER")

    bring = group.add("import", _import, "register links from a list, an access log or shadow records")
    add_site_argument(bring)
    bring.add_argument(
        "source",
        type=typed_path,
        metavar="FILE",
        help="CSV, .xlsx, an access log, a shadow record or a folder of them",
    )
    bring.add_argument(
        "--page", default="", metavar="OUR-PAGE", help="the page that a single record is about"
    )

    export = group.add("export", _export, "save the register as CSV")
    add_site_argument(export)
    export.add_argument("file", type=typed_path, metavar="FILE")
    add_overwrite_option(export)

    notice = commands.add("read-notice", _read_notice, "plan to update our links from another site's notice")
    add_site_argument(notice)
    notice.add_argument("file", type=typed_path, metavar="FILE", help="its XML attachment, or the whole .eml")
    add_plan_options(notice)


def _listed(links: list[OutsideLink], heading: str) -> Result:
    lines = [heading]
    for link in links:
        told = (link.email or "nobody to tell") + (", hears of changes" if link.wants_changes else "")
        lines.append(f"{link.id:>4}  {link.their_page} → {link.our_path}  ({told})")
    return Result({"links": [asdict(link) for link in links]}, lines)


def _list(app: App, args: Namespace, monitor: Monitor) -> Result:
    links = outside_links(app, app.sites.find(args.site))
    empty = "No outside link is registered. “outside add” and “outside import” register them."
    return _listed(links, counted(len(links), "outside link") if links else empty)


def _add(app: App, args: Namespace, monitor: Monitor) -> Result:
    site = current_site(app, args.site, monitor)
    links = add_outside_link(
        app, site, args.their_page, args.our_page, args.email, wants_changes=args.changes
    )
    return _listed(links, "Registered:")


def _remove(app: App, args: Namespace, monitor: Monitor) -> Result:
    return _listed(remove_outside_links(app, app.sites.find(args.site), args.numbers), "Removed:")


def _import(app: App, args: Namespace, monitor: Monitor) -> Result:
    site = current_site(app, args.site, monitor)
    done = import_outside_links(app, site, args.source, monitor, our_page=args.page)
    known = f"; {done.already_known:,} already known" if done.already_known else ""
    lines = [f"Registered {counted(done.added, 'link')}{known}.", *done.notes]
    lines += [f"Left out {row.file}, line {row.line}: {row.cause}" for row in done.bad_rows]
    data = {**asdict(done), "bad_rows": [row._asdict() for row in done.bad_rows]}
    if not done.bad_rows:
        return Result(data, lines)
    return Result(data, lines, Outcome.PARTIAL if done.added or done.already_known else Outcome.FAILED)


def _export(app: App, args: Namespace, monitor: Monitor) -> Result:
    site = app.sites.find(args.site)
    return exported(export_outside_links(app, site, args.file, monitor, overwrite=args.overwrite), "link")


def _read_notice(app: App, args: Namespace, monitor: Monitor) -> Result:
    site = app.sites.find(args.site)
    found = plan_from_notice(app, site, args.file, monitor)
    notice, plan = found.notice, found.plan
    lines = [f"A notice from “{notice.site_name}” ({notice.site_address}).", *notice.warnings]
    lines += [f"Changed, at the same address: {address}" for address in notice.changed]
    lines += [
        f"To mend by hand: {page} links to {gone}, which was removed." for page, gone in found.dead_links
    ]
    if plan.is_empty and not plan.refusals:
        result = Result(
            {"plan": None, "applied": False}, ["No link of this site leads to a page that moved."]
        )
    elif args.save_plan:
        result = run_steps(app, site, [*plan.steps], args, monitor)
    else:
        result = act_on_plan(app, site, plan, args, monitor)
    data = {"notice": asdict(notice), "dead_links": found.dead_links, **result.data}
    return replace(result, data=data, lines=[*lines, "", *result.lines])
