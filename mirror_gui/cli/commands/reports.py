"""links, report, export-index and redirects."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

from mirror_gui.app import reports
from mirror_gui.app.app import App
from mirror_gui.app.folders import refresh_index
from mirror_gui.app.redirects import export_forwarding_pages, export_rules, site_redirects
from mirror_gui.app.reports import export_report, file_links, site_report
from mirror_gui.cli.command import (
    Commands,
    Result,
    add_overwrite_option,
    add_site_argument,
    exported,
)
from mirror_gui.errors import UsageError
from mirror_gui.local_paths import typed_path
from mirror_gui.model.exports import USUAL_NAMES, Server
from mirror_gui.model.findings import HEADINGS, Finding, Place, Problem, Report
from mirror_gui.model.site import Site
from mirror_gui.progress import Monitor
from mirror_gui.words import counted, named

SHOWN_OF_EACH = 50
SHOWN_OF_A_TARGET = 5


def register(commands: Commands) -> None:
    links = commands.add("links", _links, "show what links to a file, and where it links")
    add_site_argument(links)
    links.add_argument("path", metavar="PATH", help="the file's path in the site, or its address")

    report = commands.add("report", _report, "list broken links, missing anchors, orphans and redirects")
    add_site_argument(report)
    report.add_argument(
        "--only", action="append", choices=[*map(str, Problem)], help="this kind; may be repeated"
    )
    report.add_argument("--outside", action="store_true", help="also ask other sites about the links to them")
    report.add_argument("--all", action="store_true", help=f"print more than {SHOWN_OF_EACH} of each kind")
    report.add_argument(
        "--csv", type=typed_path, metavar="FILE", help="also save the whole report for a spreadsheet"
    )
    add_overwrite_option(report)

    export = commands.add("export-index", _export, "save the shadow index in another format")
    add_site_argument(export)
    export.add_argument("kind", choices=["csv", "sitemap", "castlist", "shadow-web"])
    export.add_argument(
        "place", type=typed_path, metavar="PLACE", help="the file to write; for shadow-web, a folder"
    )
    add_overwrite_option(export)

    parser = commands.add("redirects", _redirects, "keep old addresses working: list or export redirects")
    add_site_argument(parser)
    parser.add_argument("kind", nargs="?", choices=["nginx", "apache", "iis", "_redirects", "pages"])
    parser.add_argument(
        "place", nargs="?", type=typed_path, metavar="PLACE", help="the file to write; for pages, a folder"
    )
    add_overwrite_option(parser)


def current_site(app: App, name: str, monitor: Monitor) -> Site:
    """Finds a site, and brings a site folder's index up to date, since no watcher may be running."""
    site = app.sites.find(name)
    if not site.is_mirrored:
        refresh_index(app, site, monitor)
    return app.sites.get(site.id)  # its address may have been worked out


def _links(app: App, args: Namespace, monitor: Monitor) -> Result:
    found = file_links(app, current_site(app, args.site, monitor), args.path, monitor)
    lines = [f"{found.path} — {found.title}" if found.title else found.path, ""]
    lines.append(f"Linked from {counted(len(found.incoming), 'file')}")
    lines += [f"  {each.path}{_at_lines(each.places)}" for each in found.incoming]
    lines += ["", found.unread or f"Links to {counted(len(found.outgoing), 'target')}"]
    for target in found.outgoing:
        name = target.target or target.places[0].link
        lines.append(f"  {target.condition:<12} {name}{_at_lines(target.places)}")
    lines += ["", f"Registered by {counted(len(found.outside), 'outside page')}"]
    lines += [f"  {link.their_page}  {link.email}".rstrip() for link in found.outside]
    data = {
        **{name: getattr(found, name) for name in ("path", "title", "address", "unread")},
        "outside": [asdict(link) for link in found.outside],
        **{
            name: [
                {**each._asdict(), "places": [place._asdict() for place in each.places]} for each in listed
            ]
            for name, listed in (("incoming", found.incoming), ("outgoing", found.outgoing))
        },
    }
    return Result(data, lines)


def _at_lines(places: tuple[Place, ...]) -> str:
    numbers = [str(line) for line in dict.fromkeys(place.line for place in places)]
    return f", line{'s' if numbers[1:] else ''} {named(numbers, 8)}" if numbers else ""


def _report(app: App, args: Namespace, monitor: Monitor) -> Result:
    site = current_site(app, args.site, monitor)
    kinds = [problem for problem in Problem if not args.only or problem in args.only]
    report = site_report(app, site, monitor)
    if args.outside or Problem.DEAD_OUTSIDE in (args.only or ()):
        from mirror_gui.app.outside_check import with_outside_links  # only this needs the network

        report = with_outside_links(app, site, report, monitor)
    else:
        kinds = [problem for problem in kinds if problem is not Problem.DEAD_OUTSIDE]
    report = replace(report, findings=tuple(each for each in report.findings if each.problem in kinds))
    lines = [f"Checked {counted(report.links, 'link')} in {counted(report.files, 'file')} of “{site.name}”."]
    if report.outside is not None:
        lines.append(f"Addresses on other sites: {report.outside:,}.")
    for problem in kinds:
        if problem is Problem.BROKEN and report.broken_targets:
            lines += ["", *_broken_lines(report, site, None if args.all else SHOWN_OF_EACH)]
        elif problem is Problem.LETTER_CASE and report.minds_case and Problem.BROKEN in kinds:
            continue  # they stand among the broken links
        elif findings := report.of(problem):
            shown = findings if args.all else findings[:SHOWN_OF_EACH]
            lines += ["", f"{HEADINGS[problem]}: {len(findings):,}", *map(_line_for, shown)]
            if hidden := len(findings) - len(shown):
                lines.append(f"  … and {hidden:,} more; --all prints them")
    if not report.findings:
        lines.append("Nothing to report.")
    if args.csv:
        lines += [
            "",
            *exported(
                export_report(app, site, report, args.csv, monitor, overwrite=args.overwrite), "row"
            ).lines,
        ]
    data = {
        "site": site.name,
        "files": report.files,
        "links": report.links,
        "broken_links": report.broken_links,
        "outside": report.outside,
        "broken_targets": [
            {
                "target": each.target,
                "links": len(each.findings),
                "pages": each.pages,
                "suggestion": each.suggestion or None,
            }
            for each in report.broken_targets
            if Problem.BROKEN in kinds
        ],
        "counts": {problem.value: len(report.of(problem)) for problem in kinds},
        "findings": [finding._asdict() for finding in report.findings],
    }
    return Result(data, lines)


def _broken_lines(report: Report, site: Site, most: int | None) -> Iterator[str]:
    """The broken links under their targets, the most linked first."""
    targets = report.broken_targets
    places = sum(len(each.findings) for each in targets)
    in_places = f", in {counted(places, 'place')}" * (places != report.broken_links)
    yield f"{HEADINGS[Problem.BROKEN]}: {report.broken_links:,}{in_places}"
    for each in targets[:most]:
        guess = f"; did you mean {each.suggestion}?" * (each.suggestion not in ("", each.target))
        amount = f"{counted(len(each.findings), 'link')} in {counted(each.pages, 'file')}"
        yield f"  {each.target}: {amount}{guess}"
        yield from (f"  {_line_for(finding)}" for finding in each.findings[: most and SHOWN_OF_A_TARGET])
    shown = sum(len(each.findings[: most and SHOWN_OF_A_TARGET]) for each in targets[:most])
    if shown < places:
        yield f"  … and {places - shown:,} more; --all prints them"
    if not site.is_mirrored:
        yield "  “mirror-cli relink SITE OLD NEW” plans to mend the links to one target."


def _line_for(finding: Finding) -> str:
    place = f"{finding.path}:{finding.line}" if finding.line else finding.path
    return "  " + "  ".join(filter(None, (place, " → ".join(finding.chain) or finding.link, finding.detail)))


def _export(app: App, args: Namespace, monitor: Monitor) -> Result:
    write, noun = {
        "csv": (reports.export_links, "link"),
        "sitemap": (reports.export_sitemap, "page"),
        "castlist": (reports.export_castlist, "file"),
        "shadow-web": (reports.export_shadow_web, "record"),
    }[args.kind]
    site = current_site(app, args.site, monitor)
    return exported(write(app, site, args.place, monitor, overwrite=args.overwrite), noun)


def _redirects(app: App, args: Namespace, monitor: Monitor) -> Result:
    site = current_site(app, args.site, monitor)
    if args.kind == "pages":
        if args.place is None:
            raise UsageError("Name a folder for the forwarding pages.", "It may be the site folder itself.")
        export = export_forwarding_pages(app, site, args.place, monitor, overwrite=args.overwrite)
        return exported(export, "forwarding page")
    if args.kind:
        server = Server(args.kind)
        file = args.place or Path(USUAL_NAMES[server])
        return exported(export_rules(app, site, server, file, monitor, overwrite=args.overwrite), "redirect")
    found = site_redirects(app, site)
    lines = [f"{old} → {new}" for old, new in found.rules] or ["No old address needs a redirect."]
    lines += [f"None for {path}: {reason}." for path, reason in found.left_out]
    data = {
        "redirects": [rule._asdict() for rule in found.rules],
        "left_out": [each._asdict() for each in found.left_out],
    }
    return Result(data, lines)
